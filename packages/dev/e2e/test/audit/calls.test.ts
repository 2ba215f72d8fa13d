import { isoTime, parseScope } from "@bqbm/core";
import { TableEdits } from "@bqbm/gcp";
import { verifyBackups } from "@bqbm/recovery";
import { expect, it } from "vitest";
import { EXPORT_POLICY } from "../../src/index.ts";
import { deploy, ORDERS, PLAIN } from "../deploy.ts";
import { contextOf } from "./tools.ts";

const FULL_PAGES = { emulator: { pageSize: undefined } };
/** Of the records, the files and the definitions. */
const LISTINGS = 3;

it("verify lists many tables' exports at once, also the first time", async () => {
  const deployment = await deploy({ policy: EXPORT_POLICY, ...FULL_PAGES });
  const { bigquery, calls } = deployment.emulator;
  bigquery.createTables(
    "shop.sales",
    Array.from({ length: 30 }, (_, index) => `t${index}`),
    PLAIN,
  );
  await deployment.run();
  calls.reset();
  const report = await verifyBackups(contextOf(deployment), { scope: parseScope("shop.sales.t*") });
  expect([report.counts.whole, calls.count()]).toEqual([30, LISTINGS]);
});

it("an incremental export's calls do not grow with its table's age, and a description exports nothing", async () => {
  const policy = { ...EXPORT_POLICY, gcs_snapshot_format: "JSON", gcs_incremental: "true" };
  const deployment = await deploy({ policy, ...FULL_PAGES });
  const { bigquery, calls } = deployment.emulator;
  const day = { name: "day", type: "DATE" };
  bigquery.createTable(ORDERS, { schema: { fields: [day] }, timePartitioning: { type: "DAY", field: "day" } });
  const listings = [];
  for (let index = 0; index < 5; index++) {
    bigquery.appendRows(ORDERS, [{ day: isoTime(deployment.now()).slice(0, 10) }]);
    calls.reset();
    await deployment.nextDay();
    listings.push(calls.count({ method: "storage.objects.list" }));
  }
  expect(listings[4]).toBeLessThanOrEqual(listings[1] + 1);

  const extracts = () => bigquery.listJobs().filter(({ kind }) => kind === "extract").length;
  const described = { schema: { fields: [{ ...day, description: "When" }] } };
  await new TableEdits(deployment.cloud.bigquery).patch(parseScope(ORDERS), described);
  await deployment.nextDay();
  const newest = await deployment.repository.catalog.read((await deployment.backups(ORDERS)).at(-1));
  expect([extracts(), newest.value.definition]).toMatchObject([5, described]);

  calls.reset();
  const report = await verifyBackups(contextOf(deployment), { scope: parseScope(ORDERS) });
  expect([report.counts.whole, calls.count()]).toEqual([6, LISTINGS + 6]);
});
