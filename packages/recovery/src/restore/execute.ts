import { CloudError, datasetName, formatName, groupBy, isoTime, messageOf, Refusal } from "@bqbm/core";
import { DefinitionEdits, findCaller } from "@bqbm/gcp";
import { isScratchTable, scratchPrefix, type TableWork, Unsettled } from "@bqbm/table-writer";
import pMap from "p-map";
import { bigQueryOf, LOOKUPS_AT_ONCE, type RestoreContext } from "./context.ts";
import type { PlannedDefinition } from "./definitions/planned.ts";
import { DefinitionsRun } from "./definitions/run.ts";
import { Journal, type Outcome, type RestoreHead } from "./journal.ts";
import { isWrite, type PlannedTable, type RestorePlan } from "./planned.ts";
import { planRestore } from "./prepare.ts";
import type { RestoreRequest } from "./request.ts";
import { type DatasetContents, restoreTable, workOf } from "./restore-table.ts";
import { type RestoreCounts, type RestoreStatus, statusOf } from "./status.ts";
import { Warehouse } from "./warehouse.ts";

const DEFAULT_CONCURRENCY = 100;
/** Half of the 100 snapshot jobs that a project may run at once, which leaves room for a backup run. */
const CONCURRENCY_WITH_SNAPSHOTS = 50;
const AT_ONCE = { concurrency: LOOKUPS_AT_ONCE };

export interface ExecuteOptions {
  /** Tables at once. */
  concurrency?: number;
  /** Finishes the tables that are being changed, and leaves the rest for a later run to take up. */
  signal?: AbortSignal;
  onProgress?(counts: RestoreCounts, ended: Outcome): void;
  /** Of datasets, views, routines and access lists. */
  onDefinitionsProgress?(counts: RestoreCounts): void;
}

interface RestoreRun {
  context: RestoreContext;
  journal: Journal;
  head: RestoreHead;
  isResumed: boolean;
  /** By dataset. Each is listed when its first table needs it. */
  contents: Map<string, Promise<DatasetContents>>;
  signal?: AbortSignal;
}

/**
 * Stores a plan that has been approved. If it undeletes datasets, that is done first, since only then can be told what
 * is missing. The plan that is stored then only adds that.
 * @returns The id to run it under.
 */
export async function storeRestore(context: RestoreContext, plan: RestorePlan): Promise<string> {
  const journal = Journal.begin(context);
  const undeleteAndPlan = async (request: RestoreRequest): Promise<RestorePlan> => {
    const edits = new DefinitionEdits(bigQueryOf(context));
    const datasets = plan.definitions.filter(({ action }) => action === "undelete").map(({ target }) => target);
    await journal.noteUndeletes(datasets);
    const undeletes = await pMap(
      datasets,
      async (ref) => [formatName(ref), await edits.undelete(ref)] as const,
      AT_ONCE,
    );
    return planRestore(context, request, undefined, new Map(undeletes));
  };
  await journal.storePlan(plan.request ? await undeleteAndPlan(plan.request) : plan);
  return journal.id;
}

/** The part of a stored restore's plan that running it again would carry out, with the rows that its targets have now. */
export async function remainingPlan(context: RestoreContext, id: string): Promise<RestorePlan> {
  const journal = new Journal(context, id);
  const head = await journal.head();
  const [tables, outcomes] = await Promise.all([journal.tables(head), journal.outcomes()]);
  const warehouse = new Warehouse(context);
  const refreshed = async (table: PlannedTable): Promise<PlannedTable> =>
    table.targetRows === undefined || !isWrite(table)
      ? table
      : { ...table, targetRows: (await warehouse.tables.findTable(table.target))?.numRows ?? "0" };
  const [definitions, ended] = await Promise.all([journal.definitions(head), journal.definitionOutcomes(head)]);
  return {
    ...head,
    definitions: definitions.filter((_, index) => isOpen(ended.get(index))),
    tables: await pMap(
      tables.filter((_, index) => isOpen(outcomes.get(index))),
      refreshed,
      AT_ONCE,
    ),
  };
}

const isOpen = (outcome: Pick<Outcome, "state"> | undefined): boolean =>
  outcome === undefined || outcome.state === "failed";

