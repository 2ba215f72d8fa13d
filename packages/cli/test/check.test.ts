import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, describe, expect, it } from "vitest";
import { bqbm } from "./process.ts";

const policies = fileURLToPath(new URL("../../core/test/fixtures/policies", import.meta.url));
const samples = (prefix) => readdirSync(policies).filter((name) => name.startsWith(prefix));
const clean = JSON.parse(readFileSync(join(policies, "same-clean.json"), "utf8"));
const tfvars = readFileSync(new URL("fixtures/manual.tfvars", import.meta.url), "utf8");

const cwd = mkdtempSync(join(tmpdir(), "bqbm-check-"));
afterAll(() => rmSync(cwd, { recursive: true }));

function check(files, ...args) {
  for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
  return bqbm(["check", ...Object.keys(files), ...args], { cwd });
}

describe("policy files", () => {
  it("reads every spelling of one policy alike", async () => {
    const { code, stdout } = await bqbm(["check", "--json", ...samples("same-")], { cwd: policies });
    const { config_source, ...policy } = clean;
    expect(code).toBe(0);
    expect(JSON.parse(stdout)).toMatchObject(samples("same-").map((file) => ({ file, policy, warnings: [] })));
  });

  it("says what a format may not bring back", async () => {
    const { backup_cron, backup_time_travel_offset_days, backup_storage_project } = clean;
    const exportAs = (gcs_snapshot_format) =>
      JSON.stringify({
        ...{ backup_cron, backup_time_travel_offset_days, backup_storage_project, gcs_snapshot_format },
        ...{ backup_method: "GCS Snapshot", gcs_snapshot_storage_location: "gs://vault/" },
      });
    const { code, stdout } = await check({ "p.json": exportAs("PARQUET"), "j.json": exportAs("JSON") });
    expect(code).toBe(0);
    expect(stdout).toMatch(/^p.json: ok.*\n +Parquet may round FLOAT64/);
    expect(stdout).toMatch(/j.json: ok.*\n +JSON may not hold RANGE.*\n.*_PARTITIONTIME/);
  });

  it("says which backups would not survive the loss of a region", async () => {
    const { backup_cron, backup_time_travel_offset_days, backup_storage_project } = clean;
    const policy = (fields) =>
      JSON.stringify({ backup_cron, backup_time_travel_offset_days, backup_storage_project, ...fields });
    const exportTo = (gcs_snapshot_storage_location) =>
      policy({ backup_method: "GCS Snapshot", gcs_snapshot_format: "JSON", gcs_snapshot_storage_location });
    const snapshots = { bq_snapshot_storage_dataset: "snapshots", bq_snapshot_expiration_days: "30" };
    const { stdout } = await check({
      "s.json": policy({ backup_method: "BigQuery Snapshot", ...snapshots }),
      "l.json": exportTo("gs://vault-{location}/"),
      "b.json": exportTo("gs://vault/"),
    });
    expect(stdout).toMatch(/s.json.*none survives.*l.json.*do not survive.*b.json.*only if the bucket is dual/s);
  });

  it("names the file, each field at fault and the fix", async () => {
    const { code, stderr } = await bqbm(["check", "same-clean.json", ...samples("bad-")], { cwd: policies });
    expect(code).toBe(2);
    expect(stderr.trimEnd().split("\n")).toEqual(
      [
        /^bad-appended-twice.json: error: the file holds a second object at line 2.*Keep one/,
        /^bad-cron-never-fires.json: error: backup_cron: .*never fires. Choose/,
        /^bad-csv-options-missing.json: error: gcs_csv_delimiter: is missing.*Add it/,
        /^bad-csv-options-missing.json: error: gcs_csv_export_header: is missing.*Add it/,
        /^bad-empty.json: error: the file is empty. Write/,
        /^bad-five-field-cron.json: error: backup_cron: .*Write "0 0 2 \* \* \*"/,
        /^bad-three-problems.json: error: backup_time_travel_offset_days: is "8".*0 to 7/,
        /^bad-three-problems.json: error: bq_snapshot_expiration_days: is "0".*greater than 0/,
        /^bad-three-problems.json: error: gcs_avro_use_logical_types: is "ture". Write true or false/,
      ].map((line) => expect.stringMatching(line)),
    );
  });

  it("warns, and still exits 0", async () => {
    const { code, stderr } = await check({
      "weekly.json": JSON.stringify({ ...clean, backup_cron: "@weekly", bq_snapshot_expiration_days: 3 }),
      "hourly.json": JSON.stringify({ ...clean, backup_cron: "@hourly", bq_snapshot_expiration_days: 42 }),
      "system.json": JSON.stringify({ ...clean, config_source: "SYSTEM" }),
    });
    expect(code).toBe(0);
    expect(stderr).toMatch(/weekly.json: warning: .*before the next is due/);
    expect(stderr).toMatch(/hourly.json: warning: .*1,000 snapshots/);
    expect(stderr).toMatch(/system.json: warning: .*fallback policy applies instead/);
  });

  it("goes on after a file that it cannot read, with no stack", async () => {
    const files = { "huge.json": " ".repeat(70_000), "good.json": JSON.stringify(clean) };
    const { code, stdout, stderr } = await check(files, "absent.json", ".");
    expect(code).toBe(2);
    expect(stdout).toContain("good.json: ok");
    expect(stderr).toMatch(/^huge.json: .*larger than 64 KiB.*\nabsent.json: .*not exist.*\n\.: .*is a folder.*\n$/);
  });

  it("keeps a file's text from controlling the terminal", async () => {
    const key = "\x1b[2J\x9b\u202e\n";
    const files = { "escape.json": JSON.stringify({ ...clean, [key]: 1 }) };
    const [text, json] = [await check(files), await check(files, "--json")];
    expect(text.stderr).toContain("\\u001b[2J\\u009b\\u202e\\n");
    expect(json.stdout).toMatch(/^[ -~\n]+$/);
    expect(JSON.parse(json.stdout)[0].warnings[0].path).toContain("\u202e");
  });
});

