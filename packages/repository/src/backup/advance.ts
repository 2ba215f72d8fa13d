import { setTimeout as sleep } from "node:timers/promises";
import {
  type BackupRequest,
  type Failure,
  failureSince,
  hasMovedOn,
  isCurrent,
  methodState,
  type StagedRequest,
  stageRequest,
} from "@bqbm/core";
import {
  backupJob,
  backupJobFacts,
  formatJob,
  isLasting,
  type JobFailure,
  type JobResource,
  jobFailure,
} from "@bqbm/gcp";
import type { Staged } from "../staging.ts";
import { type Cause, explainFailure, noteFailure, refusalOf } from "./failures.ts";
import { hasForcedBackup } from "./forced.ts";
import { type BackupContext, type BackupMethod, type JobProgress, recordMessage } from "./method.ts";
import { type Reporter, reporterFor } from "./reporter.ts";

/** New jobs within one run, after failures that may pass. Further ones are left to the next heartbeat. */
const MAX_RETRIES = 2;
/** Old failed jobs to step over, when lost state has forgotten how many there were. */
const MAX_STEPS_OVER = 200;
/** BigQuery gives these the reason of any bad request; only the wording tells them apart. */
const UNREADABLE_INSTANT = /Invalid snapshot time|Invalid time travel timestamp|allowed time travel interval/i;

export type Progress =
  | { status: "running" | "finished"; staged: StagedRequest; jobRunId: string }
  | { status: "failed" | "paused"; failure: Failure }
  /** The request is no longer what is staged: look at the table's state again. */
  | { status: "superseded" };

export interface Visit {
  /** True when the caller has just staged the request, so that it need not look for the job first. */
  isNew: boolean;
  /** The request on whose behalf the caller acts; absent in a sweep. */
  request?: BackupRequest;
  reporter: Reporter;
}

/**
 * Takes a staged request as far as it can go: starts its job, follows it, tries again after a passing failure, and
 * hands a finished backup to the tagger. Any number of callers may do this at once, and stop at any point.
 */
export async function advance(
  context: BackupContext,
  method: BackupMethod,
  staged: Staged,
  visit: Visit,
): Promise<Progress> {
  const { config, cloud } = context;
  let job = visit.isNew ? undefined : await findJob(context, staged.value);
  if (!job) {
    const ending = await reasonNotToStart(context, staged, visit);
    if (ending) return ending;
    try {
      job = await cloud.jobs.start(staged.value.job, backupJob(staged.value, config.applicationName));
    } catch (error) {
      if (!isLasting(error)) throw error;
      // The request stays staged until a later run finds no job: a second delivery may be starting it right now.
      if (!UNREADABLE_INSTANT.test(error.message)) return fail(context, staged, visit, error);
      job = await findJob(context, staged.value);
      if (!job) return retryOrFail(context, method, staged, visit, lastingFailure(error), staged.value.request.runId);
    }
  }

  const { progress, jobRunId } = await observe(method, staged, job);
  const latest = progress.staged ?? staged;
  if (progress.status === "superseded") return { status: "superseded" };
  if ("failure" in progress) {
    if (progress.status === "failed") return retryOrFail(context, method, latest, visit, progress.failure, jobRunId);
    if (visit.request && hasMovedOn(visit.request, latest.value.request))
      return giveUp(context, latest, visit, progress.failure);
    return { ...(await fail(context, latest, visit, progress.failure)), status: "paused" };
  }
  if (progress.status === "finished") {
    await cloud.publisher.publish(config.stages.tagger.topic, recordMessage(latest, progress.record));
  }
  return { status: progress.status, staged: latest.value, jobRunId };
}

const lastingFailure = ({ reason, message }: Cause): JobFailure => ({ reason, message, isPassing: false });

