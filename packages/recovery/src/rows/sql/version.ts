import { everyRow, quoteTable, type TableDefinition, type TableRef } from "@bqbm/core";

/** What a statement calls the row of a table that it reads. */
export const ROW = "bqbm_row";

/** One version of a table's rows, where a query can read it. */
export interface Version {
  table: TableRef;
  /** Epoch ms, for time travel. */
  instant?: number;
  definition: TableDefinition;
  bytes: number;
}

/** The FROM and WHERE clauses that read a version's rows. */
export function fromVersion({ table, instant, definition }: Version, ...conditions: (string | undefined)[]): string {
  const time = instant === undefined ? "" : ` FOR SYSTEM_TIME AS OF TIMESTAMP_MILLIS(${instant})`;
  const needsFilter = definition.requirePartitionFilter || definition.timePartitioning?.requirePartitionFilter;
  const all = [needsFilter ? everyRow(definition) : undefined, ...conditions].filter(Boolean);
  return `FROM ${quoteTable(table)} AS ${ROW}${time} WHERE ${all.join(" AND ") || "TRUE"}`;
}
