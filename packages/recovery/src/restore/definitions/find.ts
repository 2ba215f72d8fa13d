// Finds the datasets, views and routines that a request covers, and what is at their targets.
import {
  type DatasetRef,
  type DefinitionsVersion,
  datasetName,
  formatName,
  groupBy,
  InputError,
  isInScope,
  isOneTable,
  isOpenLoss,
  objectKey,
  reachOf,
  type TableRef,
} from "@bqbm/core";
import { DefinitionsApi, datasetSettingsOf, unlessStatus } from "@bqbm/gcp";
import pMap from "p-map";
import { bigQueryOf, catalogOf, LOOKUPS_AT_ONCE } from "../context.ts";
import type { TableToRestore } from "../facts.ts";
import { dropsAmong } from "../losses.ts";
import { avoidsSource, type PlacedSelection, targetOf } from "../request.ts";
import { timeOf } from "../restore-point.ts";
import type { Search } from "../search.ts";
import { once, WORTH_A_LISTING } from "../warehouse.ts";
import {
  type DatasetToRestore,
  type DefinitionsToRestore,
  findPresent,
  grantableOf,
  type ObjectToRestore,
  securableOf,
} from "./facts.ts";
import { isLeftOut } from "./plan-datasets.ts";
import { keyOf } from "./planned.ts";
import { keysIn } from "./saved.ts";
import { erasureSinceSeen, isPastUndelete } from "./undeletes.ts";

const AT_ONCE = { concurrency: LOOKUPS_AT_ONCE };

interface Found extends DefinitionsToRestore {
  /** The selections in which there is a definition to restore. */
  matched: Set<PlacedSelection>;
}

/** @throws InputError when two views or routines would be restored to one name. */
export async function findDefinitions(
  search: Search,
  selections: PlacedSelection[],
  tables: TableToRestore[],
): Promise<Found> {
  const found: Found = { datasets: [], objects: [], unsaved: [], matched: new Set() };
  const byDataset = groupBy(tables, ({ source }) => datasetName(source));
  const byName = new Map(tables.map((table) => [formatName(table.source), table]));
  const gather = async (selection: PlacedSelection): Promise<void> => {
    const { project, dataset } = selection.source;
    const saved = await search.saved.datasetsIn(selection.source);
    const groups = byDataset.has(formatName({ project, dataset }))
      ? [byDataset.get(formatName({ project, dataset }))]
      : [...byDataset.values()];
    const withTables = groups.flatMap((group) =>
      group && isInScope({ project, dataset }, group[0].source) ? group[0].source : [],
    );
    const sources = groupBy([...saved, ...withTables], datasetName).values();
    await pMap(
      sources,
      ([source]) => gatherDataset(search, found, selection, { project, dataset: source.dataset }, byName),
      AT_ONCE,
    );
  };
  await pMap(selections, gather, AT_ONCE);
  // Of several datasets that go into one, the settings come from one that is restored as a whole.
  const pairs = groupBy(found.datasets, ({ source, target }) => `${datasetName(source)} ${datasetName(target)}`);
  found.datasets = [...pairs].sort().map(([, same]) => same.find(({ isWhole }) => isWhole) ?? same[0]);
  for (const dataset of found.datasets) {
    dataset.isLeftOut = isLeftOut(search.request, dataset, found.datasets);
    dataset.location = byDataset
      .get(datasetName(dataset.source))
      ?.find(({ candidates }) => candidates[0])?.candidates[0]?.location;
  }
  found.objects = [...groupBy(found.objects, keyOf)].sort().map(([, [first, ...others]]) => {
    const rival = others.find(({ source }) => formatName(source) !== formatName(first.source));
    if (!rival) return first;
    const [a, b, target] = [first.source, rival.source, first.target].map(formatName);
    throw new InputError(`${a} and ${b} would both be restored to ${target}. Give each its own target.`);
  });
  await inspect(search, found);
  return found;
}

