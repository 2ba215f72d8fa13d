import { parseResource, parseTable } from "@bqbm/core";
import { describe, expect, test } from "vitest";
import { describeEntry } from "../src/restore/definitions/entries.ts";
import { Moves, rewriteSql } from "../src/restore/definitions/moves.ts";
import { inDependencyOrder } from "../src/restore/definitions/order.ts";
import { planAccess } from "../src/restore/definitions/plan-access.ts";
import { isLeftOut, planDatasets } from "../src/restore/definitions/plan-datasets.ts";
import { moved } from "../src/restore/definitions/resources.ts";

/** All of old-1.sales, but for its model, goes to `target`. */
function movesTo(target) {
  const move = (to) => (name) => ({
    to,
    source: parseTable(`old-1.sales.${name}`),
    target: parseTable(`${target}.${name}`),
  });
  const objects = [...["orders", "sales", "events_1", "v"].map(move("table")), ...["f", "p"].map(move("routine"))];
  return new Moves(objects, [{ source: parseResource("old-1.sales"), target: parseResource(target) }]);
}

describe("references", () => {
  const rewritten = (sql) => rewriteSql(sql, { from: "old-1", to: "old-1" }, movesTo("old-1.copy"));

  // « and » mark what has to follow the dataset. Nothing else may change.
  test.each([
    "SELECT * FROM «sales».orders",
    "SELECT * FROM «old-1.sales».orders o JOIN other.orders USING (id), «sales».v",
    "SELECT * FROM «`old-1`.`sales`».`orders`",
    "SELECT * FROM «`old-1.sales`».orders",
    "select 1 from «sales /* é */ ».orders",
    "SELECT sales.orders FROM «sales».sales",
    "SELECT * FROM other.x AS sales, sales.orders",
    "SELECT * FROM other.sales, sales.orders",
    "SELECT * FROM other.sales s, «sales».orders",
    "SELECT (SELECT 1 FROM sales.orders) FROM other.x sales",
    "SELECT * FROM (SELECT * FROM «sales».orders) sales",
    "SELECT * FROM (SELECT 1) sales, sales.orders",
    "WITH sales AS (SELECT * FROM «sales».orders) SELECT * FROM sales",
    "SELECT * FROM other.x sales UNION ALL SELECT * FROM «sales».orders",
    "SELECT * FROM («sales».orders JOIN «sales».v ON TRUE)",
    "SELECT * FROM a JOIN b ON CASE WHEN a.x THEN TRUE END, «sales».orders",
    "SELECT * FROM a, UNNEST([1, sales.orders]) WITH OFFSET, «sales».v ORDER BY 1, sales.orders",
    "SELECT EXTRACT(DAY FROM sales.orders), a IS DISTINCT FROM sales.orders FROM t",
    "SELECT «sales».f(1), SAFE.«sales».f(2), a-«sales».f(3), NET.HOST(u), sales.f FROM «sales».f(TABLE «sales».orders)",
    "SELECT 1 -- FROM sales.orders\n# FROM sales.orders\n/* FROM sales.orders */",
    "SELECT 1 /* ' */ FROM «sales».orders -- '",
    "SELECT '--', \"/*\", r'\\'', '''a'b''' FROM «sales».orders",
    "SELECT `FROM` sales, `a'` FROM «sales».orders",
    "SELECT * FROM Sales.orders, elsewhere.sales.orders",
    "INSERT INTO «sales».orders (id) SELECT 1; CALL «sales».p(); DELETE «sales».orders WHERE TRUE",
    "MERGE «sales».orders t USING «sales».v s ON t.id = s.id WHEN MATCHED THEN UPDATE SET a = 1, sales.orders = 2",
    "DROP TABLE IF EXISTS «sales».orders",
    "SELECT * FROM a JOIN b ON a.x || 'y' = b.x, «sales».orders",
    "FROM «sales».orders |> AGGREGATE COUNT(*), sales.orders",
    "SELECT * FROM other.old, «old-1.sales».orders",
    "LOAD DATA OVERWRITE «sales».orders FROM FILES (uris = ['gs://b/f'])",
    "MERGE t USING «sales».v ON TRUE WHEN MATCHED THEN DELETE; EXECUTE IMMEDIATE q USING sales.orders",
  ])("%s", (marked) => {
    expect(rewritten(marked.replace(/[«»]/g, "")).sql).toBe(marked.replace(/«.*?»/g, "`old-1`.`copy`"));
  });

  test.each([
    ["FROM `old-1.sales.orders`", "FROM `new.sales.orders`"],
    ["FROM sales.orders", "FROM sales.orders"],
    ["FROM other.t", "FROM `old-1`.`other`.t"],
    ["FROM model, model.items JOIN t USING (view)", "FROM model, model.items JOIN t USING (view)"],
    ...[
      "EXECUTE IMMEDIATE 'SELECT ?' USING row.id",
      "INSERT INTO _SESSION.t SELECT * FROM _SESSION.u",
      "FROM far.INFORMATION_SCHEMA.SCHEMATA",
      "SELECT ML.DISTANCE(a, b), sales.orders FROM t sales",
    ].map((sql) => [sql, sql]),
    ["FROM `region-us`.INFORMATION_SCHEMA.SCHEMATA", "FROM `old-1.region-us.INFORMATION_SCHEMA.SCHEMATA`"],
    ["other.g(1)", "`old-1`.`other`.g(1)"],
    ["FROM `example.com:far.sales.orders`", "FROM `example.com:far.sales.orders`"],
    ["FROM `old-1.sales.events_*`", "FROM `new.sales.events_*`"],
    ["FROM old-1.sales.INFORMATION_SCHEMA.TABLES", "FROM `new.sales.INFORMATION_SCHEMA.TABLES`"],
  ])("in another project: %s", (sql, expected) => {
    expect(rewriteSql(sql, { from: "old-1", to: "new" }, movesTo("new.sales"))).toEqual({
      sql: expected,
      warnings: [],
    });
  });

  test.each([
    [{ definitionBody: 'EXECUTE IMMEDIATE """DELETE FROM sales.orders"""' }, "A string in it names the dataset sales"],
    [{ definitionBody: "SELECT * FROM ML.PREDICT(MODEL sales.churn, TABLE t)" }, "still uses old-1.sales.churn"],
    [{ definitionBody: "CREATE TEMP TABLE t LIKE `old-1.sales.orders`" }, "names sales.orders in a statement"],
    [{ definitionBody: "DROP PROCEDURE sales.p" }, "names sales.p in a statement"],
    [{ definitionBody: "return sales.orders", language: "JAVASCRIPT" }, "sales in JAVASCRIPT"],
    [{ view: { query: "SELECT 1 FROM [old-1:sales.orders]", useLegacySql: true } }, "sales in legacy SQL"],
  ])("what is not rewritten is named: %j", (definition, warning) => {
    const result = moved(definition, parseTable("old-1.sales.v"), parseTable("old-1.copy.v"), movesTo("old-1.copy"));
    expect(result).toEqual({ definition, warnings: [expect.stringContaining(warning)] });
  });

  test("a dataset may have the name of a family of BigQuery's functions", () => {
    const moves = new Moves([{ to: "routine", source: parseTable("shop.ml.f"), target: parseTable("shop.b.f") }], []);
    expect(rewriteSql("ml.f(ml.distance(a, b))", { from: "shop", to: "shop" }, moves).sql).toBe(
      "`shop`.`b`.f(ml.distance(a, b))",
    );
  });

  test.each(["'", "/*", "`", "(", '"""\\'])("a long query of nothing but %s", (text) => {
    const sql = text.repeat(32_768 / text.length);
    expect(rewritten(sql).sql).toBe(sql);
  });
});

