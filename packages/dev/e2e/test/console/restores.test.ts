import { configLocation, HOUR_MS, parseTable } from "@bqbm/core";
import { planRestore, storeRestore } from "@bqbm/recovery";
import { expect, it } from "vitest";
import { HOST } from "../../src/index.ts";
import { deployWithOrders, ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { holdBack, openConsole, refuse } from "./console.ts";

const DAMAGED = [{ id: "5", note: "damaged" }];
const SUCCEEDED = { state: { text: "succeeded" } };

it("overwrites only on confirmation, once, and with the plan that was shown", async () => {
  const deployment = await deployWithOrders();
  const { bigquery, clock } = deployment.emulator;
  await deployment.run();
  bigquery.replaceRows(ORDERS, DAMAGED);
  const ui = await openConsole(deployment);

  const refused = await ui.act("plan", { source: ORDERS });
  expect(refused).toMatchObject({ totals: "Plan: refuse 1 table." });
  expect(refused).not.toHaveProperty("question");
  await expect(ui.act("confirm", { plan: refused.id })).rejects.toThrow("nothing was changed");

  const old = await ui.act("plan", { source: ORDERS, existing: "overwrite" });
  clock.advance(HOUR_MS);
  await expect(ui.act("confirm", { plan: old.id })).rejects.toThrow("out of date");

  const plan = await ui.act("plan", { source: ORDERS, existing: "overwrite" });
  expect(plan).toMatchObject({ question: "Restore 1 table?", changesExisting: true });
  expect(plan.notes.join()).toContain("first saved in a snapshot");
  // A new plan would now choose a backup of the damage.
  await deployment.run({ isForceRun: true });
  expect(bigquery.readRows(ORDERS)).toEqual(DAMAGED);

  const [started, again] = await Promise.all([1, 2].map(() => ui.start(plan)));
  expect(again).toEqual(started);
  const { outcomes } = await ui.until("restore", started, SUCCEEDED);
  expect(bigquery.readRows(ORDERS)).toEqual(ROWS);
  expect(await ui.read("restores", { search: "", page: 1 })).toMatchObject({ total: 1 });

  expect(outcomes.items[0].text).toMatch(/To undo, until 20.* UTC: bqbm restore shop\.sales\.orders .* --overwrite$/);
  const undone = await ui.act("confirm", { plan: (await ui.act("plan-undo", started)).id, reason: "Wrong table" });
  await ui.until("restore", { id: undone.restore }, { ...SUCCEEDED, reason: "Wrong table", canUndo: true });
  expect(bigquery.readRows(ORDERS)).toEqual(DAMAGED);
  expect(await ui.read("restore", started)).toMatchObject({ undoneBy: undone.restore });

  bigquery.deleteTable(/--backup (\S+)/.exec(outcomes.items[0].text)?.[1]);
  expect(await ui.read("restore", started)).toMatchObject({
    canUndo: false,
    outcomes: { items: [{ text: expect.stringContaining("can no longer be undone") }] },
  });
});

it("restores a dataset without the configuration, and another console resumes what failed", async () => {
  const deployment = await deployWithOrders();
  const { bigquery, storage } = deployment.emulator;
  bigquery.createTable("shop.sales.returns", PLAIN, ROWS);
  await deployment.run();
  bigquery.deleteTable(ORDERS);
  const { bucket, path } = configLocation(HOST);
  storage.deleteObject(bucket, path);
  const first = await openConsole(deployment);

  await expect(first.act("plan", { source: "shop.sales", asOf: "1/2/2024" })).rejects.toThrow(/400 .*ambiguous/);
  const plan = await first.act("plan", { source: "shop.sales", existing: "skipExisting" });
  expect(plan).toMatchObject({ totals: "Plan: create 1 table, skip 1 table.", changesExisting: false });
  const allow = refuse(deployment, "bigquery.jobs.insert");
  const started = await first.start(plan);
  await first.until("restore", started, { state: { text: "failed" }, canResume: true });
  await first.close();
  allow();

  const second = await openConsole(deployment);
  const rest = await second.act("plan-rest", started);
  expect(await second.start(rest)).toEqual(started);
  await second.until("restore", started, { ...SUCCEEDED, canResume: false });
  expect(bigquery.readRows(ORDERS)).toEqual(ROWS);
});

it("leaves a restore that it is stopped in for the next console to finish", async () => {
  const deployment = await deployWithOrders();
  const { bigquery } = deployment.emulator;
  await deployment.run();
  bigquery.deleteTable(ORDERS);
  const [first, second] = [await openConsole(deployment), await openConsole(deployment)];
  const plan = await first.act("plan", { source: ORDERS });
  const release = holdBack(deployment, "bigquery.tables.get");
  const started = await first.start(plan);
  expect(first.runningRestores()).toEqual([started.id]);
  const closed = first.close();
  release();
  await closed;

  expect(await second.read("restore", started)).toMatchObject({ state: { text: "unfinished" }, canResume: true });
  await second.act("confirm", { plan: (await second.act("plan-rest", started)).id });
  await second.until("restore", started, SUCCEEDED);
  expect(bigquery.readRows(ORDERS)).toEqual(ROWS);
});

it("appends once, however often it is asked while the restore runs, and warns afterwards", async () => {
  const deployment = await deployWithOrders();
  await deployment.run();
  const ui = await openConsole(deployment);
  const append = { source: ORDERS, existing: "append" };
  const [plan, otherTab] = [await ui.act("plan", append), await ui.act("plan", append)];
  const release = holdBack(deployment, "bigquery.jobs.insert");
  const started = await ui.start(plan);

  expect(await ui.read("plan", { id: plan.id })).toMatchObject({ done: { restore: started.id } });
  expect((await ui.read("restore-plan", started)).rows).toMatchObject([{ 0: "append", 1: ORDERS, 3: "snapshot" }]);
  await expect(ui.act("plan", append)).rejects.toThrow(`A restore is changing ${ORDERS} right now`);
  release();
  await ui.until("restore", started, SUCCEEDED);
  await expect(ui.start(otherTab)).rejects.toThrow("Make the plan again");
  expect((await ui.act("plan", append)).notes.join()).toContain("adds them a second time");
  expect(deployment.emulator.bigquery.readRows(ORDERS)).toHaveLength(2 * ROWS.length);
});

it("finds a restore that is not among the latest", async () => {
  const deployment = await deployWithOrders();
  await deployment.run();
  const ui = await openConsole(deployment);
  const first = await ui.start(await ui.act("plan", { source: ORDERS, to: "shop.sales.café", reason: "Audit" }));
  await ui.until("restore", first, SUCCEEDED);
  const plan = await planRestore(deployment, { selections: [{ source: parseTable(ORDERS) }] });
  deployment.emulator.clock.advance(HOUR_MS);
  for (let count = 0; count < 20; count++) await storeRestore(deployment, plan);

  expect(await ui.read("restores", { search: "", page: 2 })).toMatchObject({ total: 21, items: [first] });
  expect(await ui.read("restores", { search: "cafe audit", page: 1 })).toMatchObject({ total: 1, items: [first] });
});
