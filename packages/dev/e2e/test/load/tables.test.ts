// What a load does to its table: sets of files, replaced rows, defaults, and files too large to check whole.
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Cloud, runJob } from "@bqbm/gcp";
import { expect, onTestFinished, test } from "vitest";
import { HOST } from "../../src/estate.ts";
import { cliAt } from "../cli/processes.ts";
import { BUCKET, dropBucket, watchedBucket } from "./bucket.ts";

const TRUNCATE = { WRITE_DISPOSITION: "WRITE_TRUNCATE" };
const ID = { name: "id", type: "INTEGER", mode: "REQUIRED", description: "The key" };
const ITEM = { name: "item", type: "STRING", description: "What was sold" };
const shard = (number) => `t-${String(number).padStart(12, "0")}.csv`;
const ids = (bucket) =>
  bucket
    .rows("Staging.t")
    .map(({ id }) => id)
    .sort();
const outcomes = (results) => results.map(({ outcome }) => outcome);
const create = (bucket, table, fields, rows = [], more = {}) =>
  bucket.emulator.bigquery.createTable(`${HOST}.${table}`, { schema: { fields }, ...more }, rows);

async function dropExport(bucket, destinationFormat, fields, rows, name = "t") {
  const tableId = `source_${bucket.emulator.bigquery.listJobs().length}`;
  create(bucket, `Test.${tableId}`, fields, rows);
  const cloud = new Cloud({ project: HOST, caller: "test", emulator: bucket.emulator.address });
  const sourceTable = { projectId: HOST, datasetId: "Test", tableId };
  const extract = { sourceTable, destinationUris: [`gs://${BUCKET}/${name}.${destinationFormat}`], destinationFormat };
  await runJob(cloud.jobs, { project: HOST, location: "US", id: tableId }, { extract });
}

test("files that replace a table do so together, however each is written, and leftovers stay", async () => {
  const bucket = await dropBucket();
  const policyTags = { names: ["projects/p/locations/us/taxonomies/1/policyTags/2"] };
  const tableConstraints = { primaryKey: { columns: ["id"] } };
  create(bucket, "Staging.t", [ID, { ...ITEM, policyTags }], [{ id: 9 }] as never, { tableConstraints });
  const definition = () => [
    bucket.fields("Staging.t"),
    bucket.emulator.bigquery.findTable(`${HOST}.Staging.t`)?.tableConstraints,
  ];
  const before = definition();
  expect(before).toMatchObject([[ID, { policyTags }], tableConstraints]);
  const left = ["_SUCCESS", "_temporary/0/t.csv"];
  for (const name of [...left, shard(0)]) bucket.drop(name, "");
  bucket.drop(shard(1), "id,item\n1,a\n");
  bucket.drop(shard(2), "item;id\nb;2\n");
  bucket.drop(`${shard(3)}.gz`, gzipSync("id,item\n3,c\n"));
  expect(outcomes(await bucket.load("", TRUNCATE))).toEqual(Array(4).fill("loaded"));
  expect(bucket.rows("Staging.t").map(({ id, item }) => `${id}${item}`)).toEqual(["1a", "2b", "3c"]);
  expect([definition(), bucket.names("archive/").length]).toEqual([before, 4]);
  expect(bucket.names().filter((name) => !/^archive|tables/.test(name))).toEqual(left);
  const loads = bucket.emulator.bigquery.listJobs().filter(({ kind }) => kind === "load");
  expect(loads.map(({ configuration }) => JSON.stringify(configuration).includes("policyTags"))).toEqual([false]);
});

test.each(["id\nx,y\n", "id\n1.5\n"])("one bad file (%j) keeps its whole set out", async (bad) => {
  const bucket = await dropBucket();
  create(bucket, "Staging.t", [ID], [{ id: 9 }] as never);
  for (const [number, text] of ["id\n1\n", bad, "id\n3\n"].entries()) bucket.drop(shard(number), text);
  expect([outcomes(await bucket.load("", TRUNCATE)), ids(bucket)]).toEqual([Array(3).fill("failed"), ["9"]]);
  expect(bucket.reasons()).toEqual(Array(3).fill(expect.stringContaining(shard(1))));
});

