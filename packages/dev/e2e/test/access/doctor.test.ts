import { execFileSync } from "node:child_process";
import { grantAsDeployed } from "@bqbm/cli/local/grants";
import { formatPolicyFile, parseTable } from "@bqbm/core";
import { Cloud } from "@bqbm/gcp";
import { diagnose } from "@bqbm/operations/doctor/diagnose";
import { Repository } from "@bqbm/repository";
import { expect, it, onTestFinished } from "vitest";
import { prepareEmulator } from "../../src/deployment.ts";
import { BOTH_POLICY, EXPORT_BUCKET, EXPORT_POLICY, HOST, SNAPSHOT_POLICY } from "../../src/index.ts";
import { cliAt } from "../cli/processes.ts";
import { ORDERS, PLAIN } from "../deploy.ts";

const member = (name: string) => `serviceAccount:${name}@${HOST}.iam.gserviceaccount.com`;
const scope = (payload) => ({ schedulers: [{ name: "heart_beat", cron: "0 * * * *", payload }] });

/** A deployment with all its grants. `shop` lies in folder 20, and that in folder 10. */
async function prepared(options = {}) {
  const { emulator, config } = await prepareEmulator({ policy: BOTH_POLICY, ...options });
  const { resourceManager, storage, bigquery } = emulator;
  resourceManager.createFolder({ id: 10 });
  resourceManager.createFolder({ id: 20, parent: "folders/10" });
  resourceManager.placeProject("shop", "folders/20");
  bigquery.createTable(ORDERS, PLAIN);
  grantAsDeployed(emulator, config);
  const cloud = new Cloud({ project: HOST, caller: "cli", emulator: emulator.address, timing: { pauseMs: 1 } });
  const repository = new Repository(cloud, config, Date.now);
  const closers = [() => cloud.close()];
  onTestFinished(async () => {
    await Promise.all(closers.map((close) => close()));
    await emulator.close();
  });
  const check = () =>
    diagnose({ cloud, config, settings: config, repository, now: Date.now, onClose: (close) => closers.push(close) });
  const change = (resource: string, edit) => {
    const bucket = resource.split("gs://")[1];
    const { bindings = [] } = bucket ? storage.getBucket(bucket).iamPolicy : resourceManager.getIamPolicy(resource);
    (bucket ? storage : resourceManager).setIamPolicy(bucket ?? resource, { bindings: edit(bindings) });
  };
  return {
    emulator,
    config,
    check,
    findings: async () => (await check()).findings,
    bind: (resource, role, who, expression?) =>
      change(resource, (all) => [
        ...all,
        { role, members: [who], condition: expression && { title: "t", expression } },
      ]),
    revoke: (resource, role) => change(resource, (all) => all.filter((binding) => !binding.role.endsWith(role))),
    upload: (table, content, name = "backup_policy.json") => {
      const { bucket, path } = repository.policies.location(parseTable(table));
      const text = typeof content === "string" ? content : JSON.stringify(content);
      storage.writeObject(bucket, path.replace("backup_policy.json", name), text);
    },
  };
}

const brief = (findings) => findings.map(({ severity, reason, subject }) => `${severity} ${reason} ${subject}`);

/** The words that a shell gives to the first `gcloud` of a fix. */
const wordsOf = (fix: string) =>
  execFileSync("bash", ["-c", `gcloud() { printf '%s\\n' "$@"; exit; }; ${fix}`], { encoding: "utf8" })
    .trim()
    .split("\n");

it("prints each fault with its fix, and exits 0 once there is none", async () => {
  const { emulator } = await prepared();
  const bqbm = cliAt(emulator.address);
  expect(await bqbm.json("doctor")).toMatchObject({ code: 0, value: { ok: true, findings: [], notChecked: [] } });
  emulator.bigquery.deleteDataset("vault.snapshots");
  const { code, stdout } = await bqbm("doctor");
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /^fault: vault.snapshots\n.*shop.sales.*\n {2}\$ bq mk --dataset --location=US vault:snapshots\n/,
  );
  expect(stdout).toContain("1 dataset and 0 policy files: 1 fault, 0 warnings.");
});

