import { z } from "zod";

const TYPES = [
  "STRING",
  "BYTES",
  "INTEGER",
  "FLOAT",
  "NUMERIC",
  "BIGNUMERIC",
  "BOOLEAN",
  "TIMESTAMP",
  "DATE",
  "TIME",
  "DATETIME",
  "GEOGRAPHY",
  "JSON",
  "INTERVAL",
  "RANGE",
  "RECORD",
] as const;
export type FieldType = (typeof TYPES)[number];

/** The API accepts GoogleSQL's names and answers with the older ones. */
const ALIASES: Record<string, FieldType> = {
  INT64: "INTEGER",
  FLOAT64: "FLOAT",
  BOOL: "BOOLEAN",
  STRUCT: "RECORD",
  DECIMAL: "NUMERIC",
  BIGDECIMAL: "BIGNUMERIC",
};

export interface Field {
  name: string;
  type: FieldType;
  mode?: "NULLABLE" | "REQUIRED" | "REPEATED";
  fields?: Field[];
  rangeElementType?: { type: "DATE" | "DATETIME" | "TIMESTAMP" };
  description?: string;
  defaultValueExpression?: string;
  policyTags?: { names?: string[] };
  dataPolicies?: { name: string }[];
  collation?: string;
  precision?: string;
  scale?: string;
  maxLength?: string;
}

export interface FieldInput extends Omit<Field, "type" | "mode" | "fields" | "rangeElementType"> {
  type: string;
  mode?: string;
  fields?: readonly FieldInput[];
  rangeElementType?: { type: string };
}

/** A 64-bit number, which the API takes as a number or a string and returns as a string. */
export const int64Text = z.union([z.int(), z.string().regex(/^-?\d+$/)]).transform(String);

const upperCase = z.string().toUpperCase();

const fieldSchema: z.ZodType<Field, FieldInput> = z
  .looseObject({
    name: z
      .string()
      .regex(/^[\p{L}\p{N}\p{M}\p{Pc}\p{Pd} &%=+:'<>#|]{1,300}$/u, "Invalid field name")
      .refine((name) => !/^_(PARTITION|TABLE_|FILE_)/i.test(name), "Invalid field name: the prefix is reserved"),
    type: upperCase.transform((type) => ALIASES[type] ?? type).pipe(z.enum(TYPES)),
    mode: upperCase.pipe(z.enum(["NULLABLE", "REQUIRED", "REPEATED"])).optional(),
    fields: z.lazy(() => fieldsSchema).optional(),
    rangeElementType: z.object({ type: upperCase.pipe(z.enum(["DATE", "DATETIME", "TIMESTAMP"])) }).optional(),
    precision: int64Text.optional(),
    scale: int64Text.optional(),
    maxLength: int64Text.optional(),
  })
  .refine(
    (field) => (field.type === "RECORD") === Boolean(field.fields?.length),
    "Only a RECORD has fields, and it needs some",
  )
  .refine((field) => field.type !== "RANGE" || field.rangeElementType, "A RANGE needs rangeElementType") as z.ZodType<
  Field,
  FieldInput
>;

const fieldsSchema = z
  .array(fieldSchema)
  .max(10_000)
  .refine(
    (fields) => new Set(fields.map(({ name }) => name.toLowerCase())).size === fields.length,
    "Duplicate field name",
  );

export const tableSchemaSchema = z.object({ fields: fieldsSchema.default([]) });

/** Column names ignore case. */
export function findField(fields: readonly Field[], name: string): Field | undefined {
  const wanted = name.toLowerCase();
  return fields.find((field) => field.name.toLowerCase() === wanted);
}

export function allFields(fields: readonly Field[]): Field[] {
  return fields.flatMap((field) => [field, ...allFields(field.fields ?? [])]);
}

/** Why rows of `from` cannot be kept under `to`; undefined if `to` only adds optional columns or relaxes modes. */
export function wideningProblem(from: readonly Field[], to: readonly Field[]): string | undefined {
  for (const before of from) {
    const after = findField(to, before.name);
    if (!after) return `Field ${before.name} is missing in new schema`;
    if (after.type !== before.type) return `Field ${before.name} has changed type from ${before.type} to ${after.type}`;
    const [was, is] = [before.mode ?? "NULLABLE", after.mode ?? "NULLABLE"];
    if (was !== is && !(was === "REQUIRED" && is === "NULLABLE")) {
      return `Field ${before.name} has changed mode from ${was} to ${is}`;
    }
    const nested = wideningProblem(before.fields ?? [], after.fields ?? []);
    if (nested) return nested;
  }
  const required = from.length > 0 && to.find((field) => field.mode === "REQUIRED" && !findField(from, field.name));
  return required ? `Cannot add required field ${required.name} to an existing schema` : undefined;
}
