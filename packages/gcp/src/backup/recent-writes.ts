import { datasetName, formatName, groupBy, quoteIdentifier, type TableRef } from "@bqbm/core";
import { type Query, queryRows } from "../bigquery/query.ts";
import type { BigQueryRest } from "../bigquery/rest.ts";
import type { RunOptions } from "../bigquery/run-job.ts";

/** BigQuery's limit for a query of INFORMATION_SCHEMA.PARTITIONS. */
export const MAX_WRITTEN_TABLES = 1000;

/**
 * When some tables of one location were last written, in epoch ms, by name. It proves nothing, since some deletions
 * and all changes of a definition leave that time alone.
 */
export async function recentWrites(
  rest: BigQueryRest,
  tables: TableRef[],
  where: Pick<Query, "project" | "location" | "labels">,
  options: RunOptions,
): Promise<Map<string, number>> {
  const parameters = Object.fromEntries(tables.map(({ table }, at) => [`t${at}`, table]));
  const datasets = [...groupBy(tables.entries(), ([, table]) => datasetName(table))];
  const selects = datasets.map(
    ([dataset, group], at) => `SELECT ${at}, table_name, UNIX_MILLIS(MAX(last_modified_time))
    FROM ${quoteIdentifier(dataset)}.INFORMATION_SCHEMA.PARTITIONS
    WHERE table_name IN (${group.map(([index]) => `@t${index}`).join(", ")}) GROUP BY table_name`,
  );
  const rows = await queryRows(rest, { ...where, sql: selects.join("\nUNION ALL "), parameters }, options);
  return new Map(
    rows.flatMap(([at, table, time]) => {
      const [, first] = datasets[Number(at)]?.[1][0] ?? [];
      return first && table ? [[formatName({ ...first, table }), Number(time)]] : [];
    }),
  );
}
