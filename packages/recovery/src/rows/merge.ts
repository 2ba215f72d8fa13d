// Carries out the line of a plan that restores some rows, or takes that back.
import {
  type BackupRecord,
  DAY_MS,
  encryptionOf,
  everyRow,
  formatName,
  insertStatement,
  isoTime,
  isPermanent,
  messageOf,
  quoteTable,
  Refusal,
  SAFETY_SNAPSHOT_DAYS,
  safetySnapshotName,
} from "@bqbm/core";
import { type JobResource, recordOfSnapshot, type SnapshotRecord } from "@bqbm/gcp";
import { type Built, PUBLISH, type Saving, type TableWork, type Written } from "@bqbm/table-writer";
import type { RestoreContext } from "../restore/context.ts";
import type { RowChange, RowCounts } from "../restore/planned.ts";
import type { RestorePoint } from "../restore/restore-point.ts";
import { columnChanges } from "./columns.ts";
import { Meter } from "./meter.ts";
import { conditionFrom } from "./plan-restore.ts";
import { oneExpression } from "./sql/expression.ts";
import {
  doubledQuery,
  locateQuery,
  mergeStatement,
  type Patch,
  patchColumns,
  patchedColumns,
  patchQuery,
  sizeQuery,
  touchedQuery,
} from "./sql/patch.ts";
import { type LiveVersion, liveVersion, openPoint } from "./versions.ts";

const STAGE = "stage";
const MAX_EXAMPLE_LENGTH = 200;

/** Saves the patch, and applies it with one statement. Run again under the same id, it meets its own jobs. */
export async function mergeRows(
  context: RestoreContext,
  work: TableWork,
  point: RestorePoint,
  change: RowChange,
  saving: Saving,
): Promise<Written & { rowCounts: RowCounts; doubledRows?: number }> {
  const { key, isReversed } = change;
  const meter = new Meter(work, change.maxBytes);
  const patchOf = ({ place, definition }: SnapshotRecord): Patch => ({
    table: place.table,
    definition,
    key,
    isReversed: isReversed === true,
  });
  const known = isReversed === undefined ? saving.resumed?.saved.at(-1) : (point as SnapshotRecord);
  const started = saving.resumed && known && (await work.findJob(PUBLISH));
  const prepare = async (): Promise<{ patch: Patch; statement: string; partitions?: string }> => {
    if (started) return { patch: patchOf(known), statement: started.configuration?.query?.query ?? "" };
    const target = await liveVersion(context, work.options.target);
    if (!target) throw new Refusal("tableGone", `${formatName(work.options.target)} is gone.`);
    const patch = patchOf(known ?? (await savePatch(context, work, meter, { point, change, target, saving })));
    const refusal = patchRefusal(patch, target);
    if (refusal) throw refusal;
    const touched = touchedQuery(patch, target.definition);
    const partitions = touched && conditionFrom(target, await meter.rows(touched));
    return { patch, partitions, statement: mergeStatement(patch, target, partitions) };
  };
  const { patch, statement, partitions } = await prepare().catch((error: unknown) => {
    // Nothing has changed yet. A refusal ends the round, which clears its scratch tables.
    throw isPermanent(error) && !(error instanceof Refusal) ? new Refusal(error.reason, error.message) : error;
  });
  // Once the MERGE has started, no refusal of another query may pass for its failure.
  const [[meant] = []] = started ? [] : await meter.rows(sizeQuery(patch));
  work.commit();
  const rowCounts = countsOf(await meter.run(PUBLISH, statement), key);
  const done = rowCounts.added + rowCounts.changed + rowCounts.removed;
  const left = Number(meant ?? 0) - done;
  const notes =
    left > 0 ? [`${left} more had been changed by someone else, or were done already, and were left alone.`] : [];
  const { doubledRows, note = [] } =
    rowCounts.added > 0 ? await findDoubled(context, work, meter, patch, partitions) : {};
  return { rows: String(done), rowCounts, doubledRows, saved: [], notes: notes.concat(note) };
}

/**
 * BigQuery enforces no key, and an append does not wait for a MERGE. Which of two rows is right is not ours to guess, so
 * both stay.
 */
