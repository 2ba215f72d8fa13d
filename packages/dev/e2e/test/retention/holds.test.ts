import { parseTable } from "@bqbm/core";
import { applyImport, holdBackup, planHold, planImport, planRelease, releaseBackup } from "@bqbm/recovery";
import { expect, it } from "vitest";
import { BOTH_POLICY, EXPORT_BUCKET } from "../../src/index.ts";
import { contextOf, emptyBucket } from "../audit/tools.ts";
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
