// What happens to each type on its way through an exported file and back.
import {
  allColumns,
  type Column,
  guardsOf,
  isIngestionPartitioned,
  partitionColumn,
  type TableDefinition,
} from "../definition.ts";
import { quoteIdentifier, quoteTable, type TableRef } from "../names.ts";
import { type ExportOptions, exportFormatParts, type Policy } from "../policy/policy.ts";
import { apiType } from "./layout.ts";

type FileFormat = ReturnType<typeof exportFormatParts>["destinationFormat"];

/** Values that may come back changed. docs/reference/assumptions.md has the evidence. */
const LOSSES: Partial<Record<FileFormat, { types: string[]; message: string }[]>> = {
  CSV: [
    { types: ["STRING", "BYTES"], message: "CSV may bring an empty string back as NULL" },
    { types: ["TIMESTAMP"], message: "CSV may cut a TIMESTAMP to milliseconds" },
  ],
  PARQUET: [{ types: ["FLOAT"], message: "Parquet may round FLOAT64 to 32 bits" }],
};

const UNFIT: Record<FileFormat, string> = {
  CSV: "CSV cannot hold nested or repeated columns, and may not hold RANGE or INTERVAL",
  NEWLINE_DELIMITED_JSON: "JSON may not hold RANGE or INTERVAL",
  AVRO: "Avro cannot hold RANGE, and may not hold INTERVAL or column names with spaces or accents",
  PARQUET: "Parquet may not hold RANGE or INTERVAL",
};

const MAX_NAMED_COLUMNS = 5;
const ROW = "bqbm_row";
const NULL_BLOCK = 100_000;

/** The columns whose values this format may change, as sentences. */
export function valueLosses(options: ExportOptions, { schema }: TableDefinition): string[] {
  const changes = (LOSSES[exportFormatParts(options.format).destinationFormat] ?? []).flatMap(({ types, message }) => {
    const paths = allColumns(schema.fields).flatMap(({ path, column }) =>
      types.includes(apiType(column)) ? [path] : [],
    );
    const named =
      paths.slice(0, MAX_NAMED_COLUMNS).join(", ") + (paths.length > MAX_NAMED_COLUMNS ? " and others" : "");
    return paths.length > 0 ? [`${message} (in ${named}).`] : [];
  });
  return [...changes, ...delimiterLosses(options)];
}

/** A load splits UTF-8 at a single byte, which beyond ASCII is also a part of other characters. */
function delimiterLosses({ csvDelimiter = "," }: ExportOptions): string[] {
  if (Buffer.byteLength(csvDelimiter) === csvDelimiter.length) return [];
  return [`CSV with the delimiter ${csvDelimiter} may not load back as it was. An ASCII delimiter does.`];
}

/** What an export of this whole table may not bring back, as sentences. */
export function formatLosses(options: ExportOptions, definition: TableDefinition): string[] {
  const times = "An export of a whole table holds no _PARTITIONTIME, so all rows land in the current partition.";
  return [...valueLosses(options, definition), ...(isIngestionPartitioned(definition) ? [times] : [])];
}

/** No column holds _PARTITIONTIME, so only an export of each partition keeps it. Partitions of the past cannot be exported. */
export function exportsByPartition({ incremental, offsetDays }: Policy, definition: TableDefinition): boolean {
  return incremental
    ? partitionColumn(definition) !== undefined
    : offsetDays === 0 && isIngestionPartitioned(definition);
}

/** What a policy's exports may not bring back, whatever the table. */
export function formatLimits({ export: options, offsetDays }: Policy): string[] {
  if (!options) return [];
  const { destinationFormat } = exportFormatParts(options.format);
  const changes = LOSSES[destinationFormat]?.map(({ message }) => `${message}. Snapshots, AVRO and JSON do not.`);
  return [
    ...(changes ?? []),
    ...delimiterLosses(options),
    `${UNFIT[destinationFormat]}: the export of such a table fails. A snapshot holds every type.`,
    ...(offsetDays === 0 ? [] : ["An export of the past holds no _PARTITIONTIME. An offset of 0 keeps it."]),
  ];
}

/** The types that load from this format only as STRING. */
function textTypes({ format, avroLogicalTypes }: ExportOptions): string[] {
  const { destinationFormat } = exportFormatParts(format);
  if (destinationFormat === "PARQUET") return ["JSON"];
  if (destinationFormat !== "AVRO") return [];
  return avroLogicalTypes ? ["DATETIME"] : ["DATETIME", "DATE", "TIME"];
}

/** CSV writes an empty string as it writes NULL, which such a column then refuses. */
const isRequiredText = ({ format }: ExportOptions, { type, mode }: Column): boolean =>
  format.startsWith("CSV") && mode === "REQUIRED" && (type === "STRING" || type === "BYTES");

