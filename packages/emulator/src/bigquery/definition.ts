import { z } from "zod";
import { validate } from "../host/validate.ts";
import { bigQueryError } from "./errors.ts";
import { type Field, type FieldType, findField, int64Text, tableSchemaSchema } from "./values/schema.ts";

const LABEL_CHARACTER = String.raw`[\p{Ll}\p{Lo}\p{N}_-]`;

export const labelsSchema = z
  .record(
    z.string().regex(new RegExp(String.raw`^[\p{Ll}\p{Lo}]${LABEL_CHARACTER}{0,62}$`, "u")),
    z
      .string()
      .regex(
        new RegExp(`^${LABEL_CHARACTER}{0,63}$`, "u"),
        "A label value has up to 63 lowercase letters, digits, _ or -",
      ),
  )
  .refine((labels) => Object.keys(labels).length <= 64, "At most 64 labels are allowed");

export const layoutShape = {
  timePartitioning: z
    .object({
      type: z.enum(["HOUR", "DAY", "MONTH", "YEAR"]).default("DAY"),
      field: z.string().optional(),
      expirationMs: int64Text.optional(),
      requirePartitionFilter: z.boolean().optional(),
    })
    .optional(),
  rangePartitioning: z
    .object({ field: z.string(), range: z.object({ start: int64Text, end: int64Text, interval: int64Text }) })
    .optional(),
  clustering: z.object({ fields: z.array(z.string()).min(1).max(4) }).optional(),
};

export const encryptionSchema = z.object({ kmsKeyName: z.string().optional() }).optional();

const opaque = z.record(z.string(), z.unknown()).optional();

const definitionSchema = z.object({
  ...layoutShape,
  schema: tableSchemaSchema.optional(),
  requirePartitionFilter: z.boolean().optional(),
  expirationTime: int64Text.optional(),
  friendlyName: z.string().optional(),
  description: z.string().optional(),
  // Google keeps no empty map.
  labels: labelsSchema.transform((labels) => (Object.keys(labels).length > 0 ? labels : undefined)).optional(),
  defaultCollation: z.string().optional(),
  defaultRoundingMode: z.string().optional(),
  maxStaleness: z.string().optional(),
  resourceTags: opaque,
  tableConstraints: opaque,
  encryptionConfiguration: encryptionSchema,
  view: opaque,
  materializedView: opaque,
  externalDataConfiguration: opaque,
  biglakeConfiguration: opaque,
});

/** The writable part of the REST Table resource. */
export type TableInput = z.input<typeof definitionSchema>;

export interface TableRef {
  projectId: string;
  datasetId: string;
  tableId: string;
}

export type Definition = z.output<typeof definitionSchema> & {
  snapshotDefinition?: { baseTableReference: TableRef; snapshotTime: string };
  cloneDefinition?: { baseTableReference: TableRef; cloneTime: string };
};

export type Layout = Pick<Definition, keyof typeof layoutShape>;

export function parseDefinition(input: unknown): Definition {
  const definition = validate(definitionSchema, input);
  const { timePartitioning, rangePartitioning, clustering, requirePartitionFilter } = definition;
  const requireColumn = (name: string, types?: FieldType[]): void => {
    const field = findField(fieldsOf(definition), name);
    if (!field || field.fields || field.mode === "REPEATED" || (types && !types.includes(field.type))) {
      const kind = types ? `column of type ${types.join(" or ")}` : "scalar column";
      throw bigQueryError(
        "invalid",
        `The field ${name} specified for partitioning or clustering must be a top-level ${kind}.`,
      );
    }
  };
  if (timePartitioning && rangePartitioning)
    throw bigQueryError("invalid", "Cannot specify both time and range partitioning.");
  if (requirePartitionFilter && !timePartitioning && !rangePartitioning) {
    throw bigQueryError("invalid", "Cannot require a partition filter on a table that is not partitioned.");
  }
  if (timePartitioning?.field) {
    requireColumn(
      timePartitioning.field,
      timePartitioning.type === "HOUR" ? ["TIMESTAMP", "DATETIME"] : ["TIMESTAMP", "DATETIME", "DATE"],
    );
  }
  if (rangePartitioning) {
    requireColumn(rangePartitioning.field, ["INTEGER"]);
    if (BigInt(rangePartitioning.range.interval) <= 0n)
      throw bigQueryError("invalid", "The range interval must be positive.");
  }
  for (const name of clustering?.fields ?? []) requireColumn(name);
  return definition;
}

export function fieldsOf(definition: Definition): Field[] {
  return definition.schema?.fields ?? [];
}

export function typeOf(definition: Definition): "TABLE" | "VIEW" | "MATERIALIZED_VIEW" | "EXTERNAL" | "SNAPSHOT" {
  if (definition.view) return "VIEW";
  if (definition.materializedView) return "MATERIALIZED_VIEW";
  if (definition.externalDataConfiguration) return "EXTERNAL";
  return definition.snapshotDefinition ? "SNAPSHOT" : "TABLE";
}

/** Two tables are partitioned alike exactly when this text is the same. */
export function describePartitioning({ timePartitioning: time, rangePartitioning: range }: Layout): string {
  if (time) return `interval(type:${time.type.toLowerCase()}${time.field ? `,field:${time.field}` : ""})`;
  return range ? `range(field:${range.field},${range.range.start},${range.range.end},${range.range.interval})` : "none";
}

export function requireSameLayout(existing: Layout, incoming: Layout): void {
  const [expected, given] = [existing, incoming].map(
    (layout) => describePartitioning(layout) + (layout.clustering ? ` clustering(${layout.clustering.fields})` : ""),
  );
  if (expected !== given) {
    throw bigQueryError(
      "invalid",
      `Incompatible table partitioning specification. Expects partitioning specification ${expected}, but input partitioning specification is ${given}`,
    );
  }
}
