import { configLocation, HOUR_MS } from "@bqbm/core";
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

  const [started, again] = await Promise.all([1, 2].map(() => ui.act("confirm", { plan: plan.id })));
  expect(again).toEqual(started);
  const { outcomes } = await ui.until("restore", started, SUCCEEDED);
  expect(bigquery.readRows(ORDERS)).toEqual(ROWS);
  expect(await ui.read("restores")).toHaveLength(1);

  const [, backup] =
    /^bqbm restore shop\.sales\.orders --project \S+ --backup (\S+) --overwrite$/.exec(outcomes.items[0].undo) ?? [];
  const undo = await ui.act("plan", { source: ORDERS, backup, existing: "overwrite" });
  await ui.until("restore", await ui.act("confirm", { plan: undo.id }), SUCCEEDED);
  expect(bigquery.readRows(ORDERS)).toEqual(DAMAGED);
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
  const started = await first.act("confirm", { plan: plan.id });
  await first.until("restore", started, { state: { text: "failed" }, canResume: true });
  await first.close();
  allow();

  const second = await openConsole(deployment);
  const rest = await second.act("plan-rest", started);
  expect(await second.act("confirm", { plan: rest.id })).toEqual(started);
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
  const started = await first.act("confirm", { plan: plan.id });
  expect(first.runningRestores()).toEqual([started.id]);
  const closed = first.close();
  release();
  await closed;

  expect(await second.read("restore", started)).toMatchObject({ state: { text: "unfinished" }, canResume: true });
  await second.act("confirm", { plan: (await second.act("plan-rest", started)).id });
  await second.until("restore", started, SUCCEEDED);
  expect(bigquery.readRows(ORDERS)).toEqual(ROWS);
});
