import {
  asStored,
  CloudError,
  type Column,
  encryptionOf,
  formatName,
  quoteTable,
  Refusal,
  type TableDefinition,
  type TableRef,
  withColumnGuards,
} from "@bqbm/core";
import { type Cloud, type StorageWriteApi, toTableReference, UploadingJobs } from "@bqbm/gcp";
import type { TableWork } from "@bqbm/table-writer";
import { columnsOf, PARTITION_TIME } from "../files/copy.ts";
import { joinLines } from "../files/lines.ts";
import { ArrowCodec } from "../values/arrow.ts";
import { lineWriter } from "../values/json.ts";
import { columnList, Parameters } from "../values/sql.ts";
import { isoInterval } from "../values/text.ts";
import { type Row, type Shape, shapeOf } from "../values/types.ts";
import { Unsuitable } from "../values/unsuitable.ts";
import type { Watcher } from "../watcher.ts";
import { chunksOf, roughBytes } from "./chunks.ts";
import { Partitions } from "./partitions.ts";
import type { UploadPlan } from "./plan.ts";

/** `staged`: through the Write API into a table without partitions, and from there with INSERT ... SELECT. */
export type UploadPath = "insert" | "writeApi" | "loadJob" | "staged";

/** Keeps a statement well within BigQuery's 10,000 parameters and 1 MB of text. */
const MAX_INSERT_BYTES = 40_000;
const STAGED_TIME: Column = { ...PARTITION_TIME, name: "bqbm_partition_time" };

/** Gets a file's rows into a scratch table, by the first path that carries them exactly. */
export class Filler {
  /** The path that is being tried, and in the end the one that worked. */
  path: UploadPath = "insert";
  private readonly definition: TableDefinition;
  private readonly columns: Shape[];
  private readonly partitions: Partitions;

  constructor(
    private readonly cloud: Cloud,
    private readonly api: StorageWriteApi,
    private readonly work: TableWork,
    private readonly plan: UploadPlan,
    private readonly watcher: Watcher,
  ) {
    const { definition } = plan.copy.header;
    const fields = withColumnGuards(asStored(definition.schema.fields), plan.existing?.definition.schema.fields ?? []);
    const encryptionConfiguration = encryptionOf(plan.existing?.definition ?? {}) ?? encryptionOf(definition);
    this.definition = { ...definition, schema: { fields }, encryptionConfiguration };
    this.columns = columnsOf(plan.copy.header);
    this.partitions = new Partitions(this.definition, this.columns);
  }

  /** @returns A scratch table that a copy job will find every row in. */
  async fill(): Promise<TableRef> {
    const { copy, request } = this.plan;
    let scratch = await this.createScratch("rows", this.definition);
    if (copy.rows === 0) return scratch;
    // The Write API cannot choose an ingestion-time partition that is older than a month.
    const paths: UploadPath[] = copy.header.hasPartitionTime ? ["staged"] : ["writeApi", "loadJob", "staged"];
    if (copy.rows < request.activationRows) paths.unshift("insert");
    for (const path of paths) {
      this.path = path;
      try {
        await this[path](scratch);
        break;
      } catch (error) {
        if (!(error instanceof Unsuitable) || path === paths.at(-1)) throw error;
      }
    }
    // A copy leaves out rows that wait in the streaming buffer. A query does not.
    if (this.path === "writeApi" && !(await this.isWhole(scratch))) {
      const buffered = scratch;
      scratch = await this.createScratch("settled", this.definition);
      for await (const batch of this.rows(true)) for (const _ of batch);
      await this.insertSelect(buffered, this.columns, scratch);
    }
    if (await this.isWhole(scratch)) return scratch;
    throw new Refusal("rowsMissing", `${formatName(scratch)} did not get all ${copy.rows} rows. Try again.`);
  }

  private async insert(scratch: TableRef): Promise<void> {
    const parameters = new Parameters();
    const tuples: string[] = [];
    let bytes = 0;
    for await (const batch of this.rows(false)) {
      for (const row of batch) {
        bytes += roughBytes(row);
        if (bytes > MAX_INSERT_BYTES) throw new Unsuitable("The rows are too large for one INSERT.");
        tuples.push(parameters.row(this.columns, row));
      }
    }
    const sql = `INSERT INTO ${quoteTable(scratch)} (${columnList(this.columns)}) VALUES ${tuples.join(", ")}`;
    await this.work.run("insert", parameters.job(sql));
  }

