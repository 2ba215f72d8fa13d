// Finds the tables that a request covers, their backups and their targets.
import {
  type BackupSummary,
  byKey,
  type DatasetRef,
  datasetName,
  formatName,
  groupBy,
  hasExpired,
  InputError,
  isDatasetId,
  isInScope,
  isOneTable,
  isProjectId,
  isTakenBy,
  type NameScope,
  patternOf,
  placeName,
  type ResourceRef,
  SCRATCH_PREFIX,
  type TableRef,
  withoutPadding,
} from "@bqbm/core";
import { allItems, type DatasetResource, type ListedTable, unlessStatus } from "@bqbm/gcp";
import { byTable } from "@bqbm/repository";
import { ownPolicies } from "@bqbm/table-writer";
import pMap from "p-map";
import { rank } from "./choose.ts";
import { catalogOf, LOOKUPS_AT_ONCE, rootsOf } from "./context.ts";
import type { DatasetFacts, Destination, TableToRestore } from "./facts.ts";
import { dropsAmong, lastWholeAt } from "./losses.ts";
import { avoidsSource, type PlacedSelection, type RestoreRequest, type Selection, targetOf } from "./request.ts";
import type { Search } from "./search.ts";
import { cadenceOf } from "./standing.ts";
import { type FirstWord, readTarget } from "./target-name.ts";
import { WORTH_A_LISTING } from "./warehouse.ts";

/** A table's backups to hold in memory. The rest are listed again if none of these can be used. */
const MAX_CANDIDATES = 16;

/** @throws InputError when a target is unclear. */
export function placeSelections(search: Search): Promise<PlacedSelection[]> {
  const words = new Map<string, Promise<FirstWord>>();
  return pMap(
    search.request.selections,
    async (selection) => ({ ...selection, to: await targetNameOf(search, selection, words) }),
    { concurrency: LOOKUPS_AT_ONCE },
  );
}

/** @throws InputError when two tables would be restored to one name. */
export async function findTables(search: Search, placed?: PlacedSelection[]): Promise<TableToRestore[]> {
  const selections = placed ?? (await placeSelections(search));
  const found = await pMap(selections, (selection) => tablesOf(search, selection, selection.to), {
    concurrency: LOOKUPS_AT_ONCE,
  });
  return [...groupBy(found.flat(), ({ target }) => formatName(target))].flatMap(([target, same]) => {
    const sources = new Set(same.map(({ source, backup }) => formatName(source) + (backup ? `@${backup}` : "")));
    if (sources.size === 1) return same.slice(0, 1);
    throw new InputError(
      `${[...sources].slice(0, 2).join(" and ")} would both be restored to ${target}. Give each its own target.`,
    );
  });
}

async function targetNameOf(
  { context, warehouse }: Search,
  { source, to }: Selection,
  words: Map<string, Promise<FirstWord>>,
): Promise<ResourceRef | undefined> {
  if (typeof to !== "string") return to;
  const [word = ""] = to.trim().split(".");
  const lookUp = async (): Promise<FirstWord> => {
    const isKnown = [source.project, context.cloud.connection.project].includes(word);
    const [datasets, dataset] = await Promise.all([
      isProjectId(word) && !isKnown ? orNothing(warehouse.tables.listDatasets(word)) : undefined,
      isDatasetId(word) ? orNothing(warehouse.dataset({ project: source.project, dataset: word })) : undefined,
    ]);
    return { isProject: isKnown || Boolean(datasets?.items.length), isDataset: dataset !== undefined };
  };
  const key = `${source.project}/${word}`;
  const known = words.get(key) ?? lookUp();
  words.set(key, known);
  const facts = await known;
  return readTarget(source, to, { ...facts, isDataset: facts.isDataset || word === source.dataset });
}

/** Whoever restores to another place need not be allowed to see the source. */
const orNothing = <T>(call: Promise<T>): Promise<T | undefined> =>
  unlessStatus(400, unlessStatus(403, unlessStatus(404, call)));

/** The backups that a table may be restored from, and the oldest of those that are too new. */
export function eligible(
  backups: BackupSummary[],
  { asOf, from }: RestoreRequest,
  backup?: string,
): Pick<TableToRestore, "tooNew"> & { candidates: BackupSummary[] } {
  const wanted = backups.filter(({ id, place }) =>
    backup ? [id, placeName(place)].includes(backup.replace(/\*$/, "")) : !from || from === place.method,
  );
  const isTooNew = ({ instant }: BackupSummary): boolean => !isTakenBy(instant, asOf);
  return { candidates: wanted.filter((each) => !isTooNew(each)), tooNew: wanted.find(isTooNew) };
}

