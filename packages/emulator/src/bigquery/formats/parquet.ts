import { gunzipSync, gzipSync } from "node:zlib";
import { decompress as unzstd } from "fzstd";
import { parquetMetadata, parquetReadObjects, parquetSchema, type SchemaElement } from "hyparquet";
import { parquetWriteBuffer } from "hyparquet-writer";
import { floorDivide } from "../values/decimal.ts";
import { mapScalars } from "../values/rows.ts";
import type { Field } from "../values/schema.ts";
import { asIs, readRecords } from "./columns.ts";
import type { Encoder, FileContent, Format } from "./format.ts";
import { isGeoColumn, parquetColumn, parquetElements, parquetScalar } from "./parquet-schema.ts";

const EXACT_PARSERS = {
  timestampFromMilliseconds: (millis: bigint): bigint => millis * 1000n,
  timestampFromMicroseconds: asIs,
  timestampFromNanoseconds: (nanos: bigint): bigint => floorDivide(nanos, 1000n),
  dateFromDays: asIs,
  // The library's own decoder drops a leading U+FEFF.
  stringFromBytes: (bytes: Uint8Array | undefined): string | undefined => bytes && Buffer.from(bytes).toString(),
  jsonFromBytes: (bytes: Uint8Array): string => Buffer.from(bytes).toString(),
};

export const parquet: Format = {
  compressions: ["NONE", "SNAPPY", "GZIP"],
  selfDescribing: true,

  writer(fields, { compression, quirks }): Encoder {
    const geoColumns = fields.filter(isGeoColumn);
    const scalar = (field: Field): ReturnType<typeof parquetScalar> =>
      parquetScalar(field, geoColumns.includes(field), quirks);
    const schema = [
      { name: "schema", num_children: fields.length },
      ...fields.flatMap((field) => parquetElements(field, scalar)),
    ];
    return (rows) => {
      const records = rows.map((row) => mapScalars(fields, row, (value, field) => scalar(field).encode(value)));
      const file = parquetWriteBuffer({
        schema,
        // PLAIN, because a dictionary would merge 0 and -0.
        columnData: fields.map(({ name }) => ({
          name,
          data: records.map((record) => record[name]),
          encoding: "PLAIN",
        })),
        codec: compression === "NONE" ? "UNCOMPRESSED" : (compression as "SNAPPY" | "GZIP"),
        compressors: { GZIP: (bytes) => gzipSync(bytes) },
        statistics: false,
        kvMetadata: geoColumns.length > 0 ? [{ key: "geo", value: geoMetadata(geoColumns) }] : undefined,
      });
      return Buffer.from(file);
    };
  },

  async read(bytes, _fields, options): Promise<FileContent> {
    const file = new Uint8Array(bytes).buffer;
    const metadata = parquetMetadata(file);
    const columns = parquetSchema(metadata).children.map((child) => parquetColumn(child, options));
    const records = await parquetReadObjects({
      file,
      metadata: { ...metadata, schema: metadata.schema.map(withoutDecimal) },
      utf8: false,
      parsers: EXACT_PARSERS,
      compressors: { GZIP: (page) => new Uint8Array(gunzipSync(page)), ZSTD: (page) => unzstd(page) },
    });
    return readRecords(columns, records, options.schema?.fields);
  },
};

/** hyparquet would turn a decimal into a float; without its annotation it comes as stored. */
function withoutDecimal(element: SchemaElement): SchemaElement {
  return element.converted_type === "DECIMAL"
    ? { ...element, converted_type: undefined, logical_type: undefined }
    : element;
}

function geoMetadata(columns: Field[]): string {
  const column = { encoding: "WKB", geometry_types: [], edges: "spherical" };
  return JSON.stringify({
    version: "1.0.0",
    primary_column: columns[0]?.name,
    columns: Object.fromEntries(columns.map(({ name }) => [name, column])),
  });
}
