// Which tables a dataset had at the time that it is restored to. Pure.
import { type BackupSummary, DAY_MS, isTakenBy, runTimeOf, timeText } from "@bqbm/core";

/** A run may start a little before its usual time. */
const SLACK = 0.9;

/** When runs last found a table, up to the time asked for. */
export interface Cadence {
  lastRunAt: number;
  /** Between its last two runs. */
  intervalMs?: number;
}

export function cadenceOf(backups: BackupSummary[], asOf = Infinity): Cadence | undefined {
  const timeOf = (runId: string, instant: string): number => runTimeOf(runId) || Date.parse(instant);
  const taken = backups.filter(({ instant }) => isTakenBy(instant, asOf));
  const times = [...new Set(taken.map(({ runId, instant }) => timeOf(runId, instant)))].sort((a, b) => b - a);
  const [last, before] = times;
  if (last === undefined) return undefined;
  const unchanged = taken.flatMap(({ unchangedUntil: until }) =>
    until ? Math.min(timeOf(until.runId, until.instant), asOf) : [],
  );
  return { lastRunAt: Math.max(last, ...unchanged), intervalMs: before && last - before };
}

/** For each table of a dataset: whether a later run should have backed it up, to judge by its earlier backups. */
export function missedRuns(tables: (Cadence | undefined)[]): boolean[] {
  const lastRunAt = tables.reduce((latest, table) => Math.max(latest, table?.lastRunAt ?? 0), 0);
  const intervals = tables.flatMap((table) => table?.intervalMs ?? []).sort((a, b) => a - b);
  const usual = intervals[intervals.length >> 1] ?? DAY_MS;
  // Two forced runs in a row say nothing of a table's schedule.
  return tables.map(
    (table) => table !== undefined && lastRunAt >= table.lastRunAt + SLACK * Math.max(table.intervalMs ?? 0, usual),
  );
}

export interface Presence {
  /** Set when the source is there now. */
  createdAt?: number;
  /** What time travel says of the time asked for, if it says anything. */
  existedThen?: boolean;
  cadence?: Cadence;
  hasMissedRun?: boolean;
  /** It has a backup from after the time asked for. */
  hasLaterBackup?: boolean;
  /** What is known of its drop. `open` is a loss that nobody has accepted. */
  drop?: { state: "open" | "closed" | "routine"; noticedAt?: number };
}

export interface Absence {
  reason: "dropped" | "notYetCreated" | "erased";
  why: string;
}

/** Why a table was not part of its dataset then, or undefined if it was. */
export function absenceOf(table: Presence, asOf: number | undefined): Absence | undefined {
  const { createdAt, existedThen, cadence, hasMissedRun, hasLaterBackup, drop } = table;
  const dropped = (why: string): Absence => ({ reason: "dropped", why: `${why} --include-dropped brings it back.` });
  if (asOf === undefined) {
    if (createdAt !== undefined || !hasMissedRun || drop?.state === "open") return undefined;
    return dropped(
      `It was dropped before the last run, ${drop?.state === "routine" ? "as a matter of routine" : "and that loss is closed"}.`,
    );
  }
  if (existedThen || (createdAt ?? Infinity) <= asOf) return undefined;
  if (!cadence) return { reason: "notYetCreated", why: `Nothing shows that it existed at ${timeText(asOf)}.` };
  const wasGone = existedThen === false || (drop?.noticedAt ?? Infinity) <= asOf;
  // A table that was made anew since may have been gone in between.
  const isOverdue = hasMissedRun && !(hasLaterBackup && createdAt === undefined);
  return wasGone || isOverdue ? dropped(`It had been dropped by ${timeText(asOf)}.`) : undefined;
}
