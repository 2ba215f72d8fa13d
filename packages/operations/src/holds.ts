import { formatName, type NameScope } from "@bqbm/core";
import { forEachTarget, type HoldTarget, holdBackup, releaseBackup } from "@bqbm/recovery";
import { checkReason, whoActs } from "@bqbm/repository";
import { HOLD_VERBS, holdTargetText } from "./reports/keeping.ts";
import type { Session } from "./session.ts";

export interface HoldChange {
  action: keyof typeof HOLD_VERBS;
  scope: NameScope;
  reason?: string;
}

/**
 * Holds or releases backups, and records who did.
 * @returns The error of each that could not be changed.
 * @throws The first error, when none could.
 */
export async function changeHolds(
  session: Session,
  targets: HoldTarget[],
  { action, scope, reason }: HoldChange,
): Promise<Map<HoldTarget, unknown>> {
  checkReason(reason);
  if (targets.length === 0) return new Map();
  const [order, verb] = HOLD_VERBS[action];
  const what = `${order} backups of ${formatName(scope)}`;
  const change = (target: HoldTarget): Promise<void> =>
    action === "hold" ? holdBackup(session, target, reason) : releaseBackup(session, target);
  const failures = await session.repository.audit.around(
    { action, by: await whoActs(session.cloud), what, reason, items: targets.map(holdTargetText) },
    () => forEachTarget(targets, change),
    ({ size }) => `${verb} ${targets.length - size} of ${targets.length}.`,
  );
  if (failures.size === targets.length) throw failures.values().next().value;
  return failures;
}
