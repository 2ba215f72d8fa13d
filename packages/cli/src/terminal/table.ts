import { type Cell, tableLines } from "@bqbm/operations/reports/table";
import { print } from "./output.ts";

const LINES_PER_WRITE = 1000;

export function printTable(header: string[], rows: Cell[][]): void {
  const lines = tableLines([header, ...rows]);
  for (let first = 0; first < lines.length; first += LINES_PER_WRITE)
    print(...lines.slice(first, first + LINES_PER_WRITE));
}
