import { formatName, InputError, isOneTable, parseProject, parseScope, timeText } from "@bqbm/core";
import { tableLines } from "@bqbm/operations/reports/table";
import { counted } from "@bqbm/operations/reports/wording";
import { withCatalog } from "@bqbm/operations/session";
import {
  type BackupFinding,
  type DrillReport,
  type DrillResult,
  DrillSample,
  damagedRecordNote,
  requireKnownName,
  runDrill,
  type VerifyReport,
  verifyBackups,
} from "@bqbm/recovery";
import type { GlobalOptions } from "../declarations/declare.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { withInterrupt } from "../terminal/interrupt.ts";
import { print, printerFor, printJson, printNotice } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";

interface VerifyFlags extends GlobalOptions {
  newest?: boolean;
  drill?: boolean;
  sample?: number;
  maxGib?: number;
  scratchProject?: string;
  dryRun?: boolean;
  vault?: string;
}

const LABELS: Record<BackupFinding["outcome"], string> = {
  lost: "lost",
  unchecked: "could not be checked",
  strayFiles: "whole, with stray files",
  agedOut: "deleted by a lifecycle rule",
  expired: "expired",
  whole: "whole",
  foundAgain: "found again",
};
const RESULTS: Record<DrillResult["result"], string> = {
  match: "match",
  mismatch: "MISMATCH",
  failed: "FAILED",
  notCompared: "restored, not compared",
};
const MAX_SHOWN = 50;

export async function verify(name: string | undefined, flags: VerifyFlags): Promise<ExitCode> {
  const scope = name === undefined ? undefined : parseScope(name);
  const scratchProject = flags.scratchProject === undefined ? undefined : parseProject(flags.scratchProject);
  const { newest, dryRun, json } = flags;
  if (flags.drill && flags.vault !== undefined) {
    throw new InputError(
      "A drill needs the catalog. To try the vault, restore from it: bqbm restore SOURCE --vault gs://BUCKET --to TARGET",
    );
  }
  // Whoever names one table means it, however large.
  const sample = new DrillSample({
    tables: flags.sample,
    maxGib: flags.maxGib ?? (scope && isOneTable(scope) ? Number.POSITIVE_INFINITY : undefined),
  });
  const onWhole = flags.drill ? sample.offer : undefined;

  return withCatalog(flags, async (session) => {
    for (const note of session.vault?.erasureNotes() ?? []) printNotice(note);
    await requireKnownName(session.cloud, scope, "dataset", session.catalog);
    const report = await withProgress("Verifying", (update) =>
      verifyBackups(session, {
        scope,
        newest,
        dryRun,
        onWhole,
        onProgress: (count) => update(`Checked ${counted(count, "backup")}`),
      }),
    );
    if (!json) print(...reportLines(report, session.vault?.noCopyNote(scope && `a table in ${formatName(scope)}`)));
    if (flags.drill) printerFor(json)(...sampleLines(sample));
    const drill =
      flags.drill && !dryRun && sample.chosen.length > 0
        ? await withInterrupt((signal) =>
            withProgress("Restoring", () => runDrill(session, sample.chosen, { scratchProject, signal })),
          )
        : undefined;
    const ok = report.ok && (!flags.drill || (drill?.ok ?? sample.chosen.length > 0));
    if (json) printJson({ ...report, ok, drill });
    else if (drill) print(...drillLines(drill));
    return ok ? EXIT.ok : EXIT.failed;
  });
}

function sampleLines({ chosen, tooLarge }: DrillSample): string[] {
  const names = chosen.flatMap(([backup]) => (backup ? `  ${formatName(backup.source)}` : []));
  return [
    "",
    names.length > 0
      ? `The drill restores ${counted(names.length, "table")} into a scratch dataset:`
      : "There is no whole backup for a drill.",
    ...names,
    ...(tooLarge > 0 ? [`${counted(tooLarge, "table")} could not be drawn, being larger than --max-gib.`] : []),
  ];
}

function drillLines({ results, warnings, uri }: DrillReport): string[] {
  const linesOf = ({ table, method, instant, result, rows, restoreSeconds, reason }: DrillResult): string[] => [
    `${RESULTS[result]}: ${method} of ${table} as of ${timeText(instant)}`,
    `  ${rows === undefined ? "" : `Restored ${rows} rows in ${restoreSeconds} s. `}${reason}`,
  ];
  return ["", ...results.flatMap(linesOf), ...warnings, ...(uri ? [`The report is stored at ${uri}`] : [])];
}

function findingLines({ table, method, instant, outcome, reason, isProblem, isDueAgain }: BackupFinding): string[] {
  const label = outcome === "lost" && !isProblem ? "lost earlier, and succeeded by a whole backup" : LABELS[outcome];
  const due = isDueAgain ? " The table is due again." : "";
  return [`${label}: ${method} of ${table} as of ${timeText(instant)}`, `  ${reason}${due}`];
}

function reportLines(report: VerifyReport, noCopy?: string): string[] {
  const { tables, erasedTables, counts, findings, damagedRecords, uncatalogued, definitions, isErased } = report;
  const whyNone = isErased ? "They have been erased." : "Check its spelling, or run `bqbm catalog import`.";
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const shown = findings.toSorted((a, b) => Number(b.isProblem) - Number(a.isProblem)).slice(0, MAX_SHOWN);
  const rows = Object.entries(counts).filter(([, count]) => count > 0);
  return [
    ...damagedRecords.slice(0, MAX_SHOWN).map(damagedRecordNote),
    ...[...report.unreadableErasures, ...definitions.problems, ...definitions.notes].slice(0, MAX_SHOWN),
    ...(definitions.datasets > 0
      ? [`Definitions of ${counted(definitions.datasets, "dataset")}: ${counted(definitions.whole, "version")} whole.`]
      : []),
    ...shown.flatMap(findingLines),
    ...(findings.length > shown.length ? [`and ${findings.length - shown.length} more; --json lists all`] : []),
    total === 0
      ? (noCopy ?? `The catalog has no backup of a table in this scope. ${whyNone}`)
      : `Checked ${counted(total, "backup")} of ${counted(tables, "table")}:`,
    ...tableLines(rows.map(([outcome, count]) => [`  ${LABELS[outcome as BackupFinding["outcome"]]}`, count])),
    ...(erasedTables > 0
      ? [`The copies of ${counted(erasedTables, "table")} are marked as erased, and were left out.`]
      : []),
    ...(total > 0 && total === counts.expired + counts.agedOut ? ["None of them can be restored any more."] : []),
    ...uncatalogued.map(({ place, backups, error }) =>
      error
        ? `${place} could not be searched for backups without a record. ${error}`
        : `${place} holds ${counted(backups, "backup")} without a record. See \`bqbm catalog import --dry-run\`.`,
    ),
  ];
}
