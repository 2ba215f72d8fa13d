import { z } from "zod";
import { nextFireTime } from "../cron/next.ts";
import { runIdSchema, runTimeOf } from "../ids.ts";
import { isHalved } from "../loss/shrinkage.ts";
import type { Method } from "../policy/policy.ts";
import { isoTime, isoTimeSchema } from "../time.ts";
import { type BackupSummary, placeExpiry, placeUri, type UnchangedUntil, unchangedUntilSchema } from "./record.ts";

const failureSchema = z.object({ runId: runIdSchema, reason: z.string(), message: z.string() });
export type Failure = z.infer<typeof failureSchema>;

export const methodStateSchema = z.object({
  /** The run time of the last finished backup. */
  lastBackupAt: isoTimeSchema.optional(),
  uri: z.string().optional(),
  /** From its catalog record. A backup by the original tool has none. */
  backup: z
    .object({
      id: z.string(),
      instant: isoTimeSchema,
      expiresAt: isoTimeSchema.optional(),
      rows: z.string().optional(),
      /** The most rows of an earlier backup since the table was last halved, where that is more than it has. */
      mostRows: z.string().optional(),
      /** Of an export in one set of files, so that a listing can show that they are there. */
      fileCount: z.number().int().optional(),
      fingerprint: z.string().optional(),
      unchangedUntil: unchangedUntilSchema.optional(),
    })
    .optional(),
  /** Set when the run of `lastBackupAt` took no backup, because the one before still stands. */
  isUnchanged: z.boolean().optional(),
  /** When its last backup was erased. */
  erasedAt: isoTimeSchema.optional(),
  /** With `attempt`, names the next scheduled job. Either moves only once that job is recorded or has failed. */
  head: z.string(),
  attempt: z.number().int().nonnegative(),
  /** The newest failure since the last backup. */
  failure: failureSchema.optional(),
});
export type MethodState = z.infer<typeof methodStateSchema>;

export const appliedPolicySchema = z.object({
  source: z.enum(["MANUAL", "SYSTEM"]),
  fields: z.record(z.string(), z.string()),
  /** The generation of the table's policy file, when that file is known to hold just this policy. */
  generation: z.string().optional(),
});
export type AppliedPolicy = z.infer<typeof appliedPolicySchema>;

/** What is remembered of a table between runs. Each method has its own clock. */
export const tableStateSchema = z.object({
  snapshot: methodStateSchema.optional(),
  export: methodStateSchema.optional(),
  policy: appliedPolicySchema.optional(),
});
export type TableState = z.infer<typeof tableStateSchema>;

/** Which scheduled job of a table and method is meant. A forced run stands outside this sequence. */
export const turnSchema = methodStateSchema.pick({ head: true, attempt: true });
export type Turn = z.infer<typeof turnSchema>;

export const methodState = (state: TableState, method: Method): MethodState =>
  state[method] ?? { head: "first", attempt: 0 };

export const lastBackupTime = ({ lastBackupAt }: MethodState): number => (lastBackupAt ? Date.parse(lastBackupAt) : 0);

export type DueVerdict = { due: true; reason: "first-backup" | "schedule" } | { due: false; next: Date };

/** A table is due when its schedule has fired since its last backup, or it has never had one. */
export function isDue(cron: string, { lastBackupAt }: Partial<MethodState>, runTime: number): DueVerdict {
  if (!lastBackupAt) return { due: true, reason: "first-backup" };
  const next = nextFireTime(cron, new Date(lastBackupAt));
  // Spring gives up on a very rare schedule from some starting points. Waiting for ever would be the worse mistake.
  return next && next.getTime() > runTime ? { due: false, next } : { due: true, reason: "schedule" };
}

/** The failure of this run or a later one. Trying again is then left to the next heartbeat. */
export function failureSince({ failure }: MethodState, runId: string): Failure | undefined {
  return failure && runTimeOf(failure.runId) >= runTimeOf(runId) ? failure : undefined;
}

/** Its last backup has half the rows of an earlier one, or fewer. The records tell whether that is a loss. */
export const hasShrunk = ({ backup }: MethodState): boolean =>
  backup?.rows !== undefined && isHalved(BigInt(backup.mostRows ?? 0), BigInt(backup.rows));

/** What the next backup's rows are compared with, so that a loss in small steps shows too. */
export const rowsToKeepUp = (state: MethodState): bigint =>
  BigInt((hasShrunk(state) ? undefined : state.backup?.mostRows) ?? state.backup?.rows ?? 0);

