// Rows as JSON: the lines of a file or a load job, and the cells of the REST API.
import { badValue } from "./text.ts";
import type { Row, Scalar, ScalarType, Shape, Value } from "./types.ts";

type Writer = (value: Value) => string;
type Reader = (json: unknown) => Value;
/** By GoogleSQL type, from a value's text to its JSON. */
type OwnForms = Record<string, (text: string) => string>;

/** Only FLOAT64 is written as a number: most JSON readers would round the other types. */
function scalarWriter({ sql, format }: ScalarType, forms: OwnForms): (value: Scalar) => string {
  const own = forms[sql];
  if (own) return (value) => own(format(value));
  if (sql === "BOOL") return format;
  if (sql === "FLOAT64") return (value) => (Number.isFinite(value) ? format(value) : `"${value}"`);
  return sql === "STRING" || sql === "GEOGRAPHY" || sql === "JSON" ? JSON.stringify : (value) => `"${format(value)}"`;
}

/** Unless `forms` says otherwise, a JSON column is written as a string, so that its `null` stays apart from NULL. */
export function lineWriter(columns: Shape[], forms: OwnForms = {}): (row: Row) => string {
  const writer = (shape: Shape): Writer => {
    if (shape.kind === "list") {
      const writeItem = writer(shape.item);
      return (items) => `[${(items as Value[]).map(writeItem).join(",")}]`;
    }
    const write = shape.kind === "scalar" ? scalarWriter(shape.type, forms) : lineWriter(shape.fields, forms);
    return (value) => (value === null ? "null" : write(value as never));
  };
  const members = columns.map((shape, at) => ({
    key: `${at > 0 ? "," : ""}${JSON.stringify(shape.name)}:`,
    write: writer(shape),
  }));
  return (row) => `${members.reduce((line, { key, write }, at) => line + key + write(row[at] ?? null), "{")}}`;
}

/** Reads what `lineWriter` wrote, once parsed. A missing member is NULL. @throws when a value does not fit. */
export function lineReader(columns: Shape[]): (json: unknown) => Row {
  const names = new Set(columns.map(({ name }) => name));
  const members = columns.map((shape) => ({ name: shape.name, read: valueReader(shape) }));
  return (json) => {
    const record = json as Record<string, unknown>;
    for (const name in record) if (!names.has(name)) throw new RangeError(`there is no column "${name}"`);
    return members.map(({ name, read }) => read(Object.hasOwn(record, name) ? record[name] : null));
  };
}

function valueReader(shape: Shape): Reader {
  if (shape.kind === "list") {
    const readItem = valueReader(shape.item);
    return (items) => ((items ?? []) as unknown[]).map(readItem);
  }
  const read: Reader =
    shape.kind === "scalar"
      ? (json) => (typeof json === "number" && shape.type.sql === "FLOAT64" ? json : shape.type.parse(String(json)))
      : lineReader(shape.fields);
  return (json) => (json !== null ? read(json) : shape.isNullable ? null : badValue(`${shape.name}: null`));
}

interface Cell {
  v: unknown;
}

/** Reads a row of tabledata.list, which must have been asked for timestamps as integers. */
export function restReader(columns: Shape[]): (json: unknown) => Row {
  const readers = columns.map(cellReader);
  return (json) => {
    const cells = (json as { f: Cell[] }).f;
    if (cells.length !== readers.length) throw new RangeError("a row has other columns than the table");
    return readers.map((read, at) => read(cells[at]?.v ?? null));
  };
}

function cellReader(shape: Shape): Reader {
  if (shape.kind === "list") {
    const readItem = cellReader(shape.item);
    return (cells) => ((cells ?? []) as Cell[]).map(({ v }) => readItem(v));
  }
  const read =
    shape.kind === "scalar" ? shape.type.parse : (shape.kind === "range" ? rangeReader : restReader)(shape.fields);
  return (json) => (json === null ? null : read(json as string));
}

/** Reads `[start, end)`. */
function rangeReader(ends: Shape[]): (text: string) => Value[] {
  const readers = ends.map(cellReader);
  return (text) => {
    const bounds = text.slice(1, -1).split(", ");
    return readers.map((read, at) => read(/^(UNBOUNDED|NULL)$/.test(bounds[at] ?? "") ? null : bounds[at]));
  };
}
