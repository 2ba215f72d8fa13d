// SQL that gives a row another version's columns, and that makes rows comparable whatever their types.
import { allColumns, apiType, type Column, quoteIdentifier } from "@bqbm/core";
import { columnChanges, elementType, isRepeated, isSameShape, namesake } from "../columns.ts";

export const fieldOf = (record: string, { name }: Pick<Column, "name">): string => `${record}.${quoteIdentifier(name)}`;

export const structOf = (columns: Column[], value: (column: Column) => string): string =>
  `STRUCT(${columns.map((column) => `${value(column)} AS ${quoteIdentifier(column.name)}`).join(", ")})`;

const unlessNull = (value: string, result: string): string => `IF(${value} IS NULL, NULL, ${result})`;

const elementOf = (column: Column): Column => ({ ...column, mode: "REQUIRED" });

function mapArray(array: string, depth: number, map: (item: string, position: string) => string): string {
  const [item, position] = [`bqbm_item${depth}`, `bqbm_position${depth}`];
  return `ARRAY(SELECT ${map(item, position)} FROM UNNEST(${array}) AS ${item} WITH OFFSET AS ${position} ORDER BY ${position})`;
}

/** The types that CAST cannot make text of, or can fail on. */
const TO_TEXT: Record<string, string> = {
  JSON: "TO_JSON_STRING",
  GEOGRAPHY: "ST_ASTEXT",
  BYTES: "SAFE_CONVERT_BYTES_TO_STRING",
};
const FROM_TEXT: Record<string, string> = { JSON: "PARSE_JSON", GEOGRAPHY: "ST_GEOGFROMTEXT" };
const SQL_TYPES: Record<string, string> = { INTEGER: "INT64", FLOAT: "FLOAT64", BOOLEAN: "BOOL" };

function cast(value: string, from: Column, to: Column): string {
  const type = elementType(to);
  const call = type === "STRING" ? TO_TEXT[apiType(from)] : from.type === "STRING" && FROM_TEXT[type];
  return call ? unlessNull(value, `${call}(${value})`) : `CAST(${value} AS ${SQL_TYPES[type] ?? type})`;
}

const pathsOf = (column: Column): string => String(allColumns(column.fields ?? []).map(({ path }) => path));

/** Conditions, one of which holds if a record with the columns `to` has a value for which `from` has no column. */
export function newerValues(record: string, from: Column[], to: Column[]): string[] {
  return to.flatMap((column) => {
    const [value, known] = [fieldOf(record, column), namesake(from, column.name)];
    if (!known) return isRepeated(column) ? `ARRAY_LENGTH(${value}) > 0` : `${value} IS NOT NULL`;
    return isRepeated(column) ? [] : newerValues(value, known.fields ?? [], column.fields ?? []);
  });
}

function reshapeValue(value: string, from: Column | undefined, to: Column, present: string, depth: number): string {
  if (!from || !isSameShape(from, to)) return present;
  if (columnChanges([from], [to]).length === 0 && pathsOf(from) === pathsOf(to)) return value;
  if (isRepeated(to)) {
    // Only its position tells which present element is the same one, and only while the array is as long.
    const twin = (position: string): string =>
      `${present}[SAFE_OFFSET(IF(ARRAY_LENGTH(${present}) = ARRAY_LENGTH(${value}), ${position}, -1))]`;
    return mapArray(value, depth, (item, position) =>
      reshapeValue(item, elementOf(from), elementOf(to), twin(position), depth + 1),
    );
  }
  if (!to.fields) return cast(value, from, to);
  // A record that was NULL stays a record if it has to hold a newer field's value.
  const newer = newerValues(present, from.fields ?? [], to.fields).map((condition) => `(${condition}) IS NOT TRUE`);
  const record = reshape(value, from.fields ?? [], to.fields, present, depth);
  return `IF(${[`${value} IS NULL`, ...newer].join(" AND ")}, NULL, ${record})`;
}

/**
 * A record with the columns `from`, as a STRUCT with the columns `to`.
 * @param present A record that has the columns `to`, and gives the values of those that `from` lacks.
 */
export function reshape(record: string, from: Column[], to: Column[], present = "NULL", depth = 0): string {
  return structOf(to, (column) =>
    reshapeValue(fieldOf(record, column), namesake(from, column.name), column, fieldOf(present, column), depth),
  );
}

/** TO_JSON_STRING writes JSON's null as it writes NULL, and is not documented for GEOGRAPHY. A RANGE goes by its bounds. */
const needsText = (column: Column): boolean => ["JSON", "GEOGRAPHY", "RANGE"].includes(column.type);

function encodable(value: string, column: Column, depth: number): string {
  const inside = allColumns([column]).map((each) => each.column);
  if (isRepeated(column)) {
    return inside.some(needsText)
      ? mapArray(value, depth, (item) => encodable(item, elementOf(column), depth + 1))
      : `IFNULL(${value}, [])`;
  }
  if (column.type === "RANGE")
    return unlessNull(value, `STRUCT(RANGE_START(${value}) AS \`start\`, RANGE_END(${value}) AS \`end\`)`);
  if (needsText(column)) return cast(value, column, { name: column.name, type: "STRING" });
  if (!column.fields || !inside.some((each) => needsText(each) || isRepeated(each))) return value;
  return unlessNull(
    value,
    structOf(column.fields, (field) => encodable(fieldOf(value, field), field, depth)),
  );
}

/** One line of text, never NULL, that two values share exactly when they are the same. NULL equals NULL, and NaN NaN. */
function valueText(value: string, column: Column): string {
  // TO_JSON_STRING would put only some of these in quotes.
  if (/^(INTEGER|(BIG)?NUMERIC)$/.test(apiType(column)) && !isRepeated(column))
    return `IFNULL(CAST(${value} AS STRING), 'NULL')`;
  const encoded = column.type === "JSON" && !isRepeated(column) ? value : encodable(value, column, 0);
  return isRepeated(column) ? `TO_JSON_STRING(${encoded})` : `IF(${value} IS NULL, 'NULL', TO_JSON_STRING(${encoded}))`;
}

/** Some columns of a record, one to a line. */
export function rowText(columns: Column[], value: (column: Column) => string): string {
  if (columns.length === 0) return "''";
  return `ARRAY_TO_STRING([${columns.map((column) => valueText(value(column), column)).join(", ")}], '\\n')`;
}

export const rowHash = (record: string, columns: Column[]): string =>
  `SHA256(${rowText(columns, (column) => fieldOf(record, column))})`;
