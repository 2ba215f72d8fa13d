import { describe, expect, test } from "vitest";
import { DAY, HOUR, NESTED, NESTED_ROWS, ref, SALES, SCALAR_ROWS, SCALARS, schema, warehouse } from "./bigquery.ts";
import { PROJECT } from "./platform.ts";

const IDS = { schema: schema("id:INT64") };
const idsOf = ([items]) => items.map(({ id }) => id);

describe("datasets", () => {
  test("listing pages, hides and can be partial", async () => {
    const { bigquery, client, api } = await warehouse({ pageSize: 1 });
    await client.createDataset("far", { location: "asia-east1" });
    await client.createDataset("_cache");
    await expect(client.createDataset("far")).rejects.toMatchObject({ code: 409 });
    await expect(client.createDataset("no-dash")).rejects.toMatchObject({ code: 400 });
    expect(idsOf(await client.getDatasets())).toEqual(["far", "sales"]);
    expect(idsOf(await client.getDatasets({ all: true }))).toEqual(["_cache", "far", "sales"]);
    bigquery.settings.unreachableLocations = ["asia-east1"];
    const { json } = await api("GET", "/datasets");
    expect(json).toMatchObject({ datasets: [{ location: "EU", type: "DEFAULT" }], unreachable: ["asia-east1"] });
    expect(json.datasets[0].maxTimeTravelHours).toBeUndefined();
  });

  test("a deleted dataset comes back until its name is used again", async () => {
    const { bigquery, sales, api, rows } = await warehouse();
    bigquery.createTable(ref("t"), IDS, [{ id: 1 }]);
    await expect(sales.delete()).rejects.toMatchObject({ errors: [{ reason: "resourceInUse" }] });
    await sales.delete({ force: true });
    expect(await sales.table("t").exists()).toEqual([false]);
    expect((await api("POST", "/datasets/sales:undelete")).status).toBe(200);
    expect(rows("t")).toHaveLength(1);
    await expect(sales.delete({ force: true })).rejects.toThrow("seven days");
    bigquery.deleteDataset(SALES);
    await sales.create();
    expect((await api("POST", "/datasets/sales:undelete")).status).toBe(409);
    expect(bigquery.listTables(SALES)).toEqual([]);
  });

  test("default expiries remove tables and partitions on the clock", async () => {
    const { bigquery, sales, clock } = await warehouse();
    await sales.setMetadata({ defaultTableExpirationMs: HOUR, defaultPartitionExpirationMs: 2 * DAY });
    bigquery.createTable(ref("plain"), IDS);
    bigquery.createTable(ref("daily"), { ...IDS, timePartitioning: { type: "DAY" } }, [{ id: 1 }]);
    clock.advance(HOUR);
    expect(idsOf(await sales.getTables())).toEqual(["daily"]);
    expect(bigquery.findTable(ref("daily")).rows).toBe(1);
    clock.advance(3 * DAY);
    await sales.table("daily").setMetadata({ timePartitioning: { expirationMs: null } });
    expect(bigquery.findTable(ref("daily"))).toMatchObject({ rows: 0, timePartitioning: { type: "DAY" } });
  });
});

