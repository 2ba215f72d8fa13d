import {
  DAY_MS,
  digest,
  encryptionOf,
  formatName,
  isoTime,
  type JobRef,
  Refusal,
  type RowPolicy,
  SCRATCH_PREFIX,
  scratchMark,
  storageOf,
  type TableDefinition,
  type TableRef,
} from "@bqbm/core";
import {
  attemptOf,
  type BigQueryRest,
  type JobConfiguration,
  type JobResource,
  JobsApi,
  memberOf,
  queryRows,
  runJob,
  TableEdits,
  type TableResource,
  type TablesApi,
  toTableReference,
} from "@bqbm/gcp";
import { RowGuards, WORKER_POLICY } from "./row-guards.ts";

/** Long enough to resume after a weekend. */
const SCRATCH_DAYS = 4;

export const RECOVERY_LABELS = { app: "bqbm_recovery" };

export interface WorkOptions {
  /**
   * Up to 63 lower-case letters, digits, `_` and `-`. Job ids and scratch names follow from it, so equal ids continue
   * the same work.
   */
  id: string;
  target: TableRef;
  /** The table whose rows its scratch tables have, for work that keeps no journal which would tell. */
  holds?: TableRef;
  /** That of the target's dataset. */
  location: string;
  /** True when the target's dataset has a default partition expiry. */
  datasetExpiresPartitions: boolean;
  /** Where jobs run. The target's project by default. */
  jobProject?: string;
  now(): number;
  signal?: AbortSignal;
}

export type Copy = Omit<NonNullable<JobConfiguration["copy"]>, "sourceTable" | "destinationTable">;

/** How the names of all scratch tables of one piece of work start. */
export const scratchPrefix = (id: string, target: TableRef): string =>
  `${SCRATCH_PREFIX}${digest([id, formatName(target)], 16)}_`;

/** The jobs and scratch tables that it takes to write one table. Every step can be repeated, and then runs no job. */
export class TableWork {
  readonly edits: TableEdits;
  readonly tables: TablesApi;
  readonly guards: RowGuards;
  private readonly jobs: JobsApi;
  private readonly scratchTables = new Map<string, TableRef>();
  /** Who we are, as IAM names it. BigQuery tells with the first job. */
  worker: string | undefined;
  /** When the target last changed, by BigQuery's clock, as the work left it. */
  modifiedAt: number | undefined;
  private signal: AbortSignal | undefined;

  constructor(
    readonly rest: BigQueryRest,
    readonly options: WorkOptions,
  ) {
    this.edits = new TableEdits(rest);
    this.tables = this.edits.tables;
    this.guards = new RowGuards(this.edits);
    this.jobs = new JobsApi(rest);
    this.signal = options.signal;
  }

  /** @throws JobFailed */
  async run(step: string, configuration: JobConfiguration, jobs: JobsApi = this.jobs): Promise<JobResource> {
    const labelled = { ...configuration, labels: RECOVERY_LABELS };
    const { pauseMs } = this.rest.connection.timing;
    const job = await runJob(jobs, this.job(step), labelled, { pauseMs, signal: this.signal });
    this.worker = job.principal_subject ?? memberOf(job.user_email ?? "");
    return job;
  }

  copy(step: string, from: TableRef, to: TableRef, copy: Copy): Promise<JobResource> {
    return this.run(step, {
      copy: { ...copy, sourceTable: toTableReference(from), destinationTable: toTableReference(to) },
    });
  }

  /** Runs a query that changes nothing. */
  query(sql: string): Promise<(string | null)[][]> {
    return queryRows(this.rest, { ...this.job("query"), sql, labels: RECOVERY_LABELS }, { signal: this.signal });
  }

  /** The last moment to stop. From here on the work goes to its end, so that the target is never left half done. */
  commit(): void {
    this.signal?.throwIfAborted();
    this.signal = undefined;
  }

