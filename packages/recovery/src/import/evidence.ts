// Whether files found in a bucket are a whole export. Cloud Storage writes each object whole or not at all, so the
// files of a failed job look sound one by one: only their number, and the job's end, tell.
import {
  type BackupRecord,
  backupIdOf,
  countedFiles,
  exportDamage,
  type FileSet,
  fileSetsOf,
  firstDamage,
  HOUR_MS,
  isoTime,
  type StoredFiles,
} from "@bqbm/core";
import { type DiscoveredExport, foundFolderOf } from "./discover.ts";

/** `unproven`: nothing shows that it is partial, and nothing that it is whole. */
export type Completeness =
  { kind: "whole" | "unproven"; files: NonNullable<FileSet["files"]> } | { kind: "partial"; reason: string };

/** The last job that wrote to a folder. */
export type ExportJob =
  { state: "running" } | { state: "failed"; message: string } | { state: "done"; files: FileSet["files"] };

export const newestTime = (files: StoredFiles): number =>
  [...files.values()].reduce((newest, file) => Math.max(newest, Date.parse(file.timeCreated)), 0);

/**
 * Judges an export by the original tool, which wrote no manifest.
 * @param isInState True when the original's state names the folder, which it did only once the job had succeeded.
 */
export function judgeOriginal(found: DiscoveredExport, job: ExportJob | undefined, isInState: boolean): Completeness {
  if (job?.state === "running") return { kind: "partial", reason: "Its job is still running." };
  if (job?.state === "failed") return { kind: "partial", reason: `Its job failed: ${job.message}` };
  const files = job?.files ?? { count: found.files.size, finishedAt: isoTime(newestTime(found.files)) };
  const damage = exportDamage({ folder: foundFolderOf(found), files }, found.files);
  if (damage) return { kind: "partial", reason: job ? `${damage}.` : "There is a gap in the numbers of its files." };
  if (files.count === 0) return { kind: "partial", reason: "It has no numbered files." };
  return { kind: job?.files || isInState ? "whole" : "unproven", files };
}

/** A manifest's record with its folders where they are now, or undefined if it does not describe its own folder. */
export function relocated(record: BackupRecord, { root, tail }: DiscoveredExport): BackupRecord | undefined {
  const { place } = record;
  if (place.method !== "export" || (place.partitionCount ?? 0) !== (record.partitions?.length ?? 0)) return undefined;
  const ending = `${tail}${place.options.format}/`;
  const oldRoot = place.folder.slice(0, -ending.length);
  if (!place.folder.endsWith(ending) || fileSetsOf(record).some(({ folder }) => !folder.startsWith(oldRoot)))
    return undefined;
  const move = <Set extends FileSet>(set: Set): Set => ({ ...set, folder: root + set.folder.slice(oldRoot.length) });
  return { ...record, id: backupIdOf(move(place)), place: move(place), partitions: record.partitions?.map(move) };
}

/**
 * Judges an export by its manifest. Files that are all newer than their job, under a manifest that is about as new,
 * are a copy of the bucket: they can be counted, but their times say nothing.
 */
export function judgeManifested(
  record: BackupRecord,
  found: DiscoveredExport,
  stored: StoredFiles,
  hasMoved: boolean,
): { kind: Completeness["kind"]; reason?: string } {
  const sets = fileSetsOf(record);
  const damage = firstDamage(sets, stored);
  if (!damage) return { kind: "whole" };
  const isRewritten = (set: FileSet): boolean =>
    countedFiles(set).every((uri) => (stored.get(uri)?.timeCreated ?? "") > (set.files?.finishedAt ?? ""));
  const manifestTime = Date.parse(found.manifest?.timeCreated ?? "");
  const endTime = Math.max(...sets.map(({ files }) => Date.parse(files?.finishedAt ?? "")));
  const isCopy = sets.every(isRewritten) && (hasMoved || manifestTime > endTime + HOUR_MS);
  return isCopy ? { kind: "unproven" } : { kind: "partial", reason: `${damage}.` };
}
