import { DAY_MS } from "@bqbm/core";
import { expect, it } from "vitest";
import { BOTH_POLICY, HOST } from "../../src/index.ts";
import { cliAt } from "../cli/processes.ts";
import { deployWithOrders, ORDERS, ROWS } from "../deploy.ts";
import { bareCloud } from "../setup/bare.ts";
import { holdBack, openConsole, refuse } from "./console.ts";

const ALL = { search: "", status: "", page: 1 };

it("searches and pages a cached status, and keeps it when a refresh fails", async () => {
  const deployment = await deployWithOrders({ emulator: { pageSize: 1000 } });
  const { bigquery, calls } = deployment.emulator;
  await deployment.run();
  bigquery.createTables(
    "shop.sales",
    Array.from({ length: 120 }, (_, index) => `New_${1000 + index}`),
  );
  const ui = await openConsole(deployment);

  expect(await ui.read("overview")).toMatchObject({ lookedAt: 0 });
  const { protection, at } = await ui.until("overview", {}, { protection: { protected: 1, total: 121 } });
  expect(protection.attention).toMatchObject({ total: 120, items: expect.objectContaining({ length: 6 }) });

  calls.reset();
  const list = async (query: object) => (await ui.read("tables", { ...ALL, ...query })).list;
  const last = await list({ page: 99 });
  expect(last).toMatchObject({ page: 3, pages: 3, total: 121 });
  expect(last.items.at(-1)).toMatchObject({ name: ORDERS, label: { text: "protected" } });
  expect((await list({ search: " new_11  SALES" })).total).toBe(20);
  expect((await list({ search: "`shop:sales.orders`" })).total).toBe(1);
  expect(await list({ search: ".*" })).toMatchObject({ total: 0, pages: 1 });
  expect(await list({ status: "protected" })).toMatchObject({ total: 1, counts: [{ count: 120 }, { count: 1 }] });
  expect(calls.count()).toBe(0);

  const allow = refuse(deployment, "storage.objects.get");
  await ui.act("refresh");
  await ui.until("tables", ALL, { at, error: expect.stringContaining("deployment.json"), list: { total: 121 } });
  allow();
  bigquery.deleteTable("shop.sales.New_1000");
  await ui.act("refresh");
  expect(await ui.until("tables", ALL, { list: { total: 120 } })).not.toHaveProperty("error");
});

it("shows a table's policy, backups and errors, and reports on recent runs", async () => {
  const deployment = await deployWithOrders();
  const good = await deployment.run();
  deployment.reconfigure({ ...BOTH_POLICY, gcs_snapshot_storage_location: "gs://no-such-bucket/" });
  const bad = await deployment.nextDay();
  const ui = await openConsole(deployment);
  const table = { table: ORDERS };

  expect(await ui.read("verdict", table)).toMatchObject({
    label: { text: "failing" },
    text: expect.stringMatching(/no-such-bucket.*\nNo backup has been recorded/),
  });
  const midnight = new Date(Math.ceil(deployment.now() / DAY_MS) * DAY_MS).toISOString();
  expect(await ui.read("policy", table)).toMatchObject({
    origin: expect.stringContaining("the default fallback policy"),
    methods: [{ nextDueAt: midnight }, { nextDueAt: null, failedIn: bad }],
  });
  expect(await ui.read("backups", { ...table, limit: 1 })).toMatchObject({ total: 2, items: [{ rows: "2" }] });
  expect((await ui.read("errors", table)).items[0]).toMatchObject({ runId: bad });
  expect((await ui.read("verdict", { table: "shop.sales.odrers" })).text).toContain("Check its spelling");
  const spaced = { table: "shop.sales.my orders", backup: "0f" };
  await expect(ui.act("plan-hold", spaced)).rejects.toThrow("bqbm backups 'shop.sales.my orders'");

  await ui.until("runs", {}, [
    { id: bad, state: { text: "had failures" } },
    { id: good, state: { text: "complete" }, counts: [{ key: "backedUp", count: 1 }] },
  ]);
  expect(await ui.read("run-tables", { id: bad })).toEqual([ORDERS]);
  expect((await ui.read("run", { id: bad })).findings.items).toMatchObject([table]);
});

it("backs a table up now, shows the progress, and then knows it as protected", async () => {
  const deployment = await deployWithOrders();
  const ui = await openConsole(deployment);
  await ui.until("overview", {}, { protection: { protected: 0, total: 1 } });

  const release = holdBack(deployment, "bigquery.jobs.insert");
  const started = await ui.act("back-up", { table: ORDERS });
  const { id } = await ui.until("run", started, { isFollowed: true, counts: [{ key: "unfinished" }] });
  expect(await ui.act("back-up", { table: ORDERS })).toEqual(started);
  release();
  await ui.until("run", { id }, { kind: "Forced run", state: { text: "complete" }, counts: [{ key: "backedUp" }] });
  expect(await deployment.backups(ORDERS)).toMatchObject([{ runId: id }]);
  await ui.until("overview", {}, { protection: { protected: 1, total: 1 } });

  await cliAt(deployment.emulator.address)("erase", ORDERS, "--reason", "asked", "--yes");
  await (await openConsole(deployment)).until("overview", {}, { protection: { protected: 0, total: 1 } });
});

