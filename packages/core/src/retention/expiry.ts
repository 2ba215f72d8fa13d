// When snapshots expire, given rules and holds.
import type { BackupSummary } from "../backup/record.ts";
import { runTimeOf } from "../ids.ts";
import type { Policy } from "../policy/policy.ts";
import { DAY_MS } from "../time.ts";
import type { Decision } from "./decide.ts";
import type { Grace, RuleHistory } from "./history.ts";
import { hasCountOrAgeRule } from "./rule.ts";

/** Stands for "never" in a dataset whose default table expiry would take the place of none. */
export const ENDLESS_MS = 36_500 * DAY_MS;

/** True for a snapshot that is to stay, but would expire. */
export function needsLifting({ backup, action }: Decision, history: RuleHistory | undefined, now: number): boolean {
  const { place, lost, hold } = backup;
  if (action !== "keep" || lost || place.method !== "snapshot" || !place.expiresAt) return false;
  const life = Date.parse(place.expiresAt) - now;
  const isRuled = hasCountOrAgeRule(history?.current.retention) || history?.goneSince !== undefined;
  return (isRuled || hold !== undefined) && life > 0 && life < ENDLESS_MS / 2;
}

/** The expiry that a hold took from a snapshot, with time left to think again. None where a rule decides. */
export function expiryOnRelease(backup: BackupSummary, policy: Policy, { now, graceDays }: Grace): number | undefined {
  const { hold, unchangedUntil } = backup;
  if (!hold?.expiresAt || hasCountOrAgeRule(policy.retention)) return undefined;
  const renewed = unchangedUntil
    ? runTimeOf(unchangedUntil.runId) + (policy.snapshot?.expirationDays ?? 0) * DAY_MS
    : 0;
  return Math.round(Math.max(Date.parse(hold.expiresAt), renewed, now + Math.max(graceDays, 1) * DAY_MS));
}
