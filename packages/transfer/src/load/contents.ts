// Sets the job's options that follow from what its files hold.
import { CloudError, type Column, digest, InputError, type TableDefinition, withoutUndefined } from "@bqbm/core";
import type { Cloud } from "@bqbm/gcp";
import { LRUCache } from "lru-cache";
import { readBinary } from "./binary.ts";
import { readCsv, TIDY_CSV } from "./csv.ts";
import { readJsonFile } from "./json.ts";
import type { JobOptions } from "./options.ts";
import { type Dropped, loadIdOf } from "./places.ts";
import { type Reading, SourceFile } from "./text.ts";
import { InferredType } from "./types.ts";

const LAYER = "file contents";
const CHECKED_UP_TO_BYTES = 64_000_000;
const SAMPLED_NOTE =
  "Of a file over 64 MB, only the first 256 KiB are checked. Below them, BigQuery may drop leading zeros, round " +
  "decimals, replace bytes that are not UTF-8 or load a second header. To have every value checked, set " +
  "configuration.labels.bqbm_check to all.";
const DEFAULTS: Record<string, Parameters<JobOptions["set"]>[1]> = {
  AVRO: { useAvroLogicalTypes: true, decimalTargetTypes: ["NUMERIC", "BIGNUMERIC", "STRING"] },
  PARQUET: { "parquetOptions.enableListInference": true, decimalTargetTypes: ["NUMERIC", "BIGNUMERIC", "STRING"] },
};

/** What one command has read, so that a new table suits all its files and a load need not repeat its plan's reading. */
export class Memory {
  readonly newTables = new InferredType();
  readonly readings = new LRUCache<string, Map<string, Reading>>({ max: 200 });
}

export interface ReadContext {
  cloud: Cloud;
  /** Stops the reading and the waiting, not the job. */
  signal?: AbortSignal;
  memory?: Memory;
  /** How much of one file there is time to read. */
  maxReadBytes?: number;
  /** The largest file whose every value is checked against known columns. */
  checkedUpToBytes?: number;
}

export interface FileContents {
  notes: string[];
  /** Only the start of a file was checked. */
  isSampled: boolean;
  /** What to load in place of each file's own bytes. */
  tidy?(file: Dropped): AsyncIterable<string>;
}

/** An empty file is left out of a set: Spark writes one for an empty partition. */
export const hasBytes = ({ facts }: Dropped): boolean => facts.size !== "0";

/** Naming a column's policy tag in a job takes the right to set it, and naming its data policy is refused. */
export function typeOnly({ name, type, mode, fields, maxLength, precision, scale, rangeElementType }: Column): Column {
  const limits = { maxLength, precision, scale, rangeElementType };
  return withoutUndefined({ name, type, mode, ...limits, fields: fields?.map(typeOnly) }) as Column;
}

function sourceOf(
  { cloud, signal, maxReadBytes = Infinity }: ReadContext,
  file: Dropped,
  encoding?: string,
): SourceFile {
  const read = async (start: number, length: number): Promise<Buffer> => {
    signal?.throwIfAborted();
    if (start > 0 && length > 1024 ** 2 && Number(file.facts.size) > maxReadBytes)
      throw new InputError(`It has to be read whole, and is over ${maxReadBytes} bytes. Load it with bqbm load.`);
    const bytes = await cloud.versions.readRange(file.bytesAt, start, length);
    if (bytes) return bytes;
    throw new CloudError(`${file.name} was replaced or moved while it was being read.`, "transient", 404, "moved");
  };
  return new SourceFile(Number(file.facts.size), read, encoding);
}

