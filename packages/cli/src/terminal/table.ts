import { type Cell, tableLines } from "@bqbm/operations/reports/table";
import { print } from "./output.ts";

export function printTable(header: string[], rows: Cell[][]): void {
  for (const line of tableLines([header, ...rows])) print(line);
}
