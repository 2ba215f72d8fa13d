import type { Quirks } from "../quirks.ts";
import { DECIMALS } from "../values/decimal.ts";
import type { Row } from "../values/rows.ts";
import type { Field, FieldType } from "../values/schema.ts";
import { ValueError } from "../values/value-error.ts";

export interface WriteOptions {
  compression: string;
  fieldDelimiter: string;
  printHeader: boolean;
  useAvroLogicalTypes: boolean;
  quirks: Quirks;
}

export interface ReadOptions {
  fieldDelimiter: string;
  quote: string;
  encoding: "UTF-8" | "ISO-8859-1";
  skipLeadingRows?: number;
  nullMarker?: string;
  allowQuotedNewlines: boolean;
  allowJaggedRows: boolean;
  preserveAsciiControlCharacters: boolean;
  ignoreUnknownValues: boolean;
  useAvroLogicalTypes: boolean;
  decimalTargetTypes: string[];
  parquetOptions?: { enableListInference?: boolean };
  /** The schema given with the job. */
  schema?: { fields: Field[] };
  quirks: Quirks;
}

export interface FileContent {
  /** The schema that the rows follow. */
  fields: Field[];
  /** A record that does not fit is given as its error, so that it can count towards `maxBadRecords`. */
  rows: (Row | ValueError)[];
}

/** Makes one whole file. */
export type Encoder = (rows: readonly Row[]) => Buffer | Promise<Buffer>;

/** Every function throws ValueError. */
export interface Format {
  compressions: string[];
  /** Whether files carry their schema. If not, `read` is given the one to use, or none to detect it. */
  selfDescribing: boolean;
  /** Refuses a schema that the format cannot hold, before any file is written. */
  writer(fields: Field[], options: WriteOptions): Encoder;
  read(bytes: Buffer, fields: Field[] | undefined, options: ReadOptions): FileContent | Promise<FileContent>;
}

const LOADERS = {
  CSV: async () => (await import("./csv.ts")).csv,
  NEWLINE_DELIMITED_JSON: async () => (await import("./json.ts")).json,
  AVRO: async () => (await import("./avro.ts")).avro,
  PARQUET: async () => (await import("./parquet.ts")).parquet,
};

export type FormatName = keyof typeof LOADERS;
export const FORMAT_NAMES = Object.keys(LOADERS) as FormatName[];

export function loadFormat(name: FormatName): Promise<Format> {
  return LOADERS[name]();
}

export function attempt<T>(parse: () => T): T | ValueError {
  try {
    return parse();
  } catch (error) {
    if (error instanceof ValueError) return error;
    throw error;
  }
}

/** A column such as NUMERIC(10, 2) is exported with its own precision and scale. */
export function exportedDecimal(field: Field): { precision: number; scale: number; bytes: number } {
  const widest = DECIMALS[field.type as keyof typeof DECIMALS];
  return field.precision ? { ...widest, precision: Number(field.precision), scale: Number(field.scale ?? 0) } : widest;
}

/** The first allowed type that holds such decimals, else the widest allowed one. */
export function decimalTarget(precision: number, scale: number, allowed: string[]): FieldType {
  const candidates = (["NUMERIC", "BIGNUMERIC", "STRING"] as const).filter((type) => allowed.includes(type));
  const fits = {
    NUMERIC: scale <= 9 && precision - scale <= 29,
    BIGNUMERIC: scale <= 38 && precision - scale <= 39,
    STRING: true,
  };
  return candidates.find((type) => fits[type]) ?? candidates.at(-1) ?? "NUMERIC";
}
