import { parseProject, parseTable } from "@bqbm/core";
import { bisectLines, bisectPlanJson, bisectPlanLines, nextCommands } from "@bqbm/operations/reports/bisect";
import { withCatalog } from "@bqbm/operations/session";
import { type BisectRequest, planBisect, runBisect } from "@bqbm/recovery";
import { type AskOptions, unlessAgreed } from "../terminal/ask.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { withInterrupt } from "../terminal/interrupt.ts";
import { print, printJson } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";

export async function bisect(name: string, options: AskOptions & Omit<BisectRequest, "table">): Promise<ExitCode> {
  const jobProject = options.jobProject === undefined ? undefined : parseProject(options.jobProject);
  const request = { ...options, table: parseTable(name), jobProject };
  return withCatalog(options, async (session) => {
    const plan = await withProgress("Planning", () => planBisect(session, request));
    const ended = await unlessAgreed(bisectPlanLines(plan), bisectPlanJson(plan), "Search?", options);
    if (ended !== undefined) return ended;
    const found = await withInterrupt((signal) =>
      withProgress("Searching", (update) =>
        runBisect(session, plan, {
          signal,
          onChecked: (point, finding) => update(`Searching: ${point} is ${finding}`),
        }),
      ),
    );
    const host = session.cloud.connection.project;
    if (options.json) printJson({ ...found, next: nextCommands(found, host, request) });
    else print(...bisectLines(found, host, request));
    return found.verdict === "noneGood" ? EXIT.failed : EXIT.ok;
  });
}
