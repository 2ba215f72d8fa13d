// What differs between datasets and their backups, from metadata alone.
import {
  type DatasetDefinitions,
  type DatasetRef,
  type DefinitionChange,
  datasetName,
  definitionChanges,
  definitionsAsOf,
  formatName,
  groupBy,
  InputError,
  isInScope,
  type NameScope,
  reachOf,
  tableDefinitionSchema,
} from "@bqbm/core";
import { readDefinitions } from "@bqbm/gcp";
import { DefinitionVersions } from "@bqbm/repository";
import pMap from "p-map";
import { requireKnownName } from "../known-names.ts";
import { rank } from "../restore/choose.ts";
import {
  bigQueryOf,
  catalogBucket,
  catalogOf,
  damagedRecordNote,
  LOOKUPS_AT_ONCE,
  type RestoreContext,
} from "../restore/context.ts";
import type { TableToRestore } from "../restore/facts.ts";
import { findTables } from "../restore/find-tables.ts";
import { leftOut } from "../restore/plan.ts";
import { findPresence } from "../restore/prepare.ts";
import type { RestoreRequest } from "../restore/request.ts";
import { isOfTable, timeOf } from "../restore/restore-point.ts";
import { newSearch, type Search } from "../restore/search.ts";
import { type ColumnChange, columnChanges } from "./columns.ts";

export interface TableChange {
  table: string;
  /** `added` has no backup of that time. `written` may hold the same rows still: only a diff of the table tells. */
  change: "added" | "removed" | "written";
  backup?: string;
  rowsBefore?: string;
  rowsAfter?: string;
  columns: ColumnChange[];
}

export interface DatasetsDiff {
  isSame: boolean;
  /** How many tables are as their backups have them. */
  unchanged: number;
  tables: TableChange[];
  definitions: (DefinitionChange & { dataset: string })[];
  warnings: string[];
}

/** Compares each table with its newest backup up to `asOf`, and each dataset with the definitions of that time. */
export async function diffDatasets(
  context: RestoreContext,
  scope: NameScope,
  { asOf, from }: Pick<RestoreRequest, "asOf" | "from"> = {},
): Promise<DatasetsDiff> {
  const search = newSearch(context, { selections: [{ source: scope }], asOf, from });
  const all = await findTables(search);
  await findPresence(search, all);
  const saved = await savedDefinitions(search, scope);
  if (all.length + saved.size === 0) {
    await requireKnownName(context.cloud, scope);
    throw new InputError(`There is no table or backup under ${formatName(scope)} to compare.`);
  }
  const compared = all.filter((table) => table.presence.createdAt !== undefined || !leftOut(search.request, table));
  const found = await pMap(compared, (table) => compareTable(search, table), { concurrency: LOOKUPS_AT_ONCE });
  const tables = found.flatMap((change) => change ?? []);

  const warnings = search.damaged.map(damagedRecordNote);
  for (const name of groupBy(all, ({ source }) => datasetName(source)).keys()) {
    if (!saved.has(name))
      warnings.push(
        `${name} has no saved definitions of that time, so its views, routines and access were not compared.`,
      );
  }
  const definitions: DatasetsDiff["definitions"] = [];
  for (const [name, { source, definitions: before }] of saved) {
    const excluded = new Set(before.contents.flatMap((each) => (each.isExcluded ? [each.name] : [])));
    const keeps = ({ name: table }: { name: string }): boolean =>
      !excluded.has(table) && isInScope(scope, { ...source, table });
    const after = await readDefinitions(bigQueryOf(context), source, { keeps });
    const changes = definitionChanges(before, after).filter((change) => (change.isOwn ? !scope.table : keeps(change)));
    definitions.push(...changes.map((change) => ({ dataset: name, ...change })));
    const unread = [...before.unread, ...(after?.unread ?? [])];
    warnings.push(...unread.map(({ part, message }) => `The ${part} of ${name} were not compared. ${message}`));
  }
  const isSame = tables.length + definitions.length === 0;
  return { isSame, unchanged: found.length - tables.length, tables, definitions, warnings };
}

async function savedDefinitions(
  { context, request, damaged }: Search,
  scope: NameScope,
): Promise<Map<string, { source: DatasetRef; definitions: DatasetDefinitions }>> {
  const store = new DefinitionVersions(context.cloud, { bucket: catalogBucket(context), path: "" });
  const saved = new Map<string, { source: DatasetRef; definitions: DatasetDefinitions }>();
  for await (const versions of store.byDataset(scope, { onDamaged: (uri) => damaged.push(uri) })) {
    const summary = definitionsAsOf(versions, reachOf(request.asOf));
    const version = summary && (await store.read(summary));
    if (version) saved.set(datasetName(version.source), version);
  }
  return saved;
}

async function compareTable(
  { context, request, warehouse }: Search,
  { source, candidates }: TableToRestore,
): Promise<TableChange | undefined> {
  const [backup] = rank(candidates, request.asOf).filter(({ lost }) => !lost);
  const live = await warehouse.tables.findTable(source);
  const common = { table: formatName(source), backup: backup?.id, rowsBefore: backup?.rows, rowsAfter: live?.numRows };
  if (!backup || !live) return { ...common, change: live ? "added" : "removed", columns: [] };
  const isUntouched =
    isOfTable(backup, Number(live.creationTime)) !== false &&
    Number(live.lastModifiedTime) <= timeOf(backup) &&
    !live.streamingBuffer &&
    live.numRows === backup.rows;
  if (isUntouched) return undefined;
  const record = await catalogOf(context, "backups").read(backup);
  const { fields } = tableDefinitionSchema.parse(live).schema;
  return {
    ...common,
    change: "written",
    columns: columnChanges(record?.value.definition.schema.fields ?? fields, fields),
  };
}
