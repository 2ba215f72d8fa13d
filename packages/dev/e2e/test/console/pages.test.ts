import { DAY_MS } from "@bqbm/core";
import { expect, it } from "vitest";
import { BOTH_POLICY } from "../../src/index.ts";
import { deployWithOrders, ORDERS } from "../deploy.ts";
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

  expect(await ui.read("overview")).toEqual({ lookedAt: 0 });
  const { protection, at } = await ui.until("overview", {}, { protection: { protected: 1, unprotected: 120 } });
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

  await ui.until("runs", {}, [
    { id: bad, state: { text: "had failures" } },
    { id: good, state: { text: "complete" }, counts: [{ key: "backedUp", count: 1 }] },
  ]);
  expect((await ui.read("run", { id: bad })).findings.items).toMatchObject([table]);
});

it("backs a table up now, shows the progress, and then knows it as protected", async () => {
  const deployment = await deployWithOrders();
  const ui = await openConsole(deployment);
  await ui.until("overview", {}, { protection: { unprotected: 1 } });

  const release = holdBack(deployment, "bigquery.jobs.insert");
  const started = await ui.act("back-up", { table: ORDERS });
  const { id } = await ui.until("run", started, { isFollowed: true, counts: [{ key: "unfinished" }] });
  release();
  await ui.until("run", { id }, { kind: "Forced run", state: { text: "complete" }, counts: [{ key: "backedUp" }] });
  expect(await deployment.backups(ORDERS)).toMatchObject([{ runId: id }]);
  await ui.until("overview", {}, { protection: { protected: 1, unprotected: 0 } });
});

it("follows no more runs at once than the log quota allows", async () => {
  const deployment = await deployWithOrders();
  const ui = await openConsole(deployment);
  const [first, ...others] = [1, 2, 3].map((age) => ({ id: `${Math.floor(deployment.now()) - age}-H` }));
  for (const run of [first, ...others]) await ui.read("run", run);
  await ui.until("run", first, { isFollowed: false, isCutShort: true });
  for (const run of others) expect(await ui.read("run", run)).toMatchObject({ isFollowed: true });
  await ui.act("follow", first);
  expect(await ui.read("run", first)).toMatchObject({ isFollowed: true });
});
