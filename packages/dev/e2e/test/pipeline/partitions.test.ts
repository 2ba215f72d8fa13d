import { DAY_MS, fileSetsOf, HOUR_MS, parseGcsUri } from "@bqbm/core";
import { describe, expect, it, vi } from "vitest";
import { EXPORT_BUCKET, EXPORT_POLICY } from "../../src/index.ts";
import { deploy, ORDERS, PLAIN, ROWS, stagedNames } from "../deploy.ts";

const INCREMENTAL = { ...EXPORT_POLICY, gcs_snapshot_format: "JSON", gcs_incremental: "true" };
const FIELDS = [...PLAIN.schema.fields, { name: "day", type: "DATE" }];
const BY_DAY = {
  schema: { fields: FIELDS },
  timePartitioning: { type: "DAY", field: "day" },
  clustering: { fields: ["id"] },
};
const rowsOn = (...days: number[]) =>
  days.map((day, id) => ({ id: String(id), day: `2024-05-${String(day).padStart(2, "0")}` }));

async function withDays(days: number[], options = {}) {
  const deployment = await deploy({ policy: INCREMENTAL, ...options });
  deployment.emulator.bigquery.createTable(ORDERS, { ...BY_DAY, requirePartitionFilter: true }, rowsOn(...days));
  return deployment;
}

const extracts = (deployment) => deployment.emulator.bigquery.listJobs().filter(({ kind }) => kind === "extract");
const exportedIds = (deployment, from = 0) =>
  extracts(deployment)
    .slice(from)
    .map(({ configuration }) => configuration.extract.sourceTable.tableId.split("$")[1])
    .sort();

/** The ids in the files of a table's newest point, by partition. */
async function newestPoint(deployment, table = ORDERS) {
  const { value } = await deployment.repository.catalog.read((await deployment.backups(table)).at(-1));
  const idsIn = (folder: string) =>
    deployment.emulator.storage
      .listObjects(EXPORT_BUCKET, parseGcsUri(folder).path)
      .flatMap(({ data }) => data.toString().trim().split("\n"))
      .map((line) => JSON.parse(line).id ?? null);
  return Object.fromEntries(fileSetsOf(value).map(({ partition, folder }) => [partition, idsIn(folder)]));
}

