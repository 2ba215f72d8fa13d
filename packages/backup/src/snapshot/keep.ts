import { DAY_MS, isoTime, type KeepRequest, policyOf, snapshotAt, type TaggerMessage } from "@bqbm/core";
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
  const message: TaggerMessage = {
    kind: "kept",
    backup: { source: table, instant: backup.instant, id: backup.id },
    expiresAt: isoTime(expiresAt),
  };
  await queue.send("tagger", [message]);
}
