// The one rule for types: a column gets the first type that holds every one of its values unchanged.
import { apiType, type Column, InputError, show } from "@bqbm/core";
import { LosslessNumber } from "lossless-json";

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
  readonly fields = new Map<string, InferredType>();

  field(name: string): InferredType {
    return this.fields.get(name) ?? (this.fields.set(name, new InferredType()).get(name) as InferredType);
  }

  addCell(cell: string): void {
    if (this.types === STRING) return;
    this.narrow(typesOfCell(cell), cell);
    const decimals = /^-?\d+\.(\d+)$/.exec(cell)?.[1]?.length ?? Infinity;
    if (decimals < Infinity && cell.endsWith("0") && decimals > this.padded.decimals) this.padded = { decimals, cell };
    this.fewestDecimals = Math.min(this.fewestDecimals, decimals);
    // 12.50 beside 7.25 is only padded, but the zero of 1.10 beside 1.9 means something.
    if (this.padded.decimals > this.fewestDecimals) this.narrow(STRING, this.padded.cell);
  }

  private narrow(types: number, text: string): void {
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
    else if (typeof value === "string") this.narrow(STRING | typesOfTime(value), value);
    else if (typeof value === "boolean") this.types &= STRING | BOOLEAN;
    else if (value instanceof LosslessNumber) this.types &= STRING | typesOfNumber(value.value);
    else {
      this.types &= this.fields.size > MAX_COLUMNS ? 0 : RECORD;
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
    return [...this.fields].map(([name, shape]) => shape.column(name));
  }

  /** For the plan of a new table. */
  describe(columns: Column[]): string[] {
    const reasons = columns.flatMap(({ name, type }) => {
      const misfit = this.fields.get(name)?.misfit;
      return misfit && type === "STRING" ? `${name} is a STRING, to keep ${misfit} as it is written.` : [];
    });
    return [`Its columns: ${columns.map(({ name, type }) => `${name} ${type}`).join(", ")}.`, ...reasons];
  }
}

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

const NANOSECONDS = /:\d\d\.\d{6}0*[1-9]/;

/** What BigQuery would do to a value without a word. A FLOAT column accepts rounding after the point. */
function changeTo(text: string, column: Column): string | undefined {
  const type = apiType(column);
  if (/TIME/.test(type)) return NANOSECONDS.test(text) && !(Number(column.timestampPrecision) > 6) ? "cut" : undefined;
  if (!/INTEGER|FLOAT|NUMERIC/.test(type)) return undefined;
  if (/^(-?0|\+)\d+$/.test(text)) return `strip of its leading ${text[0] === "+" ? "+" : "0"}`;
  if (type === "INTEGER" || text.length > 100 || !Number(text)) return undefined;
  const [digits, places] = digitsOf(text);
  const isLongId = type === "FLOAT" && places > 15 && !/e/i.test(text) && !(typesOfNumber(text) & FLOAT);
  return isLongId || digits.length - places > scaleOf(column) ? "round" : undefined;
}

/** For a query: how a value may begin that `changeTo` objects to. It looks no further than a quote or a NUL. */
export function changePattern(column: Column): string | undefined {
  const [type, any, code] = [apiType(column), String.raw`[^"\x00]*`, String.raw`(-?0|\+)\d+(["\x00]|$)`];
  if (/TIME/.test(type)) return any + NANOSECONDS.source;
  if (/NUMERIC/.test(type)) return String.raw`${code}|${any}(\.\d{${scaleOf(column)}}0*[1-9]|e-)`;
  return { INTEGER: code, FLOAT: String.raw`${code}|[^".\x00]*\d{16}` }[type];
}

export function requireUnchanged(column: Column, text: string, line: number): void {
  const change = changeTo(text, column);
  if (!change) return;
  throw new InputError(
    `Line ${line} has ${show(text)}, which the ${apiType(column)} column ${column.name} would ${change}. ` +
      "Correct the value or the column's type. To let BigQuery change it, set configuration.load.schema.fields.",
  );
}
