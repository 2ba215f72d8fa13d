import { formatName, HOUR_MS, type TableRef } from "@bqbm/core";
import type { Call, Message } from "@bqbm/emulator";
import { describe, expect, it } from "vitest";
import {
  backUpModel,
  createTables,
  type Deployment,
  EXPORT_POLICY,
  reorder,
  SNAPSHOT_POLICY,
  shuffled,
} from "../src/index.ts";
import { deploy } from "./deploy.ts";

const FULL_PAGES = { emulator: { pageSize: undefined } };
const HOURLY = { ...SNAPSHOT_POLICY, backup_cron: "0 0 * * * *" };

const numbered = (count: number, dataset = "sales"): TableRef[] =>
  Array.from({ length: count }, (_, index) => ({ project: "shop", dataset, table: `t${index}` }));

/** Nothing is backed up from here on, so the calls that remain are those of deciding. */
async function backedUp(deployment: Deployment, tables: TableRef[]) {
  createTables(deployment.emulator, tables);
  (await backUpModel(deployment)).copyTo(tables);
  deployment.emulator.pubsub.subscription(deployment.config.stages.snapshoter_bq.subscription).pause();
  deployment.emulator.calls.reset();
}

/** A day's first run also examines each dataset for losses, at a few calls each. */
const IDLE_RUN_CALLS = 45;

function decisions({ entries }: Deployment, runId: string) {
  const made = entries.filter((entry) => entry.unified_run_id === runId && entry.unified_component === "2");
  const due = made.filter((entry) => JSON.parse(entry.unified_output_json).isBackupTime);
  return { decided: made.length, due: due.map((entry) => entry.unified_target_table).sort() };
}

describe("a table that is not due", () => {
  it("costs no call of its own, and two log entries", async () => {
    const deployment = await deploy(FULL_PAGES);
    await backedUp(deployment, numbered(1500));

    const runId = await deployment.run();

    expect(decisions(deployment, runId)).toEqual({ decided: 1500, due: [] });
    expect(deployment.emulator.calls.count()).toBeLessThan(IDLE_RUN_CALLS);
    const entries = deployment.entries.filter((entry) => entry.global_run_id === runId && entry.global_tablespec_table);
    expect(entries).toHaveLength(2 * 1500);
  });

  it("does not wait for the next page of state, nor fail with it", async () => {
    const deployment = await deploy(FULL_PAGES);
    await backedUp(deployment, numbered(1100));
    const { calls, faults, pubsub } = deployment.emulator;
    const { stats } = pubsub.subscription(deployment.config.stages.configurator.subscription);
    const decidedAtPage: number[] = [];
    const isStatePage = ({ resource }: Call) => resource.endsWith("/state/");
    calls.observe((call) => isStatePage(call) && decidedAtPage.push(stats.acked));
    const refusal = { fail: { status: 403, reason: "forbidden" } };
    faults.add((call) => (isStatePage(call) && decidedAtPage.length === 2 ? refusal : undefined));

    const runId = await deployment.run();

    expect(decidedAtPage[1]).toBeLessThan(800);
    expect(decisions(deployment, runId)).toEqual({ decided: 1100, due: [] });
  });

  it("costs no read of its owner's policy once that has been applied", async () => {
    const deployment = await deploy(FULL_PAGES);
    const tables = numbered(100);
    createTables(deployment.emulator, tables);
    (await backUpModel(deployment, { ...SNAPSHOT_POLICY, bq_snapshot_expiration_days: "30" })).copyTo(tables);
    deployment.emulator.calls.reset();

    expect(decisions(deployment, await deployment.run())).toEqual({ decided: 100, due: [] });
    expect(deployment.emulator.calls.count()).toBeLessThan(IDLE_RUN_CALLS);
  });

  it("is due on the next run once its policy or the fallback says so", async () => {
    const deployment = await deploy(FULL_PAGES);
    await backedUp(deployment, numbered(20));
    deployment.emulator.clock.advance(2 * HOUR_MS);
    expect(decisions(deployment, await deployment.run()).due).toEqual([]);

    deployment.uploadPolicy("shop.sales.t7", HOURLY);
    expect(decisions(deployment, await deployment.run()).due).toEqual(["shop.sales.t7"]);

    deployment.uploadPolicy("shop.sales.t7", SNAPSHOT_POLICY);
    deployment.reconfigure(HOURLY);
    const { due } = decisions(deployment, await deployment.run());
    expect(due).toHaveLength(19);
    expect(due).not.toContain("shop.sales.t7");
  });
});

