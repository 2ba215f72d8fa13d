import { LRUCache } from "lru-cache";
import { nextFireTime } from "../cron/next.ts";
import type { Problem } from "../input/problems.ts";
import { COUNTS, DEFAULT_GRACE_DAYS, hasCountOrAgeRule, hasCounts, type Retention } from "../retention/rule.ts";
import { DAY_MS } from "../time.ts";
import { hasPlaceholder } from "./location.ts";
import type { Policy } from "./policy.ts";
import { CALENDAR_START } from "./values.ts";

/** BigQuery's limit on the snapshots and clones of one table. */
const MAX_LIVE_SNAPSHOTS = 1000;
/** The calendar repeats every 28 years. */
const CALENDAR_DAYS = 28 * 366;
const MAX_SAMPLED_DAYS = 1500;
const MAX_SAMPLED_FIRINGS = 200_000;
const SHORTEST_MONTH_DAYS = 28;

/** A schedule fires at the same times on each of its days, so those two lists describe it. */
interface Rhythm {
  /** Ms after midnight. */
  times: number[];
  /** Midnights. */
  days: number[];
  longestGapDays: number;
}

const rhythms = new LRUCache<string, Rhythm>({ max: 100, memoMethod: rhythmOf });

/** Warnings about a valid policy that will not protect a table as its author expects. */
export function advisePolicy({ cron, snapshot, retention }: Policy, graceDays: number = DEFAULT_GRACE_DAYS): Problem[] {
  if ([...cron.matchAll(/L-(\d+)/g)].some(([, days]) => Number(days) >= SHORTEST_MONTH_DAYS)) {
    const message = "L-28 and beyond reach into the month before, and fire irregularly. Name the day by its number.";
    return [{ path: "backup_cron", message }];
  }
  if (!snapshot) return [];
  return retention && hasCountOrAgeRule(retention)
    ? adviseRule(cron, retention, graceDays)
    : adviseExpiry(cron, snapshot.expirationDays);
}

/** Why a policy's backups would not survive the loss of a table's region. A file does not say where a bucket is. */
export function regionLimits({ export: exported }: Policy): string[] {
  if (!exported)
    return [
      "Snapshots lie in their table's region, so none survives an outage of it. Add an export, with backup_method Both.",
    ];
  const { location } = exported;
  return [
    hasPlaceholder(location)
      ? `Exports to ${location} lie in their table's location. Outside US and EU they do not survive an outage of it, unless you made that bucket dual-region or multi-region.`
      : `Exports to ${location} survive an outage of a region only if the bucket is dual-region or multi-region.`,
  ];
}

/** Under a rule snapshots do not expire, so only their number can go wrong. */
function adviseRule(cron: string, retention: Retention, graceDays: number): Problem[] {
  const rhythm = rhythms.memo(cron);
  const passesLimit = (days: number, besides = 0): boolean =>
    // Pruning runs once a day.
    besides >= MAX_LIVE_SNAPSHOTS || days + 1 > shortestDaysToLimit(rhythm, MAX_LIVE_SNAPSHOTS - besides);
  const counted = COUNTS.reduce((sum, count) => sum + (retention[count] ?? 0), 0);
  const { maxAgeDays } = retention;
  const isAgeTooLong = maxAgeDays === undefined || passesLimit(Math.max(maxAgeDays, graceDays));
  if (!isAgeTooLong || (hasCounts(retention) && !passesLimit(graceDays, counted))) return [];
  const message =
    `"${cron}" under this retention rule, with a grace period of ${graceDays} days, can pass BigQuery's limit ` +
    "of 1,000 snapshots per table. Keep fewer, or back up less often.";
  return [{ path: "backup_cron", message }];
}

function adviseExpiry(cron: string, expirationDays: number): Problem[] {
  const rhythm = rhythms.memo(cron);
  const messages: string[] = [];
  if (expirationDays < rhythm.longestGapDays) {
    const gap = Math.ceil(rhythm.longestGapDays * 100) / 100;
    messages.push(
      `snapshots expire after ${expirationDays} days, before the next is due (up to ${gap} days later), ` +
        `which leaves the table without one. Keep them for more than ${gap} days, or back up more often.`,
    );
  }
  if (expirationDays > shortestDaysToLimit(rhythm, MAX_LIVE_SNAPSHOTS)) {
    messages.push(
      `"${cron}" kept for ${expirationDays} days passes BigQuery's limit of 1,000 snapshots per table. ` +
        "Keep them for fewer days, or back up less often.",
    );
  }
  return messages.map((message) => ({ path: "bq_snapshot_expiration_days", message }));
}

function rhythmOf(cron: string): Rhythm {
  const after = (time: number): number => nextFireTime(cron, new Date(time))?.getTime() ?? Infinity;
  const end = CALENDAR_START.getTime() + CALENDAR_DAYS * DAY_MS;
  const days: number[] = [];
  for (let time = after(CALENDAR_START.getTime() - 1); time < Infinity && days.length < MAX_SAMPLED_DAYS; ) {
    const day = time - (time % DAY_MS);
    days.push(day);
    if (day > end && days.length > 1) break;
    time = after(day + DAY_MS - 1);
  }
  const [first = 0] = days;
  const times: number[] = [];
  for (let time = after(first - 1); time < first + DAY_MS; time = after(time)) times.push(time - first);
  const overnight = Math.max(...gapsOf(days)) + (times[0] ?? 0) - (times.at(-1) ?? 0);
  const longestGap = gapsOf(times).reduce((longest, gap) => Math.max(longest, gap), overnight);
  return { times, days, longestGapDays: longestGap / DAY_MS };
}

const gapsOf = (sorted: number[]): number[] => sorted.slice(1).map((value, index) => value - (sorted[index] ?? 0));

/** The least time in which the schedule fires once more than the limit allows. */
function shortestDaysToLimit({ times, days }: Rhythm, limit: number): number {
  const firing = (index: number): number =>
    (days[Math.floor(index / times.length)] ?? Number.NaN) + (times[index % times.length] ?? 0);
  const total = days.length * times.length;
  if (total <= limit) return (CALENDAR_DAYS * limit) / total;
  let shortest = Infinity;
  for (let index = 0; index < Math.min(total - limit, MAX_SAMPLED_FIRINGS); index++) {
    shortest = Math.min(shortest, firing(index + limit) - firing(index));
  }
  return shortest / DAY_MS;
}
