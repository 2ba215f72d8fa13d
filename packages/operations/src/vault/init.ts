// Makes the vault's bucket, or makes its lock longer or final. terraform/modules/vault makes the same bucket.
import { DAY_MS, InputError, isSameLocation, parseProject, vaultWants } from "@bqbm/core";
import { type BucketResource, findCaller, LockedObjects, memberOf } from "@bqbm/gcp";
import { byTable, VAULT_ROOTS } from "@bqbm/repository";
import { findVariables, storeVariables, variablesIn } from "../config/stored.ts";
import { ACCESS, accountEmails } from "../doctor/access.ts";
import { isDeployed, type Session } from "../session.ts";
import { parseVaultBucket } from "./session.ts";

const DAY_SECONDS = DAY_MS / 1000;
const KEY_NAME = /^projects\/[\w.:-]+\/locations\/[\w-]+\/keyRings\/[\w-]+\/cryptoKeys\/[\w-]+$/;

/** They add, read and extend. None deletes or replaces an object, or changes the bucket. */
export const WRITER_ROLES = (ACCESS.grants.upkeep ?? []).flatMap(({ on, role }) =>
  on.includes("vaultBucket") ? role : [],
);

export interface VaultInitOptions {
  lockDays: number;
  unlocked?: boolean;
  vaultProject?: string;
  location?: string;
  writer?: string;
  kmsKey?: string;
}

export interface VaultPlan {
  bucket: string;
  /** Absent for a bucket that exists. */
  project?: string;
  location: string;
  lockDays: number;
  /** Whether the lock is to be final, and whether it is already. */
  isLocked: boolean;
  wasLocked: boolean;
  writer: string;
  /** The bucket's customer-managed key, given now or earlier. */
  kmsKey?: string;
  /** The locations of backed-up tables, other than the vault's. */
  otherLocations: string[];
  /** Of each table's newest backup, as BigQuery counts them. */
  tables: number;
  logicalBytes: number;
  /** The vault that the settings name now, if that is another. */
  replaces?: string;
  /** False where Terraform keeps the settings, and they do not name this bucket yet. */
  setsVault: boolean;
}

export const lockDaysOf = ({ retentionPolicy }: BucketResource): number =>
  Number(retentionPolicy?.retentionPeriod ?? 0) / DAY_SECONDS;

export const writerOf = (session: Session): Promise<string> | string =>
  isDeployed(session)
    ? `serviceAccount:${accountEmails(session.config).upkeep}`
    : findCaller(session.cloud.bigquery, { project: session.settings.project, location: "US" });

/** @throws InputError for a bucket that is no vault, or a lock that cannot be changed so. */
export async function planVault(session: Session, uri: string, options: VaultInitOptions): Promise<VaultPlan> {
  const { cloud, settings, repository, now } = session;
  const { lockDays, unlocked, location, writer } = options;
  const bucket = parseVaultBucket(uri);
  const project = options.vaultProject === undefined ? settings.project : parseProject(options.vaultProject);
  if (writer !== undefined && !/^[^\s@]+@[^\s@]+$|^principal:\S+$/.test(writer.trim())) {
    throw new InputError(
      "--writer is no account. Write its address, such as backups@my-project.iam.gserviceaccount.com.",
    );
  }
  const kmsKey = options.kmsKey?.trim();
  if (kmsKey !== undefined && !KEY_NAME.test(kmsKey))
    throw new InputError(
      "--kms-key is no key. Write projects/P/locations/L/keyRings/R/cryptoKeys/K, without a version.",
    );
  const found = await cloud.storage.findBucket(bucket);
  const wasLocked = found?.retentionPolicy?.isLocked === true;
  if (found && (found.labels?.bqbm !== "vault" || !found.objectRetention)) {
    throw new InputError(
      `gs://${bucket} exists and is no vault. A lock would hold all that is in it, so name a new bucket.`,
    );
  }
  if (found && wasLocked && (unlocked || lockDays < lockDaysOf(found))) {
    const days = lockDaysOf(found);
    throw new InputError(
      `gs://${bucket} is locked for ${days} days, and that cannot be undone. Give --lock-days ${days} or more, without --unlocked, or name a new bucket.`,
    );
  }
  if (found && location && location.trim().toLowerCase() !== found.location?.toLowerCase()) {
    throw new InputError(
      `gs://${bucket} is in ${found.location}, and cannot move. Drop --location, or name a new bucket.`,
    );
  }
  const size = { tables: 0, logicalBytes: 0 };
  const locations = new Set<string>();
  for await (const backups of byTable(repository.catalog.list(undefined, () => {}))) {
    const [newest] = vaultWants(backups, [], now()).backups;
    size.tables += Number(newest !== undefined);
    size.logicalBytes += Number(newest?.bytes ?? 0);
    if (newest) locations.add(newest.location);
  }
  const place =
    found?.location ?? location?.trim() ?? (await cloud.storage.findBucket(settings.buckets.catalog))?.location ?? "US";
  const current = settings.vault?.bucket;
  return {
    ...{ bucket, lockDays, isLocked: !unlocked, wasLocked, ...size },
    project: found ? undefined : project,
    location: place,
    otherLocations: [...locations].filter((each) => !isSameLocation(each, place)).sort(),
    kmsKey: kmsKey ?? found?.encryption?.defaultKmsKeyName,
    writer: writer ? (/^\w+:/.test(writer.trim()) ? writer.trim() : memberOf(writer.trim())) : await writerOf(session),
    replaces: current === bucket ? undefined : current,
    setsVault: current === bucket || !isDeployed(session),
  };
}

/** It can be repeated. The settings come last, so that no sync fills the bucket before it is closed. */
export async function makeVault({ cloud, settings }: Session, plan: VaultPlan): Promise<void> {
  const { bucket, project, location, lockDays, writer } = plan;
  const objects = new LockedObjects(cloud.storage);
  const { erasures, ...lapsing } = VAULT_ROOTS;
  // Cloud Storage puts this off until an object's lock has lapsed. Marks of erasure have to outlast every copy.
  const condition = { age: lockDays + 1, matchesPrefix: Object.values(lapsing).map((root) => `${root}/`) };
  const lock: BucketResource = {
    retentionPolicy: { retentionPeriod: lockDays * DAY_SECONDS },
    lifecycle: { rule: [{ action: { type: "Delete" }, condition }] },
    ...(plan.kmsKey && { encryption: { defaultKmsKeyName: plan.kmsKey } }),
  };
  if (project)
    await objects.createBucket(project, { name: bucket, location, labels: { bqbm: "vault" }, ...lock }, true);
  else await objects.changeBucket(bucket, lock);
  await cloud.storage.editBindings(bucket, (bindings) => [
    ...bindings,
    ...WRITER_ROLES.filter((role) => !bindings.some((held) => held.role === role && held.members.includes(writer))).map(
      (role) => ({ role, members: [writer] }),
    ),
  ]);
  if (plan.isLocked && !plan.wasLocked)
    await objects.lockBucket(bucket, String((await cloud.storage.findBucket(bucket))?.metageneration));
  await cloud.storage.closeBucket(bucket);
  const stored = await findVariables(cloud);
  if (stored?.owner === "bqbm" && settings.vault?.bucket !== bucket) {
    await storeVariables(cloud, { ...variablesIn(stored), vault_bucket: bucket }, stored, "bqbm vault init");
  }
}
