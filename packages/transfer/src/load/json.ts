// Finds a JSON file's columns and types. It may hold one object a line, one list, or what `bqbm download` wrote.
import { type Column, InputError, messageOf } from "@bqbm/core";
import { LosslessNumber, parse, stringify } from "lossless-json";
import { MARK, PARTITION_TIME, parseHeader } from "../files/copy.ts";
import { MAX_ROW_BYTES, type Reading, type ReadRequest, SAMPLE_BYTES, type SourceFile } from "./text.ts";
import { findColumn, requireUnchanged } from "./types.ts";

/** A list is parsed in memory. */
const MAX_LIST_BYTES = 16 * 1024 * 1024;
const ADVICE = "Write one object a line, or one list of objects.";

type Members = Record<string, unknown>;
/** Without `members`, the text is not an object. */
type Entry = { members?: Members; text: string; line: number; fault?: string; isListed?: boolean };

const isObject = (value: unknown): value is Members =>
  value instanceof Object && !Array.isArray(value) && !(value instanceof LosslessNumber);

function entryOf(text: string, line: number): Entry {
  try {
    const value = parse(text);
    return isObject(value) ? { members: value, text, line } : { text, line, fault: "It is not an object" };
  } catch (error) {
    return { text, line, fault: messageOf(error) };
  }
}

async function* entriesOf(source: SourceFile): AsyncGenerator<Entry> {
  let [rest, line, isList] = ["", 0, undefined as boolean | undefined];
  for await (const piece of source.text()) {
    isList ??= piece.trim() ? /^\s*(\[|\{\s*[\r\n]|\{.*[,[{]\s*[\r\n]\s+")/.test(piece) : undefined;
    const lines = isList ? [piece] : piece.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    if (rest.length > (isList ? MAX_LIST_BYTES : MAX_ROW_BYTES))
      throw new InputError(
        `Line ${line + 1} begins a value of over ${isList ? "16 MiB" : "100 MB"}. Write one row a line.`,
      );
    for (const text of lines) if (++line && text.trim()) yield entryOf(text, line);
  }
  if (isList === undefined) throw new InputError("The file is empty.");
  if (!isList) return yield* rest.trim() ? [entryOf(rest, line + 1)] : [];
  const { members, fault } = entryOf(`{"":${rest}}`, 1);
  if (!members) throw new InputError(`The file is not JSON: ${fault}. ${ADVICE}`);
  for (const item of [members[""]].flat()) yield { ...entryOf(stringify(item) ?? "", ++line), isListed: true };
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

export async function readJsonFile({ source, options, known, shape, readsWhole }: ReadRequest): Promise<Reading> {
  const adds = !options.get("schema.fields") && options.get("schemaUpdateOptions")?.includes("ALLOW_FIELD_ADDITION");
  const hasDefaults = known?.some((column) => column.defaultValueExpression);
  // A member that the job's schema lacks fails the job, and the file is then read whole. Not so if it is ignored.
  const maySample = known && !readsWhole && !adds && !(hasDefaults && options.get("ignoreUnknownValues"));
  const notes: string[] = [];
  let [size, isSampled, untidy, downloaded] = [0, false, undefined as string | undefined, [] as Column[]];
  for await (const { members, text, line, fault, isListed } of entriesOf(source)) {
    if (isListed) untidy ??= "is not written as one JSON object a line";
    if (source.byteOrderMark)
      untidy ??= source.byteOrderMark === "utf-8" ? "begins with a byte order mark" : "is UTF-16";
    isSampled = size > SAMPLE_BYTES && !!maySample && !untidy;
    if (isSampled) break;
    if (!members && !options.get("maxBadRecords"))
      throw new InputError(`Line ${line} is not a row. ${fault}. ${ADVICE}`);
    if (members?.[MARK] && size === 0) {
      const { definition, rowPolicies, hasPartitionTime } = parseHeader("The file", JSON.parse(text)[MARK]);
      [downloaded, untidy] = [definition.schema.fields, "was written by bqbm download"];
      if (!known) notes.push("The table gets the columns on line 1, but no partitioning, clustering or keys.");
      if (!known && rowPolicies?.length)
        throw new InputError("Its table had row access policies, which a new one would lack. Create the table first.");
      if (hasPartitionTime) notes.push(`${PARTITION_TIME.name} is left out: a load cannot set it.`);
    }
    size += text.length;
    if (!members || members[MARK]) continue;
    if (downloaded.length > 0) delete members[PARTITION_TIME.name];
    if (new Set(Object.keys(members).map((name) => name.toLowerCase())).size < Object.keys(members).length)
      throw new InputError(
        `Line ${line} has names that differ only in case, which BigQuery takes for one. Rename one.`,
      );
    shape.addJson(members);
    visit(members, options.get("schema.fields") ? [] : (known ?? downloaded), (value, column) => {
      if (typeof value === "string" || value instanceof LosslessNumber) requireUnchanged(column, String(value), line);
      return value;
    });
  }
  const columns = (): Column[] => {
    const found = shape.columns();
    if (!known) return widened(downloaded, found);
    // BigQuery gives a column its default only if the job does not name it.
    const named = known.filter((column) => !column.defaultValueExpression || findColumn(found, column.name));
    return adds ? widened(named, found) : named;
  };
  return { columns, notes, isSampled, isGzip: source.isGzip, untidy, tidy: (bytes) => tidyJson(bytes, downloaded) };
}

/** A download holds a JSON column's value as text, where a load wants the value itself. */
async function* tidyJson(source: SourceFile, downloaded: Column[]): AsyncGenerator<string> {
  const unquote = (value: unknown, { type }: Column): unknown =>
    type === "JSON" && typeof value === "string" ? (entryOf(`{"":${value}}`, 0).members ?? { "": value })[""] : value;
  for await (const { members, text } of entriesOf(source)) {
    if (!members || downloaded.length === 0) yield `${text}\n`;
    else if (!members[MARK])
      yield `${stringify(visit({ ...members, [PARTITION_TIME.name]: undefined }, downloaded, unquote))}\n`;
  }
}
