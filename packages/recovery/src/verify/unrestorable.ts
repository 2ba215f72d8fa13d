// A backup that a drill could not restore is marked lost, so that nothing goes on counting on it.
import { type BackupRecord, type BackupSummary, isoTime, isPermanent } from "@bqbm/core";
import { JobFailed } from "@bqbm/gcp";
import { makeDue, Repository } from "@bqbm/repository";
import type { AuditContext } from "../audit-context.ts";

/** A record's summary has to fit in object metadata. */
const MAX_CAUSE_LENGTH = 400;

/** True when the rows are at fault, and not the account, a quota or the weather. */
export function isFaultOfBackup({ place }: BackupRecord, error: unknown): boolean {
  if (!isPermanent(error)) return false;
  const isUnreadable = place.method === "export" && error instanceof JobFailed && error.reason === "invalid";
  return isUnreadable || error.reason === "rowCountDiffers" || error.reason === "rowsMissing";
}

/** @param failure Why it did not restore. Undefined when it did, which takes an earlier drill's mark off. */
export async function noteRestorable(
  { cloud, catalog, settings, now }: AuditContext,
  backup: BackupSummary,
  failure: string | undefined,
): Promise<void> {
  const cause = `A drill could not restore it: ${failure}`.slice(0, MAX_CAUSE_LENGTH);
  const lost = failure === undefined ? undefined : { at: isoTime(now()), cause, isUnrestorable: true };
  await catalog.update(backup, (record) => (record.lost && !record.lost.isUnrestorable ? {} : { lost }));
  if (lost && settings) await makeDue(new Repository(cloud, settings, now).states, backup);
}