/** @throws InputError */
export async function readContents(
  context: ReadContext,
  all: Dropped[],
  options: JobOptions,
  { destination, existing, readsWhole }: { destination: string; existing?: TableDefinition; readsWhole: boolean },
): Promise<FileContents> {
  const { memory = new Memory(), checkedUpToBytes = CHECKED_UP_TO_BYTES } = context;
  const format = options.get("sourceFormat") ?? "";
  const encoding = format === "CSV" ? options.get("encoding") : undefined;
  const stated = options.get("schema.fields");
  const known = stated ?? (existing?.schema.fields.length ? existing.schema.fields : undefined);
  for (const [key, value] of Object.entries(DEFAULTS[format] ?? {})) {
    if (options.get(key as never) === undefined) options.set("default", { [key]: value });
  }
  const files = all.filter(hasBytes);
  if (files.length === 0) throw new InputError("The file is empty.");
  // BigQuery makes columns of a feature's properties.
  if (options.get("jsonExtension")) {
    options.set("default", { autodetect: !known });
    return { notes: [], isSampled: false };
  }

  const shape = known ? new InferredType() : memory.newTables.field(destination);
  const read = format === "CSV" ? readCsv : format === "NEWLINE_DELIMITED_JSON" ? readJsonFile : readBinary;
  const wholeUpToBytes = options.configuration().labels?.bqbm_check === "all" ? Infinity : checkedUpToBytes;
  const key = digest([files.map(loadIdOf), options.configuration(), known, readsWhole], 40);
  const remembered = memory.readings.get(key);
  const readings = remembered ?? new Map<string, Reading>();
  for (const file of remembered ? [] : files) {
    const source = sourceOf(context, file, encoding);
    const request = { source, options, known, shape, readsWhole: readsWhole || source.size <= wholeUpToBytes };
    const reading = await read(request).catch((error: unknown) => {
      throw error instanceof InputError && all.length > 1 ? new InputError(`${file.name}: ${error.message}`) : error;
    });
    readings.set(file.name, reading);
  }
  memory.readings.set(key, readings);
  const each = [...readings.values()];
  const [first] = each as [Reading];
  const columns = first.columns();
  const namesOf = (one: Reading): string[] => [...(one.names ?? one.columns()?.map(({ name }) => name) ?? [])];
  const odd = files.find(({ name }) => `${namesOf(readings.get(name) ?? first).sort()}` !== `${namesOf(first).sort()}`);
  if (odd) throw new InputError(`${files[0]?.name} and ${odd.name} have different columns. Make them alike.`);
  const layouts = new Set(each.map((one) => JSON.stringify([namesOf(one), one.settings, one.isGzip])));
  const untidy =
    each.find((one) => one.untidy)?.untidy ?? (first.tidy && layouts.size > 1 && "is unlike others of its set");
  const isSampled = each.some((one) => one.isSampled);
  if (untidy && isSampled) return readContents(context, all, options, { destination, existing, readsWhole: true });

  const layer = options.layerOf("schema.fields") ?? (known ? "existing table" : LAYER);
  if (columns)
    options.set(layer, { "schema.fields": known && !stated ? columns.map(typeOnly) : columns, autodetect: false });
  // Otherwise two stray quotes further down would join rows, where they now fail the job.
  const allowQuotedNewlines = options.get("allowQuotedNewlines") ?? each.some((one) => one.hasLineBreaks);
  const settings = first.settings ? { ...first.settings, allowQuotedNewlines } : {};
  const tidied = {
    ...(format === "CSV" && TIDY_CSV),
    ...(columns?.length === 1 && format === "CSV" && { ignoreUnknownValues: true }),
  };
  for (const [key, value] of Object.entries(untidy ? { ...tidied, encoding: "UTF-8" } : settings)) {
    if (options.get(key as never) !== value) options.set(LAYER, { [key]: value });
  }
  const notes = [...new Set(each.flatMap((one) => one.notes)), ...(isSampled ? [SAMPLED_NOTE] : [])];
  if (columns && !known) notes.push(`Its columns: ${columns.map(({ name, type }) => `${name} ${type}`).join(", ")}.`);
  for (const [name, { misfit }] of known ? [] : shape.fields) {
    if (misfit && columns?.some((column) => column.name === name && column.type === "STRING"))
      notes.push(`${name} is a STRING, to keep ${misfit} as it is written.`);
  }
  if (!untidy) return { notes, isSampled };
  const tidy = (file: Dropped): AsyncIterable<string> =>
    readings.get(file.name)?.tidy?.(sourceOf(context, file, encoding), columns ?? []) as AsyncIterable<string>;
  return { notes: [...notes, `It ${untidy}, so a tidied copy is loaded.`], isSampled, tidy };
}
