import { setTimeout as sleep } from "node:timers/promises";
import {
  type BackupOutput,
  type BackupPlan,
  type BackupRequest,
  CloudError,
  failureSince,
  formatName,
  isDue,
  isPermanent,
  methodState,
  nextTurn,
  placeName,
  requirePolicy,
  runTimeOf,
  type StagedRequest,
  stageRequest,
  stagingKey,
  type TableState,
  type TaggerMessage,
  type Trace,
} from "@bqbm/core";
import type { Staged } from "@bqbm/repository";
import { advance, type Progress } from "./advance.ts";
import { withExpiringRows } from "./expiring-rows.ts";
import { failureOf, noteFailure, refusalOf, unlessRefused } from "./failures.ts";
import { hasForcedBackup } from "./forced.ts";
import type { BackupContext, BackupMethod } from "./method.ts";
import { skipUnchanged, supersede } from "./unchanged.ts";

const MAX_ROUNDS = 6;

/**
 * Takes the backup that a request asks for, unless it has been taken or is being taken.
 * @throws Refusal when the table fails in this run.
 */
export async function takeBackup(
  context: BackupContext,
  method: BackupMethod,
  request: BackupRequest,
  trace: Trace,
): Promise<BackupOutput> {
  if (request.isDryRun) return rehearse(context, method, request);
  const { repository } = context;
  const key = stagingKey(context.settings, request);
  let state = request.state;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    if (await isCovered(context, request, state.value)) return { outcome: "covered" };
    const current = { ...request, state };
    const plan = await planOrFail(context, method, current);
    const isSkipped = await unlessRefused(trace, skipUnchanged(context, method, current, plan));
    if (isSkipped) return { outcome: "finished", instant: plan.instant };
    if (round === 0) await unlessRefused(trace, supersede(context, method, current, plan));
    const turn = nextTurn(request, state.value);
    const created = await repository.staging.put(
      stageRequest({ key, request: current, turn, retry: 0, plan: await withExpiringRows(context, request, plan) }),
    );
    const staged = created ?? (await repository.staging.read(key));
    const progress = staged && (await advance(context, method, staged, { isNew: !!created, request, trace }));
    if (staged && progress) {
      const outcome = outcomeFor(request, staged.value, progress);
      if (outcome) return outcome;
      // An earlier backup had to be recorded first. Whether this run still needs one depends on it.
      if (progress.status === "finished") await untilRecorded(context, staged);
    }
    state = await repository.states.read(request.table);
  }
  throw busy(request);
}

/** Takes a request that someone else staged one step further. @throws Refusal when its job has failed for good. */
export async function resumeBackup(
  context: BackupContext,
  method: BackupMethod,
  staged: Staged,
  trace: Trace,
): Promise<BackupOutput> {
  const progress = await advance(context, method, staged, { isNew: false, trace });
  if ("failure" in progress) throw refusalOf(progress.failure);
  return progress.status === "superseded" ? { outcome: "nothingStaged" } : describe(progress.status, progress.staged);
}

/** @throws Refusal when this run has failed at the table already. */
async function isCovered(context: BackupContext, request: BackupRequest, state: TableState): Promise<boolean> {
  const current = methodState(state, request.method);
  const runTime = runTimeOf(request.runId);
  if (request.isForceRun) return hasForcedBackup(context, request, current);
  if (!isDue(requirePolicy(request.policy).cron, current, runTime).due) return true;
  const failure = failureSince(current, request.runId);
  if (failure) throw refusalOf(failure);
  return false;
}

async function planOrFail(
  { repository }: BackupContext,
  method: BackupMethod,
  request: BackupRequest,
): Promise<BackupPlan> {
  try {
    return await method.plan(request, { retry: 0, asOfNow: false });
  } catch (error) {
    if (!isPermanent(error)) throw error;
    const failure = failureOf(request, error);
    if (!request.isDryRun) await noteFailure(repository, request, failure);
    throw refusalOf(failure);
  }
}

/** A dry run makes every check of a real one, and writes nothing. */
async function rehearse(context: BackupContext, method: BackupMethod, request: BackupRequest): Promise<BackupOutput> {
  const { instant, place } = await planOrFail(context, method, request);
  const message: TaggerMessage = { kind: "dryRun", request };
  await context.queue.send("tagger", [message]);
  return { outcome: "dryRun", instant, place: placeName(place) };
}

/** @returns undefined when the progress of a staged request does not settle this one. */
function outcomeFor(request: BackupRequest, staged: StagedRequest, progress: Progress): BackupOutput | undefined {
  const isOwnRequest = staged.request.runId === request.runId;
  if ("failure" in progress && (isOwnRequest || progress.status === "paused")) throw refusalOf(progress.failure);
  if ("failure" in progress || progress.status === "superseded") return undefined;
  if (isOwnRequest && (progress.status === "running" || progress.jobRunId === request.runId)) {
    return describe(progress.status, progress.staged);
  }
  return progress.status === "running" ? { outcome: "inProgress", job: progress.staged.job } : undefined;
}

function describe(status: "running" | "finished", { job, plan }: StagedRequest): BackupOutput {
  const outcome = status === "running" ? "submitted" : "finished";
  return { outcome, job, instant: plan.instant, place: placeName(plan.place) };
}

async function untilRecorded({ repository, cloud, patienceMs }: BackupContext, { value }: Staged): Promise<void> {
  const deadline = performance.now() + patienceMs;
  for (let pause = cloud.connection.timing.pauseMs / 4; performance.now() + pause < deadline; pause *= 1.5) {
    await sleep(pause);
    if ((await repository.staging.read(value.key))?.value.request.runId !== value.request.runId) return;
  }
  throw busy(value.request);
}

function busy({ method, table }: BackupRequest): CloudError {
  return new CloudError(`Another ${method} of ${formatName(table)} is still being recorded.`, "transient", 409, "busy");
}
