// Sets the job's options that follow from what its files hold.
import { CloudError, digest, InputError, type TableDefinition, withoutGuards } from "@bqbm/core";
import type { Cloud, RowCheck } from "@bqbm/gcp";
import { LRUCache } from "lru-cache";
import { readBinary } from "./binary.ts";
import { readCsv, tidyOptions } from "./csv.ts";
import { readJsonFile } from "./json.ts";
import type { JobOptions } from "./options.ts";
import { type Dropped, hasBytes, loadIdOf } from "./places.ts";
import { type Reading, SourceFile } from "./text.ts";
import { InferredType } from "./types.ts";

const LAYER = "file contents";
/** A query takes a few seconds, and is billed for 10 MB at least. Reading this much takes no longer. */
const READ_UP_TO_BYTES = 10_000_000;
const CHECK_NOTE =
  "Of a large file, only the start is read here. Before the load, a query checks the rest, and is billed for reading " +
  "the whole file. If it finds a doubtful row, the file is read whole, and may yet be tidied or fail.";
const TOO_LONG_ADVICE = "Use bqbm load, which has no such limit, or split the file.";

type FileReading = Reading & { isGzip: boolean };

/** What one command has read, so that a new table suits all its files and a load need not repeat its plan's reading. */
export class Memory {
  readonly newTables = new InferredType();
  readonly readings = new LRUCache<string, FileReading[]>({ max: 200 });
}

export interface ReadContext {
  cloud: Cloud;
  /** Stops the reading and the waiting, not the job. */
  signal?: AbortSignal;
  memory?: Memory;
  /** How much of one file there is time to read. */
  maxReadBytes?: number;
  /** The largest file that is read whole where a query could check it. */
  readUpToBytes?: number;
}

export const readingWhole = <T extends ReadContext>(context: T): T => ({ ...context, readUpToBytes: Infinity });

export interface FileContents {
  notes: string[];
  /** For each file of which only the start was read, by its name, what a query must look for in the rest. */
  checks: Record<string, RowCheck | undefined>;
  /** What to load in place of each file's own bytes. */
  tidy?(file: Dropped): AsyncIterable<string>;
}

function sourceOf(
  { cloud, signal, maxReadBytes = Infinity }: ReadContext,
  file: Dropped,
  encoding?: string,
): SourceFile {
  let total = 0;
  const read = async (start: number, length: number): Promise<Buffer> => {
    signal?.throwIfAborted();
    if (total > maxReadBytes) throw new InputError(`Over ${maxReadBytes} bytes of it must be read. ${TOO_LONG_ADVICE}`);
    total += length;
    const bytes = await cloud.versions.readRange(file.bytesAt, start, length);
    if (bytes) return bytes;
    throw new CloudError(`${file.name} was replaced or moved while it was being read.`, "transient", 404, "moved");
  };
  return new SourceFile(Number(file.facts.size), read, encoding);
}

const namesOf = (reading: Reading): string[] => reading.names ?? reading.columns()?.map(({ name }) => name) ?? [];

/** @throws InputError */
export async function readContents(
  context: ReadContext,
  all: Dropped[],
  options: JobOptions,
  destination: string,
  existing?: TableDefinition,
): Promise<FileContents> {
  const { memory = new Memory(), readUpToBytes = READ_UP_TO_BYTES } = context;
  const format = options.get("sourceFormat");
  const isCsv = format === "CSV";
  const read = isCsv ? readCsv : format === "NEWLINE_DELIMITED_JSON" ? readJsonFile : readBinary;
  const open = (file: Dropped): SourceFile => sourceOf(context, file, isCsv ? options.get("encoding") : undefined);
  const known = options.get("schema.fields") ?? (existing?.schema.fields.length ? existing.schema.fields : undefined);
  const files = all.filter(hasBytes);
  if (files.length === 0) throw new InputError("The file is empty.");
  // BigQuery makes columns of a feature's properties.
  if (options.get("jsonExtension")) {
    options.set("default", { autodetect: !known });
    return { notes: [], checks: {} };
  }

  const shape = known ? new InferredType() : memory.newTables.field(destination);
  const key = digest([files.map(loadIdOf), options.configuration(), known, readUpToBytes], 40);
  const readings = memory.readings.get(key) ?? [];
  for (const file of files.slice(readings.length)) {
    const source = open(file);
    try {
      const mayStop = !!known && source.size > readUpToBytes;
      readings.push({ ...(await read({ source, options, known, shape, mayStop })), isGzip: source.isGzip });
    } catch (error) {
      throw error instanceof InputError && all.length > 1 ? new InputError(`${file.name}: ${error.message}`) : error;
    }
  }
  memory.readings.set(key, readings);
  const [first] = readings as [FileReading];
  const odd = files[readings.findIndex((one) => `${namesOf(one).toSorted()}` !== `${namesOf(first).toSorted()}`)];
  if (odd) throw new InputError(`${files[0]?.name} and ${odd.name} have different columns. Make them alike.`);
  const layouts = new Set(readings.map((one) => JSON.stringify([namesOf(one), one.settings, one.isGzip])));
  const isUntidy = readings.some((one) => one.isUntidy) || (!!first.tidy && layouts.size > 1);
  const isChecked = readings.some((one) => one.check);
  // The query would check the file, and not its tidied copy.
  if (isChecked && isUntidy) return readContents(readingWhole(context), all, options, destination, existing);
  const checks = Object.fromEntries(files.map(({ name }, at) => [name, readings[at]?.check]));

  const columns = first.columns();
  const layer = options.layerOf("schema.fields") ?? (known ? "existing table" : LAYER);
  if (columns) options.set(layer, { "schema.fields": withoutGuards(columns), autodetect: false });
  // Without it, BigQuery reads a file in parallel.
  const allowQuotedNewlines = options.get("allowQuotedNewlines") ?? readings.some((one) => one.hasLineBreaks);
  options.set(LAYER, { ...first.settings, ...(isCsv && { allowQuotedNewlines }) });
  if (isUntidy) options.set(LAYER, { encoding: "UTF-8", ...(isCsv && tidyOptions(columns?.length)) });
  const notes = [...new Set(readings.flatMap((one) => one.notes)), ...(isChecked ? [CHECK_NOTE] : [])];
  if (columns && !known) notes.push(...shape.describe(columns));
  if (!isUntidy) return { notes, checks };
  const tidy = (file: Dropped): AsyncIterable<string> =>
    readings[files.findIndex(({ name }) => name === file.name)]?.tidy?.(
      open(file),
      columns ?? [],
    ) as AsyncIterable<string>;
  return { notes: [...notes, "BigQuery would misread it as it is written, so a tidied copy is loaded."], checks, tidy };
}
