import {
  type BackupSummary,
  type CompiledScope,
  DAY_MS,
  HOUR_MS,
  isDue,
  isoTime,
  type Method,
  type MethodState,
  mayBePartial,
  nextFireTime,
  type Policy,
  placeExpiry,
  runTimeOf,
  timeText,
} from "@bqbm/core";

/** Worst first. */
export const METHOD_STATUSES = ["failing", "neverBackedUp", "expired", "overdue", "protected", "erased"] as const;
type MethodStatus = (typeof METHOD_STATUSES)[number];

/** How long a run may take before the tables that it has not reached count as overdue. */
const RUN_ALLOWANCE_MS = HOUR_MS;
/** A scheduler that is slower than this does not excuse a missed backup. */
const LONGEST_WAIT_MS = DAY_MS;

/** A scheduler: its unix cron, and what it covers. */
export interface Heartbeat {
  cron: string;
  scope: CompiledScope;
}

export interface LastBackup {
  /** Absent for a backup that only the original tool's state tells of. */
  id?: string;
  /** The run from which the schedule counts. */
  runAt: string;
  /** The latest moment whose rows it is known to hold. */
  instant: string;
  expiresAt?: string;
  /** That run took no backup, because the table was as the one before had it. */
  isUnchanged?: boolean;
}

/** What the catalog says of one table and method. */
export interface Recorded {
  /** The newest that can be restored, or else the newest that has expired. */
  last?: LastBackup;
  /** Why a backup that was newer than that is gone. */
  lostCause?: string;
}

export interface MethodFacts {
  method: Method;
  policy: Policy;
  state: MethodState;
  /** Looked up only where state is not enough. */
  recorded?: Recorded;
  /** The unix cron of each scheduler that covers the table. */
  heartbeats: string[];
  now: number;
}

export interface MethodVerdict {
  method: Method;
  status: MethodStatus;
  reason: string;
  /** The instant of the newest backup that can be restored. */
  recoveryPoint?: string;
  isUnchanged?: boolean;
}

export const isLiving = (backup: LastBackup | undefined, now: number): boolean =>
  backup !== undefined && (backup.expiresAt === undefined || Date.parse(backup.expiresAt) > now);

export function lastInState({
  method,
  policy,
  state,
}: Pick<MethodFacts, "method" | "policy" | "state">): LastBackup | undefined {
  const { lastBackupAt: runAt, backup, isUnchanged } = state;
  if (!runAt) return undefined;
  const readAt = (): string => isoTime(Date.parse(runAt) - policy.offsetDays * DAY_MS);
  if (backup) {
    const instant = isUnchanged && readAt() > backup.instant ? readAt() : backup.instant;
    return { id: backup.id, runAt, instant, expiresAt: backup.expiresAt, isUnchanged };
  }
  // The original keeps neither instant nor expiry, so they are worked out from today's policy.
  const days = method === "snapshot" ? policy.snapshot?.expirationDays : undefined;
  const expiresAt = days === undefined ? undefined : isoTime(Date.parse(runAt) + Math.round(days * DAY_MS));
  return { runAt, instant: readAt(), expiresAt };
}

/** Takes in one more record of a method. They must come oldest first. */
export function withRecord(recorded: Recorded, backup: BackupSummary, now: number): Recorded {
  if (backup.lost) return { ...recorded, lostCause: backup.lost.cause };
  if (mayBePartial(backup)) return recorded;
  const { id, place } = backup;
  const { runId, instant } = backup.unchangedUntil ?? backup;
  const expiresAt = placeExpiry(place);
  const last = { id, runAt: isoTime(runTimeOf(runId)), instant, expiresAt, isUnchanged: backup.unchangedUntil && true };
  return isLiving(recorded.last, now) && !isLiving(last, now) ? recorded : { last };
}

/** The catalog outranks state, except for a backup by the original tool that has not been imported. */
function lastBackup(facts: MethodFacts): LastBackup | undefined {
  const { recorded, now } = facts;
  const remembered = lastInState(facts);
  if (!recorded) return remembered;
  if (!isLiving(remembered, now)) return recorded.last ?? remembered;
  return remembered?.id ? recorded.last : remembered;
}

