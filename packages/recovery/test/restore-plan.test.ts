import { DAY_MS, formatName, HOUR_MS, isoTime, parseScope, parseTable } from "@bqbm/core";
import { describe, expect, test } from "vitest";
import { makePlan } from "../src/restore/plan.ts";
import { absenceOf, missedRuns } from "../src/restore/standing.ts";
import { readTarget } from "../src/restore/target-name.ts";

const NOW = Date.UTC(2024, 4, 10);
const ORDERS = parseTable("shop.sales.orders");
const PLAIN = { schema: { fields: [{ name: "id", type: "INTEGER" }] } };
const BY_ARRIVAL = { ...PLAIN, timePartitioning: { type: "DAY" } };
const FOUND = { location: "US", expiresPartitions: false, expiresTables: false };
const EXPORT = { method: "export", folder: "gs://b/x/", options: { format: "AVRO" } };

const point = (more = {}) => ({
  ...{ formatVersion: 1, id: "new", source: ORDERS, location: "US", runId: "1714543203512-H", exact: true, rows: "10" },
  ...{ instant: isoTime(NOW - DAY_MS), definition: PLAIN },
  place: { method: "snapshot", table: parseTable("vault.snapshots.s") },
  ...more,
});
const facts = (more = {}) => ({
  ...{ source: ORDERS, target: ORDERS, isNamed: true, presence: {}, candidates: [], passedOver: [], point: point() },
  ...{ dataset: { found: FOUND, wasKnown: true }, targetExists: false },
  ...more,
});
const there = (more = {}) => ({
  targetExists: true,
  existing: {
    type: "TABLE",
    rows: "4",
    hasStreamingBuffer: false,
    modifiedAt: 0,
    definition: PLAIN,
    rowPolicies: [],
    ...more,
  },
});
const planOf = (request, tables) =>
  makePlan({ selections: [], ...request }, tables, { mixedRuns: [], now: NOW, host: "host" });
const inDataset = { isNamed: false, presence: { createdAt: 0 } };
const elsewhere = { target: parseTable("shop.copy.orders") };

test.each([
  ["a missing table", {}, {}, "create"],
  ["a named table that is there", {}, there(), "refuse targetExists"],
  ["the same, to be skipped", { skipExisting: true }, there(), "skip targetExists"],
  ["a dataset's intact table", {}, { ...inDataset, ...there() }, "skip targetExists"],
  ["a dataset's emptied table", {}, { ...inDataset, ...there(), lastWholeAt: "then" }, "refuse targetExists"],
  ["a table that is there, as of a time", { asOf: NOW }, { ...inDataset, ...there() }, "refuse targetExists"],
  ["another table at the target", {}, { ...inDataset, ...there(), ...elsewhere }, "refuse targetExists"],
  ["an overwrite", { mode: "overwrite" }, there(), "overwrite"],
  ["an overwrite of a view", { mode: "overwrite" }, there({ type: "VIEW" }), "refuse notATable"],
  ["an append to a streamed table", { mode: "append" }, there({ hasStreamingBuffer: true }), "refuse streamingBuffer"],
  ["an overwrite that cannot be saved", { mode: "overwrite" }, { ...there(), unsavable: "no" }, "refuse accessDenied"],
  ["a dataset's table without a backup", {}, { ...inDataset, ...elsewhere, point: undefined }, "refuse noBackup"],
  ["a table whose dataset is gone", {}, { dataset: { wasKnown: true } }, "refuse datasetGone"],
  ["the same, to be created", { createDataset: true }, { dataset: { wasKnown: true } }, "create"],
  ["a table dropped long ago", {}, { isNamed: false, presence: { hasMissedRun: true } }, "skip dropped"],
  ["the same, asked for", { includeDropped: true }, { isNamed: false, presence: { hasMissedRun: true } }, "create"],
  ["the same, by its name", {}, { presence: { hasMissedRun: true } }, "create"],
  ["a point that has lost rows", {}, { rival: { point: point({ id: "old" }), cause: "loss" } }, "refuse needsChoice"],
  [
    "partitions of a flat snapshot",
    { lastDays: 1 },
    { point: point({ definition: BY_ARRIVAL, isFlat: true }) },
    "refuse noPartitionTimes",
  ],
  ["a partition of an unpartitioned table", { partitions: ["20240501"] }, {}, "refuse noSuchPartition"],
])("%s", (_, request, table, expected) => {
  const [{ action, reason }] = planOf(request, [facts(table)]).tables;
  expect([action, reason].filter(Boolean).join(" ")).toBe(expected);
});

test.each([
  [{ point: point({ definition: BY_ARRIVAL, isFlat: true }) }, "no _PARTITIONTIME"],
  [{ point: point({ rows: "0" }) }, "It is empty"],
  [{ point: point({ place: EXPORT, location: "EU" }) }, "moves the data from EU to US"],
  [{ droppedTarget: { instant: 1, modifiedAt: 1, rows: "12" } }, "dropped with 12 rows"],
  [
    { point: point({ definition: { schema: { fields: [{ name: "v", type: "STRING", generatedColumn: {} }] } } }) },
    "no longer generated",
  ],
  [{ dataset: { wasKnown: true } }, "`bqbm restore shop.sales` with no other option undeletes it"],
  [
    { ...elsewhere, rival: { point: point({ id: "old" }), cause: "loss" } },
    "`bqbm restore shop.sales.orders --project host --backup old --to shop.copy.orders`",
  ],
])("the plan says what matters (%#)", (table, text) => {
  const [{ why, warnings }] = planOf({}, [facts(table)]).tables;
  expect([why, ...warnings].join("\n")).toContain(text);
});