test("views and routines come after what they use, and a cycle holds nothing up", () => {
  const line = (kind, name, definitionBody) => ({
    kind,
    target: parseTable(`shop.${name}`),
    definition: { definitionBody },
  });
  const lines = inDependencyOrder([
    line("routine", "a.user", "CALL a.ping()"),
    line("view", "a.top", "SELECT * FROM B.Middle, a.base, a.rows"),
    line("routine", "a.ping", "CALL a.pong()"),
    line("routine", "a.pong", "CALL a.ping(); CALL a.pong()"),
    line("view", "b.middle", "SELECT a.base(1)"),
    line("routine", "a.base", "1"),
    line("view", "a.base", "SELECT 'FROM a.top'"),
  ]);
  expect(lines.map(({ target, needs }) => [target.table, ...needs].join(" < "))).toEqual([
    "base",
    "base",
    "middle < routine shop.a.base",
    "top < view shop.b.middle < view shop.a.base",
    "ping",
    "user < routine shop.a.ping",
    "pong < routine shop.a.ping",
  ]);
});

const READER = { role: "READER", userByEmail: "a@example.com" };
const VIEW = { view: { projectId: "old-1", datasetId: "sales", tableId: "v" } };

test.each([
  ["in place", "old-1.sales", {}, false, ["grant a@example.com as READER"]],
  ["elsewhere", "new.sales", {}, false, ["skip withheld"]],
  ["elsewhere, when asked", "new.sales", {}, true, ["grant a@example.com as READER"]],
  ["what was taken away, even when asked", "old-1.sales", { cause: "taken" }, true, ["skip taken"]],
  ["a dataset that someone made anew", "old-1.sales", { cause: "present" }, false, ["skip withheld"]],
  ["what the last runs could not read", "old-1.sales", { cause: "unsure" }, false, ["skip unsure"]],
  ["that, when asked", "old-1.sales", { cause: "unsure" }, true, ["grant a@example.com as READER"]],
  ["what is there", "old-1.sales", { present: [READER] }, false, []],
  ["a deleted member", "old-1.sales", { entries: [{ role: "READER", iamMember: "deleted:user:b" }] }, false, []],
  ["an authorization follows its view", "new.sales", { entries: [VIEW] }, true, ["grant view new.sales.v"]],
  ["but not unasked", "new.sales", { entries: [VIEW], target: parseResource("old-1.sales") }, false, ["skip withheld"]],
  ["what a replacement would end is no gain", "new.sales", { entries: [VIEW], cause: "replaced" }, false, ["grant "]],
])("access: %s", (_, target, facts, withAccess, expected) => {
  const base = { on: "dataset", source: parseResource("old-1.sales"), target: parseResource(target), cause: "made" };
  const request = { withAccess, moves: movesTo(target), written: new Set() };
  const lines = planAccess([{ ...base, entries: [READER], present: [], ...facts }], request);
  expect(lines.map(({ action, reason, entries }) => `${action} ${reason ?? entries.map(describeEntry)}`)).toEqual(
    expected,
  );
});

