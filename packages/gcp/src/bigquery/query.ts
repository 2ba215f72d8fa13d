import { randomUUID } from "node:crypto";
import type { JobRef } from "@bqbm/core";
import type bigquery from "@google-cloud/bigquery/build/src/types.js";
import { allItems } from "../pages.ts";
import { JobsApi } from "./jobs.ts";
import type { BigQueryRest, JobResource } from "./rest.ts";
import { type RunOptions, runJob } from "./run-job.ts";

export type ExternalTable = bigquery.IExternalDataConfiguration;

export interface Query extends Omit<JobRef, "id"> {
  /** With one, a repeated call takes up the first call's job. It is not `id`, which a spread `JobRef` would set unasked. */
  jobId?: string;
  sql: string;
  /** Temporary tables over files, by their names in the query. */
  tableDefinitions?: Record<string, ExternalTable>;
  /** Named STRING parameters. */
  parameters?: Record<string, string>;
  labels?: Record<string, string>;
  /** A query that would be billed for more fails, and costs nothing. */
  maxBytesBilled?: number;
}

/** Runs a query that changes nothing and gives a few flat rows. Each value is BigQuery's own text for it. */
export async function queryRows(rest: BigQueryRest, query: Query, options?: RunOptions): Promise<(string | null)[][]> {
  const {
    project,
    location,
    jobId: id = `bqbm_query_${randomUUID()}`,
    sql,
    tableDefinitions,
    parameters = {},
    labels,
    maxBytesBilled,
  } = query;
  const queryParameters = Object.entries(parameters).map(([name, value]) => ({
    name,
    parameterType: { type: "STRING" },
    parameterValue: { value },
  }));
  const configuration = {
    labels,
    query: {
      query: sql,
      useLegacySql: false,
      parameterMode: "NAMED",
      queryParameters,
      tableDefinitions,
      maximumBytesBilled: maxBytesBilled?.toString(),
    },
  };
  const job = await runJob(new JobsApi(rest), { project, location, id }, configuration, options);
  return resultRows(rest, job);
}

/** The flat rows of a query job that has succeeded. */
export function resultRows(rest: BigQueryRest, { jobReference }: JobResource): Promise<(string | null)[][]> {
  const { projectId: project = "", location, jobId } = jobReference ?? {};
  return allItems(async (pageToken) => {
    const request = { project, path: `queries/${jobId}`, query: { location, pageToken } };
    const reply = await rest.request<bigquery.IGetQueryResultsResponse>("read a query's result", request);
    const items = (reply.rows ?? []).map((row) => (row.f ?? []).map(({ v }) => (v ?? null) as string | null));
    return { items, nextPageToken: reply.pageToken };
  });
}
