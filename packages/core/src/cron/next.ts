import { LRUCache } from "lru-cache";
import { InputError } from "../errors.ts";
import { DAY_MS } from "../time.ts";
import type { CalendarStep } from "./calendar.ts";
import { parseCron } from "./parse.ts";

/** Spring gives up after this many passes over the fields. */
const MAX_PASSES = 366;
const LONGEST_MONTH_DAYS = 31;

const parsed = new LRUCache<string, CalendarStep[]>({ max: 5000, memoMethod: parseCron });

/**
 * The first time after `after` at which a Spring cron expression fires, in UTC, or null if there is none.
 * @throws InputError if the expression is invalid.
 */
export function nextFireTime(cron: string, after: Date): Date | null {
  const steps = parsed.memo(cron);
  const start = after.getTime();
  if (Number.isNaN(start)) throw new InputError("The time to search from is not a valid date.");
  // With L-28 and beyond Spring can step back into the past, which would make a table due at every heartbeat.
  for (let day = 0; day <= LONGEST_MONTH_DAYS; day++) {
    const time = settle(steps, day === 0 ? start + 0.5 : (Math.floor(start / DAY_MS) + day) * DAY_MS);
    if (time === undefined) return null;
    if (time > start) return new Date(time);
  }
  return null;
}

/** Applies the fields in turn until none moves the time. */
function settle(steps: CalendarStep[], from: number): number | undefined {
  let time = from;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const before = time;
    for (const step of steps) {
      time = step(time);
      if (!Number.isFinite(time)) return undefined;
    }
    time = Math.ceil(time / 1000) * 1000;
    if (time === before) return time;
  }
  return undefined;
}
