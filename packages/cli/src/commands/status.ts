import { parseScope } from "@bqbm/core";
import { detailLines, summaryLines } from "@bqbm/operations/reports/status";
import { counted } from "@bqbm/operations/reports/wording";
import { withSession } from "@bqbm/operations/session";
import { isFolderName, protectionStatus, requireKnownName } from "@bqbm/recovery";
import type { GlobalOptions } from "../declarations/declare.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { print, printJson } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";

export async function status(scope: string | undefined, options: GlobalOptions & { all?: boolean }): Promise<ExitCode> {
  const { report, project } = await withSession(options, (session) =>
    withProgress("Listing", async (update) => {
      if (scope && !isFolderName(scope)) await requireKnownName(session.cloud, parseScope(scope));
      const report = await protectionStatus(session, {
        scope,
        all: options.all && !options.json,
        onProgress: (tables) => update(`Looked at ${counted(tables, "table")}`),
      });
      return { report, project: session.settings.project };
    }),
  );
  if (options.json) printJson(report);
  else for (const line of [...detailLines(report, project, options.all), ...summaryLines(report)]) print(line);
  return report.ok ? EXIT.ok : EXIT.failed;
}
