import { expect, test } from "vitest";
import {
  DAY_MS,
  definitionDifferences,
  expiryThreatens,
  formatLosses,
  insertStatement,
  needsSwap,
  partitionKey,
  policiesToKeep,
  sliceConditions,
  stagedColumns,
  storageOf,
  writeRefusal,
} from "../src/index.ts";
import { day, TABLE } from "./backups.ts";

const columns = (text: string) =>
  text.split(" ").map((each) => ({ name: each.split(":")[0], type: each.split(":")[1] }));
const table = (text = "id:INTEGER d:DATE", more = {}) => ({ schema: { fields: columns(text) }, ...more });
const DAILY = table(undefined, { timePartitioning: { type: "DAY", field: "d" } });
const INGESTED = table(undefined, { timePartitioning: { type: "DAY" } });
const CLUSTERED = table(undefined, { clustering: { fields: ["id"] } });
const tagged = (name: string) => ({ schema: { fields: [{ name, type: "STRING", policyTags: { names: ["pii"] } }] } });
const POLICY = { id: "eu", filter: "TRUE", grantees: [] };

const write = (more) => ({ target: TABLE, mode: "overwrite", definition: table(), rowPolicies: [], ...more });
const existing = (more) => ({
  type: "TABLE",
  hasStreamingBuffer: false,
  definition: table(),
  rowPolicies: [],
  ...more,
});

test.each([
  [{ mode: "create" }, {}, "targetExists"],
  [{}, {}, undefined],
  [{}, { type: "VIEW" }, "notATable"],
  [{}, { hasStreamingBuffer: true }, "streamingBuffer"],
  [{}, { definition: DAILY }, undefined],
  [{ mode: "append" }, { definition: DAILY }, "layoutMismatch"],
  [{ definition: DAILY, partitions: ["20240501"] }, { definition: INGESTED }, "layoutMismatch"],
  [{ mode: "append" }, { definition: CLUSTERED }, undefined],
  [{ mode: "append", rowPolicies: [POLICY] }, {}, "rowAccessPolicy"],
  [{ mode: "append", rowPolicies: [POLICY] }, { rowPolicies: [POLICY] }, undefined],
  [{ mode: "append", definition: tagged("mail") }, { definition: table("mail:STRING") }, "policyTag"],
  [{ mode: "append", definition: tagged("mail") }, { definition: tagged("MAIL") }, undefined],
])("whether a write is refused: %#", (planned, target, reason) => {
  expect(writeRefusal(write(planned), existing(target))?.reason).toBe(reason);
});

test.each([
  ["other columns", "overwrite", table("other:STRING"), false],
  ["other partitioning", "overwrite", DAILY, true],
  ["other clustering", "overwrite", CLUSTERED, true],
  ["other clustering", "append", CLUSTERED, false],
])("whether a target with %s is swapped to %s", (_, mode, definition, expected) => {
  expect(needsSwap(write({ mode }), existing({ definition }))).toBe(expected);
});

test("a target's own row access policies outrank those that the rows had", () => {
  const own = [{ ...POLICY, id: "own" }];
  expect([own, []].map((rowPolicies) => policiesToKeep([POLICY], existing({ rowPolicies })))).toEqual([own, [POLICY]]);
});

test.each([
  [undefined, undefined, false],
  [5, undefined, true],
  [5, ["20240505"], true],
  [5, ["20240506", "__NULL__"], false],
  [5, ["2024050507"], false],
  [5, ["202405"], true],
])("whether an expiry of %s days threatens the partitions %j on 10 May", (days, partitions, expected) => {
  const definition = table(undefined, { timePartitioning: { expirationMs: days && String(days * DAY_MS) } });
  expect(expiryThreatens(write({ partitions }), existing({ definition }), day(10))).toBe(expected);
});

test("rows are written into a table that neither expires nor filters them", () => {
  const timePartitioning = { field: "d", expirationMs: "1000" };
  expect(storageOf(table(undefined, { timePartitioning, requirePartitionFilter: true }))).toEqual(DAILY);
});

test.each([
  [table("id:INT64 d:DATE"), []],
  [table("id:STRING d:DATE"), ["expected id INTEGER NULLABLE, found id STRING NULLABLE"]],
  [table("id:INTEGER"), ["expected d DATE NULLABLE, found no such column"]],
  [DAILY, ["expected not partitioned, found partitioned by day of d"]],
])("definitions are compared: %#", (actual, differences) => {
  expect(definitionDifferences(table(), actual)).toEqual(differences);
});

test.each([
  ["AVRO", table("s:STRING f:FLOAT t:TIMESTAMP"), []],
  ["CSV_GZIP", table("s:STRING t:TIMESTAMP"), [/NULL \(in s\)/, /milliseconds \(in t\)/]],
  ["PARQUET", table("f:FLOAT64"), [/32 bits \(in f\)/]],
  ["JSON", INGESTED, [/_PARTITIONTIME/]],
])("what %s may lose is named", (format, definition, losses) => {
  expect(formatLosses({ format }, definition)).toEqual(losses.map((loss) => expect.stringMatching(loss)));
});

test.each([
  [{ format: "AVRO", avroLogicalTypes: true }, ["DATE", "STRING", "JSON"]],
  [{ format: "AVRO" }, ["STRING", "STRING", "JSON"]],
  [{ format: "PARQUET" }, ["DATE", "DATETIME", "STRING"]],
  [{ format: "JSON" }, undefined],
])("files of %j are staged as %j", (options, types) => {
  expect(stagedColumns(options, columns("a:DATE b:DATETIME c:JSON"))?.map(({ type }) => type)).toEqual(types);
});

test("staged rows are cast only where their types differ", () => {
  const sql = insertStatement(TABLE, table(), { ...TABLE, table: "staged" }, table("id:INT64 d:STRING"));
  expect(sql).toContain("(`id`, `d`) SELECT bqbm_row.`id`, CAST(bqbm_row.`d` AS DATE) FROM");
});

test.each([
  [table(), table(), undefined],
  [INGESTED, table(), undefined],
  [DAILY, table(), "UNIX_SECONDS(TIMESTAMP_TRUNC(CAST(`d` AS TIMESTAMP), DAY))"],
])("rows are sliced only if they go to several partitions: %#", (wanted, staged, key) => {
  expect(partitionKey(wanted, staged)).toBe(key);
});

test.each([
  [[], ["k IS NULL OR TRUE"]],
  [
    [5n, 9n],
    ["k IS NULL OR k <= 5", "k > 5 AND k <= 9", "k > 9 AND TRUE"],
  ],
])("each row lies in one slice: %#", (bounds, conditions) => {
  expect(sliceConditions("k", bounds)).toEqual(conditions);
});

test("a CSV delimiter beyond ASCII is named as a risk", () => {
  const losses = (csvDelimiter) => formatLosses({ format: "CSV", csvDelimiter }, { schema: { fields: [] } });
  expect([losses("|"), losses("§")]).toEqual([[], [expect.stringContaining("delimiter § may not load back")]]);
});
