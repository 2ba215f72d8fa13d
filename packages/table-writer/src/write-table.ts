import {
  asStored,
  type ExistingTable,
  encryptionOf,
  expiryThreatens,
  formatName,
  isPartial,
  isPermanent,
  needsSwap,
  policiesToKeep,
  Refusal,
  type TableRef,
  tableDefinitionSchema,
  type Write,
  withColumnGuards,
  writeRefusal,
} from "@bqbm/core";
import { fromTableReference, JobFailed, type JobResource, type SnapshotRecord } from "@bqbm/gcp";
import { changesTowards, finishTable, patchIfAny } from "./finish-table.ts";
import { copyGrants, returnGrants } from "./grants.ts";
import { interruptedWrites, listScratchTables, saveForInterrupted, workLabels } from "./interrupted.ts";
import { TargetCopies } from "./publish.ts";
import { aliased } from "./row-guards.ts";
import { SafetySnapshots } from "./safety-snapshots.ts";
import type { TableWork } from "./table-work.ts";
import { existingTarget, makeRoom, PUBLISH } from "./target.ts";
import { type Built, type TableWrite, Unsettled, unsettled, type Written, written } from "./write.ts";

/** How often `writeToTheEnd` takes the write up again when its outcome is unknown. */
const SETTLE_ATTEMPTS = 3;

type Staged = Write & Built & { rows: string };

/**
 * Builds a table beside the target, checks it, saves the target and only then changes it. Every row that it replaces
 * is in the undo, whoever writes meanwhile. Call `work.cleanUp()` afterwards, unless it threw `Unsettled`.
 * @throws Unsettled. After any other error the target is as it was.
 */
export async function writeTable(work: TableWork, request: TableWrite): Promise<Written> {
  const write = new GuardedWrite(work, request);
  try {
    return await write.run();
  } catch (error) {
    throw write.isOpen ? unsettled(work, error, write.undo()) : error;
  }
}

/** As `writeTable`, for a caller with no journal: after a call that went unanswered, it finds out and goes on. */
export async function writeToTheEnd(work: TableWork, request: TableWrite): Promise<Written> {
  const saved = [...(request.resumed?.saved ?? [])];
  const onSaved = async (record: SnapshotRecord): Promise<void> => {
    await request.onSaved?.(record);
    if (!saved.some(({ id }) => id === record.id)) saved.push(record);
  };
  for (let attempt = 1; ; attempt++) {
    try {
      return await writeTable(work, { ...request, onSaved, resumed: attempt > 1 ? { saved } : request.resumed });
    } catch (error) {
      if (!(error instanceof Unsettled && error.reason === "interrupted") || attempt === SETTLE_ATTEMPTS) throw error;
    }
  }
}

class GuardedWrite {
  /** True while the target may differ from what it was. */
  isOpen: boolean;
  private safety: SafetySnapshots;
  private publisher: TargetCopies | undefined;

  constructor(
    private readonly work: TableWork,
    private readonly request: TableWrite,
  ) {
    this.isOpen = request.resumed !== undefined;
    this.safety = new SafetySnapshots(work, request);
  }

  undo(): Written["saved"] {
    return this.publisher?.undo() ?? this.safety.whole();
  }

  async run(): Promise<Written> {
    const { work, request } = this;
    const { target } = work.options;
    const started = request.resumed && (await work.findJob(PUBLISH));
    if (started && !(await work.tables.findTable(scratchOf(started)))) return this.overtaken(started);
    const found = await existingTarget(work);
    const leftovers = await this.takeOver(!found && !started);
    // In the middle of a swap there is no target, and only the safety snapshot knows what it was like.
    const { latest } = this.safety;
    this.isOpen = started !== undefined || (!found && latest !== undefined);
    const before = this.isOpen ? latest && savedTable(latest, found) : found;
    const built = await request.build(before);
    const write = await this.stage({ ...built, target, mode: request.mode }, before);
    const expiresAt = before ? before.expiresAt : request.expiresAt;

    const disposition = started ? started.configuration?.copy?.writeDisposition : await this.clearWay(write, expiresAt);
    const job = await this.publish(write, before, disposition);
    await work.guards.require(target, write.rowPolicies);
    if (before && needsSwap(write, before)) await returnGrants(work, this.safety.all);
    if (job && (disposition === "WRITE_EMPTY" || !isPartial(write))) {
      await finishTable(work, write.definition, write.rows, job, expiresAt);
    }
    for (const scratch of leftovers) work.dropLater(scratch);
    return written(work, write.rows, this.undo(), this.safety.notes);
  }

