// Avro and Parquet files name their own columns.
import { CloudError, InputError, messageOf } from "@bqbm/core";
import type { Reading, ReadRequest, SourceFile } from "./text.ts";
import { findColumn, scaleOf } from "./types.ts";

type FileColumn = { name: string; scale?: number; hasNanoseconds?: boolean };

async function parquetColumns({ size, read }: SourceFile): Promise<FileColumn[]> {
  const { parquetMetadataAsync, parquetSchema } = await import("hyparquet");
  const slice = async (start: number, end = size): Promise<ArrayBuffer> =>
    new Uint8Array(await read(start, end - start)).buffer;
  const metadata = await parquetMetadataAsync({ byteLength: size, slice }, { initialFetchSize: 64 * 1024 });
  return parquetSchema(metadata).children.map(({ element }) => ({
    ...element,
    hasNanoseconds: element.type === "INT96" || Object.values(element.logical_type ?? {}).includes("NANOS"),
  }));
}

async function avroColumns(source: SourceFile): Promise<FileColumn[]> {
  const { default: avsc } = await import("avsc");
  const header = avsc.Type.forSchema({ type: "map", values: "bytes" });
  const { value } = header.decode(await source.read(0, 4 * 1024 * 1024), "Obj1".length);
  const { fields } = JSON.parse(String(value["avro.schema"])) as { fields: { name: string; type: FileColumn }[] };
  return fields.map(({ name, type }) => ({ name, scale: [type].flat().find((branch) => branch.scale)?.scale }));
}

/** The job names the table's own columns: without them, BigQuery refuses an optional column for a REQUIRED one. */
export async function readBinary({ source, options, known = [] }: ReadRequest): Promise<Reading> {
  const [format, stated] = [options.get("sourceFormat"), options.get("schema.fields")];
  if (stated || format === "ORC") return { columns: () => stated, notes: [] };
  const found = await (format === "AVRO" ? avroColumns : parquetColumns)(source).catch((error: unknown) => {
    throw error instanceof CloudError ? error : new InputError(`The file is not ${format}: ${messageOf(error)}.`);
  });
  const held = found.flatMap(({ name, scale = 0 }) => {
    const column = findColumn(known, name);
    if (!column || scale <= scaleOf(column) || options.layerOf("decimalTargetTypes") !== "default") return column ?? [];
    const advice = "Widen the column or, to have them rounded, set configuration.load.decimalTargetTypes.";
    throw new InputError(`${name} has ${scale} decimals, which its ${column.type} column would round. ${advice}`);
  });
  const fine = found.filter((column) => column.hasNanoseconds).map(({ name }) => name);
  const notes = fine[0] ? [`BigQuery's times end at microseconds, and these may be finer: ${fine.join(", ")}.`] : [];
  // New columns are BigQuery's to add or to refuse.
  return {
    columns: () => (held.length === found.length ? known.filter((each) => held.includes(each)) : undefined),
    // BigQuery takes a job's columns from its last file, and leaves out what only the others have.
    names: found.map(({ name }) => name.toLowerCase()),
    notes,
  };
}
