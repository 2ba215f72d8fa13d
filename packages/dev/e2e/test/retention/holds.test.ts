import { DAY_MS, parseTable } from "@bqbm/core";
import { applyImport, holdBackup, planHold, planImport, planRelease, releaseBackup } from "@bqbm/recovery";
import { expect, it } from "vitest";
import { BOTH_POLICY, EXPORT_BUCKET, SNAPSHOT_POLICY } from "../../src/index.ts";
import { cli, contextOf, emptyBucket, newestOf } from "../audit/tools.ts";
import { deploy, ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { prune } from "./pruning.ts";

const orders = parseTable(ORDERS);

async function loseAndImport(deployment) {
  emptyBucket(deployment, deployment.config.buckets.catalog, "backups/");
  const context = contextOf(deployment);
  expect(await applyImport(context, await planImport(context))).toEqual([]);
  return deployment.backups(ORDERS);
}

it("holds and releases outlive the catalog, and leave the table's description as it was", async () => {
  const deployment = await deploy({ policy: BOTH_POLICY, variables: { retention_grace_days: 0 } });
  const { bigquery, storage } = deployment.emulator;
  bigquery.createTable(ORDERS, { ...PLAIN, description: "All orders" }, ROWS);
  await deployment.run();
  for (const target of await planHold(deployment, orders)) await holdBackup(deployment, target, 'Prüfung "24"\n100%');
  const held = await deployment.backups(ORDERS);
  expect(held.filter(({ hold }) => hold?.expiresAt)).toHaveLength(1);
  bigquery.deleteTable(ORDERS);

  const imported = await loseAndImport(deployment);
  expect(imported.map(({ hold }) => hold)).toEqual(held.map(({ hold }) => hold));
  for (const backup of imported) {
    const { description } = (await deployment.repository.catalog.read(backup)).value.definition;
    expect(description ?? "All orders").toBe("All orders");
  }

  for (const target of await planRelease(deployment, orders)) await releaseBackup(deployment, target);
  const released = await loseAndImport(deployment);
  expect(released.map(({ hold }) => hold)).toEqual([undefined, undefined]);
  expect(released.filter(({ place }) => place.expiresAt)).toHaveLength(1);

  bigquery.createTable(ORDERS, PLAIN, ROWS);
  deployment.uploadPolicy(ORDERS, { ...BOTH_POLICY, retention_keep_last: "1" });
  await deployment.nextDay();
  expect(await prune(deployment)).toMatchObject({ deleted: 2 });
  expect(storage.listObjects(EXPORT_BUCKET).filter(({ name }) => name.includes("notes"))).toEqual([]);
});

it("holds a dataset and releases a pattern, and goes on past a backup that is gone", async () => {
  const deployment = await deploy();
  const { bigquery } = deployment.emulator;
  bigquery.createTables("shop.sales", ["events_1", "events_2", "gone", "orders"], PLAIN);
  await deployment.run();
  bigquery.deleteTable((await newestOf(deployment, "shop.sales.gone")).snapshot);
  const held = await cli(deployment, "hold", "shop.sales", "--json");
  expect([held.code, JSON.parse(held.stdout)]).toMatchObject([
    1,
    { backups: { length: 3 }, problems: [{ table: "shop.sales.gone" }] },
  ]);
  expect((await cli(deployment, "release", "shop.sales.events_*", "--yes")).stdout).toContain("Released 2 backups.");
  expect((await planRelease(deployment, { project: "shop" })).map(({ backup }) => backup.source.table)).toEqual([
    "orders",
  ]);
});

it("says nothing of a new table's first rule, and tells of a real shortening once", async () => {
  const deployment = await deploy();
  const { bigquery, clock } = deployment.emulator;
  bigquery.createTables("shop.sales", ["old_1", "old_2"], PLAIN);
  await deployment.run();
  clock.advance(3 * DAY_MS);
  deployment.reconfigure({ ...SNAPSHOT_POLICY, retention_keep_last: "1" });
  bigquery.createTable(ORDERS, PLAIN);
  await deployment.run();
  const { stdout } = await cli(deployment, "prune", "--yes");
  expect(stdout.split("\n").filter((line) => line.includes("shortened"))).toEqual([
    expect.stringMatching(/^shop.sales.old_1 and 1 more: Retention was shortened from "everything" to "last 1"/),
  ]);
});
