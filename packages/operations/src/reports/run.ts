import type { RunCounts, RunOutcome, TableProblem } from "@bqbm/core";
import type { RunProgress, RunResult } from "../runs/run-result.ts";
import { lastUpkeepLines, upkeepLines } from "./upkeep.ts";
import { counted, numberText } from "./wording.ts";

const MAX_LISTED_UNFINISHED = 20;

export const RUN_LABELS: Record<RunOutcome, string> = {
  backedUp: "backed up",
  wouldBackUp: "would be backed up",
  notDue: "not due",
  unchanged: "unchanged",
  inProgress: "in progress from an earlier run",
  failed: "failed",
  unfinished: "unfinished",
};

function countsText(runId: string, counts: RunCounts): string {
  const always = [runId.endsWith("-D") ? "wouldBackUp" : "backedUp", "notDue", "failed"];
  return (Object.keys(RUN_LABELS) as RunOutcome[])
    .filter((status) => counts[status] > 0 || always.includes(status))
    .map((status) => `${numberText(counts[status])} ${RUN_LABELS[status]}`)
    .join(", ");
}

export function progressText({ runId, isListed, counts }: Omit<RunProgress, "isBehind">): string {
  return `Run ${runId}: ${counted(counts.tables, "table")}${isListed ? "" : " so far"}: ${countsText(runId, counts)}`;
}

export const runWarnings = ({ ignoredLists, warnings }: RunResult): string[] => [
  ...ignoredLists.map((list) => `${list} was ignored, since a broader include list is set.`),
  ...warnings,
];

/** What to know of a run that found no table, or that stopped early. */
export function endingNotes({ ending, counts, notListed }: RunResult): string[] {
  if (ending === "abandoned")
    return ["The run stopped before its end. The next run records what its jobs finish, and does the rest."];
  return ending === "complete" && counts.tables === 0 && notListed.length === 0
    ? ["No table was found. Check the scope's lists, and the access of the account that lists them."]
    : [];
}

/** The counts come last, where a long list of failures cannot push them off the screen. */
export function reportLines(result: RunResult): string[] {
  const { runId, counts, unfinished, notListed, brokenPolicies, losses, definitions } = result;
  const unlisted = unfinished.length - MAX_LISTED_UNFINISHED;
  const others = [
    ...(losses.length > 0 ? [losses.length === 1 ? "1 new loss." : `${numberText(losses.length)} new losses.`] : []),
    ...(brokenPolicies.length > 0 ? [`${counted(brokenPolicies.length, "table")} with a broken policy.`] : []),
    ...(notListed.length > 0 ? [`${counted(notListed.length, "scope")} could not be listed.`] : []),
  ];
  return [
    ...section("Warnings", runWarnings(result)),
    ...section("Broken policies", brokenPolicies.map(problemText)),
    ...section(
      "Could not be listed",
      notListed.map(({ scope, cause }) => `${scope}\n${cause}`),
    ),
    ...section("Unfinished", [
      ...unfinished.slice(0, MAX_LISTED_UNFINISHED).map(problemText),
      ...(unlisted > 0 ? [`and ${numberText(unlisted)} more, which --json lists`] : []),
    ]),
    ...newLossLines(result),
    ...section("Failed", result.failures.map(problemText)),
    ...(definitions
      ? [
          `Definitions: ${counted(definitions.stored, "dataset")} backed up, ${numberText(definitions.unchanged)} unchanged.`,
        ]
      : []),
    ...upkeepReportLines(result),
    ...(runId ? [[`${progressText({ runId, isListed: true, counts })}.`, ...others].join(" ")] : []),
  ];
}

/** What a webhook is told, if anything. Its end may be cut off, so losses and a failed upkeep come first. */
export function alarmOf(result: RunResult): { title: string; lines: string[] } | undefined {
  const { ok, losses, upkeep, lastUpkeep } = result;
  const isUpkeepFailed = (upkeep ?? lastUpkeep)?.ok === false;
  if (ok && !isUpkeepFailed) return undefined;
  const first = [...newLossLines(result), ...upkeepReportLines(result)];
  const title = losses.length > 0 ? "data was lost" : isUpkeepFailed ? "upkeep failed" : "the run had failures";
  return {
    title,
    lines: [...first, ...reportLines({ ...result, losses: [], upkeep: undefined, lastUpkeep: undefined })],
  };
}

const newLossLines = ({ losses }: RunResult): string[] =>
  section(
    "New losses",
    losses.map(({ message }) => message),
  );

export const upkeepReportLines = ({ upkeep, lastUpkeep }: RunResult): string[] => [
  ...(upkeep ? upkeepLines(upkeep) : []),
  ...(lastUpkeep ? lastUpkeepLines(lastUpkeep) : []),
];

const problemText = ({ table, method, cause }: TableProblem): string =>
  `${table}${method ? ` (${method})` : ""}\n${cause.replace(`${method} of ${table}: `, "")}`;

/** An item's further lines are indented, so that none can pass for a line of the report. */
function section(title: string, items: string[]): string[] {
  const lines = items.flatMap((item) => item.split("\n").map((line, index) => `${index ? "    " : "  "}${line}`));
  return items.length > 0 ? [`${title}:`, ...lines, ""] : [];
}