/** True when a row can come out as a blank line, which a load job skips. */
export function writesBlankLines(options: ExportOptions, [column, ...others]: Column[]): boolean {
  if (!column || others.length > 0 || !options.format.startsWith("CSV")) return false;
  return column.mode !== "REQUIRED" || isRequiredText(options, column);
}

/** The statement that adds rows of one NULL. An array holds only so many elements, so two are joined. */
export function nullRowsStatement(table: TableRef, column: Column, rows: bigint): string {
  const blocks = `UNNEST(GENERATE_ARRAY(0, ${rows - 1n}, ${NULL_BLOCK})) AS done`;
  const inBlock = `UNNEST(GENERATE_ARRAY(1, LEAST(${NULL_BLOCK}, ${rows} - done)))`;
  return `INSERT INTO ${quoteTable(table)} (${quoteIdentifier(column.name)}) SELECT NULL FROM ${blocks}, ${inBlock}`;
}

/** A load picks a decimal's type by its digits. Where it must allow NUMERIC, a narrow BIGNUMERIC comes as that. */
function narrowDecimals({ format }: ExportOptions, columns: Column[]): Column[] {
  const all = allColumns(columns).map(({ column }) => column);
  if (!/^(AVRO|PARQUET)/.test(format) || !all.some(({ type }) => type === "NUMERIC")) return [];
  return all.filter(
    ({ type, precision, scale = 0 }) =>
      type === "BIGNUMERIC" && Number(scale) <= 9 && Number(precision) - Number(scale) <= 29,
  );
}

/** The columns as the files can be loaded, or undefined if they load as they are. */
export function stagedColumns(options: ExportOptions, columns: Column[]): Column[] | undefined {
  const types = textTypes(options);
  const narrow = narrowDecimals(options, columns);
  const stage = (column: Column): Column => {
    if (column.fields) return { ...column, fields: column.fields.map(stage) };
    if (isRequiredText(options, column)) return { ...column, mode: "NULLABLE" };
    const { name, mode } = column;
    if (narrow.includes(column)) return { name, type: "NUMERIC", mode, ...guardsOf(column) };
    return types.includes(column.type) ? { name, type: "STRING", mode, ...guardsOf(column) } : column;
  };
  const isStaged = (column: Column): boolean =>
    types.includes(column.type) || narrow.includes(column) || isRequiredText(options, column);
  return allColumns(columns).some(({ column }) => isStaged(column)) ? columns.map(stage) : undefined;
}

/**
 * The statement that moves staged rows into their table, casting where the two differ in type.
 * @param instant Reads the rows as they were then.
 */
export function insertStatement(
  to: TableRef,
  wanted: TableDefinition,
  from: TableRef,
  staged: TableDefinition,
  instant?: number,
): string {
  const columns = wanted.schema.fields.map((column, index) => {
    const name = quoteIdentifier(column.name);
    return { name, value: converted(`${ROW}.${name}`, column, staged.schema.fields[index] ?? column, 0) };
  });
  if (isIngestionPartitioned(staged)) columns.unshift({ name: "_PARTITIONTIME", value: "_PARTITIONTIME" });
  const [names, values] = [columns.map(({ name }) => name), columns.map(({ value }) => value)];
  const then = instant === undefined ? "" : ` FOR SYSTEM_TIME AS OF TIMESTAMP_MILLIS(${instant})`;
  return `INSERT INTO ${quoteTable(to)} (${names.join(", ")}) SELECT ${values.join(", ")} FROM ${quoteTable(from)} AS ${ROW}${then}`;
}

function converted(value: string, column: Column, staged: Column, depth: number): string {
  const types = (root: Column): string => String(allColumns([root]).map((each) => apiType(each.column)));
  if (depth === 0 && column.mode === "REQUIRED" && staged.mode === "NULLABLE" && /^(STRING|BYTES)$/.test(column.type))
    return `IFNULL(${value}, ${column.type === "BYTES" ? "b" : ""}'')`;
  if (types(column) === types(staged)) return value;
  if (column.mode === "REPEATED") {
    const [item, position] = [`bqbm_item${depth}`, `bqbm_position${depth}`];
    const element = converted(item, { ...column, mode: "REQUIRED" }, staged, depth + 1);
    return `ARRAY(SELECT ${element} FROM UNNEST(${value}) AS ${item} WITH OFFSET AS ${position} ORDER BY ${position})`;
  }
  if (!column.fields) {
    return column.type === "JSON"
      ? `PARSE_JSON(${value}, wide_number_mode => 'round')`
      : `CAST(${value} AS ${column.type})`;
  }
  const fields = column.fields.map((field, index) => {
    const name = quoteIdentifier(field.name);
    return `${converted(`${value}.${name}`, field, staged.fields?.[index] ?? field, depth)} AS ${name}`;
  });
  return `IF(${value} IS NULL, NULL, STRUCT(${fields.join(", ")}))`;
}
