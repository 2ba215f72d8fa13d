// What Google Cloud keeps for a while after an erasure, whatever we do.
import { DAY_MS, formatName, isoTime, type NameScope, parseGcsUri, runTimeOf } from "@bqbm/core";
import { type BucketResource, unlessStatus } from "@bqbm/gcp";
import {
  type LockedCopy,
  lastFileLock,
  lockedCopies,
  type RepositoryContext,
  type Vault,
  vaultsUsed,
} from "@bqbm/repository";
import { STAGING_DAYS } from "../vault/export-snapshot.ts";
import type { DoomedVersion } from "./definitions.ts";
import type { FoundScratch } from "./scratch.ts";
import type { DoomedCopy } from "./strays.ts";

/** The longest time travel, and the fail-safe period that follows it. */
const TIME_TRAVEL_MS = 7 * DAY_MS;
const FAIL_SAFE_MS = 7 * DAY_MS;
const NAMED_SCRATCH_TABLES = 10;
const DEFAULT_SOFT_DELETE_SECONDS = 7 * 86_400;

export interface Lingering {
  kind:
    | "lockedCopies"
    | "softDelete"
    | "oldVersions"
    | "timeTravel"
    | "failSafe"
    | "staging"
    | "scratchTables"
    | "offset"
    | "laterBackups"
    | "definitions";
  what: string;
  /** Absent where it stays until somebody deletes it. */
  until?: string;
  /** The bucket that has locked copies. */
  vault?: string;
  /** Whether a mark in the vault keeps them from being restored. */
  isBarred?: boolean;
  /** Each of the vault's, where it could be read. */
  copies?: { kind: LockedCopy["kind"]; of: string; instant: string; place: string; lockedUntil: string }[];
}

type VaultContext = Pick<RepositoryContext, "cloud" | "settings" | "now">;

interface Erasure {
  scope: NameScope;
  copies: DoomedCopy[];
  definitions: DoomedVersion[];
  scratch: FoundScratch;
  before: string;
  at: string;
}

export async function findLingering(
  { cloud, settings, now }: RepositoryContext,
  erasure: Erasure,
): Promise<Lingering[]> {
  const { scope, copies, definitions, before, at } = erasure;
  const from = (ms: number): string => isoTime(now() + ms);
  const lingering = await lingeringInVaults({ cloud, settings, now }, erasure);
  const uris = [
    ...copies.flatMap((copy) => (copy.kind === "export" ? copy.folder : [])),
    ...definitions.flatMap(({ copy }) => copy ?? []),
  ];
  const holders = new Map(uris.map((uri) => [parseGcsUri(uri).bucket, "deleted files"]));
  if (definitions.length > 0 || copies.some(({ record }) => record))
    holders.set(settings.buckets.catalog, "deleted records and definitions, which hold no rows,");
  for (const [name, what] of holders) {
    const bucket = await unlessStatus(403, cloud.storage.findBucket(name));
    const inBucket = `The ${what} in gs://${name}`;
    lingering.push(...softDeleted(bucket, inBucket, now()));
    if (name === settings.buckets.catalog) lingering.push(...oldVersions(bucket, inBucket, now()));
  }
  const snapshots = copies.some(({ kind }) => kind !== "export") ? "the deleted tables and snapshots, and " : "";
  const history = `${snapshots}the past rows of ${formatName(scope)} itself`;
  const isOfViewsOnly = copies.length === 0 && definitions.some(({ objects }) => objects);
  if (!isOfViewsOnly)
    lingering.push(
      { kind: "timeTravel", what: `BigQuery's time travel may keep ${history}`, until: from(TIME_TRAVEL_MS) },
      {
        kind: "failSafe",
        what: "Google's support can then recover them from fail-safe storage",
        until: from(TIME_TRAVEL_MS + FAIL_SAFE_MS),
      },
    );
  lingering.push(...scratchTables(erasure));
  const offsetDays = copies.reduce((most, copy) => Math.max(most, offsetDaysOf(copy)), 0);
  const caughtUpAt = Date.parse(before) + offsetDays * DAY_MS;
  if (offsetDays > 0 && caughtUpAt > now()) {
    const what = "The policy's time travel offset saves past rows again, so erase again afterwards";
    lingering.push({ kind: "offset", what, until: isoTime(caughtUpAt) });
  }
  if (before < at) {
    const what = "Later backups stay whole, with any partition files that they share with the erased ones";
    lingering.push({ kind: "laterBackups", what });
  }
  if (scope.table !== undefined && copies.length > 0) {
    const what = "The dataset's stored definitions still have these tables' names and grants, and no rows";
    lingering.push({ kind: "definitions", what });
  }
  return lingering;
}

