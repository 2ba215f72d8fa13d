import { expect, test } from "vitest";
import { HOST } from "../../src/estate.ts";
import { cliAt } from "../cli/processes.ts";
import { dropBucket } from "./bucket.ts";

const EXPORT_MAPPING = String.raw`// File:  mappings/export_TABLE_yyyyMMdd.hbs
{{#regex-match file.name "\/export_(?<TABLE_ID>.*)_\d{8}\.csv$" }}
{
   "configuration.load.destinationTable.tableId": "{{TABLE_ID}}",
   "configuration.load.writeDisposition":"WRITE_TRUNCATE"
}
{{/regex-match}}`;

test("load shows which layer set each value, then loads a prefix in the order of arrival", async () => {
  const bucket = await dropBucket();
  const bqbm = cliAt(bucket.emulator.address);
  bucket.createTable("Staging.cities", { id: "INTEGER" }, [{ id: "0" }] as never);
  bucket.drop("mappings/export_TABLE_yyyyMMdd.hbs", EXPORT_MAPPING);
  bucket.drop("mappings/a/first.hbs", "configuration.load.writeDisposition: WRITE_EMPTY");
  bucket.drop("export_cities_20190507.csv", "id\n1\n");
  bucket.drop("export_cities_20190506.csv", "id\n2\n");
  bucket.drop("cities_20190506.csv", "id\n3\n", {
    "bigquery.configuration.load.destinationTable.datasetId": "Test",
    "bigquery.configuration.load.destinationTable.tableId": "City",
  });
  const before = bucket.names();

  const preview = await bqbm("load", "gs://drop", "--dry-run");
  expect(preview.stdout).toContain(`export_cities_20190507.csv: REPLACE the rows of ${HOST}.Staging.cities`);
  expect(preview.stdout).toMatch(/writeDisposition +mappings\/export_TABLE_yyyyMMdd.hbs +"WRITE_TRUNCATE"/);
  expect(preview.stdout).toMatch(/tableId +object metadata +"City"/);
  expect(preview.stdout).toMatch(/schema.fields +existing table/);
  expect([preview.code, (await bqbm("load", "gs://drop")).code, bucket.names()]).toEqual([0, 2, before]);

  const done = await bqbm("load", "gs://drop/", "--yes");
  expect([done.code, bucket.rows("Staging.cities"), bucket.rows("Test.City")]).toEqual([
    0,
    [{ id: "1" }, { id: "2" }],
    [{ id: "3" }],
  ]);
  expect(bucket.names("archive/")).toHaveLength(3);

  const undo = /bqbm (restore .*)/.exec(done.stdout)?.[1]?.split(" ") ?? [];
  expect((await bqbm(...undo, "--yes")).code).toBe(0);
  expect(bucket.rows("Staging.cities")).toEqual([{ id: "0" }]);
});

test("load stops a table at its quota, and goes on from there", async () => {
  const bucket = await dropBucket();
  const bqbm = cliAt(bucket.emulator.address);
  const { bigquery } = bucket.emulator;
  for (const id of [1, 2, 3]) bucket.drop(`t_${id}.csv`, `id\n${id}\n`);
  const refill = bigquery.jobRules.add(() => (bigquery.listJobs().length ? { fail: { reason: "quotaExceeded" } } : {}));
  const first = await bqbm.json("load", "gs://drop/t_", "--yes");
  expect([first.code, ...first.value.files.map(({ outcome }) => outcome)]).toEqual([1, "loaded", "waiting", "waiting"]);
  expect(bigquery.listJobs()).toHaveLength(2);
  refill();
  expect((await bqbm("load", "gs://drop/t_", "--yes")).code).toBe(0);
  expect(bucket.rows("Staging.t")).toEqual([{ id: "1" }, { id: "2" }, { id: "3" }]);
});

test("a broken mapping stops load before anything moves", async () => {
  const bucket = await dropBucket();
  bucket.drop("t.csv", "id\n1\n");
  bucket.drop("mappings/a.hbs", "{\n{{#if}\n");
  const { code, stderr } = await cliAt(bucket.emulator.address)("load", "gs://drop/t.csv", "--yes");
  expect([code, bucket.names("t")]).toEqual([2, ["t.csv"]]);
  expect(stderr).toContain("mappings/a.hbs, line 2:");
});

test("load says what to give in place of a wildcard", async () => {
  const bucket = await dropBucket();
  bucket.drop("t.csv", "id\n1\n");
  const { code, stderr } = await cliAt(bucket.emulator.address)("load", "gs://drop/*.csv", "--yes");
  expect([code, stderr]).toEqual([2, expect.stringMatching(/not a wildcard.*give a prefix/)]);
});

test("load moves nothing when no file has a dataset to go to", async () => {
  const bucket = await dropBucket();
  bucket.drop("t.csv", "id\n1\n");
  bucket.drop("other/t/a.csv", "id\n1\n");
  const before = bucket.names();
  const { code, stderr } = await cliAt(bucket.emulator.address)("load", "gs://drop/", "--dataset", "Stagin", "--yes");
  expect([code, bucket.names()]).toEqual([2, before]);
  expect(stderr).toContain("No file was loaded or moved.");
});

test("load takes the columns that let 01 be a number from --set", async () => {
  const bucket = await dropBucket();
  bucket.createTable("Staging.t", { month: "INTEGER" });
  bucket.drop("t.csv", "month\n01\n");
  const fields = 'schema.fields=[{"name": "month", "type": "INTEGER", "mode": "NULLABLE"}]';
  const { code } = await cliAt(bucket.emulator.address)("load", "gs://drop/t.csv", "--yes", "--set", fields);
  expect([code, bucket.rows("Staging.t")]).toEqual([0, [{ month: "1" }]]);
});