describe("tables", () => {
  test("names, kinds and what each call shows", async () => {
    const { sales, api } = await warehouse({ pageSize: 2 });
    await sales.createTable("čísla 2024-01", { schema: "id:INT64", labels: { team: "a" } });
    await sales.createTable("view", { view: "SELECT 1" });
    await sales.createTable("outside", { externalDataConfiguration: { sourceUris: ["gs://files/x"] } });
    for (const id of ["a.b", "a$1", "é".repeat(513)])
      await expect(sales.createTable(id, {})).rejects.toMatchObject({ code: 400 });
    await expect(sales.createTable("t", { labels: { Team: "a" } })).rejects.toMatchObject({ code: 400 });
    await expect(sales.createTable("t", { ...IDS, timePartitioning: { field: "id" } })).rejects.toMatchObject({
      code: 400,
    });
    const [listed] = await sales.getTables();
    expect(listed.map(({ metadata }) => metadata.type)).toEqual(["EXTERNAL", "VIEW", "TABLE"]);
    expect(listed[2].metadata).not.toHaveProperty("lastModifiedTime");
    expect((await listed[2].getMetadata())[0]).toMatchObject({
      numRows: "0",
      location: "EU",
      schema: { fields: [{ type: "INTEGER" }] },
    });
    expect((await api("GET", "/datasets/sales/tables/view?view=BASIC")).json).not.toHaveProperty("lastModifiedTime");
  });

  test("a patch checks the etag and may only widen the schema", async () => {
    const { bigquery, api, rows } = await warehouse();
    bigquery.createTable(ref("t"), IDS, [{ id: 1 }]);
    const path = "/datasets/sales/tables/t";
    const headers = { "if-match": (await api("GET", path)).json.etag };
    expect((await api("PATCH", path, { schema: schema("id:STRING") })).status).toBe(400);
    expect((await api("PATCH", path, { schema: schema("id:INT64 note:STRING") }, headers)).status).toBe(200);
    expect((await api("PATCH", path, { description: "late" }, headers)).status).toBe(412);
    expect(rows("t")).toEqual([{ id: "1", note: null }]);
  });

  test.each([
    [{ timePartitioning: { type: "HOUR", field: "at" } }, ["2024010203", "__NULL__", "__UNPARTITIONED__"]],
    [{ timePartitioning: { type: "MONTH", field: "at" } }, ["202401", "__NULL__", "__UNPARTITIONED__"]],
    [
      { rangePartitioning: { field: "id", range: { start: -10, end: 100, interval: 7 } } },
      ["-3", "__NULL__", "__UNPARTITIONED__"],
    ],
  ])("partitions by %j", async (layout, ids) => {
    const { bigquery, sales } = await warehouse();
    const given = [{ id: -1, at: "2024-01-02 03:04:05" }, {}, { id: 100, at: "1959-01-01" }];
    bigquery.createTable(ref("t"), { schema: schema("id:INT64 at:TIMESTAMP"), ...layout }, given);
    expect(bigquery.listPartitions(ref("t")).map(({ id }) => id)).toEqual(ids);
    expect(bigquery.listPartitions(ref("t"))[0]).toMatchObject({ rows: 1, bytes: 16 });
    expect(idsOf(await sales.table(`t$${ids[0]}`).getRows())).toEqual([-1]);
    await expect(sales.table("t$__NULL__").delete()).rejects.toThrow("cannot be deleted");
    await sales.table(`t$${ids[0]}`).delete();
    expect(bigquery.listPartitions(ref("t")).map(({ id }) => id)).toEqual(ids.slice(1));
  });

  test("deleting rows does not move the partition's time", async () => {
    const { bigquery, clock } = await warehouse();
    bigquery.createTable(ref("t"), IDS, [{ id: 1 }, { id: 2 }]);
    const [before] = bigquery.listPartitions(ref("t"));
    clock.advance(1000);
    bigquery.deleteRows(ref("t"), ({ id }) => id === "1");
    expect(bigquery.listPartitions(ref("t"))).toEqual([{ ...before, rows: 1, bytes: 8 }]);
  });
});

