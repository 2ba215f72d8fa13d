// The plans of `bqbm accept`, `hold` and `release`.
import { parseScope, parseTable } from "@bqbm/core";
import { whoAmI } from "@bqbm/operations/caller";
import { changeHolds, type HoldChange } from "@bqbm/operations/holds";
import {
  acceptedText,
  acceptPlanLines,
  holdCountText,
  holdLine,
  noLossText,
  releaseLine,
} from "@bqbm/operations/reports/keeping";
import { type CloudSession, openSession } from "@bqbm/operations/session";
import { acceptLosses, planAccept, planHold, planRelease } from "@bqbm/recovery";
import type { Actions, Done } from "../api.ts";
import type { Offer } from "./plans.ts";

const QUESTION = "Go ahead?";

export async function offerAccept(cloud: CloudSession, name: string, onAccepted: () => void): Promise<Offer> {
  const scope = parseScope(name);
  const session = await openSession(cloud);
  const plan = await planAccept(session, scope);
  return {
    verb: "accept",
    notes: acceptPlanLines(plan),
    ...(plan.losses.length > 0 ? { question: QUESTION } : { totals: noLossText(scope) }),
    changesExisting: true,
    takesReason: true,
    async carryOut(reason): Promise<Done> {
      const by = await whoAmI(session);
      await acceptLosses(session, plan, by, reason).finally(onAccepted);
      return { lines: [acceptedText(plan, by)] };
    },
  };
}

export async function offerHoldChange(
  cloud: CloudSession,
  action: HoldChange["action"],
  { table, backup }: Actions["plan-hold"][0],
): Promise<Offer> {
  const scope = parseTable(table);
  const session = await openSession(cloud);
  const isHold = action === "hold";
  const targets = await (isHold ? planHold : planRelease)(session, scope, [backup]);
  return {
    verb: action,
    notes: targets.map(isHold ? holdLine : releaseLine),
    ...(targets.length > 0 ? { question: QUESTION } : { totals: `There is nothing to ${action}.` }),
    changesExisting: !isHold,
    takesReason: true,
    async carryOut(reason): Promise<Done> {
      await changeHolds(session, targets, { action, scope, reason });
      return { lines: [holdCountText(action, targets.length)] };
    },
  };
}
