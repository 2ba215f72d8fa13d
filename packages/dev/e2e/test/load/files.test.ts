import { gzipSync } from "node:zlib";
import { Cloud, runJob } from "@bqbm/gcp";
import { expect, test } from "vitest";
import { HOST } from "../../src/estate.ts";
import { BUCKET, watchedBucket } from "./bucket.ts";

const CLEAN = "id,city\n1,Köln\n2,Lyon\n";
const ROWS = [
  { id: "1", city: "Köln" },
  { id: "2", city: "Lyon" },
];
const COLUMNS = { id: "INTEGER", city: "STRING" };
const SKIP = "bigquery.configuration.load.skipLeadingRows";

async function load(name, content, columns?, metadata = {}) {
  const bucket = await watchedBucket();
  if (columns) bucket.createTable("Staging.t", columns);
  bucket.drop(name, content, metadata);
  await bucket.settle();
  return bucket.reasons()[0] ?? bucket.rows("Staging.t");
}

test.each([
  ["t.csv", `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`],
  ["t.csv", CLEAN.replaceAll(",", ";")],
  ["t.csv", `sep=;\n${CLEAN.replaceAll(",", ";")}`],
  ["t.csv", `Report of May,\n\n${CLEAN}\n`],
  ["t.csv", ' id , city,\r\n1,"Köln",\r\n  \r\n2,Lyon,\r\n'],
  ["t.csv", "city,id\nKöln,1\nLyon,2"],
  ["t.csv", Buffer.from(`\uFEFF${CLEAN.replaceAll(",", "\t")}`, "utf16le")],
  ["t.csv.gz", gzipSync(CLEAN)],
  ["t.json", JSON.stringify(ROWS, null, 2)],
  ["t.jsonl", `\uFEFF${ROWS.map((row) => JSON.stringify(row)).join("\r\n")}`],
])(
  "%s, as people save it (%#), loads like the clean file into a new table and an existing one",
  async (name, content) => {
    expect([await load(name, content), await load(name, content, COLUMNS)]).toEqual([ROWS, ROWS]);
  },
);

test.each([
  ["an all-text file gets its header", "name,city\na,b\n", undefined, [{ name: "a", city: "b" }]],
  ["lower case tells a header", "vorname,ort\nAnna,Köln\n", undefined, [{ vorname: "Anna", ort: "Köln" }]],
  ["so do digits below it", "Artikel,Farbe\nA1,Rot\n", undefined, [{ Artikel: "A1", Farbe: "Rot" }]],
  ["an empty column keeps its type", "id,day\n1,\n", { id: "INTEGER", day: "DATE" }, [{ id: "1", day: null }]],
  ["a postcode keeps its zero", "id,zip\n1,01234\n", undefined, [{ id: "1", zip: "01234" }]],
  ["a first row of data is kept", "1,Köln\n2,Lyon\n", COLUMNS, ROWS],
  ["a cell may hold a line break", 'id,city\n1,"a\nb"\n', COLUMNS, [{ id: "1", city: "a\nb" }]],
  ["a column may be left out", "id\n1\n", COLUMNS, [{ id: "1", city: null }]],
])("%s", async (_, content, columns, rows) => expect(await load("t.csv", content, columns)).toEqual(rows));

test.each([
  ["a,b\nc,d\n", { name: "STRING", city: "STRING" }, /Line 1 .* may be a header or data/],
  ["ann,ann@example.com\nbob,bob@example.com\n", undefined, /may be a header or data/],
  ["Ann,Paris\nBob,Lyon\n", undefined, /Line 1 .* may be a header or data/],
  ["ann,Mexico City\nbob,lyon\n", undefined, /may be a header or data/],
  ["apple\npear\n", undefined, /may be a header or data/],
  ["Ann,Paris\n", undefined, /may be a header or data/],
  ["Ann,N/A\nBob,5\n", undefined, /may be a header or data/],
  ["country,2023,2024\nfr,5,7\n", undefined, /may be a header or data/],
  ["id,town\n1,Köln\n", COLUMNS, /names "town"/],
  ["name,city\na,b\nname,city\nc,d\n", { name: "STRING", city: "STRING" }, /Line 3 .* is a header/],
  ["id,city\n1,Köln\nTotal,1\n", undefined, /Line 3 .* looks like totals/],
  [Buffer.from(CLEAN, "latin1"), COLUMNS, /Line 2 is not UTF-8/],
  [gzipSync(CLEAN).subarray(0, -9), COLUMNS, /gzip data is damaged .* Compress it again/],
  ["", undefined, /is empty. Export it again/],
])("what cannot be told is set aside (%#)", async (content, columns, reason) => {
  expect(await load("t.csv", content, columns)).toMatch(reason);
});

