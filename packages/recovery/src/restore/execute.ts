import { type BackupRecord, CloudError, formatName, isoTime, messageOf, Refusal, type TableRef } from "@bqbm/core";
import { type SnapshotRecord, TableEdits } from "@bqbm/gcp";
import { TableWork, Unsettled, type Written, writeTable } from "@bqbm/table-writer";
import pMap from "p-map";
import { build } from "./build.ts";
import { bigQueryOf, catalogOf, LOOKUPS_AT_ONCE, type RestoreContext } from "./context.ts";
import { restoreDirectly } from "./direct.ts";
import { destinationOf } from "./find-tables.ts";
import { Journal, type Outcome, type RestoreHead } from "./journal.ts";
import type { PlannedTable, RestorePlan } from "./plan.ts";
import { type RestoreCounts, type RestoreStatus, statusOf } from "./status.ts";

/** Half of the 100 snapshot jobs that a project may run at once, which leaves room for a backup run. */
const DEFAULT_CONCURRENCY = 50;

export interface ExecuteOptions {
  /** Tables at once. */
  concurrency?: number;
  /** Finishes the tables that are being changed, and leaves the rest for a later run to take up. */
  signal?: AbortSignal;
  onProgress?(counts: RestoreCounts, ended: Outcome): void;
}

interface RestoreRun {
  context: RestoreContext;
  journal: Journal;
  head: RestoreHead;
  isResumed: boolean;
  signal?: AbortSignal;
}

/** Stores a plan, and changes no table. @returns The id to run it under. */
export async function storeRestore(context: RestoreContext, plan: RestorePlan): Promise<string> {
  return (await Journal.create(context, plan)).id;
}

/** The part of a stored restore's plan that running it again would carry out. */
export async function remainingPlan(context: RestoreContext, id: string): Promise<RestorePlan> {
  const journal = new Journal(context, id);
  const head = await journal.head();
  const [tables, outcomes] = await Promise.all([journal.tables(head), journal.outcomes()]);
  return { ...head, tables: tables.filter((_, index) => isOpen(outcomes.get(index))) };
}

const isOpen = (outcome: Outcome | undefined): boolean => outcome === undefined || outcome.state === "failed";

/** Carries a stored restore out, or on. It repeats no job that has run, and tries failed tables again. */
export async function runRestore(
  context: RestoreContext,
  id: string,
  options: ExecuteOptions = {},
): Promise<RestoreStatus> {
  const { concurrency = DEFAULT_CONCURRENCY, signal, onProgress } = options;
  const journal = new Journal(context, id);
  const head = await journal.head();
  const [tables, outcomes, isFirst] = await Promise.all([
    journal.tables(head),
    journal.outcomes(),
    journal.markStarted(),
  ]);
  const open = [...tables.entries()].filter(([index]) => isOpen(outcomes.get(index)));
  const edits = new TableEdits(bigQueryOf(context));
  await pMap(open.length > 0 ? head.newDatasets : [], (dataset) => edits.createDataset(dataset, dataset.location), {
    concurrency: LOOKUPS_AT_ONCE,
  });

  const run = { context, journal, head, isResumed: !isFirst, signal };
  const restored = [...outcomes.values()].filter(({ state }) => state === "restored").length;
  const counts = { total: head.total, restored, failed: head.total - open.length - restored };
  const restore = async ([index, table]: [number, PlannedTable]): Promise<void> => {
    const outcome = signal?.aborted ? undefined : await restoreTable(run, index, table, outcomes.get(index));
    if (!outcome) return;
    outcomes.set(index, outcome);
    counts[outcome.state === "restored" ? "restored" : "failed"]++;
    onProgress?.({ ...counts }, outcome);
  };
  // A foreign key can only be declared once the table that it refers to is there.
  for (const refers of [false, true]) {
    const wave = open.filter(([, { point }]) => Boolean(point?.definition.tableConstraints?.foreignKeys) === refers);
    await pMap(wave, restore, { concurrency });
  }
  // Another terminal may have been at the same tables, and have come first.
  const stored = counts.failed > 0 ? await journal.outcomes().catch(() => outcomes) : outcomes;
  for (const [index, outcome] of stored) if (outcome.state === "restored") outcomes.set(index, outcome);
  return statusOf(head, outcomes);
}

