import {
  type ExistingTable,
  expiryThreatens,
  formatName,
  isPartial,
  isPermanent,
  messageOf,
  needsSwap,
  policiesToKeep,
  Refusal,
  type RowPolicy,
  storageOf,
  type TableDefinition,
  type TableRef,
  tableDefinitionSchema,
  undoCommand,
  type Write,
  type WriteMode,
  withPolicyTags,
  writeRefusal,
} from "@bqbm/core";
import type { SnapshotRecord } from "@bqbm/gcp";
import { JobFailed } from "@bqbm/gcp";
import { changesTowards, finishRowPolicies, finishTable, patchIfAny } from "./finish-table.ts";
import { takeSafetySnapshot } from "./safety-snapshot.ts";
import { type Copy, decorated, type TableWork, WORKER_POLICY } from "./table-work.ts";

/** Marks a target that was created empty, for its rows to follow. */
const PLACEHOLDER_LABEL = "bqbm_placeholder";
const PUBLISH = "publish";

/** A scratch table that holds exactly the rows to write, partitioned as they should be. */
export interface Built {
  scratch: TableRef;
  /** What the table should be like in the end. */
  definition: TableDefinition;
  /** The policies that the scratch table is under. A target that has its own keeps those. */
  rowPolicies: RowPolicy[];
  /** With `overwrite`: replace only these partitions. Each must have rows. */
  partitions?: string[];
  /** How many rows there are to write, if that is known. A scratch table with fewer is refused. */
  rows?: string;
}

export interface TableWrite {
  mode: WriteMode;
  /** Fills a scratch table. It is told of the table that is there now. */
  build(existing: ExistingTable | undefined): Promise<Built>;
  /** Also saves a table that is appended to, unless a snapshot would miss some of its rows. */
  savesBeforeAppend?: boolean;
  /** Called before the target changes. If it throws, the target does not. */
  onSaved?(safety: SnapshotRecord): Promise<void>;
  /** Present when work under this id may have begun before, with the last safety snapshot that it took. */
  resumed?: { safety?: SnapshotRecord };
  /** When a new table is to expire. By default never. */
  expiresAt?: number;
}

export interface Written {
  /** Those written, which under `append` or with partitions are not all of the table's. */
  rows: string;
  safety?: SnapshotRecord;
}

/** The target may have changed. The same work, under the same id, finds out and finishes. */
export class Unsettled extends Refusal {
  override readonly name: string = "Unsettled";
}

/**
 * Builds a table beside the target, checks it, saves the target and only then changes it.
 * @throws Unsettled. After any other error the target is as it was.
 */
export async function writeTable(work: TableWork, request: TableWrite): Promise<Written> {
  const { target } = work.options;
  const { mode, resumed } = request;
  const step: WriteStep = { work, safety: resumed?.safety, isOpen: resumed !== undefined };
  try {
    const isUnderWay = step.isOpen && (await work.hasStarted(PUBLISH));
    const found = mode === "create" ? undefined : await existingTarget(work);
    // In the middle of a swap there is no target, and only the safety snapshot knows what it was like.
    step.isOpen = isUnderWay || (!found && step.safety !== undefined);
    const existing = step.safety && step.isOpen ? savedTable(step.safety, found) : found;
    const built = await request.build(existing);
    const write = await withTargetControls(work, { ...built, target, mode }, existing);
    const expiresAt = existing ? existing.expiresAt : request.expiresAt;

    if (!isUnderWay) {
      const current = await saveTarget(step, write, request);
      write.rowPolicies = policiesToKeep(write.rowPolicies, current);
      if (current && isPartial(write) && write.rowPolicies.length > 0) await work.seal(write.scratch);
      else await work.guard(write.scratch, write.rowPolicies);
      await clearWay(step, write, current, expiresAt);
    }
    await publish(step, write, existing);
    await finishRowPolicies(work, write.rowPolicies);
    if (!existing || !isPartial(write)) {
      await finishTable(work, write.definition, write.rows, expiresAt);
    }
    return { rows: write.rows, safety: step.safety };
  } catch (error) {
    if (!step.isOpen) throw error;
    const undo = step.safety ? ` To undo: ${undoCommand(step.safety)}` : "";
    const message = `${messageOf(error)} ${formatName(target)} may have changed.${undo}`;
    throw new Unsettled(isPermanent(error) ? error.reason : "interrupted", message, { cause: error });
  }
}

