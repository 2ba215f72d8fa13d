// BigQuery's WRITE_TRUNCATE replaces a table's schema and keys with its rows. Ours replaces the rows alone.
import {
  allColumns,
  apiType,
  type Column,
  InputError,
  type TableDefinition,
  taggedColumns,
  withColumnOptions,
  withoutGuards,
} from "@bqbm/core";
import type { JobConfiguration } from "@bqbm/gcp";

type Load = NonNullable<JobConfiguration["load"]>;

const outline = (columns: Column[]): string =>
  `${allColumns(columns)
    .map(({ path, column }) => [path.toLowerCase(), apiType(column), column.mode === "REPEATED"])
    .sort()}`;

/**
 * What to change in a job, so that an existing table loses nothing but its rows.
 * @param stated A layer's schema. Only one with other columns or types asks for the table's to be replaced.
 */
export function keepDefinition(
  name: string,
  { schema, tableConstraints }: TableDefinition,
  load: Load,
  stated: Column[] | undefined,
): Load {
  if (load.writeDisposition !== "WRITE_TRUNCATE" || schema.fields.length === 0) return {};
  const loaded = load.schema?.fields as Column[] | undefined;
  const isLoaded = (column: Column): boolean => loaded?.some(({ name }) => name === column.name) ?? true;
  const missing = (stated ?? schema.fields).find((column) => !isLoaded(column) && !column.defaultValueExpression);
  if (missing) {
    const advice = "Add it, or set configuration.load.writeDisposition to WRITE_TRUNCATE_DATA to leave it NULL.";
    throw new InputError(`The file lacks the column ${missing.name}, whose values would be lost. ${advice}`);
  }
  // Replacing one partition leaves the schema alone.
  if (name.includes("$")) return {};
  if (!stated) return { writeDisposition: "WRITE_TRUNCATE_DATA" };
  const wanted = (loaded ?? stated).map((column) => ({ ...column, type: apiType(column) }));
  const fields = withColumnOptions(wanted, schema.fields);
  if (outline(stated) === outline(schema.fields)) {
    return { writeDisposition: "WRITE_TRUNCATE_DATA", schema: { fields: withoutGuards(fields) } };
  }
  const [guarded] = taggedColumns({ schema });
  if (guarded || tableConstraints) {
    const what = guarded ? `policy tag or masking of ${name}.${guarded}` : `keys of ${name}`;
    throw new InputError(`Replacing the schema would remove the ${what}. Alter the table first, or use another.`);
  }
  return { schema: { fields: fields.map((column, at) => ({ ...column, ...loaded?.[at], fields: column.fields })) } };
}
