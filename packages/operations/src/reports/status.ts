import { groupBy, lossLines, timeText } from "@bqbm/core";
import { PROTECTION_STATUSES, type StatusReport, type TableStatus } from "@bqbm/recovery";
import { type Cell, tableLines } from "./table.ts";
import { vaultFinding } from "./vault.ts";
import { counted, numberText } from "./wording.ts";

export const STATUS_LABELS: Record<TableStatus, string> = {
  openLoss: "with an open loss",
  failing: "failing",
  neverBackedUp: "never backed up",
  expired: "last backup expired",
  overdue: "overdue",
  protected: "protected",
  erased: "backups erased",
  sourceDeleted: "source deleted",
  notCoverable: "not coverable",
};
const SHOWN_PER_STATUS = 20;
/** Counted, and listed only when asked for. A table with an open loss is told of under its loss. */
const QUIET: TableStatus[] = ["openLoss", "protected", "sourceDeleted", "notCoverable"];

export function detailLines(
  { tables, unlisted, losses, definitions }: StatusReport,
  project: string,
  all = false,
): string[] {
  const section = (title: string, entries: string[][]): string[] => {
    const shown = all ? entries : entries.slice(0, SHOWN_PER_STATUS);
    const rest = entries.length - shown.length;
    if (entries.length === 0) return [];
    return [
      `${title}:`,
      ...shown.flatMap(([name, ...texts]) => [
        `  ${name}`,
        ...texts.flatMap((text) => text.split("\n")).map((line) => `    ${line}`),
      ]),
      ...(rest > 0 ? [`  and ${numberText(rest)} more; --all shows them`] : []),
      "",
    ];
  };
  const isEachShown = all || tables.length === 1;
  const shown = tables.filter(({ status }) => isEachShown || !QUIET.includes(status));
  const noted = isEachShown ? [] : tables.flatMap(({ table, notes }) => notes.map((note) => ({ table, note })));
  return [
    ...section(
      "Open losses",
      losses.map((loss) => lossLines(loss, project)),
    ),
    ...section(
      "could not be listed",
      unlisted.map(({ scope, reason }) => [scope, reason]),
    ),
    ...section(
      "definitions",
      definitions.datasets
        .filter(({ status, notes }) => all || status !== "protected" || notes.length > 0)
        .map(({ dataset, status, reason, notes }) => [`${dataset} (${STATUS_LABELS[status]})`, reason, ...notes]),
    ),
    ...PROTECTION_STATUSES.flatMap((wanted) =>
      section(
        STATUS_LABELS[wanted],
        shown
          .filter((each) => each.status === wanted)
          .map(({ table, reason, notes, recoveryPoint }) => [
            recoveryPoint ? `${table} (restorable as of ${timeText(recoveryPoint)})` : table,
            reason,
            ...(isEachShown ? notes : []),
          ]),
      ),
    ),
    ...section(
      "worth a look",
      [...groupBy(noted, ({ note }) => note)].map(([note, [{ table }, ...others]]) => [
        others.length > 0 ? `${table} and ${numberText(others.length)} more` : table,
        note,
      ]),
    ),
  ];
}

/** What "protected" does not say. @param advice How to count a table's rows now. */
export const uncountedText = (rowsCountedAt: string, advice: string): string =>
  `Rows were last counted at each table's last backup, the oldest as of ${timeText(rowsCountedAt)}. Rows lost since then show at the next one, ${advice}.`;

export function statusFindings(report: StatusReport): string[] {
  const { ok, counts, losses, unlisted, unprotected, unchanged, views, definitions, vault, rowsCountedAt } = report;
  const allProtected = `Every table in scope is protected${rowsCountedAt ? ", as of its last backup" : ""}.`;
  const exposed = (count: number, noun: string): string | false =>
    count > 0 && `${counted(count, noun)} ${count === 1 ? "is" : "are"} unprotected.`;
  const erased = (count: number, noun: string): string | false =>
    count > 0 && `${counted(count, noun)} with erased backups will get a new one at the next run.`;
  const findings = [
    losses.length > 0 && `${losses.length === 1 ? "1 loss is" : `${numberText(losses.length)} losses are`} open.`,
    unchanged > 0 &&
      `${counted(unchanged, "protected table")} needed no new backup when last looked at, being unchanged.`,
    exposed(unprotected, "table"),
    exposed(views.unprotected, "view"),
    definitions.unprotected > 0 && `The definitions of ${counted(definitions.unprotected, "dataset")} are unprotected.`,
    unlisted.length > 0 && `${counted(unlisted.length, "part")} of the scope could not be listed.`,
    vault && vaultFinding(vault),
    erased(counts.erased, "table"),
    erased(views.counts.erased, "view"),
    ok &&
      counts.erased + views.counts.erased === 0 &&
      (counts.protected > 0 ? allProtected : "There is no table to back up in scope."),
  ];
  return findings.filter((finding) => typeof finding === "string");
}

export function summaryLines(report: StatusReport): string[] {
  const { counts, snapshots, oldestRecoveryPoint: oldest, rowsCountedAt } = report;
  const rowsOf = (totals: StatusReport["counts"], prefix = ""): Cell[][] =>
    PROTECTION_STATUSES.filter((each) => totals[each] > 0).map((each) => [prefix + STATUS_LABELS[each], totals[each]]);
  const rows = [...rowsOf(counts), ...rowsOf(report.views.counts, "views: ")];
  return [
    ...tableLines([...rows, ...(snapshots > 0 ? [["snapshots, which need no backup", snapshots]] : [])]),
    ...(oldest ? [`Oldest recovery point: ${timeText(oldest.instant)} (${oldest.method} of ${oldest.table})`] : []),
    ...(report.definitions.protected > 0
      ? [`The definitions of ${counted(report.definitions.protected, "dataset")} are protected.`]
      : []),
    ...(rowsCountedAt ? [uncountedText(rowsCountedAt, "or now with `bqbm status TABLE`")] : []),
    ...statusFindings(report),
  ];
}
