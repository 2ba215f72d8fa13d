import { DAY_MS, HOUR_MS, parseGcsUri, parseInstant, parseResource, parseTable, placeName, timeText } from "@bqbm/core";
import { runJob, toTableReference } from "@bqbm/gcp";
import { listBackups } from "@bqbm/recovery";
import { expect, test } from "vitest";
import { BOTH_POLICY, EXPORT_POLICY } from "../../src/index.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { contextOf, plan, restore, restoreJobs } from "./restoring.ts";

const LATER = { id: "3", note: "later" };

test("takes the newest backup, without SQL, and lists it after the table is gone", async () => {
  const deployment = await deployWithOrders({ policy: BOTH_POLICY });
  const { bigquery, clock } = deployment.emulator;
  await deployment.run();
  bigquery.appendRows(ORDERS, [LATER]);
  await deployment.nextDay();
  bigquery.deleteTable(ORDERS);
  clock.advance(2 * HOUR_MS);

  const listed = await listBackups(contextOf(deployment), parseResource(ORDERS));
  expect(listed.map(({ method, rows }) => `${method} ${rows}`)).toEqual([
    "snapshot 3",
    "export 3",
    "snapshot 2",
    "export 2",
  ]);
  const { planned } = await restore(deployment, ORDERS);
  expect([planned?.point?.id, Math.round(Number(planned?.ageMs) / HOUR_MS)]).toEqual([listed[0]?.id, 2]);
  expect(bigquery.readRows(ORDERS)).toEqual([...ROWS, LATER]);

  await restore(deployment, ORDERS, { backup: listed[3]?.id, to: "shop.sales.old" });
  expect(bigquery.readRows("shop.sales.old")).toEqual(ROWS);
  expect(restoreJobs(deployment).map(({ kind }) => kind)).toEqual(["copy", "load"]);
});

test("as of a time, takes time travel while it reaches, with the table's options, and then a backup", async () => {
  const deployment = await deploy();
  const { bigquery, clock } = deployment.emulator;
  const options = {
    description: "Orders",
    labels: { team: "a" },
    rangePartitioning: { field: "id", range: { start: "0", end: "9", interval: "2" } },
  };
  bigquery.createTable(ORDERS, { ...PLAIN, ...options }, ROWS);
  const tooEarly = deployment.now() - 1000;
  await deployment.run();
  bigquery.appendRows(ORDERS, [LATER]);
  clock.advance(HOUR_MS);
  const asOf = deployment.now();
  clock.advance(HOUR_MS);
  bigquery.replaceRows(ORDERS, []);

  const { planned } = await restore(deployment, ORDERS, { asOf, to: "shop.sales.near" });
  expect([planned?.point?.place.method, planned?.ageMs]).toEqual(["time-travel", 0]);
  expect(bigquery.findTable("shop.sales.near")).toMatchObject({ ...options, rows: 3 });

  clock.advance(8 * DAY_MS);
  await restore(deployment, ORDERS, { asOf, to: "shop.sales.far" });
  expect(bigquery.readRows("shop.sales.far")).toEqual(ROWS);
  const [backup] = await deployment.backups(ORDERS);
  const pasted = parseInstant(timeText(backup.instant), deployment.now());
  expect((await plan(deployment, ORDERS, { asOf: pasted, to: "shop.sales.then" })).tables[0]?.point?.instant).toBe(
    backup.instant,
  );
  const refused = await plan(deployment, ORDERS, { asOf: tooEarly, to: "shop.sales.never" });
  expect(refused.tables).toMatchObject([
    { action: "refuse", why: expect.stringContaining("The oldest backup after it is snapshot") },
  ]);
});

test("finds a dropped table's last moment, with no backup at all", async () => {
  const deployment = await deployWithOrders();
  const { bigquery, clock } = deployment.emulator;
  clock.advance(DAY_MS);
  bigquery.appendRows(ORDERS, [LATER]);
  clock.advance(5);
  bigquery.deleteTable(ORDERS);
  clock.advance(HOUR_MS);
  await restore(deployment, ORDERS);
  expect(bigquery.readRows(ORDERS)).toEqual([...ROWS, LATER]);
});