/** Adds a finished backup, unless a newer one is known. It can be applied twice, or out of order. */
export function withBackup(current: MethodState, backup: BackupSummary, turn?: Turn): MethodState {
  const runTime = runTimeOf(backup.runId);
  const next = { ...current };
  if (turn?.head === current.head && backup.head) Object.assign(next, { head: backup.head, attempt: 0 });
  if (next.failure && runTimeOf(next.failure.runId) <= runTime) next.failure = undefined;
  if (runTime <= lastBackupTime(current)) return next;
  const most = rowsToKeepUp(current);
  return {
    ...next,
    lastBackupAt: isoTime(runTime),
    uri: placeUri(backup.place),
    backup: { ...noteOf(backup), mostRows: most > BigInt(backup.rows ?? 0) ? String(most) : undefined },
    isUnchanged: undefined,
    erasedAt: undefined,
  };
}

function noteOf({ id, instant, place, rows, fingerprint }: BackupSummary): NonNullable<MethodState["backup"]> {
  return {
    id,
    instant,
    expiresAt: placeExpiry(place),
    rows,
    fileCount: place.method === "export" && place.partitionCount === undefined ? place.files?.count : undefined,
    fingerprint: fingerprint?.table,
  };
}

/** Takes in what has changed in the last backup's record: its expiry, and the runs that it stands for. */
export function withRenewal(current: MethodState, backup: BackupSummary): MethodState {
  if (current.backup?.id !== backup.id) return current;
  const renewed = { ...current, backup: { ...current.backup, ...noteOf(backup) } };
  return backup.unchangedUntil ? withUnchanged(renewed, backup.unchangedUntil) : renewed;
}

/** Notes that a run found the last backup still current. An earlier run's finding changes nothing. */
export function withUnchanged(current: MethodState, until: UnchangedUntil): MethodState {
  const runTime = runTimeOf(until.runId);
  if (!current.backup || runTime < lastBackupTime(current)) return current;
  const failure = current.failure && runTimeOf(current.failure.runId) > runTime ? current.failure : undefined;
  return {
    ...current,
    lastBackupAt: isoTime(runTime),
    isUnchanged: true,
    failure,
    backup: { ...current.backup, unchangedUntil: until },
  };
}

/** Makes a table due again if its last backup is this one. The turn stays: its next job id is still unused. */
export function withoutBackup(state: TableState, { id, place }: BackupSummary): TableState {
  const { backup, uri, head, attempt, failure } = methodState(state, place.method);
  const isLast = backup ? backup.id === id : uri === placeUri(place);
  return isLast ? { ...state, [place.method]: { head, attempt, failure } } : state;
}

/** Notes a failure. @param spent The turn whose job failed, so that the next try gets a new job id. */
export function withFailure(current: MethodState, failure: Failure, spent?: Turn): MethodState {
  const attempt = spent?.head === current.head ? Math.max(current.attempt, spent.attempt + 1) : current.attempt;
  const isNews = runTimeOf(failure.runId) > lastBackupTime(current) && !failureSince(current, failure.runId);
  return { ...current, attempt, failure: isNews ? failure : current.failure };
}

/** Notes the policy that a run applied, unless a later run has left its own. */
export function withPolicy(state: TableState, policy: AppliedPolicy, runId: string): TableState {
  const runTimes = [state.snapshot, state.export].map((method) =>
    method ? Math.max(lastBackupTime(method), method.failure ? runTimeOf(method.failure.runId) : 0) : 0,
  );
  if (state.policy && Math.max(...runTimes) > runTimeOf(runId)) return state;
  const isSame =
    JSON.stringify([policy.source, policy.fields]) === JSON.stringify([state.policy?.source, state.policy?.fields]);
  const generation = policy.generation ?? (isSame ? state.policy?.generation : undefined);
  return { ...state, policy: { source: policy.source, fields: policy.fields, generation } };
}

/** The state that a table's catalog records imply. */
export function stateFromCatalog(backups: BackupSummary[]): TableState {
  const state: TableState = {};
  for (const backup of backups.toSorted((a, b) => runTimeOf(a.runId) - runTimeOf(b.runId))) {
    const current = methodState(state, backup.place.method);
    // A forced backup has no head, and the record that had the last one may have been pruned.
    const head = backup.head ?? `after-${backup.id}`;
    state[backup.place.method] = backup.lost
      ? { head, attempt: 0 }
      : { ...withRenewal(withBackup(current, backup), backup), head };
  }
  return state;
}
