import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { HOUR, NESTED, NESTED_ROWS, outcome, ref, SALES, SCALAR_ROWS, SCALARS, schema, warehouse } from "./bigquery.ts";
import { PROJECT } from "./platform.ts";

async function database(options) {
  const base = await warehouse(options);
  const post = (query, more) => base.api("POST", "/queries", { query, useLegacySql: false, ...more });
  return {
    ...base,
    post,
    /** The rows as arrays of text, or "status message". */
    sql: async (query, more) => {
      const { status, json: body } = await post(query, more);
      if (status !== 200) return `${status} ${body.error.message}`;
      return body.numDmlAffectedRows ?? (body.rows ?? []).map(({ f }) => f.map(({ v }) => v));
    },
    into: (tableId, query, more) =>
      base.run({ query: { query, useLegacySql: false, destinationTable: ref(tableId), ...more } }),
  };
}

const IDS = { schema: schema("id:INT64 name:STRING") };
const ids = (...values) => values.map((id) => ({ id, name: `n${id}` }));

describe("queries", () => {
  test("MERGE takes each row's first clause that fits", async () => {
    const { bigquery, sql } = await database();
    bigquery.createTable(ref("t"), IDS, ids(1, 2, 3));
    const merge = (keys) => `MERGE sales.t USING (SELECT k FROM UNNEST(${keys}) AS k) ON id = k
      WHEN MATCHED AND k = 1 THEN DELETE WHEN MATCHED THEN UPDATE SET name = 'hit'
      WHEN NOT MATCHED THEN INSERT (id) VALUES (k)`;
    expect(await sql(merge("[2, 2]"))).toMatch(/^400 .*at most one/);
    expect(await sql(merge("[1, 2, 4]"))).toBe("3");
    expect(String(await sql("SELECT * FROM sales.t ORDER BY id"))).toBe("2,hit,3,n3,4,");
  });

  test("a query is billed for its columns and partitions, and reads a table at one time", async () => {
    const { bigquery, post, sql } = await database();
    const rangePartitioning = { field: "id", range: { start: "0", end: "9", interval: "2" } };
    bigquery.createTable(ref("t"), { ...IDS, rangePartitioning }, ids(1, 2, 3));
    const bytes = async (query) => (await post(query, { dryRun: true })).json.totalBytesProcessed;
    expect(await bytes("SELECT id FROM sales.t")).toBe("24");
    expect(await bytes("SELECT * FROM sales.t WHERE id = 2")).toBe("24");
    expect(await bytes("SELECT * FROM sales.t WHERE id + 0 = 2")).toBe("36");
    expect(await sql("SELECT id FROM sales.t", { maximumBytesBilled: "1000" })).toMatch(/^400 .*10485760 or higher/);
    const then = "SELECT id FROM sales.t FOR SYSTEM_TIME AS OF CURRENT_TIMESTAMP()";
    expect(await sql(`SELECT id FROM sales.t UNION ALL ${then}`)).toMatch(/^400 .*more than one point in time/);
  });

  test("every type passes through the engine unchanged", async () => {
    const { bigquery, into, rows, sql } = await database();
    const fields = [
      ...SCALARS.fields,
      { name: "span", type: "INTERVAL" },
      { name: "stay", type: "RANGE", rangeElementType: { type: "TIMESTAMP" } },
    ];
    const spans = ["1-2 3 4:5:6.000007", "-10000-0 -3 -87840000:0:0", "0-0 0 0:0:0"];
    const extra = (index) => ({ span: spans[index], stay: index ? null : "[2020-01-01T00:00:00.000001Z, UNBOUNDED)" });
    const given = SCALAR_ROWS.map((row, index) => ({ ...row, j: row.j && '{"a":[1,null]}', ...extra(index) }));
    bigquery.createTable(ref("scalars"), { schema: { fields } }, given);
    bigquery.createTable(ref("nested"), { schema: NESTED }, NESTED_ROWS);
    for (const name of ["scalars", "nested"]) {
      expect(outcome(await into(`${name}_copy`, `SELECT * FROM sales.${name}`))).toBe("ok");
      expect(rows(`${name}_copy`)).toEqual(rows(name));
    }
    // The engine's own text shows that both directions are not wrong in the same way.
    const casts = ["span", "t", "dt", "n", "ts"].map((name) => `CAST(${name} AS STRING)`);
    const negative = await sql(`SELECT ${casts}, ST_ASTEXT(geo) FROM sales.scalars WHERE i < 0`);
    expect(negative).toEqual([
      [
        spans[1],
        "00:00:00",
        "1969-12-31 23:59:59.999999",
        "-0.000000001",
        "0001-01-01 00:00:00.000001+00",
        "POINT(0 0)",
      ],
    ]);
    const made = "SELECT INTERVAL 14 MONTH, TIME(1, 2, 3), ST_GEOGFROMTEXT(('POINT(1 2)')), FARM_FINGERPRINT('')";
    expect(await sql(made)).toEqual([["1-2 0 0:0:0", "01:02:03", "POINT(1 2)", "-7286425919675154353"]]);
  });

  test("the official client pages through results, with named and positional parameters", async () => {
    const { bigquery, client } = await database({ pageSize: 2 });
    bigquery.createTable(ref("t"), IDS, ids(1, 2, 3, 4, 5));
    const query = `SELECT id FROM ${PROJECT}.sales.t WHERE id IN UNNEST(@ids) AND name != @Row.name ORDER BY id DESC`;
    const [named] = await client.query({ query, params: { ids: [1, 2, 3, 5], Row: { name: "n2" } } });
    expect(named).toEqual([{ id: 5 }, { id: 3 }, { id: 1 }]);
    const [job] = await client.createQueryJob({
      query: "SELECT 'é?', ?, t.id FROM t WHERE id = ? QUALIFY ROW_NUMBER() OVER () = 1;",
      params: ["x", 4],
      defaultDataset: { datasetId: "sales" },
    });
    expect(job.location).toBe("EU");
    expect((await job.getQueryResults())[0]).toEqual([{ f0_: "é?", f1_: "x", id: 4 }]);
  });

  test("a destination follows its dispositions and layout", async () => {
    const { bigquery, into, rows } = await database();
    const layout = { timePartitioning: { field: "d" }, clustering: { fields: ["id"] } };
    const query = "SELECT id, DATE(2024, 1, id) AS d FROM UNNEST([1, 2]) AS id";
    expect(outcome(await into("t", query, { createDisposition: "CREATE_NEVER" }))).toMatch(/^notFound/);
    await into("t", query, layout);
    expect(bigquery.findTable(ref("t"))).toMatchObject(layout);
    expect(bigquery.listPartitions(ref("t")).map(({ id }) => id)).toEqual(["20240101", "20240102"]);
    expect(outcome(await into("t", query))).toMatch(/^duplicate/);
    await into("t", query, { writeDisposition: "WRITE_APPEND" });
    expect(rows("t")).toHaveLength(4);
    await into("t$20240101", `${query} WHERE id = 1`, { writeDisposition: "WRITE_TRUNCATE" });
    expect(rows("t")).toHaveLength(3);
  });

  test("time travel gives the rows and, in a dry run, the columns of the instant", async () => {
    const { bigquery, clock, sql, client } = await database();
    bigquery.createTable(ref("t"), IDS, ids(1));
    clock.advance(2 * HOUR);
    bigquery.patchTable(ref("t"), { schema: schema("id:INT64 name:STRING added:BOOL") });
    bigquery.appendRows(ref("t"), ids(2));
    const past = (hours) => `sales.t FOR SYSTEM_TIME AS OF TIMESTAMP_SUB(CURRENT_TIMESTAMP, INTERVAL ${hours} HOUR)`;
    expect(await sql(`SELECT id FROM ${past(1)}`)).toEqual([["1"]]);
    expect(await sql(`SELECT id FROM ${past(3)}`)).toMatch(/400 Invalid snapshot time/);
    const jobs = bigquery.listJobs().length;
    const [job] = await client.createQueryJob({ query: `SELECT * FROM ${past(1)}`, dryRun: true });
    expect(job.metadata.statistics.query.schema.fields.map(({ name }) => name)).toEqual(["id", "name"]);
    expect(bigquery.listJobs()).toHaveLength(jobs);
    clock.advance(100 * 24 * HOUR);
    const today = new Date(clock.now()).toISOString().slice(0, 10);
    expect(await sql("SELECT CURRENT_DATE(), CURRENT_DATE('UTC')")).toEqual([[today, today]]);
  });

  test("partitions: pseudo-columns, a required filter and INFORMATION_SCHEMA", async () => {
    const { bigquery, sql } = await database();
    bigquery.createTable(ref("t"), { ...IDS, timePartitioning: {}, requirePartitionFilter: true });
    bigquery.appendRows(ref("t$20240101"), ids(1));
    await sql("INSERT sales.t (_PARTITIONTIME, id) VALUES (TIMESTAMP '2024-01-02', 2)");
    bigquery.streamRows(ref("t"), ids(3));
    expect(await sql("SELECT *, _PARTITIONDATE d FROM sales.t WHERE _PARTITIONTIME > '2024-01-01' AND id > 0")).toEqual(
      [["2", null, "2024-01-02"]],
    );
    expect(await sql("SELECT id FROM sales.t WHERE _PARTITIONTIME IS NULL")).toEqual([["3"]]);
    for (const condition of ["TRUE", "id = 1", "_PARTITIONTIME IS NULL OR id = 1"]) {
      expect(await sql(`SELECT id FROM sales.t WHERE ${condition}`)).toMatch(/400 Cannot query .* without a filter/);
    }
    bigquery.createTables(
      SALES,
      Array.from({ length: 1000 }, (_, index) => `plain${index}`),
      IDS,
    );
    const partitions = `SELECT partition_id, total_rows FROM \`${SALES}\`.INFORMATION_SCHEMA.PARTITIONS`;
    expect(await sql(partitions)).toMatch(/400 .* too many tables/);
    const queryParameters = [{ name: "t", parameterType: { type: "STRING" }, parameterValue: { value: "t" } }];
    expect(await sql(`${partitions} WHERE table_name IN (@t, 'plain1') ORDER BY 1`, { queryParameters })).toEqual([
      [null, "0"],
      ["20240101", "1"],
      ["20240102", "1"],
      ["__UNPARTITIONED__", "0"],
    ]);
  });

  test("views nest, and row access policies filter through them", async () => {
    const { bigquery, sql } = await database();
    const view = (name, query) => bigquery.createTable(ref(name), { view: { query, useLegacySql: false } });
    bigquery.createTable(ref("t"), IDS, ids(1, 2, 3));
    view("inner_view", "WITH t AS (SELECT * FROM sales.t) SELECT id FROM t -- a comment");
    view("outer_view", "SELECT SUM(inner_view.id) AS total FROM `sales.inner_view`");
    view("loop", "SELECT * FROM sales.loop");
    expect(await sql("SELECT * FROM sales.outer_view")).toEqual([["6"]]);
    expect(await sql("SELECT * FROM sales.loop")).toMatch(/400 Too many nested views/);
    const sample = (table) => sql(`SELECT SUM(id) FROM sales.${table} TABLESAMPLE SYSTEM (1 PERCENT)`);
    expect(await sample("t")).toEqual([["6"]]);
    bigquery.addRowAccessPolicy(ref("t"), { policyId: "theirs", filterPredicate: "TRUE", grantees: ["user:a@b.c"] });
    for (const table of ["t", "outer_view"]) expect(await sample(table)).toMatch(/400 Sampling .* not supported/);
    expect(await sql("SELECT * FROM sales.outer_view")).toEqual([[null]]);
    bigquery.addRowAccessPolicy(ref("t"), { policyId: "ours", filterPredicate: "id > 1", grantees: ["allUsers"] });
    expect(await sql("SELECT * FROM sales.outer_view")).toEqual([["5"]]);
  });

  test("an external table reads JSON files, with keys from their paths", async () => {
    const { bigquery, emulator, sql } = await database();
    const externalDataConfiguration = {
      sourceFormat: "NEWLINE_DELIMITED_JSON",
      sourceUris: ["gs://files/data/*.json"],
      hivePartitioningOptions: { mode: "CUSTOM", sourceUriPrefix: "gs://files/data/{year:INTEGER}" },
    };
    bigquery.createTable(ref("t"), { ...IDS, externalDataConfiguration });
    expect(await sql("SELECT * FROM sales.t")).toMatch(/400 .* without any associated files/);
    emulator.storage.writeObject("files", "data/year=2024/a.json", '{"id": 1}\n{"id": "2"}');
    expect(await sql("SELECT SUM(id + year), ANY_VALUE(_FILE_NAME) FROM sales.t")).toEqual([
      ["4051", "gs://files/data/year=2024/a.json"],
    ]);
    emulator.storage.writeObject("files", "data/year=2025/b.json", '{"other": 1}');
    expect(await sql("SELECT * FROM sales.t")).toMatch(/400 .*no such field: other.*b\.json/);
  });

  test("a temporary external table reads CSV as its definition says, and a filter takes any size", async () => {
    const { emulator, client } = await database();
    const ask = (content, query, more = {}, location = "EU") => {
      if (content) emulator.storage.writeObject("files", "t.csv", content);
      const t = { sourceFormat: "CSV", sourceUris: [`gs://files/${content ? "t" : "none"}.csv`], ...IDS, ...more };
      return client
        .createQueryJob({ query, location, tableDefinitions: { t } })
        .then(async ([job]) => (await job.getQueryResults())[0].map(Object.values).join())
        .catch(String);
    };
    const all = "SELECT * FROM t";
    const csvOptions = { fieldDelimiter: ";", skipLeadingRows: "1", encoding: "ISO-8859-1" };
    expect(await ask(gzipSync("id;name\n1;é\n"), all, { csvOptions, compression: "GZIP" })).toBe("1,Ã©");
    expect(await ask(gzipSync("1,a\n"), all)).toMatch(/compression is not NONE/);
    expect(await ask("1,a,b\n", all)).toMatch(/Expected 2 column/);
    expect(await ask('1,"a\nb"\n', all)).toMatch(/Missing close quote/);
    expect(await ask("", all)).toMatch(/Not found: URI/);
    expect(await ask("1,a\n", all, {}, "US")).toMatch(/different locations/);
    const large = Array.from({ length: 50 }, (_, id) => `${id},${"x".repeat(100_000)}\n`).join("");
    expect(await ask(large, "SELECT id FROM t WHERE name != '' AND MOD(id, 12) = 0 LIMIT 4")).toBe("0,12,24,36");
    expect(await ask(large, "SELECT COUNT(name) FROM t")).toMatch(/queries of this size/);
  });

  test("INSERT, UPDATE, DELETE and DROP take effect whole or not at all", async () => {
    const { bigquery, client, sql, rows } = await database();
    bigquery.createTable(ref("t"), { schema: schema("id:INT64:REQUIRED name:STRING") });
    await client.query({
      query: `INSERT INTO \`${SALES}.t\` (id, name) SELECT * FROM UNNEST(@rows)`,
      params: { rows: ids(1, 2) },
    });
    expect(await sql("INSERT sales.t (id) VALUES (9), (NULL)")).toMatch(/400 .*required/);
    expect(await sql("INSERT sales.t SELECT id + 2, name FROM sales.t")).toBe("2");
    expect(await sql("UPDATE sales.t SET name = 'x' WHERE t.id = 3")).toBe("1");
    expect(await sql("DELETE sales.t WHERE name = 'n2'")).toBe("2");
    expect(rows("t")).toEqual([
      { id: "1", name: "n1" },
      { id: "3", name: "x" },
    ]);
    bigquery.streamRows(ref("t"), ids(7));
    expect(await sql("DELETE sales.t WHERE TRUE")).toMatch(/400 .*streaming buffer/);
    expect(await sql("DROP VIEW sales.t")).toMatch(/400 .* type TABLE/);
    expect(await sql("DROP TABLE sales.t")).toEqual([]);
    expect(await sql("DROP TABLE IF EXISTS sales.t")).toEqual([]);
    expect(bigquery.findTable(ref("t"))).toBeUndefined();
  });

  test("a wrong query gets 400 or 404, and what the emulator lacks gets 501", async () => {
    const { bigquery, sql } = await database();
    bigquery.createTable(
      ref("t"),
      IDS,
      Array.from({ length: 50 }, (_, id) => ({ id, name: "x".repeat(100_000) })),
    );
    expect(await sql("SELEC 1")).toMatch(/^400 Syntax error/);
    expect(await sql("SELECT nope FROM sales.t")).toMatch(/^400 Unrecognized name: nope/);
    expect(await sql("SELECT 1 / 0")).toMatch(/^400 division by zero/);
    expect(await sql("SELECT * FROM sales.absent")).toMatch(/^404/);
    expect(await sql("SELECT * FROM sales.t", { location: "US" })).toMatch(/^404 .* in location US/);
    expect(await sql("SELECT 1", { useLegacySql: undefined })).toMatch(/^501 .*"useLegacySql": false/);
    expect(await sql("CREATE TABLE sales.u (id INT64)")).toMatch(/^501/);
    expect(await sql("SELECT 1; SELECT 2")).toMatch(/^501/);
    expect(await sql("SELECT ST_AREA(ST_GEOGPOINT(1, 2))")).toMatch(/^501/);
    expect(await sql("SELECT MAX(LENGTH(name)) FROM sales.t")).toMatch(/^501 .*size/);
    expect(await sql(`SELECT 1${" + 1".repeat(200)}`)).toMatch(/^501 .*size/);
    expect(await sql("SELECT COUNT(id) FROM sales.t")).toEqual([["50"]]);
  });
});

test("a log sink makes columns of a payload's keys, and sets aside an entry that does not fit them", async () => {
  const { bigquery, emulator, sql } = await database();
  emulator.logging.createSink({ project: PROJECT, name: "sink", filter: "", destination: bigquery.logSink(SALES) });
  for (const payload of [{ "_Row-Count": 1, none: null }, { nested: { Tags: ["a"] } }, { row_count: "text" }]) {
    emulator.logging.ingestStdout({ project: PROJECT, service: "s" }, JSON.stringify(payload));
  }
  const columns = "TYPEOF(jsonPayload.row_count), TO_JSON_STRING(jsonPayload), resource.labels.service_name";
  expect(await sql(`SELECT ${columns} FROM sales.run_googleapis_com_stdout ORDER BY insertId`)).toEqual([
    ["FLOAT64", '{"row_count":1,"nested":null}', "s"],
    ["FLOAT64", '{"row_count":null,"nested":{"tags":["a"]}}', "s"],
  ]);
  expect(await sql("SELECT textPayload FROM sales.export_errors")).toEqual([
    [expect.stringContaining("row_count does not fit")],
  ]);
});
