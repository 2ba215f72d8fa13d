import stringWidth from "string-width";
import { printable } from "./printable.ts";
import { numberText } from "./wording.ts";

const IS_ASCII = /^[ -~]*$/;

export type Cell = string | number | undefined;

/** Aligned lines, for `print` or a plan. A column that holds numbers is set to the right. */
export function tableLines(rows: Cell[][]): string[] {
  const columns: { width: number; isNumeric: boolean }[] = [];
  const measured = rows.map((row) =>
    row.map((cell, index) => {
      const text = typeof cell === "number" ? numberText(cell) : printable(cell ?? "");
      const width = IS_ASCII.test(text) ? text.length : stringWidth(text);
      columns[index] ??= { width, isNumeric: false };
      const column = columns[index];
      column.width = Math.max(column.width, width);
      column.isNumeric ||= typeof cell === "number";
      return { text, width, column };
    }),
  );
  return measured.map((row) =>
    row
      .map(({ text, width, column }) => {
        const padding = " ".repeat(column.width - width);
        return column.isNumeric ? padding + text : text + padding;
      })
      .join("  ")
      .trimEnd(),
  );
}
