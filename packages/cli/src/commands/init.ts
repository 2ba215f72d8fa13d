import { findingLines } from "@bqbm/operations/doctor/report";
import { executeInit } from "@bqbm/operations/init/execute";
import { planInit } from "@bqbm/operations/init/plan";
import { parseNamedScope } from "@bqbm/operations/init/scopes";
import { initPlanLines, nextStepLines } from "@bqbm/operations/reports/init";
import { withCloud } from "@bqbm/operations/session";
import { type AskOptions, approve } from "../terminal/ask.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { printerFor, printJson } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";

interface InitOptions extends AskOptions {
  location?: string;
}

export function init(names: string[], options: InitOptions): Promise<ExitCode> {
  const request = { scopes: names.map(parseNamedScope), location: options.location };
  const say = printerFor(options.json);
  return withCloud(options, async (session) => {
    const plan = await withProgress("Looking at the scope", () => planInit(session, request));
    const { project, locations, steps, changes, findings, notes, isBlocked } = plan;
    const lines = [...initPlanLines(plan), ...findings.flatMap(findingLines)];
    const hasWork = !isBlocked && steps.length + changes.length > 0;
    if (!hasWork)
      say(...lines, isBlocked ? "Nothing was changed. Mend this, and run the command again." : "Nothing to change.");
    const answer = hasWork ? await approve(lines, "Set this up?", options) : undefined;
    if (answer === "approved") {
      await withProgress("Setting up", (update) => executeInit(session.cloud, plan, ({ name }) => update(name)));
      say(...nextStepLines(plan));
    }
    const ok = answer !== "declined" && findings.every(({ severity }) => severity !== "fault");
    if (options.json)
      printJson({ ok, applied: answer === "approved", project, locations, steps, changes, findings, notes });
    return ok ? EXIT.ok : EXIT.failed;
  });
}
