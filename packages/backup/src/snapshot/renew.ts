import {
  type BackupRequest,
  DAY_MS,
  ENDLESS_MS,
  expiryInAdvance,
  formatName,
  isHalved,
  isoTime,
  policyOf,
  rowsOf,
  runTimeOf,
  snapshotAt,
} from "@bqbm/core";
import { changeExpiry } from "@bqbm/gcp";
import { originalSnapshot } from "@bqbm/repository";
import type { BackupContext, BackupMethod } from "../take/method.ts";
import { moveExpiry } from "./keep.ts";

/** Keeps an unchanged table's snapshot for as long as the skipped ones would have lasted. */
export function snapshotRenewal(context: BackupContext): Pick<BackupMethod, "renew" | "beforeNext"> {
  const { cloud, now, settings } = context;
  return {
    async renew({
      last: { place, instant },
      plan: { place: planned },
      policy,
      stored,
    }): ReturnType<BackupMethod["renew"]> {
      if (place.method !== "snapshot" || planned.method !== "snapshot")
        throw new Error("Only a snapshot has an expiry.");
      const wanted = planned.expiresAt === undefined ? undefined : Date.parse(planned.expiresAt);
      const enough = Math.min(wanted ?? Number.POSITIVE_INFINITY, now() + ENDLESS_MS / 2);
      const extend = (present: number | undefined): number | undefined =>
        present &&
        wanted &&
        Math.max(present, wanted, settings.lossKeepDays > 0 ? expiryInAdvance(instant, policy) : 0);
      let found = await stored.findSnapshot(place.table);
      if (found?.expiresAt && found.expiresAt < enough) found = await changeExpiry(cloud.bigquery, place.table, extend);
      if (!found) return { gone: `the snapshot ${formatName(place.table)} is gone` };
      return { expiresAt: found.expiresAt === undefined ? undefined : isoTime(found.expiresAt) };
    },

    async beforeNext(request, plan): Promise<void> {
      await giveBackUnusedLife(context, request);
      const record = await originalSnapshot(cloud, request.table, request.state.value, now());
      const [before, after] = [record && rowsOf(record), rowsOf(plan.contents)];
      if (record && before && after !== undefined && isHalved(before, after))
        await context.queue.send("tagger", [{ kind: "adopt", request, record }]);
    },
  };
}

async function giveBackUnusedLife(
  context: BackupContext,
  { table, state: { value: state } }: BackupRequest,
): Promise<void> {
  const { backup, uri } = state.snapshot ?? {};
  const [policy, snapshot] = [state.policy && policyOf(state.policy), snapshotAt(uri)];
  if (!backup?.unchangedUntil || !policy?.snapshot || !snapshot) return;
  const from = expiryInAdvance(backup.instant, policy);
  const lifeMs = Math.round(policy.snapshot.expirationDays * DAY_MS);
  // It is the table's last snapshot until the new one is there.
  const to = Math.max(runTimeOf(backup.unchangedUntil.runId) + lifeMs, context.now() + Math.min(lifeMs, DAY_MS));
  if (backup.expiresAt !== isoTime(from) || to >= from) return;
  const key = { source: table, instant: backup.instant, id: backup.id };
  await moveExpiry(context, { backup: key, snapshot, from: isoTime(from), to: isoTime(to) });
}