/** @returns undefined when it was stopped. */
async function restoreTable(
  run: RestoreRun,
  index: number,
  table: PlannedTable,
  last: Outcome | undefined,
): Promise<Outcome | undefined> {
  const { context, journal, head, signal } = run;
  const { source, target, action, point, destination, partitions } = table;
  const { round = 0, failures = 0 } = last ?? {};
  const ended = (outcome: Partial<Outcome> & Pick<Outcome, "state">): Outcome => ({
    ...{ index, source, target, at: isoTime(context.now()), round, failures },
    ...outcome,
  });
  if (action === "refuse" || action === "skip" || !point || !destination) {
    return recorded(journal, ended({ state: "refused", reason: table.reason, message: table.why }));
  }

  const id = `${journal.id}_${index}_${round}`;
  const { location, expiresPartitions: datasetExpiresPartitions } = destination;
  const { jobProject, dropRowPolicies } = head;
  const work = new TableWork(bigQueryOf(context), {
    id,
    target,
    location,
    datasetExpiresPartitions,
    jobProject,
    now: context.now,
    signal,
  });
  try {
    const resumed = run.isResumed ? { saved: await safetyOf(context, target, id) } : undefined;
    const isWhole =
      action === "create" && !partitions && !dropRowPolicies && !(resumed && (await work.hasStarted("publish")));
    const { rows, undo } =
      (isWhole ? await restoreDirectly(work, point) : undefined) ??
      (await writeTable(work, {
        mode: action,
        resumed,
        build: (existing) =>
          build(work, point, {
            partitions,
            replacesPartitions: existing && action === "overwrite",
            dropRowPolicies,
            existing,
          }),
        onSaved: (record) => catalogOf(context, "safety").add(record),
      }));
    return await recorded(journal, ended({ state: "restored", rows, undo }), work);
  } catch (error) {
    if (signal?.aborted) return undefined;
    // Only a refusal ends a round. After a call that went unanswered, its jobs are taken up again.
    const isOver = error instanceof Refusal && !(error instanceof Unsettled);
    const reason = error instanceof Refusal || error instanceof CloudError ? error.reason : "unexpected";
    const failure = ended({
      state: "failed",
      failures: failures + 1,
      round: round + Number(isOver),
      reason,
      message: messageOf(error),
    });
    return recorded(journal, failure, isOver ? work : undefined);
  }
}

/** The scratch tables go only once the outcome is stored: until then, resuming needs them. */
async function recorded(journal: Journal, outcome: Outcome, work?: TableWork): Promise<Outcome> {
  try {
    await journal.record(outcome);
  } catch (error) {
    const message = `${outcome.message ?? "The table is restored."} That could not be noted. ${messageOf(error)}`;
    return { ...outcome, state: "failed", reason: "notRecorded", message };
  }
  await work?.cleanUp();
  return outcome;
}

async function safetyOf(context: RestoreContext, target: TableRef, workId: string): Promise<SnapshotRecord[]> {
  const catalog = catalogOf(context, "safety");
  const ours = (await catalog.backupsOf(target)).filter(({ runId }) => runId === workId);
  const records = await Promise.all(ours.map((summary) => catalog.read(summary)));
  return records.flatMap((record) => (record ? [record.value as SnapshotRecord] : []));
}

export interface RestoreAsOptions {
  /** Up to 63 lower-case letters, digits, `_` and `-`, and new for each call. Job ids follow from it. */
  id: string;
  expiresAt?: number;
  jobProject?: string;
  signal?: AbortSignal;
}

/**
 * Makes one backup into one new table, with no plan and no stored status.
 * @throws Refusal when the table exists, its dataset does not, or the backup does not come back whole.
 */
export async function restoreAs(
  context: RestoreContext,
  record: BackupRecord,
  target: TableRef,
  { expiresAt, ...options }: RestoreAsOptions,
): Promise<Written> {
  const rest = bigQueryOf(context);
  const dataset = await new TableEdits(rest).tables.findDataset(target);
  if (!dataset)
    throw new Refusal(
      "datasetGone",
      `The dataset of ${formatName(target)} does not exist. Create it in ${record.location}.`,
    );
  const { location, expiresPartitions } = destinationOf(dataset);
  const work = new TableWork(rest, {
    ...options,
    target,
    location,
    datasetExpiresPartitions: expiresPartitions,
    now: context.now,
  });
  try {
    return await writeTable(work, {
      mode: "create",
      expiresAt,
      scratchTables: [],
      build: () => build(work, record, {}),
    });
  } finally {
    await work.cleanUp();
  }
}
