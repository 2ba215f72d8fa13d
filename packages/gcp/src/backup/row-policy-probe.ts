// BigQuery lists row access policies one table a call. But it refuses to sample a table that has any, also in a dry run.
import { everyRow, type JobRef, quoteTable, type TableDefinition, type TableRef } from "@bqbm/core";
import type { BigQueryRest } from "../bigquery/rest.ts";

export interface ProbedTable {
  table: TableRef;
  definition: TableDefinition;
}

function sampleOf({ table, definition }: ProbedTable): string {
  const filter = definition.requirePartitionFilter ? ` WHERE ${everyRow(definition)}` : "";
  return `SELECT 1 FROM ${quoteTable(table)} TABLESAMPLE SYSTEM (1 PERCENT)${filter}`;
}

/**
 * Shows, in one free call, that none of some distinct tables has a row access policy.
 * @throws CloudError when that is not shown, with status 400 if one of the tables may be the cause.
 */
export async function requireNoRowPolicies(
  rest: BigQueryRest,
  { project, location }: Omit<JobRef, "id">,
  tables: readonly ProbedTable[],
): Promise<void> {
  const body = { query: tables.map(sampleOf).join("\nUNION ALL "), useLegacySql: false, dryRun: true, location };
  await rest.request(`check a query in ${project}`, { method: "POST", project, path: "queries", body });
}
