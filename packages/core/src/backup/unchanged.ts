import type { Column } from "../definition.ts";
import { digest, runTimeOf } from "../ids.ts";
import type { Method, Policy } from "../policy/policy.ts";
import { DAY_MS } from "../time.ts";
import type { BackupSummary, Contents, Fingerprint, UnchangedUntil } from "./record.ts";

/** What BigQuery says of a table's age. */
export interface SourceTimes {
  createdAt: number;
  modifiedAt: number;
}

export function destinationOf(policy: Policy, method: Method): unknown {
  return method === "snapshot"
    ? [policy.storageProject, policy.snapshot?.dataset]
    : [policy.export, policy.incremental];
}

/** A column without what its files do not hold. A restore takes that from the newest record. */
function asStored({ description: _description, policyTags: _policyTags, ...column }: Column): Column {
  return column.fields ? { ...column, fields: (column.fields as Column[]).map(asStored) } : column;
}

/**
 * Digests of all that must be the same for a later backup to stand on this one. The modification time alone is not
 * enough: it can stay, or move backwards, when rows are deleted or streamed.
 */
export function fingerprintOf(
  policy: Policy,
  method: Method,
  { createdAt, modifiedAt }: SourceTimes,
  contents: Contents,
): Fingerprint {
  const { rows, bytes, exact, bufferedRows, definition, rowPolicies } = contents;
  const destination = destinationOf(policy, method);
  const isSettled = exact && bufferedRows === undefined;
  const { schema, timePartitioning, rangePartitioning } = definition;
  const layout = [
    { ...schema, fields: schema.fields.map(asStored) },
    timePartitioning?.type,
    timePartitioning?.field,
    rangePartitioning,
  ];
  return {
    table: isSettled
      ? digest([destination, createdAt, modifiedAt, rows, bytes, definition, rowPolicies], 24)
      : undefined,
    partitions: method === "export" && policy.incremental ? digest([destination, createdAt, layout], 24) : undefined,
  };
}

/** Whether a due backup may be skipped, provided that the last one turns out to exist. */
export function maySkipBackup(
  last: BackupSummary,
  fingerprint: Fingerprint | undefined,
  policy: Policy,
  runId: string,
): boolean {
  if (
    !policy.onlyIfChanged ||
    last.lost ||
    fingerprint?.table === undefined ||
    fingerprint.table !== last.fingerprint?.table
  )
    return false;
  return runTimeOf(runId) - runTimeOf(last.runId) < policy.onlyIfChanged.maxAgeDays * DAY_MS;
}

/** What a run's finding that a backup is still current adds to it: nothing, if a later run has found so. */
export function laterFinding(backup: BackupSummary, until: UnchangedUntil): Pick<BackupSummary, "unchangedUntil"> {
  return runTimeOf(until.runId) > runTimeOf((backup.unchangedUntil ?? backup).runId) ? { unchangedUntil: until } : {};
}

/**
 * The expiry that a snapshot needs if its table stays unchanged for as long as the policy allows. It gets this at the
 * first skip, so that later ones need not touch it, and gives the rest back when the table changes.
 */
export function expiryInAdvance(instant: string, { offsetDays, onlyIfChanged, snapshot }: Policy): number {
  return (
    Date.parse(instant) +
    Math.round((offsetDays + (onlyIfChanged?.maxAgeDays ?? 0) + (snapshot?.expirationDays ?? 0)) * DAY_MS)
  );
}

/** Says so when a backup holds none, or under half, of the rows of the one before: an accident looks like that. */
export function shrinkage(before: string | undefined, after: string | undefined): string | undefined {
  if (before === undefined || after === undefined || BigInt(after) * 2n >= BigInt(before)) return undefined;
  return `${after === "0" ? "is empty" : `holds ${after} rows`}, and the one before held ${before}`;
}
