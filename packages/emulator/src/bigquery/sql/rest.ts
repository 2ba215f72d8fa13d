// jobs.query and jobs.getQueryResults.

import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { Host } from "../../context.ts";
import { parseJson } from "../../host/rest.ts";
import { validate } from "../../host/validate.ts";
import type { TableRef } from "../definition.ts";
import { bigQueryError } from "../errors.ts";
import type { Job, Jobs } from "../jobs/jobs.ts";
import { requireOnJob } from "../permissions.ts";
import { PROJECT } from "../rest/datasets.ts";
import { pageOfRows } from "../rest/tabledata.ts";
import { readSource } from "../sources.ts";
import type { Warehouse } from "../warehouse.ts";

const requestSchema = z.looseObject({
  location: z.string().optional(),
  dryRun: z.boolean().optional(),
  labels: z.unknown().optional(),
  timeoutMs: z.coerce.string().optional(),
  maxResults: z.coerce.string().optional(),
  formatOptions: z.record(z.string(), z.coerce.string()).default({}),
});

export function serveQueries({ rest, paging }: Host, warehouse: Warehouse, jobs: Jobs): void {
  const results = async (job: Job, options: Record<string, string | undefined>): Promise<object> => {
    const { projectId, jobId, location, configuration } = job;
    if (job.kind !== "query") throw bigQueryError("invalid", `Job ${jobId} is not a query.`);
    if (configuration.dryRun) return { jobReference: { projectId, location }, jobComplete: true, ...job.statistics };
    const deadline = Date.now() + Number(options.timeoutMs ?? 10_000);
    while (job.state !== "DONE" && Date.now() < deadline) await sleep(2, undefined, { ref: false });
    if (job.error) throw bigQueryError(job.error.reason, job.error.message);
    const status = { jobReference: { projectId, jobId, location }, jobComplete: job.state === "DONE" };
    const destination = job.configuration.query?.destinationTable as TableRef | undefined;
    const { numDmlAffectedRows, dmlStats } = (job.statistics ?? {}) as Record<string, unknown>;
    if (!status.jobComplete || !destination) return { ...status, numDmlAffectedRows, dmlStats };
    const source = readSource(warehouse, destination);
    const page = pageOfRows(paging, source, options);
    return { ...status, cacheHit: false, schema: source.state.definition.schema, ...page };
  };

  rest.route("POST", `${PROJECT}/queries`, {
    method: "bigquery.jobs.query",
    resource: ({ params }) => params.projectId,
    handle: async ({ params, body, caller }) => {
      const request = validate(requestSchema, parseJson(body));
      const { location, dryRun, labels, timeoutMs, maxResults, formatOptions, ...query } = request;
      const configuration = { dryRun, labels, query };
      const job = await jobs.insert(params.projectId, { jobReference: { location }, configuration }, caller);
      const formats = Object.entries(formatOptions).map(([key, value]) => [`formatOptions.${key}`, value]);
      const options = { timeoutMs, maxResults, ...Object.fromEntries(formats) };
      return { kind: "bigquery#queryResponse", ...(await results(job, options)) };
    },
  });

  rest.route("GET", `${PROJECT}/queries/:jobId`, {
    method: "bigquery.jobs.getQueryResults",
    resource: ({ params }) => `${params.projectId}.${params.jobId}`,
    handle: async ({ params, query, caller }) => {
      const job = requireOnJob({ warehouse, caller }, jobs.get(params.projectId, params.jobId, query.location), "get");
      return { kind: "bigquery#getQueryResultsResponse", ...(await results(job, query)) };
    },
  });
}
