import { randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import {
  CloudError,
  type Column,
  decorated,
  type GcsPath,
  type JobRef,
  type RowPolicy,
  SCRATCH_PREFIX,
  type TableRef,
} from "@bqbm/core";
import {
  allItems,
  type Cloud,
  type ExternalTable,
  findCaller,
  type JobConfiguration,
  JobFailed,
  type JobResource,
  type JobsApi,
  type ListedObject,
  LockedObjects,
  listRows,
  queryRows,
  runJob,
  type StorageReadApi,
  type StorageWriteApi,
  type StoredBytes,
  TableEdits,
  type TableResource,
  toTableReference,
  UploadingJobs,
} from "@bqbm/gcp";
import type { Scratch } from "./scratch.ts";

type Load = NonNullable<JobConfiguration["load"]>;

export interface LabContext {
  cloud: Cloud;
  now(): number;
  scratch: Scratch;
  reads: StorageReadApi;
  writes: StorageWriteApi;
  signal: AbortSignal;
  /** Waits a little for something that BigQuery does in its own time. @returns false once the time for that is up. */
  pause(): Promise<boolean>;
}

/** A probe that could not come to an answer. Its message has no names in it. */
export class Undecided extends Error {}

/** `at` is BigQuery's time at which the table held these rows. */
export type LabTable = TableRef & { at: number };

export const columns = (types: Record<string, string>): { fields: Column[] } => ({
  fields: Object.entries(types).map(([name, type]) => ({ name, type })),
});

export const PLAIN = { schema: columns({ id: "INTEGER", day: "DATE" }) };
export const BY_DAY = { ...PLAIN, timePartitioning: { type: "DAY", field: "day" } };
export const TWO_ROWS = [
  { id: 1, day: "2024-01-01" },
  { id: 2, day: "2024-01-01" },
];

export const asItWas = (table: LabTable): TableRef => decorated(table, `@${table.at}`);

/** True when BigQuery will not do this for anyone. A missing permission or an outage is thrown instead. */
export async function isRefused(attempt: Promise<unknown>): Promise<boolean> {
  try {
    await attempt;
    return false;
  } catch (error) {
    const reason = error instanceof JobFailed || error instanceof CloudError ? error.reason : undefined;
    if (/^(invalid|invalidQuery|notFound|duplicate)$/.test(reason ?? "")) return true;
    if (error instanceof CloudError && !reason && [400, 404].includes(error.status)) return true;
    throw error;
  }
}

/** One probe's tools. All that they make is in the scratch resources, under the probe's id. */
export class Lab {
  readonly cloud: Cloud;
  readonly edits: TableEdits;
  readonly where: Omit<JobRef, "id">;
  private names = 0;

  constructor(
    readonly context: LabContext,
    private readonly id: string,
  ) {
    const { project, location } = context.scratch.plan.datasets.main;
    this.cloud = context.cloud;
    this.edits = new TableEdits(context.cloud.bigquery);
    this.where = { project, location };
  }

  /** Its prefix keeps the project's own backups away from it. */
  async freeName(role: "main" | "hidden" | "elsewhere" = "main"): Promise<TableRef> {
    this.context.signal.throwIfAborted();
    const { project, dataset } = await this.context.scratch.dataset(role);
    return { project, dataset, table: `${SCRATCH_PREFIX}${this.id}_${this.names++}` };
  }

  async freeFolder(): Promise<{ bucket: string; path: string; uri: string }> {
    const [bucket, path] = [await this.context.scratch.bucket(), `probes/${this.id}/${this.names++}/`];
    return { bucket, path, uri: `gs://${bucket}/${path}*` };
  }

  /** The first generation of a new object, which holds "first", in the bucket that keeps versions and retains them. */
  async keptObject(): Promise<GcsPath & { generation: string }> {
    const object = { bucket: await this.context.scratch.keptBucket(), path: `probes/${this.id}/${this.names++}` };
    const { generation } = await new LockedObjects(this.cloud.storage).add(object, "first");
    return { ...object, generation };
  }

  /** The id and location of a new job on a table. */
  jobOn({ dataset }: TableRef): JobRef {
    const found = Object.values(this.context.scratch.plan.datasets).find((each) => each.dataset === dataset);
    return { ...this.where, location: found?.location ?? this.where.location, id: `bqbm_selftest_${randomUUID()}` };
  }

  async table(definition: object = PLAIN, rows: object[] = TWO_ROWS, name?: TableRef): Promise<LabTable> {
    const ref = name ?? (await this.freeName());
    await this.edits.create(ref, definition);
    if (rows.length === 0) return { ...ref, at: Number((await this.get(ref)).lastModifiedTime) };
    return { ...ref, at: Number((await this.append(ref, rows)).statistics?.endTime) };
  }

  async get(table: TableRef): Promise<TableResource> {
    const found = await this.cloud.tables.findTable(table);
    if (!found) throw new CloudError(`Table ${table.table} is not there.`, "permanent", 404, "notFound");
    return found;
  }

  append(table: TableRef, rows: object[], options?: Load): Promise<JobResource> {
    const text = rows.map((row) => `${JSON.stringify(row)}\n`).join("");
    return this.upload(table, text, { sourceFormat: "NEWLINE_DELIMITED_JSON", ...options });
  }

  upload(table: TableRef, text: string, options: Load): Promise<JobResource> {
    const jobs = new UploadingJobs(this.cloud.bigquery, () => Readable.from([Buffer.from(text)]));
    return this.run(table, { load: { destinationTable: toTableReference(table), ...options } }, jobs);
  }

  /** Leaves a row in the table's streaming buffer. */
  async stream(table: TableRef, json: object): Promise<void> {
    const { project, dataset } = table;
    const body = { rows: [{ insertId: randomUUID(), json }] };
    const request = {
      method: "POST",
      project,
      path: `datasets/${dataset}/tables/${table.table}/insertAll`,
      body,
    } as const;
    const reply = await this.cloud.bigquery.request<{ insertErrors?: unknown }>("stream a row", request);
    if (reply.insertErrors) throw new Undecided("BigQuery did not take a streamed row.");
  }

  copyJob(from: TableRef, to: TableRef, options: JobConfiguration["copy"] = {}): JobConfiguration {
    const tables = { sourceTable: toTableReference(from), destinationTable: toTableReference(to) };
    return { copy: { ...tables, writeDisposition: "WRITE_EMPTY", ...options } };
  }

  copyInto(from: TableRef, to: TableRef, options?: JobConfiguration["copy"]): Promise<JobResource> {
    return this.run(from, this.copyJob(from, to, options));
  }

  async copy(from: TableRef, operationType: "COPY" | "SNAPSHOT" | "CLONE" = "COPY"): Promise<TableRef> {
    const to = await this.freeName();
    await this.copyInto(from, to, { operationType });
    return to;
  }

  async export(
    table: TableRef,
    destinationFormat = "NEWLINE_DELIMITED_JSON",
  ): Promise<{ uri: string; job: JobResource; files: ListedObject[]; text(): Promise<string> }> {
    const folder = await this.freeFolder();
    const extract = { sourceTable: toTableReference(table), destinationUris: [folder.uri], destinationFormat };
    const job = await this.run(table, { extract });
    const files = await allItems((pageToken) => this.cloud.storage.list(folder, { pageToken }));
    const read = ({ name }: ListedObject): Promise<StoredBytes | undefined> =>
      this.cloud.storage.read({ ...folder, path: name });
    const text = async (): Promise<string> => (await Promise.all(files.map(read))).map((each) => each?.bytes).join("");
    return { uri: folder.uri, job, files, text };
  }

  /** Whether the export is refused. The bucket comes first, so that its own refusal is not taken for that. */
  async refusesExport(table: TableRef): Promise<boolean> {
    await this.context.scratch.bucket();
    return isRefused(this.export(table));
  }

  /** Into a new table. */
  async load(uri: string, options: Load): Promise<TableRef> {
    const to = await this.freeName();
    await this.run(to, { load: { sourceUris: [uri], destinationTable: toTableReference(to), ...options } });
    return to;
  }

  /** Rows as `tabledata.list` gives them, ordered by their first column. */
  async rows(table: TableRef): Promise<unknown[][]> {
    const rows = await allItems((pageToken) => listRows(this.cloud.bigquery, table, 100, pageToken));
    const cells = (rows as { f: { v: unknown }[] }[]).map(({ f }) => f.map(({ v }) => v));
    return cells.sort(([a], [b]) => Number(a) - Number(b));
  }

  query(sql: string, tableDefinitions?: Record<string, ExternalTable>): Promise<(string | null)[][]> {
    return queryRows(this.cloud.bigquery, { ...this.where, sql, tableDefinitions }, { signal: this.context.signal });
  }

  /** For a statement that has no rows to read. */
  async change(table: TableRef, query: string): Promise<void> {
    await this.run(table, { query: { query, useLegacySql: false } });
  }

  /** A table with one row access policy, which names the caller. */
  async guardedTable(filter = "TRUE"): Promise<LabTable> {
    const table = await this.table();
    await this.guard(table, filter);
    return table;
  }

  async guard(table: TableRef, filter = "TRUE"): Promise<void> {
    const policy: RowPolicy = { id: "guard", filter, grantees: [await findCaller(this.cloud.bigquery, this.where)] };
    await this.edits.setRowPolicies(table, [policy], []);
  }

  run(table: TableRef, configuration: JobConfiguration, jobs: JobsApi = this.cloud.jobs): Promise<JobResource> {
    return runJob(jobs, this.jobOn(table), configuration, { signal: this.context.signal });
  }
}
