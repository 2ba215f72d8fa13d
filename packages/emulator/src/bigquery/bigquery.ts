import type { Context } from "../context.ts";
import type { Hooks } from "../host/gate.ts";
import type { Binding } from "../host/iam.ts";
import type { LogEntry } from "../logging/entry.ts";
import { merge } from "../storage/patch.ts";
import type { Dataset, DatasetInput, DatasetRef } from "./datasets.ts";
import { type Definition, fieldsOf, parseDefinition, type TableInput, type TableRef, typeOf } from "./definition.ts";
import { bigQueryError } from "./errors.ts";
import { type Job, type JobRule, Jobs } from "./jobs/jobs.ts";
import { LogTables } from "./log-tables.ts";
import { iterateRows, makePartition, type Partition, type Partitions, partitionRows, totals } from "./partitions.ts";
import { Quotas } from "./quotas.ts";
import { serveDatasets } from "./rest/datasets.ts";
import { serveJobs } from "./rest/jobs.ts";
import { serveRoutines } from "./rest/routines.ts";
import { serveTableData } from "./rest/tabledata.ts";
import { serveRowAccessPolicies, serveTables } from "./rest/tables.ts";
import {
  createRoutine,
  deleteRoutine,
  findRoutine,
  parseRoutine,
  type Routine,
  type RoutineInput,
  type RoutineRef,
} from "./routines.ts";
import { addPolicy, deletePolicy, type RowAccessPolicy, type RowAccessPolicyInput } from "./row-access.ts";
import { type DecoratedRef, readSource, splitDestination, withBufferedRows } from "./sources.ts";
import { serveQueries } from "./sql/rest.ts";
import { serveStorageRead } from "./storage-api/read.ts";
import { serveStorageWrite } from "./storage-api/write.ts";
import { parseRow, type Row, type RowInput } from "./values/rows.ts";
import { createWarehouse, type Settings, type Warehouse } from "./warehouse.ts";

/** "project.dataset" */
type DatasetName = string | DatasetRef;
/** "project.dataset.table", with `$partition` or `@ms` where the REST API would take one. */
type TableName = string | TableRef;

export interface TableInfo extends Definition {
  type: ReturnType<typeof typeOf>;
  createdAt: number;
  modifiedAt: number;
  rows: number;
  bytes: number;
  bufferedRows: number;
  policies: readonly RowAccessPolicy[];
  bindings: Binding[];
}

/** BigQuery without the wire. Its methods throw the ApiError that the API would answer with. */
export class BigQuery {
  readonly settings: Settings;
  /** Set a job's duration, or make it fail. */
  readonly jobRules: Hooks<JobRule>;
  readonly jobObservers: Hooks<(job: Job) => void>;
  readonly #warehouse: Warehouse;
  readonly #jobs: Jobs;
  readonly #logTables: LogTables;

