import { type StoredFiles, sealOf } from "./damage.ts";
import type { BackupRecord, FileSet } from "./record.ts";

/** What can happen to a backup once it is recorded. A key that is left out stays as it is, and `undefined` removes it. */
export interface BackupChange
  extends Partial<Pick<BackupRecord, "hold" | "accepted" | "lost" | "unchangedUntil" | "laterRowPolicies">> {
  /** Of a snapshot. */
  expiresAt?: string;
  /** The files of an export that has been found whole. Seals that it has already stay. */
  seal?: StoredFiles;
  /** A whole record is no change. */
  id?: never;
}

/** The only way in which a record changes, so all else in it is as it was first written. */
export function withChange(record: BackupRecord, change: BackupChange): BackupRecord {
  const { place } = record;
  const { hold, accepted, lost, unchangedUntil, laterRowPolicies } = { ...record, ...change };
  const next = {
    ...record,
    hold,
    accepted,
    lost: record.lost?.isPruned ? record.lost : lost,
    unchangedUntil,
    laterRowPolicies,
  };
  if (place.method === "export") return change.seal ? withSeals(next, change.seal) : next;
  return "expiresAt" in change ? { ...next, place: { ...place, expiresAt: change.expiresAt } } : next;
}

/** Notes the sizes and checksums of a whole export's files, where that has not been done. */
export function withSeals(record: BackupRecord, stored: StoredFiles): BackupRecord {
  const sealed = <Set extends FileSet>(set: Set): Set =>
    set.files && !set.files.seal ? { ...set, files: { ...set.files, seal: sealOf(set, stored) } } : set;
  if (record.place.method !== "export") return record;
  return record.partitions
    ? { ...record, partitions: record.partitions.map(sealed) }
    : { ...record, place: sealed(record.place) };
}
