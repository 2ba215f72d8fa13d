import {
  type BackupSummary,
  expiryOnRelease,
  formatName,
  hasExpired,
  InputError,
  isoTime,
  placeExpiry,
  placeName,
  Refusal,
  type TableRef,
} from "@bqbm/core";
import { changeExpiry } from "@bqbm/gcp";
import {
  annotateBackup,
  type Catalog,
  mirrorNotes,
  type RepositoryContext,
  readTableFiles,
  withPolicies,
} from "@bqbm/repository";
import { catalogOf } from "../restore/context.ts";
import { newestByMethod } from "../verify/sample.ts";
import { liftExpiry, recordExpiry } from "./expiry.ts";

/** The reason is part of a record's summary, which has to fit in object metadata. */
const MAX_REASON_LENGTH = 200;

export interface HoldTarget {
  backup: BackupSummary;
  catalog: Catalog;
  /** For a release: the expiry that the snapshot gets back. */
  expiresAt?: number;
}

/** A table's backups, and the snapshots taken before it was overwritten: all, or those with some ids. */
async function findBackups(context: RepositoryContext, table: TableRef, ids?: string[]): Promise<HoldTarget[]> {
  const found: HoldTarget[] = [];
  for (const catalog of [context.repository.catalog, catalogOf(context, "safety")]) {
    for (const backup of await catalog.backupsOf(table)) found.push({ backup, catalog });
  }
  const name = formatName(table);
  const unknown = ids?.find((id) => !found.some(({ backup }) => backup.id === id));
  if (unknown !== undefined || found.length === 0) {
    const advice = unknown ? `\`bqbm backups ${name}\` lists them.` : "Check its spelling and letter case.";
    throw new InputError(`${name} has no backup${unknown ? ` ${unknown}` : ""}. ${advice}`);
  }
  return found.filter(({ backup }) => ids?.includes(backup.id) ?? true);
}

/** The backups with these ids, or else the newest by each method. */
export async function planHold(context: RepositoryContext, table: TableRef, ids?: string[]): Promise<HoldTarget[]> {
  const found = await findBackups(context, table, ids);
  if (ids) return found;
  const { catalog } = context.repository;
  const usable = found.filter((each) => each.catalog === catalog).map(({ backup }) => backup);
  const newest = newestByMethod(usable.filter((backup) => !backup.lost && !hasExpired(backup, context.now())));
  if (newest.length === 0)
    throw new Refusal("noBackup", `Every backup of ${formatName(table)} is lost or has expired.`);
  return newest.map((backup) => ({ backup, catalog }));
}

/** It can be repeated, and has to be if it was interrupted. */
export async function holdBackup(
  context: RepositoryContext,
  { backup, catalog }: HoldTarget,
  reason?: string,
): Promise<void> {
  if (reason !== undefined && reason.length > MAX_REASON_LENGTH) {
    throw new InputError(`The reason is longer than ${MAX_REASON_LENGTH} characters. Shorten it.`);
  }
  const record = await catalog.update(backup, (current) => {
    const { place, lost } = current;
    const expiresAt = placeExpiry(place);
    const hold = current.hold ?? { at: isoTime(context.now()), expiresAt };
    return lost?.isPruned ? {} : { hold: { ...hold, reason: reason ?? hold.reason } };
  });
  const place = placeName(backup.place);
  if (!record?.hold) throw new Refusal("pruned", `It is too late to hold ${place}: it has been pruned.`);
  if (await liftExpiry(context, record, catalog)) return mirrorNotes({ ...context, catalog }, record);
  await catalog.update(backup, () => ({ hold: undefined }));
  throw new Refusal("backupLost", `${place} cannot be held: it has expired, or has been deleted.`);
}

/** The held backups with these ids, or else all that are held. */
export async function planRelease(context: RepositoryContext, table: TableRef, ids?: string[]): Promise<HoldTarget[]> {
  const { repository, settings, now } = context;
  const held = (await findBackups(context, table, ids)).filter(({ backup }) => backup.hold);
  const { policy } = await withPolicies(context, async (policies) =>
    policies.of(table, await readTableFiles(repository, table)),
  );
  const grace = { now: now(), graceDays: settings.retentionGraceDays };
  return held.map(({ backup, catalog }) => {
    // No rule ever prunes a safety snapshot.
    const retention = catalog === repository.catalog ? policy.retention : undefined;
    return { backup, catalog, expiresAt: expiryOnRelease(backup, { ...policy, retention }, grace) };
  });
}

/** The record gets its expiry before the snapshot does, and the hold goes last, so that it can be repeated. */
export async function releaseBackup(
  context: RepositoryContext,
  { backup, catalog, expiresAt }: HoldTarget,
): Promise<void> {
  if (backup.place.method === "snapshot" && expiresAt !== undefined && !backup.lost) {
    await recordExpiry(context, backup, expiresAt, catalog);
    await changeExpiry(context.cloud.bigquery, backup.place.table, () => expiresAt);
  }
  await annotateBackup({ ...context, catalog }, backup, () => ({ hold: undefined }));
}
