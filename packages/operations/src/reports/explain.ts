import { formatProblems, type Problem, timeText } from "@bqbm/core";
import type { Explanation, MethodExplanation, PolicySource } from "../explain.ts";
import { tableLines } from "./table.ts";

const COVERAGE = { covered: "covers it", excluded: "excludes it", notIncluded: "does not include it" };

export function explanationLines(explanation: Explanation): string[] {
  const { table, policyFile, problems, warnings } = explanation;
  const { isScheduled, history } = explanation;
  return [
    ...(isScheduled ? [] : [whyUnscheduled(explanation), ""]),
    ...(explanation.type !== null && history.length > 0 ? [...history, ""] : []),
    `${table} ${isScheduled ? "is" : "would be"} under ${originText(explanation)}.`,
    ...indented(tableLines(fieldRows(explanation))),
    "",
    explanation.origin === "fallback" && !explanation.isFileBroken
      ? "To give it its own policy, upload:"
      : "Policy file:",
    ...indented([policyFile, ...problemLines("error", problems), ...problemLines("warning", warnings)]),
    ...shownMethods(explanation).flatMap((method) => methodLines(method, isScheduled, history.length > 0)),
    "",
    "Schedulers:",
    ...indented(tableLines(schedulerRows(explanation))),
  ];
}

/** A view or routine has no snapshots or exports to wait for. */
export const shownMethods = ({ type, isDefinition, methods }: Explanation): MethodExplanation[] =>
  (type ?? "TABLE") === "TABLE" && !isDefinition ? methods : [];

export function schedulerRows({ schedulers }: Explanation): string[][] {
  return schedulers.map(({ name, cron, coverage, isDryRun, isForceRun }) => [
    name,
    cron,
    COVERAGE[coverage] + (isDryRun ? " (dry runs only)" : isForceRun ? " (forced runs)" : ""),
  ]);
}

function fieldRows({ policy, fieldSources }: Explanation): string[][] {
  return Object.entries(policy).map(([name, value]) => {
    if (!fieldSources) return [name, value];
    const source = fieldSources[name];
    if (!source) return [name, value, "by default"];
    return [name, value, `from ${source.level === "owner" ? "its owner's file" : fallbackText(source)}`];
  });
}

const fallbackText = ({ level, key }: PolicySource): string =>
  level === "default" ? "the default fallback policy" : `the fallback override for ${level} ${key}`;

export function originText({ origin, fallback, isFileBroken }: Explanation): string {
  if (origin === "owner") return "its owner's policy (MANUAL)";
  if (origin === "lastApplied") return "its last good policy (MANUAL), because its policy file is broken";
  return `${fallbackText(fallback)} (SYSTEM), because ${isFileBroken ? "its policy file is broken" : "it has none of its own"}`;
}

function methodLines(explanation: MethodExplanation, isScheduled: boolean, isGone: boolean): string[] {
  const { method, lastBackupAt, isUnchanged, lastBackupUri, failure } = explanation;
  const rows = [
    [
      isUnchanged ? "found unchanged" : "last backup",
      lastBackupAt ? timeText(lastBackupAt) : isGone ? "none is left" : "never",
    ],
    ...(lastBackupUri ? [["stored at", lastBackupUri]] : []),
    ...(failure ? [["last failure", `in run ${failure.runId}: ${failure.message}`]] : []),
    ["next due", nextDueText(explanation, isScheduled)],
  ];
  return ["", method === "snapshot" ? "Snapshots:" : "Exports:", ...indented(tableLines(rows))];
}

export const nextDueText = ({ nextDueAt }: MethodExplanation, isScheduled: boolean): string =>
  isScheduled
    ? nextDueAt
      ? timeText(nextDueAt)
      : "now, so the next run takes it"
    : "never, since no scheduled run takes it";

export function whyUnscheduled({ table, type, history, isDefinition }: Explanation): string {
  if (isDefinition)
    return `${table} is a routine, or a view or external table that is gone. Its backups are in its dataset's definitions.`;
  if (type === null && history.length > 0) return `${table} no longer exists. ${history.join(" ")}`;
  if (type === null) return `${table} does not exist. Check its spelling and letter case.`;
  if (type !== "TABLE")
    return `${table} is of type ${type}. Only tables get snapshots and exports. A view is backed up with its dataset's definitions.`;
  return `No scheduler backs ${table} up. Add it to the scope of one, in Terraform's variables or with bqbm init.`;
}

export const problemLines = (kind: string, problems: Problem[]): string[] =>
  problems.map((problem) => `${kind}: ${formatProblems([problem], "the file")}`);

const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