describe("rows", () => {
  test("values stay exact through insertAll and tabledata.list", async () => {
    const { bigquery, sales, api, rows } = await warehouse({ pageSize: 2 });
    for (const [id, fields, given] of [
      ["flat", SCALARS, SCALAR_ROWS],
      ["nested", NESTED, NESTED_ROWS],
    ]) {
      await sales.createTable(id, { schema: structuredClone(fields) });
      await sales.table(id).insert(given);
      expect(rows(id)).toEqual(given);
    }
    const [flat] = await sales.table("flat").getRows({ wrapIntegers: true });
    expect(flat).toHaveLength(5);
    // The client forgets wrapIntegers after the first page.
    expect([flat[0].i.value, flat[1].i.value]).toEqual([SCALAR_ROWS[0].i, SCALAR_ROWS[1].i]);
    expect(flat[0].big.toFixed()).toBe(SCALAR_ROWS[0].big);
    expect((await sales.table("nested").getRows())[0][2].items).toEqual([{ price: null, codes: [] }]);

    bigquery.createTable(ref("t"), { schema: schema("id:INT64 at:TIMESTAMP") });
    await api(
      "POST",
      "/datasets/sales/tables/t/insertAll",
      '{"rows":[{"json":{"id":9007199254740993,"at":1700000000.184708}}]}',
    );
    const cells = async (query) =>
      (await api("GET", `/datasets/sales/tables/t/data?${query}`)).json.rows[0].f.map(({ v }) => v);
    expect(await cells("formatOptions.useInt64Timestamp=true")).toEqual(["9007199254740993", "1700000000184708"]);
    expect(await cells("selectedFields=at")).toEqual(["1.700000000184708E9"]);
  });

  test.each([
    { i: "9223372036854775808" },
    { i: null },
    { d: "2023-02-29" },
    { t: "24:00:00" },
    { n: "1e29" },
    { j: "{" },
    { geo: "nowhere" },
    { s: [] },
    { other: 1 },
  ])("a request with the row %j inserts nothing", async (bad) => {
    const { bigquery, api, rows } = await warehouse();
    bigquery.createTable(ref("t"), { schema: SCALARS });
    const { json } = await api("POST", "/datasets/sales/tables/t/insertAll", {
      rows: [{ json: { i: 1 } }, { json: { i: 2, ...bad } }],
    });
    expect(json.insertErrors.map(({ errors }) => errors[0].reason)).toEqual(["stopped", "invalid"]);
    expect(rows("t")).toEqual([]);
  });

  test("streamed rows are readable at once, and counted and copied after 90 minutes", async () => {
    const { bigquery, sales, clock, copy, rows } = await warehouse();
    bigquery.createTable(ref("t"), IDS);
    await sales.table("t").insert([{ id: 1 }]);
    expect(idsOf(await sales.table("t").getRows())).toEqual([1]);
    expect((await sales.table("t").getMetadata())[0]).toMatchObject({
      numRows: "0",
      streamingBuffer: { estimatedRows: "1" },
    });
    await copy("t", "early");
    clock.advance(1.5 * HOUR);
    await copy("t", "late");
    expect([rows("early"), rows("late")]).toEqual([[], [{ id: "1" }]]);
    expect((await sales.table("t").getMetadata())[0]).not.toHaveProperty("streamingBuffer");
  });

  test("row access policies are listed with their grantees and guard reading", async () => {
    const { bigquery, sales, api } = await warehouse();
    bigquery.createTable(ref("t"), IDS, [{ id: 1 }]);
    const path = "/datasets/sales/tables/t/rowAccessPolicies";
    const grantees = [`serviceAccount:test@${PROJECT}.iam.gserviceaccount.com`];
    await api("POST", path, { rowAccessPolicyReference: { policyId: "some" }, filterPredicate: "id > 1", grantees });
    await expect(sales.table("t").getRows()).rejects.toMatchObject({ code: 403 });
    await api("POST", path, { rowAccessPolicyReference: { policyId: "all" }, filterPredicate: "TRUE", grantees });
    expect(idsOf(await sales.table("t").getRows())).toEqual([1]);
    expect((await api("POST", `${path}/all:getIamPolicy`)).json.bindings[0].members).toEqual(grantees);
    await api("DELETE", `${path}/some`);
    expect((await api("GET", path)).json.rowAccessPolicies).toMatchObject([{ filterPredicate: "TRUE" }]);
  });
});
