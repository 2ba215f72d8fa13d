import { randomBytes } from "node:crypto";
import { memberOfAccount } from "@bqbm/cli/local/grants";
import { DAY_MS, isoTime, parseTable, stagingBucketCondition } from "@bqbm/core";
import { diagnose } from "@bqbm/operations/doctor/diagnose";
import { vaultPlanLines } from "@bqbm/operations/reports/vault";
import { planVault } from "@bqbm/operations/vault/init";
import { openVault } from "@bqbm/operations/vault/session";
import { protectionStatus, runUpkeep } from "@bqbm/recovery";
import { lockedCopies, Vault } from "@bqbm/repository";
import { expect, test } from "vitest";
import { EXPORT_POLICY, HOST, SNAPSHOT_POLICY } from "../../src/index.ts";
import { ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { deployWithVault, FROM_VAULT, LOCKED } from "./estate.ts";

const EVENTS = "shop.sales.events";
const BY_DAY = { schema: { fields: [{ name: "day", type: "DATE" }] }, timePartitioning: { type: "DAY", field: "day" } };

test("copies only what is new, extends what is current or an open loss's last, and lets the rest lapse", async () => {
  const policy = { ...EXPORT_POLICY, backup_only_if_changed: "true", gcs_incremental: "true" };
  const { deployment, emulator, writer, sync, names, bqbm } = await deployWithVault({ policy });
  const { bigquery, clock } = emulator;
  bigquery.createTable(EVENTS, BY_DAY, [{ day: "2024-05-01" }]);
  bigquery.createTable("shop.sales.emptied", PLAIN, ROWS);
  await deployment.run();
  const { bytes, ...counts } = await sync();
  expect(counts).toMatchObject({ problems: [], copied: 3 });
  // Were this the last sync, each object would still last the vault's ten days.
  const lapsing = () =>
    emulator.storage
      .listObjects(LOCKED)
      .filter(({ retention }) => Date.parse(retention.retainUntilTime) < clock.now() + 10 * DAY_MS)
      .map(({ name }) => name.split("/")[0]);
  expect(lapsing()).toEqual([]);
  const first = names("");
  expect(await sync()).toMatchObject({ problems: [], copied: 0, extended: 0, tables: 3, bytes });
  expect(names("")).toEqual(first);

  bigquery.appendRows(EVENTS, [{ day: "2024-05-02" }]);
  bigquery.replaceRows("shop.sales.emptied", []);
  await deployment.nextDay();
  expect(await sync()).toMatchObject({ problems: [], copied: 2 });
  expect(names("files/project=shop/dataset=sales/table=events/")).toHaveLength(2);
  expect(lapsing(), "only what has been replaced").toEqual(["copies", "syncs"]);

  for (const days of [6, 6]) {
    clock.advance((days - 1) * DAY_MS);
    await deployment.nextDay();
    expect(await protectionStatus(writer)).toMatchObject({ ok: false, vault: { isOverdue: true } });
    expect(await runUpkeep(writer)).toMatchObject({ problems: [], counts: { vault: { copied: 0, extended: 5 } } });
    expect((await protectionStatus(writer)).vault).toMatchObject({ isOverdue: false });
  }
  const { value } = await bqbm.json("backups", ...FROM_VAULT);
  expect(value.map(({ table, rows }) => `${table} ${rows}`)).toEqual([
    "shop.sales.emptied 0",
    "shop.sales.emptied 2",
    `${EVENTS} 2`,
    `${ORDERS} 2`,
  ]);
  expect((await bqbm("restore", EVENTS, ...FROM_VAULT, "--to", "shop.sales.back", "--yes")).code).toBe(0);
  expect(bigquery.readRows("shop.sales.back")).toHaveLength(2);
});

test("upkeep that begins beside a run locks that run's last backups too", async () => {
  const { deployment, writer } = await deployWithVault({ policy: EXPORT_POLICY });
  // The run gets no further until upkeep asks for its end.
  const runs = [() => deployment.run()];
  const { counts } = await runUpkeep(writer, { runUnderWay: () => runs.pop()?.() });
  expect(counts.vault).toMatchObject({ copied: 1 });
});

test("a copy counts only with its manifest, and the next sync neither exports nor copies it again", async () => {
  const { deployment, emulator, sync, names, bqbm } = await deployWithVault({}, { location: "EU" });
  // Large enough for a rewrite of several calls.
  const rows = [{ id: "1", note: randomBytes(1_200_000).toString("base64") }];
  emulator.bigquery.replaceRows(ORDERS, rows);
  await deployment.run();
  const stop = emulator.faults.add(({ method, resource }) =>
    method === "storage.objects.insert" && resource.startsWith(`${LOCKED}/copies/`)
      ? { fail: { status: 400, reason: "invalid" } }
      : undefined,
  );
  emulator.calls.reset();
  expect(await sync()).toMatchObject({ ok: false, copied: 0 });
  expect(emulator.calls.count({ method: "storage.objects.rewrite" })).toBe(2);
  expect([names("files/").length, (await bqbm.json("backups", ...FROM_VAULT)).value]).toEqual([1, []]);
  stop();
  expect(await sync()).toMatchObject({ problems: [], copied: 1 });
  expect(emulator.calls.count({ method: "storage.objects.rewrite" })).toBe(2);
  expect(emulator.bigquery.listJobs().filter((job) => job.configuration.extract)).toHaveLength(1);
  const [staging] = emulator.storage.listBuckets().filter(({ name }) => name.includes("-staging-"));
  expect(emulator.storage.listObjects(staging.name)).toEqual([]);
  for (const name of [staging.name, LOCKED])
    expect(JSON.stringify(emulator.storage.getBucket(name).iamPolicy)).not.toMatch(/project(Viewer|Editor)/);
});

test("a policy opts out only where the operator allows, and hidden rows are never exported", async () => {
  const policy = { ...SNAPSHOT_POLICY, vault_opt_out: "true" };
  const variables = { vault_opt_out_scopes: ["shop.sales.tmp_*"] };
  const { deployment, emulator, sync, names } = await deployWithVault({ policy, variables });
  for (const table of ["tmp_1", "guarded"]) emulator.bigquery.createTable(`shop.sales.${table}`, PLAIN, ROWS);
  const grantees = [`serviceAccount:${deployment.config.stages.snapshoter_bq.accountEmail}`];
  emulator.bigquery.addRowAccessPolicy("shop.sales.guarded", { policyId: "all", filterPredicate: "TRUE", grantees });
  await deployment.run();
  expect(await sync()).toMatchObject({
    optedOut: 1,
    problems: [expect.stringMatching(/guarded: Row access policies hide rows/)],
  });
  expect(names("copies/")).toEqual([expect.stringContaining("table=orders/")]);
});

test("a trial is copied anew once it is locked, and an erased copy is not restored", async () => {
  const { deployment, emulator, admin, initVault, sync, bqbm } = await deployWithVault({}, { unlocked: true });
  const findings = async () => (await diagnose(admin)).findings.filter(({ subject }) => subject === `gs://${LOCKED}`);
  await deployment.run();
  await sync();
  expect(await findings()).toMatchObject([{ reason: "vaultUnlocked" }]);

  const plan = await bqbm("vault", "init", `gs://${LOCKED}/`, "--lock-days", "10");
  expect([plan.code, plan.stdout]).toEqual([2, expect.stringMatching(/CANNOT BE UNDONE.*10 days.*a month/s)]);
  await expect(openVault(admin, { vault: "gs://vault-exports" })).rejects.toThrow("is no vault");
  await initVault();
  expect(await sync()).toMatchObject({ problems: [], isLocked: true, copied: 1, copiedDefinitions: 1 });
  expect(await findings()).toEqual([]);
  emulator.iam.revoke(memberOfAccount(admin.config, "upkeep"), "bqbmVaultStaging", "vault");
  expect(await findings()).toMatchObject([{ severity: "fault", message: expect.stringMatching(/bqbmVaultStaging/) }]);
  emulator.iam.grant(
    memberOfAccount(admin.config, "upkeep"),
    "bqbmVaultStaging",
    "vault",
    stagingBucketCondition("vault"),
  );
  emulator.iam.grant(
    `serviceAccount:bqbm-upkeep@${HOST}.iam.gserviceaccount.com`,
    "roles/storage.admin",
    `gs://${LOCKED}`,
  );
  expect(await findings()).toMatchObject([{ severity: "fault", reason: "vaultWriterCanDelete" }]);
  await expect(initVault({ lockDays: 9 })).rejects.toThrow("cannot be undone");
  await expect(planVault(admin, "gs://vault-exports", { lockDays: 10 })).rejects.toThrow("is no vault");
  const inHost = await planVault(admin, "gs://beside-the-backups", { lockDays: 10 });
  expect(vaultPlanLines(inHost, HOST).at(-1)).toMatch(/^Whoever owns host-project can lift the lien/);

  const vault = new Vault(deployment.cloud, LOCKED);
  const scope = parseTable(ORDERS);
  await vault.markErased({ scope, before: isoTime(deployment.now()), reason: "asked for" });
  expect(await lockedCopies(vault, scope, isoTime(deployment.now()))).toHaveLength(2);
  const refused = await bqbm("restore", ORDERS, ...FROM_VAULT, "--to", "shop.sales.back", "--yes");
  expect([refused.code, emulator.bigquery.findTable("shop.sales.back")]).toEqual([1, undefined]);

  const asOf = isoTime(deployment.now());
  emulator.clock.advance(DAY_MS);
  await vault.markErased({ scope: { project: "shop" }, before: "2020-01-01T00:00:00.000Z", reason: "old rows" });
  const { stderr } = await bqbm("verify", ...FROM_VAULT, "--as-of", asOf);
  expect(stderr).toContain("shop from before 2020-01-01 00:00:00 UTC is left out");
});

test("a snapshot comes back with its partition times and its row access policies", async () => {
  const { deployment, emulator, sync, bqbm } = await deployWithVault();
  const { bigquery } = emulator;
  bigquery.createTable(EVENTS, { ...PLAIN, timePartitioning: { type: "DAY" } });
  for (const day of ["20240501", "20240502"]) bigquery.appendRows(`${EVENTS}$${day}`, [{ id: day }]);
  bigquery.addRowAccessPolicy(ORDERS, {
    policyId: "all",
    filterPredicate: "TRUE",
    grantees: ["allAuthenticatedUsers"],
  });
  await deployment.run();
  expect(await sync()).toMatchObject({ problems: [], copied: 2 });

  bigquery.deleteDataset("shop.sales");
  const restored = await bqbm("restore", "shop.sales", ...FROM_VAULT, "--create-dataset", "--yes");
  expect(restored.code, restored.stdout + restored.stderr).toBe(0);
  expect(bigquery.readRows(`${EVENTS}$20240501`)).toMatchObject([{ id: "20240501" }]);
  expect(await deployment.cloud.tables.rowPolicies(parseTable(ORDERS))).toMatchObject([{ id: "all" }]);
});