  /** A step's first job, if it has been started. */
  findJob(step: string): Promise<JobResource | undefined> {
    return this.jobs.find(attemptOf(this.job(step), 0));
  }

  async hasStarted(step: string): Promise<boolean> {
    return (await this.findJob(step)) !== undefined;
  }

  /** Creates an empty scratch table beside the target, guarded by the policies before it has any row. */
  async createScratch(name: string, definition: TableDefinition, rowPolicies: RowPolicy[]): Promise<TableRef> {
    const ref = this.scratch(name);
    await this.edits.create(ref, { ...storageOf(definition), expirationTime: String(this.scratchExpiry()) });
    await this.guards.add(ref, rowPolicies);
    return ref;
  }

  /** Copies a snapshot, or a table at a past moment, to a scratch table. Its row access policies come along. */
  async copyToScratch(
    name: string,
    from: TableRef,
    operationType: "RESTORE" | "COPY",
    definition: TableDefinition,
  ): Promise<TableRef> {
    const ref = this.scratch(name);
    // A table that the job makes would inherit the expiry, and lose its old partitions at once.
    if (this.options.datasetExpiresPartitions && operationType === "RESTORE") {
      const source = await this.edits.inspect(from);
      if (source?.definition.timePartitioning) await this.createScratch(name, source.definition, []);
    }
    const destinationExpirationTime = isoTime(this.scratchExpiry());
    await this.copy(name, from, ref, {
      operationType,
      writeDisposition: "WRITE_EMPTY",
      destinationExpirationTime,
      destinationEncryptionConfiguration: encryptionOf(definition),
    });
    return ref;
  }

  /** Puts a scratch table under these policies, and lets us read all of it. */
  async guard(scratch: TableRef, rowPolicies: RowPolicy[]): Promise<void> {
    if (rowPolicies.length > 0) await this.admitWorker(scratch, WORKER_POLICY, rowPolicies);
  }

  /**
   * Leaves a scratch table with one policy, which admits only us. A copy into a table that keeps its rows takes the
   * source's policies along, and fails on a name that the destination has.
   */
  seal(scratch: TableRef, policyId: string = WORKER_POLICY): Promise<void> {
    return this.admitWorker(scratch, policyId, []);
  }

  /** Reads a table that a step has made. @throws Refusal when it is gone. */
  async read(ref: TableRef): Promise<TableResource> {
    const table = await this.tables.findTable(ref);
    if (!table) throw new Refusal("tableGone", `${formatName(ref)} was made, but is gone. Try again.`);
    return table;
  }

  /** Has `cleanUp` drop a scratch table that an earlier process made. */
  dropLater(scratch: TableRef): void {
    this.scratchTables.set(scratch.table, scratch);
  }

  /** Drops the scratch tables. One that cannot be dropped expires by itself. */
  async cleanUp(): Promise<void> {
    await Promise.allSettled([...this.scratchTables.values()].map((ref) => this.edits.drop(ref)));
  }

  private async admitWorker(scratch: TableRef, id: string, others: RowPolicy[]): Promise<void> {
    // Only a job tells who we are.
    if (!this.worker) await this.run("who", { query: { query: "SELECT 1", useLegacySql: false } });
    await this.guards.set(scratch, [{ id, filter: "TRUE", grantees: [this.worker ?? ""] }, ...others]);
  }

  /** The scratch table of that name, whether or not it has been made. */
  scratch(name: string): TableRef {
    const { id, target, holds } = this.options;
    const ref = { ...target, table: scratchPrefix(id, target) + name + (holds ? scratchMark(holds) : "") };
    this.dropLater(ref);
    return ref;
  }

  private scratchExpiry(): number {
    return Math.round(this.options.now()) + SCRATCH_DAYS * DAY_MS;
  }

  private job(step: string): JobRef {
    const { id, jobProject, target, location } = this.options;
    return { project: jobProject ?? target.project, location, id: `bqbm_${id}_${step}` };
  }
}
