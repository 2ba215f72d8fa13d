// Settles what BigQuery would guess at, or get wrong without a word: a CSV file's dialect, header, columns and types.
import { pipeline } from "node:stream";
import { apiType, type Column, InputError, show } from "@bqbm/core";
import { RE2_SPACES, type RowCheck, re2Literal } from "@bqbm/gcp";
import { CsvError, type Options, parse } from "csv-parse";
import { parse as parseAll } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { findHeader, isUnits, quoted, type Row, repeatsOf, skippedHeader, totalsOf } from "./header.ts";
import { columnNames, namedColumns } from "./headings.ts";
import type { JobOptions } from "./options.ts";
import { EMPTY, MAX_ROW_BYTES, type Reading, type ReadRequest, type SourceFile, START_BYTES } from "./text.ts";
import { changeError, changePatterns, holdsText, isTyped, MAX_COLUMNS, requireUnchanged } from "./types.ts";

const HEAD_ROWS = 500;
const LINE_END = /\r\n?|\n/;
const RECORDS: Options = { record_delimiter: ["\r\n", "\n", "\r"], relax_column_count: true };
const LENIENT: Options = { ...RECORDS, relax_quotes: true, skip_empty_lines: true, skip_records_with_error: true };
/** With one of these, a row may have too many or too few cells. */
const LENIENCIES = ["maxBadRecords", "allowJaggedRows", "ignoreUnknownValues"] as const;
const NO_QUOTES = "If quotes are ordinary characters in this file, set configuration.load.quote to nothing.";
const DECIMAL = /^-?\d*\.\d+$/;
/** Where `;` is the delimiter, this is as likely 1200 as 1.2. */
const GROUPED = /^-?[1-9]\d{0,2}\.\d{3}$/;

type Dialect = Options & { delimiter: string };

/** Where the data is: below `skip` lines, in `width` cells. With `hasSpare`, a delimiter follows the last. */
type Layout = { dialect: Dialect; skip?: number; width?: number; hasSpare?: boolean };

