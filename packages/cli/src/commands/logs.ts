import { parseRunId, parseTable, timeText } from "@bqbm/core";
import { tableLines } from "@bqbm/operations/reports/table";
import { entryText } from "@bqbm/operations/runs/log-entries";
import { readLogs } from "@bqbm/operations/runs/logs";
import { withSession } from "@bqbm/operations/session";
import { requireKnownName } from "@bqbm/recovery";
import type { GlobalOptions } from "../declarations/declare.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { print, printJson, printNotice } from "../terminal/output.ts";

interface LogsOptions extends GlobalOptions {
  run?: string;
  table?: string;
  errors?: boolean;
  limit: number;
}

export async function logs(options: LogsOptions): Promise<ExitCode> {
  const selection = {
    runId: options.run === undefined ? undefined : parseRunId(options.run),
    table: options.table === undefined ? undefined : parseTable(options.table),
    errorsOnly: options.errors,
    limit: options.limit,
  };
  const { entries, hasOlder } = await withSession(options, async (session) => {
    const found = await readLogs(session, selection);
    if (found.entries.length === 0) await requireKnownName(session.cloud, selection.table, "table");
    return found;
  });
  if (options.json) {
    printJson(entries.map(({ time, severity, service, fields }) => ({ time, severity, service, ...fields })));
  } else {
    const rows = entries.map((entry) => [
      timeText(entry.time),
      entry.severity,
      entry.service,
      entry.fields.global_run_id,
    ]);
    const heads = tableLines(rows);
    for (const [index, entry] of entries.entries()) print(`${heads[index]}  ${entryText(entry).replaceAll("\n", " ")}`);
  }
  if (entries.length === 0) printNotice("No log entry matches.");
  if (hasOlder) printNotice("There are older entries. Raise --limit, or narrow down with --run, --table or --errors.");
  return EXIT.ok;
}