  private async writeApi(table: TableRef, columns: Shape[] = this.columns): Promise<void> {
    const codec = new ArrowCodec(columns);
    const { signal, onProgress = () => {} } = this.watcher;
    const chunks = chunksOf(codec, this.rows(this.path === "staged"), this.plan.request.chunkRows);
    try {
      await this.api.write(table, { schema: codec.schemaMessage, chunks, onProgress, signal });
    } catch (error) {
      // Above all, rows of partitions more than ten years back or one year ahead.
      throw error instanceof CloudError && error.status === 400 ? new Unsuitable(error.message) : error;
    }
  }

  private async loadJob(scratch: TableRef): Promise<void> {
    const { cloud, partitions, watcher } = this;
    const write = lineWriter(this.columns, {
      JSON: (json) => {
        if (json === "null") throw new Unsuitable("A load job cannot tell JSON's null from NULL.");
        return json.replace(/[\r\n]/g, " ");
      },
      INTERVAL: (text) => `"${isoInterval(text)}"`,
    });
    const rows = (): AsyncIterable<Iterable<Row>> => this.rows(true);
    async function* lines(): AsyncGenerator<Buffer> {
      let count = 0;
      const counted = (row: Row): string => {
        count++;
        return write(row);
      };
      for await (const batch of rows()) {
        yield* joinLines(batch, counted);
        if (!partitions.fitOneJob) throw new Unsuitable("The rows lie in more partitions than one job may write.");
        watcher.onProgress?.(count);
      }
    }
    const load = {
      destinationTable: toTableReference(scratch),
      sourceFormat: "NEWLINE_DELIMITED_JSON",
      createDisposition: "CREATE_NEVER",
      writeDisposition: "WRITE_EMPTY",
      destinationEncryptionConfiguration: this.definition.encryptionConfiguration,
    };
    await this.work.run("load", { load }, new UploadingJobs(cloud.bigquery, lines));
  }

  private async staged(scratch: TableRef): Promise<void> {
    const { schema, encryptionConfiguration } = this.definition;
    const fields = [...schema.fields, ...(this.plan.copy.header.hasPartitionTime ? [STAGED_TIME] : [])];
    const stage = await this.createScratch("stage", { schema: { fields }, encryptionConfiguration });
    await this.writeApi(stage, fields.map(shapeOf));
    await this.insertSelect(stage, fields.map(shapeOf), scratch);
  }

  private async insertSelect(from: TableRef, selected: Shape[], to: TableRef): Promise<void> {
    const insert = `INSERT INTO ${quoteTable(to)} (${columnList(this.columns)})`;
    for (const [index, condition] of this.partitions.groups(STAGED_TIME.name).entries()) {
      const parameters = new Parameters();
      const select = `SELECT ${columnList(selected)} FROM ${quoteTable(from)} WHERE ${condition(parameters)}`;
      await this.work.run(`select_${index}`, parameters.job(`${insert} ${select}`));
    }
  }

  /** Reads the file again. A row that was still in the streaming buffer goes to the partition of the file's instant. */
  private async *rows(notesPartitions: boolean): AsyncGenerator<Iterable<Row>> {
    const { partitions, plan, watcher } = this;
    const { hasPartitionTime, instant } = plan.copy.header;
    const newest = hasPartitionTime && partitions.startOf(BigInt(Date.parse(instant)) * 1000n);
    function* seen(rows: Iterable<Row>): Generator<Row> {
      for (const row of rows) {
        if (hasPartitionTime) row[row.length - 1] ??= newest;
        if (notesPartitions) partitions.see(row);
        yield row;
      }
    }
    for await (const batch of plan.copy.batches()) {
      watcher.signal?.throwIfAborted();
      yield seen(batch.rows());
    }
  }

  private async createScratch(name: string, definition: TableDefinition): Promise<TableRef> {
    const scratch = await this.work.createScratch(name, definition, this.plan.rowPolicies);
    await this.work.guard(scratch, this.plan.rowPolicies);
    return scratch;
  }

  private async isWhole(scratch: TableRef): Promise<boolean> {
    const { numRows, streamingBuffer } = await this.work.read(scratch);
    return Number(numRows) === this.plan.copy.rows && !streamingBuffer;
  }
}
