// Avro and Parquet files name their own columns.
import { allColumns, apiType, type Column, InputError, isForeseen, messageOf } from "@bqbm/core";
import type { SchemaElement, SchemaTree } from "hyparquet";
import type { LoadValues } from "./options.ts";
import type { Reading, ReadRequest } from "./text.ts";
import { findColumn, scaleOf } from "./types.ts";

const NANOSECONDS = { type: "TIMESTAMP", unit: "NANOS", isAdjustedToUTC: true } as const;

const ORC_NOTE = "BigQuery cuts the times of an ORC file to microseconds, unchecked. Those in Parquet are checked.";

type FileColumn = { name: string; scale?: number };

/** A time that goes into a column of whole numbers keeps every digit. */
const isWholeNumber = (known: Column[], name: string): boolean =>
  known.some((column) => apiType(column) === "INTEGER" && column.name.toLowerCase() === name.toLowerCase());

const isInNanoseconds = ({ type, logical_type }: SchemaElement): boolean =>
  type === "INT96" || Object.values(logical_type ?? {}).includes("NANOS");
const hasNanoseconds = ({ element, children }: SchemaTree): boolean =>
  isInNanoseconds(element) || children.some(hasNanoseconds);

/** pandas and Spark store every time in nanoseconds, so only the values tell whether BigQuery would cut any. */
async function parquetColumns({ source: { size, read }, known = [] }: ReadRequest): Promise<FileColumn[]> {
  const { parquetMetadataAsync, parquetRead, parquetSchema } = await import("hyparquet");
  const { compressors } = await import("hyparquet-compressors");
  const slice = async (start: number, end = size): Promise<ArrayBuffer> =>
    new Uint8Array(await read(start, end - start)).buffer;
  const file = { byteLength: size, slice };
  const metadata = await parquetMetadataAsync(file, { initialFetchSize: 64 * 1024 });
  // The library hands over a time of day only if it passes for a timestamp.
  for (const element of metadata.schema.filter(isInNanoseconds)) element.logical_type = NANOSECONDS;
  const { children } = parquetSchema(metadata);
  for (const { element } of children.filter(hasNanoseconds)) {
    if (isWholeNumber(known, element.name)) continue;
    const timestampFromNanoseconds = (nanoseconds: bigint): void => {
      if (nanoseconds % 1000n === 0n) return;
      const advice = "Write it in microseconds or as text. To have it cut, set configuration.load.schema.fields.";
      throw new InputError(`${element.name} has a time with nanoseconds, which BigQuery would cut. ${advice}`);
    };
    const column = { file, metadata, compressors, columns: [element.name], parsers: { timestampFromNanoseconds } };
    let rowEnd = 0;
    for (const { num_rows } of metadata.row_groups) {
      const rowStart = rowEnd;
      rowEnd += Number(num_rows);
      await parquetRead({ ...column, rowStart, rowEnd });
    }
  }
  return children.map(({ element }) => element);
}

async function avroColumns({ source, options, known = [] }: ReadRequest): Promise<FileColumn[]> {
  const { default: avsc } = await import("avsc");
  const header = avsc.Type.forSchema({ type: "map", values: "bytes" });
  const { value } = header.decode(await source.read(0, 4 * 1024 * 1024), "Obj1".length);
  const { fields } = JSON.parse(String(value["avro.schema"])) as { fields: { name: string; type: FileColumn }[] };
  const mayBeCut = fields.some(
    ({ name, type }) => /timestamp-nanos"/.test(JSON.stringify(type)) && !isWholeNumber(known, name),
  );
  // Google's pages leave open whether such a time is cut or becomes a number.
  if (mayBeCut && options.get("useAvroLogicalTypes") === undefined) {
    const advice =
      "Write them in microseconds, or set configuration.load.useAvroLogicalTypes to false for whole numbers.";
    throw new InputError(`It has times in nanoseconds, which BigQuery may cut. ${advice}`);
  }
  return fields.map(({ name, type }) => ({ name, scale: [type].flat().find((branch) => branch.scale)?.scale }));
}

/** The job names the table's own columns: without them, BigQuery refuses an optional column for a REQUIRED one. */
export async function readBinary(request: ReadRequest): Promise<Reading> {
  const { options, known = [] } = request;
  const [format, stated] = [options.get("sourceFormat"), options.get("schema.fields")];
  if (format === "ORC") return { columns: () => stated, notes: [ORC_NOTE] };
  const own = format === "AVRO" ? "useAvroLogicalTypes" : "parquetOptions.enableListInference";
  const decimals = options.get("decimalTargetTypes");
  const settingsFor = (columns: Column[]): LoadValues => {
    // BigQuery takes the first that fits, which for a narrow decimal would be NUMERIC.
    const types = new Set(allColumns(columns).map(({ column }) => apiType(column)));
    const narrow = types.has("BIGNUMERIC") && !types.has("NUMERIC") ? [] : ["NUMERIC"];
    return { [own]: options.get(own) ?? true, decimalTargetTypes: decimals ?? [...narrow, "BIGNUMERIC", "STRING"] };
  };
  if (stated) return { columns: () => stated, settings: settingsFor(stated), notes: [] };
  const found = await (format === "AVRO" ? avroColumns : parquetColumns)(request).catch((error: unknown) => {
    if (isForeseen(error) || (error as Error).name === "AbortError") throw error;
    throw new InputError(`The file is not ${format}: ${messageOf(error)}. Write it again, or correct its extension.`);
  });
  const held = found.flatMap(({ name, scale = 0 }) => {
    const column = findColumn(known, name);
    if (!column || scale <= scaleOf(column) || decimals) return column ?? [];
    const advice = "Widen the column or, to have them rounded, set configuration.load.decimalTargetTypes.";
    throw new InputError(`${name} has ${scale} decimals, which its ${column.type} column would round. ${advice}`);
  });
  return {
    // New columns are BigQuery's to add or to refuse.
    columns: () => (held.length === found.length ? known.filter((each) => held.includes(each)) : undefined),
    // BigQuery takes a job's columns from its last file, and leaves out what only the others have.
    names: found.map(({ name }) => name.toLowerCase()),
    settings: settingsFor(held),
    notes: [],
  };
}