it("lists neither the project nor its state for a run of one table", async () => {
  const deployment = await deploy(FULL_PAGES);
  await backedUp(deployment, numbered(200));
  const listed: string[] = [];
  deployment.emulator.calls.observe(({ method, resource }) => method.endsWith(".list") && listed.push(resource));

  const runId = await deployment.run({ scope: { tableIncludeList: ["shop.sales.t150"] } });

  expect(decisions(deployment, runId)).toEqual({ decided: 1, due: [] });
  expect(listed).toEqual([`${deployment.config.buckets.flags}/staged/`]);
  expect(deployment.emulator.calls.count()).toBeLessThanOrEqual(9);
});

describe.each([
  ["reverse", (messages: Message[]) => messages.toReversed()],
  ["random", shuffled],
])("tables that arrive in %s order", (_, arrange) => {
  // JavaScript puts 𠮷 before Ａ, and Cloud Storage after. A space and a dash sort before the slash that ends a name.
  const stems = ["t", "t ", "t-", "T", "größe", "Ａ", "𠮷", "注文"];
  const tables = ["sales", "sales_eu"].flatMap((dataset) =>
    stems.flatMap((stem) => numbered(12, dataset).map((ref, index) => ({ ...ref, table: stem + (index || "") }))),
  );

  // With pages of two, listing does not pay and is given up.
  it.each([2, 25])("get the right answers from pages of %i, in fewer calls than the original's 9", async (pageSize) => {
    const deployment = await deploy({ emulator: { pageSize } });
    const isNew = (_: TableRef, index: number) => index % 5 === 0;
    const isHourly = (_: TableRef, index: number) => index % 7 === 0;
    createTables(deployment.emulator, tables.filter(isNew));
    await backedUp(
      deployment,
      tables.filter((table, index) => !isNew(table, index)),
    );
    for (const table of tables.filter(isHourly)) deployment.uploadPolicy(formatName(table), HOURLY);
    deployment.emulator.clock.advance(2 * HOUR_MS);

    const held = deployment.emulator.pubsub.subscription(deployment.config.stages.configurator.subscription);
    held.pause();
    const runId = await deployment.run();
    reorder(held, arrange);
    await deployment.settle();

    const due = tables.filter((table, index) => isNew(table, index) || isHourly(table, index));
    expect(decisions(deployment, runId)).toEqual({ decided: tables.length, due: due.map(formatName).sort() });
    expect(deployment.emulator.calls.count() / tables.length).toBeLessThan(pageSize === 2 ? 9 : 1);
  });
});

it.each([
  ["a snapshot", 9, SNAPSHOT_POLICY],
  ["an export", 13, EXPORT_POLICY],
])("takes %s in fewer than %i calls besides the batched publishes", async (_, limit, policy) => {
  const deployment = await deploy({ ...FULL_PAGES, policy });
  const { bigquery, calls } = deployment.emulator;
  const tables = numbered(40);
  createTables(deployment.emulator, tables);
  await deployment.run();
  for (const table of tables) bigquery.appendRows(formatName(table), [{ id: "1" }]);
  calls.reset();

  await deployment.nextDay();

  expect((calls.count() - calls.count({ method: "pubsub.topics.publish" })) / tables.length).toBeLessThan(limit);
  expect(deployment.emulator.storage.listObjects(deployment.config.buckets.catalog, "backups/")).toHaveLength(80);
});
