// The jobs that change the target, and taking them back when one fails.
import {
  decorated,
  type ExistingTable,
  encryptionOf,
  formatName,
  groupBy,
  isPermanent,
  Refusal,
  type RowPolicy,
  type TableRef,
  tableDefinitionSchema,
  type UndoPart,
} from "@bqbm/core";
import { JobFailed, type JobResource, type SnapshotRecord } from "@bqbm/gcp";
import { finishTable } from "./finish-table.ts";
import { returnGrants } from "./grants.ts";
import { WORKER_POLICY } from "./row-guards.ts";
import type { SafetySnapshots } from "./safety-snapshots.ts";
import type { Copy, TableWork } from "./table-work.ts";
import { existingTarget, makeRoom, PUBLISH } from "./target.ts";

/** Each copy of a partition leaves a policy on a guarded target, which may have 400. */
const COPIES_BETWEEN_TIDYING = 100;

/** The copies of one write. Each is preceded by a safety snapshot, and followed by a look for rows that this missed. */
export class TargetCopies {
  /** The partitions that have been replaced, each with the snapshot that holds its old rows. */
  private readonly replaced: { id: string; safety: SnapshotRecord }[] = [];
  /** The step whose job is being run. */
  private running: string | undefined;

  constructor(
    private readonly work: TableWork,
    private readonly safety: SafetySnapshots,
    private readonly rowPolicies: RowPolicy[],
  ) {}

  async copyTable(scratch: TableRef, copy: Copy, rows: string): Promise<JobResource> {
    const job = await this.copy(PUBLISH, scratch, this.work.options.target, copy);
    if (copy.writeDisposition !== "WRITE_EMPTY") await this.safety.saveReplaced(job, rows);
    return job;
  }

  async copyPartitions(scratch: TableRef, ids: string[], copy: Copy): Promise<void> {
    for (const [index, id] of ids.entries()) {
      await this.copyPartition(index === 0 ? PUBLISH : `${PUBLISH}_${id}_p`, index, scratch, id, copy);
      if (this.safety.latest) this.replaced.push({ id, safety: this.safety.latest });
    }
  }

  undo(): UndoPart[] {
    if (this.replaced.length === 0) return this.safety.whole();
    return [...groupBy(this.replaced, ({ safety }) => safety.id).values()].map((group) => ({
      snapshot: group[0].safety.place.table,
      partitions: group.map(({ id }) => id),
    }));
  }

  /** True when the error is that of a copy which has changed nothing, and never will. */
  async isOver(error: unknown): Promise<boolean> {
    if (this.running === undefined) return false;
    return error instanceof JobFailed || (isPermanent(error) && !(await this.work.hasStarted(this.running)));
  }

  /**
   * Undoes all that was done to the target before a job failed.
   * @param wasDropped The target was dropped to make way.
   * @returns What to tell of rows that others wrote meanwhile.
   */
  async putBack(before: ExistingTable | undefined, wasDropped: boolean): Promise<string> {
    const { work, safety } = this;
    const { target, datasetExpiresPartitions } = work.options;
    const isGone = !(await existingTarget(work));
    // The placeholder, if there is one.
    if (isGone && datasetExpiresPartitions) await work.edits.drop(target);
    if (!before || !safety.latest) return "";
    const where = (records: SnapshotRecord[]): string => records.map(({ place }) => formatName(place.table)).join(", ");
    if (wasDropped && !isGone && !(await work.hasStarted("undo_all"))) {
      return ` Someone has made the table anew meanwhile. Its earlier rows are in ${where([safety.latest])}.`;
    }
    if (wasDropped) await this.putTableBack(before, safety.latest);
    else await this.putPartitionsBack(before);
    await work.guards.require(target, before.rowPolicies);
    if (wasDropped) await returnGrants(work, safety.all);
    const partitioning = before.definition.timePartitioning;
    if (partitioning?.expirationMs)
      await work.edits.setPartitionExpiry(target, partitioning, partitioning.expirationMs);
    return safety.all.length > 1 ? ` Rows that others wrote meanwhile are in ${where(safety.all.slice(1))}.` : "";
  }

  private async putTableBack(before: ExistingTable, latest: SnapshotRecord): Promise<void> {
    const { work } = this;
    const saved = await this.restore("undo", latest, before);
    await makeRoom(work, tableDefinitionSchema.parse(await work.read(saved)));
    const copy = {
      writeDisposition: "WRITE_EMPTY",
      destinationEncryptionConfiguration: encryptionOf(before.definition),
    };
    const job = await work.copy("undo_all", saved, work.options.target, copy);
    await finishTable(work, before.definition, undefined, job, before.expiresAt);
  }

  private async putPartitionsBack(before: ExistingTable): Promise<void> {
    const copy = {
      writeDisposition: "WRITE_TRUNCATE",
      destinationEncryptionConfiguration: encryptionOf(before.definition),
    };
    let copies = 0;
    for (const [id, group] of groupBy(this.replaced, ({ safety }) => safety.id)) {
      const saved = await this.restore(`undo_${id}`, group[0].safety, before);
      await this.work.edits.patch(saved, { clustering: before.definition.clustering ?? null });
      // An empty partition is copied too, because __NULL__ and __UNPARTITIONED__ cannot be deleted.
      for (const { id } of group) await this.copyPartition(`undo_${id}_p`, copies++, saved, id, copy);
    }
  }

  /** A snapshot from time travel may lack the partitioning. Then the one before it is taken. */
  private async restore(name: string, wanted: SnapshotRecord, { definition }: ExistingTable): Promise<TableRef> {
    const isPartitioned = (table: { timePartitioning?: object; rangePartitioning?: object }): boolean =>
      Boolean(table.timePartitioning ?? table.rangePartitioning);
    const upTo = this.safety.all.slice(0, this.safety.all.indexOf(wanted) + 1);
    for (const { place } of upTo.reverse()) {
      if (isPartitioned(await this.work.read(place.table)) !== isPartitioned(definition)) continue;
      return this.work.copyToScratch(name, place.table, "RESTORE", definition);
    }
    throw new Refusal("safetySnapshotFlat", "No safety snapshot has the table's partitioning.");
  }

  private async copyPartition(step: string, index: number, scratch: TableRef, id: string, copy: Copy): Promise<void> {
    const { work, safety, rowPolicies } = this;
    const { target } = work.options;
    if (!(await work.hasStarted(step))) {
      if (rowPolicies.length > 0) {
        if (index % COPIES_BETWEEN_TIDYING === 0) await work.guards.require(target, rowPolicies);
        await work.seal(scratch, `${WORKER_POLICY}_${index}`);
      }
      const existing = await existingTarget(work);
      if (existing) await safety.savePresent(existing);
    }
    await safety.saveReplaced(await this.copy(step, decorated(scratch, `$${id}`), decorated(target, `$${id}`), copy));
  }

  private async copy(step: string, from: TableRef, to: TableRef, copy: Copy): Promise<JobResource> {
    this.running = step;
    const job = await this.work.copy(step, from, to, copy);
    this.running = undefined;
    return job;
  }
}
