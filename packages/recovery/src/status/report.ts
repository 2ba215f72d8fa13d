import type { Method } from "@bqbm/core";
import { METHOD_STATUSES, type MethodVerdict } from "./verdict.ts";

export const PROTECTION_STATUSES = [...METHOD_STATUSES, "sourceDeleted", "notCoverable"] as const;
export type TableStatus = (typeof PROTECTION_STATUSES)[number];

export interface TableReport {
  table: string;
  status: TableStatus;
  reason: string;
  /** The instant of its newest backup that can be restored, by any method. */
  recoveryPoint?: string;
  methods: MethodVerdict[];
  /** What deserves a look, but leaves the status as it is. */
  notes: string[];
}

/** A folder, project, dataset or table of which nothing can be said. */
export interface Unlisted {
  scope: string;
  reason: string;
}

export interface StatusReport {
  at: string;
  /** False when any table is unprotected, or any part of the scope is unlisted. */
  ok: boolean;
  unprotected: number;
  /** The protected tables whose last due backup was skipped, since they had not changed. */
  unchanged: number;
  counts: Record<TableStatus, number>;
  /** Tables that are themselves snapshots. They are only counted, since a backup dataset can hold millions. */
  snapshots: number;
  /** Of each living table's newest backup by each method, the one that lies furthest back. */
  oldestRecoveryPoint?: { table: string; method: Method; instant: string };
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

export function summarize(found: Pick<StatusReport, "at" | "tables" | "unlisted" | "snapshots">): StatusReport {
  const { at, snapshots, unlisted } = found;
  const tables = found.tables.toSorted((a, b) => rank(a.status) - rank(b.status) || (a.table < b.table ? -1 : 1));
  const counts = Object.fromEntries(PROTECTION_STATUSES.map((status) => [status, 0])) as StatusReport["counts"];
  let oldest: StatusReport["oldestRecoveryPoint"];
  for (const { table, status, methods } of tables) {
    counts[status]++;
    for (const { method, recoveryPoint: instant } of methods) {
      if (instant && (!oldest || instant < oldest.instant)) oldest = { table, method, instant };
    }
  }
  const unprotected = tables.filter(({ status }) => isUnprotected(status)).length;
  const unchanged = tables.filter(
    ({ status, methods }) => status === "protected" && methods.every((each) => each.isUnchanged),
  ).length;
  const ok = unprotected + unlisted.length === 0;
  return { at, ok, unprotected, unchanged, counts, snapshots, oldestRecoveryPoint: oldest, unlisted, tables };
}
