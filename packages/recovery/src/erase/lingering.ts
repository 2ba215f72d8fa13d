// What Google Cloud keeps for a while after an erasure, whatever we do.
import { DAY_MS, formatName, isoTime, type NameScope, parseGcsUri } from "@bqbm/core";
import { type BucketResource, unlessStatus } from "@bqbm/gcp";
import { lockedCopies, type RepositoryContext, vaultOf } from "@bqbm/repository";
import type { DoomedCopy, StoredVersion } from "./strays.ts";

/** The longest time travel, and the fail-safe period that follows it. */
const TIME_TRAVEL_MS = 7 * DAY_MS;
const FAIL_SAFE_MS = 7 * DAY_MS;
const DEFAULT_SOFT_DELETE_SECONDS = 7 * 86_400;

export interface Lingering {
  kind: "lockedCopies" | "softDelete" | "oldVersions" | "timeTravel" | "failSafe" | "laterBackups" | "definitions";
  what: string;
  /** Absent where it stays until somebody deletes it. */
  until?: string;
}

interface Erasure {
  scope: NameScope;
  copies: DoomedCopy[];
  definitions: StoredVersion[];
  before: string;
  at: string;
}

export async function findLingering(
  { cloud, settings, now }: RepositoryContext,
  { scope, copies, definitions, before, at }: Erasure,
): Promise<Lingering[]> {
  const from = (ms: number): string => isoTime(now() + ms);
  const lingering = await lingeringInVault({ cloud, settings }, scope, before);
  const uris = [
    ...copies.flatMap((copy) => (copy.kind === "export" ? copy.folder : [])),
    ...definitions.flatMap(({ copy }) => copy ?? []),
  ];
  const holders = new Map(uris.map((uri) => [parseGcsUri(uri).bucket, "deleted files"]));
  if (definitions.length > 0 || copies.some(({ record }) => record))
    holders.set(settings.buckets.catalog, "deleted records and definitions, which hold no rows,");
  for (const [name, what] of holders) {
    const bucket = await unlessStatus(403, cloud.storage.findBucket(name));
    lingering.push(...lingeringIn(bucket, `The ${what} in gs://${name}`, now()));
  }
  const snapshots = copies.some(({ kind }) => kind !== "export") ? "the deleted snapshots, and " : "";
  const history = `${snapshots}the past rows of ${formatName(scope)} itself`;
  lingering.push(
    { kind: "timeTravel", what: `BigQuery's time travel may keep ${history}`, until: from(TIME_TRAVEL_MS) },
    {
      kind: "failSafe",
      what: "Google's support can then recover them from fail-safe storage",
      until: from(TIME_TRAVEL_MS + FAIL_SAFE_MS),
    },
  );
  if (before < at) {
    const what = "Later backups stay whole, with any partition files that they share with the erased ones";
    lingering.push({ kind: "laterBackups", what });
  }
  if (scope.table !== undefined) {
    const what = "The dataset's stored definitions still have these tables' names and grants, and no rows";
    lingering.push({ kind: "definitions", what });
  }
  return lingering;
}

async function lingeringInVault(
  context: Pick<RepositoryContext, "cloud" | "settings">,
  scope: NameScope,
  before: string,
): Promise<Lingering[]> {
  const vault = vaultOf(context);
  if (!vault) return [];
  const locks = (await unlessStatus(403, lockedCopies(vault, scope)))?.flatMap(({ instant, lockedUntil }) =>
    instant < before ? lockedUntil : [],
  );
  const where = `The vault gs://${vault.bucket}`;
  if (!locks) return [{ kind: "lockedCopies", what: `${where} could not be read, and may have locked copies` }];
  const what = `${where} has ${locks.length === 1 ? "1 copy" : `${locks.length} copies`}, barred from restores but locked`;
  return locks.length > 0 ? [{ kind: "lockedCopies", what, until: locks.sort().at(-1) }] : [];
}

/** @param bucket Undefined if its settings may not be read. */
function lingeringIn(bucket: BucketResource | undefined, what: string, now: number): Lingering[] {
  const softMs = 1000 * Number(bucket?.softDeletePolicy?.retentionDurationSeconds ?? DEFAULT_SOFT_DELETE_SECONDS);
  const assumed = bucket ? "" : " (by default; the bucket's own settings could not be read)";
  const soft: Lingering = {
    kind: "softDelete",
    what: `${what} stay in soft delete${assumed}`,
    until: isoTime(now + softMs),
  };
  const lingering = softMs > 0 ? [soft] : [];
  if (!bucket?.versioning?.enabled) return lingering;
  const days = (bucket.lifecycle?.rule ?? []).flatMap(({ action, condition }) => {
    const { daysSinceNoncurrentTime, isLive, ...others } = condition;
    const isForAll = action.type === "Delete" && !isLive && Object.keys(others).length === 0;
    return isForAll && daysSinceNoncurrentTime !== undefined ? Number(daysSinceNoncurrentTime) : [];
  });
  const until = days.length > 0 ? isoTime(now + Math.min(...days) * DAY_MS + softMs) : undefined;
  return [...lingering, { kind: "oldVersions", what: `${what} may have noncurrent versions`, until }];
}