interface WriteStep {
  work: TableWork;
  safety?: SnapshotRecord;
  /** True while the target may differ from what it was. */
  isOpen: boolean;
}

type Staged = Write & Built & { rows: string };

async function existingTarget({ edits, options }: TableWork): Promise<ExistingTable | undefined> {
  const table = await edits.inspect(options.target);
  if (!table || (table.definition.labels?.[PLACEHOLDER_LABEL] && table.rows === "0" && !table.hasStreamingBuffer)) {
    return undefined;
  }
  return { ...table, rowPolicies: table.rowPolicies.filter(({ id }) => id !== WORKER_POLICY) };
}

function savedTable({ definition, rowPolicies = [], rows }: SnapshotRecord, found?: ExistingTable): ExistingTable {
  return { type: "TABLE", hasStreamingBuffer: false, modifiedAt: 0, ...found, rows, definition, rowPolicies };
}

/** Checks the scratch table, and gives it the target's present policy tags, so that the rows arrive with them. */
async function withTargetControls(
  work: TableWork,
  write: Write & Built,
  existing: ExistingTable | undefined,
): Promise<Staged> {
  const refusal = existing && writeRefusal(write, { ...existing, hasStreamingBuffer: false });
  if (refusal) throw refusal;
  const table = await work.read(write.scratch);
  const { numRows = "0" } = table;
  if (BigInt(numRows) < BigInt(write.rows ?? 0)) {
    throw new Refusal("rowsMissing", `Only ${numRows} of ${write.rows} rows arrived in ${formatName(write.scratch)}.`);
  }
  const fields = withPolicyTags(write.definition.schema.fields, existing?.definition.schema.fields ?? []);
  const { clustering } = existing && isPartial(write) ? existing.definition : write.definition;
  const definition = { ...write.definition, schema: { fields }, clustering };
  const changes = changesTowards(definition, tableDefinitionSchema.parse(table), ["clustering"]);
  await patchIfAny(work, write.scratch, table, changes);
  const rows = (write.partitions && write.rows) ?? numRows;
  return { ...write, definition, rowPolicies: policiesToKeep(write.rowPolicies, existing), rows };
}

/** Looks at the target once more, since building takes time, and snapshots what is about to be replaced. */
async function saveTarget(step: WriteStep, write: Staged, request: TableWrite): Promise<ExistingTable | undefined> {
  const { onSaved, savesBeforeAppend } = request;
  const existing = await existingTarget(step.work);
  const refusal = existing && writeRefusal(write, existing);
  if (refusal) throw refusal;
  if (existing && (write.mode === "overwrite" || (savesBeforeAppend && !existing.hasStreamingBuffer))) {
    step.safety = await takeSafetySnapshot(step.work, existing);
    await onSaved?.(step.safety);
  }
  return existing;
}

/** Removes what would hinder the copy, or delete its rows. */
async function clearWay(
  step: WriteStep,
  write: Staged,
  existing: ExistingTable | undefined,
  expiresAt?: number,
): Promise<void> {
  const { edits, options } = step.work;
  step.work.commit();
  // The copy may take the scratch table's expiry along, and finishing it days later still needs that table.
  await edits.patch(write.scratch, { expirationTime: expiresAt?.toString() ?? null });
  step.isOpen = true;
  if (!existing || needsSwap(write, existing)) {
    // The same work in another terminal may have come first. Then the table there is the new one.
    if (existing && (await step.work.hasStarted(PUBLISH))) return;
    if (existing) await edits.drop(write.target);
    await makeRoom(step.work, write.definition);
  } else if (expiryThreatens(write, existing, options.now())) {
    await edits.setPartitionExpiry(write.target, existing.definition.timePartitioning ?? {}, null);
  }
}

