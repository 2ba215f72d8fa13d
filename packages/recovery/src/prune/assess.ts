import {
  type BackupSummary,
  DAY_MS,
  type Decision,
  decideRetention,
  findLosses,
  formatProblems,
  type Grace,
  hasLapsed,
  isoTime,
  isShrinkage,
  type Loss,
  type RuleHistory,
  runTimeOf,
  type TableRef,
  withRule,
} from "@bqbm/core";
import type { RepositoryContext, TablePolicy } from "@bqbm/repository";
import { whatIsBroken } from "@bqbm/repository";

/** Upkeep sees a new table's rule within this time of its first backup. */
const NEW_TABLE_MS = 2 * DAY_MS;

export interface TableHistory {
  table: TableRef;
  backups: BackupSummary[];
  effective: TablePolicy;
  known: RuleHistory | undefined;
  grace: Grace;
  /** As runs have stored them. */
  knownLosses: Loss[];
  acceptsShrinkage?: boolean;
  /** One of its records cannot be read, and may be what the others are kept for. */
  hasUnreadable?: boolean;
  /** Whether a listing of its dataset shows the table, where there is one. */
  isListed?(table: TableRef): Promise<boolean>;
}

export interface Assessment {
  history: RuleHistory | undefined;
  decisions: Decision[];
  /** Why the table is left alone. */
  problem?: string;
}

/** Decides on one table's backups. It makes a call only to see whether a table that may be gone is gone. */
export async function assess(context: RepositoryContext, facts: TableHistory): Promise<Assessment> {
  const { backups, effective, known, grace } = facts;
  if (effective.problems.length > 0) {
    return {
      // Whatever rule it comes back with waits anew.
      history: undefined,
      decisions: backups.map((backup) => ({ backup, action: "keep", reason: "its policy is broken" })),
      problem: `${whatIsBroken(effective)}, so nothing of it is pruned: ${formatProblems(effective.problems)}`,
    };
  }
  const hasOldBackups = backups.some(({ runId }) => runTimeOf(runId) < grace.now - NEW_TABLE_MS);
  const ruled = withRule(known, effective.policy, grace, hasOldBackups);
  const history = ruled && { ...ruled, goneSince: await goneSince(context, facts, ruled) };
  const decisions = decideRetention({ backups, history, losses: lossesOf(context, facts), ...grace });
  const kept = (decision: Decision): Decision =>
    decision.action === "keep" ? decision : { ...decision, action: "keep", reason: "another record cannot be read" };
  return { history, decisions: facts.hasUnreadable ? decisions.map(kept) : decisions };
}

/** Also those that no run has noticed yet. A stored one may name an earlier last good backup, if a later one is gone. */
function lossesOf(
  { settings }: RepositoryContext,
  { table, backups, knownLosses: known, grace, acceptsShrinkage }: TableHistory,
): Loss[] {
  const found = findLosses({ table: table.table, backups, known, keepDays: settings.lossKeepDays, now: grace.now });
  return [...known, ...found].filter((loss) => !(acceptsShrinkage && isShrinkage(loss)));
}

/** Only BigQuery's "not found" starts the count, or lets it end in deletion. Any other failure is thrown. */
async function goneSince(
  { cloud }: RepositoryContext,
  facts: TableHistory,
  history: RuleHistory,
): Promise<string | undefined> {
  const { table, backups, grace, isListed } = facts;
  if (history.current.retention.deletedSourceDays === undefined || (await isListed?.(table))) return undefined;
  const noted = history.goneSince;
  // A backup since then shows that the table came back in between.
  const isOutdated = (time: string): boolean =>
    backups.some((backup) => runTimeOf((backup.unchangedUntil ?? backup).runId) > Date.parse(time));
  const since = noted && !isOutdated(noted) ? noted : undefined;
  if (isListed && since && !hasLapsed(history.current, since, grace)) return since;
  return (await cloud.tables.findTable(table)) ? undefined : (since ?? isoTime(grace.now));
}
