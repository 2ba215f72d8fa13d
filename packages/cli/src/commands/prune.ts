import { formatName, isOneTable, isShrinkage, parseScope, timeText } from "@bqbm/core";
import { whoAmI } from "@bqbm/operations/caller";
import { acceptPlanLines } from "@bqbm/operations/reports/keeping";
import { tableLines } from "@bqbm/operations/reports/table";
import { counted } from "@bqbm/operations/reports/wording";
import { withSession } from "@bqbm/operations/session";
import {
  acceptLosses,
  type PruneAction,
  type PrunedDefinitions,
  type PrunedTable,
  type PrunePlan,
  type PruneProblem,
  planAccept,
  planPrune,
  requireKnownName,
  runPrune,
  waitingRules,
} from "@bqbm/recovery";
import { whoActs } from "@bqbm/repository";
import { type AskOptions, approve } from "../terminal/ask.ts";
import { EXIT, type ExitCode } from "../terminal/exit.ts";
import { print, printerFor, printJson } from "../terminal/output.ts";
import { withProgress } from "../terminal/progress.ts";

interface PruneFlags extends AskOptions {
  all?: boolean;
  acceptShrinkage?: boolean;
}

const LABELS: Record<PruneAction, string> = {
  keep: "keep",
  lift: "keep, lift expiry",
  delete: "DELETE",
  forget: "clear record",
};
const MAX_SHOWN = 50;

export async function prune(name: string | undefined, flags: PruneFlags): Promise<ExitCode> {
  const scope = name === undefined ? undefined : parseScope(name);
  const all = flags.all || (scope !== undefined && isOneTable(scope));
  return withSession(flags, async (session) => {
    await requireKnownName(session.cloud, scope);
    const plan = await withProgress("Reading the catalog", (update) =>
      planPrune(session, {
        scope,
        all,
        acceptsShrinkage: flags.acceptShrinkage,
        onProgress: (tables) => update(`Looked at ${counted(tables, "table")}`),
      }),
    );
    const accepting = flags.acceptShrinkage && scope ? await planAccept(session, scope, isShrinkage) : undefined;
    const acceptLines = accepting ? acceptPlanLines(accepting) : [];
    const { counts, tables } = plan;
    const hasWork =
      acceptLines.length > 0 ||
      doomedVersions(plan) + counts.delete + counts.forget + counts.lift > 0 ||
      tables.some(({ isHistoryNew }) => isHistoryNew);
    const lines = [...acceptLines, ...planLines(plan, all)];
    if (!hasWork) for (const line of [...lines, "There is nothing to do."]) printerFor(flags.json)(line);
    const answer = hasWork ? await approve(lines, "Go ahead?", flags) : undefined;
    if (answer === "approved" && accepting?.losses.length)
      await acceptLosses(session, accepting, await whoAmI(session), "prune --accept-shrinkage");
    const result =
      answer === "approved"
        ? await withProgress("Pruning", async (update) =>
            runPrune(
              session,
              plan,
              ({ deleted }) => update(`Deleted ${counted(deleted, "backup")}`),
              await whoActs(session.cloud),
            ),
          )
        : undefined;

    const { problems, deleted = 0, forgotten = 0, lifted = 0, deletedVersions = 0 } = { ...plan, ...result };
    const ok = problems.length === 0;
    if (flags.json) printJson({ ...planJson(plan), ok, deleted, forgotten, lifted, deletedVersions, problems });
    else if (result) {
      const spared = counts.delete - deleted;
      print(
        ...problemLines(problems.slice(plan.problems.length), all),
        `Deleted ${counted(deleted, "backup")}, cleared ${counted(forgotten, "record")}, and lifted the expiry of ${counted(lifted, "snapshot")}.`,
        ...(deletedVersions > 0 ? [`Deleted ${counted(deletedVersions, "version")} of definitions.`] : []),
        ...(spared > 0 ? [`Not deleted after all: ${counted(spared, "backup")}. Run prune again to see why.`] : []),
      );
    }
    return ok && answer !== "declined" ? EXIT.ok : EXIT.failed;
  });
}

const isWorthShowing = ({ backups, note }: PrunedTable): boolean => backups.length > 0 || note !== undefined;

const doomedVersions = ({ definitions }: PrunePlan): number =>
  definitions.flatMap(({ versions }) => versions).filter(({ action }) => action === "delete").length;

function planJson({ at, counts, tables, definitions }: PrunePlan): object {
  const shown = tables.filter(isWorthShowing);
  return {
    at,
    counts,
    tables: shown.map(({ table, note, backups }) => ({ table: formatName(table), note, backups })),
    definitions: definitions.map(({ dataset, versions }) => ({ dataset: formatName(dataset), versions })),
  };
}

function firstOf<T>(items: T[], all: boolean, linesOf: (item: T) => string[]): string[] {
  const rest = all ? 0 : items.length - MAX_SHOWN;
  const more = rest > 0 ? [`and ${counted(rest, "more table")}; --all and --json list them`] : [];
  return [...(all ? items : items.slice(0, MAX_SHOWN)).flatMap(linesOf), ...more];
}

const problemLines = (problems: PruneProblem[], all: boolean): string[] =>
  firstOf(problems, all, ({ table, reason }) => [`${table} was not pruned. ${reason}`]);

const definitionsLines = ({ dataset, versions }: PrunedDefinitions): string[] => [
  `definitions of ${formatName(dataset)}`,
  ...tableLines(
    versions.map(({ action, id, instant, reason }) => [`  ${LABELS[action]}`, id, timeText(instant), reason]),
  ),
];

function planLines(plan: PrunePlan, all: boolean): string[] {
  const { counts, tables, definitions, problems } = plan;
  const linesOf = ({ table, backups }: PrunedTable): string[] => [
    formatName(table),
    ...tableLines(
      backups.map(({ action, id, method, instant, reason }) => [
        `  ${LABELS[action]}`,
        id,
        method,
        timeText(instant),
        reason,
      ]),
    ),
  ];
  const deletes = ({ backups }: PrunedTable): number => backups.filter(({ action }) => action === "delete").length;
  const mostDeletedFirst = tables.filter(({ backups }) => backups.length > 0).sort((a, b) => deletes(b) - deletes(a));
  const rows: [string, number][] = [
    ["backups to delete", counts.delete],
    ["backups to keep", counts.keep + counts.lift],
    ["of them, snapshots whose expiry is lifted", counts.lift],
    ["versions of definitions to delete", doomedVersions(plan)],
    ["records of expired snapshots to clear", counts.forget],
    ["tables whose rule or deletion is noted", tables.filter(({ isHistoryNew }) => isHistoryNew).length],
  ];
  return [
    ...firstOf(mostDeletedFirst, all, linesOf),
    ...firstOf(definitions, all, definitionsLines),
    ...waitingRules(tables),
    ...problemLines(problems, all),
    counts.tables === 0 ? "The catalog has no backup in this scope." : `In ${counted(counts.tables, "table")}:`,
    ...tableLines(rows.filter(([, count]) => count > 0).map(([label, count]) => [`  ${label}`, count])),
  ];
}
