// The one rule for types: a column gets the first type that holds every one of its values unchanged.
import { apiType, type Column, groupBy, InputError, show } from "@bqbm/core";
import { LosslessNumber } from "lossless-json";
import type { JobOptions } from "./options.ts";

/** A set of these is a number with a bit for each. Times with and without a zone do not mix. */
const TYPES = "BOOLEAN INTEGER FLOAT NUMERIC BIGNUMERIC DATE TIME TIMESTAMP TIMESTAMP STRING RECORD".split(" ");
const [BOOLEAN, INTEGER, FLOAT, NUMERIC, BIGNUMERIC, DATE] = [1, 2, 4, 8, 16, 32];
const [TIME, LOCAL, ZONED, STRING, RECORD, ANY] = [64, 128, 256, 512, 1024, 2047];
export const MAX_COLUMNS = 10_000;
/** Not `+49`, `007`, `1.` or `12E3`, and no whole number of over 18 digits: those are codes. */
const NUMBER = /^-?(0|[1-9]\d{0,17}|(0|[1-9]\d*)?\.\d+(e[+-]?\d+)?|\de[+-]\d+)$/i;
const CLOCK = /^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d{1,6})?$/;
const MOMENT =
  /^((?!0000)\d{4}-\d\d-(\d\d))(?:[T ](\d\d:\d\d)(:[\d.]+)?( ?(?:Z|UTC|[+-](?:0\d|1[0-4])(?::[0-5]\d)?))?)?$/;

/** What the values so far say of a column, or of a whole table. */
export class InferredType {
  types = ANY;
  isList?: boolean;
  /** The value that made a STRING of what looked like numbers or dates. */
  private misfit?: string;
  private fewestDecimals = Infinity;
  private padded = { decimals: 0, cell: "" };
  private readonly fields = new Map<string, InferredType>();

  constructor(private readonly name = "") {}

  /** BigQuery ignores the case of a name, so its first spelling stands for all. */
  field(name: string): InferredType {
    const key = name.toLowerCase();
    return this.fields.get(key) ?? (this.fields.set(key, new InferredType(name)).get(key) as InferredType);
  }

  addCell(cell: string): void {
    if (this.types === STRING) return;
    this.narrow(cell, typesOfCell(cell));
    const decimals = /^-?\d+\.(\d+)$/.exec(cell)?.[1]?.length ?? Infinity;
    if (decimals < Infinity && cell.endsWith("0") && decimals > this.padded.decimals) this.padded = { decimals, cell };
    this.fewestDecimals = Math.min(this.fewestDecimals, decimals);
    // 12.50 beside 7.25 is only padded, but the zero of 1.10 beside 1.9 means something.
    if (this.padded.decimals > this.fewestDecimals) this.narrow(this.padded.cell);
  }

  narrow(text: string, types = STRING): void {
    const isSurprise = this.types !== ANY ? this.types !== STRING : /^\P{L}?\p{N}/u.test(text);
    this.types &= types;
    if (this.types === STRING && isSurprise) this.misfit = show(text);
  }

  /** What no other type holds, such as a list of lists, is JSON. */
  addJson(value: unknown, isItem = false): void {
    if (value === null && !isItem) return;
    const isList = Array.isArray(value);
    this.isList ??= isList;
    if (value === null || isList !== (this.isList && !isItem)) this.types = 0;
    else if (isList) for (const item of value) this.addJson(item, true);
    else if (typeof value === "string") this.narrow(value, STRING | typesOfTime(value));
    else if (typeof value === "boolean") this.types &= STRING | BOOLEAN;
    else if (value instanceof LosslessNumber) this.types &= STRING | typesOfNumber(value.value);
    else {
      this.types &= this.fields.size > MAX_COLUMNS || twinsIn(value as object) ? 0 : RECORD;
      if (this.types) for (const [name, member] of Object.entries(value as object)) this.field(name).addJson(member);
    }
  }

  column(name: string): Column {
    const type = this.types === ANY ? "STRING" : TYPES.find((_, bit) => this.types & (1 << bit));
    if (!type || (type === "RECORD" && this.fields.size === 0)) return { name, type: "JSON", mode: "NULLABLE" };
    const fields = type === "RECORD" ? { fields: this.columns() } : {};
    return { name, type, mode: this.isList ? "REPEATED" : "NULLABLE", ...fields };
  }

  columns(): Column[] {
    return [...this.fields.values()].map((shape) => shape.column(shape.name));
  }

  /** For the plan of a new table. */
  describe(columns: Column[]): string[] {
    const reasons = columns.flatMap(({ name, type }) => {
      const misfit = this.fields.get(name.toLowerCase())?.misfit;
      return misfit && type === "STRING" ? `${name} is a STRING, to keep ${misfit} as it is written.` : [];
    });
    return [`Its columns: ${columns.map(({ name, type }) => `${name} ${type}`).join(", ")}.`, ...reasons];
  }
}

/** Names that differ only in case. */
export const twinsIn = (members: object): string[] | undefined =>
  [...groupBy(Object.keys(members), (name) => name.toLowerCase()).values()].find((names) => names.length > 1);

export const holdsText = (column: Column | undefined): boolean => !column || column.type === "STRING";

/** Whether a cell is a number, a date, a time or a truth value. */
export const isTyped = (cell: string): boolean => typesOfCell(cell) !== STRING;