  constructor(context: Context) {
    this.#warehouse = createWarehouse(context);
    this.#jobs = new Jobs(context, this.#warehouse);
    this.#logTables = new LogTables(context, this.#warehouse);
    this.settings = this.#warehouse.settings;
    this.jobRules = this.#jobs.rules;
    this.jobObservers = this.#jobs.observers;
    const quotas = new Quotas(this.#warehouse);
    context.gate.guards.add((call) => quotas.admitCall(call));
    this.#jobs.limits.add((job) => quotas.refusalOf(job));
    for (const serve of [
      serveDatasets,
      serveTables,
      serveRoutines,
      serveRowAccessPolicies,
      serveTableData,
      serveJobs,
      serveQueries,
    ]) {
      serve(context, this.#warehouse, this.#jobs);
    }
    serveStorageRead(context, this.#warehouse);
    serveStorageWrite(context, this.#warehouse);
  }

  createDataset(dataset: DatasetName, properties: DatasetInput = {}): void {
    this.#warehouse.datasets.create(datasetRef(dataset), properties);
  }

  hasDataset(dataset: DatasetName): boolean {
    return this.#warehouse.datasets.find(datasetRef(dataset)) !== undefined;
  }

  /** Its settings and access entries. */
  findDataset(dataset: DatasetName): Dataset["properties"] | undefined {
    return this.#warehouse.datasets.find(datasetRef(dataset))?.properties;
  }

  /** As datasets.patch, but the access entries are not checked. */
  patchDataset(dataset: DatasetName, patch: object): void {
    this.#warehouse.datasets.update(datasetRef(dataset), merge(this.findDataset(dataset), patch));
  }

  /** The body is not checked. */
  createRoutine(routine: string, definition: RoutineInput): void {
    createRoutine(this.#warehouse, routineRef(routine), parseRoutine(definition));
  }

  findRoutine(routine: string): Routine | undefined {
    return findRoutine(this.#warehouse, routineRef(routine));
  }

  deleteRoutine(routine: string): void {
    deleteRoutine(this.#warehouse, routineRef(routine));
  }

  createModel(model: string, modelType = "LINEAR_REGRESSION"): void {
    const { datasets, now } = this.#warehouse;
    const ref = tableRef(model);
    datasets.get(ref).models.set(ref.tableId, { modelType, creationTime: String(now()) });
    datasets.changed();
  }

  /** With its tables. */
  deleteDataset(dataset: DatasetName): void {
    this.#warehouse.datasets.delete(datasetRef(dataset));
  }

  createTable(table: TableName, definition: TableInput = {}, rows: readonly RowInput[] = []): void {
    const parsed = parseDefinition(definition);
    this.#warehouse.tables.create(tableRef(table), parsed, { partitions: this.#partition(parsed, rows) });
  }

  /** Empty tables that share one definition, which is what makes a million of them cheap. */
  createTables(dataset: DatasetName, tableIds: Iterable<string>, definition: TableInput = {}): void {
    const { projectId, datasetId } = datasetRef(dataset);
    const parsed = parseDefinition(definition);
    for (const tableId of tableIds) this.#warehouse.tables.create({ projectId, datasetId, tableId }, parsed);
  }

  /** A snapshot of a table as it is now, without a job. */
  createSnapshot(snapshot: TableName, base: TableName, instant?: string): void {
    const { tables, now } = this.#warehouse;
    const { definition, partitions } = tables.get(tableRef(base));
    const snapshotTime = instant ?? new Date(now()).toISOString();
    const snapshotDefinition = { baseTableReference: tableRef(base), snapshotTime };
    tables.create(tableRef(snapshot), { schema: definition.schema, snapshotDefinition }, { partitions });
  }

  /** As tables.patch: null removes a setting. */
  patchTable(table: TableName, patch: object): void {
    const { tables } = this.#warehouse;
    const ref = tableRef(table);
    tables.update(ref, merge(tables.get(ref).definition, patch));
  }

  /** As ALTER TABLE RENAME TO, which keeps the creation time. Google does not say that any other time moves. */
  renameTable(table: TableName, to: TableName): void {
    const { tables } = this.#warehouse;
    const { at: _at, ...state } = tables.get(tableRef(table));
    tables.create(tableRef(to), state.definition, state);
    tables.delete(tableRef(table));
  }

  /** Drops a table, or one partition. */
  deleteTable(table: TableName): void {
    const { ref, partition } = splitDestination(tableRef(table));
    this.#warehouse.tables.delete(ref, partition);
  }

  findTable(table: TableName): TableInfo | undefined {
    const state = this.#warehouse.tables.find(tableRef(table));
    if (!state) return undefined;
    const { definition, createdAt, modifiedAt, partitions, buffer, policies = [], bindings = [] } = state;
    const bufferedRows = buffer ? totals(buffer.partitions).rows : 0;
    return {
      ...definition,
      type: typeOf(definition),
      createdAt,
      modifiedAt,
      ...totals(partitions),
      bufferedRows,
      policies,
      bindings,
    };
  }

  /** Table ids, in order. */
  listTables(dataset: DatasetName): string[] {
    return Array.from(this.#warehouse.tables.list(datasetRef(dataset)), ([tableId]) => tableId);
  }

  /** In order of id; the id is "" for a table that is not partitioned. */
  listPartitions(table: TableName): ({ id: string } & Omit<Partition, "chunks">)[] {
    return [...readSource(this.#warehouse, tableRef(table)).partitions]
      .map(([id, { rows, bytes, modifiedAt }]) => ({ id, rows, bytes, modifiedAt }))
      .sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  appendRows(table: TableName, rows: readonly RowInput[]): void {
    const { ref, partitions } = this.#prepare(table, rows);
    this.#warehouse.tables.write(ref, { partitions });
  }

  /** Replaces all rows of the table, or of one partition. */
  replaceRows(table: TableName, rows: readonly RowInput[]): void {
    const { ref, partition, partitions } = this.#prepare(table, rows);
    this.#warehouse.tables.write(ref, { partitions, replace: partition ? { partition } : "table" });
  }

  /** Like a DELETE statement, it does not reach the streaming buffer. */
  deleteRows(table: TableName, matches: (row: Row) => boolean): void {
    const { tables, settings, now } = this.#warehouse;
    const ref = tableRef(table);
    const state = tables.writable(ref);
    const remaining = [...state.partitions].flatMap(([id, partition]): [string, Partition][] => {
      const rows = partition.chunks.flat().filter((row) => !matches(row));
      if (rows.length === partition.rows) return [[id, partition]];
      const modifiedAt = settings.quirks.deleteMovesPartitionTime ? now() : partition.modifiedAt;
      return rows.length > 0 ? [[id, makePartition(state.definition, rows, modifiedAt)]] : [];
    });
    tables.commit(ref, { partitions: new Map(remaining) });
  }

  /** Puts rows in the streaming buffer, as tabledata.insertAll does. */
  streamRows(table: TableName, rows: readonly RowInput[]): void {
    const { ref, partitions } = this.#prepare(table, rows);
    this.#warehouse.tables.stream(ref, partitions);
  }

  flush(table: TableName): void {
    this.#warehouse.tables.flush(tableRef(table));
  }

  /** Every row, buffered ones included, whatever the row access policies. Scalars are canonical text. */
  readRows(table: TableName): Row[] {
    return [...iterateRows(withBufferedRows(readSource(this.#warehouse, tableRef(table))))];
  }

  addRowAccessPolicy(table: TableName, policy: RowAccessPolicyInput): void {
    addPolicy(this.#warehouse, tableRef(table), policy);
  }

  deleteRowAccessPolicy(table: TableName, policyId: string): void {
    deletePolicy(this.#warehouse, tableRef(table), policyId);
  }

  /** The destination of a log sink that writes to partitioned tables in this dataset. */
  logSink(dataset: DatasetName): (entry: LogEntry) => void {
    const ref = datasetRef(dataset);
    return (entry) => this.#logTables.add(ref, entry);
  }

  /** The member that needs a grant on a customer-managed key before a project's tables can use it. */
  encryptionAgent(projectId: string): string {
    return `serviceAccount:${this.#warehouse.encryptionAccount(projectId)}`;
  }

  /** Every job of every project, oldest first. */
  listJobs(): readonly Job[] {
    return [...this.#jobs.all];
  }

  #prepare(table: TableName, rows: readonly RowInput[]): DecoratedRef & { partitions: Partitions } {
    const destination = splitDestination(tableRef(table));
    const { definition } = this.#warehouse.tables.writable(destination.ref);
    return { ...destination, partitions: this.#partition(definition, rows, destination.partition) };
  }

  #partition(definition: Definition, rows: readonly RowInput[], partition?: string): Partitions {
    const parsed = rows.map((row) => parseRow(fieldsOf(definition), row));
    return partitionRows(definition, parsed, this.#warehouse.now(), partition);
  }
}

/** A project id may hold dots, so names are split from the right. */
function splitLast(name: string): [string, string] {
  const dot = name.lastIndexOf(".");
  if (dot < 1)
    throw bigQueryError(
      "invalid",
      `Expected project.dataset or project.dataset.table, but a part is missing before "${name}".`,
    );
  return [name.slice(0, dot), name.slice(dot + 1)];
}

function datasetRef(name: DatasetName): DatasetRef {
  if (typeof name !== "string") return name;
  const [projectId, datasetId] = splitLast(name);
  return { projectId, datasetId };
}

function tableRef(name: TableName): TableRef {
  if (typeof name !== "string") return name;
  const [dataset, tableId] = splitLast(name);
  return { ...datasetRef(dataset), tableId };
}

function routineRef(name: string): RoutineRef {
  const { tableId, ...dataset } = tableRef(name);
  return { ...dataset, routineId: tableId };
}
