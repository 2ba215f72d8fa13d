import { formatName, parseScope } from "@bqbm/core";
import { prepareErase } from "@bqbm/operations/erase";
import { ERASE_QUESTION, erasePlanLines, receiptLines } from "@bqbm/operations/reports/erase";
import { counted } from "@bqbm/operations/reports/wording";
import { withSession } from "@bqbm/operations/session";
import { checkEraseReason } from "@bqbm/recovery";
import { type AskOptions, approve } from "../terminal/ask.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { print, printJson } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";

export function erase(name: string, flags: AskOptions & { reason: string; before?: string }): Promise<ExitCode> {
  const scope = parseScope(name);
  const { reason } = flags;
  checkEraseReason(reason);
  return withSession(flags, async (session) => {
    const { plan, planned, carryOut } = await withProgress("Searching the destinations", () =>
      prepareErase(session, scope, flags),
    );
    const answer = await approve(erasePlanLines(plan, planned, flags.yes && !flags.dryRun), ERASE_QUESTION, flags);
    const receipt =
      answer === "approved"
        ? await withProgress("Erasing", (update) => carryOut((count) => update(`Deleted ${counted(count, "backup")}`)))
        : undefined;
    const ok = answer !== "declined" && receipt?.ok !== false;
    const head = { scope: formatName(scope), reason, at: plan.at, before: plan.before, isDone: receipt !== undefined };
    if (flags.json) printJson({ ...head, planned, warnings: plan.warnings, lingering: plan.lingering, ...receipt, ok });
    else if (receipt) print(...receiptLines(plan, receipt));
    return ok ? EXIT.ok : EXIT.failed;
  });
}
