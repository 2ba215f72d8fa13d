import { timeText } from "@bqbm/core";
import { statusLines } from "@bqbm/operations/reports/restore";
import { withCatalog } from "@bqbm/operations/session";
import { listRestores, restoreStatus } from "@bqbm/recovery";
import type { GlobalOptions } from "../declarations/declare.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { print, printJson, printNotice } from "../terminal/output.ts";
import { printTable } from "../terminal/table.ts";

interface StatusOptions extends GlobalOptions {
  failures?: boolean;
}

export async function restoreStatusCommand(id: string | undefined, options: StatusOptions): Promise<ExitCode> {
  if (id === undefined) return listLatest(options);
  const whole = await withCatalog(options, (session) => restoreStatus(session, id.trim()));
  const hasFailed = ({ state, doubledRows }: { state: string; doubledRows?: number }): boolean =>
    state !== "restored" || doubledRows !== undefined;
  const definitions = { ...whole.definitions, outcomes: whole.definitions.outcomes.filter(hasFailed) };
  const failures = { tables: whole.tables.filter(hasFailed), definitions, skipped: [] };
  const status = options.failures ? { ...whole, ...failures } : whole;
  if (options.json) printJson(status);
  else for (const line of statusLines(status, true)) print(line);
  return failures.tables.length + definitions.failed > 0 ? EXIT.failed : EXIT.ok;
}

async function listLatest(options: StatusOptions): Promise<ExitCode> {
  const restores = (await withCatalog(options, (session) => listRestores(session, printNotice)))
    .filter(
      ({ state, failed, definitions }) => !options.failures || state === "failed" || failed + definitions.failed > 0,
    )
    .map(({ tables: _, skipped, definitions: { outcomes: __, ...definitions }, ...summary }) => ({
      ...summary,
      definitions,
      skippedCount: skipped.length,
    }));
  if (options.json) printJson(restores);
  else if (restores.length === 0) print("There are none.");
  else {
    printTable(
      ["ID", "STATE", "TABLES", "DONE", "FAILED", "DEFINITIONS", "SKIPPED", "LAST NEWS", "BY", "REASON"],
      restores.map(({ id, state, total, restored, failed, definitions, skippedCount, updatedAt, by, reason }) => [
        id,
        state,
        total,
        restored,
        failed,
        `${definitions.restored} of ${definitions.total}`,
        skippedCount,
        timeText(updatedAt),
        by.join(", "),
        reason,
      ]),
    );
  }
  return EXIT.ok;
}
