import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { STAGES, stagingBucketPrefix } from "@bqbm/core";
import { afterEach, beforeEach, expect, test } from "vitest";
import { access, read, root } from "./files.ts";

const IMAGES = Object.fromEntries(STAGES.map((stage) => [`${stage.toUpperCase()}_IMAGE`, `repo/${stage}:latest`]));
const ENV = { PROJECT_ID: "host", TF_SA: "deployer", ACCOUNT: "me@example.com", COMPUTE_REGION: "region", ...IMAGES };

let state: string;
beforeEach(() => {
  state = mkdtempSync(join(tmpdir(), "bqbm-scripts-"));
  symlinkSync(join(import.meta.dirname, "recording-gcloud.sh"), join(state, "gcloud"));
  writeFileSync(join(state, "sleep"), "#!/bin/sh\n", { mode: 0o755 });
});
afterEach(() => rmSync(state, { recursive: true }));

function run(script, args = [], env = ENV) {
  writeFileSync(join(state, "calls"), "");
  const { status, stderr } = spawnSync(join(root, "scripts", script), args, {
    cwd: state,
    env: { PATH: `${state}:${process.env.PATH}`, STATE: state, ...env },
    encoding: "utf8",
  });
  const calls = readFileSync(join(state, "calls"), "utf8").split("\n").filter(Boolean);
  const bindings = calls.flatMap(
    (call) =>
      /add-iam-policy-binding (\S+) .*--member=(\S+) --role=(\S+) --condition=None/.exec(call)?.slice(1).join(" ") ??
      [],
  );
  return { status, stderr, calls, bindings };
}

const ACCOUNTS = [...STAGES, "upkeep"];
const member = (account) =>
  `serviceAccount:${account === "terraform" ? "deployer" : account.replace("_", "-")}@host.iam.gserviceaccount.com`;

const listed = (place, id, accounts = ACCOUNTS, owner = `projects/${id}`) =>
  accounts.flatMap((account) =>
    access.grants[account]
      .filter(({ on }) => on.includes(place))
      .map(
        ({ role }) =>
          `${id} ${member(account === "upkeep" ? "bqbm-upkeep" : account)} ${role in access.customRoles ? `${owner}/roles/${role}` : role}`,
      ),
  );

const folderLookup = ["dispatcher", "configurator", "bqbm-upkeep"].map(
  (account) => `10 ${member(account)} roles/browser`,
);

test.each(readdirSync(join(root, "scripts")).filter((file) => file.endsWith(".sh")))(
  "%s prints its usage when given nothing, and changes nothing",
  (script) => {
    expect(run(script, [], {})).toMatchObject({ status: 2, stderr: expect.stringContaining("Usage:"), calls: [] });
    expect(run(script, ["--help"])).toMatchObject({ status: 0, calls: [] });
  },
);

test.each([
  [
    "prepare_data_projects.sh",
    ["plain", "in-folder"],
    [...listed("dataProject", "plain"), ...listed("dataProject", "in-folder"), ...folderLookup],
  ],
  [
    "prepare_data_folders.sh",
    ["folders/30"],
    [...listed("dataFolder", "30", ACCOUNTS, "organizations/1"), ...folderLookup],
  ],
  ["prepare_backup_storage_projects.sh", ["vault"], listed("storageProject", "vault")],
  ["prepare_vault_source_projects.sh", ["vault"], listed("vaultSource", "vault")],
  ["prepare_backup_operation_projects.sh", ["jobs"], listed("operationProject", "jobs")],
  [
    "prepare_backup_operation_projects_for_terraform.sh",
    ["jobs"],
    [`jobs ${member("terraform")} roles/logging.configWriter`],
  ],
  [
    "prepare_terraform_service_account.sh",
    [],
    [
      ...listed("hostProject", "host", ["terraform"]),
      "deployer@host.iam.gserviceaccount.com user:me@example.com roles/iam.serviceAccountTokenCreator",
    ],
  ],
])("%s makes exactly its grants, and can run twice", (script, args, bindings) => {
  expect(bindings).not.toEqual([]);
  expect(run(script, args)).toMatchObject({ status: 0, bindings });
  expect(run(script, args)).toMatchObject({ status: 0, bindings });
});

test("upkeep may change the access to the vault's staging buckets, and to no other", () => {
  const condition = `startsWith("projects/_/buckets/${stagingBucketPrefix("example.com:vault")}")`;
  const { calls } = run("prepare_vault_source_projects.sh", ["example.com:vault"]);
  expect(calls.filter((call) => /--role=\S*bqbmVaultStaging/.test(call))).toEqual([expect.stringContaining(condition)]);
});

test("a custom role is created with its permissions, and brought back if it was deleted", () => {
  const script = "prepare_backup_operation_projects.sh";
  expect(run(script, ["jobs"]).calls).toContainEqual(
    expect.stringMatching(/^iam roles create bqbmJobReader --project=jobs .*--permissions=bigquery.jobs.get /),
  );
  writeFileSync(join(state, "bqbmJobReader--project=jobs"), "True");
  expect(run(script, ["jobs"])).toMatchObject({ status: 0, bindings: listed("operationProject", "jobs") });
});

