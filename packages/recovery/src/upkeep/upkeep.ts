import { isoTime, messageOf } from "@bqbm/core";
import type { RepositoryContext } from "@bqbm/repository";
import { vaultTask } from "../vault/sync.ts";
import { pruneTask, verifyTask } from "./backups.ts";
import { failedExportsTask } from "./failed-exports.ts";
import { historyTask } from "./history.ts";
import { LEASE_MS, RoundClaim } from "./marker.ts";
import { journalsTask, safetyRecordsTask } from "./restores.ts";
import { scratchTask } from "./scratch.ts";
import type { TaskResult, UpkeepContext, UpkeepTask } from "./task.ts";

/** In order. Verifying comes first, so that nothing is pruned in favour of a backup that is gone. */
const TASKS: UpkeepTask[] = [
  verifyTask,
  vaultTask,
  pruneTask,
  failedExportsTask,
  scratchTask,
  journalsTask,
  safetyRecordsTask,
  historyTask,
];

const MAX_STORED_PROBLEMS = 20;

export interface UpkeepOptions {
  /** Do it although it is not due, or is turned off. */
  force?: boolean;
  /** Stops it. The next process takes it up. */
  signal?: AbortSignal;
  runUnderWay?: UpkeepContext["runUnderWay"];
}

export interface UpkeepReport {
  /** `underWay`: another process is at it. `stopped`: it was interrupted, or could not begin. */
  state: "done" | "stopped" | "notDue" | "underWay" | "off";
  ok: boolean;
  summary: string;
  /** By task. */
  counts: Record<string, Record<string, number>>;
  problems: string[];
  notes: string[];
}

/** Does the day's upkeep, if it is due and no other process is at it. A task that fails does not stop the others. */
export async function runUpkeep(context: RepositoryContext, options: UpkeepOptions = {}): Promise<UpkeepReport> {
  const report: UpkeepReport = { state: "stopped", ok: true, summary: "", counts: {}, problems: [], notes: [] };
  if (!context.settings.isUpkeepOn && !options.force) return { ...report, state: "off" };
  try {
    const claim = await RoundClaim.take(context, options.force === true);
    if (typeof claim === "string") return { ...report, state: claim };
    if (await runTasks(context, claim, report, options)) {
      const { summary, problems } = report;
      const times = { startedAt: isoTime(claim.round.startedAt), finishedAt: isoTime(context.now()) };
      await claim.finish({
        ...times,
        ok: problems.length === 0,
        summary,
        problems: problems.slice(0, MAX_STORED_PROBLEMS),
      });
      report.state = "done";
    } else await claim.renew(0);
  } catch (error) {
    report.problems.push(messageOf(error));
  }
  return { ...report, ok: report.problems.length === 0 };
}

/** Fills in the report. @returns false when it was stopped, or another process has taken over. */
async function runTasks(
  given: RepositoryContext,
  claim: RoundClaim,
  report: UpkeepReport,
  { signal: stopping, runUnderWay }: UpkeepOptions,
): Promise<boolean> {
  const takenOver = new AbortController();
  const signal = AbortSignal.any([takenOver.signal, ...(stopping ? [stopping] : [])]);
  let renewing: Promise<unknown> | undefined;
  const timer = setInterval(() => {
    // After a renewal that fails there is time for another.
    renewing = claim.renew().then(
      (isOurs) => isOurs || takenOver.abort(),
      () => {},
    );
  }, LEASE_MS / 3);
  const context: UpkeepContext = {
    ...given,
    catalog: given.repository.catalog,
    round: claim.round,
    signal,
    runUnderWay,
  };
  for (const { name, run } of TASKS) {
    if (signal.aborted) break;
    const failed = (error: unknown): TaskResult => ({
      counts: {},
      summary: "",
      problems: signal.aborted ? [] : [messageOf(error)],
    });
    const { counts, summary, problems, notes = [] } = await run(context).catch(failed);
    report.counts[name] = counts;
    report.summary = [report.summary, summary].filter(Boolean).join(", ");
    report.problems = report.problems.concat(problems.map((problem) => `${name}: ${problem}`));
    report.notes = report.notes.concat(notes);
  }
  clearInterval(timer);
  await renewing;
  return !signal.aborted;
}
