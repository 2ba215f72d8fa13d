import { setTimeout as sleep } from "node:timers/promises";
import {
  type BackupRequest,
  type Failure,
  failureSince,
  hasMovedOn,
  isCurrent,
  isPermanent,
  methodState,
  type StagedRequest,
  stageRequest,
  type Trace,
} from "@bqbm/core";
import { backupJob, backupJobFacts, formatJob, type JobFailure, type JobResource, jobFailure } from "@bqbm/gcp";
import type { Staged } from "@bqbm/repository";
import { toldToStop } from "../engine.ts";
import { withExpiringRows } from "./expiring-rows.ts";
import { type Cause, explainFailure, noteFailure, refusalOf } from "./failures.ts";
import { hasForcedBackup } from "./forced.ts";
import { traceFor } from "./identify.ts";
import { type BackupContext, type BackupMethod, type JobProgress, recordMessage } from "./method.ts";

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
  trace: Trace;
}

/**
 * Takes a staged request as far as it can go: starts its job, follows it, tries again after a transient failure, and
 * hands a finished backup to the tagger. Any number of callers may do this at once, and stop at any point.
 */
export async function advance(
  context: BackupContext,
  method: BackupMethod,
  staged: Staged,
  visit: Visit,
): Promise<Progress> {
  const found = visit.isNew ? undefined : await findJob(context, staged.value);
  const ending = found ? undefined : await reasonNotToStart(context, staged, visit);
  if (ending) return ending;
  const revoked = found && !staged.value.plan.clone ? undefined : await context.revocation(staged.value, visit.isNew);
  if (revoked) return giveUp(context, staged, visit, revoked);
  const { whenRoom = (_project, work) => work() } = method;
  const seen = await whenRoom(staged.value.job.project, () => startAndObserve(context, method, staged, visit, found));
  if ("refusal" in seen) {
    const { refusal } = seen;
    // The request stays staged until a later run finds no job: a second delivery may be starting it right now.
    if (!UNREADABLE_INSTANT.test(refusal.message)) return fail(context, staged, visit, refusal);
    return retryOrFail(context, method, staged, visit, permanentFailure(refusal), staged.value.request.runId);
  }

  const { progress, jobRunId } = seen;
  const latest = progress.staged ?? staged;
  if (progress.status === "superseded") return { status: "superseded" };
  if ("failure" in progress) {
    if (progress.status === "failed") return retryOrFail(context, method, latest, visit, progress.failure, jobRunId);
    if (visit.request && hasMovedOn(visit.request, latest.value.request))
      return giveUp(context, latest, visit, progress.failure);
    return { ...(await fail(context, latest, visit, progress.failure)), status: "paused" };
  }
  if (progress.status === "finished") {
    await context.queue.send("tagger", [recordMessage(latest, progress.record)]);
  }
  return { status: progress.status, staged: latest.value, jobRunId };
}

const permanentFailure = ({ reason, message }: Cause): JobFailure => ({ reason, message, isTransient: false });

interface Observation {
  progress: JobProgress;
  jobRunId: string;
}

async function startAndObserve(
  context: BackupContext,
  method: BackupMethod,
  staged: Staged,
  { isNew }: Visit,
  found: JobResource | undefined,
): Promise<Observation | { refusal: Cause }> {
  const { cloud, settings, stopping } = context;
  const { job: ref, plan } = staged.value;
  if (stopping.aborted) throw toldToStop();
  let job = found;
  try {
    // A clone's job is followed by further ones.
    if (!isNew && (!found || plan.clone)) await method.checkCaller?.(staged.value);
    job ??= await cloud.jobs.start(ref, backupJob(staged.value, settings.applicationName));
  } catch (error) {
    if (!isPermanent(error)) throw error;
    job = UNREADABLE_INSTANT.test(error.message) ? await findJob(context, staged.value) : undefined;
    if (!job) return { refusal: error };
  }
  return observe(method, staged, job);
}

