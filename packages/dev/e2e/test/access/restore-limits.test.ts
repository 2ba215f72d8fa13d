// Restores that meet BigQuery's limits, under the roles of docs/reference/access.md and with its quotas on.
import { HOUR_MS, isoTime } from "@bqbm/core";
import { runRestore, storeRestore } from "@bqbm/recovery";
import { expect, it } from "vitest";
import { BOTH_POLICY, EXPORT_POLICY, SNAPSHOT_POLICY } from "../../src/index.ts";
import { deploy, ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { contextOf, plan, restore, sorted } from "../restore/restoring.ts";
import { ANN, asRestorer } from "./restorer.ts";

const [ID, NOTE] = PLAIN.schema.fields;
const BY_ID = { ...PLAIN, rangePartitioning: { field: "id", range: { start: "0", end: "10", interval: "5" } } };

async function backedUp(policy, definition, rows, prepare = (_bigquery) => {}) {
  const deployment = await deploy({ policy, emulator: { pageSize: undefined } });
  const { bigquery, calls, clock } = deployment.emulator;
  bigquery.createTable(ORDERS, definition, rows);
  prepare(bigquery);
  expect(deployment.errors(await deployment.run())).toEqual([]);
  const ann = asRestorer(deployment);
  bigquery.settings.hasQuotas = true;
  // The clock runs as much faster as the pauses are shorter than the real ones.
  const speed = 400 / ann.cloud.connection.timing.pauseMs;
  let last = performance.now();
  calls.observe(() => {
    clock.advance(Math.round((performance.now() - last) * (speed - 1)));
    last = performance.now();
  });
  return { deployment, ann, ...deployment.emulator };
}

it("takes a table that has been replaced from time travel, with the columns that it had", async () => {
  const { ann, bigquery, clock } = await backedUp(SNAPSHOT_POLICY, PLAIN, ROWS.slice(0, 1));
  bigquery.appendRows(ORDERS, ROWS.slice(1));
  const asOf = ann.now() + 1;
  clock.advance(HOUR_MS);
  bigquery.deleteTable(ORDERS);
  bigquery.createTable(ORDERS, { schema: { fields: [{ name: "other", type: "DATE" }] } });
  const { outcome } = await restore(ann, ORDERS, { asOf, mode: "overwrite" });
  expect([outcome?.message, bigquery.readRows(ORDERS)]).toEqual([undefined, ROWS]);
});

it.each([false, true])("overwrites a table of six row policies (a copy replaces namesakes: %s)", async (replaces) => {
  const policies = [..."abcdef"].map((policyId, at) => ({
    policyId,
    filterPredicate: at ? `id = ${at}` : "TRUE",
    grantees: [at ? "group:eu@example.com" : "allAuthenticatedUsers"],
  }));
  const { ann, bigquery, iam } = await backedUp(EXPORT_POLICY, PLAIN, ROWS, (bigquery) => {
    for (const policy of policies) bigquery.addRowAccessPolicy(ORDERS, policy);
  });
  bigquery.settings.quirks.replacesPoliciesOfSameName = replaces;
  iam.grant(ANN, "roles/bigquery.admin", "shop.sales");
  bigquery.appendRows(ORDERS, [{ id: "5" }]);
  const { outcome } = await restore(ann, ORDERS, { mode: "overwrite" });
  expect([outcome?.message, sorted(bigquery.readRows(ORDERS))]).toEqual([undefined, sorted(ROWS)]);
  expect(bigquery.findTable(ORDERS).policies.toSorted((a, b) => a.policyId.localeCompare(b.policyId))).toMatchObject(
    policies,
  );
});

it("restores 63 days of hourly partitions, which are more loads than a table takes in a day", async () => {
  const { ann, bigquery } = await backedUp(
    EXPORT_POLICY,
    { ...PLAIN, timePartitioning: { type: "HOUR" } },
    [],
    (bigquery) => bigquery.appendRows(`${ORDERS}$2020010100`, ROWS.slice(0, 1)),
  );
  const planned = await plan(ann, ORDERS, { to: "shop.sales.back" });
  // Every hour reads the one exported file, which spares the test 1,512 exports.
  const { point } = planned.tables[0];
  const hours = Array.from({ length: 63 * 24 }, (_, hour) =>
    isoTime(hour * HOUR_MS)
      .replace(/\D/g, "")
      .slice(0, 10),
  );
  point.partitions = hours.map((id) => ({ ...point.partitions[0], id }));
  point.place.partitionCount = hours.length;
  const { tables } = await runRestore(contextOf(ann), await storeRestore(contextOf(ann), planned));
  expect(tables[0]?.message).toBeUndefined();
  expect(
    bigquery
      .listPartitions("shop.sales.back")
      .map(({ id }) => id)
      .sort(),
  ).toEqual(hours);
}, 120_000);

it("empties the NULL partition again when a later partition's copy fails", async () => {
  const { ann, bigquery } = await backedUp(SNAPSHOT_POLICY, BY_ID, [{ id: null, note: "old" }, { id: "1" }]);
  const mine = [{ id: "2", note: "mine" }];
  bigquery.replaceRows(ORDERS, mine);
  bigquery.jobRules.add(({ jobId }) => (jobId.includes("publish_0_p") ? { fail: { reason: "invalid" } } : undefined));
  const { outcome } = await restore(ann, ORDERS, { mode: "overwrite", partitions: ["__NULL__", "0"] });
  expect([outcome?.reason, bigquery.readRows(ORDERS)]).toEqual(["invalid", mine]);
});

it.each(["snapshot", "export"])("brings a column's collation back from the %s", async (from) => {
  const collated = { schema: { fields: [ID, { ...NOTE, collation: "und:ci" }] } };
  const { ann, bigquery } = await backedUp(BOTH_POLICY, collated, ROWS);
  bigquery.deleteTable(ORDERS);
  bigquery.createTable(ORDERS, PLAIN);
  const { outcome } = await restore(ann, ORDERS, { from, mode: "overwrite" });
  expect([outcome?.message, bigquery.findTable(ORDERS)]).toMatchObject([undefined, { ...collated, rows: 2 }]);
});

it("replaces no rows of a table with row policies, dropped or not, without the right to time travel", async () => {
  const { ann, bigquery, clock, iam } = await backedUp(EXPORT_POLICY, PLAIN, ROWS.slice(0, 1));
  bigquery.addRowAccessPolicy(ORDERS, { policyId: "all", filterPredicate: "TRUE", grantees: [ANN] });
  bigquery.appendRows(ORDERS, ROWS.slice(1));
  clock.advance(8 * 24 * HOUR_MS);
  const { outcome } = await restore(ann, ORDERS, { mode: "overwrite" });
  expect([outcome?.reason, bigquery.readRows(ORDERS)]).toEqual(["accessDenied", ROWS]);

  bigquery.deleteTable(ORDERS);
  clock.advance(HOUR_MS);
  const planned = async (options = {}) => (await plan(ann, ORDERS, options)).tables[0];
  expect(await planned()).toMatchObject({ action: "refuse", why: expect.stringContaining("roles/bigquery.admin") });
  expect((await planned({ to: "shop.sales.back" })).warnings).toEqual([expect.stringContaining("later rows")]);
  iam.grant(ANN, "roles/bigquery.admin", "shop.sales");
  expect(await planned()).toMatchObject({ action: "create", point: { rows: "2" } });
});
