// Which of a table's backups stay, and why.

import { LRUCache } from "lru-cache";
import { type BackupSummary, hasExpired, lastRunOf, mayBePartial } from "../backup/record.ts";
import { nextFireTime } from "../cron/next.ts";
import { runTimeOf } from "../ids.ts";
import { guardedBackups } from "../loss/guard.ts";
import type { Loss, LossKind } from "../loss/loss.ts";
import { DAY_MS, timeText } from "../time.ts";
import { endOfGrace, type Grace, type Rule, type RuleHistory } from "./history.ts";
import { COUNTS, type Count, hasCountOrAgeRule, hasCounts } from "./rule.ts";

export interface RetentionFacts extends Grace {
  /** All records of one table. */
  backups: BackupSummary[];
  /** Absent for a table without a rule. */
  history?: RuleHistory;
  /** As `findLosses` gives them. */
  losses: Loss[];
}

export interface Decision {
  backup: BackupSummary;
  /** `forget` removes only the record, of a snapshot that has expired. */
  action: "keep" | "delete" | "forget";
  reason: string;
  /** Others go because this one stays, so it has to be found whole first. */
  isRelied?: boolean;
}

const LOST: Record<LossKind, string> = {
  dropped: "the table was dropped",
  leftScope: "the table left the scope",
  emptied: "the table was emptied",
  halved: "the table lost half its rows",
  vanished: "a backup vanished",
};

type Kept = Map<BackupSummary, string>;

/** All that a rule looks at. */
type Dated = Pick<BackupSummary, "instant" | "runId" | "unchangedUntil">;

/** The last moment at which the table is known to have been as the backup has it. */
const timeOf = (backup: Dated): number => Date.parse((backup.unchangedUntil ?? backup).instant);
const isRecent = (time: number, { now, graceDays }: Grace): boolean => time > now - graceDays * DAY_MS;

/** In UTC. Weeks start on Monday, and 1970 began on a Thursday. */
const PERIODS: Record<Exclude<Count, "last">, (time: number) => number> = {
  daily: (time) => Math.floor(time / DAY_MS),
  weekly: (time) => Math.floor((time / DAY_MS + 3) / 7),
  monthly: (time) => new Date(time).getUTCFullYear() * 12 + new Date(time).getUTCMonth(),
  yearly: (time) => new Date(time).getUTCFullYear(),
};

/** Gives each backup, newest first by method, its fate. Each method is judged on its own. */
export function decideRetention(facts: RetentionFacts): Decision[] {
  const sorted = facts.backups.toSorted((a, b) => timeOf(b) - timeOf(a) || lastRunOf(b) - lastRunOf(a));
  return (["snapshot", "export"] as const).flatMap((method) =>
    decideMethod({ ...facts, backups: sorted.filter(({ place }) => place.method === method) }),
  );
}

/** True once a rule lets go of all backups of a table that no longer exists. */
export function hasLapsed({ retention }: Rule, goneSince: string | undefined, grace: Grace): boolean {
  if (goneSince === undefined || retention.deletedSourceDays === undefined) return false;
  return Date.parse(goneSince) + Math.max(retention.deletedSourceDays, grace.graceDays) * DAY_MS <= grace.now;
}

function decideMethod(facts: RetentionFacts): Decision[] {
  const { backups, history, now, graceDays } = facts;
  if (backups.length === 0) return [];
  const usable = backups.filter((backup) => !backup.lost && !hasExpired(backup, now));
  // An import that may be partial is kept like any other, but takes no place from one that is whole.
  const whole = usable.filter((backup) => !mayBePartial(backup));
  const views = whole.length === usable.length ? [usable] : [whole, usable];
  const rules: (Rule & { replacedAt?: string })[] = history ? [history.current, ...history.earlier] : [];
  const inForce = rules.filter((rule) => !hasLapsed(rule, history?.goneSince, facts));
  const isLapsed = rules.length > 0 && inForce.length === 0;
  const isEveryRuleByCountOrAge = rules.length > 0 && inForce.every(({ retention }) => hasCountOrAgeRule(retention));

  const relied: Kept = new Map(isLapsed ? [] : lastGood(whole, facts));
  const kept: Kept = new Map();
  const add = (backup: BackupSummary, reason: string): unknown => kept.has(backup) || kept.set(backup, reason);
  for (const { replacedAt, ...rule } of inForce) {
    const until = replacedAt && `the earlier rule keeps it until ${timeText(endOfGrace(replacedAt, facts))}`;
    for (const view of views) for (const [backup, reason] of keptBy(rule, view, facts)) add(backup, until ?? reason);
  }
  // Such an import may still be all that is left of a table's rows.
  for (const [backup, reason] of isLapsed || views.length === 1 ? [] : lastGood(usable, facts)) add(backup, reason);

  const decide = (backup: BackupSummary): Omit<Decision, "backup"> => {
    const keep = (reason: string): Omit<Decision, "backup"> => ({ action: "keep", reason });
    const { lost, hold } = backup;
    if (lost?.isPruned) return { action: "delete", reason: "an earlier prune began to delete it" };
    if (hold) return { ...keep("on hold"), isRelied: relied.has(backup) };
    const young = isRecent(lastRunOf(backup), facts) && `within the grace period of ${graceDays} days`;
    if (hasExpired(backup, now)) return young ? keep(`expired, but ${young}`) : { action: "forget", reason: "expired" };
    if (!history) return keep("no retention rule");
    const lastGoodReason = relied.get(backup);
    if (lastGoodReason) return { ...keep(lastGoodReason), isRelied: true };
    const reason = kept.get(backup) ?? young;
    if (reason) return keep(reason);
    if (isLapsed) return { action: "delete", reason: `its table has been gone since ${history.goneSince}` };
    if (!lost) return { action: "delete", reason: "no rule keeps it" };
    const isSucceeded = whole.some((other) => timeOf(other) > timeOf(backup));
    return isEveryRuleByCountOrAge && isSucceeded && !isRecent(Date.parse(lost.at), facts)
      ? { action: "delete", reason: "lost, and succeeded by a whole backup" }
      : keep("lost; what is left of it may still be needed");
  };
  return backups.map((backup) => ({ backup, ...decide(backup) }));
}

