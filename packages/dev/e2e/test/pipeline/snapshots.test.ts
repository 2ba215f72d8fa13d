import { DAY_MS, formatName, HOUR_MS, isoTime, runTimeOf } from "@bqbm/core";
import { describe, expect, it } from "vitest";
import { SNAPSHOT_POLICY, SNAPSHOTS } from "../../src/index.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN, ROWS, stagedNames, storedJson } from "../deploy.ts";

const rowsOf = (deployment, backup) => deployment.emulator.bigquery.readRows(formatName(backup.place.table));

describe("a snapshot", () => {
  it("goes through all the services, and is named and recorded as the original's are", async () => {
    const deployment = await deployWithOrders();
    const runId = await deployment.run();
    const runTime = runTimeOf(runId);

    const name = `shop_sales_orders_${runId}_${runTime}`;
    expect(deployment.errors()).toEqual([]);
    expect(deployment.emulator.bigquery.readRows(`${SNAPSHOTS}.${name}`)).toEqual(
      deployment.emulator.bigquery.readRows(ORDERS),
    );
    expect(await deployment.backups(ORDERS)).toMatchObject([
      {
        runId,
        instant: isoTime(runTime),
        rows: "2",
        place: { method: "snapshot", expiresAt: isoTime(runTime + 15 * DAY_MS) },
      },
    ]);
    expect(storedJson(deployment, "state")).toMatchObject({
      last_backup_at: isoTime(runTime).replace("Z", "000000Z"),
      last_bq_snapshot_storage_uri: `https://console.cloud.google.com/bigquery?d=snapshots&p=vault&page=table&t=${name}`,
      last_gcs_snapshot_storage_uri: null,
    });
    expect(storedJson(deployment, "policy")).toMatchObject({
      config_source: "SYSTEM",
      backup_method: "BigQuery Snapshot",
    });
    expect(deployment.emulator.bigquery.listJobs()).toMatchObject([
      { projectId: "vault", configuration: { labels: { app: "bq_backup_manager" } } },
    ]);
    expect(stagedNames(deployment)).toEqual([]);
    const components = deployment.entries
      .filter((entry) => entry.global_app_log === "UNIFIED_LOG")
      .map((entry) => entry.unified_component);
    expect(components.sort()).toEqual(["1", "2", "3", "4"]);
    expect(deployment.entries.flatMap(Object.values).every((value) => typeof value === "string")).toBe(true);
  });

  it("is taken once per firing of the schedule", async () => {
    const deployment = await deployWithOrders();
    await deployment.run();
    deployment.emulator.clock.advance(HOUR_MS);
    const idle = await deployment.run();
    expect(await deployment.backups(ORDERS)).toHaveLength(1);
    expect(deployment.entries.filter((entry) => entry.global_tracker?.startsWith(`${idle}_`))).toHaveLength(2);
    await deployment.nextDay();
    expect(await deployment.backups(ORDERS)).toHaveLength(2);
  });

  it("holds the rows and columns of the offset's instant, the same for all tables of a run", async () => {
    const deployment = await deployWithOrders({ policy: { ...SNAPSHOT_POLICY, backup_time_travel_offset_days: "3" } });
    const { bigquery, clock } = deployment.emulator;
    bigquery.createTable("shop.sales.lines", PLAIN, ROWS);
    const then = bigquery.readRows(ORDERS);
    clock.advance(4 * DAY_MS);
    bigquery.patchTable(ORDERS, { schema: { fields: [...PLAIN.schema.fields, { name: "added", type: "BOOL" }] } });
    bigquery.appendRows(ORDERS, [{ id: "3", added: true }]);
    const runId = await deployment.run();

    const [orders] = await deployment.backups(ORDERS);
    const [lines] = await deployment.backups("shop.sales.lines");
    expect([orders.instant, lines.instant]).toEqual(Array(2).fill(isoTime(runTimeOf(runId) - 3 * DAY_MS)));
    expect(rowsOf(deployment, orders)).toEqual(then);
    expect(orders.rows).toBe("2");
    const { definition } = (await deployment.repository.catalog.read(orders)).value;
    expect(definition.schema.fields.map(({ name }) => name)).toEqual(["id", "note"]);
  });

  it("is taken of a table younger than the offset", async () => {
    const deployment = await deployWithOrders({ policy: { ...SNAPSHOT_POLICY, backup_time_travel_offset_days: "3" } });
    const runId = await deployment.run();
    expect(await deployment.backups(ORDERS)).toMatchObject([{ instant: isoTime(runTimeOf(runId)), rows: "2" }]);
  });

  it("is taken of a table that is rebuilt after the run began", async () => {
    const deployment = await deployWithOrders();
    const { bigquery, faults, clock } = deployment.emulator;
    const remove = faults.add((call) => {
      if (call.method !== "bigquery.jobs.insert") return;
      remove();
      const before = () => {
        clock.advance(50);
        bigquery.deleteTable(ORDERS);
        bigquery.createTable(ORDERS, PLAIN, [{ id: "7" }]);
      };
      return { before };
    });
    await deployment.run();
    expect(deployment.errors()).toEqual([]);
    expect(await deployment.backups(ORDERS)).toMatchObject([{ rows: "1" }]);
  });

  it("moves an instant outside the time-travel window an hour into it", async () => {
    const deployment = await deploy({ policy: { ...SNAPSHOT_POLICY, backup_time_travel_offset_days: "7" } });
    deployment.emulator.bigquery.createDataset("shop.brief", { maxTimeTravelHours: "48" });
    deployment.emulator.bigquery.createTable("shop.brief.t", PLAIN, ROWS);
    deployment.emulator.clock.advance(10 * DAY_MS);
    const runId = await deployment.run();
    expect(await deployment.backups("shop.brief.t")).toMatchObject([
      { instant: isoTime(runTimeOf(runId) - 47 * HOUR_MS) },
    ]);
  });

  it("keeps a fraction of a day in its expiry", async () => {
    const deployment = await deployWithOrders({ policy: { ...SNAPSHOT_POLICY, bq_snapshot_expiration_days: "1.5" } });
    const runId = await deployment.run();
    expect(await deployment.backups(ORDERS)).toMatchObject([
      { place: { expiresAt: isoTime(runTimeOf(runId) + 36 * HOUR_MS) } },
    ]);
  });

  it("gets a name of its own where the original's would collide, be illegal or be too long", async () => {
    const deployment = await deploy();
    const { bigquery } = deployment.emulator;
    const tables = [
      "shop.a_b.c",
      "shop.a.b_c",
      `shop.a.${"ü".repeat(511)}x`,
      `shop.a.${"ü".repeat(511)}y`,
      "shop.a.Q3 für Ölk",
      "example.com:proj.d.t",
    ];
    for (const dataset of ["shop.a_b", "shop.a", "example.com:proj.d"]) bigquery.createDataset(dataset);
    for (const [index, table] of tables.entries()) bigquery.createTable(table, PLAIN, [{ id: String(index) }]);
    const scope = { projectIncludeList: ["shop", "example.com:proj"] };
    await deployment.run({ scope });
    await deployment.run({ scope });

    expect(deployment.errors()).toEqual([]);
    for (const table of tables) {
      const backups = await deployment.backups(table);
      expect(backups.map((backup) => rowsOf(deployment, backup))).toEqual([bigquery.readRows(table)]);
    }
  });

  it("keeps the partition times of a table that is partitioned by ingestion", async () => {
    const deployment = await deploy();
    const { bigquery } = deployment.emulator;
    bigquery.createTable(ORDERS, { ...PLAIN, timePartitioning: { type: "DAY" } });
    bigquery.appendRows(`${ORDERS}$20240501`, ROWS);
    await deployment.run();
    const [backup] = await deployment.backups(ORDERS);
    expect(bigquery.listPartitions(formatName(backup.place.table))).toMatchObject([{ id: "20240501", rows: 2 }]);
  });

  it("notes rows that were still in the streaming buffer", async () => {
    const deployment = await deployWithOrders();
    deployment.emulator.bigquery.streamRows(ORDERS, [{ id: "3" }]);
    await deployment.run();
    expect(await deployment.backups(ORDERS)).toMatchObject([{ rows: "2", bufferedRows: "1" }]);
  });

  it("is taken by a forced run although nothing is due, and never by a dry run", async () => {
    const deployment = await deployWithOrders();
    const dry = await deployment.run({ isDryRun: true, isForceRun: true });
    expect(dry).toMatch(/-D$/);
    expect(deployment.entries.filter((entry) => entry.unified_output_json?.includes('"dryRun"'))).toHaveLength(2);
    expect(deployment.emulator.bigquery.listJobs()).toEqual([]);
    expect(deployment.emulator.storage.listObjects(deployment.config.buckets.policies)).toEqual([]);

    await deployment.run();
    const forced = await deployment.run({ isForceRun: true });
    expect((await deployment.backups(ORDERS)).map(({ runId }) => runId)).toEqual([
      expect.stringMatching(/-H$/),
      forced,
    ]);
  });
});