/** A refusal to show a job's result says nothing of the result, so the request is paused and no second job starts. */
async function observe(
  method: BackupMethod,
  staged: Staged,
  job: JobResource,
): Promise<{ progress: JobProgress; jobRunId: string }> {
  try {
    const jobRunId = backupJobFacts(job).runId;
    const failure = jobFailure(job);
    return { progress: failure ? { status: "failed", failure } : await method.follow(staged, job), jobRunId };
  } catch (error) {
    if (!isLasting(error)) throw error;
    return { progress: { status: "paused", failure: lastingFailure(error) }, jobRunId: staged.value.request.runId };
  }
}

/** A project that we may not look into must not block the table once its policy names another. */
function findJob({ cloud }: BackupContext, { job }: StagedRequest): Promise<JobResource | undefined> {
  return cloud.jobs.find(job).catch((error: unknown) => {
    if (!isLasting(error)) throw error;
    return undefined;
  });
}

/**
 * Reads the state after staging. The tagger writes state before it unstages, so this sees every backup that the
 * staged request itself did not keep out.
 */
async function reasonNotToStart(context: BackupContext, staged: Staged, visit: Visit): Promise<Progress | undefined> {
  const { store } = context;
  const { key, request, turn } = staged.value;
  const current = methodState((await store.states.read(request.table)).value, request.method);
  const failure = visit.isNew ? undefined : failureSince(current, request.runId);
  const isWanted = turn ? isCurrent(turn, current) : !(await hasForcedBackup(context, request, current));
  if (isWanted && !failure) return undefined;
  if (failure && visit.request?.runId === request.runId) return { status: "failed", failure };
  if (staged.value.retry > 0) {
    // Its run has been told of an earlier job, and is waiting.
    const ending = failure ?? current.failure;
    if (ending) reporterFor(visit.reporter, request).failed(refusalOf(ending));
    else reporterFor(visit.reporter, request).succeeded({ outcome: "covered" });
  }
  await store.staging.remove(key, staged.generation);
  return { status: "superseded" };
}

async function retryOrFail(
  context: BackupContext,
  method: BackupMethod,
  staged: Staged,
  visit: Visit,
  failure: JobFailure,
  jobRunId: string,
): Promise<Progress> {
  const { key, request, turn, retry, job } = staged.value;
  const isOld = jobRunId !== request.runId;
  const asOfNow = !isOld && UNREADABLE_INSTANT.test(failure.message);
  // Planning again after notFound names what has gone, or finds that it is back.
  const isWorthRetry = isOld
    ? retry < MAX_STEPS_OVER
    : retry < MAX_RETRIES && (failure.isPassing || asOfNow || failure.reason === "notFound");
  let cause = { reason: failure.reason, message: `${failure.message} (job ${formatJob(job)})` };
  if (isWorthRetry) {
    // A rate limit takes seconds to pass.
    if (!isOld && failure.isPassing) await sleep(context.cloud.connection.timing.pauseMs * 2 ** (retry + 2));
    const plan = await method.plan(request, { retry: retry + 1, asOfNow }).catch((error: unknown) => {
      if (!isLasting(error)) throw error;
      cause = error;
    });
    if (plan) {
      const nextTurn = turn && { ...turn, attempt: turn.attempt + 1 };
      const next = stageRequest({ key, request, turn: nextTurn, retry: retry + 1, plan });
      const restaged = await context.store.staging.put(next, staged.generation);
      return restaged ? advance(context, method, restaged, { ...visit, isNew: true }) : { status: "superseded" };
    }
  }
  return giveUp(context, staged, visit, cause);
}

async function giveUp(context: BackupContext, staged: Staged, visit: Visit, cause: Cause): Promise<Progress> {
  const progress = await fail(context, staged, visit, cause, staged.value.turn);
  await context.store.staging.remove(staged.value.key, staged.generation);
  return progress;
}

async function fail(
  context: BackupContext,
  { value: { request } }: Staged,
  { reporter }: Visit,
  cause: Cause,
  spent?: StagedRequest["turn"],
): Promise<Progress & { failure: Failure }> {
  const failure = await explainFailure(context, request, cause);
  reporterFor(reporter, request).failed(refusalOf(failure));
  await noteFailure(context.store, request, failure, spent);
  return { status: "failed", failure };
}
