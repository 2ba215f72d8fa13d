import { setTimeout as sleep } from "node:timers/promises";
import {
  type BackupPlan,
  type BackupRequest,
  failureSince,
  formatName,
  isDue,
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
} from "@bqbm/core";
import { CloudError, isLasting } from "@bqbm/gcp";
import type { Staged } from "../staging.ts";
import { advance, type Progress } from "./advance.ts";
import { failureOf, noteFailure, refusalOf, unlessRefused } from "./failures.ts";
import { hasForcedBackup } from "./forced.ts";
import type { BackupContext, BackupMethod, BackupOutcome } from "./method.ts";
import type { Reporter } from "./reporter.ts";
import { skipUnchanged } from "./unchanged.ts";

const MAX_ROUNDS = 6;

/**
 * Takes the backup that a request asks for, unless it has been taken or is being taken.
 * @throws Refusal when the table fails in this run.
 */
export async function takeBackup(
  context: BackupContext,
  method: BackupMethod,
  request: BackupRequest,
  reporter: Reporter,
): Promise<BackupOutcome> {
  if (request.isDryRun) return rehearse(context, method, request);
  const { store } = context;
  const key = stagingKey(context.config, request);
  let state = request.state;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    if (await isCovered(context, request, state.value)) return { outcome: "covered" };
    const current = { ...request, state };
    const plan = await planOrFail(context, method, current);
    const isSkipped = await unlessRefused(reporter, skipUnchanged(context, method, current, plan));
    if (isSkipped) return { outcome: "finished", instant: plan.instant };
    const turn = nextTurn(request, state.value);
    const created = await store.staging.put(stageRequest({ key, request: current, turn, retry: 0, plan }));
    const staged = created ?? (await store.staging.read(key));
    const progress = staged && (await advance(context, method, staged, { isNew: !!created, request, reporter }));
    if (staged && progress) {
      const outcome = outcomeFor(request, staged.value, progress);
      if (outcome) return outcome;
      // An earlier backup had to be recorded first. Whether this run still needs one depends on it.
      if (progress.status === "finished") await untilRecorded(context, staged);
    }
    state = await store.states.read(request.table);
  }
  throw busy(request);
}

/** Takes a request that someone else staged one step further. @throws Refusal when its job has failed for good. */
export async function resumeBackup(
  context: BackupContext,
  method: BackupMethod,
  staged: Staged,
  reporter: Reporter,
): Promise<BackupOutcome> {
  const progress = await advance(context, method, staged, { isNew: false, reporter });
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

async function planOrFail({ store }: BackupContext, method: BackupMethod, request: BackupRequest): Promise<BackupPlan> {
  try {
    return await method.plan(request, { retry: 0, asOfNow: false });
  } catch (error) {
    if (!isLasting(error)) throw error;
    const failure = failureOf(request, error);
    if (!request.isDryRun) await noteFailure(store, request, failure);
    throw refusalOf(failure);
  }
}

/** A dry run makes every check of a real one, and writes nothing. */
async function rehearse(context: BackupContext, method: BackupMethod, request: BackupRequest): Promise<BackupOutcome> {
  const { instant, place } = await planOrFail(context, method, request);
  const message: TaggerMessage = { kind: "dryRun", request };
  await context.cloud.publisher.publish(context.config.stages.tagger.topic, message);
  return { outcome: "dryRun", instant, place: placeName(place) };
}

/** @returns undefined when the progress of a staged request does not settle this one. */
function outcomeFor(request: BackupRequest, staged: StagedRequest, progress: Progress): BackupOutcome | undefined {
  const isOwnRequest = staged.request.runId === request.runId;
  if ("failure" in progress && (isOwnRequest || progress.status === "paused")) throw refusalOf(progress.failure);
  if ("failure" in progress || progress.status === "superseded") return undefined;
  if (isOwnRequest && (progress.status === "running" || progress.jobRunId === request.runId)) {
    return describe(progress.status, progress.staged);
  }
  return progress.status === "running" ? { outcome: "inProgress", job: progress.staged.job } : undefined;
}

function describe(status: "running" | "finished", { job, plan }: StagedRequest): BackupOutcome {
  const outcome = status === "running" ? "submitted" : "finished";
  return { outcome, job, instant: plan.instant, place: placeName(plan.place) };
}

async function untilRecorded({ store, cloud, patienceMs }: BackupContext, { value }: Staged): Promise<void> {
  const deadline = performance.now() + patienceMs;
  for (let pause = cloud.connection.timing.pauseMs / 4; performance.now() + pause < deadline; pause *= 1.5) {
    await sleep(pause);
    if ((await store.staging.read(value.key))?.value.request.runId !== value.request.runId) return;
  }
  throw busy(value.request);
}

function busy({ method, table }: BackupRequest): CloudError {
  return new CloudError(`Another ${method} of ${formatName(table)} is still being recorded.`, "passing", 409, "busy");
}
