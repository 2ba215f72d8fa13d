// Finds, in a table's row counts over time, where it lost half its rows or more.
import type { BackupSummary } from "../backup/record.ts";
import { runTimeOf } from "../ids.ts";
import { DAY_MS } from "../time.ts";
import { rowsExpiredBy, type SourceLife } from "./source-life.ts";

/** How far apart the times may lie at which a table emptied and filled again, to count as one habit. */
export const HABIT_SPAN_MS = 35 * DAY_MS;
const HABIT_EARLIER_TIMES = 2;
/** A habit excuses no loss of many more rows than it has ever brought back. */
const HABIT_SIZE_FACTOR = 4n;
const MIN_HABIT_PATIENCE_MS = 3 * DAY_MS;

export interface RowCount {
  time: number;
  rows: bigint;
  life?: SourceLife;
}

export interface Shrinkage {
  good: RowCount;
  bad: RowCount;
  /** The highest count before it shrank again, if that was well above `bad`. */
  refill?: RowCount;
  /** The first count that was about as high as `good` again. */
  recovery?: RowCount;
}

/** When a backup's rows were counted: an export's may be those of the table at the run. */
export const countedAt = ({ exact, instant, runId }: BackupSummary): number =>
  exact ? Date.parse(instant) : Math.max(Date.parse(instant), runTimeOf(runId));

/** Rows in a streaming buffer are the table's too. A buffer of unknown size leaves the count unknown. */
export function rowsOf({ rows, bufferedRows }: Pick<BackupSummary, "rows" | "bufferedRows">): bigint | undefined {
  return rows === undefined || bufferedRows === "0" ? undefined : BigInt(rows) + BigInt(bufferedRows ?? 0);
}

/** What should be left of a count at a later time, after partition expiry. */
const expectedOf = ({ rows, life }: RowCount, time: number): bigint => rows - rowsExpiredBy(life, time);

export const isHalved = (before: bigint, after: bigint): boolean => before > 0n && after * 2n <= before;

/** Each count is compared with all since the last shrinkage, so that a loss in small steps is found too. */
export function findShrinkages(counts: RowCount[]): Shrinkage[] {
  const found: Shrinkage[] = [];
  // Without partition expiry, a count that a later and higher one follows can never be the last good one.
  let earlier: RowCount[] = [];
  for (const count of counts.toSorted((a, b) => a.time - b.time)) {
    for (const each of found) {
      if (!each.recovery && count.rows * 10n >= expectedOf(each.good, count.time) * 9n) each.recovery = count;
    }
    const good = earlier.findLast(
      (each) => each.time < count.time && isHalved(expectedOf(each, count.time), count.rows),
    );
    const latest = found.at(-1);
    if (good) found.push({ good, bad: count });
    else if (latest && count.rows > (latest.refill?.rows ?? latest.bad.rows * 2n)) latest.refill = count;
    // A count without the source's life is a note of a backup that may still be here, and must not take its place.
    const isKnown = !count.life && earlier.some(({ time, rows }) => time === count.time && rows === count.rows);
    if (!isKnown) earlier = good ? [count] : [...earlier.filter(({ rows }) => rows > count.rows), count];
  }
  return found;
}

/**
 * For a table that empties and fills again as a habit: until when this time is routine. Undefined if it has no such
 * habit.
 */
export function routineUntil(shrinkage: Shrinkage, all: Shrinkage[], now: number): number | undefined {
  const isNear = (time: number): boolean => Math.min(Math.abs(time - shrinkage.bad.time), now - time) <= HABIT_SPAN_MS;
  const cycles = all.flatMap(({ bad, refill }) =>
    refill && bad !== shrinkage.bad && isNear(bad.time) ? { bad, refill } : [],
  );
  const isUsualSize = cycles.some(({ refill }) => shrinkage.good.rows <= refill.rows * HABIT_SIZE_FACTOR);
  if (cycles.length < HABIT_EARLIER_TIMES || !isUsualSize) return undefined;
  const longestWait = Math.max(...cycles.map(({ bad, refill }) => refill.time - bad.time));
  return shrinkage.refill
    ? Number.POSITIVE_INFINITY
    : shrinkage.bad.time + Math.max(MIN_HABIT_PATIENCE_MS, 2 * longestWait);
}