it("finds destinations that cannot take the tables that go there, and only those", async () => {
  const table_overrides = { "shop.sales.big": { ...SNAPSHOT_POLICY, bq_snapshot_storage_dataset: "brief" } };
  const unused = { elsewhere: { ...SNAPSHOT_POLICY, bq_snapshot_storage_dataset: "unused" } };
  const fallback_policy = { default_policy: BOTH_POLICY, table_overrides, project_overrides: unused };
  const { emulator, findings } = await prepared({ variables: { fallback_policy } });
  const { bigquery } = emulator;
  bigquery.createDataset("vault.brief", { defaultPartitionExpirationMs: "86400000" });
  bigquery.createDataset("shop.empty", { location: "asia-east1" });
  bigquery.createDataset("shop.europe", { location: "EU" });
  bigquery.createTable("shop.europe.orders", PLAIN);
  expect(await findings()).toMatchObject([
    { reason: "locationMismatch", fix: expect.stringContaining("gs://vault-exports-eu --project=vault --location=EU") },
    { reason: "partitionExpiry", fix: "bq update --default_partition_expiration=0 vault:brief" },
    { reason: "locationMismatch", message: expect.stringMatching(/^For shop.europe: /) },
  ]);
});

it("flags lifecycle rules that reach the exports, worst for shared files, and a retention policy", async () => {
  const { emulator, findings, upload } = await prepared();
  const deleting = (condition) => ({ action: { type: "Delete" }, condition: { age: 30, ...condition } });
  const harmless = [
    deleting({ matchesPrefix: ["it's/", "bq/other/"] }),
    deleting({ matchesSuffix: [".tmp"] }),
    { action: { type: "SetStorageClass", storageClass: "COLDLINE" }, condition: { age: 1 } },
  ];
  emulator.storage.patchBucket(EXPORT_BUCKET, { lifecycle: { rule: harmless } });
  expect(await findings()).toEqual([]);
  emulator.storage.patchBucket(EXPORT_BUCKET, {
    lifecycle: { rule: [deleting({ matchesPrefix: ["b"] }), ...harmless] },
  });
  const [{ severity, fix }] = await findings();
  expect(severity).toBe("warning");
  expect(JSON.parse(execFileSync("bash", ["-c", fix.split(" > ")[0]]).toString())).toEqual({ rule: harmless });

  upload(ORDERS, { ...EXPORT_POLICY, gcs_incremental: "true" });
  emulator.storage.patchBucket(EXPORT_BUCKET, { retentionPolicy: { retentionPeriod: 60 } });
  expect(brief(await findings())).toEqual([
    "fault lifecycleRule gs://vault-exports",
    "fault retentionPolicy gs://vault-exports",
  ]);
});

it("checks owners' files for tables in scope", async () => {
  const { findings, upload } = await prepared({
    variables: scope({ projects_include_list: ["shop"], tables_exclude_list: ["shop.sales.left_out"] }),
  });
  upload("shop.sales.order lines", "{ nonsense");
  upload("shop.sales.left_out", "{ nonsense");
  upload("shop.sales.leaky", { ...EXPORT_POLICY, gcs_snapshot_storage_location: "gs://mine/" });
  upload("shop.sales.lost", { ...SNAPSHOT_POLICY, bq_snapshot_storage_dataset: "nowhere" });
  upload("shop.sales.fine", SNAPSHOT_POLICY);
  upload(ORDERS, SNAPSHOT_POLICY, "Bob's policy (1) $HOME.json");
  const found = await findings();
  expect(found).toMatchObject([
    { reason: "brokenPolicy", message: expect.stringContaining("gs://mine/ is not an allowed destination") },
    { reason: "brokenPolicy", subject: expect.stringContaining("table=order lines/") },
    { reason: "destinationMissing", message: expect.stringContaining("shop.sales.lost (its owner's policy)") },
    { reason: "misplacedPolicy", subject: expect.stringContaining("Bob's policy (1) $HOME.json") },
  ]);
  for (const index of [1, 3]) expect(wordsOf(found[index].fix)[2]).toBe(found[index].subject);
});

