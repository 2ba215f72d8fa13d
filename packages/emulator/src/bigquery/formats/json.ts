import { LosslessNumber, stringify } from "lossless-json";
import { mapScalars, parseRow } from "../values/rows.ts";
import { isRecord, parseJson, parseScalar } from "../values/scalars.ts";
import type { Field } from "../values/schema.ts";
import { intervalFromIso, intervalToIso } from "../values/time.ts";
import { ValueError } from "../values/value-error.ts";
import { attempt, type Encoder, type FileContent, type Format } from "./format.ts";
import { decodeText, detectType, encodeText, exportedText, requireTextTypes, SAMPLE_ROWS } from "./text.ts";

export const json: Format = {
  compressions: ["NONE", "GZIP"],
  selfDescribing: false,

  writer(fields, options): Encoder {
    requireTextTypes(fields, options.quirks);
    const toLine = (row: object): string => {
      const record = mapScalars(fields, row, toJsonValue);
      return `${stringify(withoutNulls(fields, record))}\n`;
    };
    return (rows) => encodeText(rows.map(toLine).join(""), options);
  },

  read(bytes, given, { ignoreUnknownValues }): FileContent {
    const lines = decodeText(bytes, "utf8").split("\n");
    const records = lines.filter((line) => line.trim()).map((line) => attempt(() => parseJson(line)));
    const fields = given ?? detectFields(records.slice(0, SAMPLE_ROWS));
    const scalar = (field: Field, value: unknown): string => parseScalar(field, fromJsonValue(value, field));
    const rows = records.map((record) =>
      record instanceof ValueError ? record : attempt(() => parseRow(fields, record, { ignoreUnknownValues, scalar })),
    );
    return { fields, rows };
  },
};

function fromJsonValue(value: unknown, { type }: Field): unknown {
  // In a file, a JSON column holds the value itself, not its text.
  if (type === "JSON") return stringify(value);
  if (type === "INTERVAL") return intervalFromIso(String(value));
  // Google warns that an integer beyond 2^53 is corrupted unless it is a string.
  const isBareInteger = type === "INTEGER" && value instanceof LosslessNumber && /^-?\d{1,20}$/.test(value.value);
  return isBareInteger ? BigInt(Number(value.value)) : value;
}

function toJsonValue(value: string, field: Field): unknown {
  if (field.type === "BOOLEAN") return value === "true";
  if (field.type === "JSON") return parseJson(value);
  if (field.type === "INTERVAL") return intervalToIso(value);
  if (field.type === "FLOAT" && Number.isFinite(Number(value))) return new LosslessNumber(value);
  return exportedText(value, field);
}

/** An export leaves out the columns that are NULL. */
function withoutNulls(fields: Field[], value: unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => withoutNulls(fields, item));
  const record = value as Record<string, unknown>;
  return Object.fromEntries(
    fields
      .filter(({ name }) => record[name] !== null)
      .map(({ name, fields: nested }) => [name, nested ? withoutNulls(nested, record[name]) : record[name]]),
  );
}

function detectFields(samples: unknown[]): Field[] {
  const records = samples.filter(isRecord);
  return [...new Set(records.flatMap(Object.keys))].map((name) => {
    const given = records.map((record) => record[name] ?? null);
    const mode = given.some(Array.isArray) ? "REPEATED" : "NULLABLE";
    const values = given.flat().filter((value) => value !== null);
    if (values.some(isRecord)) return { name, type: "RECORD", mode, fields: detectFields(values) };
    return { name, type: detectType(values.map(String)), mode };
  });
}
