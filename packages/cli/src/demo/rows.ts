import { isDeepStrictEqual } from "node:util";
import { CloudError, parseTable, quoteTable, Refusal } from "@bqbm/core";
import { queryRows } from "@bqbm/gcp";
import { bisectLines } from "@bqbm/operations/reports/bisect";
import { diffLines } from "@bqbm/operations/reports/diff";
import { planLines, statusLines } from "@bqbm/operations/reports/restore";
import { planBisect, planDiff, planRowRestore, runBisect, runDiff, runRestore, storeRestore } from "@bqbm/recovery";
import type { Demo, DemoStep } from "./step.ts";

const LEDGER = "acme-finance.books.ledger";
const GOOD = "COUNTIF(amount = 0) = 0";
const DAMAGED = "entry BETWEEN 40 AND 49";
const LATER = [91, 92].map((entry) => ({ entry: String(entry), booked_on: "2026-03-17", amount: "12.5" }));

export async function damageAndRepair({ emulator: { bigquery }, session }: Demo): ReturnType<DemoStep["run"]> {
  const table = parseTable(LEDGER);
  const key = ["entry"];
  const entries = (): object[] => bigquery.readRows(LEDGER).sort((a, b) => Number(a.entry) - Number(b.entry));
  const wanted = [...entries(), ...LATER];
  const sql = `UPDATE ${quoteTable(table)} SET amount = 0 WHERE ${DAMAGED}`;
  try {
    await queryRows(session.cloud.bigquery, { project: table.project, location: "US", sql });
  } catch (error) {
    // An installed bqbm comes without the emulator's SQL engine.
    if (!(error instanceof CloudError && error.status === 501)) throw error;
    return { lines: [`This step is left out. ${error.message}`], result: null };
  }
  bigquery.appendRows(LEDGER, LATER);

  const found = await runBisect(session, await planBisect(session, { table, good: GOOD }));
  const backup = found.lastGood?.id;
  const diff = await runDiff(session, await planDiff(session, { table, backup, key, samples: 2 }));
  const plan = await planRowRestore(session, { selections: [{ source: table, backup }], where: DAMAGED, key });
  const status = await runRestore(session, await storeRestore(session, plan));
  const lines = [
    `${sql}, and then two good entries are booked.`,
    "",
    `$ bqbm bisect ${LEDGER} --good "${GOOD}"`,
    ...bisectLines(found, session.cloud.connection.project).slice(1),
    "",
    `$ bqbm diff ${LEDGER} --backup ${backup} --key entry --samples 2`,
    ...diffLines(diff).slice(1),
    "",
    `$ bqbm restore ${LEDGER} --backup ${backup} --where "${DAMAGED}" --key entry`,
    ...planLines(plan, true),
    ...statusLines(status, false),
  ];
  if (!isDeepStrictEqual(entries(), wanted))
    throw new Refusal("demoFailed", ["The rows did not come back.", ...lines].join("\n"));
  return {
    lines: [...lines, "The ten amounts are back, and the two newer entries are still there."],
    result: { found, diff, status },
  };
}
