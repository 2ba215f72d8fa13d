import { readFileSync } from "node:fs";
import { POLICY_FIELD_NAMES, parseConfig, parsePolicyFields, parsePolicyFile, policyFields } from "@bqbm/core";
import { Ajv } from "ajv";
import { describe, expect, it } from "vitest";
import { cleanFields, variables } from "../../../core/test/samples.ts";
import { generateSchemas, SCHEMAS_FOLDER, variableDescriptions } from "../src/generate.ts";

const read = (path) => readFileSync(new URL(path, SCHEMAS_FOLDER), "utf8");
const json = (path) => JSON.parse(read(path));
const validator = (file) => new Ajv({ strictTypes: false }).compile(json(file));
/** As a file would have it: undefined leaves a key out. */
const changed = (original, changes) => JSON.parse(JSON.stringify({ ...original, ...changes }));

const BOTH = { schema: true, parser: true };
const NEITHER = { schema: false, parser: false };

it("has the schemas that `npm run schemas` would write", async () => {
  for (const [file, text] of Object.entries(await generateSchemas())) {
    expect(read(file) === text, `schemas/${file} is stale. Run npm run schemas.`).toBe(true);
  }
});

describe("the policy's schema", () => {
  const isValid = validator("policy.schema.json");
  const verdicts = (policy) => ({ schema: isValid(policy), parser: parsePolicyFields(policy).ok });
  const { properties } = json("policy.schema.json");
  const csv = { gcs_snapshot_format: "CSV_GZIP", gcs_csv_delimiter: "\t", gcs_csv_export_header: "TRUE" };
  const everyField = Object.fromEntries(POLICY_FIELD_NAMES.map((name) => [name, properties[name].examples[0]]));

  it.each([
    ["same-clean", BOTH],
    ["same-native-types", BOTH],
    ["same-no-config-source", BOTH],
    ["bad-csv-options-missing", NEITHER],
    ["bad-five-field-cron", NEITHER],
    ["bad-three-problems", NEITHER],
    // A schema cannot work out a calendar, and asks for the documented spelling.
    ["bad-cron-never-fires", { schema: true, parser: false }],
    ["same-case-and-spaces", { schema: false, parser: true }],
  ])("judges %s as %j", (name, expected) => {
    expect(verdicts(json(`../packages/core/test/fixtures/policies/${name}.json`))).toEqual(expected);
  });

  it("needs the same fields as the parser, for each method and format", () => {
    for (const backup_method of properties.backup_method.enum) {
      for (const gcs_snapshot_format of properties.gcs_snapshot_format.anyOf[0].enum) {
        const policy = { ...everyField, backup_method, gcs_snapshot_format };
        expect(verdicts(policy)).toEqual(BOTH);
        expect(verdicts(policyFields(parsePolicyFields(policy).policy))).toEqual(BOTH);
        for (const name of POLICY_FIELD_NAMES) {
          for (const nothing of [undefined, null, ""]) {
            const { schema, parser } = verdicts(changed(policy, { [name]: nothing }));
            expect(schema, `${backup_method}, ${gcs_snapshot_format}, ${name}: ${nothing}`).toBe(parser);
          }
        }
      }
    }
  });

  it("lets no value through that the parser refuses", () => {
    const numbers = [-1, 0, 0.0001, 0.5, 7, 8, 99_999, 100_000, 10_000_000];
    const texts = ["yes", "a.b", "a b", "1e3", "€", '"', "\n", "0 2 * * *", "gs://", "gs://bucket/*", "s3://bucket/"];
    for (const name of POLICY_FIELD_NAMES) {
      const policy = { ...everyField, backup_method: "Both", ...(name.includes("csv") && csv), gcs_incremental: false };
      for (const value of [...numbers, ...numbers.map(String), ...texts, true, [], {}]) {
        expect(verdicts({ ...policy, [name]: value }), `${name}: ${value}`).not.toEqual({
          schema: true,
          parser: false,
        });
      }
    }
  });

  it("asks for no field of a policy that inherits, and lets only that switch one off", () => {
    const partial = { inherit: true, retention_keep_daily: "none" };
    expect([isValid(partial), parsePolicyFile(Buffer.from(JSON.stringify(partial))).ok]).toEqual([true, true]);
    expect(verdicts({ ...partial, inherit: false })).toEqual(NEITHER);
    expect(verdicts({ ...cleanFields, retention_keep_daily: "none" })).toEqual(NEITHER);
  });

  it("marks an unknown key, of which the parser warns", () => {
    const policy = { ...cleanFields, backup_operation_projet: "shop" };
    expect(isValid(policy)).toBe(false);
    expect(parsePolicyFields(policy).warnings).toHaveLength(1);
  });

  it("may be named in a policy file", () => {
    const policy = { $schema: "./policy.schema.json", ...cleanFields };
    expect(isValid(policy)).toBe(true);
    expect(parsePolicyFile(Buffer.from(JSON.stringify(policy)))).toMatchObject({ ok: true, warnings: [] });
  });
});