function typesOfCell(cell: string): number {
  if (NUMBER.test(cell)) return STRING | typesOfNumber(cell);
  if (/^(NaN|-?inf|-?Infinity)$/.test(cell)) return STRING | FLOAT;
  return STRING | (/^(true|false)$/i.test(cell) ? BOOLEAN : typesOfTime(cell));
}

function typesOfTime(text: string): number {
  const [, date, day, minutes, seconds = ":00", zone] = MOMENT.exec(text) ?? [];
  if (!date || new Date(date).getUTCDate() !== Number(day)) return CLOCK.test(text) ? TIME : 0;
  return !minutes ? DATE : !CLOCK.test(minutes + seconds) ? 0 : zone ? ZONED : LOCAL;
}

/** A number's significant digits, and how many places it has before the point. */
function digitsOf(number: string): [digits: string, places: number] {
  const [, whole = "", fraction = "", exponent = 0] = /(\d*)\.?(\d*)(?:e(.+))?$/i.exec(number) ?? [];
  const { 0: digits = "", index = whole.length } = /[1-9](\d*[1-9])?/.exec(whole + fraction) ?? {};
  return [digits, whole.length - index + Number(exponent)];
}

function typesOfNumber(text: string): number {
  if (/^(0|-?[1-9]\d{0,14})$/.test(text)) return INTEGER | FLOAT | NUMERIC | BIGNUMERIC;
  if (text.length > 100) return 0;
  const [digits, places] = digitsOf(text);
  const scale = digits.length - places;
  return (
    (/^-?[1-9]\d*$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text) ? INTEGER : 0) |
    ((digits.length <= 15 && Math.abs(places) < 300) || digitsOf(String(Number(text)))[0] === digits ? FLOAT : 0) |
    (places <= 29 && scale <= 9 ? NUMERIC : 0) |
    (places <= 38 && scale <= 38 ? BIGNUMERIC : 0)
  );
}

/** How many decimals a column keeps. */
export const scaleOf = (column: Column): number =>
  Number(column.scale ?? (column.precision ? 0 : ({ NUMERIC: 9, BIGNUMERIC: 38 }[apiType(column)] ?? Infinity)));

export const findColumn = (columns: Column[], name: string): Column | undefined =>
  columns.find((column) => column.name === name) ??
  columns.find((column) => column.name.toLowerCase() === name.toLowerCase());

const STATE_SCHEMA =
  "To let BigQuery change it, set configuration.load.schema.fields to all the table's columns, each with its name, type and mode.";
const CODE = /^(-?0|\+)\d+$/;
const NANOSECONDS = /:\d\d\.\d{6}0*[1-9]/;
/** `20240131`, `202401311200` or a spreadsheet's `45322`. As seconds, they would fall in 1970 or after 7000. */
const BARE_DATE = /^([1-9]\d{3,7}(\.\d+)?|(19|20)\d{10}(\d\d)?)$/;

/** What BigQuery would do to a value without a word. A FLOAT column accepts rounding after the point. */
function changeTo(text: string, column: Column, options: JobOptions): string | undefined {
  const type = apiType(column);
  if (type === "TIMESTAMP" && BARE_DATE.test(text) && !options.get("timestampFormat")) return "take for epoch seconds";
  if (/TIME/.test(type)) return NANOSECONDS.test(text) && !(Number(column.timestampPrecision) > 6) ? "cut" : undefined;
  if (!/INTEGER|FLOAT|NUMERIC/.test(type)) return undefined;
  if (CODE.test(text)) return `strip of its leading ${text[0] === "+" ? "+" : "0"}`;
  if (type === "INTEGER" || text.length > 1000 || Number.isNaN(Number(text))) return undefined;
  const [digits, places] = digitsOf(text);
  const isLongId = type === "FLOAT" && places > 15 && !/e/i.test(text) && !(typesOfNumber(text) & FLOAT);
  const isOutOfRange = [0, Infinity].includes(Math.abs(Number(text)));
  return digits && (isLongId || isOutOfRange || digits.length - places > scaleOf(column)) ? "round" : undefined;
}

/** For a query: how a value may begin that `changeTo` objects to, or that is `also`. It stops at a quote or a NUL. */
export function changePatterns(column: Column, also?: RegExp): string[] {
  const [type, any] = [apiType(column), String.raw`[^"\x00]*`];
  const whole = [also, type === "TIMESTAMP" && BARE_DATE, /INTEGER|FLOAT|NUMERIC/.test(type) && CODE];
  return [
    ...whole.map((value) => value && String.raw`${value.source.slice(1, -1)}\s*([",}\]\x00]|$)`),
    /TIME/.test(type) && any + NANOSECONDS.source,
    /NUMERIC/.test(type) && String.raw`${any}(\.\d{${scaleOf(column)}}0*[1-9]|e-|e\+?\d{3})`,
    type === "FLOAT" && String.raw`[^".\x00]*\d{16}|${any}(\.0{200}|e[+-]?\d{3})`,
  ].flatMap((pattern) => pattern || []);
}

export function requireUnchanged(column: Column, text: string, line: number, options: JobOptions): void {
  const change = changeTo(text, column, options);
  if (change && !options.get("schema.fields")) throw changeError(column, text, line, change);
}

export function changeError(column: Column, text: string, line: number, change: string): InputError {
  const problem = `Line ${line} has ${show(text)}, which the ${apiType(column)} column ${column.name} would ${change}.`;
  const fix = change === "refuse" ? "pandas writes whole numbers without .0 from an Int64 column." : STATE_SCHEMA;
  return new InputError(`${problem} Correct the value or the column's type. ${fix}`);
}