describe("Terraform variables", () => {
  const variables = {
    project: "acme-host",
    compute_region: "europe-west1",
    data_region: "eu",
    schedulers: [{ name: "hourly", cron: "0 * * * *", payload: { projects_include_list: ["shop"] } }],
    fallback_policy: { default_policy: { ...clean, backup_cron: "@monthly" } },
  };

  it("accepts HCL, also as Windows saves it", async () => {
    const windows = Buffer.from(`\uFEFF${tfvars.replaceAll("\n", "\r\n")}`, "utf16le");
    const summary = "ok (project acme-host, 1 scheduler, 1 fallback override)";
    const result = await check({ "a.tfvars": tfvars, "b.tfvars": windows });
    expect({ ...result, stdout: result.stdout.replace(/^ .*\n/gm, "") }).toEqual({
      code: 0,
      stdout: `a.tfvars: ${summary}\nb.tfvars: ${summary}\n`,
      stderr: expect.stringMatching(/^(.\.tfvars: warning: notification_channels: .*nobody will be told.*\n){2}$/),
    });
  });

  it("reads the manual's single backslash, and says that Terraform will not", async () => {
    const { code, stderr } = await check({ "c.tfvars": tfvars.replace("\\\\_(test", "\\_(test") });
    expect(code).toBe(0);
    expect(stderr).toMatch(/^c.tfvars: warning: line 23: Terraform itself refuses/);
  });

  it("gives the line of a syntax error and the path of each problem", async () => {
    const { code, stderr } = await check({
      "escape.tfvars": tfvars.replace("^test_", "\\d+"),
      "csv.tfvars": tfvars.replace(/.*gcs_csv_.*\n/g, ""),
      "deep.tfvars": `a = ${"[".repeat(100_000)}`,
      "after.tfvars": tfvars,
      "escape.tfvars.json": '{"a": "regex:.*\\_test"}',
      "comment.tfvars.json": `// note\n${JSON.stringify(variables)}`,
    });
    expect(code).toBe(2);
    expect(stderr).toMatch(/escape.tfvars: error: .*line 19.*Write each backslash twice/);
    expect(stderr).toContain(
      'csv.tfvars: error: fallback_policy.folder_overrides["456"].gcs_csv_delimiter: is missing',
    );
    expect(stderr).toMatch(/escape.tfvars.json: error: .*Write each backslash twice/);
    expect(stderr).toMatch(/deep.tfvars: error: .*nested/);
    expect(stderr).not.toContain("after.tfvars: error");
    expect(stderr).toMatch(/comment.tfvars.json: error: .*not valid JSON at line 1/);
  });

  it.each(["prod.tfvars.json", "deployment.json"])("advises on the fallback policies in %s", async (name) => {
    const { code, stderr } = await check({ [name]: JSON.stringify(variables) });
    expect(code).toBe(0);
    expect(stderr).toMatch(/fallback_policy.default_policy.bq_snapshot_expiration_days: .*up to 31 days later/);
  });
});
