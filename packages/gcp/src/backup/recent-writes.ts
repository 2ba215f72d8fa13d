import { quoteIdentifier } from "@bqbm/core";
import { type Query, queryRows } from "../bigquery/query.ts";
import type { BigQueryRest } from "../bigquery/rest.ts";
import type { RunOptions } from "../bigquery/run-job.ts";

const MAX_TABLES = 10_000;

/** No write to the table has been noted after this time, in epoch ms. */
export type LastWriteOf = (table: { dataset: string; table: string }) => number;

/** When a project's tables in one location were last written. The view is up to minutes behind, so this proves nothing. */
export async function recentWrites(
  rest: BigQueryRest,
  project: string,
  where: Pick<Query, "project" | "location" | "labels">,
  options: RunOptions,
): Promise<LastWriteOf> {
  const region = quoteIdentifier(`region-${where.location.toLowerCase()}`);
  const sql = `SELECT table_schema, table_name, UNIX_MILLIS(storage_last_modified_time) AS written
    FROM ${quoteIdentifier(project)}.${region}.INFORMATION_SCHEMA.TABLE_STORAGE
    WHERE NOT deleted ORDER BY written DESC LIMIT ${MAX_TABLES}`;
  const rows = await queryRows(rest, { ...where, sql }, options);
  const times = new Map(rows.map(([dataset, table, time]) => [`${dataset}.${table}`, Number(time)]));
  const ofOthers = rows.length === MAX_TABLES ? Number(rows.at(-1)?.[2]) : 0;
  return ({ dataset, table }) => times.get(`${dataset}.${table}`) ?? ofOthers;
}