it("follows no more runs at once than the log quota allows, and yet each to its end", async () => {
  const deployment = await deployWithOrders();
  const tables = ["a", "b", "c"].map((name) => `shop.sales.${name}`);
  deployment.emulator.bigquery.createTables("shop.sales", ["a", "b", "c"]);
  const ui = await openConsole(deployment);
  const release = holdBack(deployment, "bigquery.jobs.insert");
  const runs = [];
  for (const table of tables) {
    deployment.emulator.clock.advance(10);
    runs.push(await ui.act("back-up", { table }));
  }
  await ui.until("run", runs[0], { table: tables[0], state: { text: "waiting to be read" } });
  release();
  for (const run of runs) await ui.until("run", run, { state: { text: "complete" } });
  await expect(ui.read("run", { id: `${Math.floor(deployment.now()) - 99_999}-H` })).rejects.toThrow("No run");
});

it("puts broken policies first, keeps a filter that is in use, and promises no backup that will not come", async () => {
  const deployment = await deployWithOrders();
  deployment.emulator.bigquery.createTables("shop.sales", ["café", "zones"]);
  await deployment.run();
  deployment.uploadPolicy("shop.sales.zones", "{");
  const ui = await openConsole(deployment);
  const { list } = await ui.until("tables", { ...ALL, page: -1 }, { list: { page: 1, total: 3 } });
  expect(list.items[0]).toMatchObject({ name: "shop.sales.zones", label: { text: "broken policy" } });
  const found = async (query: object) => (await ui.read("tables", { ...ALL, ...query })).list;
  expect(await found({ status: "brokenPolicy" })).toMatchObject({ total: 1, matches: 3 });
  expect(await found({ status: "brokenPolicy", search: "CAFE" })).toMatchObject({
    counts: [
      { key: "protected", count: 1 },
      { key: "brokenPolicy", count: 0 },
    ],
  });
  deployment.emulator.bigquery.deleteTable(ORDERS);
  for (const table of [ORDERS, "shop.sales.odrers"]) {
    const { methods } = await ui.read("policy", { table });
    expect(methods).toMatchObject([{ nextDueAt: null, nextDue: expect.stringMatching(/^never/) }]);
  }
});

it("says that its totals take in views, and shows a dropped view no schedule", async () => {
  const deployment = await deployWithOrders();
  const { bigquery } = deployment.emulator;
  const table = "shop.sales.recent";
  bigquery.createTable(table, { view: { query: "SELECT 1 AS one", useLegacySql: false } });
  await deployment.run();
  const ui = await openConsole(deployment);
  await ui.until("overview", {}, { protection: { protected: 2, views: 1 } });
  bigquery.deleteTable(table);
  await deployment.run();
  expect(await ui.read("policy", { table })).toMatchObject({ methods: [], canBackUp: false });
});

it("works without the services, and notices that the emulator's clock has moved", async () => {
  const { emulator, init, command } = await bareCloud();
  await init("shop");
  await command(async (session) => {
    const ui = await openConsole(session);
    const [run, again] = await Promise.all([1, 2].map(() => ui.act("back-up", { table: ORDERS })));
    expect(again).toEqual(run);
    await ui.until("run", run, { table: ORDERS, state: { text: "complete" } });
    expect(await ui.read("run-tables", run)).toEqual([ORDERS]);
    await ui.until("overview", {}, { protection: { protected: 1 } });

    emulator.clock.advance(5 * DAY_MS);
    await ui.until("overview", {}, { protection: { protected: 0, counts: [{ key: "overdue" }] } });
    await expect(ui.read("run", { id: `${Math.floor(session.now())}-H` })).rejects.toThrow("No run");

    emulator.bigquery.deleteTable(ORDERS);
    await ui.act("refresh");
    await ui.until("overview", {}, { protection: { losses: { items: [{ table: ORDERS }] } } });
    await expect(ui.act("plan-accept", { scope: "shop.sales.odrers" })).rejects.toThrow("No such table");
    await ui.act("confirm", { plan: (await ui.act("plan-accept", { scope: ORDERS })).id, reason: "Retired" });
    await ui.until("overview", {}, { protection: { losses: { total: 0 } } });
    expect(await ui.read("losses", { table: ORDERS })).toMatchObject([{ text: expect.stringContaining("Retired") }]);

    const { run: id } = await ui.act("confirm", { plan: (await ui.act("plan-run")).id });
    const { warnings } = await ui.until("run", { id }, { isFollowed: false, tables: 0 });
    expect(warnings.join()).toContain("No table was found");
    await ui.close();
  });
});

it("carries a search's options into its advice, and marks an erasure that failed", async () => {
  const deployment = await deployWithOrders();
  await deployment.run();
  deployment.emulator.clock.advance(DAY_MS / 2);
  deployment.emulator.bigquery.replaceRows(
    ORDERS,
    ROWS.map((row) => ({ ...row, note: "bad" })),
  );
  await deployment.nextDay();
  const ui = await openConsole(deployment);
  const carryOut = async (action: string, form: object) =>
    ui.act("confirm", { plan: (await ui.act(action, { source: ORDERS, ...form })).id });

  const { lines } = await carryOut("plan-bisect", {
    good: "COUNTIF(note = 'bad') = 0",
    where: "id > 0",
    jobProject: HOST,
  });
  expect(lines.join("\n")).toMatch(/bqbm diff .* --job-project .* --where 'id > 0'/);

  refuse(deployment, "bigquery.tables.delete");
  expect(await carryOut("plan-erase", { reason: "Request 1" })).toMatchObject({ hasFailures: true });
});
