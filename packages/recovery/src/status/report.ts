import type { DefinitionsSummary, Method } from "@bqbm/core";
import { fateOf, isAbsence, isOpenLoss, type Loss, type LossReport } from "@bqbm/core";
import type { VaultState } from "@bqbm/repository";
import { METHOD_STATUSES, type MethodVerdict } from "./verdict.ts";

export const PROTECTION_STATUSES = ["openLoss", ...METHOD_STATUSES, "sourceDeleted", "notCoverable"] as const;
export type TableStatus = (typeof PROTECTION_STATUSES)[number];

export interface TableReport {
  table: string;
  /** Absent for a table with rows. `view` takes in materialized views and external tables. */
  kind?: "view" | "routine";
  status: TableStatus;
  reason: string;
  /** The instant of its newest backup that can be restored, by any method. */
  recoveryPoint?: string;
  methods: MethodVerdict[];
  /** What deserves a look, but leaves the status as it is. */
  notes: string[];
  /** Its first note says how. */
  isPolicyBroken?: boolean;
}

/** On a dataset's settings, access, views and routines. Each of its views also has a `TableReport`. */
export interface DefinitionsReport extends Pick<TableReport, "status" | "reason" | "recoveryPoint" | "notes"> {
  dataset: string;
  counts?: DefinitionsSummary["counts"];
}

/** A folder, project, dataset or table of which nothing can be said. */
export interface Unlisted {
  scope: string;
  reason: string;
}

export interface StatusReport {
  at: string;
  /** False when a loss is open, a table, a view or a dataset's definitions are unprotected, or any part of the scope is unlisted. */
  ok: boolean;
  /** Open ones, oldest first. Many tables of one dataset that were lost in the same way are one. */
  losses: LossReport[];
  unprotected: number;
  /** Where one is set. One that is overdue makes `ok` false too. */
  vault?: VaultState;
  /** The protected tables whose last due backup was skipped, since they had not changed. */
  unchanged: number;
  /** Of tables with rows, as is `unprotected`. */
  counts: Record<TableStatus, number>;
  views: Pick<StatusReport, "counts" | "unprotected">;
  /** Tables that are themselves snapshots. They are only counted, since a backup dataset can hold millions. */
  snapshots: number;
  /** Of each living table's newest backup by each method, the one that lies furthest back. */
  oldestRecoveryPoint?: { table: string; method: Method; instant: string };
  /**
   * The rows of each protected table were last counted by its newest backup, and this is the oldest of those counts.
   * Absent where the question is about one table, whose rows are counted now.
   */
  rowsCountedAt?: string;
  /** Of the datasets that are in scope as a whole. Worst first, then by name. */
  definitions: { protected: number; unprotected: number; datasets: DefinitionsReport[] };
  unlisted: Unlisted[];
  /** Worst first, then by name. */
  tables: TableReport[];
}

const rank = (status: TableStatus): number => PROTECTION_STATUSES.indexOf(status);
const isUnprotected = (status: TableStatus): boolean => rank(status) < rank("protected");

export const newestOf = (instants: (string | undefined)[]): string | undefined =>
  instants.filter(Boolean).sort().at(-1);

/** A table is as well off as its worst method. */
export function livingTable(table: string, methods: MethodVerdict[], notes: string[]): TableReport {
  const status = PROTECTION_STATUSES[Math.min(...methods.map((each) => rank(each.status)))] ?? "neverBackedUp";
  const shown = methods.filter((each) => status === "protected" || each.status !== "protected");
  const methodsWith = (text: string): string =>
    shown.flatMap((each) => (each.reason === text ? each.method : [])).join(", ");
  const reason = [...new Set(shown.map((each) => each.reason))]
    .map((text) => `${methodsWith(text)}: ${text}`)
    .join(" ");
  return { table, status, reason, recoveryPoint: newestOf(methods.map((each) => each.recoveryPoint)), methods, notes };
}

