// BigQuery bills a snapshot only for what its table has changed since, and one view alone says how much that is.
import { DAY_MS, isForeseen, quoteIdentifier, type TableRef } from "@bqbm/core";
import { type Cloud, queryRows } from "@bqbm/gcp";
import type { Prices } from "./prices.ts";

const BYTES_PER_MIB_SECOND_A_DAY = 2 ** 20 / 86_400;
const COLUMNS: [keyof Prices, string][] = [
  ["logical", "billable_active_logical_usage"],
  ["logical-long-term", "billable_long_term_logical_usage"],
  ["physical", "billable_active_physical_usage"],
  ["physical-long-term", "billable_long_term_physical_usage"],
];
/** What tells one of a table's snapshots from the next. The query adds those up, so it gives a row for each table. */
const RUN = String.raw`_\d{13}[-_][HF]_\d{13}`;
const SAFETY = "^(bqbm_before_.*)_[0-9a-f]{12}$";

export const snapshotFamilyOf = ({ dataset, table }: TableRef): string =>
  `${dataset}.${table.replace(new RegExp(RUN, "g"), "").replace(new RegExp(SAFETY), "$1")}`;

export interface SnapshotUsage {
  /** A snapshot of a later run may not be in it. */
  until: number;
  /** By `familyOf`: the billed bytes at each price. */
  families: Map<string, [keyof Prices, number][]>;
}

/** The newest day's usage of the snapshots in one project and location, or why it is not known. */
export async function readSnapshotUsage(
  cloud: Cloud,
  project: string,
  location: string,
): Promise<SnapshotUsage | string> {
  const region = quoteIdentifier(`region-${location.toLowerCase()}`);
  const view = `${quoteIdentifier(project)}.${region}.INFORMATION_SCHEMA.TABLE_STORAGE_USAGE_TIMELINE`;
  const sql = `SELECT CAST(usage_date AS STRING) AS day, table_schema,
      REGEXP_REPLACE(REGEXP_REPLACE(table_name, @run, ''), @safety, r'\\1') AS family,
      ${COLUMNS.map(([, column]) => `SUM(${column})`).join(", ")}
    FROM ${view}
    WHERE usage_date = (SELECT MAX(usage_date) FROM ${view})
      AND (REGEXP_CONTAINS(table_name, @run) OR REGEXP_CONTAINS(table_name, @safety))
    GROUP BY day, table_schema, family`;
  const query = { project: cloud.connection.project, location, sql, parameters: { run: RUN, safety: SAFETY } };
  const rows = await queryRows(cloud.bigquery, query).catch((error: unknown) => {
    if (!isForeseen(error)) throw error;
    return error.message;
  });
  if (typeof rows === "string") return rows;
  const day = rows[0]?.[0];
  if (!day) return "It shows no snapshot yet.";
  const families: SnapshotUsage["families"] = new Map();
  for (const [, dataset, family, ...sums] of rows) {
    const bytes = (index: number): number => Math.round(Number(sums[index] ?? 0) * BYTES_PER_MIB_SECOND_A_DAY);
    families.set(
      `${dataset}.${family}`,
      COLUMNS.map(([price], index) => [price, bytes(index)]),
    );
  }
  return { until: Date.parse(day) + DAY_MS, families };
}
