import { setTimeout as sleep } from "node:timers/promises";
import { CloudError, type JobRef, Refusal } from "@bqbm/core";
import { formatJob, isJobDone, type JobFailure, type JobsApi, jobFailure } from "./jobs.ts";
import type { JobConfiguration, JobResource } from "./rest.ts";

const MAX_ATTEMPTS = 5;
const MIN_POLL_MS = 15;
const MAX_POLL_MS = 5000;

/** A job that ended in failure. Jobs are atomic, so it has changed no table. */
export class JobFailed extends Refusal {
  override readonly name: string = "JobFailed";

  constructor(
    readonly job: JobRef,
    readonly failure: JobFailure,
  ) {
    super(failure.reason, `${failure.message} (job ${formatJob(job)})`);
  }
}

export interface RunOptions {
  /** The first pause before a new attempt; it doubles from there. */
  pauseMs?: number;
  /** Stops the waiting, not the job. */
  signal?: AbortSignal;
}

/** The job that `runJob` starts at its nth attempt, from 0. */
export const attemptOf = (job: JobRef, attempt: number): JobRef => ({ ...job, id: `${job.id}_${attempt}` });

/**
 * Runs a job to its end. However often it is called with one id, and from wherever, the job takes effect once: the
 * next attempt starts only when the last is known to have failed for a transient reason.
 * @throws JobFailed. After any other error the job may still take effect: call again to find out.
 */
export async function runJob(
  jobs: JobsApi,
  job: JobRef,
  configuration: JobConfiguration,
  { pauseMs = 1000, signal }: RunOptions = {},
): Promise<JobResource> {
  for (let attempt = 0; ; attempt++) {
    signal?.throwIfAborted();
    const ref = attemptOf(job, attempt);
    const ended = await untilDone(jobs, ref, await jobs.start(ref, configuration), signal);
    const failure = jobFailure(ended);
    if (!failure) return ended;
    if (!failure.isTransient || attempt + 1 === MAX_ATTEMPTS) throw new JobFailed(ref, failure);
    await sleep(pauseMs * 2 ** attempt, undefined, { signal });
  }
}

/**
 * Each pause is a share of the wait so far, so that short jobs are seen at once and long ones cost few calls.
 * @param expectedMs Puts the first look off.
 */
export async function untilDone(
  jobs: JobsApi,
  ref: JobRef,
  started: JobResource,
  signal?: AbortSignal,
  expectedMs = 0,
): Promise<JobResource> {
  const start = performance.now();
  let job = started;
  while (!isJobDone(job)) {
    const overdueMs = performance.now() - start - expectedMs;
    const pause = Math.min(Math.max(-overdueMs, MIN_POLL_MS + overdueMs / 3), MAX_POLL_MS);
    await sleep(pause, undefined, { signal });
    const found = await jobs.find(ref);
    if (!found) throw new CloudError(`Job ${formatJob(ref)} was started, but cannot be found.`, "transient", 404);
    job = found;
  }
  return job;
}
