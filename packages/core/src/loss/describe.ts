// Losses as people are told of them.

import { groupBy } from "../collections.ts";
import { type DatasetRef, formatName, shellWord } from "../names.ts";
import type { LossNews } from "../run/events.ts";
import { timeText } from "../time.ts";
import { isShrinkage, type Loss, type LossKind } from "./loss.ts";

/** More tables of one dataset than this, lost in the same way, are told as one loss. */
export const MAX_TOLD_APART = 3;

/** One loss of a table, or of many tables of a dataset at once. */
export interface LossReport {
  /** The table, or the dataset. */
  scope: string;
  kind: LossKind | "droppedDataset";
  tables: string[];
  /** What happened, and when, as a sentence that starts with the scope. */
  what: string;
  noticedAt: string;
  /** The earliest deadline. */
  until: string;
  /** For one table its last good backups; for many, the oldest of theirs. */
  lastGood: { id: string; method: string; instant: string }[];
  /** How many of the tables have no backup left from before. */
  withoutBackup: number;
  needsImport?: boolean;
  /** Set while a last good snapshot has not been given its longer life: when it would expire. */
  expiresSooner?: string;
  /** Commands, without `--project`. */
  restore?: string;
  accept: string;
}

/** When something happened that is known only to lie between two times. */
export const betweenText = (from: string, to: string): string =>
  timeText(from) === timeText(to) ? `at ${timeText(to)}` : `between ${timeText(from)} and ${timeText(to)}`;

const countText = (rows: string | number | undefined): string => BigInt(rows ?? 0).toLocaleString("en-US");

/** What happened to one table, after its name. */
function whatHappened({ kind, goodAt, badAt, rows, rowsAfter, why }: Loss): string {
  const when = betweenText(goodAt, badAt);
  return {
    dropped: `was dropped ${when}`,
    leftScope: why ? `has been out of reach since ${timeText(badAt)} (${why})` : `left the schedulers' scope ${when}`,
    emptied: `lost all its ${countText(rows)} rows ${when}`,
    halved: `went from ${countText(rows)} to ${countText(rowsAfter)} rows ${when}`,
    vanished: `lost its newest backup, of ${timeText(goodAt)} (${why?.replace(/\.$/, "")})`,
  }[kind];
}

const OF_MANY: Record<LossKind, string> = {
  dropped: "were dropped",
  leftScope: "are no longer backed up: they left the schedulers' scope, or are out of reach",
  emptied: "lost all their rows",
  halved: "lost half their rows or more",
  vanished: "lost their newest backups, which are gone from storage",
};

/** What became of a table, from its latest loss, open or not. */
export function fateOf(loss: Loss): string {
  const { status, why, until, accepted } = loss;
  const ending = {
    open: `That is an open loss until ${timeText(until)}.`,
    routine: `That is routine: ${why}.`,
    recovered: "It came back.",
    accepted: `${accepted?.by} accepted that at ${timeText(accepted?.at ?? until)}${accepted?.reason ? `: ${accepted.reason}` : "."}`,
    lapsed: `The loss lapsed at ${timeText(until)}.`,
  }[status];
  return `It ${whatHappened(loss)}. ${ending}`;
}

/**
 * @param isGone The dataset itself has been dropped.
 * @param isApart Tells each table's loss by itself, however many there are.
 */
export function reportLosses(dataset: DatasetRef, losses: Loss[], isGone: boolean, isApart = false): LossReport[] {
  if (isApart) return losses.map((loss) => ofOne(dataset, loss));
  return [...groupBy(losses, ({ kind }) => kind)].flatMap(([kind, group]) => {
    const isDataset = isGone && kind === "dropped";
    return isDataset || group.length > MAX_TOLD_APART
      ? [ofMany(dataset, group, isDataset)]
      : group.map((loss) => ofOne(dataset, loss));
  });
}

/** As a run tells of it. @param project The host project. */
export const newsOf = (report: LossReport, project: string): LossNews => ({
  scope: report.scope,
  kind: report.kind,
  message: lossLines(report, project).join("\n"),
});