it("finds a sink that is gone, and a project that never had one", async () => {
  const { emulator, findings, upload } = await prepared();
  emulator.logging.deleteSink("vault", emulator.logging.listSinks("vault")[0].name);
  upload(ORDERS, { ...EXPORT_POLICY, backup_operation_project: undefined });
  expect(brief(await findings())).toEqual(["fault sinkMissing projects/vault", "warning sinkMissing projects/shop"]);
});

it("finds missing grants, unless they are inherited or no policy needs them", async () => {
  const fallback_policy = { default_policy: EXPORT_POLICY, folder_overrides: { 20: SNAPSHOT_POLICY } };
  const variables = { ...scope({ folders_include_list: [20] }), fallback_policy, sa_tagger: "recorder" };
  const { findings, revoke, bind, config } = await prepared({ variables });
  revoke("projects/vault", "bqbmExportWriter");
  revoke("folders/20", "metadataViewer");
  bind("organizations/1", "roles/bigquery.metadataViewer", member("dispatcher"));
  bind("organizations/1", "roles/bigquery.metadataViewer", member("bqbm-upkeep"));
  bind("organizations/1", "roles/bigquery.metadataViewer", member("configurator"));
  expect(await findings()).toEqual([]);

  revoke("folders/10", "browser");
  revoke("folders/20", "bqbmSnapshotSource");
  revoke(`gs://${config.buckets.flags}`, "objectViewer");
  const script = `PROJECT_ID=${HOST} SA_TAGGER_EMAIL=recorder@${HOST}.iam.gserviceaccount.com ./scripts/prepare_data_folders.sh 20`;
  expect(await findings()).toMatchObject([
    { severity: "fault", fix: expect.stringContaining("gcloud resource-manager folders add-iam-policy-binding 10 ") },
    { message: "snapshoter_bq lacks bqbmSnapshotSource.", fix: script },
    {
      message: expect.stringMatching(/^dispatcher lacks roles.storage.objectViewer\. upkeep lacks/),
      fix: expect.stringContaining("terraform"),
    },
  ]);
});

it("finds grants that are too wide, and leaves owners their folder", async () => {
  const { findings, bind, config } = await prepared({ variables: { terraform_service_account: "tf@example.com" } });
  const [policies, catalog] = [config.buckets.policies, config.buckets.catalog].map((name) => `gs://${name}`);
  const under = (prefix) =>
    `resource.name.startsWith("projects/_/buckets/${config.buckets.policies}/objects/${prefix}")`;
  bind(policies, "roles/storage.objectUser", "group:owners@example.com", under("policy/"));
  bind(policies, "roles/storage.legacyBucketReader", "group:owners@example.com");
  bind(policies, "roles/storage.legacyBucketOwner", `projectOwner:${HOST}`);
  bind(`projects/${HOST}`, "roles/storage.admin", "serviceAccount:tf@example.com");
  expect(await findings()).toEqual([]);

  bind(policies, "roles/storage.objectUser", "user:ann@example.com", under("state/"));
  bind(catalog, "roles/storage.objectUser", member("tagger"));
  bind(catalog, "roles/storage.objectViewer", "allUsers");
  bind("organizations/1", "roles/storage.admin", "group:ops@example.com");
  bind("projects/vault", "roles/bigquery.dataOwner", member("snapshoter-bq"));
  const found = await findings();
  expect(brief(found)).toEqual([
    `fault publicBucket ${catalog}`,
    `fault writeTooWide ${catalog}`,
    `fault writeTooWide ${policies}`,
    "warning writeTooWide organizations/1",
    "warning grantTooWide projects/vault",
  ]);
  expect(wordsOf(found[2].fix).slice(2)).toEqual([
    "remove-iam-policy-binding",
    policies,
    "--member=user:ann@example.com",
    "--role=roles/storage.objectUser",
    `--condition=^~~^title=t~~expression=${under("state/")}`,
  ]);
});

