import type { Method } from "../policy/policy.ts";
import type { LossNews } from "./events.ts";

/** Each table has one of these. With two methods it has the one that is listed first. */
export const RUN_OUTCOMES = [
  /** Its end has not been heard of. */
  "unfinished",
  "failed",
  /** An earlier run's job for it is still running. */
  "inProgress",
  "backedUp",
  /** It passed a dry run's checks. */
  "wouldBackUp",
  /** It was due, but its last backup still stands. */
  "unchanged",
  "notDue",
] as const;
export type RunOutcome = (typeof RUN_OUTCOMES)[number];

export type RunCounts = Record<RunOutcome | "tables", number>;

export interface TableProblem {
  table: string;
  method?: Method;
  cause: string;
}

export interface RunReport {
  /** The listing has ended, and so has every table. */
  isComplete: boolean;
  /** It is complete, with no failure, no new loss, no broken policy and no scope left out. */
  ok: boolean;
  counts: RunCounts;
  /** The datasets whose definitions were due. Absent if there were none. */
  definitions?: { stored: number; unchanged: number };
  failures: TableProblem[];
  /** Those that this run was the first to notice. */
  losses: LossNews[];
  /** What each unfinished table was last waiting for. */
  unfinished: TableProblem[];
  brokenPolicies: TableProblem[];
  notListed: { scope: string; cause: string }[];
  ignoredLists: string[];
  warnings: string[];
}
