// Losses as people are told of them.
import { groupBy } from "../collections.ts";
import { type DatasetRef, formatName, shellWord } from "../names.ts";
import { isShrinkage, type Loss, type LossKind } from "./loss.ts";

/** More tables of one dataset than this, lost in the same way, are told as one loss. */
const MAX_TOLD_APART = 3;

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
  /** Commands, without `--project`. */
  restore?: string;
  accept: string;
}

const timeText = (iso: string): string => `${iso.slice(0, 16).replace("T", " ")} UTC`;
const countText = (rows: string | number | undefined): string => BigInt(rows ?? 0).toLocaleString("en-US");

/** What happened to one table, after its name. */
export function whatHappened({ kind, goodAt, badAt, rows, rowsAfter, why }: Loss): string {
  const when = `between ${timeText(goodAt)} and ${timeText(badAt)}`;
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

/** @param isGone The dataset itself has been dropped. */
export function reportLosses(dataset: DatasetRef, losses: Loss[], isGone: boolean): LossReport[] {
  return [...groupBy(losses, ({ kind }) => kind)].flatMap(([kind, group]) => {
    const isDataset = isGone && kind === "dropped";
    return isDataset || group.length > MAX_TOLD_APART
      ? [ofMany(dataset, group, isDataset)]
      : group.map((loss) => ofOne(dataset, loss));
  });
}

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
    withoutBackup: lastGood[0] ? 0 : 1,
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
    withoutBackup: losses.length - oldest.length,
    restore:
      kind === "dropped" ? `bqbm restore ${scope}` : isShrinkage(losses[0]) ? `bqbm status ${scope} --all` : undefined,
    accept: `bqbm accept ${scope}`,
  };
}

/** What happened, what is left, and what to do: for the log, the webhook, `status` and the console. */
export function lossLines(
  { what, lastGood, tables, withoutBackup, until, noticedAt, restore, accept }: LossReport,
  project: string,
): string[] {
  const [first] = lastGood;
  const named =
    first &&
    (tables.length === 1
      ? `Last good backup: ${first.method} ${first.id} of`
      : "The last good backups are no older than");
  const deadline = until > noticedAt ? `, kept until ${timeText(until)}` : "";
  const lacking =
    tables.length === 1 || !first
      ? "No backup from before is left."
      : `${countText(withoutBackup)} of them have no backup left.`;
  return [
    what,
    ...(first ? [`${named} ${timeText(first.instant)}${deadline}.`] : []),
    ...(withoutBackup > 0 ? [lacking] : []),
    ...(restore ? [`To restore: ${restore} --project ${project}`] : []),
    `If it was meant: ${accept} --project ${project}`,
  ];
}
