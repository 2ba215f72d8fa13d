// The type mapping between BigQuery and Avro, out and back.
import { fromSignedBytes, fromUnscaled, toSignedBytes, toUnscaled } from "../values/decimal.ts";
import type { Field } from "../values/schema.ts";
import {
  dateToDays,
  daysToDate,
  microsToDatetime,
  microsToTime,
  microsToTimestamp,
  timestampToMicros,
  timeToMicros,
} from "../values/time.ts";
import { ValueError } from "../values/value-error.ts";
import { asIs, type Column, optional, recordColumn, repeated, scalarColumn } from "./columns.ts";
import { decimalTarget, exportedDecimal, type ReadOptions } from "./format.ts";

export type AvroSchema = string | AvroSchema[] | AvroNode;

interface AvroNode {
  type: AvroSchema;
  name?: string;
  fields?: { name: string; type: AvroSchema }[];
  items?: AvroSchema;
  values?: AvroSchema;
  logicalType?: string;
  sqlType?: string;
  precision?: number;
  scale?: number;
}

export function avroRecord(name: string, fields: Field[], logicalTypes: boolean): AvroNode {
  const typeOf = (field: Field, index: number): AvroSchema => {
    if (!/^[a-z_]\w*$/i.test(field.name)) throw new ValueError(`Field name "${field.name}" is not valid in Avro`);
    const type = field.fields
      ? avroRecord(`${name}_${index}`, field.fields, logicalTypes)
      : avroScalar(field, logicalTypes).schema;
    if (field.mode === "REPEATED") return { type: "array", items: type };
    return field.mode === "REQUIRED" ? type : ["null", type];
  };
  return {
    type: "record",
    name,
    fields: fields.map((field, index) => ({ name: field.name, type: typeOf(field, index) })),
  };
}

export function avroScalar(
  field: Field,
  logicalTypes: boolean,
): { schema: AvroSchema; encode: (value: string) => unknown } {
  const text = { schema: "string", encode: asIs };
  switch (field.type) {
    case "STRING":
    case "GEOGRAPHY":
      return text;
    case "JSON":
      return { schema: { type: "string", sqlType: "JSON" }, encode: asIs };
    case "BYTES":
      return { schema: "bytes", encode: (value) => Buffer.from(value, "base64") };
    case "INTEGER":
      return { schema: "long", encode: BigInt };
    case "FLOAT":
      return { schema: "double", encode: Number };
    case "BOOLEAN":
      return { schema: "boolean", encode: (value) => value === "true" };
    case "NUMERIC":
    case "BIGNUMERIC": {
      const { precision, scale, bytes } = exportedDecimal(field);
      return {
        schema: { type: "bytes", logicalType: "decimal", precision, scale },
        encode: (value) => toSignedBytes(toUnscaled(value, scale), bytes),
      };
    }
    case "TIMESTAMP":
      return { schema: { type: "long", logicalType: "timestamp-micros" }, encode: timestampToMicros };
    case "DATE":
      return logicalTypes ? { schema: { type: "int", logicalType: "date" }, encode: dateToDays } : text;
    case "TIME":
      return logicalTypes ? { schema: { type: "long", logicalType: "time-micros" }, encode: timeToMicros } : text;
    case "DATETIME":
      return logicalTypes ? { schema: { type: "string", logicalType: "datetime" }, encode: asIs } : text;
    default:
      throw new ValueError(`Type ${field.type} of field ${field.name} is not supported for Avro export`);
  }
}

export function avroColumn(
  name: string,
  schema: AvroSchema,
  options: ReadOptions,
  named = new Map<string, Column>(),
): Column {
  const nested = (childName: string, child: AvroSchema): Column => avroColumn(childName, child, options, named);
  if (Array.isArray(schema)) {
    const [branch, ...others] = schema.filter((type) => type !== "null");
    if (!branch || others.length > 0)
      throw new ValueError(`Field ${name}: only a union of null and one type is supported`);
    return optional(nested(name, branch));
  }
  const node = typeof schema === "string" ? { type: schema } : schema;
  if (node.items) return repeated(nested(name, node.items));
  if (node.values) {
    const entries = repeated(recordColumn(name, [nested("key", "string"), nested("value", node.values)]));
    return {
      ...entries,
      convert: (map: object) => entries.convert(Object.entries(map).map(([key, value]) => ({ key, value })) as never),
    };
  }
  const known = named.get(String(node.type).split(".").at(-1) ?? "");
  if (known) return { ...known, field: { ...known.field, name } };
  const column = node.fields
    ? recordColumn(
        name,
        node.fields.map((field) => nested(field.name, field.type)),
      )
    : (logicalColumn(name, node, options) ?? primitiveColumn(name, node));
  if (node.name) named.set(node.name.split(".").at(-1) ?? "", column);
  return column;
}

function logicalColumn(
  name: string,
  { logicalType, precision = 38, scale = 0 }: AvroNode,
  options: ReadOptions,
): Column | undefined {
  if (logicalType === "decimal") {
    const type = decimalTarget(precision, scale, options.decimalTargetTypes);
    return scalarColumn(name, type, (bytes: Buffer) => fromUnscaled(fromSignedBytes(bytes), scale));
  }
  if (!options.useAvroLogicalTypes || !logicalType) return undefined;
  if (logicalType === "date") return scalarColumn(name, "DATE", daysToDate);
  const [, kind, unit] = /^(.+)-(millis|micros)$/.exec(logicalType) ?? [];
  const micros = (value: bigint | number): bigint => BigInt(value) * (unit === "millis" ? 1000n : 1n);
  if (kind === "time") return scalarColumn(name, "TIME", (value: bigint) => microsToTime(micros(value)));
  if (kind === "timestamp") return scalarColumn(name, "TIMESTAMP", (value: bigint) => microsToTimestamp(micros(value)));
  if (kind === "local-timestamp")
    return scalarColumn(name, "DATETIME", (value: bigint) => microsToDatetime(micros(value)));
  return undefined;
}

function primitiveColumn(name: string, { type, sqlType }: AvroNode): Column {
  switch (type) {
    case "boolean":
      return scalarColumn(name, "BOOLEAN", asIs);
    case "int":
    case "long":
      return scalarColumn(name, "INTEGER", asIs);
    case "float":
    case "double":
      return scalarColumn(name, "FLOAT", asIs);
    case "bytes":
    case "fixed":
      return scalarColumn(name, "BYTES", asIs);
    case "enum":
    case "string":
      return scalarColumn(name, sqlType === "JSON" ? "JSON" : "STRING", asIs, "STRING", "JSON", "GEOGRAPHY");
    default:
      throw new ValueError(`Field ${name}: the Avro type ${JSON.stringify(type)} is not supported`);
  }
}
