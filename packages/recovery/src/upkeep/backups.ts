// The two tasks that have commands of their own.
import { type BackupSummary, formatNotes, messageOf, placeName, runTimeOf, timeText } from "@bqbm/core";
import { mirrorNotes } from "@bqbm/repository";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import { runPrune } from "../prune/execute.ts";
import { planPrune, waitingRules } from "../prune/plan.ts";
import { type BackupFinding, verifyBackups } from "../verify/verify.ts";
import { didCount, hasTurn, type TaskResult, type UpkeepContext, type UpkeepTask } from "./task.ts";

/** Checks each table's newest backups, those taken since the last round, and all of the tables whose turn it is. */
export const verifyTask: UpkeepTask = {
  name: "verify",
  async run(context: UpkeepContext): Promise<TaskResult> {
    const { round, signal } = context;
    const isPicked = ({ source, runId }: BackupSummary): boolean =>
      runTimeOf(runId) >= round.since || hasTurn(source, round);
    const annotated: BackupSummary[] = [];
    const { counts, findings, damagedRecords, unreadableErasures, definitions } = await verifyBackups(context, {
      newest: true,
      also: isPicked,
      rereads: (dataset) => hasTurn(dataset, round),
      trustsListings: true,
      onWhole: (backups) => annotated.push(...backups.filter((each) => formatNotes(each) !== "{}" && isPicked(each))),
      onProgress: () => signal.throwIfAborted(),
    });
    // A loss is told once. One that a killed try of this round marked has not been told yet.
    const isNews = ({ lostAt }: BackupFinding): boolean =>
      lostAt === undefined || Date.parse(lostAt) >= round.startedAt;
    const lost = findings.filter((finding) => finding.outcome === "lost" && isNews(finding));
    const unchecked = findings.filter(({ outcome }) => outcome === "unchecked");
    const named = ({ method, table, instant }: BackupFinding): string =>
      `The ${method} of ${table} as of ${timeText(instant)}`;
    const problems = [
      ...lost.map((finding) => `${named(finding)} is lost. ${finding.reason}`),
      ...unchecked.map((finding) => `${named(finding)} could not be checked. ${finding.reason}`),
      ...damagedRecords.map((uri) => `The record ${uri} cannot be read. \`bqbm verify\` says more.`),
      ...unreadableErasures,
      ...definitions.problems,
    ];
    // A hold may be older than its copy beside the backup, or have been interrupted before that was written.
    const mirror = (backup: BackupSummary): Promise<unknown> =>
      mirrorNotes(context, backup).catch((error) => problems.push(`${placeName(backup.place)}: ${messageOf(error)}`));
    await pMap(annotated, mirror, { concurrency: CALLS_AT_ONCE });

    const whole = counts.whole + counts.strayFiles;
    return {
      counts: { whole, lost: lost.length, unchecked: unchecked.length },
      summary: [didCount("verified", whole, "backup"), didCount("found", lost.length, "lost backup")]
        .filter(Boolean)
        .join(", "),
      problems,
      notes: findings.filter(({ outcome }) => outcome === "strayFiles").map(({ reason }) => reason),
    };
  },
};

export const pruneTask: UpkeepTask = {
  name: "prune",
  async run(context: UpkeepContext): Promise<TaskResult> {
    const onProgress = (): void => context.signal.throwIfAborted();
    const plan = await planPrune(context, { onProgress });
    const { deleted, forgotten, lifted, problems } = await runPrune(context, plan, onProgress);
    return {
      counts: { deleted, forgotten, lifted },
      summary: didCount("pruned", deleted, "backup"),
      problems: problems.map(({ table, reason }) => `${table}: ${reason}`),
      notes: waitingRules(plan.tables.filter(({ isHistoryNew }) => isHistoryNew)),
    };
  },
};