/** A refusal to show a job's result says nothing of the result, so the request is paused and no second job starts. */
async function observe(method: BackupMethod, staged: Staged, job: JobResource): Promise<Observation> {
  try {
    const jobRunId = backupJobFacts(job).runId;
    const failure = jobFailure(job);
    return { progress: failure ? { status: "failed", failure } : await method.follow(staged, job), jobRunId };
  } catch (error) {
    if (!isPermanent(error)) throw error;
    return { progress: { status: "paused", failure: permanentFailure(error) }, jobRunId: staged.value.request.runId };
  }
}

/** A project that we may not look into must not block the table once its policy names another. */
function findJob({ cloud }: BackupContext, { job }: StagedRequest): Promise<JobResource | undefined> {
  return cloud.jobs.find(job).catch((error: unknown) => {
    if (!isPermanent(error)) throw error;
    return undefined;
  });
}

/**
 * Reads the state after staging. The tagger writes state before it unstages, so this sees every backup that the
 * staged request itself did not keep out.
 */
async function reasonNotToStart(context: BackupContext, staged: Staged, visit: Visit): Promise<Progress | undefined> {
  const { repository } = context;
  const { key, request, turn } = staged.value;
  const current = methodState((await repository.states.read(request.table)).value, request.method);
  // Whoever stages a retry must decide as others do, or they unstage the job that it starts.
  const failure = visit.isNew && staged.value.retry === 0 ? undefined : failureSince(current, request.runId);
  const isWanted = turn ? isCurrent(turn, current) : !(await hasForcedBackup(context, request, current));
  if (isWanted && !failure) return undefined;
  if (failure && visit.request?.runId === request.runId) return { status: "failed", failure };
  if (staged.value.retry > 0) {
    // Its run has been told of an earlier job, and is waiting.
    const ending = failure ?? current.failure;
    if (ending) traceFor(visit.trace, request).failed(refusalOf(ending));
    else traceFor(visit.trace, request).succeeded({ outcome: "covered" });
  }
  await repository.staging.remove(key, staged.generation);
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
    : retry < MAX_RETRIES && (failure.isTransient || asOfNow || failure.reason === "notFound");
  let cause = { reason: failure.reason, message: `${failure.message} (job ${formatJob(job)})` };
  if (isWorthRetry) {
    // A rate limit takes seconds to pass.
    if (!isOld && failure.isTransient) await sleep(context.cloud.connection.timing.pauseMs * 2 ** (retry + 2));
    const plan = await method.plan(request, { retry: retry + 1, asOfNow }).catch((error: unknown) => {
      if (!isPermanent(error)) throw error;
      cause = error;
    });
    if (plan) {
      const nextTurn = turn && { ...turn, attempt: turn.attempt + 1 };
      const next = stageRequest({
        key,
        request,
        turn: nextTurn,
        retry: retry + 1,
        plan: await withExpiringRows(context, request, plan),
      });
      const restaged = await context.repository.staging.put(next, staged);
      return restaged ? advance(context, method, restaged, { ...visit, isNew: true }) : { status: "superseded" };
    }
  }
  return giveUp(context, staged, visit, cause);
}

async function giveUp(context: BackupContext, staged: Staged, visit: Visit, cause: Cause): Promise<Progress> {
  const progress = await fail(context, staged, visit, cause, staged.value.turn);
  await context.repository.staging.remove(staged.value.key, staged.generation);
  return progress;
}

async function fail(
  context: BackupContext,
  { value }: Staged,
  { trace }: Visit,
  cause: Cause,
  spent?: StagedRequest["turn"],
): Promise<Progress & { failure: Failure }> {
  const { request } = value;
  const failure = await explainFailure(context, value, cause);
  traceFor(trace, request).failed(refusalOf(failure));
  await noteFailure(context.repository, request, failure, spent);
  return { status: "failed", failure };
}