/** Quotes as RFC 4180 has them, then as Spark writes them, then with bare ones inside a cell, as in `5" disk`. */
function quotings(quote: string): Options[] {
  if (!quote) return [{ quote: false }];
  // The parser would drop a backslash that escapes nothing, and keep a quote that closes too early.
  const unless = (isChanged: (record: string[], raw: string) => boolean): Options => ({
    quote,
    raw: true,
    on_record: (({ record, raw }: { record: string[]; raw: string }) => {
      if (isChanged(record, raw)) throw new CsvError("CSV_INVALID_CLOSING_QUOTE", raw);
      return record;
    }) as never,
  });
  const closesEarly = (cell: string | null, raw: string): boolean =>
    !!cell?.startsWith(quote) && !raw.includes(quote + cell.split(quote).join(quote + quote) + quote);
  return [
    { quote, escape: quote },
    { ...unless((_, raw) => raw.replace(/"[^"\\]*(\\["\\][^"\\]*)*"/g, "").includes(quote)), escape: "\\" },
    { ...unless((record, raw) => record.some((cell) => closesEarly(cell, raw))), escape: quote, relax_quotes: true },
  ];
}

/** The delimiter splits the most rows into equally many cells. Spaces go if the first row has one after each. */
function findDialect(start: string, { options, known }: ReadRequest): Dialect {
  const stated = options.get("fieldDelimiter") ?? /^"?sep=(.)"?[\r\n]/i.exec(start)?.[1];
  const scored = (stated ? [stated] : known?.length === 1 ? [","] : [",", ";", "\t", "|"]).map((delimiter) => {
    const all: string[][] = parseAll(start, { ...LENIENT, delimiter, quote: options.get("quote") ?? '"', to: 40 });
    const split = all.filter((cells) => cells.length > 1);
    const fits = split.map(({ length }) => split.filter((other) => other.length === length).length);
    const best = Math.max(0, ...fits);
    const isLikely = delimiter === "," || best * 2 > all.length || split[0] === all[0];
    const trim = split[0]?.slice(1).every((cell) => cell.startsWith(" ")) ?? false;
    return { delimiter, trim, rows: isLikely ? best : 0, width: (isLikely && split[fits.indexOf(best)]?.length) || 0 };
  });
  const { delimiter = ",", trim } = scored.sort((a, b) => b.rows - a.rows || b.width - a.width)[0] ?? {};
  return { ...RECORDS, delimiter, trim, max_record_size: MAX_ROW_BYTES };
}

const isBlank = ({ cells }: Row): boolean => cells.length === 1 && !cells[0];

/** Every record with its lines, and its cells without the spaces around them. */
async function* rowsOf(source: SourceFile, { dialect, skip = 0, width = 0, hasSpare }: Layout): AsyncGenerator<Row> {
  let lastLine = 0;
  for await (const written of pipeline(source.text(), parse(dialect), () => {}) as AsyncIterable<string[]>) {
    const line = lastLine + 1;
    lastLine += written.join().split(LINE_END).length;
    if (hasSpare && written.length === width + 1 && !written.at(-1)?.trim()) written.pop();
    if (line > skip) yield { written, cells: written.map((cell) => cell?.trim() ?? ""), line, lastLine };
  }
}

export async function readCsv(request: ReadRequest): Promise<Reading> {
  const dialect = findDialect(await request.source.opening(), request);
  let fault: CsvError | undefined;
  for (const quoting of quotings(request.options.get("quote") ?? '"')) {
    try {
      return await readAs({ ...dialect, ...quoting, delimiter: dialect.delimiter }, request);
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      fault ??= error;
    }
  }
  throw new InputError(`The file is not CSV. ${fault?.message}. ${NO_QUOTES}`);
}

/** The rows that settle the layout. */
async function headOf(source: SourceFile, dialect: Dialect, skip = 0): Promise<[Row, ...Row[]]> {
  const head: Row[] = [];
  let size = 0;
  for await (const row of rowsOf(source, { dialect })) {
    if (row.cells.length > MAX_COLUMNS)
      throw new InputError(`Line ${row.line} has over ${MAX_COLUMNS} cells. Split the file.`);
    if (!isBlank(row)) head.push(row);
    size += row.written.join().length + 1;
    if (row.line > skip + 2 && (head.length > HEAD_ROWS || size > START_BYTES)) break;
  }
  if (!head[0]) throw new InputError(EMPTY);
  return head as [Row];
}

async function readAs(dialect: Dialect, { source, options, known, shape, mayStop }: ReadRequest): Promise<Reading> {
  const stated = options.get("skipLeadingRows");
  const head = await headOf(source, dialect, stated);
  const above = (skip: number): Row[] => head.filter(({ line }) => line <= skip);
  const header = stated === undefined ? findHeader(head, known) : skippedHeader(above(stated), known);
  const skip = stated ?? header?.lastLine ?? 0;
  const body = head.slice(above(skip).length);
  const cells = header?.cells ?? (body[0] ?? head[0]).cells.map(() => "");
  const hasSpare = !!header && cells.length > 1 && [header, ...body].every((row) => !row.cells[cells.length - 1]);
  const headings = hasSpare ? cells.slice(0, -1) : cells;
  const twice = headings.find((heading, at) => heading && headings.indexOf(heading) < at);
  if (twice && (!known || stated === undefined))
    throw new InputError(`The header on line ${header?.line} names ${show(twice)} twice. Rename or remove one.`);
  const ordered = known && header ? orderColumns({ ...header, cells: headings }, known, options) : known;
  const names = ordered?.map(({ name }) => name) ?? columnNames(headings);
  const layout = { dialect, skip, width: names.length, hasSpare };

  const notes: Record<string, string> = {};
  if (!known) notes.header = header ? `${quoted(header)} is taken as the header.` : "It has no header.";
  if (!known && header && stated === undefined) notes.header += " If it is a row of data, set skipLeadingRows to 0.";
  if (stated === undefined && header && header.line > 1) notes.title = `What is above line ${header.line} is left out.`;
  const isUtf8 = source.encoding === "UTF-8";
  const [fieldDelimiter, quote] = [dialect.delimiter, options.get("quote")];
  let isUntidy =
    hasSpare ||
    !!dialect.trim ||
    dialect.escape === "\\" ||
    // Whether BigQuery counts empty lines among those it skips is not documented, so it is given none.
    above(skip).length < skip ||
    // BigQuery splits the raw bytes, by the first byte of each.
    [fieldDelimiter, quote ?? ""].some((mark) => Buffer.byteLength(mark, isUtf8 ? "utf8" : "latin1") > 1) ||
    // A byte order mark is harmless only in a line of UTF-8 that is skipped.
    (!!source.byteOrderMark && !(source.byteOrderMark === "utf-8" && isUtf8 && skip));
  const isDoubtSettled = /^(--set|object metadata)$/.test(options.layerOf("skipLeadingRows") ?? "");
  const doubt = (row: Row, what: string): void => {
    const text = `${quoted(row)} looks like ${what}`;
    if (!isDoubtSettled)
      throw new InputError(`${text}. Remove it. If it is data, load this file with --set skipLeadingRows=${skip}.`);
    notes[what] ??= `${text}, and loads as data.`;
  };
  if (header && body[0] && isUnits(body[0], body.slice(1))) doubt(body[0], "units or a second header");

  const nulls = new Set(["", options.get("nullMarker"), ...(options.get("nullMarkers") ?? [])]);
  const shapes = known ? [] : names.map((name) => shape.field(name));
  const checked = options.get("schema.fields") ? [] : (ordered ?? []);
  const repeats = repeatsOf([headings, names]);
  // The job of a lone column's tidied copy would cut a row that has more cells.
  const isLenient = names.length > 1 ? LENIENCIES.some((key) => options.get(key)) : options.get("ignoreUnknownValues");
  const totals = totalsOf(body);
  let [total, hasLineBreaks] = [undefined as Row | undefined, false];
  const isWhole = checked.map((column) => apiType(column) === "INTEGER" && !options.get("maxBadRecords"));
  /** For each column, the values whose dot is in doubt, until another shows it to be a point. */
  const dots = names.map((_, at) => (isWhole[at] ? DECIMAL : fieldDelimiter === ";" ? GROUPED : undefined));
  const dotted = new Map<number, Row>();

  /** What the loop below would object to. A row with too many or too few cells fails the query. */
  const checkOfRest = (columns: Column[]): RowCheck => {
    const allowQuotedNewlines = options.get("allowQuotedNewlines") ?? (hasLineBreaks || undefined);
    const split = String.raw`\x00${re2Literal(fieldDelimiter)}`;
    const wholeLine = String.raw`[^${split}\r\n]*([${split}][^${split}\r\n]*){${isLenient ? 1 : Math.min(names.length - 1, 100)},}`;
    const padded = String.raw`[^!-~\x00]|[^\x00]*[^!-~\x00](\x00|$)`;
    const oddCell = (at: number): string =>
      [padded, ...(checked[at] ? changePatterns(checked[at], dots[at]) : [])].join("|");
    const width = Math.max(names.length, ...body.map(({ cells }) => cells.length));
    return {
      dialect: { fieldDelimiter, quote, skipLeadingRows: `${skip}`, allowJaggedRows: isLenient, allowQuotedNewlines },
      cells: Array.from({ length: width }, (_, at) => (holdsText(columns[at]) ? undefined : oddCell(at))),
      rows: [
        String.raw`^(${RE2_SPACES}\x00)*${RE2_SPACES}$`,
        repeats.pattern,
        ...(quote === undefined ? [String.raw`^[\r\n]*${wholeLine}([\r\n]+${wholeLine})+[\r\n]*$`] : []),
        ...(isDoubtSettled ? [] : totals.patterns()),
        ...(isUtf8 ? [] : [String.raw`[\x80-\x9F]`]),
      ],
      isUtf8,
      isGzip: source.isGzip,
    };
  };
  let check: RowCheck | undefined;
  for await (const row of rowsOf(source, layout)) {
    // No query sees an empty line, which is a lone column's NULL.
    if (mayStop && ordered && !isUntidy && !total && names.length > 1 && row.line > (head.at(-1)?.line ?? 0)) {
      check = checkOfRest(ordered);
      break;
    }
    const { cells, written, line } = row;
    hasLineBreaks ||= row.lastLine > line;
    if (isBlank(row)) {
      if (names.length === 1) notes.empty ??= "Each empty line between its rows loads as a NULL.";
      isUntidy ||= names.length === 1 || !!written[0];
      continue;
    }
    if (row.lastLine > line && quote === undefined) requireOneRow(row, fieldDelimiter);
    if (cells.length !== names.length && !isLenient) {
      const advice = "Put quotes around a value that holds the delimiter, and remove lines that are not rows.";
      throw new InputError(`${quoted(row)} has ${cells.length} cells, not ${names.length}. ${advice}`);
    }
    if (repeats.test(cells)) {
      if (names.length > 1)
        throw new InputError(`${quoted(row)} is a header, but would load as data. Remove it, or skip it.`);
      doubt(row, "a header");
    }
    total = totals.find(row);
    // The decoder reads ISO-8859-1 as Windows-1252, like a browser. BigQuery would make control characters of ’ and €.
    isUntidy ||= !isUtf8 && /[\u0100-\uFFFF]/.test(written.join());
    if (!cells.some(Boolean)) notes.empty ??= `Line ${line} has only empty cells, and loads as a row of NULLs.`;
    for (const [at, cell] of cells.entries()) {
      isUntidy ||= cell !== written[at] && (ordered ? !holdsText(ordered[at]) : nulls.has(cell) || isTyped(cell));
      if (nulls.has(cell)) continue;
      shapes[at]?.addCell(cell);
      if (checked[at]) requireUnchanged(checked[at], cell, line, options);
      if (dots[at]?.test(cell)) dotted.set(at, dotted.get(at) ?? row);
      else if (dots[at] && DECIMAL.test(cell)) dots[at] = undefined;
    }
  }
  if (total) doubt(total, "totals");
  for (const [at, { cells, line }] of check ? [] : dotted) {
    if (!dots[at]) continue;
    const change = isWhole[at] ? "refuse" : "take for a decimal, though its dot may mark thousands";
    if (checked[at] && !holdsText(checked[at])) throw changeError(checked[at], `${cells[at]}`, line, change);
    shapes[at]?.narrow(`${cells[at]}`);
  }

  const columns = (): Column[] => ordered ?? names.map((name) => shape.field(name).column(name));
  const [settings, tidy] = [{ fieldDelimiter, skipLeadingRows: skip }, tidier(layout, names)];
  return { columns, names, settings, notes: Object.values(notes), hasLineBreaks, check, isUntidy, tidy };
}

/** Two stray quotes, such as ditto or inch marks, would join the rows between them into one cell. */
function requireOneRow({ written: cells, line, lastLine }: Row, delimiter: string): void {
  const lines = cells
    .join(delimiter)
    .split(LINE_END)
    .filter(Boolean)
    .map((text) => text.split(delimiter));
  if (cells.length === 1 || lines.length < 2 || lines.some(({ length }) => length !== cells.length)) return;
  // An address of two lines splits like that by chance, but its lines are then unlike each other.
  const brokenAt = cells.findIndex((cell) => LINE_END.test(cell ?? ""));
  const outlines = lines.map((parts) => `${parts.map((cell, at) => (at === brokenAt ? /^ / : /^[- \d]/).test(cell))}`);
  if (lines.length === 2 && delimiter !== "\t" && outlines[0] !== outlines[1]) return;
  throw new InputError(
    `Lines ${line} to ${lastLine} may be ${lines.length} rows, or one with line breaks in quotes. ${NO_QUOTES} ` +
      'If they enclose values, set it to ".',
  );
}

/** BigQuery fills columns by position, so the job's schema must follow the header. */
function orderColumns({ cells, line }: Row, known: Column[], options: JobOptions): Column[] {
  const named = namedColumns(cells, known);
  const unknown = cells.filter((_, index) => !named[index]);
  const adds = options.get("schemaUpdateOptions")?.includes("ALLOW_FIELD_ADDITION") && named.some(Boolean);
  if (unknown.length === 0 || adds) {
    const names = columnNames(cells);
    return named.map((column, index) => column ?? { name: names[index] ?? "", type: "STRING" });
  }
  const isInOrder = named.every((column, index) => !column || column === known[index]);
  const onlyExtras = options.get("ignoreUnknownValues") && known.every((_, index) => named[index]);
  if (isInOrder && (onlyExtras || options.get("skipLeadingRows") !== undefined)) return known;
  throw new InputError(
    `The header on line ${line} names ${show(unknown.join(", "))}, but the columns are ` +
      `${show(known.map(({ name }) => name).join(", "))}. Correct the header, add the column to the table, ` +
      "or set configuration.load.skipLeadingRows to load by position.",
  );
}

function tidier(layout: Layout, names: string[]): Reading["tidy"] {
  // Only an empty cell without quotes is NULL.
  const cast: Options["cast"] = (value, { quoting }) => (value || quoting ? value : null);
  return async function* (source, columns) {
    const order = columns.map(({ name }) => names.indexOf(name));
    const isInOrder = order.every((from, to) => from === to);
    let loneNulls = 0;
    for await (const row of rowsOf(source, { ...layout, dialect: { ...layout.dialect, cast } })) {
      if (isBlank(row) && names.length > 1) continue;
      const { written } = row;
      const moved = isInOrder ? written : [...order.map((from) => written[from]), ...written.slice(order.length)];
      const cells = moved.map((cell, at) => (holdsText(columns[at]) ? cell : cell?.trim()));
      // An empty line is a row only if another follows it.
      if (names.length === 1 && written[0] === null) loneNulls++;
      else {
        yield ",\n".repeat(loneNulls) + stringify([cells], { quoted_match: /^$|[\r\uFEFF]/ });
        loneNulls = 0;
      }
    }
  };
}