function ofOne({ project, dataset }: DatasetRef, loss: Loss): LossReport {
  const { kind, table, noticedAt, until } = loss;
  const scope = formatName({ project, dataset, table });
  const lastGood = loss.lastGood
    .map(({ id, method, instant }) => ({ id, method, instant }))
    .sort((a, b) => b.instant.localeCompare(a.instant));
  const name = shellWord(scope === scope.trim() ? scope : `\`${scope}\``);
  const restore = isShrinkage(loss)
    ? lastGood[0] && `bqbm restore ${name} --backup ${lastGood[0].id} --overwrite`
    : kind === "dropped"
      ? `bqbm restore ${name}`
      : undefined;
  const what = `${scope} ${whatHappened(loss)}.`;
  return {
    scope,
    kind,
    tables: [table],
    what,
    noticedAt,
    until,
    lastGood,
    withoutBackup: lastGood[0] || loss.needsImport ? 0 : 1,
    needsImport: loss.needsImport,
    restore,
    accept: `bqbm accept ${name}`,
  };
}

function ofMany({ project, dataset }: DatasetRef, losses: [Loss, ...Loss[]], isDataset: boolean): LossReport {
  const scope = formatName({ project, dataset });
  const { kind } = losses[0];
  const tables = [...new Set(losses.map(({ table }) => table))].sort();
  const earliest = (time: (loss: Loss) => string): string => losses.map(time).sort()[0] ?? "";
  const when = `by ${timeText(earliest(({ badAt }) => badAt))}`;
  const some = `${countText(tables.length)} ${tables.length === 1 ? "table" : "tables"}`;
  const oldest = losses
    .flatMap((loss) => ofOne({ project, dataset }, loss).lastGood.slice(0, 1))
    .sort((a, b) => a.instant.localeCompare(b.instant));
  return {
    scope,
    kind: isDataset ? "droppedDataset" : kind,
    tables,
    what: isDataset
      ? `${scope} was dropped ${when}, with ${some}.`
      : `${scope} has ${some} that ${OF_MANY[kind]} ${when}, such as ${tables.slice(0, MAX_TOLD_APART).join(", ")}.`,
    noticedAt: earliest(({ noticedAt }) => noticedAt),
    until: earliest(({ until }) => until),
    lastGood: oldest.slice(0, 1),
    withoutBackup: losses.filter(({ lastGood, needsImport }) => lastGood.length === 0 && !needsImport).length,
    needsImport: losses.some(({ needsImport }) => needsImport) || undefined,
    restore:
      kind === "dropped" ? `bqbm restore ${scope}` : isShrinkage(losses[0]) ? `bqbm status ${scope} --all` : undefined,
    accept: `bqbm accept ${scope}`,
  };
}

/** What happened, what is left, and what to do: for the log, the webhook, `status` and the console. */
export function lossLines(
  {
    kind,
    what,
    lastGood,
    tables,
    withoutBackup,
    until,
    noticedAt,
    needsImport,
    expiresSooner,
    restore,
    accept,
  }: LossReport,
  project: string,
): string[] {
  const [first] = lastGood;
  const named =
    first &&
    (tables.length === 1
      ? `Last good backup: ${first.method} ${first.id} of`
      : "The last good backups are no older than");
  const kept = expiresSooner
    ? `. It expires at ${timeText(expiresSooner)}, unless a run keeps it first`
    : `, kept until ${timeText(until)}`;
  const deadline = until > noticedAt ? kept : "";
  const lacking =
    tables.length === 1 || !first
      ? "No backup from before is left."
      : `${countText(withoutBackup)} of them have no backup left.`;
  return [
    what,
    ...(first ? [`${named} ${timeText(first.instant)}${deadline}.`] : []),
    ...(withoutBackup > 0 ? [lacking] : []),
    ...(needsImport
      ? [`To add the original tool's exports to the catalog: bqbm catalog import --project ${project}`]
      : []),
    ...(restore ? [`To restore: ${restore} --project ${project}`] : []),
    ...(kind === "vanished" ? [`To take a new one: bqbm run --project ${project}`] : []),
    `If it was meant: ${accept} --project ${project}`,
  ];
}