test("skipLeadingRows settles a doubt, and counts empty lines too", async () => {
  const columns = { name: "STRING", city: "STRING" };
  const rows = [{ name: "a", city: "b" }];
  expect(await load("t.csv", "a,b\n", columns, { [SKIP]: "0" })).toEqual(rows);
  expect(await load("t.csv", "Title\n\nx,y\na,b\n", columns, { [SKIP]: "3" })).toEqual(rows);
  expect(await load("t.csv", "Title\n\na,b\n", columns, { [SKIP]: "2" })).toEqual(rows);
});

test("a file in ISO-8859-1 is tidied from that encoding, into a copy that BigQuery can split", async () => {
  const bucket = await watchedBucket({ ENCODING: "ISO-8859-1" });
  bucket.drop("t.csv", Buffer.from(CLEAN.replaceAll("\n", ",\n"), "latin1"));
  await bucket.settle();
  expect(bucket.reasons()[0] ?? bucket.rows("Staging.t")).toEqual(ROWS);
  expect(bucket.emulator.bigquery.listJobs()).toMatchObject([
    { configuration: { load: { allowQuotedNewlines: false } } },
  ]);
});

test("ISO-8859-1 is read as Windows-1252, as Excel writes it", async () => {
  const file = Buffer.from("id,city\n1,M\xfcller\x92s 5 \x80\n", "latin1");
  const rows = await load("t.csv", file, COLUMNS, { "bigquery.configuration.load.encoding": "ISO-8859-1" });
  expect(rows).toEqual([{ id: "1", city: "Müller’s 5 €" }]);
});

test("a member whose name changes case between lines has one column, in a new table and an existing one", async () => {
  const text = '{"id":1,"city":"Köln"}\n{"id":2,"City":"Lyon"}';
  expect([await load("t.json", text), await load("t.json", text, COLUMNS)]).toEqual([ROWS, ROWS]);
});

test("a list of objects keeps its numbers exact", async () => {
  expect(await load("t.json", '[{"id": 9223372036854775807}]')).toEqual([{ id: "9223372036854775807" }]);
});

test("bare integers beyond 2^53 stay exact, in a new table and an existing one", async () => {
  const [text, rows] = ['{"id":1}\n{"id": -9007199254740993}\n', [{ id: "1" }, { id: "-9007199254740993" }]];
  expect([await load("t.json", text), await load("t.json", text, { id: "INTEGER" })]).toEqual([rows, rows]);
});

test.each(["§", "||"])(
  "the delimiter %s, which BigQuery cannot split at, leaves nothing in the cells",
  async (mark) => {
    const metadata = { "bigquery.configuration.load.fieldDelimiter": mark };
    expect(await load("t.csv", CLEAN.replaceAll(",", mark), COLUMNS, metadata)).toEqual(ROWS);
  },
);

test("a narrow Parquet decimal loads into a BIGNUMERIC column", async () => {
  const bucket = await watchedBucket();
  const fields = [{ name: "price", type: "BIGNUMERIC", precision: "10", scale: "2" }] as const;
  bucket.emulator.bigquery.createTable(`${HOST}.Test.source`, { schema: { fields: [...fields] } }, [{ price: "1.25" }]);
  bucket.createTable("Staging.t", { price: "BIGNUMERIC" });
  const cloud = new Cloud({ project: HOST, caller: "test", emulator: bucket.emulator.address });
  const extract = {
    sourceTable: { projectId: HOST, datasetId: "Test", tableId: "source" },
    destinationUris: [`gs://${BUCKET}/t_*.parquet`],
    destinationFormat: "PARQUET",
  };
  await runJob(cloud.jobs, { project: HOST, location: "US", id: "out" }, { extract });
  await bucket.settle();
  expect(bucket.rows("Staging.t")).toEqual([{ price: "1.25" }]);
});

test("a file longer than the sample loads whole", async () => {
  const lines = Array.from({ length: 3000 }, (_, id) => `${id},${"ü".repeat(60)}\n`);
  expect(await load("t.csv.gz", gzipSync(`\nid,city\n${lines.join("")}`))).toHaveLength(3000);
});

test.each(["AVRO", "PARQUET"])("a file in %s keeps its types", async (destinationFormat) => {
  const bucket = await watchedBucket();
  const rows = [{ id: "1", day: "2024-01-31" }];
  bucket.createTable("Test.source", { id: "INTEGER", day: "DATE" }, rows as never);
  const cloud = new Cloud({ project: HOST, caller: "test", emulator: bucket.emulator.address });
  const extract = {
    sourceTable: { projectId: HOST, datasetId: "Test", tableId: "source" },
    destinationUris: [`gs://${BUCKET}/t_*.${destinationFormat}`],
    destinationFormat,
    useAvroLogicalTypes: true,
  };
  await runJob(cloud.jobs, { project: HOST, location: "US", id: "out" }, { extract });
  await bucket.settle();
  expect(bucket.rows("Staging.t")).toEqual(rows);
  expect(
    (await cloud.tables.findTable({ project: HOST, dataset: "Staging", table: "t" }))?.schema?.fields,
  ).toMatchObject([{ type: "INTEGER" }, { type: "DATE" }]);
});