/** What no rule may take from a living table. Where two reasons meet, the later one is shown. */
function* lastGood(whole: BackupSummary[], facts: RetentionFacts): Generator<[BackupSummary, string]> {
  const [newest] = whole;
  if (!newest) return;
  const predecessor = whole.find((backup) => !isRecent(runTimeOf(backup.runId), facts));
  if (predecessor) yield [predecessor, "the last one before the grace period"];
  const guarded = guardedBackups(facts.losses, facts.now);
  for (const backup of whole) {
    const loss = guarded.get(backup.id);
    if (loss) yield [backup, `the last good one before ${LOST[loss.kind]}, until ${timeText(loss.until)}`];
  }
  // An export's rows may have been counted after its instant, or never.
  const uncounted = whole.find(({ rows, exact }) => rows !== "0" || !exact);
  if (uncounted) yield [uncounted, "the newest that may have rows"];
  const filled = whole.find(({ rows }) => rows !== undefined && rows !== "0");
  if (filled) yield [filled, "the newest that has rows"];
  // The table's state names this one, and the next backup may build on it.
  yield [whole.reduce((a, b) => (lastRunOf(b) > lastRunOf(a) ? b : a)), "taken by the latest run"];
  yield [newest, "the newest"];
}

/** @param backups Newest first. */
export function* keptBy<T extends Dated>(rule: Rule, backups: T[], grace: Grace): Generator<[T, string]> {
  const { retention } = rule;
  const { maxAgeDays = Infinity } = retention;
  const isOld = (backup: T): boolean => timeOf(backup) < grace.now - maxAgeDays * DAY_MS;
  const newestOld = backups.find(isOld);
  if (newestOld) yield [newestOld, `the newest that is older than ${maxAgeDays} days`];
  if (!hasCounts(retention)) {
    const reason = hasCountOrAgeRule(retention)
      ? `younger than ${maxAgeDays} days`
      : "the rule sets no count and no age";
    for (const backup of backups) if (!isOld(backup)) yield [backup, reason];
    return;
  }
  const counted = backups.filter(
    (backup, index) => !isOld(backup) && !isExtra(rule, backup, backups[index + 1], grace),
  );
  for (const count of COUNTS) {
    const limit = retention[count];
    if (!limit) continue;
    const chosen = count === "last" ? counted : onePerPeriod(counted, PERIODS[count]);
    for (const [index, backup] of chosen.slice(0, limit).entries()) yield [backup, `${count} ${index + 1} of ${limit}`];
  }
}

// Thousands of tables share a run and a schedule.
const dueTimes = new LRUCache<string, number, { cron: string; since: number }>({
  max: 10_000,
  memoMethod: (_key, _old, { context }) => nextFireTime(context.cron, new Date(context.since))?.getTime() ?? 0,
});

/** A recent backup that the rule's schedule did not call for takes no place yet, so a burst cannot push history out. */
function isExtra({ cron }: Rule, backup: Dated, before: Dated | undefined, grace: Grace): boolean {
  const runTime = runTimeOf(backup.runId);
  if (!before || !isRecent(runTime, grace)) return false;
  const since = runTimeOf(before.runId);
  return runTime < dueTimes.memo(`${since} ${cron}`, { context: { cron, since } });
}

/** The newest of each period. A backup that stood unchanged for long is that of every period in which it stood. */
function onePerPeriod<T extends Dated>(backups: T[], periodOf: (time: number) => number): T[] {
  let reached = Infinity;
  return backups.filter(({ instant }) => {
    const period = periodOf(Date.parse(instant));
    if (period >= reached) return false;
    reached = period;
    return true;
  });
}