test.each([false, true])(
  "a table that was made anew comes from history, with the columns that it had (tables.get shows it: %s)",
  async (crosses) => {
    const deployment = await deployWithOrders();
    const { bigquery, clock } = deployment.emulator;
    bigquery.settings.quirks.timeTravelCrossesReplacement = crosses;
    await deployment.run();
    bigquery.appendRows(ORDERS, [LATER]);
    const asOf = deployment.now() + 1;
    clock.advance(HOUR_MS);
    bigquery.deleteTable(ORDERS);
    bigquery.createTable(ORDERS, { schema: { fields: [{ name: "other", type: "DATE" }] } });
    const { planned } = await restore(deployment, ORDERS, { asOf, mode: "overwrite" });
    expect([planned?.point?.place.method, bigquery.readRows(ORDERS)]).toEqual(["time-travel", [...ROWS, LATER]]);
  },
);

test("time travel that is asked for works even if BigQuery cannot describe a past table", async () => {
  const deployment = await deployWithOrders();
  const { bigquery, clock, faults } = deployment.emulator;
  bigquery.patchTable(ORDERS, { description: "Orders" });
  await deployment.run();
  bigquery.appendRows(ORDERS, [LATER]);
  const asOf = deployment.now() + 1;
  clock.advance(HOUR_MS);
  bigquery.deleteTable(ORDERS);
  faults.add(({ method, resource }) =>
    method === "bigquery.tables.get" && resource.includes("@")
      ? { fail: { status: 400, reason: "invalid" } }
      : undefined,
  );
  expect((await plan(deployment, ORDERS, { asOf })).tables[0]?.point?.place.method).toBe("snapshot");
  const { planned } = await restore(deployment, ORDERS, { asOf, from: "time-travel" });
  expect(planned?.warnings.join()).toContain("did not confirm");
  expect(bigquery.findTable(ORDERS)).toMatchObject({ rows: 3, description: "Orders" });
});

test("a backup that later runs found unchanged is as young as the last of them", async () => {
  const deployment = await deployWithOrders({ policy: { ...BOTH_POLICY, backup_only_if_changed: "true" } });
  const { bigquery } = deployment.emulator;
  bigquery.createTable("shop.sales.items", PLAIN, ROWS);
  const first = await deployment.run();
  bigquery.appendRows(ORDERS, [LATER]);
  const second = await deployment.nextDay();
  const { tables, warnings } = await plan(deployment, "shop.sales", { to: "shop.copy" });
  expect([warnings, ...tables.map(({ point, ageMs }) => [point?.runId, Number(ageMs) < HOUR_MS])]).toEqual([
    [],
    [first, true],
    [second, true],
  ]);
});

test("passes over backups that are gone or rewritten, and loads no file that the job did not count", async () => {
  const deployment = await deployWithOrders({ policy: BOTH_POLICY });
  const { bigquery, storage } = deployment.emulator;
  await deployment.run();
  await deployment.nextDay();
  for (const [index, { place }] of (await deployment.backups(ORDERS)).entries()) {
    if (place.method === "snapshot") bigquery.deleteTable(placeName(place));
    else {
      const { bucket, path } = parseGcsUri(place.folder);
      const [file] = storage.listObjects(bucket, path);
      storage.writeObject(bucket, `${path}00000000000${index < 2 ? 1 : 0}`, index < 2 ? file.data : "other");
    }
  }
  const { planned } = await restore(deployment, ORDERS, { to: "shop.sales.back" });
  expect(planned?.warnings).toEqual(
    [/is gone/, /another size or checksum/, /is gone/].map((text) => expect.stringMatching(text)),
  );
  expect(bigquery.readRows("shop.sales.back")).toEqual(ROWS);
});

test("takes a dataset's tables from one run, but gives up no more than one backup for it", async () => {
  const deployment = await deployWithOrders();
  deployment.emulator.bigquery.createTable("shop.sales.items", PLAIN, ROWS);
  const first = await deployment.run();
  const onlyOrders = { scope: { tableIncludeList: [ORDERS] } };
  const second = await deployment.nextDay(onlyOrders);
  const runs = async (options = {}) => {
    const { tables, warnings } = await plan(deployment, "shop.sales", { to: "shop.copy", ...options });
    return [
      ...tables.map(({ point }) => point?.runId),
      warnings.length,
      tables[1]?.warnings.join().includes("--newest"),
    ];
  };
  expect(await runs()).toEqual([first, first, 0, true]);
  expect(await runs({ newest: true })).toEqual([first, second, 1, false]);
  const third = await deployment.nextDay(onlyOrders);
  expect(await runs()).toEqual([first, third, 1, false]);
});

