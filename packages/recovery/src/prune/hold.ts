import {
  type BackupSummary,
  expiryOnRelease,
  formatName,
  groupBy,
  hasExpired,
  InputError,
  isOneTable,
  isoTime,
  type NameScope,
  placeExpiry,
  placeName,
  Refusal,
  shellWord,
} from "@bqbm/core";
import { changeExpiry } from "@bqbm/gcp";
import {
  annotateBackup,
  type Catalog,
  checkReason,
  ListedTableFiles,
  mirrorNotes,
  type RepositoryContext,
  withPolicies,
} from "@bqbm/repository";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import { listDefinitions } from "../definitions/list.ts";
import { catalogOf } from "../restore/context.ts";
import { newestByMethod } from "../verify/sample.ts";
import { liftExpiry, recordExpiry } from "./expiry.ts";

export interface HoldTarget {
  backup: BackupSummary;
  catalog: Catalog;
  /** For a release: the expiry that the snapshot gets back. */
  expiresAt?: number;
}

/** The backups in a scope, and the snapshots taken before its tables were overwritten: all, or those with some ids. */
async function findBackups(context: RepositoryContext, scope: NameScope, ids?: string[]): Promise<HoldTarget[]> {
  const found: HoldTarget[] = [];
  for (const catalog of [context.repository.catalog, catalogOf(context, "safety")]) {
    for await (const backup of catalog.list(scope)) found.push({ backup, catalog });
  }
  const name = formatName(scope);
  const unknown = ids?.find((id) => !found.some(({ backup }) => backup.id === id));
  if (unknown !== undefined || found.length === 0) {
    if (found.length === 0 && isOneTable(scope) && (await listDefinitions(context.repository, scope)).length > 0)
      throw new InputError(
        `${name} is backed up with its dataset's definitions. Only snapshots and exports can be held.`,
      );
    const table = isOneTable(scope) ? shellWord(name) : "TABLE";
    const advice = unknown ? `\`bqbm backups ${table}\` lists them.` : "Check its spelling and letter case.";
    throw new InputError(`${name} has no backup${unknown ? ` ${unknown}` : ""}. ${advice}`);
  }
  return found.filter(({ backup }) => ids?.includes(backup.id) ?? true);
}

/**
 * The backups with these ids, or else each table's newest by each method.
 * @param onNone Is told of each table that has nothing left to hold.
 */
export async function planHold(
  context: RepositoryContext,
  scope: NameScope,
  ids?: string[],
  onNone?: (table: string) => void,
): Promise<HoldTarget[]> {
  const found = await findBackups(context, scope, ids);
  if (ids) return found;
  const { catalog } = context.repository;
  const backups = found.filter((each) => each.catalog === catalog).map(({ backup }) => backup);
  const newest = [...groupBy(backups, ({ source }) => formatName(source))].flatMap(([table, own]) => {
    const usable = newestByMethod(own.filter((backup) => !backup.lost && !hasExpired(backup, context.now())));
    if (usable.length === 0) onNone?.(table);
    return usable;
  });
  if (newest.length === 0)
    throw new Refusal("noBackup", `Every backup of ${formatName(scope)} is lost or has expired.`);
  return newest.map((backup) => ({ backup, catalog }));
}

/** It can be repeated, and has to be if it was interrupted. */
export async function holdBackup(
  context: RepositoryContext,
  { backup, catalog }: HoldTarget,
  reason?: string,
): Promise<void> {
  checkReason(reason);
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
export async function planRelease(context: RepositoryContext, scope: NameScope, ids?: string[]): Promise<HoldTarget[]> {
  const { repository, settings, now } = context;
  const held = (await findBackups(context, scope, ids)).filter(({ backup }) => backup.hold);
  const grace = { now: now(), graceDays: settings.retentionGraceDays };
  const readFiles = new ListedTableFiles(context.cloud.storage, repository).fromNow();
  return withPolicies(context, (policies) => {
    const withExpiry = async ({ backup, catalog }: HoldTarget): Promise<HoldTarget> => {
      const { policy } = await policies.of(backup.source, await readFiles(backup.source));
      // No rule ever prunes a safety snapshot.
      const retention = catalog === repository.catalog ? policy.retention : undefined;
      return { backup, catalog, expiresAt: expiryOnRelease(backup, { ...policy, retention }, grace) };
    };
    return pMap(held, withExpiry, { concurrency: CALLS_AT_ONCE });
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
  await annotateBackup({ ...context, catalog }, backup, () => ({ hold: undefined })).catch(async (error: unknown) => {
    // With the hold back in the record, the release can be repeated.
    await catalog.update(backup, (current) => ({ hold: current.hold ?? backup.hold }));
    throw error;
  });
}

/** Holds or releases many backups. One that fails does not stop the others. @returns The error of each that failed. */
export async function forEachTarget(
  targets: HoldTarget[],
  change: (target: HoldTarget) => Promise<void>,
): Promise<Map<HoldTarget, unknown>> {
  const failures = new Map<HoldTarget, unknown>();
  const attempt = (target: HoldTarget): Promise<unknown> =>
    change(target).catch((error: unknown) => {
      if (error instanceof InputError) throw error;
      failures.set(target, error);
    });
  await pMap(targets, attempt, { concurrency: CALLS_AT_ONCE });
  return failures;
}
