import { statusLines } from "@bqbm/operations/reports/restore";
import { timeText } from "@bqbm/operations/reports/wording";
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
  const status = { ...whole, tables: whole.tables.filter(({ state }) => !options.failures || state !== "restored") };
  if (options.json) printJson(status);
  else for (const line of statusLines(status, true)) print(line);
  return status.failed > 0 ? EXIT.failed : EXIT.ok;
}

async function listLatest(options: StatusOptions): Promise<ExitCode> {
  const restores = (await withCatalog(options, (session) => listRestores(session, printNotice)))
    .filter(({ failed }) => !options.failures || failed > 0)
    .map(({ tables: _, ...summary }) => summary);
  if (options.json) printJson(restores);
  else if (restores.length === 0) print("There are none.");
  else {
    printTable(
      ["ID", "STATE", "TABLES", "RESTORED", "FAILED", "LAST NEWS"],
      restores.map(({ id, state, total, restored, failed, updatedAt }) => [
        id,
        state,
        total,
        restored,
        failed,
        timeText(updatedAt),
      ]),
    );
  }
  return EXIT.ok;
}