test("creates a lost dataset for one table only when told to", async () => {
  const deployment = await deployWithOrders();
  const { bigquery } = deployment.emulator;
  await deployment.run();
  bigquery.deleteDataset("shop.sales");
  const { outcome } = await restore(deployment, ORDERS);
  expect(outcome).toMatchObject({ state: "refused", message: expect.stringContaining("`bqbm restore shop.sales`") });
  expect(await deployment.cloud.tables.findDataset({ project: "shop", dataset: "sales" })).toBeUndefined();

  await restore(deployment, ORDERS, { createDataset: true });
  expect(bigquery.readRows(ORDERS)).toEqual(ROWS);
  await restore(deployment, ORDERS, { to: "shop.copy" });
  expect(bigquery.findDataset("shop.copy")?.access).toEqual([{ role: "OWNER", specialGroup: "projectOwners" }]);
});

test("in another location, takes the export, since a snapshot cannot go there", async () => {
  const deployment = await deployWithOrders({ policy: BOTH_POLICY });
  deployment.emulator.bigquery.createDataset("shop.europe", { location: "europe-west3" });
  await deployment.run();
  const { planned } = await restore(deployment, ORDERS, { to: "shop.europe" });
  expect(planned?.warnings).toEqual([
    expect.stringContaining("it is in US, but the target's dataset is in europe-west3"),
    "This moves the data from US to europe-west3.",
  ]);
  expect(deployment.emulator.bigquery.readRows("shop.europe.orders")).toEqual(ROWS);
});

test.each([
  ["snapshot", {}],
  [
    "export",
    {
      gcs_snapshot_format: "CSV",
      gcs_csv_delimiter: ",",
      gcs_csv_export_header: "true",
      gcs_avro_use_logical_types: undefined,
    },
  ],
] as const)("a column added between the instant and the run is not in the %s's table", async (from, fields) => {
  const deployment = await deployWithOrders({
    policy: { ...BOTH_POLICY, ...fields, backup_time_travel_offset_days: "1" },
  });
  const { bigquery, clock } = deployment.emulator;
  clock.advance(2 * DAY_MS);
  bigquery.patchTable(ORDERS, { schema: { fields: [...PLAIN.schema.fields, { name: "added", type: "STRING" }] } });
  bigquery.appendRows(ORDERS, [{ ...LATER, added: "x" }]);
  await deployment.run();
  await restore(deployment, ORDERS, { from, to: "shop.sales.back" });
  expect(bigquery.readRows("shop.sales.back")).toEqual(ROWS);
});

test("puts back the NULL rows of a one-column CSV export, and refuses one that loads another number of rows", async () => {
  const csv = {
    gcs_snapshot_format: "CSV",
    gcs_csv_delimiter: ",",
    gcs_csv_export_header: "true",
    gcs_avro_use_logical_types: undefined,
  };
  const deployment = await deploy({ policy: { ...EXPORT_POLICY, ...csv } });
  const { bigquery } = deployment.emulator;
  // A lone NULL is a blank line, which a load skips.
  bigquery.createTable(ORDERS, { schema: { fields: [{ name: "id", type: "INTEGER" }] } }, [{ id: "1" }, { id: null }]);
  await deployment.run();
  await restore(deployment, ORDERS, { to: "shop.sales.back" });
  expect(bigquery.readRows("shop.sales.back")).toEqual([{ id: "1" }, { id: null }]);

  const [backup] = await deployment.backups(ORDERS);
  const record = (await deployment.repository.catalog.read(backup)).value;
  await deployment.repository.catalog.remove(backup, () => true);
  await deployment.repository.catalog.add({ ...record, rows: "0" });
  const { outcome } = await restore(deployment, ORDERS, { to: "shop.sales.other" });
  expect([outcome?.reason, bigquery.listTables("shop.sales")]).toEqual(["rowCountDiffers", ["back", "orders"]]);
});

test("does not take another snapshot under a backup's name for that backup", async () => {
  const deployment = await deployWithOrders();
  const { bigquery, clock } = deployment.emulator;
  await deployment.run();
  const [name = ""] = (await deployment.backups(ORDERS)).map(({ place }) => placeName(place));
  bigquery.deleteTable(name);
  clock.advance(HOUR_MS);
  bigquery.appendRows(ORDERS, [LATER]);
  const [sourceTable, destinationTable] = [ORDERS, name].map((each) => toTableReference(parseTable(each)));
  const copy = { operationType: "SNAPSHOT", sourceTable, destinationTable } as const;
  await runJob(deployment.cloud.jobs, { project: "shop", location: "US", id: "by_hand" }, { copy });
  const { tables } = await plan(deployment, ORDERS, { to: "shop.sales.back" });
  expect(tables).toMatchObject([{ action: "refuse", why: expect.stringContaining("has been replaced") }]);
});
