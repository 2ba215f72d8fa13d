// No BigQuery job can be made to depend on its destination being unchanged. So the target is saved before a write, and
// its history is checked afterwards: if someone wrote in between, the table of the last instant is saved too.
import {
  DAY_MS,
  decorated,
  type ExistingTable,
  encryptionOf,
  everyRow,
  formatName,
  inPartitions,
  insertStatement,
  isoTime,
  keyOfPartition,
  quoteTable,
  Refusal,
  type RowPolicy,
  SAFETY_SNAPSHOT_DAYS,
  safetySnapshotName,
  type TableRef,
  tableDefinitionSchema,
  type UndoPart,
} from "@bqbm/core";
import {
  existingTable,
  fromTableReference,
  type JobResource,
  jobFailure,
  recordOfSnapshot,
  type SnapshotRecord,
  type TableResource,
} from "@bqbm/gcp";
import { lastMoment, type Moment, tableAt } from "./history.ts";
import { ownPolicies } from "./row-guards.ts";
import type { TableWork } from "./table-work.ts";
import type { Saving } from "./write.ts";

/** Marks a target that was created empty, for its rows to follow. */
export const PLACEHOLDER_LABEL = "bqbm_placeholder";

export const isPlaceholder = ({ definition, rows, hasStreamingBuffer }: ExistingTable): boolean =>
  definition.labels?.[PLACEHOLDER_LABEL] !== undefined && rows === "0" && !hasStreamingBuffer;

/** Tells one state of a table from the next. Streaming does not move the time. */
const versionOf = ({ modifiedAt, rows, hasStreamingBuffer }: ExistingTable): string =>
  `${modifiedAt}_${rows}${hasStreamingBuffer ? "_streamed" : ""}`;

const nameOf = ({ options: { id, target } }: TableWork, step: string): TableRef => ({
  ...target,
  table: safetySnapshotName(target.table, [id, step]),
});

/** Two states of a table that follow each other. */
interface Change {
  before?: TableResource;
  after: TableResource;
}

/** The safety snapshots of one piece of work. They lie in the target's dataset, where the same people may read them. */
export class SafetySnapshots {
  /** Oldest first. */
  readonly all: SnapshotRecord[];
  readonly notes: string[] = [];
  /** The step that took `latest`, from which another process finds it. */
  latestStep: string | undefined;
  /** Holds all that the next job replaces, provided that the target is still at `version`. */
  latest: SnapshotRecord | undefined;
  private version: string | undefined;

  constructor(
    private readonly work: TableWork,
    private readonly saving: Saving,
  ) {
    this.all = [...(saving.resumed?.saved ?? [])];
    this.latest = this.all.at(-1);
  }

  /** The record of the snapshot that a step took, as far as the snapshot itself tells. */
  static async find(work: TableWork, step: string): Promise<SnapshotRecord | undefined> {
    const name = nameOf(work, step);
    const snapshot = await work.tables.findTable(name);
    const rowPolicies = snapshot && ownPolicies(await work.tables.rowPolicies(name));
    return (
      snapshot && { ...recordOfSnapshot(work.options.target, name, snapshot), runId: work.options.id, rowPolicies }
    );
  }

  /** `latest`, as the undo of a whole table. */
  whole(): UndoPart[] {
    return this.latest ? [{ snapshot: this.latest.place.table }] : [];
  }

  /** Saves the target as it is, unless nobody else has changed it since it was last saved. */
  async savePresent(existing: ExistingTable): Promise<void> {
    // Time travel on a table that ever had row policies takes a right whose lack must show before anything is replaced.
    if (this.version === undefined) await tableAt(this.work.tables, this.work.options.target, 0);
    if (versionOf(existing) !== this.version) await this.save(existing);
  }

  /**
   * Saves what a job has replaced, if the snapshot before it does not hold that.
   * @param rows How many it wrote, if that is known better than the job tells.
   */
  async saveReplaced(job: JobResource, rows?: string): Promise<void> {
    const { tables, options } = this.work;
    const { creationTime, endTime } = job.statistics ?? {};
    let after = await tableAt(tables, options.target, Number(endTime));
    if (!after) {
      this.version = undefined;
      if (this.latest) this.notes.push("Time travel did not show whether rows were written after the safety snapshot.");
      return;
    }
    // Others may write while the job runs, also between its change and its end. The counts tell which change is ours.
    const isDuringJob = (table: TableResource): boolean => Number(table.lastModifiedTime) >= Number(creationTime);
    let change: Change | undefined;
    while (after && isDuringJob(after)) {
      const before = await tableAt(tables, options.target, Number(after.lastModifiedTime) - 1);
      const isOnlyChange = !change && !(before && isDuringJob(before));
      if (isOnlyChange || (await this.explains(job, { before, after }, rows))) {
        change = { before, after };
        break;
      }
      change ??= { before, after };
      after = before;
    }
    if (change?.before)
      await this.savePast({ table: change.before, instant: Number(change.after.lastModifiedTime) - 1 });
    this.version = versionOf(existingTable((change?.after ?? after) as TableResource, []));
  }

  /** Whether a change of the target's row count is what this job would have made. */
  private async explains(job: JobResource, change: Change, rows?: string): Promise<boolean> {
    const { writeDisposition, destinationTable } = job.configuration?.copy ?? job.configuration?.load ?? {};
    const written = BigInt(rows ?? job.statistics?.copy?.copiedRows ?? job.statistics?.load?.outputRows ?? 0);
    const kept = BigInt(change.after.numRows ?? 0) - written;
    const before = BigInt(change.before?.numRows ?? 0);
    const partition = destinationTable?.tableId?.split("$")[1];
    if (!partition) return kept === (writeDisposition === "WRITE_APPEND" ? before : 0n);
    const replaced = await this.partitionRowsBefore(change, partition);
    // Where nothing tells, a job's own change is most likely the last.
    return replaced === undefined || kept === before - replaced;
  }

