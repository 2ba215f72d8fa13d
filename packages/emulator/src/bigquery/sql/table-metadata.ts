// A region's INFORMATION_SCHEMA views of tables, views and their columns, with the columns that bqbm reads.
import { type Definition, fieldsOf } from "../definition.ts";
import type { TableState } from "../tables.ts";
import type { Row } from "../values/rows.ts";
import type { Field, FieldType } from "../values/schema.ts";
import { microsToTimestamp } from "../values/time.ts";
import type { Warehouse } from "../warehouse.ts";
import type { Relation } from "./relations.ts";

export interface MetadataView {
  /** Besides `bigquery.tables.get` and `bigquery.tables.list`. */
  permissions?: string[];
  columns: Record<string, FieldType>;
  rowsOf(state: TableState, name: string): Row[];
}

const ON_ROUTINES = ["bigquery.routines.get", "bigquery.routines.list"];
const TYPE_NAMES: Partial<Record<FieldType, string>> = { INTEGER: "INT64", FLOAT: "FLOAT64", BOOLEAN: "BOOL" };

const timestamp = (ms: number | string): string => microsToTimestamp(BigInt(ms) * 1000n);

const pairs = (map: object | undefined): string | undefined =>
  map && `[${Object.entries(map).map((pair) => `STRUCT(${pair.map((text) => JSON.stringify(text)).join(", ")})`)}]`;

/** Of those that Google lists for TABLE_OPTIONS, the ones that a view can have. */
function optionsOf(definition: Definition): [name: string, value: string][] {
  const { description, friendlyName, expirationTime, labels, resourceTags } = definition;
  return Object.entries({
    description: JSON.stringify(description),
    friendly_name: JSON.stringify(friendlyName),
    expiration_timestamp: expirationTime && `TIMESTAMP "${timestamp(expirationTime)}"`,
    labels: pairs(labels),
    tags: pairs(resourceTags),
  }).flatMap(([name, value]) => (value ? [[name, value]] : []));
}

/** Only of a view. Google does not say that it has the columns' descriptions, so here it has not. */
function ddlOf(definition: Definition, name: string): string | null {
  const { view } = definition;
  if (!view) return null;
  const policy = view.privacyPolicy ? [["privacy_policy", JSON.stringify(JSON.stringify(view.privacyPolicy))]] : [];
  const options = [...optionsOf(definition), ...policy].map((option) => option.join("="));
  const columns = view.useExplicitColumnNames ? `(${fieldsOf(definition).map((field) => field.name)})` : "";
  return `CREATE VIEW \`${name}\`${columns}${options.length > 0 ? `\nOPTIONS(${options})` : ""}\nAS ${view.query};`;
}

function dataType({ type, mode, fields }: Field): string {
  const own = fields ? `STRUCT<${fields.map((each) => `${each.name} ${dataType(each)}`)}>` : (TYPE_NAMES[type] ?? type);
  return mode === "REPEATED" ? `ARRAY<${own}>` : own;
}

const pathsOf = (field: Field, path = field.name): Row[] => [
  {
    field_path: path,
    data_type: dataType(field),
    description: field.description ?? null,
    collation_name: field.collation ?? null,
  },
  ...(field.fields ?? []).flatMap((each) => pathsOf(each, `${path}.${each.name}`)),
];

export const METADATA_VIEWS = new Map<string, MetadataView>(
  Object.entries<MetadataView>({
    "INFORMATION_SCHEMA.TABLES": {
      permissions: ON_ROUTINES,
      columns: { creation_time: "TIMESTAMP", ddl: "STRING", default_collation_name: "STRING" },
      rowsOf: ({ definition, createdAt }, name) => [
        {
          creation_time: timestamp(createdAt),
          ddl: ddlOf(definition, name),
          default_collation_name: definition.defaultCollation ?? null,
        },
      ],
    },
    "INFORMATION_SCHEMA.VIEWS": {
      columns: { view_definition: "STRING", use_standard_sql: "STRING" },
      rowsOf: ({ definition: { view } }) =>
        view
          ? [{ view_definition: String(view.query), use_standard_sql: view.useLegacySql === false ? "YES" : "NO" }]
          : [],
    },
    "INFORMATION_SCHEMA.TABLE_OPTIONS": {
      permissions: ON_ROUTINES,
      columns: { option_name: "STRING", option_value: "STRING" },
      rowsOf: ({ definition }) =>
        optionsOf(definition).map(([name, value]) => ({ option_name: name, option_value: value })),
    },
    "INFORMATION_SCHEMA.COLUMNS": {
      columns: { column_name: "STRING", ordinal_position: "INTEGER", is_nullable: "STRING", data_type: "STRING" },
      rowsOf: ({ definition }) =>
        fieldsOf(definition).map((field, index) => ({
          column_name: field.name,
          ordinal_position: String(index + 1),
          is_nullable: (field.mode ?? "NULLABLE") === "NULLABLE" ? "YES" : "NO",
          data_type: dataType(field),
        })),
    },
    "INFORMATION_SCHEMA.COLUMN_FIELD_PATHS": {
      columns: { field_path: "STRING", data_type: "STRING", description: "STRING", collation_name: "STRING" },
      rowsOf: ({ definition }) => fieldsOf(definition).flatMap((field) => pathsOf(field)),
    },
  }),
);

/** Hidden datasets are left out. @param select Narrows the dataset ids by the query's conditions on table_schema. */
export function metadataRelation(
  { datasets, tables }: Warehouse,
  view: MetadataView,
  { projectId, location }: { projectId: string; location: string },
  select: (datasetIds: string[]) => string[],
): Relation {
  const columns = { table_catalog: "STRING", table_schema: "STRING", table_name: "STRING", ...view.columns } as const;
  const rowsIn = (datasetId: string): Row[] =>
    [...tables.list({ projectId, datasetId })].flatMap(([tableId]) =>
      view
        .rowsOf(tables.get({ projectId, datasetId, tableId }), `${projectId}.${datasetId}.${tableId}`)
        .map((row) => ({ table_catalog: projectId, table_schema: datasetId, table_name: tableId, ...row })),
    );
  const shown = (): string[] =>
    [...datasets.list(projectId)]
      .filter(({ datasetId, properties }) => properties.location === location && !datasetId.startsWith("_"))
      .map(({ datasetId }) => datasetId);
  return {
    fields: Object.entries(columns).map(([name, type]) => ({ name, type })),
    rows: () => select(shown()).flatMap(rowsIn),
  };
}
