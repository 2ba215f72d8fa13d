import { formatProblems, type Problem } from "@bqbm/core";
import type { Explanation, MethodExplanation } from "../explain.ts";
import { tableLines } from "./table.ts";

const COVERAGE = { covered: "covers it", excluded: "excludes it", notIncluded: "does not include it" };

export function explanationLines(explanation: Explanation): string[] {
  const { table, policy, policyFile, problems, warnings, methods } = explanation;
  const { isScheduled } = explanation;
  return [
    ...(isScheduled ? [] : [whyUnscheduled(explanation), ""]),
    `${table} ${isScheduled ? "is" : "would be"} under ${originText(explanation)}.`,
    ...indented(tableLines(Object.entries(policy))),
    "",
    explanation.origin === "fallback" && problems.length === 0 ? "To give it its own policy, upload:" : "Policy file:",
    ...indented([policyFile, ...problemLines("error", problems), ...problemLines("warning", warnings)]),
    ...methods.flatMap((method) => methodLines(method, isScheduled)),
    "",
    "Schedulers:",
    ...indented(tableLines(schedulerRows(explanation))),
  ];
}

export function schedulerRows({ schedulers }: Explanation): string[][] {
  return schedulers.map(({ name, cron, coverage, isDryRun, isForceRun }) => [
    name,
    cron,
    COVERAGE[coverage] + (isDryRun ? " (dry runs only)" : isForceRun ? " (forced runs)" : ""),
  ]);
}

export function originText({ origin, fallback: { level, key }, problems }: Explanation): string {
  if (origin === "owner") return "its owner's policy (MANUAL)";
  if (origin === "lastApplied") return "its last good policy (MANUAL), because its policy file is broken";
  const source = level === "default" ? "the default fallback policy" : `the fallback override for ${level} ${key}`;
  return `${source} (SYSTEM), because ${problems.length > 0 ? "its policy file is broken" : "it has none of its own"}`;
}

function methodLines(explanation: MethodExplanation, isScheduled: boolean): string[] {
  const { method, lastBackupAt, isUnchanged, lastBackupUri, failure, nextDueAt } = explanation;
  const rows = [
    [isUnchanged ? "found unchanged" : "last backup", lastBackupAt ?? "never"],
    ...(lastBackupUri ? [["stored at", lastBackupUri]] : []),
    ...(failure ? [["last failure", `in run ${failure.runId}: ${failure.message}`]] : []),
    ["next due", nextDueAt ?? (isScheduled ? "now, so the next run takes it" : "now, but no scheduled run takes it")],
  ];
  return ["", method === "snapshot" ? "Snapshots:" : "Exports:", ...indented(tableLines(rows))];
}

export function whyUnscheduled({ table, type }: Explanation): string {
  if (type === null) return `${table} does not exist. Check its spelling and letter case.`;
  if (type !== "TABLE") return `${table} is of type ${type}. Only tables are backed up.`;
  return `No scheduler backs ${table} up. Add it to the scope of one.`;
}

export const problemLines = (kind: string, problems: Problem[]): string[] =>
  problems.map((problem) => `${kind}: ${formatProblems([problem], "the file")}`);

const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
