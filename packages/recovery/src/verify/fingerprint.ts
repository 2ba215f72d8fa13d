import {
  type BackupRecord,
  type Column,
  definitionDifferences,
  everyRow,
  formatName,
  HOUR_MS,
  type JobRef,
  quoteTable,
  type TableDefinition,
  type TableRef,
  tableDefinitionSchema,
} from "@bqbm/core";
import { type Cloud, DEFAULT_WINDOW_HOURS, queryRows } from "@bqbm/gcp";
import { RECOVERY_LABELS } from "@bqbm/table-writer";

/** A table's columns and rows, boiled down inside BigQuery. */
export interface TableChecksum {
  columns: Column[];
  rows: string;
  sum: string;
}

export interface ChecksumSubject {
  table: TableRef;
  definition: TableDefinition;
  /** Epoch ms. The present by default. */
  asOf?: number;
}

function fromClause({ table, definition, asOf }: ChecksumSubject): string {
  const filter = definition.requirePartitionFilter ? ` WHERE ${everyRow(definition)}` : "";
  const time = asOf === undefined ? "" : ` FOR SYSTEM_TIME AS OF TIMESTAMP_MILLIS(${asOf})`;
  return `FROM ${quoteTable(table)} AS bqbm_row${time}${filter}`;
}

/** The rows' hashes are added up exactly. Their order then plays no part, and equal rows do not cancel, as under XOR. */
export async function fingerprint(
  cloud: Cloud,
  where: Omit<JobRef, "id">,
  subject: ChecksumSubject,
  signal?: AbortSignal,
): Promise<TableChecksum> {
  const from = fromClause(subject);
  const sql = `SELECT COUNT(*), SUM(CAST(FARM_FINGERPRINT(TO_JSON_STRING(bqbm_row)) AS BIGNUMERIC)) ${from}`;
  const [dryRun, [[rows, sum] = []]] = await Promise.all([
    cloud.jobs.dryRun(where, { query: { query: `SELECT * ${from}`, useLegacySql: false } }),
    queryRows(cloud.bigquery, { ...where, sql, labels: RECOVERY_LABELS }, { signal }),
  ]);
  if (!rows) throw new Error(`BigQuery gave no count for ${formatName(subject.table)}.`);
  const columns = tableDefinitionSchema.parse({ schema: dryRun.statistics?.query?.schema }).schema.fields;
  return { columns, rows, sum: sum ?? "0" };
}

/** One phrase for each way in which a restored table differs from what it should be. */
export function differences(expected: TableChecksum, actual: TableChecksum): string[] {
  const inColumns = definitionDifferences(
    { schema: { fields: expected.columns } },
    { schema: { fields: actual.columns } },
  );
  if (expected.rows !== actual.rows) return [...inColumns, `expected ${expected.rows} rows, found ${actual.rows}`];
  return expected.sum === actual.sum ? inColumns : [...inColumns, "the rows hold other values"];
}

/** The last moment at which a backup is known to have equalled its table. */
export const heldUntil = ({ unchangedUntil, instant }: Pick<BackupRecord, "unchangedUntil" | "instant">): number =>
  Date.parse(unchangedUntil?.instant ?? instant);

/** How to read the source as the backup saw it, or why that cannot be done. */
export async function sourceAt(
  { tables }: Cloud,
  record: BackupRecord,
  now: number,
): Promise<ChecksumSubject | string> {
  const { source: table, bufferedRows } = record;
  const asOf = heldUntil(record);
  const [found, dataset] = await Promise.all([tables.findTable(table), tables.findDataset(table)]);
  if (found?.type !== "TABLE") return "the source is gone";
  if (Number(found.creationTime) > asOf) return "the source has been replaced";
  if (bufferedRows !== undefined) return "the source had streamed rows that no backup holds";
  if ((await tables.rowPolicies(table)).length > 0) return "the source has row access policies";
  const definition = tableDefinitionSchema.parse(found);
  // An hour is left for the query to start.
  const windowMs = (Number(dataset?.maxTimeTravelHours ?? DEFAULT_WINDOW_HOURS) - 1) * HOUR_MS;
  if (asOf > now - windowMs) return { table, definition, asOf };
  const isUnchanged =
    Number(found.lastModifiedTime) <= asOf && !found.streamingBuffer && !definition.timePartitioning?.expirationMs;
  return isUnchanged ? { table, definition } : "the source has changed, and time travel no longer reaches the instant";
}
