// How long the last good snapshots of a table's losses have to last.
import { type BackupSummary, placeExpiry } from "../backup/record.ts";
import type { Grace } from "../retention/history.ts";
import { DAY_MS, isoTime } from "../time.ts";
import { keepsLastGood, type Loss } from "./loss.ts";

export interface ExpiryChange {
  backup: BackupSummary;
  to: string;
  /** Set when the expiry moves earlier, which it may do only from this very time. */
  from?: string;
}

/** The ids of the backups that may neither expire nor be pruned, each with the loss that it is kept for longest. */
export function guardedBackups(losses: Loss[], now: number): Map<string, Loss> {
  const keeping = losses
    .filter((loss) => keepsLastGood(loss, now))
    .sort((a, b) => Date.parse(a.until) - Date.parse(b.until));
  return new Map(keeping.flatMap((loss) => loss.lastGood.map(({ id }) => [id, loss] as const)));
}

/**
 * Lends the last good snapshots life until their losses' deadlines, and takes back what a closed loss has lent, with
 * time left to think again.
 * @param before The losses as they were stored, whose deadlines tell a lent expiry from any other.
 */
export function expiryChanges(
  before: Loss[],
  after: Loss[],
  backups: BackupSummary[],
  { now, graceDays }: Grace,
): ExpiryChange[] {
  const guarded = guardedBackups(after, now);
  return backups.flatMap((backup): ExpiryChange[] => {
    const present = placeExpiry(backup.place);
    if (!present || backup.lost || Date.parse(present) <= now) return [];
    const needed = guarded.get(backup.id)?.until ?? "";
    if (needed > present) return [{ backup, to: needed }];
    const lenders = [...before, ...after].filter(({ until }) => until === present);
    const own = lenders.flatMap(({ lastGood }) => lastGood).find(({ id }) => id === backup.id)?.expiresAt;
    const to =
      [own ?? present, needed, isoTime(now + Math.round(Math.max(graceDays, 1) * DAY_MS))].sort().at(-1) ?? present;
    return to < present ? [{ backup, from: present, to }] : [];
  });
}