/** Carries a stored restore out, or on. It repeats no job that has run, and tries failed tables again. */
export async function runRestore(
  context: RestoreContext,
  id: string,
  options: ExecuteOptions = {},
): Promise<RestoreStatus> {
  const { signal, onProgress } = options;
  const journal = new Journal(context, id);
  const head = await journal.head();
  const [tables, skipped, outcomes, lines, ended, isFirst] = await Promise.all([
    journal.tables(head),
    journal.skipped(head),
    journal.outcomes(),
    journal.definitions(head),
    journal.definitionOutcomes(head),
    journal.markStarted(),
  ]);
  const open = [...tables.entries()].filter(([index]) => isOpen(outcomes.get(index)));
  const { edits } = new Warehouse(context);
  const definitions = new DefinitionsRun(context, journal, lines, ended, {
    signal,
    onProgress: options.onDefinitionsProgress,
    by: tables.some(isWrite) ? undefined : await callerOf(context, head, lines),
  });
  await definitions.beforeTables();
  await pMap(
    open.length > 0 ? head.newDatasets.filter((dataset) => !definitions.makes(dataset)) : [],
    (dataset) => edits.createDataset(dataset, dataset.location),
    AT_ONCE,
  );

  const run: RestoreRun = { context, journal, head, isResumed: !isFirst, contents: new Map(), signal };
  if (!isFirst) await clearLeftovers(run, tables, outcomes);
  const restored = [...outcomes.values()].filter(({ state }) => state === "restored").length;
  const counts = { total: head.total, restored, failed: head.total - open.length - restored };
  const restoreInTurn = async (lines: [number, PlannedTable][]): Promise<void> => {
    for (const [index, table] of lines) {
      const outcome = signal?.aborted ? undefined : await attempt(run, index, table, outcomes.get(index));
      if (!outcome) return;
      outcomes.set(index, outcome);
      counts[outcome.state === "restored" ? "restored" : "failed"]++;
      onProgress?.({ ...counts }, outcome);
    }
  };
  const takesSnapshots = tables.some((table) => isWrite(table) && (table.action !== "create" || table.droppedTarget));
  const concurrency = options.concurrency ?? (takesSnapshots ? CONCURRENCY_WITH_SNAPSHOTS : DEFAULT_CONCURRENCY);
  // A foreign key can only be declared once the table that it refers to is there.
  for (const refers of [false, true]) {
    const wave = open.filter(([, { point }]) => Boolean(point?.definition.tableConstraints?.foreignKeys) === refers);
    // An undo may have several lines for one table.
    await pMap(groupBy(wave, ([, { target }]) => formatName(target)).values(), restoreInTurn, { concurrency });
  }
  // Another terminal may have been at the same tables, and have come first.
  const stored = counts.failed > 0 ? await journal.outcomes().catch(() => outcomes) : outcomes;
  for (const [index, outcome] of stored) if (outcome.state === "restored") outcomes.set(index, outcome);
  await definitions.afterTables(outcomes.values());
  return statusOf(context, head, outcomes, skipped, ended);
}

/** Only a job tells who is calling, and definitions need none. Not knowing must not hold a restore up. */
async function callerOf(
  context: RestoreContext,
  { jobProject }: RestoreHead,
  lines: PlannedDefinition[],
): Promise<string | undefined> {
  const line = lines.find(isWrite);
  const where = line && { project: jobProject ?? line.target.project, location: line.location ?? "US" };
  return where && findCaller(bigQueryOf(context), where).catch(() => undefined);
}

function contentsOf({ context, contents }: RestoreRun, { target }: PlannedTable): Promise<DatasetContents> {
  const list = async (): Promise<DatasetContents> => {
    const listing = await new Warehouse(context).listing(target);
    return { names: new Set(listing.keys()), scratchTables: [...listing.values()].filter(isScratchTable) };
  };
  const known = contents.get(datasetName(target)) ?? list();
  contents.set(datasetName(target), known);
  // One failed listing must not fail the dataset's later tables too.
  known.catch(() => contents.delete(datasetName(target)));
  return known;
}

/** Drops the scratch tables of a run that was killed after it had noted a table's outcome. */
async function clearLeftovers(run: RestoreRun, tables: PlannedTable[], outcomes: Map<number, Outcome>): Promise<void> {
  const clear = async ({ index, state, round }: Outcome): Promise<void> => {
    const table = tables[index];
    if (!table || !isWrite(table) || (state !== "restored" && round === 0)) return;
    const work = workOf(run.context, run.head, index, table, state === "restored" ? round : round - 1);
    const prefix = scratchPrefix(work.options.id, table.target);
    for (const { ref } of (await contentsOf(run, table)).scratchTables)
      if (ref.table.startsWith(prefix)) work.dropLater(ref);
    await work.cleanUp();
  };
  await pMap(outcomes.values(), clear, AT_ONCE);
}

/** @returns undefined when it was stopped. */
async function attempt(
  run: RestoreRun,
  index: number,
  table: PlannedTable,
  last: Outcome | undefined,
): Promise<Outcome | undefined> {
  const { context, journal, head, isResumed, signal } = run;
  const { source, target } = table;
  const { round = 0, failures = 0 } = last ?? {};
  const work = workOf(context, head, index, table, round, signal);
  const ended = (outcome: Partial<Outcome> & Pick<Outcome, "state">): Outcome => ({
    ...{ index, source, target, at: isoTime(context.now()), round, failures, by: work.worker },
    ...outcome,
  });
  if (!isWrite(table)) return recorded(journal, ended({ state: "refused", reason: table.reason, message: table.why }));
  try {
    const options = { isResumed, dropRowPolicies: head.dropRowPolicies, contents: await contentsOf(run, table) };
    const { notes, ...written } = await restoreTable(context, work, table, options);
    const outcome = ended({
      state: "restored",
      ...written,
      modifiedAt: work.modifiedAt ? isoTime(work.modifiedAt) : undefined,
      isDropped: table.action === "drop" || undefined,
      notes: notes.length > 0 ? notes : undefined,
    });
    return await recorded(journal, outcome, work);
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
