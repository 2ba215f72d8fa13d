import { setTimeout as sleep } from "node:timers/promises";
import { RunTally, runTimeOf } from "@bqbm/core";
import { unlessStatus } from "@bqbm/gcp";
import type { RunLogPart } from "@bqbm/repository";
import { isDeployed, type Session } from "../session.ts";
import { followServices } from "./follow-services.ts";
import { STORE_EVERY_MS } from "./run-log.ts";
import type { FollowOptions, RunResult } from "./run-result.ts";
import type { StartedRun } from "./start-run.ts";

/** A living process stores a part at least every minute. */
const DEAD_AFTER_MS = 180_000;

/** Follows a run that others do, until it has ended. @throws CloudError if its log may not be read. */
export async function followRun(
  session: Session,
  run: StartedRun | { runId: string },
  options: FollowOptions,
): Promise<RunResult> {
  if (!isDeployed(session)) return followProcess(session, "runId" in run ? run.runId : "", options);
  const isStored = "runId" in run && (await unlessStatus(403, newestPart(session, run.runId)));
  return isStored ? followProcess(session, run.runId, options) : followServices(session, run, options);
}

async function newestPart({ repository }: Session, runId: string): Promise<RunLogPart | undefined> {
  for await (const part of repository.runLogs.parts({ runId })) return part;
  return undefined;
}

async function followProcess(
  session: Session,
  runId: string,
  { onProgress, signal, silenceMs }: FollowOptions,
): Promise<RunResult> {
  for (;;) {
    const part = await newestPart(session, runId);
    if (part) onProgress?.({ runId, isListed: part.isListed, isBehind: false, counts: part.counts });
    if (part?.report) return { runId, ending: part.report.isComplete ? "complete" : "abandoned", ...part.report };
    const silence = session.now() - (part?.at ?? runTimeOf(runId));
    if (
      silence > Math.min(silenceMs, DEAD_AFTER_MS) ||
      !(await sleep(STORE_EVERY_MS / 2, true, { signal }).catch(() => false))
    ) {
      const report = new RunTally().report();
      const ending = signal?.aborted ? "interrupted" : silence > DEAD_AFTER_MS ? "abandoned" : "silent";
      return { runId, ending, ...report, counts: part?.counts ?? report.counts };
    }
  }
}