  /** Takes a query, since a snapshot from time travel may lack the partitioning. */
  private async partitionRowsBefore({ before, after }: Change, id: string): Promise<bigint | undefined> {
    if (!before) return 0n;
    const definition = tableDefinitionSchema.parse(before);
    const key = keyOfPartition(definition, id);
    // A range table's two odd partitions share one condition.
    if (key === undefined || (key === null && definition.rangePartitioning)) return undefined;
    const then = `FOR SYSTEM_TIME AS OF TIMESTAMP_MILLIS(${Number(after.lastModifiedTime) - 1})`;
    const [row] = await this.work.query(
      `SELECT COUNT(*) FROM ${quoteTable(this.work.options.target)} ${then} WHERE ${inPartitions(definition, [key])}`,
    );
    return BigInt(row?.[0] ?? 0);
  }

  /** Saves the last moment of a target that has just been dropped, if the snapshot before does not hold that. */
  async saveDropped(): Promise<void> {
    const { tables, options } = this.work;
    const last = await lastMoment(tables, options.target, options.now(), Date.parse(this.latest?.instant ?? ""));
    if (!last) return;
    const { streamingBuffer, ...table } = last.table;
    await this.savePast({ ...last, table });
    if (streamingBuffer) {
      this.notes.push(
        `About ${streamingBuffer.estimatedRows} rows were streamed into the table just as it was dropped, and the undo lacks them. Have their writer send them again.`,
      );
    }
  }

  async savePast(
    { table, instant }: Moment,
    rowPolicies: RowPolicy[] | undefined = this.latest?.rowPolicies,
  ): Promise<void> {
    const existing = existingTable(table, rowPolicies ?? []);
    if (versionOf(existing) !== this.version && !isPlaceholder(existing)) await this.save(existing, instant);
  }

  /** A state that has been saved before, by whichever process, meets its own job. @throws Refusal when rows are missing. */
  private async save(existing: ExistingTable, instant?: number): Promise<void> {
    const { work } = this;
    const { id, target, now } = work.options;
    const { rows, definition, rowPolicies } = existing;
    const step = await this.unfailedStep(`save_${versionOf(existing)}`);
    const past = instant === undefined ? target : decorated(target, `@${instant}`);
    const from = existing.hasStreamingBuffer ? await this.withStreamedRows(step, existing, instant) : past;
    const job = await work.copy(step, from, nameOf(work, step), {
      operationType: "SNAPSHOT",
      writeDisposition: "WRITE_EMPTY",
      destinationExpirationTime: isoTime(now() + SAFETY_SNAPSHOT_DAYS * DAY_MS),
      destinationEncryptionConfiguration: encryptionOf(definition),
    });
    const name = fromTableReference(job.configuration?.copy?.destinationTable);
    const taken = recordOfSnapshot(target, name, await work.read(name));
    const known = this.all.find((record) => record.id === taken.id);
    if (!known && BigInt(taken.rows ?? 0) < BigInt(rows ?? 0)) {
      throw new Refusal(
        "safetySnapshotShort",
        `The safety snapshot ${formatName(name)} has ${taken.rows} of the target's ${rows} rows. ` +
          "Stop the table's writers, remove its dataset's default partition expiry, or choose another name.",
      );
    }
    const record = known ?? {
      ...taken,
      runId: id,
      definition: { ...definition, schema: taken.definition.schema },
      rowPolicies,
    };
    await this.saving.onSaved?.(record);
    if (!known) this.all.push(record);
    this.latest = record;
    this.latestStep = step;
    this.version = versionOf(existing);
  }

  /** A save that failed after the write must be tried again, since the write cannot start over. */
  private async unfailedStep(step: string): Promise<string> {
    const job = await this.work.findJob(step);
    return job && jobFailure(job)?.isTransient === false ? this.unfailedStep(`${step}_x`) : step;
  }

  /** A snapshot leaves out the streaming buffer, and a query does not. */
  private async withStreamedRows(step: string, existing: ExistingTable, instant?: number): Promise<TableRef> {
    const { work } = this;
    const { definition, rowPolicies } = existing;
    const scratch = await work.createScratch(step, definition, rowPolicies);
    await work.guard(scratch, rowPolicies);
    const insert = insertStatement(scratch, definition, work.options.target, definition, instant);
    await work.run(`${step}_rows`, {
      query: { query: `${insert} WHERE ${everyRow(definition)}`, useLegacySql: false },
    });
    return scratch;
  }
}

/** Saves a dropped table from time travel, before a new one takes its name. @returns undefined when it is out of reach. */
export async function saveLastMoment(
  work: TableWork,
  instant: number,
  rowPolicies: RowPolicy[] | undefined,
  saving: Saving,
): Promise<SnapshotRecord | undefined> {
  const table = await tableAt(work.tables, work.options.target, instant);
  const safety = new SafetySnapshots(work, saving);
  // No query reaches a dropped table, so nothing reaches its streaming buffer.
  if (table) await safety.savePast({ instant, table: { ...table, streamingBuffer: undefined } }, rowPolicies);
  return safety.latest;
}
