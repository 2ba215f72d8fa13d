import { DAY_MS, ENDLESS_MS, expiryInAdvance, isoTime, policyOf, runTimeOf, snapshotAt } from "@bqbm/core";
import { changeExpiry } from "@bqbm/gcp";
import type { BackupContext, BackupMethod } from "../take/method.ts";

/** Keeps an unchanged table's snapshot for as long as the skipped ones would have lasted. */
export function snapshotRenewal({ cloud, now }: BackupContext): Pick<BackupMethod, "renew" | "unusedLife"> {
  return {
    async renew({
      last: { place, instant },
      plan: { place: planned },
      policy,
      stored,
    }): ReturnType<BackupMethod["renew"]> {
      if (place.method !== "snapshot" || planned.method !== "snapshot") return undefined;
      const wanted = planned.expiresAt === undefined ? undefined : Date.parse(planned.expiresAt);
      const enough = Math.min(wanted ?? Number.POSITIVE_INFINITY, now() + ENDLESS_MS / 2);
      const extend = (present: number | undefined): number | undefined =>
        present && wanted && Math.max(present, wanted, expiryInAdvance(instant, policy));
      let found = await stored.findSnapshot(place.table);
      if (found?.expiresAt && found.expiresAt < enough) found = await changeExpiry(cloud.bigquery, place.table, extend);
      return found && { expiresAt: found.expiresAt === undefined ? undefined : isoTime(found.expiresAt) };
    },

    unusedLife(state): ReturnType<NonNullable<BackupMethod["unusedLife"]>> {
      const { backup, uri } = state.snapshot ?? {};
      const [policy, snapshot] = [state.policy && policyOf(state.policy), snapshotAt(uri)];
      if (!backup?.unchangedUntil || !policy?.snapshot || !snapshot) return undefined;
      const from = expiryInAdvance(backup.instant, policy);
      const lifeMs = Math.round(policy.snapshot.expirationDays * DAY_MS);
      // It is the table's last snapshot until the new one is there.
      const to = Math.max(runTimeOf(backup.unchangedUntil.runId) + lifeMs, now() + Math.min(lifeMs, DAY_MS));
      if (backup.expiresAt !== isoTime(from) || to >= from) return undefined;
      return {
        expiry: { from: isoTime(from), to: isoTime(to) },
        giveBack: () => changeExpiry(cloud.bigquery, snapshot, (present) => (present === from ? to : present)),
      };
    },
  };
}
