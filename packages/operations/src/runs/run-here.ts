import { runInThisProcess } from "@bqbm/backup";
import { type RunEvent, RunTally, runIdFor, type Trigger } from "@bqbm/core";
import { runUpkeep, type UpkeepReport } from "@bqbm/recovery";
import type { RepositoryContext } from "@bqbm/repository";
import { RunLog } from "./run-log.ts";
import type { FollowOptions, RunResult } from "./run-result.ts";
import { type RunRequest, triggersFor } from "./start-run.ts";

const PROGRESS_EVERY_MS = 200;

export interface RunHere {
  runId: string;
  triggers: [Trigger, ...Trigger[]];
  /** Whether upkeep follows the backups, if it is due. */
  doesUpkeep?: boolean;
}

/** Names a run after this moment. Without a scheduler or tables, it takes in what every ordinary scheduler does. */
export function prepareRunHere({ settings, now }: RepositoryContext, request: RunRequest): RunHere {
  const triggers = triggersFor(settings, request);
  return {
    runId: runIdFor(now(), triggers[0]),
    triggers,
    doesUpkeep: !triggers[0].isDryRun && !request.tables?.length,
  };
}

/** A job that is known to be still running is news. A step that fails and is tried again is not. */
const isNews = (event: RunEvent): boolean =>
  !("fault" in event) || !event.fault.isRetried || event.fault.reason === "stillRunning";

/** Does a run in this process, and waits for its exports. The signal, or a silence, stops it. */
export async function runHere(
  context: RepositoryContext,
  { runId, triggers, doesUpkeep }: RunHere,
  { onProgress, signal, silenceMs, patienceMs }: FollowOptions & { patienceMs?: number },
): Promise<RunResult> {
  const tally = new RunTally();
  const log = triggers[0].isDryRun ? undefined : new RunLog(context, runId, tally);
  const silence = new AbortController();
  let heardAt = performance.now();
  const showProgress = (): void =>
    onProgress?.({ runId, isListed: tally.isListed, isBehind: false, counts: tally.counts() });
  const timer = setInterval(() => {
    if (performance.now() - heardAt > silenceMs) silence.abort();
    showProgress();
  }, PROGRESS_EVERY_MS);
  const onEvent = (event: RunEvent): void => {
    if (isNews(event)) heardAt = performance.now();
    log?.add(event);
  };
  const stopping = AbortSignal.any([silence.signal, ...(signal ? [signal] : [])]);
  let backups: Promise<void> | undefined;
  let upkeeping: Promise<UpkeepReport> | undefined;
  const startUpkeep = (): void => {
    if (doesUpkeep) upkeeping ??= runUpkeep(context, { signal: stopping, runUnderWay: () => backups });
  };
  const run = { runId, triggers, tally, onEvent, onQuiet: startUpkeep, stopping, patienceMs };
  backups = runInThisProcess(context, run).finally(() => {
    backups = undefined;
    clearInterval(timer);
  });
  await backups;

  showProgress();
  const report = tally.report();
  const warnings = [...report.warnings, ...((await log?.close(report)) ?? [])];
  if (report.isComplete) startUpkeep();
  const upkeep = await upkeeping;
  const ok = report.ok && upkeep?.ok !== false;
  return { runId, ending: report.isComplete ? "complete" : "abandoned", ...report, ok, warnings, upkeep };
}
