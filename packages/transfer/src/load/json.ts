// Finds a JSON file's columns and types. It may hold one object a line, one list, or what `bqbm download` wrote.
import { isDeepStrictEqual } from "node:util";
import { allColumns, apiType, type Column, groupBy, InputError, messageOf, show } from "@bqbm/core";
import { type RowCheck, re2Literal } from "@bqbm/gcp";
import { LosslessNumber, parse, stringify } from "lossless-json";
import { MARK, PARTITION_TIME, parseHeader } from "../files/copy.ts";
import { splitLines } from "../files/text.ts";
import { isoInterval } from "../values/text.ts";
import { MAX_ROW_BYTES, type Reading, type ReadRequest, type SourceFile, START_BYTES } from "./text.ts";
import { changePatterns, findColumn, requireUnchanged, twinsIn } from "./types.ts";

/** A list is parsed in memory. */
const MAX_LIST_BYTES = 16 * 1024 * 1024;
/** A list, or an object that is spread over lines. */
const DOCUMENT = /^\s*(\[|\{\s*[\r\n]|\{.*[,[{]\s*[\r\n]\s*")/;
/** Finds each line that may have a bare number of 2^53 or more. */
const LONG_NUMBER = /[:,[]\s*-?(?:9|\d\d)\d{15}/;
/** For a query: an escaped colon, or ASCII that is escaped in a name. */
const HIDING_ESCAPE = String.raw`\\u003a|\\u00[2-7][^"]*"\s*:`;
const ADVICE = "Write one object a line, or one list of objects.";

type Members = Record<string, unknown>;
type Entry = { value: unknown; text: string; line: number; fault?: string };

const isObject = (value: unknown): value is Members =>
  value instanceof Object && !Array.isArray(value) && !(value instanceof LosslessNumber);

function parsed(text: string): { value: unknown; fault?: string } {
  try {
    return { value: parse(text) };
  } catch (error) {
    const hasNan = /[:,[]\s*(NaN|-?Infinity)\s*[,}\]]/.test(text);
    return { value: text, fault: hasNan ? "Write null for NaN and Infinity." : `${messageOf(error)}. ${ADVICE}` };
  }
}

async function* lineEntries(source: SourceFile): AsyncGenerator<Entry> {
  let line = 0;
  const tooLong = (): Error => new InputError(`Line ${line + 1} is over 100 MB. Write one row a line.`);
  for await (const lines of splitLines(source.text(), MAX_ROW_BYTES, tooLong)) {
    for (const text of lines) if (++line && text.trim()) yield { ...parsed(text), text, line };
  }
}

async function* listEntries(source: SourceFile): AsyncGenerator<Entry> {
  let text = "";
  for await (const piece of source.text()) {
    text += piece;
    if (text.length > MAX_LIST_BYTES) throw new InputError("It is one value of over 16 MiB. Write one row a line.");
  }
  const { value, fault } = parsed(text);
  if (fault) throw new InputError(`The file is not JSON. ${fault}`);
  yield* [value].flat().map((item, at) => ({ value: item, text: stringify(item) ?? "", line: at + 1 }));
}

/** Replaces each scalar, and each value of a JSON column, that a known column takes. */
function visit(members: Members, columns: Column[], change: (value: unknown, column: Column) => unknown): Members {
  for (const [name, member] of Object.entries(members)) {
    const column = findColumn(columns, name);
    if (!column) continue;
    const one = (value: unknown): unknown =>
      column.fields && isObject(value) ? visit(value, column.fields, change) : change(value, column);
    members[name] = column.mode === "REPEATED" && Array.isArray(member) ? member.map(one) : one(member);
  }
  return members;
}

/** The known columns, and those that only the file has. */
function widened(known: Column[], found: Column[]): Column[] {
  const kept = known.map((column) =>
    column.fields
      ? { ...column, fields: widened(column.fields, findColumn(found, column.name)?.fields ?? []) }
      : column,
  );
  return [...kept, ...found.filter(({ name }) => !findColumn(known, name))];
}

const escaped = (text: string): string =>
  text.replace(/./gs, (unit) => String.raw`\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** For a query: the start of a member with one of these names. Python escapes what is not ASCII. */
function memberPattern(columns: Column[]): string {
  const spelt = (one: string): string => `(${one}|${escaped(one.toLowerCase())}|${escaped(one.toUpperCase())})`;
  return String.raw`"(${columns.map(({ name }) => re2Literal(name).replace(/[^ -~]/gu, spelt)).join("|")})"\s*:\s*`;
}

/** For a query: the members of an object that has only these columns. No colon outside them is in the pattern. */
function membersPattern(columns: Column[]): string {
  const members = columns.map(
    (column) =>
      memberPattern([column]) + (column.fields ? String.raw`[\s[]*(\{${membersPattern(column.fields)}\}[\s,]*)*` : ""),
  );
  return String.raw`("([^"\\]|\\.)*"|[^"{}:]|${members.join("|")})*`;
}

/**
 * What `readJsonFile` would object to, in any line. A name counts at any depth.
 * @param named The job's columns. It would have to name any other known one that a row has.
 */
function checkOf({ source, options, known = [] }: ReadRequest, named: Column[], adds?: boolean): RowCheck {
  const patternOf = (column: Column): string => {
    const change = !options.get("schema.fields") && changePatterns(column).join("|");
    const long = apiType(column) === "INTEGER" && String.raw`-?((9|\d\d)\d{15}|[\d.]+e)`;
    return [change && String.raw`"?(${change})|"[^"]*\\u`, long].filter(Boolean).join("|");
  };
  const all = allColumns(known).map(({ column }) => column);
  const values = [...groupBy(all, (column) => patternOf(column) || undefined)].map(
    ([pattern, alike]) => String.raw`${memberPattern(alike)}(\[([^\]]*,)?\s*)?(${pattern})`,
  );
  const unnamed = known.filter(({ name }) => !findColumn(named, name));
  return {
    dialect: { fieldDelimiter: "\x01", quote: "", allowQuotedNewlines: false },
    cells: [undefined],
    rows: [re2Literal(`"${MARK}"`), HIDING_ESCAPE, ...values, ...(unnamed[0] ? [memberPattern(unnamed)] : [])],
    json: String.raw`^\s*\{${adds ? String.raw`${membersPattern(known)}\}\s*$` : ""}`,
    isUtf8: true,
    isGzip: source.isGzip,
  };
}

export async function readJsonFile(request: ReadRequest): Promise<Reading> {
  const { source, options, known, shape, mayStop } = request;
  const adds = !options.get("schema.fields") && options.get("schemaUpdateOptions")?.includes("ALLOW_FIELD_ADDITION");
  const notes: string[] = [];
  const entriesOf = DOCUMENT.test(await source.opening()) ? listEntries : lineEntries;
  let isUntidy = entriesOf === listEntries || !!source.byteOrderMark;
  let downloaded: Column[] = [];
  const columns = (): Column[] => {
    const found = shape.columns();
    if (!known) return widened(downloaded, found);
    // BigQuery gives a column its default only if the job does not name it.
    const named = known.filter((column) => !column.defaultValueExpression || findColumn(found, column.name));
    return adds ? widened(named, found) : named;
  };
  let [check, startLeft] = [undefined as RowCheck | undefined, mayStop ? START_BYTES : Infinity];
  for await (const { value: members, text, line, fault = ADVICE } of entriesOf(source)) {
    if (startLeft < 0) {
      // The type of a column that the job adds follows from all its values.
      const addsNone = !adds || isDeepStrictEqual(widened(known ?? [], shape.columns()), known);
      if (addsNone && !isUntidy) check = checkOf(request, columns(), adds);
      if (check) break;
      startLeft = Infinity;
    }
    startLeft -= text.length;
    if (!isObject(members) && options.get("maxBadRecords")) continue;
    if (!isObject(members)) throw new InputError(`Line ${line} is not a row. ${fault}`);
    if (members[MARK] && downloaded.length === 0) {
      const { definition, rowPolicies, hasPartitionTime } = parseHeader("The file", JSON.parse(text)[MARK]);
      [downloaded, isUntidy] = [definition.schema.fields, true];
      if (!known) notes.push("The table gets the columns on line 1, but no partitioning, clustering or keys.");
      if (!known && rowPolicies?.length)
        throw new InputError("Its table had row access policies, which a new one would lack. Create the table first.");
      if (hasPartitionTime) notes.push(`${PARTITION_TIME.name} is left out: a load cannot set it.`);
    }
    if (members[MARK]) continue;
    if (downloaded.length > 0) delete members[PARTITION_TIME.name];
    const twins = twinsIn(members)?.map(show).join(" and ");
    if (twins) throw new InputError(`Line ${line} has ${twins}, which differ only in case. Rename one.`);
    shape.addJson(members);
    // BigQuery keeps a long integer exact only in quotes.
    const mayBeLong = LONG_NUMBER.test(text);
    visit(members, mayBeLong ? columns() : (known ?? downloaded), (value, column) => {
      const isScalar = typeof value === "string" || value instanceof LosslessNumber;
      if (isScalar) requireUnchanged(column, String(value), line, options);
      isUntidy ||= mayBeLong && isLongInteger(value, column);
      return value;
    });
  }
  async function* tidy(bytes: SourceFile, loaded: Column[]): AsyncGenerator<string> {
    for await (const { value: members, text } of entriesOf(bytes)) {
      if (!isObject(members) || (downloaded.length === 0 && !LONG_NUMBER.test(text))) yield `${text}\n`;
      else if (!members[MARK]) {
        if (downloaded.length > 0) delete members[PARTITION_TIME.name];
        yield `${stringify(visit(visit(members, downloaded, unquote), loaded, asLoaded))}\n`;
      }
    }
  }
  return { columns, notes, check, isUntidy, tidy };
}

const isLongInteger = (value: unknown, column: Column): boolean =>
  value instanceof LosslessNumber && apiType(column) === "INTEGER" && Math.abs(Number(value.value)) >= 2 ** 53;

function asLoaded(value: unknown, column: Column): unknown {
  if (isLongInteger(value, column)) return String(value);
  return column.type === "INTERVAL" && typeof value === "string" ? isoInterval(value) : value;
}

/** A download holds a JSON column's value as text, where a load wants the value itself. */
const unquote = (value: unknown, { type }: Column): unknown =>
  type === "JSON" && typeof value === "string" ? parsed(value).value : value;
