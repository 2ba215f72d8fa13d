import {
  type BackupSummary,
  type FileSet,
  fileSetsOf,
  groupBy,
  hasExpired,
  messageOf,
  parseGcsUri,
  placeName,
  type SnapshotPlace,
  type StoredFiles,
} from "@bqbm/core";
import { TablesApi } from "@bqbm/gcp";
import pLimit from "p-limit";
import { type AuditContext, CALLS_AT_ONCE } from "../audit-context.ts";
import { bigQueryOf } from "../restore/context.ts";
import {
  hasAgedOut,
  type Integrity,
  judgeExport,
  judgeSnapshot,
  type LifecycleRule,
  numberedFiles,
} from "./integrity.ts";
import type { SnapshotListings } from "./snapshot-listings.ts";

export interface Inspection extends Integrity {
  /** The listing that showed an export to be whole, if some of its files have no seal yet. */
  toSeal?: StoredFiles;
  /** It is lost only because a drill could not restore it, so another drill may try. */
  isIntact?: boolean;
}

/** The file sets whose records and listings are in memory at once. */
const SETS_AT_ONCE = 20_000;

const unchecked = (error: unknown): Inspection => ({ outcome: "unchecked", reason: messageOf(error) });

/** Looks at backups where they are stored. It changes nothing. */
export class Inspector {
  private readonly lifecycles = new Map<string, Promise<LifecycleRule[]>>();
  private readonly limit = pLimit(CALLS_AT_ONCE);

  /** @param snapshots With these, a snapshot is looked up only if its dataset's listing does not show it. */
  constructor(
    private readonly context: AuditContext,
    private readonly snapshots?: SnapshotListings,
  ) {}

  /** @returns undefined when the backup's record has been deleted meanwhile. */
  async inspect(backup: BackupSummary): Promise<Inspection | undefined> {
    return (await this.inspectAll([backup])).get(backup);
  }

  /** Exports that lie close share their listings. A backup whose record has been deleted meanwhile is left out. */
  async inspectAll(backups: BackupSummary[]): Promise<Map<BackupSummary, Inspection>> {
    const found = new Map<BackupSummary, Inspection>();
    let sets = 0;
    const batches = groupBy(backups, ({ place }) => {
      if (place.method !== "export") return undefined;
      sets += place.partitionCount ?? 1;
      return `${parseGcsUri(place.folder).bucket} ${Math.floor(sets / SETS_AT_ONCE)}`;
    });
    const snapshots = backups.map(async (backup) => {
      const { place } = backup;
      if (place.method === "snapshot") found.set(backup, await this.lookAtSnapshot(backup, place).catch(unchecked));
    });
    for (const batch of batches.values()) {
      await this.lookAtExports(batch, found).catch((error: unknown) => {
        for (const backup of batch) found.set(backup, unchecked(error));
      });
    }
    await Promise.all(snapshots);
    return found;
  }

  private async lookAtSnapshot(backup: BackupSummary, place: SnapshotPlace): Promise<Inspection> {
    const { now } = this.context;
    if (hasExpired(backup, now())) return { outcome: "expired" };
    if (!backup.lost && (await this.snapshots?.shows(backup))) return { outcome: "whole" };
    const tables = new TablesApi(bigQueryOf(this.context));
    return judgeSnapshot(backup, place, await this.limit(() => tables.findTable(place.table)), now());
  }

  /** Only an incremental export's record has to be read, for its list of partitions. */
  private async lookAtExports(backups: BackupSummary[], found: Map<BackupSummary, Inspection>): Promise<void> {
    const { catalog, now } = this.context;
    const exports = new Map<BackupSummary, FileSet[]>();
    const read = async (backup: BackupSummary): Promise<void> => {
      const isIncremental = backup.place.method === "export" && backup.place.partitionCount !== undefined;
      const record = isIncremental ? (await this.limit(() => catalog.read(backup)))?.value : backup;
      if (record) exports.set(backup, fileSetsOf(record));
    };
    await Promise.all(backups.map((backup) => read(backup).catch((error) => found.set(backup, unchecked(error)))));
    const stored = await catalog.storedFiles([...exports.values()].flat());
    const numbered = numberedFiles(stored);

    for (const [backup, sets] of exports) {
      const verdict = judgeExport(sets, stored, numbered);
      const isLost = verdict.outcome === "lost";
      const rules = isLost ? await this.lifecycleOf(parseGcsUri(placeName(backup.place)).bucket) : [];
      const toSeal = !isLost && sets.some(({ files }) => !files?.seal) ? stored : undefined;
      const isAged = isLost && hasAgedOut(sets, stored, rules, now());
      const aged: Inspection = { outcome: "agedOut", reason: "Its bucket's lifecycle rule has deleted its files." };
      found.set(backup, isAged ? aged : { ...verdict, toSeal });
    }
  }

  /** The rules only explain a loss, so one that cannot be read explains nothing. */
  private lifecycleOf(bucket: string): Promise<LifecycleRule[]> {
    const rules =
      this.lifecycles.get(bucket) ??
      this.context.cloud.storage.findBucket(bucket).then(
        (found) => found?.lifecycle?.rule ?? [],
        () => [],
      );
    this.lifecycles.set(bucket, rules);
    return rules;
  }
}