/** A table that the job makes would inherit the dataset's partition expiry, and lose its old partitions at once. */
async function makeRoom({ edits, options }: TableWork, definition: TableDefinition): Promise<void> {
  if (!options.datasetExpiresPartitions || !definition.timePartitioning) return;
  await edits.create(options.target, { ...storageOf(definition), labels: { [PLACEHOLDER_LABEL]: "true" } });
}

async function publish(step: WriteStep, write: Staged, before: ExistingTable | undefined): Promise<void> {
  const { work } = step;
  const { scratch, target, mode } = write;
  const partitions = before && write.partitions;
  const writeDisposition = { create: "WRITE_EMPTY", overwrite: "WRITE_TRUNCATE", append: "WRITE_APPEND" }[mode];
  const { encryptionConfiguration } = before?.definition.encryptionConfiguration ? before.definition : write.definition;
  const copy = { writeDisposition, destinationEncryptionConfiguration: encryptionConfiguration };
  const done: string[] = [];
  const nameOf = (id?: string): string => (id === partitions?.[0] ? PUBLISH : `${PUBLISH}_${id}_p`);
  try {
    if (!partitions) await work.copy(PUBLISH, scratch, target, copy);
    for (const id of partitions ?? []) {
      await copyPartition(work, nameOf(id), scratch, id, write.rowPolicies, copy);
      done.push(id);
    }
  } catch (error) {
    // A job that was refused outright has changed nothing either.
    const isOver =
      error instanceof JobFailed || (isPermanent(error) && !(await work.hasStarted(nameOf(partitions?.[done.length]))));
    if (isOver) await putBack(step, before, done);
    throw error;
  }
}

/** The policy that one copy takes along must be off the target again before the next. */
async function copyPartition(
  work: TableWork,
  step: string,
  scratch: TableRef,
  id: string,
  rowPolicies: RowPolicy[],
  copy: Copy,
): Promise<void> {
  if (rowPolicies.length > 0) await Promise.all([work.seal(scratch), finishRowPolicies(work, rowPolicies)]);
  await work.copy(step, decorated(scratch, `$${id}`), decorated(work.options.target, `$${id}`), copy);
}

/** Undoes all that was done to the target before a job failed. */
async function putBack(step: WriteStep, before: ExistingTable | undefined, partitions: string[]): Promise<void> {
  const { work, safety } = step;
  const { target } = work.options;
  const isGone = !(await existingTarget(work));
  // The placeholder, if there is one.
  if (isGone && work.options.datasetExpiresPartitions) await work.edits.drop(target);
  if (before && safety && (isGone || partitions.length > 0)) {
    const saved = await work.copyToScratch("undo", safety.place.table, "RESTORE");
    if (isGone) {
      await makeRoom(work, tableDefinitionSchema.parse(await work.read(saved)));
      await work.copy("undo_all", saved, target, { writeDisposition: "WRITE_EMPTY" });
      await finishTable(work, before.definition, safety.rows, before.expiresAt);
    } else await work.edits.patch(saved, { clustering: before.definition.clustering ?? null });
    for (const id of partitions) {
      const [from, to] = [decorated(saved, `$${id}`), decorated(target, `$${id}`)];
      if (Number((await work.tables.findTable(from))?.numRows ?? 0) === 0) await work.edits.drop(to);
      else
        await copyPartition(work, `undo_${id}_p`, saved, id, before.rowPolicies, {
          writeDisposition: "WRITE_TRUNCATE",
        });
    }
    await finishRowPolicies(work, before.rowPolicies);
  }
  const partitioning = before?.definition.timePartitioning;
  if (partitioning?.expirationMs) await work.edits.setPartitionExpiry(target, partitioning, partitioning.expirationMs);
  step.isOpen = false;
}
