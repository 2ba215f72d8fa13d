import { parseScope } from "@bqbm/core";
import { namedTables } from "@bqbm/operations/runs/named-tables";
import { listBackups, planImport } from "@bqbm/recovery";
import { expect, it } from "vitest";
import { BOTH_POLICY, VAULT } from "../../src/index.ts";
import { contextOf } from "../audit/tools.ts";
import { deployWithOrders, ORDERS, PLAIN, ROWS } from "../deploy.ts";

const EVERYWHERE = {
  ...BOTH_POLICY,
  bq_snapshot_storage_dataset: "snapshots_{location}",
  gcs_snapshot_storage_location: "gs://vault-{location}/bq/",
};
const PARIS = "shop.paris.orders";

async function inTwoLocations(ownerOfParis = VAULT) {
  const deployment = await deployWithOrders({ policy: EVERYWHERE, variables: { additional_backup_destinations: {} } });
  const { bigquery, storage } = deployment.emulator;
  bigquery.createDataset("shop.paris", { location: "europe-west9" });
  bigquery.createTable(PARIS, PLAIN, ROWS);
  bigquery.createDataset("vault.snapshots_us", { location: "US" });
  bigquery.createDataset("vault.snapshots_europe_west9", { location: "europe-west9" });
  storage.createBucket("vault-us", { project: VAULT, location: "US" });
  storage.createBucket("vault-europe-west9", { project: ownerOfParis, location: "europe-west9" });
  const places = async (table: string) =>
    (await deployment.backups(table)).map(({ place }) => place.table?.dataset ?? place.folder.split("/")[2]).sort();
  return { deployment, places };
}

it("sends each table to its location's destinations, where an import finds them", async () => {
  const { deployment, places } = await inTwoLocations();
  const spelledOut = { ...EVERYWHERE, bq_snapshot_storage_dataset: "snapshots_us" };
  for (const table of [ORDERS, PARIS]) deployment.uploadPolicy(table, spelledOut);
  const errors = deployment.errors(await deployment.run());
  expect(errors).toEqual([expect.stringMatching(/paris.*vault.snapshots_us is not an allowed destination/s)]);
  expect(await places(ORDERS)).toEqual(["snapshots_us", "vault-us"]);
  expect(await places(PARIS)).toEqual(["snapshots_europe_west9", "vault-europe-west9"]);
  expect(await planImport(contextOf(deployment))).toMatchObject({ alreadyCatalogued: 4, failures: [] });
  const listed = (scope: string) => listBackups(contextOf(deployment), parseScope(scope));
  expect((await listed("shop.par*")).map(({ table }) => table)).toEqual([PARIS, PARIS]);
  expect((await listed("shop.sales.ord*")).map(({ table }) => table)).toEqual([ORDERS, ORDERS]);
});

it("exports nothing to a stranger's bucket of the expected name, until the operator names it", async () => {
  const { deployment, places } = await inTwoLocations("stranger");
  deployment.emulator.iam.grant("allAuthenticatedUsers", "roles/storage.admin", "gs://vault-europe-west9");
  expect(deployment.errors(await deployment.run())).toEqual([expect.stringContaining("is not in project vault")]);
  expect(await places(PARIS)).toEqual(["snapshots_europe_west9"]);

  deployment.reconfigure(EVERYWHERE, {
    additional_backup_destinations: { "*": ["gs://vault-europe-west9/"] },
  });
  expect(deployment.errors(await deployment.nextDay())).toEqual([]);
  expect(await places(PARIS)).toContain("vault-europe-west9");
});

it("runs the tables that a pattern or a padded name means", async () => {
  const deployment = await deployWithOrders();
  for (const table of ["orders ", "items"]) deployment.emulator.bigquery.createTable(`shop.sales.${table}`, PLAIN);
  const named = (...texts: string[]) => namedTables(deployment.cloud, texts);
  expect(await named("shop.sales.ord*", " shop.sales.items ")).toEqual([ORDERS, `\`${ORDERS} \``, "shop.sales.items"]);
  await expect(named("shop.sale.*")).rejects.toThrow("Did you mean sales?");
  expect(await named("shop.sales.itmes", ORDERS)).toHaveLength(2);
  await expect(named("shop.sales.x*")).rejects.toThrow("No table matches");
  await deployment.run({ scope: { tableIncludeList: await named(`${ORDERS} `) } });
  expect([(await deployment.backups(ORDERS)).length, (await deployment.backups(`${ORDERS} `)).length]).toEqual([0, 1]);
});
