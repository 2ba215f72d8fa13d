// Whether a candidate is really there, before a plan relies on it.
import { isDeepStrictEqual } from "node:util";
import {
  type BackupRecord,
  type Column,
  describePartitioning,
  everyRow,
  fileSetsOf,
  firstDamage,
  formatName,
  hasExpired,
  isoTime,
  isPermanent,
  partitionColumn,
  quoteTable,
  type RowPolicy,
  type TableRef,
  tableDefinitionSchema,
  withColumnGuards,
  withColumnOptions,
} from "@bqbm/core";
import { contentsOf, JobsApi, type TablesApi, unlessStatus } from "@bqbm/gcp";
import { ownPolicies, tableAt } from "@bqbm/table-writer";
import { judgeSnapshot } from "../verify/integrity.ts";
import { bigQueryOf, catalogOf, type RestoreContext } from "./context.ts";
import type { RestorePoint } from "./restore-point.ts";
import type { Search } from "./search.ts";

/** A backup as it is found in storage, or why it cannot be restored from. */
export async function storedPoint(
  context: RestoreContext,
  tables: TablesApi,
  record: BackupRecord,
): Promise<RestorePoint | string> {
  const { now } = context;
  const { place } = record;
  if (place.method === "snapshot") {
    const found = await tables.findTable(place.table);
    if (!found) return `${formatName(place.table)} ${hasExpired(record, now()) ? "has expired" : "is gone"}`;
    // One that inherited a partition expiry is known to lose rows. What is left of it is better than nothing.
    const { reason } = judgeSnapshot({ ...record, rows: record.exact ? record.rows : undefined }, place, found, now());
    const isFlat = !found.timePartitioning && !found.rangePartitioning;
    const stored = tableDefinitionSchema.parse(found);
    const hasColumns =
      isDeepStrictEqual(stored.schema, record.definition.schema) && !stored.timePartitioning?.expirationMs;
    const storedAs = hasColumns ? describePartitioning(stored) : undefined;
    return reason?.replace(/\.$/, "") ?? { ...record, rows: found.numRows, isFlat, storedAs };
  }
  const sets = fileSetsOf(record);
  const stored = await catalogOf(context, "backups").storedFiles(sets);
  return firstDamage(sets, stored) ?? record;
}

/**
 * The table as BigQuery's history has it at that instant, if it does.
 * @param isInsisted Google documents `@ms` for the copy, not for the look-up. So the copy may try, with the last known
 * definition.
 */
export async function historyPoint(
  { context, warehouse }: Search,
  source: TableRef,
  instant: number,
  isInsisted: boolean,
): Promise<RestorePoint | undefined> {
  const { tables } = warehouse;
  const found = await tableAt(tables, source, instant);
  const table = found?.type === "TABLE" && Number(found.creationTime) <= instant ? found : undefined;
  const live = await unlessStatus(403, tables.findTable(source));
  const isReplaced = Number(live?.creationTime) > instant;
  const columns = !table && isReplaced ? await columnsAt(context, source, instant, live?.location) : undefined;
  if (!table && !columns && !isInsisted) return undefined;

  const backup = live && !isReplaced ? undefined : await backupBefore(context, source, instant);
  const rowPolicies = await lastRowPolicies(context, tables, source, instant);
  const candidate = { ...historyCandidate(source, instant), rowPolicies };
  if (table) {
    // Nothing promises that these counts are of the instant, so nothing is checked against them.
    const { definition, ...contents } = contentsOf(table, false);
    // Nor that history keeps tags and partitioning. A backup of the same table has those.
    const known = backup && Date.parse(backup.instant) >= Number(table.creationTime) ? backup.definition : definition;
    const { timePartitioning, rangePartitioning } = partitionColumn(definition) ? definition : known;
    const schema = {
      fields: withColumnGuards(
        withColumnGuards(definition.schema.fields, known.schema.fields),
        definition.schema.fields,
      ),
    };
    const whole = { ...definition, schema, timePartitioning, rangePartitioning };
    return {
      ...candidate,
      ...contents,
      definition: whole,
      location: table.location ?? "",
      modifiedAt: Number(table.lastModifiedTime),
      sourceLife: { createdAt: isoTime(Number(table.creationTime)) },
    };
  }
  const known = tableDefinitionSchema.parse((isReplaced ? backup?.definition : (live ?? backup?.definition)) ?? {});
  return {
    ...candidate,
    place: { method: "time-travel", isUnconfirmed: columns ? undefined : true },
    location: live?.location ?? backup?.location ?? (await warehouse.dataset(source))?.location ?? "",
    definition: columns ? { ...known, schema: { fields: withColumnOptions(columns, known.schema.fields) } } : known,
  };
}

/** A query is documented to reach a table that has been replaced. Its dry run is free, and gives the columns of that time. */
async function columnsAt(
  context: RestoreContext,
  table: TableRef,
  instant: number,
  location = "",
): Promise<Column[] | undefined> {
  const query = `SELECT * FROM ${quoteTable(table)} FOR SYSTEM_TIME AS OF TIMESTAMP_MILLIS(${instant})`;
  const known = await backupBefore(context, table, instant);
  const configuration = {
    query: { query: `${query} WHERE ${known ? everyRow(known.definition) : "TRUE"}`, useLegacySql: false },
  };
  try {
    const job = await new JobsApi(bigQueryOf(context)).dryRun({ project: table.project, location }, configuration);
    return tableDefinitionSchema.parse({ schema: job.statistics?.query?.schema }).schema.fields;
  } catch (error) {
    if (!isPermanent(error)) throw error;
    return undefined;
  }
}

async function backupBefore(
  context: RestoreContext,
  table: TableRef,
  instant: number,
): Promise<BackupRecord | undefined> {
  const catalog = catalogOf(context, "backups");
  const newest = (await catalog.backupsOf(table)).findLast((backup) => Date.parse(backup.instant) <= instant);
  return newest && (await catalog.read(newest))?.value;
}

/** Nothing promises that a copy from history has policies. These are the table's, or else those of its backup of that time. */
export async function lastRowPolicies(
  context: RestoreContext,
  tables: TablesApi,
  source: TableRef,
  instant: number,
): Promise<RowPolicy[] | undefined> {
  const policiesOf = (table: TableRef): Promise<RowPolicy[] | undefined> =>
    unlessStatus(403, unlessStatus(404, tables.rowPolicies(table).then(ownPolicies)));
  const present = await policiesOf(source);
  // Replacing a table takes its policies away, so a new table's lack of them says nothing of the old one.
  if (present?.length || (present && Number((await tables.findTable(source))?.creationTime) <= instant)) return present;
  const backup = await backupBefore(context, source, instant);
  const own = backup?.place.method === "snapshot" ? await policiesOf(backup.place.table) : backup?.rowPolicies;
  return own?.length ? own : (backup?.laterRowPolicies ?? own);
}

export function historyCandidate(source: TableRef, instant: number): Omit<RestorePoint, "definition"> {
  const place = { method: "time-travel" } as const;
  return {
    formatVersion: 1,
    id: place.method,
    source,
    location: "",
    runId: "",
    instant: isoTime(instant),
    place,
    exact: false,
  };
}
