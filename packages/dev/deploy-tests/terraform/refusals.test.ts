// A value that passes the plan but not core would be stored, and then keep every service from starting.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { parseConfig } from "@bqbm/core";
import { expect, test } from "vitest";
import { example, read, root } from "../test/files.ts";
import { terraform } from "./cli.ts";

const both = example.fallback_policy.project_overrides["example-finance"];
const [heartbeat] = example.schedulers;
const base = { ...example, fallback_policy: { default_policy: both } };

const fallback = (parts) => ({ fallback_policy: { default_policy: both, ...parts } });
const policy = (fields) => fallback({ default_policy: { ...both, ...fields } });
const field = (name, values) => values.map((value) => policy({ [name]: value }));
const scheduler = (parts) => ({ schedulers: [{ ...heartbeat, ...parts }] });
const payload = (lists) => scheduler({ payload: { projects_include_list: ["shop"], ...lists } });
const csv = (gcs_csv_delimiter) =>
  policy({ gcs_snapshot_format: "csv_gzip", gcs_csv_export_header: true, gcs_csv_delimiter });

const inheriting = (fields) => ({ inherit: true, ...fields });

const CASES = [
  ...field("backup_method", ["gcs_snapshot", " both ", "Snapshot", null]),
  ...field("backup_cron", ["@daily", "0 2 * * *", "0 0 24 * * *", " ", ""]),
  ...field("gcs_incremental", [true, "False", "yes"]),
  ...field("backup_only_if_changed", ["true", "1"]),
  ...field("backup_unchanged_max_age_days", ["1.5", "0", "a month"]),
  policy({ gcs_incremental: "true", backup_time_travel_offset_days: "0.0" }),
  policy({ gcs_incremental: "true", backup_time_travel_offset_days: "1" }),
  policy({ gcs_incremental: "true", backup_time_travel_offset_days: "1", backup_method: "BigQuery Snapshot" }),
  ...field("backup_time_travel_offset_days", [7, "3.0", "8", "-1", "1.5"]),
  ...field("bq_snapshot_expiration_days", ["0.5", "15.0", 1_000_000, "0", "15 days", "0.0001"]),
  ...field("bq_snapshot_storage_dataset", ["project.dataset", ["snapshots"]]),
  ...field("backup_operation_project", ["", "example.com:jobs", "My Project"]),
  ...field("gcs_snapshot_storage_location", ["gs://bucket", "gs://bucket/a/.b", "bucket/a", "gs://bucket/../a"]),
  ...field("gcs_snapshot_storage_location", ["gs://bucket/*", `gs://bucket/${"a".repeat(600)}`]),
  ...field("gcs_snapshot_format", ["PARQUET", "CSV", "AVRO_GZIP"]),
  ...field("gcs_avro_use_logical_types", ["TRUE", false, "yes"]),
  ...[";", "\t", "\\t", "||", '"', "€"].map(csv),
  policy({ backup_method: "BigQuery Snapshot", gcs_snapshot_format: "unused", note: "an unknown field" }),
  ...field("retention_keep_last", [10, "10.0", "0", "1.5", "100000"]),
  ...field("retention_daily", ["7", "a week"]),
  ...field("retention_max_age_days", ["0.5", "0"]),
  policy({ retention_daily: "7", retention_keep_daily: "8" }),
  policy({ retention_keep_montly: "12" }),
  policy({ retention_keep_daily: "7", retention_keep_montly: "12" }),
  policy({ BACKUP_METHOD: "GCS Snapshot" }),
  fallback({ table_override: {} }),
  fallback({ folder_overrides: null, table_overrides: { "shop.sales.order lines": both } }),
  fallback({ folder_overrides: { finance: both } }),
  fallback({ folder_overrides: { 12: both, "folders/12": both } }),
  fallback({ dataset_overrides: { sales: both } }),
  fallback({ dataset_overrides: [both] }),
  fallback({ table_overrides: { "shop.sales.orders": { ...both, backup_cron: undefined } } }),
  ...field("bq_snapshot_storage_dataset", ["s_{location}", "s_{Location}", "s_{{location}}"]),
  ...field("gcs_snapshot_storage_location", [
    "gs://b-{location}/{location}",
    "gs://{location}.acme.com/",
    "gs://bucket/{a}/",
  ]),
  ...field("gcs_snapshot_storage_location", ["gs://bucket/{region}/", "gs://bucket/$" + "{location}/"]),
  ...["vault.s_{location}", "gs://b-{location}/", "v-{location}", "v-{location}.s"].map((place) => ({
    additional_backup_destinations: { "*": [place] },
  })),
  ...["shop.ga4.events_*", "`shop.ga4.*`", "shop.*.events", "shop.ga4*"].map((key) =>
    fallback({ table_overrides: { [key]: both } }),
  ),
  fallback({ dataset_overrides: { "shop.stg_*": both } }),
  fallback({ project_overrides: { "shop*": both } }),
  ...field("inherit", [true, "false", "yes"]),
  ...field("retention_keep_last", ["none"]),
  ...[
    {},
    { retention_keep_last: "None", backup_operation_project: "none" },
    { retention_keep_montly: 12 },
    { backup_cron: "none" },
    { gcs_csv_delimiter: "||" },
    { gcs_snapshot_format: "CSV" },
    { gcs_incremental: true, backup_time_travel_offset_days: 1 },
  ].flatMap((fields) =>
    [{}, { 1: both }].map((folder_overrides) =>
      fallback({ folder_overrides, project_overrides: { shop: inheriting(fields) } }),
    ),
  ),
  ...["shop.stg_*", "shop.other"].map((key) =>
    fallback({
      dataset_overrides: { [key]: inheriting({ gcs_csv_delimiter: ";" }) },
      table_overrides: {
        "shop.stg_a.e*": inheriting({ gcs_csv_export_header: true }),
        "shop:stg_a.events": inheriting({ gcs_snapshot_format: "CSV" }),
      },
    }),
  ),
  fallback({ folder_overrides: { 1: inheriting({ gcs_snapshot_format: "CSV" }) } }),
  { fallback_policy: both },
  { schedulers: [] },
  { schedulers: heartbeat },
  { schedulers: [heartbeat, heartbeat] },
  { schedulers: [heartbeat, { name: "b", cron: "0 1 * * MON", payload: { folders_include_list: [1, "2"] } }] },
  ...["0 0 * * * *", "60 * * * *", "0 0 L * *", "0 0 30 2 1"].map((cron) => scheduler({ cron })),
  scheduler({ name: "heart beat" }),
  scheduler({ is_dry_run: true }),
  payload({ is_dryrun: true }),
  payload({ is_dry_run: "maybe" }),
  payload({ is_dry_run: "True", tables_exclude_list: ["Shop.Sales.Orders", "REGEX:(?P<a>x)(y)\\_"] }),
  payload({ projects_include_list: [] }),
  payload({ projects_include_list: ["regex:shop"] }),
  payload({ tables_exclude_list: "shop.sales.orders" }),
  ...["orders", "shop.sales.*", "regex:", "regex:(?!a)", "regex:*_test", `regex:${"a".repeat(1001)}`].map((entry) =>
    payload({ tables_exclude_list: [entry] }),
  ),
  { additional_backup_operation_projects: ["one,two"] },
  { additional_backup_destinations: { "*": ["vault", "vault.snapshots", "gs://bucket/a/"] } },
  { additional_backup_destinations: { "shop.sales.orders": ["vault"] } },
  { additional_backup_destinations: { shop: ["s3://bucket"] } },
];

