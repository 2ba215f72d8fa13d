import { isoTime, type RunOutcome, runIdSchema, type TableProblem } from "@bqbm/core";
import { alarmOf, endingNotes, RUN_LABELS, runWarnings, upkeepReportLines } from "@bqbm/operations/reports/run";
import { counted } from "@bqbm/operations/reports/wording";
import type { RunProgress, RunResult } from "@bqbm/operations/runs/run-result";
import type { Finding, Label, RunSummary, RunView, Tone } from "../api.ts";
import { BROKEN_POLICY, unlistedFinding } from "./findings.ts";
import { firstOf } from "./lists.ts";

const SHOWN_FINDINGS = 200;

const TONES: Record<RunOutcome, Tone> = {
  backedUp: "good",
  wouldBackUp: "good",
  unchanged: "good",
  notDue: "quiet",
  inProgress: "busy",
  failed: "bad",
  unfinished: "busy",
};
const KINDS: Record<string, string> = { H: "Heartbeat", F: "Forced run", D: "Dry run" };

/** What is known of a run so far. */
export interface Followed {
  startedAt: number;
  /** This console started it. */
  isOwn?: boolean;
  /** Set if it did so for that table alone. */
  table?: string;
  /** Also while it waits for its turn to be read. */
  isFollowed?: boolean;
  isWaitingItsTurn?: boolean;
  /** When it was last read, if it was only glanced at. */
  glancedAt?: number;
  progress?: RunProgress;
  result?: RunResult;
  error?: string;
}

function stateOf({ isFollowed, isWaitingItsTurn, progress, result, error }: Followed): Label {
  if (isWaitingItsTurn) return { text: "waiting to be read", tone: "busy" };
  if (isFollowed)
    return { text: progress?.isBehind ? "reading its log" : progress ? "running" : "waiting", tone: "busy" };
  if (!result) return error ? { text: "cannot be followed", tone: "warn" } : { text: "not read", tone: "quiet" };
  if (!result.isComplete) return { text: "unfinished", tone: "warn" };
  const alarm = alarmOf(result);
  return alarm ? { text: alarm.title.replace("the run ", ""), tone: "bad" } : { text: "complete", tone: "good" };
}

/** Only a run that was sent to the services has no name yet. One process has no dispatcher. */
function textOf({ isFollowed, progress, result, error }: Followed, isNamed: boolean): string {
  if (error) return error;
  if (progress) return counted(progress.counts.tables, "table") + (progress.isListed ? "" : " so far");
  if (isFollowed) return isNamed ? "Waiting for its progress" : "Waiting for the dispatcher";
  return result ? `Nothing was heard ${isNamed ? "of the run" : "from the dispatcher"}` : "Open it to read its report";
}

export function runSummary(asked: string, followed: Followed): RunSummary {
  const { startedAt, table, isFollowed = false, progress, result } = followed;
  const id = progress?.runId ?? asked;
  const isNamed = runIdSchema.safeParse(id).success;
  return {
    id,
    isNamed,
    table,
    startedAt: isoTime(startedAt),
    kind: (isNamed && KINDS[id.slice(-1)]) || "Run",
    state: stateOf(followed),
    isFollowed,
    isCutShort: !isFollowed && !result?.isComplete && result?.ending !== "abandoned",
    tables: progress?.counts.tables ?? 0,
    counts: (Object.keys(TONES) as RunOutcome[])
      .map((key) => ({ key, count: progress?.counts[key] ?? 0, text: RUN_LABELS[key], tone: TONES[key] }))
      .filter(({ count }) => count > 0),
    text: textOf(followed, isNamed),
  };
}

export function runView(asked: string, followed: Followed): RunView {
  const { result } = followed;
  const found = (problems: TableProblem[] = [], text: string, tone: Tone): Finding[] =>
    problems.map(({ table, cause }) => ({ name: table, table, label: { text, tone }, text: cause }));
  const findings = [
    ...(result?.notListed ?? []).map(({ scope, cause }) => unlistedFinding(scope, cause)),
    ...(result?.losses ?? []).map(
      ({ scope, message }): Finding => ({ name: scope, label: { text: "new loss", tone: "bad" }, text: message }),
    ),
    ...found(result?.failures, RUN_LABELS.failed, "bad"),
    ...found(result?.brokenPolicies, BROKEN_POLICY.text, "warn"),
    ...found(result?.unfinished, RUN_LABELS.unfinished, "warn"),
  ];
  return {
    ...runSummary(asked, followed),
    findings: firstOf(findings, SHOWN_FINDINGS),
    warnings: result ? [...endingNotes(result), ...runWarnings(result)].slice(0, SHOWN_FINDINGS) : [],
    upkeep: result ? upkeepReportLines(result).slice(0, SHOWN_FINDINGS) : [],
  };
}
