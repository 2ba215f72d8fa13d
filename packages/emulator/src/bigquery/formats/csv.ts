import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { mapScalars, parseRow, type Row } from "../values/rows.ts";
import type { Field } from "../values/schema.ts";
import { ValueError } from "../values/value-error.ts";
import { attempt, type Encoder, type FileContent, type Format, type ReadOptions } from "./format.ts";
import { decodeText, detectType, encodeText, exportedText, requireTextTypes, SAMPLE_ROWS } from "./text.ts";

/** An unquoted empty cell is null. */
type Cells = (string | null)[];

export const csv: Format = {
  compressions: ["NONE", "GZIP"],
  selfDescribing: false,

  writer(fields, options): Encoder {
    requireFlat(fields);
    requireTextTypes(fields, options.quirks);
    const header = options.printHeader ? [fields.map(({ name }) => name)] : [];
    const toCells = (row: Row): unknown[] => {
      const texts = mapScalars(fields, row, (value, field) =>
        exportedText(value, field, options.quirks.csvKeepsMicroseconds === true),
      );
      return fields.map(({ name }) => texts[name]);
    };
    const dialect = {
      delimiter: delimiterOf(options),
      quoted_match: options.quirks.csvKeepsEmptyStrings ? /^$|[\r\n]/ : /[\r\n]/,
    };
    return (rows) => encodeText(stringify([...header, ...rows.map(toCells)], dialect), options);
  },

  read(bytes, given, options): FileContent {
    const text = decodeText(bytes, options.encoding === "UTF-8" ? "utf8" : "latin1");
    requireSingleBytes(options);
    requireClosedQuotes(text, options);
    const records: Cells[] = parse(text, {
      delimiter: delimiterOf(options),
      record_delimiter: ["\r\n", "\n", "\r"],
      quote: options.quote || false,
      escape: options.quote || null,
      relax_column_count: true,
      relax_quotes: true,
      skip_empty_lines: true,
      // The parser is several times slower with `cast`, which only an empty cell in quotes needs.
      ...(options.quote && text.includes(options.quote.repeat(2))
        ? { cast: (value, { quoting }) => (value === "" && !quoting ? null : value) }
        : { on_record: (cells: string[]) => cells.map((cell) => cell || null) as string[] }),
    });
    const { fields, skip } = given
      ? { fields: given, skip: options.skipLeadingRows ?? 0 }
      : detect(records, options.skipLeadingRows);
    requireFlat(fields);
    return { fields, rows: records.slice(skip).map((cells) => attempt(() => toRow(fields, cells, options))) };
  },
};

function delimiterOf({ fieldDelimiter }: { fieldDelimiter: string }): string {
  return ["\\t", "tab"].includes(fieldDelimiter) ? "\t" : fieldDelimiter;
}

/** BigQuery splits a file's raw bytes, and would leave the rest of a longer mark in the cells. */
function requireSingleBytes(options: ReadOptions): void {
  const encoding = options.encoding === "UTF-8" ? "utf8" : "latin1";
  const long = [delimiterOf(options), options.quote].find((mark) => Buffer.byteLength(mark, encoding) > 1);
  if (long) throw new ValueError(`A field delimiter or quote must be a single byte, found: ${long}`);
}

/** A quote inside a bare cell is text, but one that closes a quoted cell must end it. A backslash escapes nothing. */
function requireClosedQuotes(text: string, options: ReadOptions): void {
  if (!options.quote) return;
  const coded = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const [quote, ends] = [coded(options.quote), `${coded(delimiterOf(options))}\\r\\n`];
  const quotedCell = `(?<![^${ends}])${quote}[^${quote}]*(?:${quote}${quote}[^${quote}]*)*${quote}([^${ends}])?`;
  for (const [, after] of text.matchAll(new RegExp(quotedCell, "g"))) {
    if (after) throw new ValueError("Data between close quote character and field separator");
  }
}

function requireFlat(fields: Field[]): void {
  const nested = fields.find((field) => field.fields || field.mode === "REPEATED");
  if (nested) throw new ValueError(`Operation cannot be performed on a nested schema. Field: ${nested.name}`);
}

function toRow(fields: Field[], cells: Cells, options: ReadOptions): Row {
  if (
    cells.length > fields.length
      ? !options.ignoreUnknownValues
      : cells.length < fields.length && !options.allowJaggedRows
  ) {
    throw new ValueError(`Expected ${fields.length} column(s) but got ${cells.length}`);
  }
  const toValue = (cell: string | null | undefined, { type }: Field): string | null => {
    if (cell === undefined) return null;
    if (!options.allowQuotedNewlines && /[\r\n]/.test(cell ?? ""))
      throw new ValueError("Missing close quote character");
    if (!options.preserveAsciiControlCharacters && cell?.includes("\0"))
      throw new ValueError("Bad character (ASCII 0) encountered");
    if (options.nullMarker) return cell === options.nullMarker ? null : (cell ?? "");
    return cell === "" && type !== "STRING" && type !== "BYTES" ? null : cell;
  };
  return parseRow(fields, Object.fromEntries(fields.map((field, index) => [field.name, toValue(cells[index], field)])));
}

/** A line is taken for a header only if it is all text and the lines below are not. */
function detect(records: Cells[], skipLeadingRows: number | undefined): { fields: Field[]; skip: number } {
  const headerLines = skipLeadingRows ?? 1;
  const header = records[headerLines - 1] ?? [];
  const typesOf = (sample: Cells[]): Field["type"][] =>
    (records[headerLines] ?? header).map((_, index) => detectType(sample.flatMap((cells) => cells[index] || [])));
  const hasHeader =
    header.length > 0 &&
    typesOf([header]).every((type) => type === "STRING") &&
    typesOf(records.slice(headerLines, SAMPLE_ROWS)).some((type) => type !== "STRING");
  const skip = skipLeadingRows ?? Number(hasHeader);
  const fields = typesOf(records.slice(skip, SAMPLE_ROWS)).map((type, index): Field => {
    const prefix = { INTEGER: "int64", FLOAT: "double", BOOLEAN: "bool" }[type as string] ?? type.toLowerCase();
    const name = (hasHeader && header[index]?.replace(/\W/g, "_")) || `${prefix}_field_${index}`;
    return { name, type, mode: "NULLABLE" };
  });
  return { fields, skip };
}