/** The problems that terraform/modules/settings finds in each set of variables. It uses no provider. */
function terraformProblems(cases) {
  const folder = mkdtempSync(join(tmpdir(), "bqbm-settings-"));
  try {
    writeFileSync(join(folder, "cases.json"), JSON.stringify({ ...cases.map((each) => ({ ...base, ...each })) }));
    writeFileSync(
      join(folder, "main.tf"),
      `module "settings" {
        source = "${relative(folder, join(root, "terraform/modules/settings"))}"
        for_each = jsondecode(file("cases.json"))
        schedulers = each.value.schedulers
        fallback_policy = each.value.fallback_policy
        additional_operation_projects = each.value.additional_backup_operation_projects
        additional_destinations = each.value.additional_backup_destinations
      }
      output "problems" { value = { for index, result in module.settings : index => result.problems } }`,
    );
    for (const command of [["get"], ["plan", "-no-color", "-out=plan"]]) {
      expect(terraform(folder, ...command)).toMatchObject({ status: 0, stderr: "" });
    }
    return JSON.parse(terraform(folder, "show", "-json", "plan").stdout).planned_values.outputs.problems.value;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const coreAccepts = (variables) => parseConfig({ ...base, ...variables }).ok;

test("Terraform refuses at plan time just the variables that core refuses", () => {
  const problems = terraformProblems(CASES);
  const disagreements = CASES.flatMap((variables, index) =>
    coreAccepts(variables) === (problems[index].length === 0) ? [] : `${JSON.stringify(variables)} ${problems[index]}`,
  );
  expect(disagreements).toEqual([]);
  expect(new Set(CASES.map(coreAccepts))).toEqual(new Set([true, false]));
});

test("Terraform takes each of Spring's sample schedules that core takes", () => {
  const lines = read("packages/core/test/fixtures/spring-cron.jsonl").trim().split("\n");
  const samples = [...new Set(lines.map((line) => JSON.parse(line).cron))];
  const valid = samples.filter((backup_cron) => coreAccepts(policy({ backup_cron })));
  const table_overrides = Object.fromEntries(
    valid.map((backup_cron, index) => [`shop.sales.t${index}`, { ...both, backup_cron }]),
  );
  expect(valid.length).toBeGreaterThan(20);
  expect(terraformProblems([fallback({ table_overrides })])[0]).toEqual([]);
});
