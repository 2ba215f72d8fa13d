// Sets the job's options that follow from what its files hold.
import { CloudError, digest, InputError, type TableDefinition, withoutGuards } from "@bqbm/core";
import type { Cloud } from "@bqbm/gcp";
import { LRUCache } from "lru-cache";
import { readBinary } from "./binary.ts";
import { readCsv, tidyOptions } from "./csv.ts";
import { readJsonFile } from "./json.ts";
import type { JobOptions } from "./options.ts";
import { type Dropped, hasBytes, loadIdOf } from "./places.ts";
import { type Reading, type ReadRequest, SourceFile } from "./text.ts";
import { InferredType } from "./types.ts";

const LAYER = "file contents";
const CHECKED_UP_TO_BYTES = 64_000_000;
const SAMPLED_NOTE =
  "Of a file over 64 MB, only a sample is checked. In the other rows, BigQuery may drop leading zeros, round " +
  "numbers or replace bytes that are not UTF-8. To have every value checked, set configuration.labels.bqbm_check to all.";
const TOO_LONG_ADVICE =
  "Use bqbm load. If it is CSV or JSON for a table that exists, setting configuration.labels.bqbm_check to sample may do.";

type FileReading = Reading & { isGzip: boolean; isSampled?: boolean };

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
  /** The largest file whose every value is checked against known columns. */
  checkedUpToBytes?: number;
}

export interface FileContents {
  notes: string[];
  isSampled: boolean;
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

/** A sample stands for its file only if nothing is wrong with it. Otherwise the whole file tells what, and where. */
async function readFile(request: ReadRequest, maySample: boolean): Promise<FileReading> {
  const { source, options } = request;
  const format = options.get("sourceFormat");
  const read = format === "CSV" ? readCsv : format === "NEWLINE_DELIMITED_JSON" ? readJsonFile : readBinary;
  try {
    const sampled = maySample && read !== readBinary && (await read({ ...request, source: await source.sample() }));
    const isEnough = sampled && (sampled.isSelfChecking || options.configuration().labels?.bqbm_check === "sample");
    if (isEnough && !sampled.untidy) return { ...sampled, isGzip: source.isGzip, isSampled: true };
  } catch (error) {
    if (error instanceof CloudError) throw error;
  }
  return { ...(await read(request)), isGzip: source.isGzip };
}

const namesOf = (reading: Reading): string[] => reading.names ?? reading.columns()?.map(({ name }) => name) ?? [];

/** @throws InputError */
export async function readContents(
  context: ReadContext,
  all: Dropped[],
  options: JobOptions,
  { destination, existing, readsWhole }: { destination: string; existing?: TableDefinition; readsWhole: boolean },
): Promise<FileContents> {
  const { memory = new Memory(), checkedUpToBytes = CHECKED_UP_TO_BYTES } = context;
  const isCsv = options.get("sourceFormat") === "CSV";
  const open = (file: Dropped): SourceFile => sourceOf(context, file, isCsv ? options.get("encoding") : undefined);
  const known = options.get("schema.fields") ?? (existing?.schema.fields.length ? existing.schema.fields : undefined);
  const files = all.filter(hasBytes);
  if (files.length === 0) throw new InputError("The file is empty.");
  // BigQuery makes columns of a feature's properties.
  if (options.get("jsonExtension")) {
    options.set("default", { autodetect: !known });
    return { notes: [], isSampled: false };
  }

  const shape = known ? new InferredType() : memory.newTables.field(destination);
  const maySample = !!known && !readsWhole && options.configuration().labels?.bqbm_check !== "all";
  const key = digest([files.map(loadIdOf), options.configuration(), known, readsWhole], 40);
  const readings = memory.readings.get(key) ?? [];
  for (const file of files.slice(readings.length)) {
    const source = open(file);
    try {
      readings.push(await readFile({ source, options, known, shape }, maySample && source.size > checkedUpToBytes));
    } catch (error) {
      throw error instanceof InputError && all.length > 1 ? new InputError(`${file.name}: ${error.message}`) : error;
    }
  }
  memory.readings.set(key, readings);
  const [first] = readings as [FileReading];
  const odd = files[readings.findIndex((one) => `${namesOf(one).toSorted()}` !== `${namesOf(first).toSorted()}`)];
  if (odd) throw new InputError(`${files[0]?.name} and ${odd.name} have different columns. Make them alike.`);
  const layouts = new Set(readings.map((one) => JSON.stringify([namesOf(one), one.settings, one.isGzip])));
  const untidy =
    readings.find((one) => one.untidy)?.untidy ?? (first.tidy && layouts.size > 1 && "is unlike others of its set");
  const isSampled = readings.some((one) => one.isSampled);
  if (isSampled && (untidy || first.infersTypes?.()))
    return readContents(context, all, options, { destination, existing, readsWhole: true });

  const columns = first.columns();
  const layer = options.layerOf("schema.fields") ?? (known ? "existing table" : LAYER);
  if (columns) options.set(layer, { "schema.fields": withoutGuards(columns), autodetect: false });
  // Otherwise two stray quotes further down would join rows, where they now fail the job.
  const allowQuotedNewlines = options.get("allowQuotedNewlines") ?? readings.some((one) => one.hasLineBreaks);
  options.set(LAYER, { ...first.settings, ...(isCsv && { allowQuotedNewlines }) });
  if (untidy) options.set(LAYER, { encoding: "UTF-8", ...(isCsv && tidyOptions(columns?.length)) });
  const notes = [...new Set(readings.flatMap((one) => one.notes)), ...(isSampled ? [SAMPLED_NOTE] : [])];
  if (columns && !known) notes.push(...shape.describe(columns));
  if (!untidy) return { notes, isSampled };
  const byName = new Map(files.map(({ name }, at) => [name, readings[at]]));
  const tidy = (file: Dropped): AsyncIterable<string> =>
    byName.get(file.name)?.tidy?.(open(file), columns ?? []) as AsyncIterable<string>;
  return { notes: [...notes, `It ${untidy}, so a tidied copy is loaded.`], isSampled, tidy };
}