/** Those that may have other rows than the erased ones are named, not deleted. */
function scratchTables({ scratch: { copies, unclaimed, closed }, before }: Erasure): Lingering[] {
  const later = copies.filter(({ instant }) => instant >= before).map((copy) => ({ ...copy, ref: copy.scratch }));
  const left = [...unclaimed, ...later];
  const unseen = closed.map(
    (dataset): Lingering => ({
      kind: "scratchTables",
      what: `${formatName(dataset)} could not be listed, and may have a scratch table with the rows`,
    }),
  );
  if (left.length === 0) return unseen;
  const names = left.slice(0, NAMED_SCRATCH_TABLES).map(({ ref }) => formatName(ref));
  const more = left.length > names.length ? ` and ${left.length - names.length} more` : "";
  const last = left.reduce((latest, { expiresAt = Infinity }) => Math.max(latest, expiresAt), 0);
  const what = `Scratch tables of a command that is running or was killed may have the rows: ${names.join(", ")}${more}`;
  return [{ kind: "scratchTables", what, until: last === Infinity ? undefined : isoTime(last) }, ...unseen];
}

const offsetDaysOf = ({ kind, record, instant }: DoomedCopy): number =>
  record && kind !== "safetySnapshot" ? Math.round((runTimeOf(record.backup.runId) - Date.parse(instant)) / DAY_MS) : 0;

async function lingeringInVaults(context: VaultContext, erasure: Erasure): Promise<Lingering[]> {
  const vaults = await vaultsUsed(context);
  const lingering: Lingering[] = [];
  for (const vault of vaults)
    lingering.push(...((await unlessStatus(404, lingeringIn(vault, context, erasure))) ?? []));
  if (vaults.length > 0 && erasure.copies.some(({ kind }) => kind === "snapshot")) {
    const what = "A vault sync that failed may have left a snapshot's rows in its staging bucket";
    lingering.push({ kind: "staging", what, until: isoTime(context.now() + (STAGING_DAYS + 1) * DAY_MS) });
  }
  return lingering;
}

async function lingeringIn(vault: Vault, context: VaultContext, { scope, before, at }: Erasure): Promise<Lingering[]> {
  const where = `The ${vault.bucket === context.settings.vault?.bucket ? "" : "former "}vault gs://${vault.bucket}`;
  const held = await unlessStatus(403, lockedCopies(vault, scope, before));
  if (!held) return [{ kind: "lockedCopies", what: `${where} could not be read, and may have locked copies` }];
  const copies = held.map(({ kind, source, instant, uri, lockedUntil }) => {
    return { kind, of: formatName(source), instant, place: uri, lockedUntil };
  });
  // A sync that was cut off leaves files that no manifest names. With --before, they may be a later backup's.
  const files = before < at ? undefined : await lastFileLock(vault, scope);
  const until = [...copies.map(({ lockedUntil }) => lockedUntil), ...(files ? [files] : [])].sort().at(-1);
  if (!until) return [];
  const count = ["files of an unfinished copy", "1 copy"][copies.length] ?? `${copies.length} copies`;
  const bucket = await unlessStatus(403, context.cloud.storage.findBucket(vault.bucket));
  // Its lifecycle rule takes a day more than the lock.
  const clearedAt = Math.max(Date.parse(until), context.now()) + DAY_MS;
  return [
    {
      kind: "lockedCopies",
      what: `${where} has ${count} under lock`,
      vault: vault.bucket,
      isBarred: true,
      until,
      copies,
    },
    ...softDeleted(bucket, "The vault then deletes them, and they", clearedAt),
  ];
}

const softDeleteMs = (bucket: BucketResource | undefined): number =>
  1000 * Number(bucket?.softDeletePolicy?.retentionDurationSeconds ?? DEFAULT_SOFT_DELETE_SECONDS);

/** @param bucket Undefined if its settings may not be read. */
function softDeleted(bucket: BucketResource | undefined, what: string, deletedAt: number): Lingering[] {
  const assumed = bucket ? "" : " (by default; the bucket's own settings could not be read)";
  const until = isoTime(deletedAt + softDeleteMs(bucket));
  return softDeleteMs(bucket) > 0 ? [{ kind: "softDelete", what: `${what} stay in soft delete${assumed}`, until }] : [];
}

function oldVersions(bucket: BucketResource | undefined, what: string, now: number): Lingering[] {
  if (!bucket?.versioning?.enabled) return [];
  const days = (bucket.lifecycle?.rule ?? []).flatMap(({ action, condition }) => {
    const { daysSinceNoncurrentTime, isLive, ...others } = condition;
    const isForAll = action.type === "Delete" && !isLive && Object.keys(others).length === 0;
    return isForAll && daysSinceNoncurrentTime !== undefined ? Number(daysSinceNoncurrentTime) : [];
  });
  const until = days.length > 0 ? isoTime(now + Math.min(...days) * DAY_MS + softDeleteMs(bucket)) : undefined;
  return [{ kind: "oldVersions", what: `${what} may have noncurrent versions`, until }];
}
