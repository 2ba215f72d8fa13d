import { readdirSync, readFileSync } from "node:fs";
import { configSchema } from "@bqbm/core/config-schema";
import { policySchema } from "@bqbm/core/policy-schema";
import { parse } from "@cdktn/hcl2json";
import { z } from "zod";

export const SCHEMAS_FOLDER = new URL("../../../../schemas/", import.meta.url);
const TERRAFORM_FOLDER = new URL("../../../../terraform/", import.meta.url);

/** The text of each JSON Schema, by file name. */
export async function generateSchemas(): Promise<Record<string, string>> {
  return {
    "policy.schema.json": toText(policySchema),
    "config.schema.json": toText(configSchema(await variableDescriptions())),
  };
}

export async function variableDescriptions(): Promise<Record<string, string>> {
  const files = readdirSync(TERRAFORM_FOLDER).filter((file) => file.startsWith("variables."));
  const text = files.map((file) => readFileSync(new URL(file, TERRAFORM_FOLDER), "utf8")).join("\n");
  const declared: Record<string, [{ description: string }]> = (await parse("variables.tf", text)).variable;
  return Object.fromEntries(Object.entries(declared).map(([name, [{ description }]]) => [name, description]));
}

function toText(schema: z.ZodType): string {
  // Draft 7 is the newest that all common editors read.
  return `${JSON.stringify(z.toJSONSchema(schema, { target: "draft-7", io: "input" }), null, 2)}\n`;
}