test("wherever a set's load stops, the next one ends it and leaves nothing behind", { timeout: 120_000 }, async () => {
  const bucket = await dropBucket();
  create(bucket, "Staging.t", [ID], [{ id: 9 }] as never);
  for (let [stopAt, wasStopped] = [0, true]; wasStopped; stopAt++) {
    const own = [1, 2].map((number) => `${stopAt + 1}${number}`);
    for (const [number, id] of own.entries()) bucket.drop(shard(number), `id\n${id}\n`);
    const replaced = ids(bucket);
    let writes = 0;
    const resume = bucket.emulator.faults.add(({ method }) =>
      (/\.(get|list)$/.test(method) ? writes : ++writes) > stopAt
        ? { fail: { status: 401, reason: "authError" } }
        : undefined,
    );
    const first = await bucket.load("", TRUNCATE);
    wasStopped = outcomes(first).includes("waiting");
    resume();
    const { undo } = [...first, ...(await bucket.load("", TRUNCATE))].find((result) => result.undo) ?? {};
    if (undo) expect(savedIds(bucket, undo)).toEqual(replaced);
    expect([ids(bucket), bucket.names("t"), bucket.names("_loading/files")], `write ${stopAt}`).toEqual([own, [], []]);
  }
});

/** The ids in the snapshot that an undo command names. */
function savedIds(bucket, undo) {
  const snapshot = /--backup '?([^' ]+)/.exec(undo)?.[1];
  return bucket.emulator.bigquery
    .readRows(snapshot)
    .map(({ id }) => id)
    .sort();
}

test.each([
  ["appendRows", false],
  ["appendRows", true],
  ["streamRows", true],
])("a row that comes by %s just before the job is in the undo (stopped after the job: %s)", async (write, stops) => {
  const bucket = await dropBucket();
  const { bigquery, faults } = bucket.emulator;
  const add = (id) => bigquery[write](`${HOST}.Staging.t`, [{ id }]);
  create(bucket, "Staging.t", [ID]);
  add(7);
  bucket.drop("t.csv", "id\n1\n");
  const hasLoaded = () => bigquery.listJobs().some(({ kind }) => kind === "load");
  bigquery.jobRules.add(({ kind }) => (kind === "load" ? void add(8) : undefined));
  const resume = faults.add(() => (stops && hasLoaded() ? { fail: { status: 401, reason: "authError" } } : undefined));
  const first = await bucket.load("", TRUNCATE);
  resume();
  const [result] = stops ? await bucket.load("", TRUNCATE) : first;
  expect([result?.outcome, savedIds(bucket, result?.undo)]).toEqual(["loaded", ["7", "8"]]);
});

test("the autoloader joins the shards of one export, and the next export replaces them", async () => {
  const bucket = await watchedBucket(TRUNCATE);
  for (const own of [
    ["1", "2", "3"],
    ["4", "5"],
  ]) {
    for (const [number, id] of own.entries()) bucket.drop(shard(number), `id\n${id}\n`);
    await bucket.settle();
    expect(ids(bucket)).toEqual(own);
  }
  bucket.emulator.clock.advance(86_400_000);
  bucket.drop(shard(2), "id\n6\n");
  await bucket.settle();
  expect([ids(bucket), bucket.reasons()]).toEqual([["4", "5"], [expect.stringContaining("may belong with")]]);
});

test("only a stated schema with other columns replaces the table's, and descriptions stay", async () => {
  const bucket = await dropBucket();
  create(bucket, "Staging.t", [ID, ITEM]);
  const stating = (...fields) => ({ "bigquery.configuration.load.schema.fields": JSON.stringify(fields) });
  const id = { name: "id", type: "INT64" };
  bucket.drop("t.csv", "item,id\na,1\n", stating(id, { name: "item", type: "STRING" }));
  await bucket.load("", TRUNCATE);
  expect([bucket.rows("Staging.t"), bucket.fields("Staging.t")]).toMatchObject([[{ id: "1" }], [ID, ITEM]]);
  bucket.drop("t.csv", "id\n2\n", stating(id));
  await bucket.load("", TRUNCATE);
  expect([bucket.rows("Staging.t"), bucket.fields("Staging.t")]).toMatchObject([[{ id: "2" }], [ID]]);
});

