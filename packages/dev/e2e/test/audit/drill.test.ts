import { DAY_MS, parseGcsUri } from "@bqbm/core";
import { allItems } from "@bqbm/gcp";
import { DrillSample, runDrill, verifyBackups } from "@bqbm/recovery";
import { expect, test } from "vitest";
import { BOTH_POLICY, type Deployment, EXPORT_POLICY, HOST } from "../../src/index.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { cli, contextOf, newestOf } from "./tools.ts";

const drill = async (deployment: Deployment) => runDrill(contextOf(deployment), [await deployment.backups(ORDERS)]);
const resultsOf = async (deployment: Deployment) =>
  (await drill(deployment)).results.map(({ result, comparedWith }) => [result, comparedWith]);
const scratchDatasets = async ({ cloud }: Deployment) =>
  (await allItems((token) => cloud.tables.listDatasets(HOST, token))).filter(({ ref }) =>
    ref.dataset.startsWith("bqbm"),
  );

test("a drill compares with the source as it was, cleans up and stores its report", async () => {
  const deployment = await deploy({ policy: BOTH_POLICY });
  const { bigquery, storage, clock } = deployment.emulator;
  const fields = [
    { name: "day", type: "DATE" },
    { name: "items", type: "RECORD", mode: "REPEATED", fields: [{ name: "sold", type: "DATETIME" }] },
  ];
  const rows = [
    { day: "2024-01-02", items: [{ sold: "2024-01-02T03:04:05.000001" }] },
    { day: null, items: [] },
  ];
  bigquery.createTable(
    ORDERS,
    { schema: { fields }, timePartitioning: { type: "DAY", field: "day" }, requirePartitionFilter: true },
    rows,
  );
  await deployment.run();
  clock.advance(1000);
  bigquery.appendRows(ORDERS, rows);

  const { code, stdout } = await cli(deployment, "verify", "--drill", "--json");
  const { uri, ...report } = JSON.parse(stdout).drill;
  const matched = { result: "match", comparedWith: "source", rows: "2", restoreSeconds: expect.any(Number) };
  expect([code, report.results]).toMatchObject([0, [matched, matched]]);
  const { bucket, path } = parseGcsUri(uri);
  expect(JSON.parse(String(storage.getObject(bucket, path).data))).toEqual(report);
  expect(await scratchDatasets(deployment)).toEqual([]);
});

test("once the source cannot vouch, a sibling does, and without one no match is claimed", async () => {
  const deployment = await deployWithOrders({ policy: BOTH_POLICY });
  const { bigquery, clock } = deployment.emulator;
  await deployment.run();
  clock.advance(8 * DAY_MS);
  expect(await resultsOf(deployment)).toEqual([
    ["match", "source"],
    ["match", "source"],
  ]);
  bigquery.appendRows(ORDERS, ROWS);
  expect((await resultsOf(deployment)).sort()).toEqual([
    ["match", "export"],
    ["match", "snapshot"],
  ]);
  bigquery.deleteTable((await newestOf(deployment, ORDERS)).snapshot);
  expect((await resultsOf(deployment)).sort()).toEqual([
    ["failed", undefined],
    ["notCompared", undefined],
  ]);
  expect(await scratchDatasets(deployment)).toEqual([]);
});

test("row order plays no part, and pairs of equal rows do not cancel", async () => {
  const deployment = await deploy({
    policy: { ...EXPORT_POLICY, gcs_snapshot_format: "JSON", gcs_avro_use_logical_types: undefined },
  });
  const [a, b, c] = ["a", "b", "c"].map((note) => ({ id: "1", note }));
  deployment.emulator.bigquery.createTable(ORDERS, PLAIN, [a, a, c] as object[]);
  await deployment.run();
  const { file } = await newestOf(deployment, ORDERS);
  const resultFor = async (rows: unknown[]) => {
    deployment.emulator.storage.writeObject(...file(0), rows.map((row) => JSON.stringify(row)).join("\n"));
    const { ok, results } = await drill(deployment);
    return [ok, results[0]?.result];
  };
  expect(await resultFor([c, a, a])).toEqual([true, "match"]);
  expect(await resultFor([b, b, c])).toEqual([false, "mismatch"]);
});

test("rows that the account cannot see are not called equal", async () => {
  const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
  const policy = {
    policyId: "backups",
    filterPredicate: "TRUE",
    grantees: [`serviceAccount:${deployment.config.stages.snapshoter_gcs.accountEmail}`],
  };
  deployment.emulator.bigquery.addRowAccessPolicy(ORDERS, policy);
  await deployment.run();
  expect((await drill(deployment)).results).toMatchObject([
    { result: "notCompared", rows: "2", reason: expect.stringContaining("hide") },
  ]);
});

test("the sample holds as many tables as asked, none too large, by their newest backups", async () => {
  const deployment = await deployWithOrders();
  deployment.emulator.bigquery.createTables("shop.sales", ["a", "b", "c"], PLAIN);
  await deployment.run();
  const runId = await deployment.nextDay();
  const sample = new DrillSample({ tables: 2, maxGib: 0 });
  await verifyBackups(contextOf(deployment), { onWhole: sample.offer });
  expect(sample).toMatchObject({ tooLarge: 1, chosen: [[{ runId, rows: "0" }], [{ runId, rows: "0" }]] });
});
