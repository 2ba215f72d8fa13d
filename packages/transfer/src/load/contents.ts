// Sets the job's options that follow from what its files hold.
import { CloudError, type Column, digest, type GcsPath, InputError, withoutGuards } from "@bqbm/core";
import type { Cloud, RowCheck } from "@bqbm/gcp";
import { LRUCache } from "lru-cache";
import { readBinary } from "./binary.ts";
import { readCsv } from "./csv.ts";
import { readJsonFile } from "./json.ts";
import { SHARD } from "./naming.ts";
import type { JobOptions } from "./options.ts";
import { type Dropped, hasBytes, loadIdOf, placesOf } from "./places.ts";
import { EMPTY, type Reading, SourceFile } from "./text.ts";
import { InferredType } from "./types.ts";

const LAYER = "file contents";
/** A query takes a few seconds, and is billed for 10 MB at least. Reading this much takes no longer. */
const READ_UP_TO_BYTES = 10_000_000;
const CHECK_NOTE =
  "Of a large file, only the start is read here. Before the load, a query checks the rest, and is billed for reading " +
  "the whole file. If it finds a doubtful row, the file is read whole, and may yet be tidied or fail.";
const TIDY_DIALECT = { fieldDelimiter: ",", quote: '"', skipLeadingRows: 0 };
const TOO_LONG_ADVICE = "Use bqbm load, which has no such limit, or split the file.";

/** What one command has read, so that a new table suits all its files and a load need not repeat its plan's reading. */
export class Memory {
  readonly newTables = new InferredType();
  readonly readings = new LRUCache<string, Reading[]>({ max: 200 });
}

export interface ReadContext {
  cloud: Cloud;
  /** Stops the reading and the waiting, not the job. */
  signal?: AbortSignal;
  memory?: Memory;
  /** How much of one file there is time to read, once it is unzipped. */
  maxReadBytes?: number;
  /** The largest file that is read whole where a query could check it. */
  readUpToBytes?: number;
}

export interface FileContents {
  notes: string[];
  /** For each file of which only the start was read, by its name, what a query must look for in the rest. */
  checks: Record<string, RowCheck | undefined>;
  /** Writes the copy to load in place of a file's own bytes. */
  tidy?(file: Dropped): Promise<GcsPath>;
}

function sourceOf(context: ReadContext, file: Dropped, encoding?: string): SourceFile {
  const { cloud, signal, maxReadBytes = Infinity } = context;
  let total = 0;
  const spend = (length: number): void => {
    signal?.throwIfAborted();
    if (total > maxReadBytes) throw new InputError(`Over ${maxReadBytes} bytes of it must be read. ${TOO_LONG_ADVICE}`);
    total += length;
  };
  const read = async (start: number, length: number): Promise<Buffer> => {
    spend(length);
    const bytes = await cloud.versions.readRange(file.bytesAt, start, length);
    if (bytes) return bytes;
    throw new CloudError(`${file.name} was replaced or moved while it was being read.`, "transient", 404, "moved");
  };
  return new SourceFile(Number(file.facts.size), read, encoding, spend);
}

/** @throws InputError */
export async function readContents(
  context: ReadContext,
  all: Dropped[],
  options: JobOptions,
  table: string,
  existing: Column[] = [],
): Promise<FileContents> {
  const { memory = new Memory(), readUpToBytes = READ_UP_TO_BYTES } = context;
  const format = options.get("sourceFormat");
  const isCsv = format === "CSV";
  const read = isCsv ? readCsv : format === "NEWLINE_DELIMITED_JSON" ? readJsonFile : readBinary;
  const encoding = isCsv ? options.get("encoding") : undefined;
  const known = options.get("schema.fields") ?? (existing.length ? existing : undefined);
  const files = all.filter(hasBytes);
  const isShard = SHARD.test(`${all[0]?.name}`) && !options.get("writeDisposition")?.includes("TRUNCATE");
  if (files.length === 0 && isShard) return { notes: ["It is an empty shard, and is only archived."], checks: {} };
  if (files.length === 0) throw new InputError(EMPTY);
  // BigQuery makes columns of a feature's properties.
  if (options.get("jsonExtension")) {
    options.set("default", { autodetect: !known });
    return { notes: [], checks: {} };
  }

  const shape = known ? new InferredType() : memory.newTables.field(digest(table, 40));
  const key = digest([files.map(loadIdOf), options.configuration(), known, readUpToBytes], 40);
  const readings = memory.readings.get(key) ?? [];
  for (const file of files.slice(readings.length)) {
    const source = sourceOf(context, file, encoding);
    try {
      const mayStop = !!known && source.size > readUpToBytes;
      readings.push({ ...(await read({ source, options, known, shape, mayStop })), isGzip: source.isGzip });
    } catch (error) {
      throw error instanceof InputError && all.length > 1 ? new InputError(`${file.name}: ${error.message}`) : error;
    }
  }
  memory.readings.set(key, readings);
  const [first] = readings as [Reading];
  const odd = files[readings.findIndex((one) => `${one.names?.toSorted()}` !== `${first.names?.toSorted()}`)];
  if (odd) throw new InputError(`${files[0]?.name} and ${odd.name} have different columns. Make them alike.`);
  const layouts = new Set(readings.map((one) => JSON.stringify([one.names, one.settings, one.isGzip])));
  const isUntidy = readings.some((one) => one.isUntidy) || (!!first.tidy && layouts.size > 1);
  const isChecked = readings.some((one) => one.check);
  // The query would check the file, and not its tidied copy.
  if (isChecked && isUntidy) return readContents({ ...context, readUpToBytes: Infinity }, all, options, table, known);
  const checks = Object.fromEntries(files.map(({ name }, at) => [name, readings[at]?.check]));

  const columns = first.columns();
  const layer = options.layerOf("schema.fields") ?? (known ? "existing table" : LAYER);
  if (columns) options.set(layer, { "schema.fields": withoutGuards(columns), autodetect: false });
  // With it, BigQuery cannot split a file, and takes none of over 4 GB.
  const allowQuotedNewlines = options.get("allowQuotedNewlines") ?? readings.some((one) => one.hasLineBreaks);
  options.set(LAYER, { ...first.settings, ...(isCsv && { allowQuotedNewlines }) });
  const notes = [...new Set(readings.flatMap((one) => one.notes)), ...(isChecked ? [CHECK_NOTE] : [])];
  if (columns && !known) notes.push(...shape.describe(columns));
  if (!isUntidy) return { notes, checks };
  // BigQuery skips an empty line, so in a tidied copy a lone NULL gets a second cell, which the job ignores.
  const ignoreUnknownValues = columns?.length === 1 || undefined;
  options.set(LAYER, { encoding: "UTF-8", ...(isCsv && { ...TIDY_DIALECT, ignoreUnknownValues }) });
  const tidy = async (file: Dropped): Promise<GcsPath> => {
    const { tidy: rowsOf } = readings[files.findIndex(({ name }) => name === file.name)] as Required<Reading>;
    // An earlier try may have left a copy that was read with other options.
    const place = { bucket: file.bucket, path: placesOf(file).tidied.path + digest([key, columns], 8) };
    await context.cloud.versions.writeText(place, () => rowsOf(sourceOf(context, file, encoding), columns ?? []));
    return place;
  };
  return { notes: [...notes, "BigQuery would misread it as it is written, so a tidied copy is loaded."], checks, tidy };
}
