// Runs queries within a limit on the bytes that they are billed for.
import { randomBytes } from "node:crypto";
import { type Column, formatName, InputError, isPermanent, Refusal, tableDefinitionSchema } from "@bqbm/core";
import { JobFailed, type JobResource, JobsApi, resultRows } from "@bqbm/gcp";
import type { TableWork } from "@bqbm/table-writer";
import type { Version } from "./sql/version.ts";

const GIB = 2 ** 30;
const DEFAULT_MAX_GIB = 100;
/** BigQuery bills at least this for each table that a query reads. */
export const MIN_BILLED_BYTES = 10 * 2 ** 20;

export const maxBytesOf = (maxGib: number = DEFAULT_MAX_GIB): number => Math.floor(maxGib * GIB);

export const billedFor = (bytes: number): number => Math.max(bytes, MIN_BILLED_BYTES);

export class Meter {
  billedBytes = 0;

  constructor(
    private readonly work: TableWork,
    readonly maxBytes: number | undefined,
  ) {}

  /** A dry run, which is free. On a table with row access policies BigQuery hides the bytes, so all of them count. */
  async estimate(sql: string, ...read: Version[]): Promise<{ bytes: number; columns: Column[] }> {
    const { rest, options, tables } = this.work;
    const where = { project: options.jobProject ?? options.target.project, location: options.location };
    const { statistics } = await new JobsApi(rest).dryRun(where, { query: { query: sql, useLegacySql: false } });
    const guarded = await Promise.all(read.map(({ table }) => tables.hasRowPolicies(table)));
    const processed = guarded.includes(true)
      ? read.reduce((sum, { bytes }) => sum + bytes, 0)
      : Number(statistics?.totalBytesProcessed ?? statistics?.query?.totalBytesProcessed ?? 0);
    const columns = tableDefinitionSchema.parse({ schema: statistics?.query?.schema }).schema.fields;
    return { bytes: Math.max(processed, read.length * MIN_BILLED_BYTES), columns };
  }

  /** @throws Refusal when so many more bytes would pass the limit. */
  require(bytes: number): void {
    const total = this.billedBytes + bytes;
    if (this.maxBytes === undefined || total <= this.maxBytes) return;
    const needed = Math.ceil((total / GIB) * 100) / 100;
    throw new Refusal(
      "tooManyBytes",
      `That would be billed for up to ${needed} GiB, more than --max-gib allows. Narrow it with --where, or add --max-gib ${needed}.`,
    );
  }

  /** Runs a statement once for its step. BigQuery itself refuses it if it would pass what is left of the limit. */
  async run(step: string, sql: string): Promise<JobResource> {
    const left = this.maxBytes === undefined ? undefined : String(Math.max(this.maxBytes - this.billedBytes, 1));
    try {
      const job = await this.work.run(step, { query: { query: sql, useLegacySql: false, maximumBytesBilled: left } });
      this.billedBytes += Number(job.statistics?.query?.totalBytesBilled ?? 0);
      return job;
    } catch (error) {
      if (!(error instanceof JobFailed && error.reason === "bytesBilledLimitExceeded")) throw error;
      throw new Refusal("tooManyBytes", `${error.failure.message} Run it again with a higher --max-gib.`);
    }
  }

  async rows(sql: string): Promise<(string | null)[][]> {
    return resultRows(this.work.rest, await this.run(`read_${randomBytes(6).toString("hex")}`, sql));
  }
}

export const isInvalidQuery = (error: unknown): error is Refusal =>
  isPermanent(error) && error.reason === "invalidQuery";

/** Tells a mistake in users' SQL in BigQuery's words, with the columns that there are. */
export async function explained<T>(
  query: Promise<T>,
  option: string,
  { table, definition }: Pick<Version, "table" | "definition">,
): Promise<T> {
  try {
    return await query;
  } catch (error) {
    if (!isInvalidQuery(error)) throw error;
    const message =
      error instanceof JobFailed ? error.failure.message : error.message.replace(/^Could not [^:]*: /, "");
    const columns = definition.schema.fields.map(({ name }) => name).join(", ");
    // The position is one in our statement, which the user has not seen.
    const said = message.replace(/ (at )?\[(at )?\d+:\d+\]/, "").replace("?.", "?");
    throw new InputError(`BigQuery refuses ${option}: ${said} The columns of ${formatName(table)} are: ${columns}.`);
  }
}
