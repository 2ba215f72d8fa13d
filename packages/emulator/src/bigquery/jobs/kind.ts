import { z } from "zod";
import type { Storage } from "../../storage/storage.ts";
import { datasetName } from "../datasets.ts";
import type { TableRef } from "../definition.ts";
import { bigQueryError } from "../errors.ts";
import type { Engine } from "../sql/engine.ts";
import { type TableState, tableName } from "../tables.ts";
import type { Warehouse } from "../warehouse.ts";

export interface JobContext {
  warehouse: Warehouse;
  storage: Storage;
  sql: Engine;
  caller: string;
  projectId: string;
  location: string;
  isDryRun: boolean;
  /** Fills in a part of the job's configuration that the caller left to BigQuery. */
  amend(settings: object): void;
  /** The file that came with jobs.insert. */
  upload?: Buffer;
}

export interface InputFile {
  name: string;
  data: Buffer;
}

/** A job that has read its input and changed nothing yet. */
export interface Work {
  /** The entry for this kind in the `statistics` of a dry run. */
  estimate?: object;
  /** Takes effect at once, and returns the entry for this kind in `statistics`. Throws if the job fails. */
  finish(): object;
  /** Leaves behind what a failed job of this kind would. */
  abandon?(): void;
}

interface JobPlan {
  /** The table whose dataset decides where the job runs, if there is one. */
  anchor?: TableRef;
  /** For a kind that has to look for its anchor. What it throws is the answer to jobs.insert. */
  findAnchor?(context: Pick<JobContext, "sql" | "projectId">): Promise<TableRef | undefined>;
  /** Except for a query, reads the sources before its first `await`, so that they are all of one instant. */
  start(context: JobContext): Work | Promise<Work>;
}

/** Checks its part of `configuration`; what it throws is the answer to jobs.insert. */
export type JobKind = (configuration: unknown) => JobPlan;

export const tableRefSchema = z.object({ projectId: z.string(), datasetId: z.string(), tableId: z.string() });

export const createDispositionSchema = z.enum(["CREATE_IF_NEEDED", "CREATE_NEVER"]).default("CREATE_IF_NEEDED");

export function requireLocation({ datasets }: Warehouse, ref: TableRef, location: string): void {
  if (datasets.get(ref).properties.location !== location) {
    throw bigQueryError("notFound", `Not found: Dataset ${datasetName(ref)} was not found in location ${location}`);
  }
}

/** The table that a job writes to, or undefined if the job is to create it. */
export function findDestination(
  { tables }: Warehouse,
  ref: TableRef,
  createDisposition: string,
): TableState | undefined {
  return createDisposition === "CREATE_NEVER" ? tables.get(ref) : tables.find(ref);
}

/** WRITE_EMPTY. */
export function requireEmpty(ref: TableRef, { partitions, buffer }: TableState, partition: string | undefined): void {
  if (partition ? partitions.has(partition) : partitions.size > 0 || buffer) {
    throw bigQueryError("duplicate", `Already Exists: Table ${tableName(ref)}`);
  }
}

/** Repeated slashes collapse. */
export function parseUri(uri: string): { bucket: string; prefix: string; suffix?: string } {
  const [, bucket, prefix = "", suffix] = /^gs:\/([^/*]+)\/([^*]*)(?:\*([^*]*))?$/.exec(uri.replace(/\/+/g, "/")) ?? [];
  if (!bucket || (!prefix && suffix === undefined)) {
    throw bigQueryError("invalid", `Invalid URI ${uri}: expected gs://bucket/name with at most one wildcard.`);
  }
  return { bucket, prefix, suffix };
}

export function requireObjects(storage: Storage, uri: string): InputFile[] {
  const objects = matchObjects(storage, uri);
  if (objects.length === 0) throw bigQueryError("notFound", `Not found: URI ${uri}`);
  return objects;
}

/** The objects that a URI with at most one wildcard names. */
export function matchObjects(storage: Storage, uri: string): InputFile[] {
  const { bucket, prefix, suffix } = parseUri(uri);
  return (storage.findBucket(bucket) ? storage.listObjects(bucket, prefix) : [])
    .filter(({ name }) => (suffix === undefined ? name === prefix : name.slice(prefix.length).endsWith(suffix)))
    .map(({ name, data }) => ({ name: `gs://${bucket}/${name}`, data }));
}
