import { changedPartitions, inPartitions, keyOfPartition } from "@bqbm/core";
import { expect, test } from "vitest";
import { columnChanges, keyColumnsOf } from "../src/rows/columns.ts";
import { halve, stepsFor } from "../src/rows/halve.ts";
import { oneExpression, readsTable } from "../src/rows/sql/expression.ts";
import { mergeStatement, patchColumns, patchQuery } from "../src/rows/sql/patch.ts";

const ORDERS = { project: "my-shop", dataset: "sales", table: "orders" };

test.each([
  "COUNTIF(total = 0) = 0",
  "note = ');' OR note = \"(\" OR `a;)` = r'\\')'",
  "note = '''it's\n)''' -- and ); so on",
  "a /* ); */ = 1 # (",
])("%j is one expression", (text) => expect(oneExpression(text, "--where")).toBe(`(${text}\n)`));

test.each(
  [
    [" ", "is empty"],
    ["TRUE; SELECT 1", "semicolon at character 5"],
    ["a = 1) OR (TRUE", "stray ) at character 6"],
    ["a -- (\r) OR (b", "stray )"],
    ["(a = 1", "lacks a )"],
    ["a = 'b\\'", "does not close the '"],
    ["a /* b", "does not close the /*"],
    ["a".repeat(100_001), "longer than"],
  ].map(([text, fault]) => ({ text, fault })),
)("an expression that $fault is refused", ({ text, fault }) =>
  expect(() => oneExpression(text, "--where")).toThrow(fault),
);

test.each([
  ["SELECT COUNT(*) > 0 FROM `my-shop.sales.orders`", true],
  ["(select min(id) from sales.orders) = 1", true],
  ["EXISTS (SELECT 1 FROM a.b JOIN\n`my-shop`.sales.`orders` o USING (id))", true],
  ["COUNT(*) = (SELECT COUNT(*) FROM sales.orders_raw)", false],
  ["COUNT(*) = (SELECT COUNT(*) FROM other.sales.orders)", false],
  ["COUNTIF(source = 'sales.orders') = 0", false],
])("whether %j reads the table itself", (text, expected) => expect(readsTable(text, ORDERS)).toBe(expected));

test.each([[["customer_field_0"]], [[]]])("the statements for 1,000 columns fit BigQuery's 1 MB (key %j)", (key) => {
  const fields = Array.from({ length: 1000 }, (_, n) => ({ name: `customer_field_${n}`, type: "STRING" }));
  const version = { table: ORDERS, definition: { schema: { fields } }, bytes: 0 };
  const definition = { schema: { fields: patchColumns(version.definition) } };
  const statements = [
    patchQuery({ backup: version, target: version, where: "TRUE", key }, undefined),
    mergeStatement({ table: ORDERS, definition, key, isReversed: true }, version, undefined),
  ];
  for (const { length } of statements) expect(length).toBeLessThan(1_000_000);
});

test("halving finds every boundary among 365 points in 9 checks", async () => {
  const points = Array.from({ length: 365 }, (_, index) => index);
  for (let bad = 0; bad <= 365; bad++) {
    let checks = 0;
    const found = await halve(points, async (point) => (++checks && point < bad ? "good" : "bad"));
    expect([found.lastGood, found.firstBad]).toEqual([points[bad - 1], points[bad]]);
    expect(checks).toBeLessThanOrEqual(9);
  }
  expect(stepsFor(365)).toBe(9);
});

test.each([
  [["good", "good", "unusable", "unusable", "bad"], { lastGood: 1, firstBad: 4 }],
  [["tooOld", "tooOld", "tooOld", "bad", "bad"], { firstBad: 3 }],
  [["tooOld", "tooOld", "tooOld", "good", "bad"], { lastGood: 3, firstBad: 4 }],
])("halving %j names only points that it checked", async (findings, expected) => {
  expect(await halve([...findings.keys()], async (index) => findings[index])).toEqual(expected);
});

const table = (type, layout) => ({ schema: { fields: [{ name: "c", type }] }, ...layout });
const by = (type) => ({ timePartitioning: { type, field: "c" } });

test.each([
  [
    table("DATE", by("DAY")),
    ["20240229", "20240301", "__NULL__"],
    "c >= DATE '2024-02-29' AND c < DATE '2024-03-02' OR c IS NULL",
  ],
  [
    table("DATETIME", by("MONTH")),
    ["202412"],
    "c >= DATETIME '2024-12-01T00:00:00' AND c < DATETIME '2025-01-01T00:00:00'",
  ],
  [
    table("TIMESTAMP", by("HOUR")),
    ["2024010123"],
    "c >= TIMESTAMP '2024-01-01T23:00:00' AND c < TIMESTAMP '2024-01-02T00:00:00'",
  ],
  [table("DATE", by("YEAR")), ["9999"], "c >= DATE '9999-01-01'"],
  [
    table("INTEGER", { rangePartitioning: { field: "c", range: { start: "-5", end: "12", interval: "5" } } }),
    ["10", "-5", "__UNPARTITIONED__"],
    "c >= -5 AND c < 0 OR c >= 10 AND c < 12 OR c IS NULL OR c < -5 OR c >= 12",
  ],
])("partitions are picked by literals (%#)", (definition, ids, expected) => {
  const keys = ids.map((id) => keyOfPartition(definition, id));
  expect(inPartitions(definition, keys).replaceAll("`", "")).toBe(`(${expected})`);
});

test("a partition is unchanged only if its time, rows and bytes say so", () => {
  const partition = (id, changes = {}) => ({ id, rows: "2", bytes: "9", modifiedAt: "999", ...changes });
  const backup = ["same", "written", "shrunk", "gone"].map((id) => partition(id));
  const live = [
    partition("same"),
    partition("written", { modifiedAt: "1000" }),
    partition("shrunk", { rows: "1" }),
    partition("new"),
  ];
  expect(changedPartitions(backup, live, 1)).toEqual(["written", "shrunk", "gone", "new"]);
});

test("columns and keys are matched whatever their letter case or their type's other name", () => {
  const before = [
    { name: "ID", type: "INT64" },
    { name: "r", type: "RECORD", fields: [{ name: "a", type: "DATE" }] },
  ];
  const after = [
    { name: "id", type: "INTEGER" },
    { name: "r", type: "STRUCT", fields: [{ name: "b", type: "DATE" }] },
  ];
  expect(columnChanges(before, after).map(({ column, change }) => `${column} ${change}`)).toEqual([
    "r.b added",
    "r.a removed",
  ]);
  const [then, now] = [{ schema: { fields: before } }, { schema: { fields: after } }];
  expect(keyColumnsOf(["Id, `id`"], then, now)).toEqual(["id"]);
  expect(keyColumnsOf(undefined, then, { ...now, tableConstraints: { primaryKey: { columns: ["id"] } } })).toEqual([
    "id",
  ]);
  expect(() => keyColumnsOf(["di"], then, now)).toThrow("Choose --key from: id.");
});
