import { upkeepLines } from "@bqbm/operations/reports/upkeep";
import { withSession } from "@bqbm/operations/session";
import { runUpkeep, type UpkeepReport } from "@bqbm/recovery";
import type { GlobalOptions } from "../declarations/declare.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { withInterrupt } from "../terminal/interrupt.ts";
import { print, printJson } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";

const WHY_NOT: Partial<Record<UpkeepReport["state"], string>> = {
  notDue: "Upkeep has run within the last day. --force does it again.",
  underWay: "Another process is doing upkeep. If that was killed, upkeep is due again within 15 minutes.",
  off: "Upkeep is turned off by upkeep_enabled. --force does it once.",
};

export function upkeep(flags: GlobalOptions & { force?: boolean }): Promise<ExitCode> {
  return withSession(flags, async (session) => {
    const report = await withInterrupt((signal) =>
      withProgress("Upkeep", () => runUpkeep(session, { force: flags.force, signal })),
    );
    const whyNot = WHY_NOT[report.state];
    if (flags.json) printJson(report);
    else print(...(whyNot ? [whyNot] : upkeepLines(report)));
    return report.ok && report.state !== "stopped" ? EXIT.ok : EXIT.failed;
  });
}
