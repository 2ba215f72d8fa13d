import { parseTable } from "@bqbm/core";
import { explainTable } from "@bqbm/operations/explain";
import { explanationLines } from "@bqbm/operations/reports/explain";
import { withSession } from "@bqbm/operations/session";
import { requireKnownName } from "@bqbm/recovery";
import type { GlobalOptions } from "../declarations/declare.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { print, printJson } from "../terminal/output.ts";

export async function explain(name: string, options: GlobalOptions): Promise<ExitCode> {
  const table = parseTable(name);
  const explanation = await withSession(options, async (session) => {
    await requireKnownName(session.cloud, table);
    return explainTable(session, table);
  });
  if (options.json) printJson(explanation);
  else print(...explanationLines(explanation));
  return EXIT.ok;
}