async function findDoubled(
  context: RestoreContext,
  { options }: TableWork,
  meter: Meter,
  patch: Patch,
  partitions: string | undefined,
): Promise<{ doubledRows?: number; note?: string }> {
  try {
    const target = await liveVersion(context, options.target);
    const [[count, example] = []] = target ? await meter.rows(doubledQuery(patch, target, partitions)) : [];
    if (!Number(count)) return {};
    const such = example ? `, such as ${example.slice(0, MAX_EXAMPLE_LENGTH)}` : "";
    return {
      doubledRows: Number(count),
      note: `Someone else added ${count} of the same rows meanwhile${such}. Both copies are there: delete the one that is wrong.`,
    };
  } catch (error) {
    return { note: `Whether someone else added the same rows meanwhile was not checked. ${messageOf(error)}` };
  }
}

function countsOf({ statistics }: JobResource, key: string[]): RowCounts {
  const { insertedRowCount = 0, updatedRowCount = 0, deletedRowCount = 0 } = statistics?.query?.dmlStats ?? {};
  const [inserted, changed, deleted] = [Number(insertedRowCount), Number(updatedRowCount), Number(deletedRowCount)];
  const reinserted = key.length === 0 ? Math.min(inserted, deleted) : 0;
  return { added: inserted - reinserted, changed, removed: deleted - reinserted };
}

/** Why a patch no longer fits its table, if so. A column that is newer than the patch does no harm. */
export function patchRefusal(
  { table, definition }: Pick<Patch, "table" | "definition">,
  target: Pick<BackupRecord, "definition">,
): Refusal | undefined {
  const columns = patchedColumns(definition);
  const misfit = columnChanges(columns, target.definition.schema.fields).find(
    ({ change, column }) => change !== "added" || column.includes("."),
  );
  return (
    misfit &&
    new Refusal(
      "columnsChanged",
      `Column ${misfit.column} has been ${misfit.change} since. The rows as they were before and after are in ${formatName(table)}.`,
    )
  );
}

/** The patch lies in a safety snapshot, under the target's guards and key. */
async function savePatch(
  context: RestoreContext,
  work: TableWork,
  meter: Meter,
  { point, change, target, saving }: { point: RestorePoint; change: RowChange; target: LiveVersion; saving: Saving },
): Promise<SnapshotRecord> {
  const { id, now } = work.options;
  const { rowPolicies } = target.existing;
  const encryptionConfiguration = encryptionOf(target.definition);
  const fields = patchColumns(target.definition);
  const scratch = await work.createScratch("patch", { schema: { fields }, encryptionConfiguration }, rowPolicies);
  await work.guard(scratch, rowPolicies);
  const backup = await openPoint(context, work, point, target.existing);
  const matching = { backup, target, where: oneExpression(change.where, "--where"), key: change.key };
  const locate = locateQuery(matching);
  const partitions = locate && conditionFrom(target, await meter.rows(locate));
  await meter.run(STAGE, `INSERT INTO ${quoteTable(scratch)} ${patchQuery(matching, partitions)}`);

  const name = { ...target.table, table: safetySnapshotName(target.table.table, [id, "patch"]) };
  await work.copy("save_patch", scratch, name, {
    operationType: "SNAPSHOT",
    writeDisposition: "WRITE_EMPTY",
    destinationExpirationTime: isoTime(now() + SAFETY_SNAPSHOT_DAYS * DAY_MS),
    destinationEncryptionConfiguration: encryptionConfiguration,
  });
  const record = { ...recordOfSnapshot(target.table, name, await work.read(name)), runId: id, rowPolicies };
  await saving.onSaved?.(record);
  return record;
}

/** For `--to`: narrows a point's scratch table to the rows that match. */
export async function pickRows(work: TableWork, whole: Built, change: RowChange): Promise<Built> {
  const { definition, rowPolicies } = whole;
  const scratch = await work.createScratch("rows", definition, rowPolicies);
  await Promise.all([work.guard(scratch, rowPolicies), work.guard(whole.scratch, rowPolicies)]);
  const insert = insertStatement(scratch, definition, whole.scratch, definition);
  const where = `${everyRow(definition)} AND ${oneExpression(change.where, "--where")}`;
  const job = await new Meter(work, change.maxBytes).run("pick_rows", `${insert} WHERE ${where}`);
  return { ...whole, scratch, rows: job.statistics?.query?.numDmlAffectedRows };
}
