import { z } from "zod";

export interface Column {
  name: string;
  type: string;
  mode?: string;
  description?: string;
  fields?: Column[];
  [option: string]: unknown;
}

const columnSchema: z.ZodType<Column> = z.looseObject({
  name: z.string(),
  type: z.string(),
  mode: z.string().optional(),
  description: z.string().optional(),
  fields: z.lazy(() => z.array(columnSchema)).optional(),
});

/** What makes a table itself, apart from its rows, in the shape of BigQuery's Table resource. Parsing one picks these. */
export const tableDefinitionSchema = z.object({
  schema: z.looseObject({ fields: z.array(columnSchema).default([]) }).default({ fields: [] }),
  description: z.string().optional(),
  friendlyName: z.string().optional(),
  labels: z.record(z.string(), z.string()).optional(),
  timePartitioning: z
    .looseObject({ type: z.string().optional(), field: z.string().optional(), expirationMs: z.string().optional() })
    .optional(),
  rangePartitioning: z
    .object({ field: z.string(), range: z.object({ start: z.string(), end: z.string(), interval: z.string() }) })
    .optional(),
  clustering: z.object({ fields: z.array(z.string()) }).optional(),
  requirePartitionFilter: z.boolean().optional(),
  tableConstraints: z.looseObject({}).optional(),
  defaultCollation: z.string().optional(),
  defaultRoundingMode: z.string().optional(),
  encryptionConfiguration: z.object({ kmsKeyName: z.string().optional() }).optional(),
  resourceTags: z.record(z.string(), z.string()).optional(),
});
export type TableDefinition = z.infer<typeof tableDefinitionSchema>;

export const rowPolicySchema = z.object({ id: z.string(), filter: z.string(), grantees: z.array(z.string()) });
export type RowPolicy = z.infer<typeof rowPolicySchema>;

export const isRecordColumn = (column: Column): boolean => column.type === "RECORD" || column.type === "STRUCT";

const COLUMN_GUARDS = ["policyTags", "dataPolicies", "dataPolicyList", "dataGovernanceTagsInfo"];

const holdsText = (value: unknown): boolean =>
  value instanceof Object ? Object.values(value).some(holdsText) : typeof value === "string";

/** The options that limit who reads a column, or mask its values. */
export const guardsOf = (column: Column): Record<string, unknown> =>
  Object.fromEntries(COLUMN_GUARDS.flatMap((key) => (holdsText(column[key]) ? [[key, column[key]]] : [])));

/** Every column at any depth, with its dotted path. */
export function allColumns(columns: Column[], parent = ""): { path: string; column: Column }[] {
  return columns.flatMap((column) => [
    { path: parent + column.name, column },
    ...allColumns(column.fields ?? [], `${parent}${column.name}.`),
  ]);
}

export const isIngestionPartitioned = ({ timePartitioning }: TableDefinition): boolean =>
  timePartitioning !== undefined && timePartitioning.field === undefined;

/** The column, or pseudocolumn, that a table is partitioned on. */
export function partitionColumn({ timePartitioning, rangePartitioning }: TableDefinition): string | undefined {
  return rangePartitioning?.field ?? (timePartitioning && (timePartitioning.field ?? "_PARTITIONTIME"));
}

/**
 * The columns that a query saw, completed from the table's own. A query's schema has names and types, but no
 * REQUIRED mode, description or policy tag.
 */
export function withColumnOptions(seen: Column[], declared: Column[]): Column[] {
  const byName = new Map(declared.map((column) => [column.name.toLowerCase(), column]));
  return seen.map((column) => {
    const same = byName.get(column.name.toLowerCase());
    if (!same) return column;
    if (same.type !== column.type) return { description: same.description, ...guardsOf(same), ...column };
    return column.fields ? { ...same, fields: withColumnOptions(column.fields, same.fields ?? []) } : same;
  });
}