describe("the configuration's schema", () => {
  const isValid = validator("config.schema.json");
  const verdicts = (config) => ({ schema: isValid(config), parser: parseConfig(config).ok });
  const scheduler = (changes) => ({ schedulers: [{ ...variables.schedulers[0], ...changes }] });
  const fallback = (changes) => ({ fallback_policy: { ...variables.fallback_policy, ...changes } });

  it.each(["terraform/example.tfvars.json", "docs/examples/emulator.tfvars.json"])("accepts %s", (file) => {
    expect(verdicts(json(`../${file}`))).toEqual(BOTH);
  });

  it("has each variable of Terraform's, and none that the parser does not know", async () => {
    const { properties } = json("config.schema.json");
    expect(Object.keys(await variableDescriptions()).filter((name) => !properties[name])).toEqual([]);
    const everyName = Object.fromEntries(Object.keys(properties).map((name) => [name, properties[name].default]));
    expect(parseConfig({ ...everyName, ...variables })).toMatchObject({ ok: true, warnings: [] });
    expect(isValid({ ...variables, projet: "shop" })).toBe(false);
  });

  it.each([
    { data_region: "EU", tagger_service_timeout_seconds: "60", tagger_subscription_ack_deadline_seconds: 600 },
    {
      additional_backup_destinations: { "*": ["vault", "gs://vault/"] },
      additional_backup_operation_projects: ["ops"],
    },
    { autoload_bucket: "drop", autoload_datasets: ["a"], autoload_environment: { DRY_RUN: "True" } },
    { subnet_name: "retired", service_sizes: { tagger: { cpu: "2" } } },
    scheduler({ payload: { is_dry_run: true, folders_include_list: [1234, "56"], tables_exclude_list: null } }),
    fallback({ table_overrides: { "shop.sales.orders": cleanFields }, folder_overrides: {} }),
  ])("accepts change %#", (changes) => {
    expect(verdicts(changed(variables, changes))).toEqual(BOTH);
  });

  it.each([
    ...Object.keys(variables).map((name) => ({ [name]: undefined })),
    { project: "Acme Host" },
    { retention_grace_days: -1 },
    { tagger_service_timeout_seconds: 0 },
    { tagger_service_timeout_seconds: "soon" },
    { tagger_pubsub_topic: "Google_topic" },
    { tagger_subscription_message_retention_duration: "7d" },
    { additional_backup_operation_projects: "ops" },
    { additional_backup_destinations: { shop: "vault" } },
    { autoload_bucket: "gs://drop" },
    { autoload_environment: { DATASET: "a" } },
    { schedulers: [] },
    scheduler({ cron: "0 0 * * * *" }),
    scheduler({ is_dry_run: true }),
    scheduler({ payload: { project_include_list: ["shop"] } }),
    fallback({ table_override: {} }),
    fallback({ project_overrides: { shop: { ...cleanFields, gcs_snapshot_format: undefined } } }),
  ])("refuses change %#", (changes) => {
    expect(verdicts(changed(variables, changes))).toEqual(NEITHER);
  });
});
