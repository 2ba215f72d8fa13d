import { STATUS_LABELS } from "@bqbm/operations/reports/status";
import { timeText } from "@bqbm/operations/reports/wording";
import { PROTECTION_STATUSES, type StatusReport, type TableStatus } from "@bqbm/recovery";
import type { Count, Finding, Label, Some, Tone } from "../api.ts";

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

export const firstOf = <Item>(items: Item[], limit: number): Some<Item> => ({
  items: items.slice(0, limit),
  total: items.length,
});

export function tableFinding({ table, status, reason, notes, recoveryPoint }: StatusReport["tables"][number]): Finding {
  const hasNews = status === "protected" && notes.length > 0;
  const label: Label = hasNews ? { text: "protected, with a note", tone: "warn" } : labelOf(status);
  // Only a time that ends a sentence: one inside a command must stay as it is.
  const readable = reason.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z(?=[.,])/g, timeText);
  return {
    name: table,
    table,
    label,
    text: (hasNews ? [...notes, readable] : [readable, ...notes]).join("\n"),
    recoveryPoint,
  };
}

export const unlistedFinding = (scope: string, text: string): Finding => ({
  name: scope,
  label: { text: "could not be listed", tone: "bad" },
  text,
});

/** Worst first, without those that no table has. */
export const statusCounts = (counts: Partial<Record<TableStatus, number>>): Count[] =>
  PROTECTION_STATUSES.map((key) => ({ key, count: counts[key] ?? 0, ...labelOf(key) })).filter(
    ({ count }) => count > 0,
  );