const KEYED = { version: { definitions: { location: "US", settings: { defaultEncryptionConfiguration: {} } } } };
const THERE = { present: { location: "US", settings: {} } };

test.each([
  ["gone", {}, {}, "undelete US"],
  ["gone, and backed up before definitions were", {}, { version: undefined, location: "EU" }, "undelete EU"],
  ["gone, as of a time", { asOf: 1 }, {}, "refuse datasetGone"],
  ["gone, for one view", {}, { isWhole: false }, "refuse datasetGone"],
  ["long gone", {}, { isPastUndelete: true }, "create US"],
  ["long gone, for one view", { asOf: 1 }, { isPastUndelete: true, isWhole: false }, "create US"],
  ["gone, to be made anew", { createDataset: true }, {}, "create US"],
  ["gone, and accepted", {}, { isLeftOut: true }, "skip dropped"],
  ["in another region", { location: "EU" }, { wasKnown: false }, "create EU"],
  ["in another region than its key", { location: "EU" }, { wasKnown: false, ...KEYED }, "refuse keyElsewhere"],
  ["there, with other settings", {}, THERE, "skip targetExists"],
])("a dataset that is %s", (_, request, facts, expected) => {
  const version = { definitions: { location: "US", settings: { description: "Sales" } } };
  const ref = parseResource("shop.sales");
  const dataset = { source: ref, target: ref, isWhole: true, wasKnown: true, version, ...facts };
  const [line] = planDatasets(request, [dataset], new Map());
  expect(`${line.action} ${line.reason ?? line.location}`).toBe(expected);
});

test.each([
  ["an open loss", {}, { at: 0, isOpen: true }, false],
  ["no loss, with a dataset that is one", {}, { at: 9e9 }, false],
  ["no loss, at another time", {}, { at: 0 }, true],
  ["accepted, with a dataset that is not", {}, { at: 9e9, isAccepted: true }, true],
  ["after the time asked for", { asOf: 1 }, { at: 2, isAccepted: true }, false],
  ["before it", { asOf: 3 }, { at: 2, isOpen: true }, true],
])("a project's restore and a dataset whose drop was %s", (_, request, drop, expected) => {
  expect(isLeftOut(request, { drop }, [{ drop }, { drop: { at: 9e9, isOpen: true } }])).toBe(expected);
});
