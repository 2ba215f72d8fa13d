import { InputError, MINUTE_MS, messageOf, parseRunId, Refusal, runTimeOf } from "@bqbm/core";
import { CloudError } from "@bqbm/gcp";
import { progressText, reportLines } from "@bqbm/operations/reports/run";
import { counted } from "@bqbm/operations/reports/wording";
import { followRun, type RunResult } from "@bqbm/operations/runs/follow-run";
import { readLogs } from "@bqbm/operations/runs/logs";
import { startRun } from "@bqbm/operations/runs/start-run";
import { type Session, withDeployment } from "@bqbm/operations/session";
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
  follow?: string;
  timeout: number;
}

export function run(options: RunOptions): Promise<ExitCode> {
  const runId = options.follow === undefined ? undefined : parseRunId(options.follow);
  return withDeployment(options, async (session) => {
    if (runId) await requireRun(session, runId);
    const result = await withInterrupt(async (signal) => {
      const started = runId ? { runId } : await startRun(session, { ...options, tables: options.table });
      return withProgress("Waiting for the dispatcher", (update) =>
        followRun(session, started, {
          signal,
          silenceMs: options.timeout * 1000,
          onProgress: (progress) => update(progressText(progress)),
        }),
      ).catch((error: unknown) => {
        if (!(error instanceof CloudError)) throw error;
        throw new Refusal("cannotFollow", `The run goes on, but cannot be followed. ${messageOf(error)}`);
      });
    });
    if (options.json) printJson(result);
    else for (const line of reportLines(result)) print(line);
    printNotice(...adviceFor(result, options.timeout));
    return result.ok ? EXIT.ok : EXIT.failed;
  });
}

/** A mistyped id would otherwise be waited for until the timeout. */
async function requireRun(session: Session, runId: string): Promise<void> {
  if (Math.abs(session.now() - runTimeOf(runId)) < LOGGED_WITHIN_MS) return;
  const { entries } = await readLogs(session, { runId, limit: 1 });
  if (entries.length === 0) throw new InputError(`The logs have no run ${runId}. \`bqbm logs\` shows the latest ids.`);
}

function adviceFor({ ending, runId, counts, notListed }: RunResult, timeout: number): string[] {
  if (ending === "complete") {
    const isUnexplained = counts.tables === 0 && notListed.length === 0;
    return isUnexplained ? ["No table was found. Check the scope's lists, and the dispatcher's access."] : [];
  }
  const again = runId ? [`To follow it again: bqbm run --follow ${runId}`] : [];
  if (ending === "interrupted") return ["Stopped following. The run goes on.", ...again];
  const silent = `Nothing was heard ${runId ? "of the run" : "from the dispatcher"} for ${counted(timeout, "second")}.`;
  return [`${silent} The run may still go on. Look for the cause with: bqbm logs --errors`, ...again];
}
