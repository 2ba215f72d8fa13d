import { DAY_MS, isoTime, parseScope, parseTable } from "@bqbm/core";
import { planErase, planImport, runErase, verifyBackups } from "@bqbm/recovery";
import { Vault } from "@bqbm/repository";
import { expect, it } from "vitest";
import { BOTH_POLICY, EXPORT_BUCKET, EXPORT_POLICY, SNAPSHOTS } from "../../src/index.ts";
import { cli, contextOf, writeOriginalState } from "../audit/tools.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { runAfter, status } from "../losses/losing.ts";
import { plan, restore } from "../restore/restoring.ts";

const erase = async (context, scope: string, before?: number) =>
  runErase(
    context,
    await planErase(context, { scope: parseScope(scope), reason: "Request 7", before }),
    "user:dpo@example.com",
  );
const files = ({ emulator }, table: string) =>
  emulator.storage.listObjects(EXPORT_BUCKET, `bq/shop/sales/${table}/`).map(({ name }) => name);
const snapshots = ({ emulator }, dataset = SNAPSHOTS) => JSON.stringify(emulator.bigquery.listTables(dataset));

it("refuses under a hold, then erases one table's backups and no other's, and leaves all clean", async () => {
  const deployment = await deployWithOrders({ policy: BOTH_POLICY });
  deployment.emulator.bigquery.createTable(`${ORDERS}_2`, PLAIN, ROWS);
  await deployment.run();
  await deployment.nextDay();
  await restore(deployment, ORDERS, { mode: "overwrite" });
  expect(snapshots(deployment, "shop.sales")).toContain("bqbm_before_orders");
  await cli(deployment, "hold", ORDERS, "--reason", "Lawsuit");
  await expect(erase(deployment, ORDERS)).rejects.toMatchObject({ reason: "onHold" });
  await cli(deployment, "release", ORDERS, "--yes", "--reason", "Settled");

  const { code, stdout } = await cli(deployment, "erase", ORDERS, "--reason", "Request 7", "--yes");
  expect([code, stdout]).toEqual([0, expect.stringMatching(/Deleted +2 snapshots, 2 exports, 1 safety snapshot/)]);
  expect(stdout).toMatch(/gs:\/\/vault-exports stay in soft delete, until 2/);
  expect([files(deployment, "orders"), await deployment.backups(ORDERS)]).toEqual([[], []]);
  expect(snapshots(deployment) + snapshots(deployment, "shop.sales")).not.toMatch(/orders_\d{13}|bqbm_before/);
  expect(await verifyBackups(contextOf(deployment), {})).toMatchObject({
    ok: true,
    counts: { whole: 4 },
    uncatalogued: [],
  });
  expect(await status(deployment)).toMatchObject({ ok: true, counts: { erased: 1, protected: 1 } });
  expect((await deployment.repository.audit.list()).map(({ action, reason, by }) => [action, reason, by])).toEqual([
    ["hold", "Lawsuit", expect.stringContaining("@")],
    ["release", "Settled", expect.stringContaining("@")],
    ["erase", "Request 7", expect.stringContaining("@")],
  ]);

  deployment.emulator.clock.advance(DAY_MS / 4);
  expect(await status(deployment)).toMatchObject({ ok: false, counts: { overdue: 1 } });
  expect([await runAfter(deployment, 0), (await deployment.backups(ORDERS)).length]).toEqual([[], 2]);
});

it("goes on after a failure, closes a dropped table's loss, and lets nothing back in by accident", async () => {
  const deployment = await deployWithOrders({ policy: BOTH_POLICY });
  const { bigquery, storage, faults } = deployment.emulator;
  await deployment.run();
  const saved = files(deployment, "orders").map((name) => [name, storage.getObject(EXPORT_BUCKET, name).data]);
  bigquery.deleteTable(ORDERS);
  expect(await runAfter(deployment, 1)).toEqual([`dropped ${ORDERS}`]);
  let isDown = true;
  faults.add(({ method }) =>
    isDown && method === "storage.objects.delete" ? { fail: { status: 403, reason: "forbidden" } } : undefined,
  );
  expect(await erase(deployment, ORDERS)).toMatchObject({ ok: false, problems: [{ table: ORDERS }] });
  isDown = false;
  storage.createBucket("locked");
  const withVault = { ...deployment, settings: { ...deployment.settings, vault: { bucket: "locked" } } };
  expect((await erase(withVault, ORDERS)).problems).toEqual([]);
  expect(await new Vault(deployment.cloud, "locked").erasures()).toMatchObject([{ scope: parseTable(ORDERS) }]);
  expect([files(deployment, "orders"), await runAfter(deployment, 1), (await status(deployment)).ok]).toEqual([
    [],
    [],
    true,
  ]);

  const [refused] = (await plan(deployment, ORDERS)).tables;
  expect([refused.action, JSON.stringify(refused)]).toEqual(["refuse", expect.stringContaining("erased it")]);
  expect((await plan(deployment, ORDERS, { from: "time-travel" })).tables[0].action).toBe("create");
  for (const [name, data] of saved) storage.writeObject(EXPORT_BUCKET, name, data);
  expect((await planImport(contextOf(deployment))).records).toEqual([]);
});

it("keeps the partition files that later exports share, and finds what only the original's state names", async () => {
  const deployment = await deploy({
    policy: { ...EXPORT_POLICY, gcs_snapshot_format: "JSON", gcs_incremental: "true" },
  });
  const { bigquery, storage, clock } = deployment.emulator;
  const schema = { fields: [{ name: "day", type: "DATE" }] };
  const table = "shop.sales.events";
  bigquery.createTable(table, { schema, timePartitioning: { type: "DAY", field: "day" } }, [
    { day: "2024-01-01" },
    { day: "2024-01-02" },
  ]);
  await deployment.nextDay();
  const first = files(deployment, "events");
  bigquery.appendRows(table, [{ day: "2024-01-02" }]);
  await deployment.nextDay();
  const time = Math.floor(clock.now()) - 9 * DAY_MS;
  const folder = `old/shop/sales/gone/${time}-H-${"0".repeat(36)}/${time}/CSV/`;
  storage.createBucket("withdrawn");
  storage.writeObject("withdrawn", `${folder}000000000000`, "1");
  writeOriginalState(deployment, "shop.sales.gone", time, `gs://withdrawn/${folder}*`);

  const before = Math.floor(clock.now()) - DAY_MS / 2;
  const { deleted, lingering } = await erase(deployment, "shop.sales", before);
  expect(
    deleted
      .filter(({ kind }) => kind === "export")
      .map(({ of }) => of)
      .sort(),
  ).toEqual([table, "shop.sales.gone"]);
  expect(lingering.map(({ kind }) => kind)).toContain("laterBackups");
  expect(first.filter((name) => files(deployment, "events").includes(name))).toEqual([
    expect.stringContaining("/20240101/"),
  ]);
  expect(storage.listObjects("withdrawn")).toEqual([]);
  expect((await deployment.backups(table)).map(({ instant }) => instant > isoTime(before))).toEqual([true]);
  expect([(await verifyBackups(contextOf(deployment), {})).ok, (await status(deployment)).ok]).toEqual([true, true]);

  await erase(deployment, "shop");
  expect(storage.listObjects(EXPORT_BUCKET)).toEqual([]);
  expect(await deployment.repository.definitions.versionsOf(parseTable(table))).toEqual([]);
  expect([(await verifyBackups(contextOf(deployment), {})).ok, (await status(deployment)).ok]).toEqual([true, true]);
  expect([await runAfter(deployment, 0), (await status(deployment)).ok]).toEqual([[], true]);
});
