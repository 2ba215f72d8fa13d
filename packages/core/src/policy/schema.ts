// What an editor can check of a policy. It is built from the fields and from the reader, which has the last word.
import { z } from "zod";
import { FIELDS, METHOD_NAMES, STATE_KEYS } from "./fields.ts";
import { parsePolicyFields } from "./file.ts";
import { EXPORT_FORMATS } from "./policy.ts";

import { canBeNone } from "./read.ts";
import { BOOLEAN } from "./values.ts";

const LEFT_OUT = [null, ""];

/** The fields that the reader asks for, once it has these. */
function missingBeside(given: Record<string, string>): string[] {
  const result = parsePolicyFields(given);
  return result.ok ? [] : result.problems.map(({ path }) => path);
}

const ALWAYS_REQUIRED = missingBeside({});

/** A JSON Schema rule: where each of these fields has one of its values, the fields that it `needs` must be given. */
function rule(choices: Record<string, string[]>, needs: string[]): object[] {
  const required = needs.filter((name) => !ALWAYS_REQUIRED.includes(name));
  const chosen = Object.entries(choices).map(([name, values]) => [name, { enum: values }]);
  const given = required.map((name) => [name, { not: { enum: LEFT_OUT } }]);
  const condition = { required: Object.keys(choices), properties: Object.fromEntries(chosen) };
  // biome-ignore lint/suspicious/noThenProperty: JSON Schema's keyword
  return required.length > 0 ? [{ if: condition, then: { required, properties: Object.fromEntries(given) } }] : [];
}

const rules = [
  ...Object.values(METHOD_NAMES).flatMap((method) =>
    rule({ backup_method: [method] }, missingBeside({ backup_method: method })),
  ),
  ...EXPORT_FORMATS.flatMap((format) =>
    rule(
      { backup_method: [METHOD_NAMES.GCS_SNAPSHOT, METHOD_NAMES.BOTH], gcs_snapshot_format: [format] },
      missingBeside({ gcs_snapshot_format: format }),
    ),
  ),
];

const fields = Object.entries(FIELDS).map(([name, { kind, description, example }]) => {
  const nothing = z.literal(canBeNone(name) ? [...LEFT_OUT, "none"] : LEFT_OUT);
  const schema = ALWAYS_REQUIRED.includes(name) ? kind.schema : kind.schema.or(nothing);
  return [name, schema.optional().meta({ description, examples: [example] })];
});
const state = [...STATE_KEYS].map((name) => [name, z.unknown().optional().describe("Ignored.")]);

const inherit = BOOLEAN.schema
  .or(z.literal(LEFT_OUT))
  .optional()
  .describe('Take missing fields from the next broader policy. The value "none" switches an inherited field off.');

const inherits = { required: ["inherit"], properties: { inherit: { enum: [true, "true", "TRUE", "True"] } } };
const notNone = Object.keys(FIELDS)
  .filter(canBeNone)
  .map((name) => [name, { not: { const: "none" } }]);

export const policySchema = z
  .strictObject({ $schema: z.string().optional(), inherit, ...Object.fromEntries([...fields, ...state]) })
  .meta({
    title: "bq-backup-manager policy",
    description: "When a table is backed up, how and where.",
    if: inherits,
    else: { required: ALWAYS_REQUIRED, properties: Object.fromEntries(notNone), allOf: rules },
  });
