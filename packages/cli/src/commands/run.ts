import { setFlagsFromString } from "node:v8";
import { CloudError, InputError, MINUTE_MS, messageOf, parseRunId, Refusal, runTimeOf } from "@bqbm/core";
import { alarmOf, endingNotes, progressText, reportLines } from "@bqbm/operations/reports/run";
import { counted } from "@bqbm/operations/reports/wording";
import { followRun } from "@bqbm/operations/runs/follow-run";
import { readLogs } from "@bqbm/operations/runs/logs";
import { namedTables } from "@bqbm/operations/runs/named-tables";
import { prepareRunHere, runHere } from "@bqbm/operations/runs/run-here";
import type { FollowOptions, RunResult } from "@bqbm/operations/runs/run-result";
import { startRun } from "@bqbm/operations/runs/start-run";
import { type PendingReport, withUnreportedLosses } from "@bqbm/operations/runs/unreported-losses";
import { parseWebhook, postToWebhook } from "@bqbm/operations/runs/webhook";
import { isDeployed, type Session, withSession } from "@bqbm/operations/session";
import { lastUpkeep } from "@bqbm/recovery";
import type { GlobalOptions } from "../declarations/declare.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { withInterrupt } from "../terminal/interrupt.ts";
import { print, printJson, printNotice } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";

/** By then, a run's first log entry can be read. */
const LOGGED_WITHIN_MS = 5 * MINUTE_MS;

interface RunOptions extends GlobalOptions {
  scheduler?: string;
  table?: string[];
  force?: boolean;
  dryRun?: boolean;
  here?: boolean;
  webhook?: string;
  follow?: string;
  timeout: number;
}

/** @returns false when there is a webhook, and it was not reached. */
type Tell = (title: string, lines: string[]) => Promise<boolean>;

export async function run(options: RunOptions): Promise<ExitCode> {
  // A run streams through the estate, and V8 would let its garbage grow to three times what is in use.
  setFlagsFromString("--heap-growing-percent=50");
  const webhook = options.webhook && !options.dryRun ? parseWebhook(options.webhook) : undefined;
  const tell: Tell = async (title, lines) => {
    try {
      if (webhook)
        await postToWebhook(webhook, `Backups${options.project ? ` in ${options.project}` : ""}: ${title}`, lines);
      return true;
    } catch (error) {
      printNotice(messageOf(error));
      return false;
    }
  };
  const result = await runAndReport(options, tell).catch(async (error: unknown) => {
    await tell("the run could not be done", [messageOf(error)]);
    throw error;
  });
  return result.ok ? EXIT.ok : EXIT.failed;
}

function runAndReport(options: RunOptions, tell: Tell): Promise<RunResult> {
  const runId = options.follow === undefined ? undefined : parseRunId(options.follow);
  return withSession(options, async (session) => {
    if (runId) await requireRun(session, runId);
    const request = { ...options, tables: options.table && (await namedTables(session.cloud, options.table)) };
    const isHere = options.here || !isDeployed(session);
    const ended = await withInterrupt((signal) =>
      withProgress("Starting", async (update) => {
        const following: FollowOptions = {
          signal,
          silenceMs: options.timeout * 1000,
          onProgress: (progress) => update(progressText(progress)),
        };
        if (runId) return follow(session, { runId }, following);
        if (isHere) return runHere(session, prepareRunHere(session, request), following);
        const started = await startRun(session, request);
        update("Waiting for the dispatcher");
        const followed = await follow(session, started, following);
        // Whoever may only start runs may not read it.
        return {
          ...followed,
          lastUpkeep: options.table ? undefined : await lastUpkeep(session).catch(() => undefined),
        };
      }),
    );
    // The services have an alert. What this process finds reaches nobody but through its report.
    const isOnlyWitness = !runId && !options.dryRun && isHere;
    const { result, onDelivered }: PendingReport = isOnlyWitness
      ? await withUnreportedLosses(session, ended)
      : { result: ended };
    if (options.json) printJson(result);
    else for (const line of reportLines(result)) print(line);
    printNotice(...adviceFor(result, options.timeout));
    const alarm = alarmOf(result);
    if (alarm && (await tell(alarm.title, alarm.lines)))
      await onDelivered?.().catch((error: unknown) => printNotice(messageOf(error)));
    return result;
  });
}

function follow(...parameters: Parameters<typeof followRun>): Promise<RunResult> {
  return followRun(...parameters).catch((error: unknown) => {
    if (!(error instanceof CloudError)) throw error;
    throw new Refusal("cannotFollow", `The run goes on, but cannot be followed. ${messageOf(error)}`);
  });
}

/** A mistyped id would otherwise be waited for until the timeout. */
async function requireRun(session: Session, runId: string): Promise<void> {
  if (Math.abs(session.now() - runTimeOf(runId)) < LOGGED_WITHIN_MS) return;
  const { entries } = await readLogs(session, { runId, limit: 1 });
  if (entries.length === 0) throw new InputError(`The logs have no run ${runId}. \`bqbm logs\` shows the latest ids.`);
}

function adviceFor(result: RunResult, timeout: number): string[] {
  const { ending, runId } = result;
  if (ending === "complete" || ending === "abandoned") return endingNotes(result);
  const again = runId ? [`To follow it again: bqbm run --follow ${runId}`] : [];
  if (ending === "interrupted") return ["Stopped following. The run goes on.", ...again];
  const silent = `Nothing was heard ${runId ? "of the run" : "from the dispatcher"} for ${counted(timeout, "second")}.`;
  return [`${silent} The run may still go on. Look for the cause with: bqbm logs --errors`, ...again];
}