  /** The next write to the target has cleared up after this one, so there is nothing left to finish it from. */
  private async overtaken(started: JobResource): Promise<Written> {
    const { work, safety } = this;
    const { copy } = started.configuration ?? {};
    const job = await work.run(PUBLISH, { copy }).catch((error: unknown) => {
      if (!(error instanceof JobFailed)) throw error;
      return undefined;
    });
    if (job && copy?.writeDisposition !== "WRITE_EMPTY") await safety.saveReplaced(job);
    if (job && !copy?.destinationTable?.tableId?.includes("$")) {
      const note =
        "Its rows were written before it was interrupted, and were not written again. The table may have changed since.";
      return written(work, job.statistics?.copy?.copiedRows ?? "0", this.undo(), [...safety.notes, note]);
    }
    this.isOpen = false;
    const saved = safety.all.map(({ place }) => formatName(place.table)).join(", ");
    throw new Refusal(
      "overtaken",
      `Its scratch table is gone, as after a later write to ${formatName(work.options.target)}, so it cannot be finished. ` +
        `Trying again starts over.${saved && ` The table's earlier rows are in ${saved}.`}`,
    );
  }

  /** Deals with earlier writes to the target that were killed. @returns Their scratch tables. */
  private async takeOver(isTargetGone: boolean): Promise<Built["scratch"][]> {
    const { work, request } = this;
    const { id, target } = work.options;
    const all = interruptedWrites(request.scratchTables ?? (await listScratchTables(work.tables, target)), target);
    for (const interrupted of all.filter((each) => each.id !== id)) {
      const saved = await saveForInterrupted(work, interrupted, isTargetGone, request.onSaved);
      if (saved && isTargetGone && !request.resumed?.saved.length) {
        this.safety = new SafetySnapshots(work, { ...request, resumed: { saved: [saved] } });
      }
    }
    return all.flatMap(({ leftovers }) => leftovers);
  }

  /** Checks the scratch table, and gives it the target's present column guards, so that the rows arrive with them. */
  private async stage(write: Write & Built, existing: ExistingTable | undefined): Promise<Staged> {
    const { work } = this;
    const refusal = existing && !this.isOpen && writeRefusal(write, { ...existing, hasStreamingBuffer: false });
    if (refusal) throw refusal;
    const table = await work.read(write.scratch);
    const { numRows = "0" } = table;
    if (BigInt(numRows) < BigInt(write.rows ?? 0)) {
      throw new Refusal(
        "rowsMissing",
        `Only ${numRows} of ${write.rows} rows arrived in ${formatName(write.scratch)}.`,
      );
    }
    const fields = withColumnGuards(asStored(write.definition.schema.fields), existing?.definition.schema.fields ?? []);
    const { clustering } = existing && isPartial(write) ? existing.definition : write.definition;
    const encryptionConfiguration = encryptionOf(existing?.definition ?? {}) ?? encryptionOf(write.definition);
    const definition = { ...write.definition, schema: { fields }, clustering, encryptionConfiguration };
    const changes = changesTowards(definition, tableDefinitionSchema.parse(table), ["clustering"]);
    await patchIfAny(work, write.scratch, table, changes);
    const rows = (write.partitions && write.rows) ?? numRows;
    return { ...write, definition, rowPolicies: policiesToKeep(write.rowPolicies, existing), rows };
  }

