import { parseScope } from "@bqbm/core";
import { whoAmI } from "@bqbm/operations/caller";
import { acceptedText, acceptPlanLines, noLossText } from "@bqbm/operations/reports/keeping";
import { withSession } from "@bqbm/operations/session";
import { acceptLosses, planAccept, requireKnownName } from "@bqbm/recovery";
import { checkReason } from "@bqbm/repository";
import { type AskOptions, approve } from "../terminal/ask.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { print, printJson } from "../terminal/output.ts";

export function accept(name: string, flags: AskOptions & { reason?: string }): Promise<ExitCode> {
  const scope = parseScope(name);
  checkReason(flags.reason);
  return withSession(flags, async (session) => {
    const plan = await planAccept(session, scope);
    const { length } = plan.losses;
    if (length === 0) await requireKnownName(session.cloud, scope, "table");
    const answer = length > 0 ? await approve(acceptPlanLines(plan), "Go ahead?", flags) : undefined;
    const by = answer === "approved" ? await whoAmI(session) : undefined;
    if (by) await acceptLosses(session, plan, by, flags.reason);
    if (flags.json) printJson({ isDone: by !== undefined, by, reason: flags.reason, losses: plan.losses });
    else if (by) print(acceptedText(plan, by));
    else if (length === 0) print(noLossText(scope));
    return answer === "declined" ? EXIT.failed : EXIT.ok;
  });
}