/** Unix cron fires when either day field matches; Spring's only when both do. */
function nextHeartbeat(cron: string, from: number): number {
  const [minute, hour, day = "*", month, weekday = "*"] = cron.split(" ");
  const isEither = !day.startsWith("*") && !weekday.startsWith("*");
  const days = isEither ? [`${day} ${month} *`, `* ${month} ${weekday}`] : [`${day} ${month} ${weekday}`];
  const times = days.map((each) => nextFireTime(`0 ${minute} ${hour} ${each}`, new Date(from - 1))?.getTime());
  return Math.min(...times.map((time) => time ?? Number.POSITIVE_INFINITY));
}

/** @param runAt The run from which the schedule counts. */
export function judgeSchedule(
  { cron, heartbeats, now }: Pick<MethodFacts, "heartbeats" | "now"> & { cron: string },
  runAt: string,
): [MethodStatus, string] {
  const due = isDue(cron, { lastBackupAt: runAt }, now);
  if (!due.due) return ["protected", `The next backup is due at ${timeText(due.next.getTime())}.`];
  const since = nextFireTime(cron, new Date(runAt))?.getTime() ?? Date.parse(runAt);
  const run = Math.min(since + LONGEST_WAIT_MS, ...heartbeats.map((each) => nextHeartbeat(each, since)));
  if (heartbeats.length > 0 && now <= run + RUN_ALLOWANCE_MS) {
    return ["protected", `A backup has been due since ${timeText(since)}, and is not late yet.`];
  }
  return ["overdue", `A backup has been due since ${timeText(since)}.`];
}

/** To have no backup is what was asked for, until the next run has had its turn. */
export function judgeErasure(
  { heartbeats, now }: Pick<MethodFacts, "heartbeats" | "now">,
  erasedAt: string,
): [MethodStatus, string] {
  const since = Date.parse(erasedAt);
  const run = Math.min(since + LONGEST_WAIT_MS, ...heartbeats.map((cron) => nextHeartbeat(cron, since)));
  return now <= run + RUN_ALLOWANCE_MS
    ? ["erased", `Its backups were erased at ${timeText(erasedAt)}. The next run takes a new one.`]
    : ["overdue", `It has had no backup since its backups were erased at ${timeText(erasedAt)}.`];
}

function judgeBackup(facts: MethodFacts, last: LastBackup | undefined): [MethodStatus, string] {
  const { state, recorded, now } = facts;
  if (last && isLiving(last, now)) return judgeSchedule({ ...facts, cron: facts.policy.cron }, last.runAt);
  if (recorded?.lostCause) return ["overdue", "No backup is left."];
  if (last?.expiresAt) return ["expired", `The last backup expired at ${timeText(last.expiresAt)}.`];
  if (state.backup) return ["failing", "Its backups are not in the catalog. Run `bqbm catalog import`."];
  return state.erasedAt ? judgeErasure(facts, state.erasedAt) : ["neverBackedUp", "No backup has been recorded."];
}

/** Whether one method protects a table. The reason is the main finding, then each thing that adds to it. */
export function judgeMethod(facts: MethodFacts): MethodVerdict {
  const { method, state, recorded, heartbeats, now } = facts;
  const last = lastBackup(facts);
  const recoveryPoint = isLiving(last, now) ? last?.instant : undefined;
  const isUnchanged = recoveryPoint ? last?.isUnchanged : undefined;
  const [status, finding] = judgeBackup(facts, last);
  const sentences = [
    state.failure && `Run ${state.failure.runId} failed: ${state.failure.message}`,
    isUnchanged && !state.failure && "The last run found the table unchanged, so its last backup still counts.",
    !(state.failure && status === "protected") && finding,
    recorded?.lostCause && `The newest backup was lost: ${recorded.lostCause}`,
    recoveryPoint && !last?.id && "The original tool took the last one; `bqbm catalog import` makes it restorable.",
    heartbeats.length === 0 && "No scheduler covers the table.",
  ];
  return {
    method,
    status: state.failure ? "failing" : status,
    // A failure may end in a command, which the next sentence must not run into.
    reason: sentences.filter(Boolean).join(state.failure ? "\n" : " "),
    recoveryPoint,
    isUnchanged,
  };
}