describe("gcs_incremental", () => {
  it("exports only the partitions that changed, and lists all of them in each point", async () => {
    const deployment = await withDays([1, 2, 3, 3, 4, 5]);
    const { bigquery, storage } = deployment.emulator;
    await deployment.run();
    expect(deployment.errors()).toEqual([]);
    expect(exportedIds(deployment)).toHaveLength(5);

    bigquery.deleteTable(`${ORDERS}$20240501`);
    bigquery.replaceRows(`${ORDERS}$20240502`, [{ id: "8", day: "2024-05-02" }]);
    // This leaves the partition's time as it was.
    bigquery.deleteRows(ORDERS, ({ id }) => id === "3");
    bigquery.appendRows(ORDERS, [{ id: "9" }]);
    await deployment.nextDay();

    expect(exportedIds(deployment, 5)).toEqual(["20240502", "20240503", "__NULL__"]);
    const ids = { 20240502: ["8"], 20240503: ["2"], 20240504: ["4"], 20240505: ["5"], __NULL__: ["9"] };
    expect(await newestPoint(deployment)).toEqual(ids);
    expect(await deployment.backups(ORDERS)).toMatchObject([{ rows: "6" }, { rows: "5" }]);
    expect(stagedNames(deployment)).toEqual([]);
    const clone = extracts(deployment)[0].configuration.extract.sourceTable;
    expect(bigquery.listTables(`${clone.projectId}.${clone.datasetId}`)).toEqual([]);

    // An export that has lost a file is a lost backup, on which the next one does not build.
    storage.deleteObject(
      EXPORT_BUCKET,
      storage.listObjects(EXPORT_BUCKET).find(({ name }) => name.includes("/20240504/")).name,
    );
    await deployment.nextDay();
    expect(exportedIds(deployment, 8)).toEqual(Object.keys(ids));
    expect(await newestPoint(deployment)).toEqual(ids);
  });

  it("handles ingestion time, integer ranges, no rows and no partitions", async () => {
    const deployment = await deploy({ policy: INCREMENTAL });
    const { bigquery } = deployment.emulator;
    bigquery.createTable("shop.sales.ingested", { ...PLAIN, timePartitioning: { type: "HOUR" } });
    bigquery.appendRows("shop.sales.ingested$2024050107", [{ id: "1" }]);
    const rangePartitioning = { field: "id", range: { start: "-10", end: "10", interval: "10" } };
    bigquery.createTable("shop.sales.ranged", { ...PLAIN, rangePartitioning }, [
      { id: "-3" },
      { id: "4" },
      { id: "99" },
      {},
    ]);
    bigquery.createTable("shop.sales.empty", BY_DAY);
    bigquery.createTable("shop.sales.plain", PLAIN, ROWS);
    await deployment.run();

    expect(deployment.errors()).toEqual([]);
    expect(await newestPoint(deployment, "shop.sales.ingested")).toEqual({ 2024050107: ["1"] });
    expect(await newestPoint(deployment, "shop.sales.ranged")).toEqual({
      "-10": ["-3"],
      0: ["4"],
      __UNPARTITIONED__: ["99"],
      __NULL__: [null],
    });
    expect(await newestPoint(deployment, "shop.sales.empty")).toEqual({});
    expect(await deployment.backups("shop.sales.plain")).toMatchObject([{ place: { files: { count: 1 } } }]);
  });

  it("starts a full set after a change of schema", async () => {
    const deployment = await withDays([1, 2]);
    await deployment.run();
    deployment.emulator.bigquery.patchTable(ORDERS, {
      schema: { fields: [...FIELDS, { name: "added", type: "BOOL" }] },
    });
    await deployment.nextDay();
    expect(extracts(deployment)).toHaveLength(4);
  });

  it("holds one instant although the table changes while it is exported, and picks the change up next time", async () => {
    const deployment = await withDays([1, 2]);
    const { bigquery, faults, clock } = deployment.emulator;
    // After the query that names the caller, and the clone.
    let inserts = 0;
    const before = () => [
      clock.advance(5),
      bigquery.replaceRows(`${ORDERS}$20240502`, [{ id: "7", day: "2024-05-02" }]),
    ];
    faults.add(({ method }) => (method === "bigquery.jobs.insert" && ++inserts === 3 ? { before } : undefined));
    await deployment.run();
    expect(await newestPoint(deployment)).toEqual({ 20240501: ["0"], 20240502: ["1"] });
    await deployment.nextDay();
    expect(await newestPoint(deployment)).toEqual({ 20240501: ["0"], 20240502: ["7"] });
    expect(extracts(deployment)).toHaveLength(3);
  });

  it("goes on where a spent quota stopped it, and records the point only when it is whole", async () => {
    const deployment = await withDays(
      Array.from({ length: 30 }, (_, day) => day + 1),
      { emulator: { pageSize: 1000 } },
    );
    let quota = 12;
    deployment.emulator.bigquery.jobRules.add(({ kind }) =>
      kind === "extract" && quota-- <= 0 ? { fail: { reason: "quotaExceeded" } } : undefined,
    );
    const first = await deployment.run();
    expect(deployment.errors(first)).toEqual([expect.stringContaining("quota")]);
    expect(await deployment.backups(ORDERS)).toEqual([]);

    quota = 1000;
    deployment.emulator.clock.advance(HOUR_MS);
    await deployment.run();
    expect(await deployment.backups(ORDERS)).toMatchObject([{ runId: first, place: { partitionCount: 30 } }]);
    expect(extracts(deployment).filter(({ error }) => !error)).toHaveLength(30);
  });

  it("is woken by the log sink when a job outlasts the request", async () => {
    const deployment = await withDays([1, 2]);
    // The first export also starts the SQL engine, which would use up the patience of the one that matters.
    await deployment.run();
    deployment.emulator.bigquery.appendRows(ORDERS, rowsOn(3));
    deployment.emulator.bigquery.jobRules.add(({ kind }) => (kind === "extract" ? { durationMs: HOUR_MS } : undefined));
    deployment.emulator.clock.advance(DAY_MS);
    await deployment.run();
    expect(await deployment.backups(ORDERS)).toHaveLength(1);
    deployment.emulator.clock.advance(HOUR_MS);
    await vi.waitUntil(async () => (await deployment.backups(ORDERS)).length === 2, { timeout: 10_000 });
  });

  it("does not repeat a forced export whose request comes again after a later backup", async () => {
    const deployment = await withDays([1]);
    const { pubsub } = deployment.emulator;
    const requests = [];
    pubsub.onPublish.add((topic, { data }) => topic.endsWith("snapshoter_gcs_topic") && requests.push(data));
    await deployment.run({ isForceRun: true });
    await deployment.nextDay();
    pubsub.publish("snapshoter_gcs_topic", requests[0]);
    await deployment.settle();
    expect(await deployment.backups(ORDERS)).toHaveLength(2);
  });

  it("refuses a scratch dataset that others can read", async () => {
    const deployment = await withDays([1]);
    await deployment.run();
    const { projectId, datasetId } = extracts(deployment)[0].configuration.extract.sourceTable;
    deployment.emulator.bigquery.deleteDataset(`${projectId}.${datasetId}`);
    deployment.emulator.bigquery.createDataset(`${projectId}.${datasetId}`, {
      access: [{ role: "READER", specialGroup: "allAuthenticatedUsers" }],
    });
    expect(deployment.errors(await deployment.nextDay())).toEqual([expect.stringContaining("is open to others")]);
  });
});
