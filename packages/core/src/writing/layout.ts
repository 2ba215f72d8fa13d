import { allColumns, type Column, guardsOf, partitionColumn, type TableDefinition } from "../definition.ts";

/** GoogleSQL's names for the types that the API also knows by an older one. */
const API_TYPES: Record<string, string> = { INT64: "INTEGER", FLOAT64: "FLOAT", BOOL: "BOOLEAN", STRUCT: "RECORD" };

export const apiType = ({ type }: Column): string => API_TYPES[type] ?? type;

/** Two tables are partitioned alike exactly when this text is the same. */
export function describePartitioning(definition: TableDefinition): string {
  const { timePartitioning, rangePartitioning } = definition;
  const column = partitionColumn(definition);
  if (timePartitioning) return `partitioned by ${(timePartitioning.type ?? "DAY").toLowerCase()} of ${column}`;
  if (!rangePartitioning) return "not partitioned";
  const { start, end, interval } = rangePartitioning.range;
  return `partitioned on ${column} from ${start} to ${end} in steps of ${interval}`;
}

/** BigQuery writes over a table only with one whose layout is the same. */
export function describeLayout(definition: TableDefinition): string {
  const { clustering } = definition;
  return describePartitioning(definition) + (clustering ? `, clustered on ${clustering.fields.join(", ")}` : "");
}

/** What a table needs to hold its rows. A partition expiry would delete them, and a required filter hinder reading. */
export function storageOf(definition: TableDefinition): TableDefinition {
  const { schema, timePartitioning, rangePartitioning, clustering } = definition;
  const { defaultCollation, defaultRoundingMode } = definition;
  return {
    schema: { ...schema, fields: asStored(schema.fields) },
    timePartitioning: timePartitioning && { type: timePartitioning.type ?? "DAY", field: timePartitioning.field },
    rangePartitioning,
    clustering,
    defaultCollation,
    defaultRoundingMode,
    encryptionConfiguration: encryptionOf(definition),
  };
}

/** A table's key as a job or a new table may name it. BigQuery reports the key's version, and refuses to be given one. */
export function encryptionOf({
  encryptionConfiguration,
}: Pick<TableDefinition, "encryptionConfiguration">): { kmsKeyName: string } | undefined {
  const kmsKeyName = encryptionConfiguration?.kmsKeyName?.replace(/\/cryptoKeyVersions\/[^/]*$/, "");
  return kmsKeyName ? { kmsKeyName } : undefined;
}

/** No job may write to a generated column, so its values come back in a plain one, as they do in BigQuery's own copies. */
export const asStored = (columns: Column[]): Column[] => columns.map(({ generatedColumn: _, ...column }) => column);

/** For a load into a table that exists. One that names tags needs the right to set them, and data policies are refused. */
export function withoutGuards(columns: Column[]): Column[] {
  return asStored(columns).map((column) => {
    const guards = guardsOf(column);
    const rest = Object.fromEntries(Object.entries(column).filter(([key]) => !(key in guards))) as Column;
    return column.fields ? { ...rest, fields: withoutGuards(column.fields) } : rest;
  });
}

/** Gives each column the tags and data policies that its namesake in `guarded` has. */
export function withColumnGuards(columns: Column[], guarded: Column[]): Column[] {
  const byName = new Map(guarded.map((column) => [column.name.toLowerCase(), column]));
  return columns.map((column) => {
    const other = byName.get(column.name.toLowerCase());
    if (!other) return column;
    if (column.fields) return { ...column, fields: withColumnGuards(column.fields, other.fields ?? []) };
    return { ...column, ...guardsOf(other) };
  });
}

/** The paths of the columns that have a tag or a data policy. */
export function taggedColumns({ schema }: TableDefinition): string[] {
  return allColumns(schema.fields).flatMap(({ path, column }) => (describeGuards(column) ? [path] : []));
}

const describeGuards = (column: Column): string =>
  Object.entries(guardsOf(column))
    .map(([key, value]) => ` with ${key} ${JSON.stringify(value)}`)
    .join("");

function describeColumn(path: string, column: Column): string {
  const collation = column.collation ? ` COLLATE ${column.collation}` : "";
  return `${path} ${apiType(column)} ${column.mode ?? "NULLABLE"}${collation}${describeGuards(column)}`;
}

/** Where two tables differ in columns, types, modes, collation, guards or layout: one phrase for each difference. */
export function definitionDifferences(expected: TableDefinition, actual: TableDefinition): string[] {
  const facts = (definition: TableDefinition): string[] => [
    describeLayout(definition),
    ...allColumns(definition.schema.fields).map(({ path, column }) => describeColumn(path, column)),
  ];
  const [wanted, found] = [facts(expected), facts(actual)];
  return Array.from({ length: Math.max(wanted.length, found.length) }, (_, index) => index)
    .filter((index) => wanted[index] !== found[index])
    .map((index) => `expected ${wanted[index] ?? "no further column"}, found ${found[index] ?? "no such column"}`);
}
