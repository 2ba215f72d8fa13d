import {
  type BackupSummary,
  countedFiles,
  DAY_MS,
  type FileSet,
  firstDamage,
  formatName,
  groupBy,
  hasExpired,
  isoTime,
  parseGcsUri,
  type SnapshotPlace,
  type StoredFiles,
  timeText,
} from "@bqbm/core";
import type { TableResource } from "@bqbm/gcp";

/**
 * `strayFiles`: whole, but with numbered files that its job did not write. `agedOut`: deleted by its bucket's lifecycle
 * rule. `unchecked`: a call failed, so nothing is known.
 */
export const OUTCOMES = ["lost", "unchecked", "strayFiles", "agedOut", "expired", "whole"] as const;
export type IntegrityOutcome = (typeof OUTCOMES)[number];

export interface Integrity {
  outcome: IntegrityOutcome;
  reason?: string;
}

export const isGone = ({ outcome }: Integrity): boolean => outcome === "lost" || outcome === "agedOut";
export const isWhole = ({ outcome }: Integrity): boolean => outcome === "whole" || outcome === "strayFiles";

/** @param found What BigQuery has under the snapshot's name. Undefined only after a definite "not found". */
export function judgeSnapshot(
  { instant, rows }: BackupSummary,
  place: SnapshotPlace,
  found: TableResource | undefined,
  now: number,
): Integrity {
  const lost = (why: string): Integrity => ({ outcome: "lost", reason: `${formatName(place.table)} ${why}.` });
  if (!found) return hasExpired({ place }, now) ? { outcome: "expired" } : lost("has been deleted");
  const { snapshotTime } = found.snapshotDefinition ?? {};
  if (!snapshotTime) return lost(`has been replaced by a table of type ${found.type}`);
  const takenAt = isoTime(Date.parse(snapshotTime));
  if (takenAt !== instant) return lost(`has been replaced by a snapshot of ${timeText(takenAt)}`);
  if (rows !== undefined && found.numRows !== rows) return lost(`has ${found.numRows} rows, and had ${rows}`);
  return { outcome: "whole" };
}

/** The addresses of the numbered files in each folder. */
export const numberedFiles = (stored: StoredFiles): ReadonlyMap<string, string[]> =>
  groupBy(stored.keys(), (uri) => /^(.*\/)\d{12}$/s.exec(uri)?.[1]);

export function judgeExport(sets: FileSet[], stored: StoredFiles, numbered: ReadonlyMap<string, string[]>): Integrity {
  const damage = firstDamage(sets, stored);
  if (damage) return { outcome: "lost", reason: `${damage}.` };
  if (sets.some(({ files }) => !files)) return { outcome: "unchecked", reason: "Its record has no count of files." };
  const counted = new Set(sets.flatMap(countedFiles));
  const stray = sets.flatMap(({ folder }) => numbered.get(folder) ?? []).find((uri) => !counted.has(uri));
  if (!stray) return { outcome: "whole" };
  const reason = `The export did not write ${stray}. A restore leaves it out, but a wildcard would not. Delete it.`;
  return { outcome: "strayFiles", reason };
}

export interface LifecycleRule {
  action?: { type?: string };
  condition?: { age?: number; matchesPrefix?: string[] };
}

/** True when each missing file is old enough for one of the bucket's rules to have deleted it. */
export function hasAgedOut(sets: FileSet[], stored: StoredFiles, rules: LifecycleRule[], now: number): boolean {
  const isDeletedBy = ({ action, condition = {} }: LifecycleRule, { folder, files }: FileSet): boolean => {
    const { age, matchesPrefix = [""], ...others } = condition;
    // Files are written before their job ends, and so reach the age before it does.
    const isOld = age !== undefined && Date.parse(files?.finishedAt ?? "") + Math.max(age - 0.25, 0) * DAY_MS <= now;
    const isMatched = matchesPrefix.some((prefix) => parseGcsUri(folder).path.startsWith(prefix));
    return action?.type === "Delete" && isOld && isMatched && Object.keys(others).length === 0;
  };
  const incomplete = sets.filter((set) => countedFiles(set).some((uri) => !stored.has(uri)));
  return incomplete.length > 0 && incomplete.every((set) => rules.some((rule) => isDeletedBy(rule, set)));
}
