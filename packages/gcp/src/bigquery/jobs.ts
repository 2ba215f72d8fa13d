import { CloudError, type JobRef, Refusal } from "@bqbm/core";
import { adviceFor, isTransientReason, unlessStatus } from "../errors.ts";
import { PAGE_SIZE, type Page } from "../pages.ts";
import type { BigQueryRest, JobConfiguration, JobResource } from "./rest.ts";

export interface JobFailure {
  reason: string;
  /** With advice, where there is any. */
  message: string;
  /** True when the same job, under a new id, may well succeed. */
  isTransient: boolean;
}

export const formatJob = ({ project, location, id }: JobRef): string => `${project}:${location}.${id}`;

/** For a caller that cannot wait any longer, and wants its message again. */
export const stillRunning = (job: JobRef): CloudError =>
  new CloudError(`Job ${formatJob(job)} is still running.`, "transient", 0, "stillRunning");

export const isJobDone = (job: JobResource): boolean => job.status?.state === "DONE";

/** Only `errorResult` means failure: a job can succeed and still list errors. */
export function jobFailure(job: JobResource): JobFailure | undefined {
  if (!job.status?.errorResult) return undefined;
  const { reason = "", message = "" } = job.status.errorResult;
  return { reason, message: message.replace(/\.?$/, ".") + adviceFor(reason), isTransient: isTransientReason(reason) };
}

/** Jobs under ids that the caller chooses, so that starting one twice starts it once. */
export class JobsApi {
  constructor(private readonly rest: BigQueryRest) {}

  find(job: JobRef): Promise<JobResource | undefined> {
    const request = { project: job.project, path: `jobs/${job.id}`, query: { location: job.location } };
    return unlessStatus(404, this.rest.request(`read job ${formatJob(job)}`, request));
  }

  /**
   * Starts a job, or adopts the one that has its id.
   * @throws Refusal when that one lacks our `app` label.
   */
  async start(job: JobRef, configuration: JobConfiguration): Promise<JobResource> {
    const jobReference = { projectId: job.project, location: job.location, jobId: job.id };
    const request = {
      method: "POST",
      project: job.project,
      path: "jobs",
      body: { jobReference, configuration },
    } as const;
    const started = await unlessStatus(409, this.rest.request<JobResource>(`start a job in ${job.project}`, request));
    if (started) return started;
    const existing = await this.find(job);
    if (!existing)
      throw new CloudError(`Job ${formatJob(job)} exists but cannot be read yet.`, "transient", 409, "duplicate");
    if (existing.configuration?.labels?.app !== configuration.labels?.app) {
      throw new Refusal("foreignJob", `Job ${formatJob(job)} is another program's. Use another operation project.`);
    }
    return existing;
  }

  /** One page of everyone's jobs that were created between two times, newest first. BigQuery keeps six months. */
  async list(project: string, from: number, to: number, pageToken?: string): Promise<Page<JobResource>> {
    const query = { allUsers: true, projection: "full", minCreationTime: from, maxCreationTime: to };
    const reply = await this.rest.request<{ jobs?: JobResource[]; nextPageToken?: string }>(
      `list the jobs of ${project}`,
      { project, path: "jobs", query: { ...query, maxResults: PAGE_SIZE, pageToken } },
    );
    return { items: reply.jobs ?? [], nextPageToken: reply.nextPageToken };
  }

  /** Has BigQuery check a job without running it. */
  dryRun(where: Omit<JobRef, "id">, configuration: JobConfiguration): Promise<JobResource> {
    const { project, location } = where;
    const body = { jobReference: { projectId: project, location }, configuration: { ...configuration, dryRun: true } };
    return this.rest.request(`check a query in ${project}`, { method: "POST", project, path: "jobs", body });
  }
}