test("replacing one partition leaves the others, and its undo names it", async () => {
  const bucket = await dropBucket();
  const rows = [
    { id: 1, day: "2024-01-01" },
    { id: 2, day: "2024-01-02" },
  ];
  create(bucket, "Staging.t", [ID, { name: "day", type: "DATE" }], rows as never, {
    timePartitioning: { type: "DAY", field: "day" },
  });
  bucket.drop("t.csv", "id,day\n3,2024-01-02\n", {
    "bigquery.configuration.load.destinationTable.tableId": "t$20240102",
  });
  const [result] = await bucket.load("", TRUNCATE);
  expect([ids(bucket), savedIds(bucket, result?.undo)]).toEqual([
    ["1", "3"],
    ["1", "2"],
  ]);
  expect(result?.undo).toContain("--partitions 20240102");
});

test("a new table's types suit every row of every file", async () => {
  const bucket = await dropBucket();
  bucket.drop("t_1.csv", `id,zip\n${"1,12345\n".repeat(600)}2.5,12345\n`);
  bucket.drop("t_2.csv", "id,zip\n3,01234\n");
  await bucket.load();
  expect(bucket.rows("Staging.t").slice(-2)).toEqual([
    { id: "2.5", zip: "12345" },
    { id: "3", zip: "01234" },
  ]);
});

test.each(["PARQUET", "AVRO"])("%s keeps its decimals, fills a REQUIRED column and drops none", async (format) => {
  const bucket = await dropBucket();
  const fields = [
    { name: "id", type: "INTEGER" },
    { name: "item", type: "BIGNUMERIC" },
  ];
  const rows = [{ id: "1", item: "1.123456789012" }];
  await dropExport(bucket, format, fields, rows);
  await bucket.load();
  expect(bucket.rows("Staging.t")).toEqual(rows);

  const narrow = await dropBucket();
  create(narrow, "Staging.t", [ID, { ...ITEM, type: "NUMERIC" }]);
  await dropExport(narrow, format, fields, rows);
  expect(await narrow.load()).toMatchObject([{ reason: expect.stringContaining("would round") }]);

  const strict = await dropBucket();
  create(strict, "Staging.t", [ID, { ...ITEM, type: "BIGNUMERIC" }]);
  const before = strict.fields("Staging.t");
  await dropExport(strict, format, fields, rows);
  await strict.load("", TRUNCATE);
  await dropExport(strict, format, fields.slice(0, 1), [{ id: "2" }]);
  expect(await strict.load("", TRUNCATE)).toMatchObject([{ reason: expect.stringContaining("lacks the column item") }]);
  expect([strict.rows("Staging.t"), strict.fields("Staging.t")]).toEqual([rows, before]);
});

