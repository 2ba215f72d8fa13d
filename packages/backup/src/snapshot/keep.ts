import { DAY_MS, type ExpiryRequest, isoTime, type KeepRequest, policyOf, snapshotAt } from "@bqbm/core";
import { changeExpiry } from "@bqbm/gcp";
import type { BackupContext } from "../take/method.ts";

/** Half of this is the longest pause between heartbeats that a failing table's snapshot is sure to outlast. */
const MIN_KEEP_DAYS = 4;

/** While a living table's backups fail, moves the expiry of its last snapshot on whenever half its life is gone. */
export async function keepLastSnapshot(
  { cloud, queue, now }: BackupContext,
  { table, state }: Omit<KeepRequest, "kind">,
): Promise<void> {
  const snapshot = snapshotAt(state.snapshot?.uri);
  if (!snapshot) return;
  const days = state.policy && policyOf(state.policy)?.snapshot?.expirationDays;
  const keepMs = Math.round(Math.max(days ?? 0, MIN_KEEP_DAYS) * DAY_MS);
  const later = (present: number | undefined): number | undefined =>
    present && present < now() + keepMs / 2 ? now() + keepMs : present;
  const { expiresAt } = (await changeExpiry(cloud.bigquery, snapshot, later)) ?? {};
  const backup = state.snapshot?.backup;
  if (!backup || expiresAt === undefined) return;
  // Also when nothing changed here: the delivery that changed it may have ended before this line.
  await queue.send("tagger", [
    { kind: "kept", backup: { source: table, instant: backup.instant, id: backup.id }, expiresAt: isoTime(expiresAt) },
  ]);
}

/** The record follows a later expiry, and leads an earlier one, so that it never promises more than BigQuery does. */
export async function moveExpiry(
  { cloud, queue }: BackupContext,
  { backup, snapshot, from, to }: Omit<ExpiryRequest, "kind">,
): Promise<void> {
  const time = Date.parse(to);
  if (from !== undefined) {
    await queue.send("tagger", [{ kind: "kept", backup, expiresAt: to, from }]);
    await changeExpiry(cloud.bigquery, snapshot, (present) => (present === Date.parse(from) ? time : present));
    return;
  }
  const { expiresAt } =
    (await changeExpiry(cloud.bigquery, snapshot, (present) => present && Math.max(present, time))) ?? {};
  if (expiresAt !== undefined) await queue.send("tagger", [{ kind: "kept", backup, expiresAt: isoTime(expiresAt) }]);
}
