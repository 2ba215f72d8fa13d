// The plans of `bqbm accept`, `hold`, `release`, `erase` and `vault sync`.
import { parseScope, parseTable } from "@bqbm/core";
import { whoAmI } from "@bqbm/operations/caller";
import { prepareErase } from "@bqbm/operations/erase";
import { changeHolds, type HoldChange } from "@bqbm/operations/holds";
import { ERASE_QUESTION, erasePlanLines, receiptLines } from "@bqbm/operations/reports/erase";
import {
  acceptedText,
  acceptPlanLines,
  holdCountText,
  holdLine,
  noLossText,
  releaseLine,
} from "@bqbm/operations/reports/keeping";
import { syncLines } from "@bqbm/operations/reports/vault";
import { type CloudSession, openSession } from "@bqbm/operations/session";
import { acceptLosses, planAccept, planHold, planRelease, requireKnownName, syncVault } from "@bqbm/recovery";
import type { Actions, Done } from "../api.ts";
import type { Offer } from "./plans.ts";

const QUESTION = "Go ahead?";

export async function offerAccept(cloud: CloudSession, name: string): Promise<Offer> {
  const scope = parseScope(name);
  const session = await openSession(cloud);
  const plan = await planAccept(session, scope);
  if (plan.losses.length === 0) await requireKnownName(session.cloud, scope, "table");
  return {
    verb: "accept",
    notes: acceptPlanLines(plan),
    ...(plan.losses.length > 0 ? { question: QUESTION } : { totals: noLossText(scope) }),
    changesExisting: true,
    takesReason: true,
    async carryOut(reason): Promise<Done> {
      const by = await whoAmI(session);
      await acceptLosses(session, plan, by, reason);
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

export async function offerErase(
  cloud: CloudSession,
  { source, ...options }: Actions["plan-erase"][0],
): Promise<Offer> {
  const { plan, planned, carryOut } = await prepareErase(await openSession(cloud), parseScope(source), options);
  return {
    verb: "erase",
    notes: erasePlanLines(plan, planned),
    question: ERASE_QUESTION,
    changesExisting: true,
    async carryOut(): Promise<Done> {
      const receipt = await carryOut();
      return { lines: receiptLines(plan, receipt), hasFailures: !receipt.ok };
    },
  };
}

export async function offerSync(cloud: CloudSession): Promise<Offer> {
  const session = await openSession(cloud);
  return {
    verb: "sync",
    notes: syncLines(await syncVault(session, { dryRun: true }), true),
    question: QUESTION,
    async carryOut(_, signal): Promise<Done> {
      const report = await syncVault(session, { signal });
      return { lines: syncLines(report, false), hasFailures: !report.ok };
    },
  };
}
