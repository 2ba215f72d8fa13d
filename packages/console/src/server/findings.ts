import { type LossReport, lossLines } from "@bqbm/core";
import { STATUS_LABELS } from "@bqbm/operations/reports/status";
import { vaultFinding } from "@bqbm/operations/reports/vault";
import { PROTECTION_STATUSES, type StatusReport, type TableStatus } from "@bqbm/recovery";
import type { Finding, Label, Protection, StatusCount, Tone } from "../api.ts";

const TONES: Record<TableStatus, Tone> = {
  openLoss: "bad",
  failing: "bad",
  neverBackedUp: "warn",
  expired: "bad",
  overdue: "warn",
  protected: "good",
  erased: "quiet",
  sourceDeleted: "quiet",
  notCoverable: "quiet",
};

const labelOf = (status: TableStatus): Label => ({ text: STATUS_LABELS[status], tone: TONES[status] });

export const BROKEN_POLICY: Label = { text: "broken policy", tone: "warn" };

/** What the console shows of a table's status. */
export type TableRow = Omit<StatusReport["tables"][number], "methods">;

export function tableFinding({ table, status, reason, notes, recoveryPoint, isPolicyBroken }: TableRow): Finding {
  const hasNews = status === "protected" && notes.length > 0;
  const news: Label = isPolicyBroken ? BROKEN_POLICY : { text: "protected, with a note", tone: "warn" };
  const label = hasNews ? news : labelOf(status);
  return {
    name: table,
    table,
    label,
    text: (hasNews ? [...notes, reason] : [reason, ...notes]).join("\n"),
    recoveryPoint,
  };
}

export function definitionsFinding({ dataset, ...report }: StatusReport["definitions"]["datasets"][number]): Finding {
  return { ...tableFinding({ ...report, table: dataset }), name: `Definitions of ${dataset}`, table: undefined };
}

export function vaultView(vault: NonNullable<StatusReport["vault"]>): Protection["vault"] {
  const label: Label = vault.isOverdue
    ? { text: "overdue", tone: "bad" }
    : vault.lagSeconds === undefined || vault.lastSync?.behind
      ? { text: "behind", tone: "warn" }
      : { text: "synced", tone: "good" };
  return { label, text: vaultFinding(vault) };
}

export const unlistedFinding = (scope: string, text: string): Finding => ({
  name: scope,
  label: { text: "could not be listed", tone: "bad" },
  text,
});

export function lossFinding(loss: LossReport, project: string): Finding {
  const { scope, tables } = loss;
  const isOfTable = tables.length === 1 && scope.endsWith(`.${tables[0]}`) && scope.split(".").length > 2;
  return {
    name: scope,
    table: isOfTable ? scope : undefined,
    label: { text: "open loss", tone: "bad" },
    text: lossLines(loss, project).join("\n"),
  };
}

/** Worst first, without those that no table has. @param kept Stays even so. */
export const statusCounts = (counts: Partial<Record<string, number>>, kept?: string): StatusCount[] =>
  [...PROTECTION_STATUSES.map((key) => ({ key, ...labelOf(key) })), { key: "brokenPolicy", ...BROKEN_POLICY }]
    .map((filter) => ({ ...filter, count: counts[filter.key] ?? 0 }))
    .filter(({ key, count }) => count > 0 || key === kept);
