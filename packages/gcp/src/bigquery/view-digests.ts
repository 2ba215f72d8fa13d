// BigQuery has no list of views with their modification times, so one query sums up all that it shows of them.
import { type JobRef, quoteIdentifier, type ViewDefinition } from "@bqbm/core";
import { queryRows } from "./query.ts";
import type { BigQueryRest } from "./rest.ts";
import type { RunOptions } from "./run-job.ts";

/** What is summed up of each row. Whole rows, so that a column which Google adds counts too. */
const SOURCES = {
  VIEWS: "shown",
  // Its other columns tell of replication, and move by themselves.
  TABLES: "(table_name, creation_time, ddl, default_collation_name)",
  TABLE_OPTIONS: "shown",
  COLUMNS: "shown",
  COLUMN_FIELD_PATHS: "shown",
};

const SHOWN_OF_TABLE = /^(view|schema|description|friendlyName|labels|expirationTime|resourceTags|defaultCollation)$/;
const SHOWN_OF_VIEW = /^(query|useLegacySql|useExplicitColumnNames)$/;
const MAX_BYTES_BILLED = 2 ** 30;

/** Whether a digest covers all of it: a GoogleSQL view, with no property that `INFORMATION_SCHEMA` may leave out. */
export const isCoveredByDigest = ({ resource }: ViewDefinition): boolean =>
  resource.view?.useLegacySql === false &&
  Object.keys(resource).every((key) => SHOWN_OF_TABLE.test(key)) &&
  Object.keys(resource.view).every((key) => SHOWN_OF_VIEW.test(key));

/** Of all logical views of one dataset. */
export interface ViewsDigest {
  count: number;
  digest: string;
  /** When the query began, by BigQuery's clock. */
  at: number;
}

/**
 * Needs `roles/bigquery.metadataViewer` on the whole project.
 * @returns By dataset. One that is hidden, lies in another location or has no views is left out.
 */
export async function digestViews(
  rest: BigQueryRest,
  { project, datasets }: { project: string; datasets: string[] },
  where: Omit<JobRef, "id"> & { labels?: Record<string, string> },
  options?: RunOptions,
): Promise<Map<string, ViewsDigest>> {
  const region = `${quoteIdentifier(project)}.${quoteIdentifier(`region-${where.location.toLowerCase()}`)}`;
  const parameters = Object.fromEntries(datasets.map((dataset, index) => [`d${index}`, dataset]));
  const selects = Object.entries(SOURCES).map(
    ([source, facts]) => `SELECT table_schema, table_name, ${source === "VIEWS"} AS is_view,
        CAST(FARM_FINGERPRINT(TO_JSON_STRING(${facts})) AS BIGNUMERIC) AS of_row
      FROM ${region}.INFORMATION_SCHEMA.${source} AS shown
      WHERE table_schema IN (${Object.keys(parameters).map((name) => `@${name}`)})`,
  );
  const sql = `SELECT table_schema, COUNT(*), SUM(of_view), UNIX_MILLIS(CURRENT_TIMESTAMP()) FROM (
      SELECT table_schema, SUM(of_row) AS of_view FROM (${selects.join(" UNION ALL ")})
      GROUP BY table_schema, table_name HAVING LOGICAL_OR(is_view)
    ) GROUP BY table_schema`;
  const rows = await queryRows(rest, { ...where, sql, parameters, maxBytesBilled: MAX_BYTES_BILLED }, options);
  return new Map(
    rows.map(([dataset, count, digest, at]) => [
      dataset ?? "",
      { count: Number(count), digest: digest ?? "", at: Number(at) },
    ]),
  );
}