async function tablesOf(search: Search, selection: Selection, to: ResourceRef | undefined): Promise<TableToRestore[]> {
  const { context, request, warehouse, losses, damaged } = search;
  const { source: scope, backup } = selection;
  const isNamed = isOneTable(scope);
  const byName = new Map<string, TableToRestore>();
  const factsOf = (source: TableRef): TableToRestore => {
    const facts = byName.get(formatName(source)) ?? {
      ...{ source, target: targetOf(source, to), isNamed, backup, candidates: [], passedOver: [] },
      ...{ dataset: { wasKnown: false }, targetExists: false, presence: {} },
    };
    byName.set(formatName(source), facts);
    return facts;
  };

  for (const { ref, createdAt } of isNamed || avoidsSource(request) ? [] : await liveTables(search, scope))
    factsOf(ref).presence.createdAt = createdAt;
  for (const root of backup ? rootsOf(context) : (["backups"] as const)) {
    for await (const backups of byTable(catalogOf(context, root).list(scope, ({ uri }) => damaged.push(uri)))) {
      const facts = factsOf((backups[0] as BackupSummary).source);
      const { candidates, tooNew } = eligible(backups, request, backup);
      const isTrimmed = candidates.length > MAX_CANDIDATES;
      const likely = (): BackupSummary[] => candidates.filter((each) => !each.lost && !hasExpired(each, context.now()));
      facts.candidates.push(...(isTrimmed ? rank(likely(), request.asOf).slice(0, MAX_CANDIDATES) : candidates));
      if (root === "safety") continue;
      const hasLaterBackup = backups.some(({ instant }) => !isTakenBy(instant, request.asOf));
      Object.assign(facts.presence, { cadence: cadenceOf(backups, request.asOf), hasLaterBackup });
      facts.erasure = context.vault?.erasureOfAll(backups);
      const isGone = !isNamed && !context.vault && facts.presence.createdAt === undefined;
      const found = await losses.of(facts.source, backups, { presence: isGone ? "dropped" : undefined });
      Object.assign(facts, {
        tooNew,
        isTrimmed,
        drops: dropsAmong(found),
        lastWholeAt: lastWholeAt(found, context.now()),
      });
    }
  }
  if (!isNamed) return [...byName].sort(byKey).map(([, facts]) => facts);
  const unpadded = byName.size === 0 && !avoidsSource(request) && withoutPadding(scope);
  const isPaddedByMistake =
    unpadded && !(await orNothing(warehouse.tables.findTable(scope))) && !(await warehouse.isInHistory(scope));
  return isPaddedByMistake ? tablesOf(search, { ...selection, source: unpadded }, to) : [factsOf(scope)];
}

/** Time travel can bring these back without a backup, and the plan names those that nothing can. */
async function liveTables({ warehouse }: Search, scope: NameScope): Promise<ListedTable[]> {
  const { project, dataset } = patternOf(scope)?.parent ?? scope;
  const listDatasets = async (): Promise<DatasetRef[]> => {
    const listed = await orNothing(allItems((pageToken) => warehouse.tables.listDatasets(project, pageToken)));
    return (listed ?? []).flatMap(({ ref }) =>
      isInScope(scope, ref) && !ref.dataset.startsWith(SCRATCH_PREFIX) ? [ref] : [],
    );
  };
  const datasets = dataset ? [{ project, dataset }] : await listDatasets();
  const listings = await pMap(datasets, (ref) => orNothing(warehouse.listing(ref)), { concurrency: LOOKUPS_AT_ONCE });
  return listings
    .flatMap((listing) => [...(listing?.values() ?? [])])
    .filter(({ ref, type }) => type === "TABLE" && isInScope(scope, ref) && !ref.table.startsWith(SCRATCH_PREFIX));
}

export const targetDatasetOf = (dataset: DatasetResource): Destination => ({
  location: dataset.location ?? "",
  expiresPartitions: Number(dataset.defaultPartitionExpirationMs) > 0,
});

/** Adds to each table's facts what is at its target now. */
export async function inspectTargets({ context, request, warehouse }: Search, all: TableToRestore[]): Promise<void> {
  const sources = new Set(all.map(({ source }) => datasetName(source)));
  const toInspect = await pMap(
    groupBy(all, ({ target }) => datasetName(target)),
    async ([name, group]) => {
      const { project, dataset } = group[0].target;
      const ref = { project, dataset };
      const resource = await warehouse.dataset(ref);
      const found = resource && {
        ...targetDatasetOf(resource),
        expiresTables: Number(resource.defaultTableExpirationMs) > 0,
      };
      const wasKnown = !found && (sources.has(name) || !(await catalogOf(context, "backups").list(ref).next()).done);
      const facts: DatasetFacts = { found, wasKnown };
      for (const table of group) table.dataset = facts;
      if (!found) return [];
      if (group.length < WORTH_A_LISTING) return group;
      const listing = await warehouse.listing(ref);
      for (const table of group) table.targetExists = listing.has(table.target.table);
      return (request.mode ?? "create") === "create" ? [] : group.filter((table) => table.targetExists);
    },
    { concurrency: LOOKUPS_AT_ONCE },
  );
  await pMap(
    toInspect.flat(),
    async (table) => {
      const existing = await warehouse.edits.inspect(table.target);
      table.existing = existing && { ...existing, rowPolicies: ownPolicies(existing.rowPolicies) };
      table.targetExists = existing !== undefined;
    },
    { concurrency: LOOKUPS_AT_ONCE },
  );
}