test("a restore from the vault is not sent to a command that needs the catalog", () => {
  const [{ why }] = planOf({ vault: "gs://locked" }, [facts({ dataset: { wasKnown: true } })]).tables;
  expect(why).toMatch(/days, BigQuery's UNDROP SCHEMA undeletes it.*--create-dataset/);
});

test("a foreign key follows a table that moves with it, and no other", () => {
  const key = (tableId) => ({ referencedTable: { projectId: "shop", datasetId: "sales", tableId } });
  const definition = { ...PLAIN, tableConstraints: { foreignKeys: [key("orders"), key("other")] } };
  const items = {
    source: parseTable("shop.sales.items"),
    target: parseTable("shop.copy.items"),
    point: point({ definition }),
  };
  const { foreignKeys } = planOf({}, [facts(elsewhere), facts(items)]).tables[1].point.definition.tableConstraints;
  expect(foreignKeys.map(({ referencedTable }) => referencedTable.datasetId)).toEqual(["copy", "sales"]);
});

test("a restore that needs more loads than a day allows says so", () => {
  const table = facts({ point: point({ place: EXPORT, definition: BY_ARRIVAL, partitions: Array(10_000) }) });
  expect([10, 11].map((length) => planOf({}, Array(length).fill(table)).warnings)).toEqual([
    [],
    [expect.stringContaining("110000 load jobs in shop")],
  ]);
});

describe("which tables a dataset had", () => {
  const cadence = { lastRunAt: NOW - 2 * DAY_MS };
  const asOf = NOW - DAY_MS;
  test.each([
    ["of the last run", { cadence, drop: { state: "routine" } }, undefined, undefined],
    ["an open loss", { cadence, hasMissedRun: true, drop: { state: "open" } }, undefined, undefined],
    ["an accepted drop", { cadence, hasMissedRun: true, drop: { state: "closed" } }, undefined, "dropped"],
    ["an open loss from before the time", { cadence, drop: { state: "open", noticedAt: asOf - 1 } }, asOf, "dropped"],
    ["dropped after the time", { cadence, drop: { state: "closed", noticedAt: NOW } }, asOf, undefined],
    ["gone then, by time travel", { cadence, existedThen: false }, asOf, "dropped"],
    ["there then, by time travel", { hasMissedRun: true, existedThen: true }, asOf, undefined],
    ["missed by a run, and backed up again", { cadence, hasMissedRun: true, hasLaterBackup: true }, asOf, undefined],
    [
      "missed by a run, and made anew",
      { cadence, hasMissedRun: true, hasLaterBackup: true, createdAt: NOW },
      asOf,
      "dropped",
    ],
    ["made later", { createdAt: NOW }, asOf, "notYetCreated"],
  ])("%s", (_, presence, time, expected) => expect(absenceOf(presence, time)?.reason).toBe(expected));

  const ran = (ago, intervalMs) => ({ lastRunAt: NOW - ago, intervalMs });
  test.each([
    ["a table that the last run lacks", [ran(0, DAY_MS), ran(DAY_MS)], [false, true]],
    [
      "a weekly table among daily ones",
      [ran(0, DAY_MS), ran(0, DAY_MS), ran(5 * DAY_MS, 7 * DAY_MS)],
      [false, false, false],
    ],
    ["a forced run of one table", [ran(0, HOUR_MS), ran(HOUR_MS, DAY_MS), ran(HOUR_MS, DAY_MS)], [false, false, false]],
  ])("%s", (_, tables, expected) => expect(missedRuns(tables)).toEqual(expected));
});

test.each([
  ["shop.sales.orders", "sales.orders_old", "dataset", "shop.sales.orders_old"],
  ["shop.sales.orders", "ordersold", "", "shop.sales.ordersold"],
  ["shop.sales.orders", "orders_old", "", "shop.sales.orders_old"],
  ["shop.sales.orders", "spare", "project", "spare"],
  ["shop.sales.orders", "shop.copy", "project", "shop.copy"],
  ["shop.sales.orders", "new-shop.sales", "", "new-shop.sales"],
  ["shop.sales.orders", "staging", "dataset", /shop.staging.orders or shop.sales.staging/],
  ["shop.sales.orders", "orders-old", "", /orders-old.sales.orders or shop.sales.orders-old/],
  ["shop.sales.orders", "sales.old", "project dataset", /sales.old.orders or shop.sales.old/],
  ["shop.sales.orders", "slaes.old", "", /as in --to shop.sales.orders_old/],
  ["shop.sales", "sales_old", "", "shop.sales_old"],
  ["shop.sales", "other.copy", "", "other.copy"],
  ["shop.sales", "sales.copy", "dataset", /as in --to shop.sales_old/],
  ["shop.ga4.events_*", "copy", "", "shop.copy"],
  ["shop", "other", "", "other"],
])("restore %s --to %s, whose first word is known as [%s]", (source, to, known, expected) => {
  const read = () =>
    formatName(
      readTarget(parseScope(source), to, {
        isProject: known.includes("project"),
        isDataset: known.includes("dataset"),
      }),
    );
  if (expected instanceof RegExp) expect(read).toThrow(expected);
  else expect(read()).toBe(expected);
});
