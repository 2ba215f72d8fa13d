import { scheduleUpkeep } from "@bqbm/cli/local/upkeep";
import { DAY_MS, HOUR_MS, MINUTE_MS, parseTable } from "@bqbm/core";
import { prepareRunHere, runHere } from "@bqbm/operations/runs/run-here";
import { holdBackup, listRestores, planHold, runUpkeep, storeRestore, verifyBackups } from "@bqbm/recovery";
import { Catalog } from "@bqbm/repository";
import { expect, it, onTestFinished } from "vitest";
import { EXPORT_BUCKET, EXPORT_POLICY, HOST, SNAPSHOT_POLICY } from "../../src/index.ts";
import { cli, contextOf, emptyBucket, newestOf } from "../audit/tools.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN } from "../deploy.ts";
import { plan, restore } from "../restore/restoring.ts";
import { idsOf, withHistory } from "./pruning.ts";

const LAST_TWO = { ...SNAPSHOT_POLICY, retention_keep_last: "2" };
const here = (deployment, request = {}) =>
  runHere(deployment, prepareRunHere(deployment, request), { silenceMs: 20_000 });

it("follows a whole run once a day, and costs one call in between", async () => {
  const deployment = await withHistory(LAST_TWO, 3);
  const { clock, calls } = deployment.emulator;
  for (const request of [{ dryRun: true }, { tables: [ORDERS] }])
    expect((await here(deployment, request)).upkeep).toBeUndefined();
  const { code, stdout } = await cli(deployment, "run", "--here");
  expect([code, stdout]).toEqual([0, expect.stringContaining("Upkeep: verified 3 backups, pruned 1 backup.\n")]);

  clock.advance(23 * HOUR_MS);
  calls.reset();
  expect([(await runUpkeep(deployment)).state, calls.count()]).toEqual(["notDue", 1]);
  clock.advance(HOUR_MS);
  expect((await runUpkeep({ ...deployment, settings: { ...deployment.settings, isUpkeepOn: false } })).state).toBe(
    "off",
  );
  const both = await Promise.all([runUpkeep(deployment), runUpkeep(deployment)]);
  expect(both.map(({ state }) => state).sort()).toEqual(["done", "underWay"]);
});

it("notes no table as overdue that the run beside it has yet to reach", async () => {
  const deployment = await withHistory(LAST_TWO, 1);
  deployment.emulator.clock.advance(3 * DAY_MS);
  let run: Promise<unknown> | undefined;
  let hasEnded = false;
  // The run reaches the table only once the history has begun to read.
  const runUnderWay = () => {
    run ??= new Promise((resolve) => {
      deployment.emulator.calls.observe(({ method }) => method === "bigquery.tables.list" && resolve());
    })
      .then(() => deployment.run())
      .then(() => (hasEnded = true));
    return hasEnded ? undefined : run;
  };
  expect((await runUpkeep(deployment, { runUnderWay })).ok).toBe(true);
  const { storage } = deployment.emulator;
  const bucket = deployment.repository.catalog.bucket;
  const [day] = storage.listObjects(bucket, "upkeep/history/");
  expect(JSON.parse(String(day.data)).coverage).toMatchObject({ protected: 1 });
});

it("finds an old lost backup within a week, and fails the one run that does", async () => {
  const deployment = await withHistory(SNAPSHOT_POLICY, 1);
  const { snapshot } = await newestOf(deployment, ORDERS);
  await deployment.nextDay();
  await runUpkeep(deployment);
  deployment.emulator.bigquery.deleteTable(snapshot);
  const results = [];
  for (let day = 0; day < 7; day++) {
    deployment.emulator.clock.advance(DAY_MS);
    results.push(await here(deployment));
  }
  expect(results.filter(({ ok }) => !ok)).toMatchObject([
    { upkeep: { problems: [expect.stringContaining(snapshot)] } },
  ]);
});

it("is taken up after a kill, and still tells of the loss that the killed one found", async () => {
  const deployment = await withHistory(SNAPSHOT_POLICY, 1);
  const { bigquery, clock, faults } = deployment.emulator;
  bigquery.deleteTable((await newestOf(deployment, ORDERS)).snapshot);
  let writes = 0;
  const revive = faults.add(({ method, resource }) =>
    method === "storage.objects.insert" && resource.includes("upkeep/") && writes++ > 0
      ? { fail: { status: 403, reason: "forbidden" } }
      : undefined,
  );
  expect((await runUpkeep(deployment)).state).toBe("stopped");
  revive();
  expect((await runUpkeep(deployment)).state).toBe("underWay");
  clock.advance(16 * MINUTE_MS);
  expect(await runUpkeep(deployment)).toMatchObject({ state: "done", ok: false, counts: { verify: { lost: 1 } } });
  clock.advance(DAY_MS);
  expect((await runUpkeep(deployment)).counts.verify.lost).toBe(0);
});

