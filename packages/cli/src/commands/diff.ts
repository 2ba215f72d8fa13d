import { formatName, InputError, isOneTable, parseInstant, parseProject, parseScope } from "@bqbm/core";
import { datasetsDiffLines, diffLines, diffPlanJson, diffPlanLines } from "@bqbm/operations/reports/diff";
import { withCatalog } from "@bqbm/operations/session";
import { type DiffRequest, diffDatasets, planDiff, runDiff } from "@bqbm/recovery";
import { type AskOptions, unlessAgreed } from "../terminal/ask.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { withInterrupt } from "../terminal/interrupt.ts";
import { print, printJson } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";

/** An id as `backups` lists it, a snapshot's name or an export's folder. Anything else is a time. */
const NAMES_A_BACKUP = /^([0-9a-f]{16}$|gs:\/\/|[a-z][\w:-]*\.\S*\.)/;

type DiffOptions = AskOptions &
  Pick<DiffRequest, "backup" | "from" | "key" | "where" | "samples" | "maxGib" | "jobProject"> & {
    asOf?: string;
    against?: string;
  };

export async function diff(name: string, options: DiffOptions): Promise<ExitCode> {
  const scope = parseScope(name);
  const [backup, against] = [options.backup?.trim(), options.against?.trim()];
  if (backup === "") throw new InputError("--backup is empty. Give an id that `bqbm backups` lists.");
  if (!isOneTable(scope) && (backup ?? against ?? options.key ?? options.where) !== undefined) {
    throw new InputError(
      `--backup, --against, --key and --where are for one table, which ${formatName(scope)} is not. Use --as-of.`,
    );
  }
  return withCatalog(options, async (session) => {
    const asOf = options.asOf === undefined ? undefined : parseInstant(options.asOf, session.now());
    const report = <T extends { isSame: boolean }>(result: T, lines: (result: T) => string[]): ExitCode => {
      if (options.json) printJson(result);
      else for (const line of lines(result)) print(line);
      return result.isSame ? EXIT.ok : EXIT.failed;
    };
    if (!isOneTable(scope)) {
      if (options.from === "time-travel") throw new InputError("A dataset is compared with its backups. Drop --from.");
      return report(
        await withProgress("Comparing", () => diffDatasets(session, scope, { asOf, from: options.from })),
        datasetsDiffLines,
      );
    }
    const request: DiffRequest = {
      ...options,
      table: scope,
      backup,
      asOf,
      against:
        against === undefined
          ? undefined
          : NAMES_A_BACKUP.test(against)
            ? { backup: against }
            : { asOf: parseInstant(against, session.now()) },
      jobProject: options.jobProject === undefined ? undefined : parseProject(options.jobProject),
    };
    const plan = await withProgress("Planning", () => planDiff(session, request));
    return (
      (await unlessAgreed(diffPlanLines(plan), diffPlanJson(plan), "Compare them?", options)) ??
      report(
        await withInterrupt((signal) => withProgress("Comparing", () => runDiff(session, plan, signal))),
        diffLines,
      )
    );
  });
}
