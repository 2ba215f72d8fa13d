import type { Host } from "../../context.ts";
import { notImplemented } from "../../host/errors.ts";
import { parseJson, type RestRequest } from "../../host/rest.ts";
import { bigQueryPath } from "../../iam/names.ts";
import { serveUploads } from "../../storage/upload.ts";
import type { Job, Jobs } from "../jobs/jobs.ts";
import { requireOnJob } from "../permissions.ts";
import { callerEmail } from "../row-access.ts";
import type { Warehouse } from "../warehouse.ts";
import { PROJECT } from "./datasets.ts";
import { jobResource, unlessEmpty } from "./resources.ts";

export function serveJobs({ rest, paging }: Host, warehouse: Warehouse, jobs: Jobs): void {
  const show = (job: Job): object => jobResource(job, callerEmail(warehouse, job.caller));
  const find = ({ params, query, caller }: RestRequest<"projectId" | "jobId">, verb: "get" | "update"): Job =>
    requireOnJob({ warehouse, caller }, jobs.get(params.projectId, params.jobId, query.location), verb);
  const project = ({ params }: RestRequest<"projectId">): string => params.projectId;
  const resource = ({ params }: RestRequest<"projectId" | "jobId">): string => `${params.projectId}.${params.jobId}`;

  rest.route("POST", `${PROJECT}/jobs`, {
    method: "bigquery.jobs.insert",
    resource: project,
    handle: async ({ params, body, caller }) => show(await jobs.insert(params.projectId, parseJson(body), caller)),
  });

  serveUploads<"projectId">(rest, `/upload${PROJECT}/jobs`, {
    method: "bigquery.jobs.insert",
    resource: ({ request }) => project(request),
    finish: async ({ request, resource: job }, file) =>
      show(await jobs.insert(request.params.projectId, job, request.caller, file)),
  });

  rest.route("GET", `${PROJECT}/jobs/:jobId`, {
    method: "bigquery.jobs.get",
    resource,
    handle: (request) => show(find(request, "get")),
  });

  rest.route("POST", `${PROJECT}/jobs/:jobId/cancel`, {
    method: "bigquery.jobs.cancel",
    resource,
    handle: (request) => {
      const job = find(request, "update");
      jobs.cancel(job);
      return { kind: "bigquery#jobCancelResponse", job: show(job) };
    },
  });

  rest.route("GET", `${PROJECT}/jobs`, {
    method: "bigquery.jobs.list",
    resource: project,
    handle: ({ params, query, caller }) => {
      if (query.parentJobId) throw notImplemented("parentJobId");
      if (query.allUsers === "true") warehouse.iam.require(caller, bigQueryPath(params), "bigquery.jobs.listAll");
      const matches = (job: Job): boolean =>
        job.projectId === params.projectId &&
        (query.allUsers === "true" || callerEmail(warehouse, job.caller) === callerEmail(warehouse, caller)) &&
        (query.stateFilter?.toUpperCase() ?? job.state) === job.state &&
        job.createdAt >= Number(query.minCreationTime ?? 0) &&
        job.createdAt <= Number(query.maxCreationTime ?? job.createdAt);
      function* newestFirst(from: string | undefined): Generator<[string, Job]> {
        for (let index = Number(from ?? jobs.all.length - 1); index >= 0; index--) {
          const job = jobs.all[index];
          if (job && matches(job)) yield [String(index), job];
        }
      }
      const { items, nextPageToken } = paging.page({ size: query.maxResults, token: query.pageToken }, newestFirst);
      const listed = items.map((job) => ({
        ...show(job),
        ...(query.projection?.toLowerCase() !== "full" && { configuration: undefined }),
        state: job.state,
        errorResult: job.error,
      }));
      return { kind: "bigquery#jobList", jobs: unlessEmpty(listed), nextPageToken };
    },
  });
}
