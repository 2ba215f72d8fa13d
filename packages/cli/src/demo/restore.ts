import { isDeepStrictEqual } from "node:util";
import { parseTable, Refusal } from "@bqbm/core";
import { planLines, statusLines } from "@bqbm/operations/reports/restore";
import { tableLines } from "@bqbm/operations/reports/table";
import { planRestore, runRestore, storeRestore } from "@bqbm/recovery";
import { OWNED_TABLE } from "./company.ts";
import type { Demo, DemoStep } from "./step.ts";

export async function dropAndRestore({ emulator: { bigquery }, session }: Demo): ReturnType<DemoStep["run"]> {
  const before = bigquery.readRows(OWNED_TABLE);
  bigquery.deleteTable(OWNED_TABLE);
  const plan = await planRestore(session, { selections: [{ source: parseTable(OWNED_TABLE) }] });
  const status = await runRestore(session, await storeRestore(session, plan));
  const lines = [`$ bqbm restore ${OWNED_TABLE}`, ...planLines(plan, true), ...statusLines(status, true)];
  const after = status.state === "succeeded" ? bigquery.readRows(OWNED_TABLE) : [];
  if (!isDeepStrictEqual(after, before))
    throw new Refusal("demoFailed", ["The rows did not come back.", ...lines].join("\n"));
  const cells = (row: object | undefined): string => Object.values(row ?? {}).join("  ");
  const rows = tableLines([
    ["BEFORE THE DROP", "RESTORED"],
    ...before.map((row, index) => [cells(row), cells(after[index])]),
  ]);
  return { lines: [...lines, "", ...rows, "The rows are the same."], result: { status, before, after } };
}