it("says what it may not look at, and goes on with the rest", async () => {
  const { emulator, check, revoke } = await prepared();
  revoke("projects/shop", "jobUser");
  emulator.bigquery.deleteDataset("vault.snapshots");
  const refused = ["resourcemanager.organizations.getIamPolicy", "storage.buckets.get", "logging.sinks.get"];
  emulator.faults.add(({ method }) =>
    refused.includes(method) ? { fail: { status: 403, reason: "forbidden" } } : undefined,
  );
  const { findings, notChecked } = await check();
  expect(brief(findings)).toEqual(["fault destinationMissing vault.snapshots", "warning grantMissing projects/shop"]);
  expect(notChecked.map(({ subject }) => subject)).toEqual([
    "bucket gs://vault-exports",
    "the grants on organizations/1",
    "the log sink of vault",
  ]);
});

it("makes no more calls for 900 tables with policy files than for two", async () => {
  const { emulator, config, check, upload } = await prepared({ emulator: { pageSize: 1000 } });
  const callsWith = async (from: number, to: number) => {
    const ids = Array.from({ length: to - from }, (_, index) => `t${from + index}`);
    emulator.bigquery.createTables("shop.sales", ids);
    const files = [SNAPSHOT_POLICY, formatPolicyFile(config.fallback.default, "SYSTEM")];
    for (const [index, id] of ids.entries()) upload(`shop.sales.${id}`, files[index % 2]);
    emulator.calls.reset();
    expect(await check()).toMatchObject({ findings: [], checked: { policyFiles: to } });
    return emulator.calls.count();
  };
  const few = await callsWith(0, 2);
  expect(await callsWith(2, 900)).toBe(few);
});

it("checks the destinations of patterns and of each location, and what an override inherits", async () => {
  const fallback_policy = {
    default_policy: { ...SNAPSHOT_POLICY, bq_snapshot_storage_dataset: "snapshots_{location}" },
    folder_overrides: { 99: BOTH_POLICY },
    table_overrides: {
      "shop.sales.ord*": { inherit: true, bq_snapshot_storage_dataset: "orders_{location}" },
      "shop.sales.items": { inherit: true, backup_method: "Both" },
    },
  };
  const { findings } = await prepared({ variables: { fallback_policy } });
  expect(brief(await findings()).sort()).toEqual([
    'fault brokenPolicy fallback_policy.table_overrides["shop.sales.items"].gcs_snapshot_format',
    'fault brokenPolicy fallback_policy.table_overrides["shop.sales.items"].gcs_snapshot_storage_location',
    "fault destinationMissing vault.orders_us",
    "fault destinationMissing vault.snapshots_us",
  ]);
});

it("says when nobody will be told, and when upkeep has failed, stopped or lacks a grant", async () => {
  const { emulator, config, findings, revoke } = await prepared({ variables: { notification_channels: [] } });
  const finished = (finishedAt, ok) => {
    const last = { startedAt: finishedAt, finishedAt, ok, summary: "", problems: ok ? [] : ["prune: refused"] };
    emulator.storage.writeObject(
      config.buckets.catalog,
      "upkeep/marker.json",
      JSON.stringify({ formatVersion: 1, rounds: 1, last }),
    );
  };
  finished(new Date().toISOString(), false);
  expect(brief(await findings())).toEqual([
    "warning nobodyIsTold notification_channels",
    "warning upkeepFailed upkeep",
  ]);
  finished("2020-01-01T00:00:00.000Z", true);
  revoke("projects/vault", "bqbmBackupPruner");
  expect(await findings()).toMatchObject([{ message: "upkeep lacks bqbmBackupPruner." }, {}, { reason: "upkeepLate" }]);
});
