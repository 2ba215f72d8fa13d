import { formatName, parseScope } from "@bqbm/core";
import { whoAmI } from "@bqbm/operations/caller";
import { numberText } from "@bqbm/operations/reports/wording";
import { withSession } from "@bqbm/operations/session";
import { type AcceptPlan, acceptLosses, planAccept, requireKnownName } from "@bqbm/recovery";
import { checkReason } from "@bqbm/repository";
import { type AskOptions, approve } from "../terminal/ask.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { print, printJson } from "../terminal/output.ts";

export const acceptPlanLines = ({ losses }: AcceptPlan): string[] =>
  losses.length === 0
    ? []
    : [
        ...losses.map(({ what }) => `Accept that ${what}`),
        "The last good backups then expire, or are pruned, as any others.",
      ];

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
    else if (by) print(`Accepted ${length === 1 ? "1 loss" : `${numberText(length)} losses`} as ${by}.`);
    else if (length === 0) print(`No loss is open in ${formatName(scope)}.`);
    return answer === "declined" ? EXIT.failed : EXIT.ok;
  });
}
