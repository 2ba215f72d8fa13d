import { type BackupSummary, fileSetsOf, hasExpired, messageOf, parseGcsUri, type StoredFiles } from "@bqbm/core";
import { listExportFiles } from "@bqbm/gcp";
import type { AuditContext } from "../audit-context.ts";
import { hasAgedOut, type Integrity, judgeExport, judgeSnapshot, type LifecycleRule } from "./integrity.ts";

export interface Inspection extends Integrity {
  /** The listing that showed an export to be whole, if some of its files have no seal yet. */
  toSeal?: StoredFiles;
}

/** Looks at backups where they are stored. It changes nothing. */
export class Inspector {
  private readonly lifecycles = new Map<string, Promise<LifecycleRule[]>>();

  constructor(private readonly context: AuditContext) {}

  /** @returns undefined when the backup's record has been deleted meanwhile. */
  inspect(backup: BackupSummary): Promise<Inspection | undefined> {
    return this.look(backup).catch((error: unknown) => ({ outcome: "unchecked", reason: messageOf(error) }));
  }

  private async look(backup: BackupSummary): Promise<Inspection | undefined> {
    const { cloud, catalog, now } = this.context;
    const { place } = backup;
    if (place.method === "snapshot") {
      if (hasExpired(backup, now())) return { outcome: "expired" };
      return judgeSnapshot(backup, place, await cloud.tables.findTable(place.table), now());
    }
    const record = place.partitionCount === undefined ? backup : (await catalog.read(backup))?.value;
    if (!record) return undefined;
    const sets = fileSetsOf(record);
    const stored = await listExportFiles(cloud.storage, sets);
    const verdict = judgeExport(sets, stored);
    if (verdict.outcome !== "lost")
      return { ...verdict, toSeal: sets.some(({ files }) => !files?.seal) ? stored : undefined };
    const isAged = hasAgedOut(sets, stored, await this.lifecycleOf(parseGcsUri(place.folder).bucket), now());
    return isAged ? { outcome: "agedOut", reason: "Its bucket's lifecycle rule has deleted its files." } : verdict;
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
