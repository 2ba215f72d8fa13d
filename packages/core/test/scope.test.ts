import { describe, expect, it } from "vitest";
import { compileScope, formatTrigger, InputError, parseTable, parseTrigger } from "../src/index.ts";

const base = { projects_include_list: ["shop"] };
const compile = (payload) => compileScope(parseTrigger({ ...base, ...payload }).scope);

describe("a trigger", () => {
  it("is the same in both spellings, and survives the wire", () => {
    const trigger = parseTrigger({ is_dry_run: true, folders_include_list: [12], tables_exclude_list: ["regex:\\d+"] });
    const bigQueryScope = { folderIncludeList: ["12"], tableExcludeList: ["regex:\\d+"], tableIncludeList: null };
    expect(trigger).toMatchObject({ isDryRun: true, isForceRun: false, scope: { tableExcludeList: ["regex:\\d+"] } });
    expect(parseTrigger({ isDryRun: "TRUE", bigQueryScope })).toEqual(trigger);
    expect(parseTrigger(JSON.parse(JSON.stringify(formatTrigger(trigger))))).toEqual(trigger);
  });

  it.each([
    [{ is_dryrun: true }, "Did you mean is_dry_run?"],
    [{ is_dry_run: "yes" }, "Write true or false"],
    [{ is_dry_run: true, isDryRun: false }, "given twice"],
    [{ bigQueryScope: { tablesExcludeList: [] } }, "Did you mean tableExcludeList?"],
    [{ bigQueryScope: [] }, "not an object"],
    [{ projects_include_list: [] }, "includes nothing"],
    [{ projects_include_list: "shop" }, "not a list"],
    [{ projects_include_list: ["regex:.*"] }, "only exclusion lists"],
    [{ folders_include_list: ["finance"] }, "is not a folder"],
    [{ folders_include_list: [2 ** 60] }, "Put it in quotes"],
    [{ datasets_exclude_list: ["landing"] }, "Write project.dataset"],
    [{ tables_exclude_list: ["shop.sales.tmp_*"] }, 'Start a pattern with "regex:"'],
    [{ tables_exclude_list: ["regex: "] }, "would exclude everything"],
    [{ tables_exclude_list: ["regex:a(?!b)"] }, "no look-around"],
    [{ tables_exclude_list: [`regex:${"a".repeat(1001)}`] }, "longer than 1000"],
    [{ tables_exclude_list: [`regex:${"a{1000}".repeat(9)}`] }, "repeats too much"],
    [{ tables_exclude_list: Array(201).fill("regex:a") }, "more than 200 patterns"],
    [{ tables_exclude_list: Array(100_001).fill("shop.a.b") }, "more than 100000 entries"],
  ])("is refused (%#)", (payload, message) => {
    expect(() => parseTrigger({ ...base, ...payload })).toThrow(message);
  });

  it.each([null, "run", []])("is not %j", (value) => {
    expect(() => parseTrigger(value)).toThrow(InputError);
  });
});

describe("a scope", () => {
  it("starts from the broadest include list, and names the others", () => {
    const scope = compile({ projects_include_list: ["shop", " shop"], tables_include_list: ["crm.a.b"] });
    expect(scope.roots).toEqual({ folders: [], projects: ["shop"], datasets: [], tables: [] });
    expect(scope.ignoredLists).toEqual(["tables_include_list"]);
  });

  it("keeps a domain-scoped project whole", () => {
    const { roots } = compile({ projects_include_list: [], datasets_include_list: ["example.com:shop.sales"] });
    expect(roots.datasets).toEqual([{ project: "example.com:shop", dataset: "sales" }]);
  });

  it.each([
    ["SHOP.Sales.Orders", "shop.sales.ORDERS", true],
    ["`shop:sales.orders`", "shop.sales.orders", true],
    ["shop.sales.order", "shop.sales.orders", false],
    ["regex:.*\\_(test|tst|bkp|copy)", "shop.sales.orders_bkp2", true],
    ["REGEX:\\d+$", "shop.sales.day_20240101", true],
    ["regex:\\d+$", "shop.sales.dd", false],
    ["regex:_TEST", "shop.sales.a_test", false],
    ["regex:(?i)_TEST", "shop.sales.a_test", true],
    ["regex:(a+)+$", `shop.sales.${"a".repeat(1000)}b`, false],
  ])("applies the exclusion %s", (entry, table, excluded) => {
    expect(compile({ tables_exclude_list: [entry] }).excludesTable(parseTable(table))).toBe(excluded);
  });

  it("matches projects and datasets by their own names", () => {
    const scope = compile({ projects_exclude_list: ["regex:^test"], datasets_exclude_list: ["regex:.*\\_landing$"] });
    expect(["test-a", "a-test"].map(scope.excludesProject)).toEqual([true, false]);
    const tables = ["shop.raw_landing.t", "shop.raw.t_landing"].map(parseTable);
    expect(tables.map(scope.excludesDataset)).toEqual([true, false]);
  });
});

it.each([
  ["bqbm_selftest_0123456789abcdef", true],
  ["_bqbm_selftest_0123456789abcdef", true],
  ["bqbm_selftest_0123456789abcdef_elsewhere", true],
  ["bqbm_selftest_results", false],
])("a project's scope leaves out the dataset %s: %s", (dataset, isLeftOut) => {
  const ref = { project: "shop", dataset };
  const named = compile({ projects_include_list: [], datasets_include_list: [`shop.${dataset}`] });
  expect(compile({}).excludesDataset(ref)).toBe(isLeftOut);
  expect(named.excludesDataset(ref)).toBe(false);
});
