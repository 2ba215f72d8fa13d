import { formatName, parseInstant, parseScope } from "@bqbm/core";
import { erasePlanLines, receiptLines } from "@bqbm/operations/reports/erase";
import { counted } from "@bqbm/operations/reports/wording";
import { withSession } from "@bqbm/operations/session";
import { checkEraseReason, planErase, plannedItems, requireKnownName, runErase } from "@bqbm/recovery";
import { whoActs } from "@bqbm/repository";
import { type AskOptions, approve } from "../terminal/ask.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { print, printJson } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";

export function erase(name: string, flags: AskOptions & { reason: string; before?: string }): Promise<ExitCode> {
  const scope = parseScope(name);
  const { reason } = flags;
  checkEraseReason(reason);
  return withSession(flags, async (session) => {
    const before = flags.before === undefined ? undefined : parseInstant(flags.before, session.now());
    const plan = await withProgress("Searching the destinations", () => planErase(session, { scope, reason, before }));
    const planned = plannedItems(plan);
    const isInVault = plan.lingering.some(({ copies }) => copies !== undefined);
    if (planned.length + plan.tables.length + plan.losses.length === 0 && !isInVault)
      await requireKnownName(session.cloud, scope, "table");
    const answer = await approve(erasePlanLines(plan, planned), "Erase them? This cannot be undone.", flags);
    const receipt =
      answer === "approved"
        ? await withProgress("Erasing", async (update) =>
            runErase(session, plan, await whoActs(session.cloud), (count) =>
              update(`Deleted ${counted(count, "backup")}`),
            ),
          )
        : undefined;
    const ok = answer !== "declined" && receipt?.ok !== false;
    const head = { scope: formatName(scope), reason, at: plan.at, before: plan.before, isDone: receipt !== undefined };
    if (flags.json) printJson({ ...head, planned, lingering: plan.lingering, ...receipt, ok });
    else if (receipt) print(...receiptLines(plan, receipt));
    return ok ? EXIT.ok : EXIT.failed;
  });
}
