// Finds the tables that a request covers, their backups and their targets.
import {
  type BackupSummary,
  byKey,
  type DatasetRef,
  datasetName,
  formatName,
  groupBy,
  InputError,
  isTableRef,
  placeName,
  type ResourceRef,
  SCRATCH_PREFIX,
  type TableRef,
} from "@bqbm/core";
import { allItems, type DatasetResource, type TableEdits, type TablesApi, unlessStatus } from "@bqbm/gcp";
import pMap from "p-map";
import { rank } from "./choose.ts";
import { catalogOf, LOOKUPS_AT_ONCE, type RestoreContext } from "./context.ts";
import type { DatasetFacts, Destination, TableToRestore } from "./plan.ts";
import { type RestoreRequest, type Selection, targetOf } from "./request.ts";

/** A table's backups to hold in memory. Only the first usable one, and the run before it, are ever taken. */
const MAX_CANDIDATES = 16;
/** From this many targets in a dataset, listing it is cheaper than asking for each. */
const WORTH_A_LISTING = 20;

/** @throws InputError when two tables would be restored to one name. */
export async function findTables(
  context: RestoreContext,
  tables: TablesApi,
  request: RestoreRequest,
  onDamaged: (uri: string) => void,
): Promise<TableToRestore[]> {
  const found = await pMap(
    request.selections,
    (selection) => tablesOf(context, tables, request, selection, onDamaged),
    {
      concurrency: LOOKUPS_AT_ONCE,
    },
  );
  return [...groupBy(found.flat(), ({ target }) => formatName(target))].flatMap(([target, same]) => {
    const sources = new Set(same.map(({ source, backup }) => formatName(source) + (backup ? `@${backup}` : "")));
    if (sources.size === 1) return same.slice(0, 1);
    throw new InputError(
      `${[...sources].slice(0, 2).join(" and ")} would both be restored to ${target}. Give each its own target.`,
    );
  });
}

async function tablesOf(
  context: RestoreContext,
  tables: TablesApi,
  { asOf, from }: RestoreRequest,
  selection: Selection,
  onDamaged: (uri: string) => void,
): Promise<TableToRestore[]> {
  const { source: scope, backup } = selection;
  const isNamed = isTableRef(scope);
  const byName = new Map<string, TableToRestore>();
  const factsOf = (source: TableRef): TableToRestore => {
    const facts = byName.get(formatName(source)) ?? {
      ...{ source, target: targetOf(source, selection), isNamed, backup, candidates: [], passedOver: [] },
      ...{ dataset: { wasKnown: false }, targetExists: false },
    };
    byName.set(formatName(source), facts);
    return facts;
  };
  const isWanted = ({ id, place }: BackupSummary): boolean =>
    backup ? [id, placeName(place)].includes(backup.replace(/\*$/, "")) : !from || from === place.method;

  for (const root of backup ? (["backups", "safety"] as const) : (["backups"] as const)) {
    for await (const summary of catalogOf(context, root).list(scope, ({ uri }) => onDamaged?.(uri))) {
      const facts = factsOf(summary.source);
      if (!isWanted(summary)) continue;
      if (Date.parse(summary.instant) > (asOf ?? Infinity)) facts.tooNew ??= summary;
      else if (facts.candidates.push(summary) > 2 * MAX_CANDIDATES) {
        facts.candidates = rank(
          facts.candidates.filter(({ lost }) => !lost),
          asOf,
        ).slice(0, MAX_CANDIDATES);
      }
    }
  }
  for (const table of isNamed ? [scope] : await liveTables(tables, scope)) factsOf(table);
  return [...byName].sort(byKey).map(([, facts]) => facts);
}

/** Time travel can bring these back without a backup, and the plan names those that nothing can. */
async function liveTables(tables: TablesApi, { project, dataset }: ResourceRef): Promise<TableRef[]> {
  const listDatasets = async (): Promise<DatasetRef[]> => {
    const listed = await unlessStatus(
      404,
      allItems((pageToken) => tables.listDatasets(project, pageToken)),
    );
    return listed?.map(({ ref }) => ref) ?? [];
  };
  // Whoever restores to another place need not be allowed to see the source.
  const datasets = dataset ? [{ project, dataset }] : ((await unlessStatus(403, listDatasets())) ?? []);
  const listings = await pMap(
    datasets,
    (ref) =>
      unlessStatus(
        403,
        unlessStatus(
          404,
          allItems((pageToken) => tables.listTables(ref, pageToken)),
        ),
      ),
    { concurrency: LOOKUPS_AT_ONCE },
  );
  return listings
    .flatMap((listed) => listed ?? [])
    .flatMap(({ ref, type }) => (type === "TABLE" && !ref.table.startsWith(SCRATCH_PREFIX) ? [ref] : []));
}

export const destinationOf = (dataset: DatasetResource): Destination => ({
  location: dataset.location ?? "",
  expiresPartitions: Number(dataset.defaultPartitionExpirationMs) > 0,
});

/** Adds to each table's facts what is at its target now. */
export async function inspectTargets(
  context: RestoreContext,
  edits: TableEdits,
  { mode = "create" }: RestoreRequest,
  all: TableToRestore[],
): Promise<void> {
  const { tables } = edits;
  const sources = new Set(all.map(({ source }) => datasetName(source)));
  const toInspect = await pMap(
    groupBy(all, ({ target }) => datasetName(target)),
    async ([name, group]) => {
      const { project, dataset } = group[0].target;
      const ref = { project, dataset };
      const resource = await tables.findDataset(ref);
      const found = resource && {
        ...destinationOf(resource),
        expiresTables: Number(resource.defaultTableExpirationMs) > 0,
      };
      const wasKnown = !found && (sources.has(name) || !(await catalogOf(context, "backups").list(ref).next()).done);
      const facts: DatasetFacts = { found, wasKnown };
      for (const table of group) table.dataset = facts;
      if (!found) return [];
      if (group.length < WORTH_A_LISTING) return group;
      const listed = await allItems((pageToken) => tables.listTables(ref, pageToken));
      const present = new Set(listed.map((table) => table.ref.table));
      for (const table of group) table.targetExists = present.has(table.target.table);
      return mode === "create" ? [] : group.filter((table) => table.targetExists);
    },
    { concurrency: LOOKUPS_AT_ONCE },
  );
  await pMap(
    toInspect.flat(),
    async (table) => {
      table.existing = await edits.inspect(table.target);
      table.targetExists = table.existing !== undefined;
    },
    { concurrency: LOOKUPS_AT_ONCE },
  );
}
