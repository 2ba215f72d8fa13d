import { formatName, timeText } from "@bqbm/core";
import {
  type ColumnChange,
  type DatasetsDiff,
  type DiffPlan,
  nameOfPoint,
  type PointName,
  type SampleRow,
  type TableDiff,
} from "@bqbm/recovery";
import { tableLines } from "./table.ts";
import { billedText, counted, countText, numberText, warningLines } from "./wording.ts";

/** Of a sample's columns, more would not fit a line. */
const MAX_SAMPLE_COLUMNS = 8;

function pointText(point: PointName | undefined): string {
  if (!point) return "the table now";
  const { from, backup, instant } = point;
  return from === "time-travel" ? `time travel to ${timeText(instant)}` : `${from} ${backup} of ${timeText(instant)}`;
}

export function diffPlanJson({ request, before, after, key, bytes, warnings }: DiffPlan): object {
  return {
    table: formatName(request.table),
    before: nameOfPoint(before),
    after: after && nameOfPoint(after),
    key,
    bytes,
    warnings,
  };
}

export const DIFF_QUESTION = "Compare them?";

export function diffPlanLines({ request, before, after, key, bytes, warnings }: DiffPlan): string[] {
  return [
    `Comparing ${formatName(request.table)}: ${pointText(nameOfPoint(before))} with ${pointText(after && nameOfPoint(after))}.`,
    key.length > 0
      ? `Rows are matched by ${key.join(", ")}.`
      : "With no --key or primary key, whole rows are compared: one that has changed counts as removed and added.",
    ...warningLines(warnings),
    `One query, billed for at most ${billedText(bytes)}.`,
  ];
}

function columnText({ column, change, before, after, isCast }: ColumnChange): string {
  if (change !== "retyped") return `${column} ${change} (${before ?? after})`;
  return `${column} retyped from ${before} to ${after}${isCast ? "" : ", so not compared"}`;
}

function sampleLines({ samples, key }: TableDiff): string[] {
  const cells = (row: SampleRow, names: string[]): string => names.map((name) => `${name}=${row[name]}`).join(" ");
  const some = (texts: string[]): string =>
    texts.slice(0, MAX_SAMPLE_COLUMNS).join(", ") + (texts.length > MAX_SAMPLE_COLUMNS ? ", ..." : "");
  const whole = (sign: string, row: SampleRow): string => {
    const others = Object.keys(row).filter((name) => !key.includes(name));
    return `${sign} ${key.length > 0 ? `${cells(row, key)}: ` : ""}${some(others.map((name) => cells(row, [name])))}`;
  };
  const lines = [
    ...samples.changed.map(({ before, after }) => {
      const changed = Object.keys(before).filter((name) => before[name] !== after[name]);
      const changes = some(changed.map((name) => `${name} ${before[name]} -> ${after[name]}`));
      return `~ ${cells(before, key)}: ${changes || "it differs beyond what a sample shows"}`;
    }),
    ...samples.removed.map((row) => whole("-", row)),
    ...samples.added.map((row) => whole("+", row)),
  ];
  return lines.length > 0 ? ["", "Samples:", ...lines] : [];
}

export function diffLines(diff: TableDiff): string[] {
  const { isSame, columns, compared, added, removed, changed, changedColumns, duplicateKeys, skippedPartitions } = diff;
  const read = `${counted(compared.before, "row")} before, ${numberText(compared.after)} after`;
  const skipped = skippedPartitions > 0 ? `, not counting ${counted(skippedPartitions, "unchanged partition")}` : "";
  const twice = `${counted(duplicateKeys.before, "key")} before and ${numberText(duplicateKeys.after)} after`;
  return [
    "",
    ...columns.map((change) => `Column ${columnText(change)}.`),
    isSame
      ? `No difference (${read}${skipped}).`
      : `Rows: ${numberText(added)} added, ${numberText(removed)} removed, ${numberText(changed)} changed (${read}${skipped}).`,
    ...(duplicateKeys.before + duplicateKeys.after > 0
      ? warningLines([
          `Duplicate keys: ${twice} have more than one row. Their rows count as added or removed, never as changed.`,
        ])
      : []),
    ...(changedColumns.length > 0
      ? ["", ...tableLines([["COLUMN", "ROWS CHANGED"], ...changedColumns.map(({ column, rows }) => [column, rows])])]
      : []),
    ...sampleLines(diff),
  ];
}

export function datasetsDiffLines({ isSame, unchanged, tables, definitions, warnings }: DatasetsDiff): string[] {
  const rows = [
    ...tables.map(({ table, change, rowsBefore, rowsAfter, columns }) => {
      const counts = {
        added: "it has no backup of that time",
        removed: `the backup has ${countText(rowsBefore)} rows`,
        written: `${countText(rowsBefore)} -> ${countText(rowsAfter)} rows`,
      };
      return [change, "table", table, [counts[change], ...columns.map(columnText)].join("; ")];
    }),
    ...definitions.map(({ change, kind, dataset, name, isOwn }) =>
      isOwn ? [change, kind, dataset, name] : [change, kind, `${dataset}.${name}`],
    ),
  ];
  return [
    ...(isSame ? [] : tableLines([["CHANGE", "KIND", "NAME", "DETAIL"], ...rows])),
    ...warningLines(warnings),
    `${isSame ? "No difference" : counted(rows.length, "difference")}; ${counted(unchanged, "table")} unchanged.`,
    ...(tables.some(({ change }) => change === "written")
      ? ["No rows were read. `bqbm diff TABLE` compares those of one table."]
      : []),
  ];
}
