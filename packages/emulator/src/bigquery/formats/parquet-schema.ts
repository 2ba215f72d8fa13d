// The type mapping between BigQuery and Parquet, out and back.
import type { SchemaElement, SchemaTree } from "hyparquet";
import { geojsonToWkb } from "hyparquet-writer";
import wkx from "wkx";
import type { Quirks } from "../quirks.ts";
import { fromSignedBytes, fromUnscaled, toUnscaled } from "../values/decimal.ts";
import type { Field } from "../values/schema.ts";
import {
  dateToDays,
  datetimeToMicros,
  daysToDate,
  microsToDatetime,
  microsToTime,
  timestampToMicros,
  timeToMicros,
} from "../values/time.ts";
import { ValueError } from "../values/value-error.ts";
import { asIs, type Column, optional, recordColumn, repeated, scalarColumn } from "./columns.ts";
import { decimalTarget, exportedDecimal, type ReadOptions } from "./format.ts";

interface Scalar {
  element: Omit<SchemaElement, "name">;
  encode: (value: string) => unknown;
}

/** GeoParquet covers top-level columns only; any other GEOGRAPHY is written as WKT. */
export function isGeoColumn(field: Field): boolean {
  return field.type === "GEOGRAPHY" && field.mode !== "REPEATED";
}

export function parquetElements(field: Field, scalar: (field: Field) => Scalar): SchemaElement[] {
  const value = (name: string, repetition_type: "REQUIRED" | "OPTIONAL"): SchemaElement[] =>
    field.fields
      ? [
          { name, repetition_type, num_children: field.fields.length },
          ...field.fields.flatMap((child) => parquetElements(child, scalar)),
        ]
      : [{ name, repetition_type, ...scalar(field).element }];
  if (field.mode !== "REPEATED") return value(field.name, field.mode === "REQUIRED" ? "REQUIRED" : "OPTIONAL");
  return [
    { name: field.name, repetition_type: "REQUIRED", converted_type: "LIST", num_children: 1 },
    { name: "list", repetition_type: "REPEATED", num_children: 1 },
    ...value("element", "REQUIRED"),
  ];
}

export function parquetScalar(field: Field, isGeo: boolean, quirks: Quirks): Scalar {
  if (isGeo)
    return {
      element: { type: "BYTE_ARRAY" },
      encode: (value) => geojsonToWkb(wkx.Geometry.parse(value.replaceAll(", ", ",")).toGeoJSON() as never),
    };
  const micros = (type: "TIME" | "TIMESTAMP", isAdjustedToUTC: boolean): Scalar["element"] => ({
    type: "INT64",
    logical_type: { type, isAdjustedToUTC, unit: "MICROS" },
  });
  switch (field.type) {
    case "STRING":
    case "JSON":
    case "GEOGRAPHY":
      return { element: { type: "BYTE_ARRAY", converted_type: "UTF8" }, encode: asIs };
    case "BYTES":
      return { element: { type: "BYTE_ARRAY" }, encode: (value) => Buffer.from(value, "base64") };
    case "INTEGER":
      return { element: { type: "INT64" }, encode: BigInt };
    case "FLOAT":
      return quirks.parquetKeepsDoubles
        ? { element: { type: "DOUBLE" }, encode: Number }
        : { element: { type: "FLOAT" }, encode: (value) => Math.fround(Number(value)) };
    case "BOOLEAN":
      return { element: { type: "BOOLEAN" }, encode: (value) => value === "true" };
    case "NUMERIC":
    case "BIGNUMERIC": {
      const { precision, scale, bytes } = exportedDecimal(field);
      return {
        element: { type: "FIXED_LEN_BYTE_ARRAY", type_length: bytes, converted_type: "DECIMAL", precision, scale },
        encode: (value) => toUnscaled(value, scale),
      };
    }
    case "DATE":
      return { element: { type: "INT32", converted_type: "DATE" }, encode: dateToDays };
    case "TIME":
      return { element: micros("TIME", false), encode: timeToMicros };
    case "TIMESTAMP":
      return { element: micros("TIMESTAMP", true), encode: timestampToMicros };
    case "DATETIME":
      return { element: micros("TIMESTAMP", false), encode: datetimeToMicros };
    default:
      throw new ValueError(`Type ${field.type} of field ${field.name} is not supported for Parquet export`);
  }
}

export function parquetColumn({ element, children }: SchemaTree, options: ReadOptions): Column {
  const columns = children.map((child) => parquetColumn(child, options));
  let column = columns.length > 0 ? recordColumn(element.name, columns) : leafColumn(element, options);
  const item = columns[0]?.children?.length === 1 ? columns[0].children[0] : undefined;
  // hyparquet takes the wrappers off a list, whereas BigQuery keeps them unless told otherwise.
  if (item && (element.converted_type === "LIST" || element.logical_type?.type === "LIST")) {
    if (options.parquetOptions?.enableListInference)
      return repeated({ ...item, field: { ...item.field, name: element.name } });
    const { convert } = column;
    const wrap = (items: unknown[]): object => ({
      [columns[0]?.field.name ?? ""]: Array.from(items, (value) => ({ [item.field.name]: value })),
    });
    column = { ...column, convert: (items: unknown[]) => convert(wrap(items) as never) };
  }
  if (element.converted_type === "MAP")
    throw new ValueError(`Field ${element.name}: the emulator does not read Parquet maps`);
  if (element.repetition_type === "REPEATED") return repeated(column);
  return element.repetition_type === "OPTIONAL" ? optional(column) : column;
}

function leafColumn(element: SchemaElement, { decimalTargetTypes, quirks }: ReadOptions): Column {
  const { name, type, precision = 38, scale = 0, logical_type: logical } = element;
  const annotation = logical?.type ?? element.converted_type ?? "";
  if (annotation === "DECIMAL") {
    return scalarColumn(
      name,
      decimalTarget(precision, scale, decimalTargetTypes),
      (value: Uint8Array | bigint | number) =>
        fromUnscaled(value instanceof Uint8Array ? fromSignedBytes(value) : BigInt(value), scale),
    );
  }
  if (annotation === "DATE") return scalarColumn(name, "DATE", daysToDate);
  if (annotation.startsWith("TIMESTAMP") || type === "INT96")
    return scalarColumn(name, "TIMESTAMP", microsToDatetime, "DATETIME");
  if (annotation.startsWith("TIME")) {
    const divisor = logical?.type === "TIME" && logical.unit === "NANOS" ? 1000n : 1n;
    return scalarColumn(name, "TIME", (value: bigint | number) =>
      microsToTime(typeof value === "number" ? BigInt(value) * 1000n : value / divisor),
    );
  }
  if (annotation === "GEOGRAPHY" || annotation === "GEOMETRY") return scalarColumn(name, "GEOGRAPHY", JSON.stringify);
  if (["STRING", "UTF8", "JSON", "UUID"].includes(annotation)) {
    return scalarColumn(name, "STRING", asIs, "GEOGRAPHY", quirks.parquetLoadsJson ? "JSON" : "STRING");
  }
  if (type === "BOOLEAN") return scalarColumn(name, "BOOLEAN", asIs);
  if (type === "INT32" || type === "INT64") return scalarColumn(name, "INTEGER", asIs);
  return scalarColumn(name, type === "FLOAT" || type === "DOUBLE" ? "FLOAT" : "BYTES", asIs);
}
