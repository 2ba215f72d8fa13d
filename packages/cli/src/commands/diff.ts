import { isOneTable } from "@bqbm/core";
import { type DiffOptions, datasetsPointOf, diffRequestOf, diffScopeOf } from "@bqbm/operations/input/diff-options";
import {
  DIFF_QUESTION,
  datasetsDiffLines,
  diffLines,
  diffPlanJson,
  diffPlanLines,
} from "@bqbm/operations/reports/diff";
import { withCatalog } from "@bqbm/operations/session";
import { diffDatasets, planDiff, runDiff } from "@bqbm/recovery";
import { type AskOptions, unlessAgreed } from "../terminal/ask.ts";
import { DIFF_EXIT, EXIT, type ExitCode, reportError } from "../terminal/exit.ts";
import { withInterrupt } from "../terminal/interrupt.ts";
import { print, printJson } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";

export function diff(name: string, options: AskOptions & DiffOptions): Promise<ExitCode> {
  return compare(name, options).catch((error: unknown) => {
    reportError(error, options.json === true);
    return DIFF_EXIT.trouble;
  });
}

async function compare(name: string, options: AskOptions & DiffOptions): Promise<ExitCode> {
  const scope = diffScopeOf(name, options);
  return withCatalog(options, async (session) => {
    const report = <T extends { isSame: boolean }>(result: T, lines: (result: T) => string[]): ExitCode => {
      if (options.json) printJson(result);
      else for (const line of lines(result)) print(line);
      return result.isSame ? DIFF_EXIT.same : DIFF_EXIT.differs;
    };
    if (!isOneTable(scope)) {
      return report(
        await withProgress("Comparing", () => diffDatasets(session, scope, datasetsPointOf(options, session.now()))),
        datasetsDiffLines,
      );
    }
    const request = diffRequestOf(scope, options, session.now());
    const plan = await withProgress("Planning", () => planDiff(session, request));
    const ended = await unlessAgreed(diffPlanLines(plan), diffPlanJson(plan), DIFF_QUESTION, options);
    if (ended !== undefined) return ended === EXIT.ok ? ended : DIFF_EXIT.trouble;
    return report(
      await withInterrupt((signal) => withProgress("Comparing", () => runDiff(session, plan, signal))),
      diffLines,
    );
  });
}
