// Carries out one line of a plan.
import {
  type BackupRecord,
  formatName,
  isSafetySnapshotOf,
  Refusal,
  SAFETY_SNAPSHOT_DAYS,
  type TableRef,
} from "@bqbm/core";
import { type ListedTable, type SnapshotRecord, TablesApi } from "@bqbm/gcp";
import {
  CREATE,
  dropTable,
  interruptedWrites,
  PUBLISH,
  type Saving,
  saveLastMoment,
  scratchPrefix,
  TableWork,
  type Written,
  writeTable,
} from "@bqbm/table-writer";
import { mergeRows, pickRows } from "../rows/merge.ts";
import { build } from "./build.ts";
import { bigQueryOf, catalogOf, type RestoreContext } from "./context.ts";
import { restoreDirectly } from "./direct.ts";
import { targetDatasetOf } from "./find-tables.ts";
import type { RestoreHead } from "./journal.ts";
import type { PlannedTable, RowChange } from "./planned.ts";

/** What the target's dataset held when this run of the restore began. */
export interface DatasetContents {
  names: Set<string>;
  scratchTables: ListedTable[];
}

export function workOf(
  context: RestoreContext,
  { id, jobProject }: RestoreHead,
  index: number,
  { target, destination }: PlannedTable,
  round: number,
  signal?: AbortSignal,
): TableWork {
  const { location = "", expiresPartitions: datasetExpiresPartitions = false } = destination ?? {};
  const options = { id: `${id}_${index}_${round}`, target, location, datasetExpiresPartitions, jobProject, signal };
  return new TableWork(bigQueryOf(context), { ...options, now: context.now });
}

/** The safety snapshots that a piece of work has taken, oldest first. */
export async function savedFor(context: RestoreContext, { options }: TableWork): Promise<SnapshotRecord[]> {
  const catalog = catalogOf(context, "safety");
  const ours = (await catalog.backupsOf(options.target)).filter(({ runId }) => runId === options.id);
  const records = await Promise.all(ours.map((summary) => catalog.read(summary)));
  return records.flatMap((record) => (record ? [record.value as SnapshotRecord] : []));
}

export async function restoreTable(
  context: RestoreContext,
  work: TableWork,
  table: PlannedTable,
  {
    isResumed,
    dropRowPolicies,
    contents,
  }: { isResumed: boolean; dropRowPolicies?: boolean; contents: DatasetContents },
): Promise<Written> {
  const { action, point, partitions, target, rowChange } = table;
  const saving: Saving = {
    onSaved: (record) => catalogOf(context, "safety").add(record),
    resumed: isResumed ? { saved: await savedFor(context, work) } : undefined,
  };
  if (action === "drop") return dropTable(work, saving);
  if (!point || action === "skip" || action === "refuse") throw new Refusal(table.reason ?? "noBackup", table.why);

  const { names, scratchTables } = contents;
  if (action === "merge") {
    const prefix = scratchPrefix(work.options.id, target);
    for (const { ref } of scratchTables) if (ref.table.startsWith(prefix)) work.dropLater(ref);
    return mergeRows(context, work, point, rowChange as RowChange, saving);
  }
  const notes = await saveDroppedTarget(work, table, saving, names.has(target.table));
  const isFree = !names.has(target.table) && interruptedWrites(scratchTables, target).length === 0;
  const isDirect =
    action === "create" &&
    !partitions &&
    !rowChange &&
    !dropRowPolicies &&
    (isResumed ? (await work.hasStarted(CREATE)) || (isFree && !(await work.hasStarted(PUBLISH))) : isFree);
  const { place } = point;
  const written =
    (isDirect ? await restoreDirectly(work, point) : undefined) ??
    (await writeTable(work, {
      ...saving,
      mode: action,
      scratchTables,
      build: (existing) =>
        build(work, point, {
          partitions,
          replacesPartitions: existing && action === "overwrite",
          emptiesPartitions: place.method === "snapshot" && isSafetySnapshotOf(target, place.table),
          dropRowPolicies,
          existing,
        }).then((whole) => (rowChange ? pickRows(work, whole, rowChange) : whole)),
    }));
  return { ...written, notes: [...notes, ...written.notes] };
}

/** A new table of the same name may end time travel to the dropped one. @returns What to tell the user. */
async function saveDroppedTarget(
  { rest, options }: TableWork,
  { droppedTarget }: PlannedTable,
  { onSaved }: Saving,
  isNameTaken: boolean,
): Promise<string[]> {
  if (!droppedTarget || isNameTaken) return [];
  // Under an id of its own, since this snapshot is no part of the undo.
  const work = new TableWork(rest, { ...options, id: `${options.id}_last` });
  const saved = await saveLastMoment(work, droppedTarget.instant, droppedTarget.rowPolicies, { onSaved });
  if (!saved) return ["Time travel no longer had the dropped table of this name, so that was not saved."];
  return [
    `The dropped table's last ${saved.rows} rows are kept for ${SAFETY_SNAPSHOT_DAYS} days as backup ${saved.id}.`,
  ];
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
  const dataset = await new TablesApi(rest).findDataset(target);
  if (!dataset)
    throw new Refusal(
      "datasetGone",
      `The dataset of ${formatName(target)} does not exist. Create it in ${record.location}.`,
    );
  const { location, expiresPartitions } = targetDatasetOf(dataset);
  const work = new TableWork(rest, {
    ...options,
    target,
    holds: record.source,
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
