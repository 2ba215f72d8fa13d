// Avro and Parquet files name their own columns.
import { CloudError, InputError, messageOf } from "@bqbm/core";
import type { Reading, ReadRequest, Source } from "./text.ts";

async function parquetNames({ size, read }: Source): Promise<string[]> {
  const { parquetMetadataAsync, parquetSchema } = await import("hyparquet");
  const slice = async (start: number, end = size): Promise<ArrayBuffer> =>
    new Uint8Array(await read(start, end - start)).buffer;
  const metadata = await parquetMetadataAsync({ byteLength: size, slice }, { initialFetchSize: 64 * 1024 });
  return parquetSchema(metadata).children.map(({ element }) => element.name);
}

async function avroNames(source: Source): Promise<string[]> {
  const { default: avsc } = await import("avsc");
  const header = avsc.Type.forSchema({ type: "map", values: "bytes" });
  const { value } = header.decode(await source.read(0, 4 * 1024 * 1024), "Obj1".length);
  return JSON.parse(String(value["avro.schema"])).fields.map(({ name }: { name: string }) => name);
}

/** The job names the table's own columns: without them, BigQuery refuses an optional column for a REQUIRED one. */
export async function readBinary({ source, options, known }: ReadRequest): Promise<Reading> {
  const format = options.get("sourceFormat");
  if (!known || options.get("schema.fields") || format === "ORC")
    return { columns: () => options.get("schema.fields"), notes: [] };
  const names = await (format === "AVRO" ? avroNames : parquetNames)(source).catch((error: unknown) => {
    throw error instanceof CloudError ? error : new InputError(`The file is not ${format}: ${messageOf(error)}.`);
  });
  const held = known.filter(({ name }) => names.some((each) => each.toLowerCase() === name.toLowerCase()));
  // New columns are BigQuery's to add or to refuse.
  return { columns: () => (held.length === names.length ? held : undefined), notes: [] };
}