test.each(["PARQUET", "AVRO"])("a narrow %s decimal for a BIGNUMERIC column beside a NUMERIC one", async (format) => {
  const bucket = await dropBucket();
  const [big, small] = ["big", "small"].map((name) => ({ name, type: "NUMERIC" }));
  create(bucket, "Staging.t", [{ ...big, type: "BIGNUMERIC" }, small]);
  await dropExport(bucket, format, [big], [{ big: "1.25" }], "t_1");
  await dropExport(bucket, format, [big, small], [{ big: "2.5", small: "3.5" }], "t_2");
  expect((await bucket.load()).map(({ outcome, reason }) => reason ?? outcome)).toEqual([
    "loaded",
    expect.stringMatching(/big has changed type .* Correct the file, the table's column/),
  ]);
  expect(bucket.rows("Staging.t")).toEqual([{ big: "1.25", small: null }]);
});

test("a file that had to wait loads as it is read now, and not from its earlier tidied copy", async () => {
  const bucket = await dropBucket();
  create(bucket, "Staging.t", [{ ...ITEM, name: "city" }, ITEM]);
  let isSpent = true;
  bucket.emulator.bigquery.jobRules.add(() => ({ fail: isSpent ? { reason: "quotaExceeded" } : undefined }));
  bucket.drop("t.csv", Buffer.from("\uFEFFLyon,a\nKöln,b\n", "utf16le"));
  const skipping = (lines) => bucket.load("", {}, { overrides: { "configuration.load.skipLeadingRows": lines } });
  expect(outcomes(await skipping("1"))).toEqual(["waiting"]);
  isSpent = false;
  expect(await skipping("0")).toMatchObject([{ outcome: "loaded", rows: "2" }]);
  expect(bucket.names("_loading/files")).toEqual([]);
});

test("a refusal by BigQuery names a fix", async () => {
  const bucket = await dropBucket();
  create(bucket, "Staging.t", [ID], [{ id: 9 }] as never);
  const reasonOf = async (name, text, environment) => {
    bucket.drop(name, text);
    return (await bucket.load("", environment))[0]?.reason;
  };
  expect(await reasonOf("t.json", '{"id":1,"more":2}', {})).toMatch(/more.* to ALLOW_FIELD_ADDITION/);
  expect(await reasonOf("t.json", '{"id":"x"}', {})).toMatch(/Correct the file, .* that this names\.$/);
  expect(await reasonOf("t.csv", "id\n1\n", { WRITE_DISPOSITION: "WRITE_EMPTY" })).toMatch(/Empty the table, or/);
  expect(await reasonOf("u.csv", "id\n1\n", { CREATE_DISPOSITION: "CREATE_NEVER" })).toMatch(/to CREATE_IF_NEEDED/);
});

test.each([{}, TRUNCATE])("a month written 01 loads once a mapping states the columns (%j)", async (environment) => {
  const bucket = await watchedBucket(environment);
  create(bucket, "Staging.t", [ID, ITEM]);
  const before = bucket.fields("Staging.t");
  bucket.drop("t.csv", "id,item\n01,a\n");
  await bucket.settle();
  expect(bucket.reasons()).toEqual([expect.stringContaining("set configuration.load.schema.fields to all")]);
  const fields = before?.map(({ name, type, mode }) => ({ name, type, mode }));
  bucket.drop("mappings/t.hbs", `"configuration.load.schema.fields": ${JSON.stringify(fields)}`);
  bucket.drop("t.csv", "id,item\n01,a\n");
  await bucket.settle();
  expect([ids(bucket), bucket.fields("Staging.t")]).toEqual([["1"], before]);
});

test("an empty shard is archived with no rows, unless it alone would replace the table's", async () => {
  const bucket = await dropBucket();
  const part = (number, end = "") => `t/part-0000${number}-3f2b8c1e-1111-4222-8333-444455556666-c000.csv${end}`;
  bucket.drop(part(0), "");
  bucket.drop(part(1), "id\n1\n");
  bucket.drop(part(2, ".gz"), gzipSync(""));
  expect((await bucket.load()).map(({ outcome, rows }) => `${outcome} ${rows}`)).toEqual([
    "loaded 0",
    "loaded 1",
    "loaded 0",
  ]);
  expect([bucket.names("archive/").length, bucket.names("_loading/files"), bucket.names("t/")]).toEqual([3, [], []]);
  bucket.drop(part(0), "");
  expect(await bucket.load("", TRUNCATE)).toMatchObject([{ reason: expect.stringContaining("use TRUNCATE TABLE") }]);
  expect(ids(bucket)).toEqual(["1"]);
});

test("a column that a file leaves out gets its default, under the autoloader's grants", async () => {
  const bucket = await watchedBucket();
  create(bucket, "Staging.t", [ID, { ...ITEM, mode: "REQUIRED", defaultValueExpression: "'none'" }]);
  bucket.drop("t.json", '{"id":1}\n');
  bucket.drop("t.csv", "id\n2\n");
  await bucket.settle();
  expect(bucket.rows("Staging.t").map(({ item }) => item)).toEqual(["none", "none"]);
});

test("a set of Parquet files with different columns makes no table that lacks one", async () => {
  const bucket = await dropBucket();
  await dropExport(bucket, "PARQUET", [ID, ITEM], [{ id: "1", item: "a" }], "t_1");
  await dropExport(bucket, "PARQUET", [ID], [{ id: "2" }], "t_2");
  const [result] = await bucket.load("", TRUNCATE);
  expect(result).toMatchObject({ outcome: "failed", reason: expect.stringContaining("have different columns") });
});

/** Loads a file that counts as large, with `middle` beyond its start. @returns Its rows, and what checked them. */
async function loadLarge(bucket, { name = "t.csv", middle = "", end = "", id = "1,", metadata = {} }, limits = {}) {
  const rows = `${id}${"x".repeat(4000)}\n`.repeat(70);
  const text = name.endsWith(".json")
    ? `${`{"id":1,"item":"${"x".repeat(4000)}"}\n`.repeat(70)}${middle}{"id":1}\n`
    : `${id ? "id," : ""}item\n${rows}${middle}${id}x\n${end}`;
  bucket.drop(name, name.endsWith(".gz") ? gzipSync(text) : text, metadata);
  const [result] = await bucket.load("", {}, { readUpToBytes: 0, ...limits });
  return result.reason ?? `${result.rows} by ${`${result.notes}`.includes("a query checks") ? "query" : "reading"}`;
}

test("a large file into an existing table is read whole only if a query finds a doubtful row or cannot run", async () => {
  const bucket = await dropBucket();
  create(bucket, "Staging.t", [ID, ITEM]);
  create(bucket, "Staging.lone", [ITEM]);
  const [long, limits] = [{ end: `1,${"x".repeat(4000)}\n`.repeat(700) }, { maxReadBytes: 2_000_000 }];
  expect(await loadLarge(bucket, { ...long, name: "t.csv.gz" }, limits)).toBe("771 by query");
  expect(await loadLarge(bucket, { middle: '2,"a\nb"\n' })).toBe("72 by query");
  expect(await loadLarge(bucket, { middle: '2,"\n3,M\n4,"\n' })).toMatch(/^Lines 72 to 74/);
  expect(await loadLarge(bucket, { middle: '2,"""Hi"" he said"\n' })).toBe("72 by query");
  expect(await loadLarge(bucket, { middle: '\uFEFF"I_D","item"\n' })).toMatch(/^Line 72 .* is a header/);
  expect(await loadLarge(bucket, { middle: "007,x\n" })).toMatch(/^Line 72 has "007"/);
  expect(await loadLarge(bucket, { end: "71,Total\n" })).toMatch(/^Line 73 .* looks like totals/);
  expect(await loadLarge(bucket, { name: "lone.csv", id: "", middle: "\n" })).toBe("72 by reading");
  expect(await loadLarge(bucket, { name: "t.json", middle: '{"id":9007199254740993}\n' })).toBe("72 by reading");
  expect(ids(bucket).at(-1)).toBe("9007199254740993");
  const metadata = { "bigquery.configuration.load.schemaUpdateOptions": "ALLOW_FIELD_ADDITION" };
  expect(await loadLarge(bucket, { name: "t.json", metadata })).toBe("71 by query");
  const middle = '{"id":3,"zip":75001}\n{"id":2,"zip":"01234"}\n';
  expect(await loadLarge(bucket, { name: "t.json", metadata, middle })).toBe("73 by reading");
  expect(bucket.rows("Staging.t").flatMap(({ zip }) => zip ?? [])).toEqual(["75001", "01234"]);

  bucket.emulator.bigquery.jobRules.add(({ kind }) => ({
    fail: kind === "query" ? { reason: "quotaExceeded" } : undefined,
  }));
  expect(await loadLarge(bucket, {})).toBe("71 by reading");
  expect(await loadLarge(bucket, { ...long, name: "t.csv.gz" }, limits)).toMatch(/must be read. Use bqbm load/);
});

test.each([
  [",", "NUMERIC", "a,1\nTotal,1501\nSource: ERP,\n", /^Line 603 .* looks like totals/],
  [",", "NUMERIC", "All,1500\nAverage,2.5\n", /^Line 602 .* looks like totals/],
  [",", "INTEGER", "a,1.0\n", /^Line 602 has "1.0"/],
  [",", "FLOAT", "a,1e-400\n", /^Line 602 has "1e-400"/],
  [",", "TIMESTAMP", "a,20240131\n", /^Line 602 has "20240131"/],
  [";", "NUMERIC", "a;1.200\n", /^Line 602 has "1.200"/],
  [",", "NUMERIC", "\xfc\x92\x80,1\n", /^ü’€ by reading$/],
  [",", "NUMERIC", "\xfc,1.200\n", /^ü by query$/],
])("the query finds what is at the end of a large file (%s %s %j)", async (mark, type, end, expected) => {
  const bucket = await dropBucket();
  create(bucket, "Staging.t", [ITEM, { name: "n", type }]);
  const rows = `a${mark}0\nb${mark}5\n`.repeat(300);
  bucket.drop("t.csv", Buffer.from(`item${mark}n\n${rows}${end}`, "latin1"));
  const [result] = await bucket.load("", { ENCODING: "ISO-8859-1" }, { readUpToBytes: 0 });
  const by = `${result?.notes}`.includes("a query checks") ? "query" : "reading";
  expect(result?.reason ?? `${bucket.rows("Staging.t").at(-1)?.item} by ${by}`).toMatch(expected);
});

test("a dry run names the query and runs none, and the autoloader's grants are enough for it", async () => {
  const bucket = await dropBucket();
  create(bucket, "Staging.t", [ID, ITEM]);
  const text = `id,item\n${`1,${"x".repeat(100_000)}\n`.repeat(101)}`;
  bucket.drop("t_1.csv", text);
  expect(await bucket.load("", { DRY_RUN: "True" })).toMatchObject([{ notes: [expect.stringContaining("a query")] }]);
  expect(bucket.emulator.bigquery.listJobs()).toEqual([]);
  await bucket.watch({}, 120_000);
  await bucket.settle();
  expect(bucket.emulator.bigquery.listJobs().map(({ kind, error }) => error ?? kind)).toEqual(["query", "load"]);
  expect([bucket.rows("Staging.t").length, JSON.stringify(bucket.entries).includes("a query")]).toEqual([101, true]);
});

test("a value that an existing table would change is found at the end of a long file", async () => {
  const bucket = await dropBucket();
  create(bucket, "Staging.t", [ID, ITEM]);
  const item = "x".repeat(4000);
  const csv = (end) =>
    Buffer.concat([Buffer.from(`id,item\n${`1,${item}\n`.repeat(200)}`), Buffer.from(end, "latin1")]);
  bucket.drop("t_1.csv", csv("01234,a\n"));
  bucket.drop("t_2.csv", csv("2,caf\xe9\n3,a\n"));
  bucket.drop("t_3.csv", csv("id,item\n3,a\n"));
  bucket.drop("t_4.json", `${`{"id":1,"item":"${item}"}\n`.repeat(200)}{"id":"01234"}\n`);
  expect((await bucket.load()).map(({ reason }) => reason)).toEqual(
    [/^Line 202 has "01234"/, /^Line 202 is not UTF-8/, /^Line 202 .* is a header/, /^Line 201 has "01234"/].map(
      (text) => expect.stringMatching(text),
    ),
  );
  expect(bucket.rows("Staging.t")).toEqual([]);
});

test("a downloaded file, once edited, loads with its types", async () => {
  const bucket = await dropBucket();
  const fields = [
    ID,
    { name: "doc", type: "JSON" },
    { name: "total", type: "NUMERIC" },
    { name: "at", type: "DATETIME" },
  ];
  const row = { id: "1", doc: '{"a":[1]}', total: "19.9", at: "2024-02-29T01:02:03" };
  create(bucket, "Test.source", fields, [row] as never);
  const folder = await mkdtemp(join(tmpdir(), "bqbm-load-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const path = join(folder, "t.ndjson");
  await cliAt(bucket.emulator.address)("download", `${HOST}.Test.source`, path, "--yes");
  bucket.drop("t.ndjson", (await readFile(path, "utf8")).replace('"19.9"', '"20.1"'));
  await bucket.load();
  expect(bucket.rows("Staging.t")).toEqual([{ ...row, total: "20.1" }]);
  expect(bucket.fields("Staging.t")).toMatchObject(fields);
});

test("an Arrow file is pointed to upload", async () => {
  const bucket = await dropBucket();
  bucket.drop("t.arrow", "ARROW1");
  await bucket.load();
  expect(bucket.reasons()).toEqual([expect.stringContaining("bqbm upload")]);
});