async function gatherDataset(
  search: Search,
  found: Found,
  selection: PlacedSelection,
  source: DatasetRef,
  tables: Map<string, TableToRestore>,
): Promise<void> {
  const { saved, request, context } = search;
  const { source: scope, to, backup } = selection;
  const { table: _, ...target } = targetOf({ ...source, table: "" }, to);
  const named = backup === undefined ? undefined : (await saved.summaries(source)).find(({ id }) => id === backup);
  const asksForTable =
    (backup !== undefined && !named) || (isOneTable(scope) && request.from !== undefined && !avoidsSource(request));
  const isRowsOnly = asksForTable || request.partitions !== undefined || request.mode === "append";
  const isWhole = scope.table === undefined && !isRowsOnly;
  const version = await (named ? saved.read(named) : saved.asOf(source, reachOf(request.asOf)));
  const dataset: DatasetToRestore = { source, target, isWhole, version, wasKnown: false };
  found.datasets.push(dataset);
  if (
    isOneTable(scope) &&
    request.asOf !== undefined &&
    !(await saved.lastWith(source, { name: scope.table }, reachOf(request.asOf)))
  ) {
    const { views = [], routines = [] } = (await saved.asOf(source))?.definitions ?? {};
    if ([...views, ...routines].some(({ name }) => name === scope.table))
      tables.get(formatName(scope))?.passedOver.push("Its definition was first backed up after that time.");
  }
  if (!version || isRowsOnly) return;
  if (isWhole) found.matched.add(selection);

  const add = (from: DefinitionsVersion, isWanted: (object: ObjectToRestore) => boolean): void => {
    const { views, routines } = from.definitions;
    for (const [kind, definitions] of [
      ["view", views],
      ["routine", routines],
    ] as const) {
      for (const { name, resource: definition } of definitions) {
        const ref = { ...source, table: name };
        if (!isInScope(scope, ref)) continue;
        const object = {
          kind,
          source: ref,
          target: targetOf(ref, to),
          isNamed: isOneTable(scope),
          definition,
          instant: from.instant,
        };
        if (!isWanted(object)) continue;
        found.objects.push(object);
        found.matched.add(selection);
      }
    }
  };
  const { goneAt, checkedAt = "", losses = [] } = await saved.state(source);
  const open = losses.filter(({ status, until }) => status === "open" && Date.parse(until) > context.now());
  if (scope.dataset !== source.dataset && goneAt && !request.includeDropped) {
    const stored = await catalogOf(context, "backups").losses.read(source);
    const drops = [...losses, ...dropsAmong(stored.losses)];
    dataset.drop = {
      at: Date.parse(goneAt),
      isOpen: open.length > 0 || stored.losses.some((loss) => isOpenLoss(loss, context.now())),
      isAccepted: drops.some(({ accepted }) => accepted !== undefined && accepted.at >= checkedAt),
    };
  }

  // A table that has backups is not looked for among all the views of old.
  const isLookedFor = isOneTable(scope) && !named && !tables.get(formatName(scope))?.candidates.length;
  const latest =
    (isLookedFor && (await saved.lastWith(source, { name: scope.table }, reachOf(request.asOf)))) || version;
  add(latest, () => true);
  const taken = new Set(keysIn(latest));
  const wanted = isOneTable(scope) ? open.filter(({ name }) => name === scope.table) : losses;
  const lastHolders = new Set(request.asOf === undefined && !named ? wanted.map((loss) => loss.version) : []);
  const takesAll = request.includeDropped && !isOneTable(scope);
  const isOpen = new Set(open.map((loss) => `${loss.version} ${objectKey(loss)}`));
  for (const summary of await saved.summaries(source)) {
    const isOfUse = summary.instant < latest.instant && (takesAll || lastHolders.has(summary.id));
    const older = isOfUse ? await saved.read(summary) : undefined;
    if (!older) continue;
    const missedAt = await saved.supersededAt(older);
    add(older, (object) => {
      const key = objectKey(grantableOf(object));
      object.wasDropped = !takesAll && !isOpen.has(`${older.id} ${key}`);
      // A table that has taken a dropped view's name is backed up at once, but is in no version until the next is due.
      const [backup] = object.kind === "view" ? (tables.get(formatName(object.source))?.candidates ?? []) : [];
      return !taken.has(key) && !(backup && timeOf(backup) >= missedAt) && !(object.isNamed && object.wasDropped);
    });
    for (const key of keysIn(older)) taken.add(key);
  }
  if (isOneTable(scope)) return;

  const definitions = new Set([...version.definitions.views, ...version.definitions.routines].map(({ name }) => name));
  for (const { name, type, isExcluded } of version.definitions.contents) {
    const ref = { ...source, table: name };
    if (definitions.has(name) || tables.has(formatName(ref)) || !isInScope(scope, ref)) continue;
    found.unsaved.push({ source: ref, target: targetOf(ref, to), type, isExcluded });
  }
}

async function inspect(search: Search, found: Found): Promise<void> {
  const { warehouse, context, saved } = search;
  const api = new DefinitionsApi(bigQueryOf(context));
  const existing = new Set<string>();
  await pMap(
    found.datasets,
    async (dataset) => {
      const { source, target } = dataset;
      const resource = await warehouse.dataset(target);
      if (resource) existing.add(datasetName(target));
      dataset.present = resource && {
        settings: datasetSettingsOf(resource),
        location: resource.location ?? "",
        createdAt: Number(resource.creationTime),
      };
      dataset.wasKnown =
        !resource &&
        (datasetName(source) === datasetName(target) ||
          (await saved.summaries(target)).length > 0 ||
          !(await catalogOf(context, "backups").list(target).next()).done);
      dataset.isPastUndelete = dataset.wasKnown && !dataset.isLeftOut && (await isPastUndelete(context, target));
      if (dataset.wasKnown && !dataset.isLeftOut) dataset.erasure = await erasureSinceSeen(context, target);
    },
    AT_ONCE,
  );

  const listings = new Map<string, Promise<Set<string>>>();
  const isListed = async (type: string, target: TableRef): Promise<boolean> => {
    if (!existing.has(datasetName(target))) return false;
    if (type !== "MODEL" && type !== "ROUTINE") return (await warehouse.listing(target)).has(target.table);
    const list = async (): Promise<string[]> =>
      type === "MODEL" ? api.listModels(target) : (await api.listRoutines(target)).map(({ name }) => name);
    const names = once(
      listings,
      `${type} ${datasetName(target)}`,
      async () => new Set(await unlessStatus(403, list())),
    );
    return (await names).has(target.table);
  };
  const isWorthListing = found.objects.length >= WORTH_A_LISTING;
  await pMap(
    found.objects.filter(({ target }) => existing.has(datasetName(target))),
    async (object) => {
      if (object.kind === "view" && isWorthListing && !(await isListed("VIEW", object.target))) return;
      object.present = await findPresent(search.edits, securableOf(object));
    },
    AT_ONCE,
  );
  const areThere = await pMap(found.unsaved, ({ type, target }) => isListed(type, target), AT_ONCE);
  found.unsaved = found.unsaved.filter((_, index) => !areThere[index]);
}