  /**
   * Looks at the target once more, since building takes time. Saves it, and removes what would hinder the copy or
   * delete its rows.
   * @returns How the copy is to write. Where there is no table, it must not replace one that has just appeared.
   */
  private async clearWay(write: Staged, expiresAt: number | undefined): Promise<string | undefined> {
    const { work, safety } = this;
    const { edits, options } = work;
    const existing = await existingTarget(work);
    const refusal = existing && writeRefusal(write, existing);
    if (refusal) throw refusal;
    write.rowPolicies = policiesToKeep(write.rowPolicies, existing);
    const isSwap = existing !== undefined && needsSwap(write, existing);
    await this.guardScratch(write, existing && !isSwap);
    if (existing) await this.saveTarget(write, existing, isSwap);
    if (isSwap && safety.latest) await copyGrants(work, write.target, safety.latest.place.table);

    work.commit();
    // The copy may take the scratch table's expiry along, and finishing it days later still needs that table.
    const mark = (): Promise<unknown> =>
      edits.patch(write.scratch, {
        expirationTime: expiresAt?.toString() ?? null,
        labels: workLabels(options.id, safety.latestStep),
      });
    await mark();
    this.isOpen = true;
    if (existing && !isSwap) return write.mode === "append" ? "WRITE_APPEND" : "WRITE_TRUNCATE";
    // The same work in another terminal may have come first. Then the table there is the new one.
    if (existing && (await work.hasStarted(PUBLISH))) return "WRITE_EMPTY";
    if (existing) await edits.drop(write.target);
    if (safety.latest) {
      await safety.saveDropped();
      await mark();
    }
    await makeRoom(work, write.definition);
    return "WRITE_EMPTY";
  }

  /** A copy takes the scratch table's policies along, and they must not have the names of a target's that stays. */
  private guardScratch(write: Staged, targetStays: boolean | undefined): Promise<void> {
    const { scratch, rowPolicies } = write;
    if (!targetStays) return this.work.guard(scratch, rowPolicies);
    return isPartial(write) && rowPolicies.length > 0
      ? this.work.seal(scratch)
      : this.work.guard(scratch, aliased(rowPolicies));
  }

  /** Our own changes to the target come before the snapshot, so that any change after it is someone else's. */
  private async saveTarget(write: Staged, existing: ExistingTable, isSwap: boolean): Promise<void> {
    const { work } = this;
    const { target, now } = work.options;
    const { timePartitioning = {} } = existing.definition;
    const liftsExpiry = !isSwap && expiryThreatens(write, existing, now());
    await work.guards.require(target, existing.rowPolicies);
    if (liftsExpiry) await work.edits.setPartitionExpiry(target, timePartitioning, null);
    try {
      const present = liftsExpiry || existing.rowPolicies.length > 0 ? await existingTarget(work) : existing;
      await this.safety.savePresent({ ...existing, ...present, definition: existing.definition });
    } catch (error) {
      const { expirationMs } = timePartitioning;
      if (liftsExpiry && expirationMs) await work.edits.setPartitionExpiry(target, timePartitioning, expirationMs);
      throw error;
    }
  }

  /** @returns The job, if one wrote all the rows. */
  private async publish(
    write: Staged,
    before: ExistingTable | undefined,
    writeDisposition: string | undefined,
  ): Promise<JobResource | undefined> {
    const { scratch, partitions, definition, rows } = write;
    const publisher = new TargetCopies(this.work, this.safety, write.rowPolicies);
    this.publisher = publisher;
    const copy = { writeDisposition, destinationEncryptionConfiguration: encryptionOf(definition) };
    const isNew = writeDisposition === "WRITE_EMPTY";
    try {
      if (!partitions || isNew) return await publisher.copyTable(scratch, copy, rows);
      await publisher.copyPartitions(scratch, partitions, copy);
      return undefined;
    } catch (error) {
      if (!isPermanent(error) || !(await publisher.isOver(error))) throw error;
      error.message += await publisher.putBack(before, isNew);
      this.isOpen = false;
      throw error;
    }
  }
}

function scratchOf({ configuration }: JobResource): TableRef {
  const source = fromTableReference(configuration?.copy?.sourceTable);
  return { ...source, table: source.table.replace(/\$.*/, "") };
}

function savedTable({ definition, rowPolicies = [], rows }: SnapshotRecord, found?: ExistingTable): ExistingTable {
  const present = found?.rowPolicies.length ? found.rowPolicies : rowPolicies;
  return { type: "TABLE", hasStreamingBuffer: false, modifiedAt: 0, ...found, rows, definition, rowPolicies: present };
}