test("scheduled jobs get their grants only when JOBS names them", () => {
  const granted = (JOBS) => run("prepare_backup_storage_projects.sh", ["vault"], { ...ENV, JOBS });
  expect(granted("verify").bindings).toEqual([
    ...listed("storageProject", "vault"),
    `vault ${member("bqbm-verify")} projects/vault/roles/bqbmBackupInspector`,
  ]);
  expect(granted("verify,drill")).toMatchObject({ status: 2, calls: [] });
});

test("renamed accounts come from the SA_*_EMAIL variables", () => {
  const env = Object.fromEntries(STAGES.map((stage) => [`SA_${stage.toUpperCase()}_EMAIL`, `${stage}@example.com`]));
  expect(run("prepare_backup_operation_projects.sh", ["jobs"], env).bindings).toContain(
    "jobs serviceAccount:tagger@example.com projects/jobs/roles/bqbmJobReader",
  );
});

test.each([
  ["prepare_data_projects.sh", ["good", "one,two"], ENV, '"one,two" is not a project id'],
  ["prepare_data_folders.sh", ["finance"], ENV, '"finance" is not a folder number'],
  ["prepare_data_projects.sh", ["good"], { SA_DISPATCHER_EMAIL: "d@example.com" }, "Export PROJECT_ID"],
  ["deploy_services.sh", [], { ...ENV, TAGGER_IMAGE: IMAGES.DISPATCHER_IMAGE }, "TAGGER_IMAGE names another"],
])("%s %j refuses bad input before any change", (script, args, env, message) => {
  expect(run(script, args, env)).toMatchObject({ status: 2, stderr: expect.stringContaining(message), calls: [] });
});

test("a refused grant fails the script, but a refused folder look-up only warns", () => {
  const refusing = (REFUSE) => run("prepare_data_projects.sh", ["in-folder"], { ...ENV, REFUSE });
  expect(refusing("jobUser").status).toBe(1);
  expect(refusing("folders add-iam-policy-binding")).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("gcloud resource-manager folders add-iam-policy-binding 10 "),
  });
});

test("prepare_autoload_datasets.sh confines writing to the datasets", () => {
  const { status, calls } = run("prepare_autoload_datasets.sh", ["jobs", "shop.Staging"]);
  const bindings = calls.filter((call) => call.includes("add-iam-policy-binding"));
  expect(status).toBe(0);
  expect(bindings).toEqual([
    expect.stringMatching(/ jobs .*autoloader@host.*jobUser --condition=None/),
    expect.stringMatching(/ jobs .*bqbmJobReader --condition=None/),
    expect.stringMatching(/ shop .*bqbmLoadWriter .*startsWith\("projects\/shop\/datasets\/Staging\/"\)/),
  ]);
});

test("enable_gcp_apis.sh enables Terraform's APIs in one call", () => {
  const apis = read("terraform/apis.txt").trim().split("\n");
  expect(run("enable_gcp_apis.sh").calls).toEqual([`services enable --project=host ${apis.join(" ")}`]);
  expect(apis.length, "gcloud's limit for one call").toBeLessThanOrEqual(20);
});

test("deploy_services.sh builds each service into the image of its name", () => {
  const call = run("deploy_services.sh").calls.at(-1);
  const substitutions = new URLSearchParams(/--substitutions=(\S+)/.exec(call)[1].replaceAll(",", "&"));
  const build = read("cloudbuild.yaml").replace(/\$\{(\w+)\}/g, (_, name) => substitutions.get(name));
  expect(build).toContain('SERVICE=jobs, --tag, "repo/bqsm-jobs:latest"');
  for (const stage of STAGES) {
    expect(build).toContain(`SERVICE=${stage.replace("_", "-")}, --tag, "repo/${stage}:latest"`);
    expect(build).toContain(`  - repo/${stage}:latest\n`);
  }
});

test("deploy_services.sh builds as an account of its own, which reads no bucket but the source's", () => {
  const { calls } = run("deploy_services.sh");
  const builder = "bqbm-builder@host.iam.gserviceaccount.com";
  expect(calls.slice(1)).toEqual([
    expect.stringContaining("iam service-accounts create bqbm-builder "),
    expect.stringContaining(`${builder} --role=roles/logging.logWriter --condition=None`),
    expect.stringContaining(`${builder} --role=roles/artifactregistry.writer --condition=None`),
    expect.stringMatching(/storage.objectViewer --condition=\S+startsWith\("projects\/_\/buckets\/host_cloudbuild"\)/),
    expect.stringContaining(`--service-account=projects/host/serviceAccounts/${builder} `),
  ]);
  expect(run("deploy_services.sh").calls.join()).not.toContain("service-accounts create");
});