it("runs on the emulator's clock, and a run through the services shows it", async () => {
  const deployment = await withHistory(LAST_TWO, 3);
  const lines = [];
  onTestFinished(scheduleUpkeep(deployment.emulator, (more) => lines.push(...more)));
  deployment.emulator.clock.advance(DAY_MS);
  await expect.poll(() => lines, { timeout: 20_000 }).toEqual(["Upkeep: verified 3 backups, pruned 1 backup."]);
  expect(await idsOf(deployment)).toHaveLength(2);
  expect((await cli(deployment, "run")).stdout).toMatch(/^Upkeep of .*pruned 1 backup\.$/m);
});

it("clears a failed export's files, but no finished, shared or foreign ones", async () => {
  const deployment = await deploy({ policy: EXPORT_POLICY, variables: { retention_grace_days: 0 } });
  const { bigquery, storage, clock } = deployment.emulator;
  const byId = { ...PLAIN, rangePartitioning: { field: "id", range: { start: "0", end: "10", interval: "5" } } };
  const tables = ["orders", "parts", "uncatalogued"].map((id) => `shop.sales.${id}`);
  for (const table of tables) bigquery.createTable(table, byId, [{ id: "1" }]);
  deployment.uploadPolicy(tables[1], { ...EXPORT_POLICY, gcs_incremental: "true", retention_keep_last: "1" });
  await deployment.run();
  const folders = await Promise.all(tables.map(async (table) => (await newestOf(deployment, table)).file(0)[1]));
  const failed = folders.map((name) => name.replace(/_[0-9a-f]{8}-/, "_00000000-"));
  const doomed = [failed[0], folders[1].replace(/\d{12}$/, "5~1/$&")];
  const spared = [failed[2], failed[0].replace(/\d{12}$/, "notes.txt"), failed[0].replace(/(_0{8}-\w{4}-)5/, "$14")];
  for (const name of [...doomed, ...spared]) storage.writeObject(EXPORT_BUCKET, name, "part");
  emptyBucket(deployment, deployment.config.buckets.catalog, "backups/project=shop/dataset=sales/table=uncatalogued/");
  expect((await runUpkeep(deployment)).counts.failedExports).toEqual({ files: 0 });

  await deployment.nextDay();
  clock.advance(DAY_MS);
  expect(await runUpkeep(deployment)).toMatchObject({
    ok: true,
    counts: { prune: { deleted: 1 }, failedExports: { files: 2 } },
  });
  const isThere = (name) => storage.findObject(EXPORT_BUCKET, name) !== undefined;
  expect([doomed.filter(isThere), spared.filter(isThere), isThere(folders[2])]).toEqual([[], spared, true]);
  expect((await verifyBackups(contextOf(deployment))).counts).toMatchObject({ lost: 0, whole: 4 });
});

it("clears what restores leave, but nothing held or resumable", async () => {
  const deployment = await deployWithOrders();
  const { bigquery, clock, storage } = deployment.emulator;
  const [held, scratch] = ["shop.sales.held", "bqbm_scratch_0123456789abcdef_copy"];
  bigquery.createTable(held, PLAIN);
  bigquery.createDataset("shop.other");
  bigquery.createDataset(`${HOST}.bqbm_scratch_drill_0123456789ab_us`);
  await deployment.run();
  const spent = await restore(deployment, ORDERS, { mode: "overwrite" });
  await restore(deployment, held, { mode: "overwrite" });
  await storeRestore(deployment, await plan(deployment, ORDERS, { to: "shop.other.orders" }));
  const safety = new Catalog(deployment.cloud, deployment.config.buckets.catalog, "safety");
  const ids = (await safety.backupsOf(parseTable(held))).map(({ id }) => id);
  for (const target of await planHold(deployment, parseTable(held), ids)) await holdBackup(deployment, target);
  for (const table of [`sales.${scratch}`, `other.${scratch}`, "sales.bqbm_scratch_mine"])
    bigquery.createTable(`shop.${table}`, PLAIN);
  expect((await runUpkeep(deployment)).summary).not.toContain("cleared");

  clock.advance(91 * DAY_MS);
  expect((await runUpkeep(deployment)).counts).toMatchObject({
    journals: { journals: 1 },
    safetyRecords: { records: 1 },
    scratch: { deleted: 2 },
  });
  expect((await listRestores(deployment)).map(({ state }) => state).sort()).toEqual(["succeeded", "unfinished"]);
  expect(
    storage
      .listObjects(deployment.config.buckets.catalog)
      .filter(({ name }) => !name.startsWith("audit/") && name.includes(spent.status.id)),
  ).toEqual([]);
  expect(
    ["sales", "other"].map((id) => bigquery.listTables(`shop.${id}`).filter((name) => name.includes("scratch"))),
  ).toEqual([["bqbm_scratch_mine"], [scratch]]);
});
