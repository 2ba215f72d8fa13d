// How rows are divided between statements when they lie in more partitions than one may write.
import { isIngestionPartitioned, partitionColumn, type TableDefinition } from "../definition.ts";
import { quoteIdentifier, quoteTable, type TableRef } from "../names.ts";

/** BigQuery's limit for one load or query. */
export const PARTITIONS_PER_JOB = 4000;

const UNITS = ["HOUR", "MONTH", "YEAR"];

/** SQL for a number that a staged row shares with those of its partition, or undefined if all go to one. */
export function partitionKey(wanted: TableDefinition, staged: TableDefinition): string | undefined {
  const name = partitionColumn(wanted);
  if (!name || (isIngestionPartitioned(wanted) && !isIngestionPartitioned(staged))) return undefined;
  const column = quoteIdentifier(name);
  const { range } = wanted.rangePartitioning ?? {};
  if (!range) {
    const unit = UNITS.find((each) => each === wanted.timePartitioning?.type) ?? "DAY";
    return `UNIX_SECONDS(TIMESTAMP_TRUNC(CAST(${column} AS TIMESTAMP), ${unit}))`;
  }
  const [start, end, interval] = [range.start, range.end, range.interval].map(BigInt);
  const bucket = `CAST(DIV(CAST(${column} AS NUMERIC) - (${start}), ${interval}) AS INT64)`;
  return `IF(${column} >= ${start} AND ${column} < ${end}, ${bucket}, NULL)`;
}

/** A condition that every row meets, and that satisfies a required partition filter. */
export function everyRow(definition: TableDefinition): string {
  const column = partitionColumn(definition);
  return column ? `(${quoteIdentifier(column)} IS NULL OR ${quoteIdentifier(column)} IS NOT NULL)` : "TRUE";
}

/** Gives the key that ends each full slice. Each leaves room for the partitions of NULL and of values out of range. */
export function sliceBoundsQuery(key: string, from: TableRef, condition: string): string {
  const keys = `SELECT DISTINCT ${key} AS k FROM ${quoteTable(from)} WHERE ${condition}`;
  const numbered = `SELECT k, ROW_NUMBER() OVER (ORDER BY k) AS n FROM (${keys}) WHERE k IS NOT NULL`;
  return `SELECT k FROM (${numbered}) WHERE MOD(n, ${PARTITIONS_PER_JOB - 2}) = 0 ORDER BY k`;
}

/** Conditions of which each row meets exactly one. */
export function sliceConditions(key: string, bounds: bigint[]): string[] {
  return [...bounds, undefined].map((to, index) => {
    const below = to === undefined ? "TRUE" : `${key} <= ${to}`;
    return index === 0 ? `${key} IS NULL OR ${below}` : `${key} > ${bounds[index - 1]} AND ${below}`;
  });
}