export function briefly(report: TableReport): TableReport {
  const { table, kind, status, methods } = report;
  if (status !== "protected") return report;
  const brief = methods.map(({ method, status, recoveryPoint, isUnchanged }) => ({
    method,
    status,
    reason: "",
    recoveryPoint,
    isUnchanged,
  }));
  return { table, kind, status, reason: "", methods: brief, notes: [] };
}

/** No table with an open loss is protected, and one that is gone says what became of it. */
export function withLosses(report: TableReport, losses: Loss[] | undefined, now: number): TableReport {
  if (!losses) return report;
  const open = losses.filter((loss) => isOpenLoss(loss, now));
  if (report.status === "sourceDeleted") {
    const fate = losses.findLast(isAbsence);
    return fate ? { ...report, reason: `${report.reason} ${fateOf(fate)}` } : report;
  }
  if (open.length === 0 || report.status === "notCoverable") return report;
  const vanished = open.find(({ kind }) => kind === "vanished");
  return {
    ...report,
    status: "openLoss",
    reason: [...open.map(fateOf), ...(report.status === "protected" ? [] : [report.reason])].join("\n"),
    recoveryPoint: vanished ? newestOf(vanished.lastGood.map(({ instant }) => instant)) : report.recoveryPoint,
  };
}

function totalsOf(reports: TableReport[]): StatusReport["views"] {
  const counts = Object.fromEntries(PROTECTION_STATUSES.map((status) => [status, 0])) as StatusReport["counts"];
  for (const { status } of reports) counts[status]++;
  return { counts, unprotected: reports.filter(({ status }) => isUnprotected(status)).length };
}

export function summarize(
  found: Pick<StatusReport, "at" | "tables" | "unlisted" | "snapshots" | "losses" | "vault"> & {
    definitions: DefinitionsReport[];
    areRowsCounted: boolean;
  },
): StatusReport {
  const { at, snapshots, unlisted, vault } = found;
  const tables = found.tables.toSorted((a, b) => rank(a.status) - rank(b.status) || (a.table < b.table ? -1 : 1));
  const { counts, unprotected } = totalsOf(tables.filter(({ kind }) => !kind));
  let oldest: StatusReport["oldestRecoveryPoint"];
  let rowsCountedAt: string | undefined;
  for (const { table, status, methods } of tables) {
    const countedAt = status === "protected" && newestOf(methods.map(({ recoveryPoint }) => recoveryPoint));
    if (countedAt && (!rowsCountedAt || countedAt < rowsCountedAt)) rowsCountedAt = countedAt;
    for (const { method, recoveryPoint: instant } of methods) {
      if (instant && (!oldest || instant < oldest.instant)) oldest = { table, method, instant };
    }
  }
  const unchanged = tables.filter(
    ({ status, methods }) => status === "protected" && methods.length > 0 && methods.every((each) => each.isUnchanged),
  ).length;
  const losses = found.losses.toSorted(
    (a, b) => a.noticedAt.localeCompare(b.noticedAt) || a.scope.localeCompare(b.scope),
  );
  const datasets = found.definitions.toSorted(
    (a, b) => rank(a.status) - rank(b.status) || (a.dataset < b.dataset ? -1 : 1),
  );
  const exposed = datasets.filter(({ status }) => isUnprotected(status)).length;
  const definitions = {
    protected: datasets.filter(({ status }) => status === "protected").length,
    unprotected: exposed,
    datasets,
  };
  const isAnyExposed = tables.some(({ status }) => isUnprotected(status));
  const ok = !isAnyExposed && exposed + unlisted.length + losses.length === 0 && !vault?.isOverdue;
  return {
    at,
    ok,
    vault,
    definitions,
    losses,
    unprotected,
    unchanged,
    counts,
    views: totalsOf(tables.filter(({ kind }) => kind === "view")),
    snapshots,
    oldestRecoveryPoint: oldest,
    rowsCountedAt: found.areRowsCounted ? undefined : rowsCountedAt,
    unlisted,
    tables,
  };
}
