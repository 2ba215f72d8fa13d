import { expect, it } from "vitest";
import {
  compileScope,
  formatName,
  formatTrigger,
  isInScope,
  parseResource,
  parseScope,
  parseTable,
  parseTrigger,
  patternOf,
  withoutPadding,
} from "../src/index.ts";

it.each([
  ["shop.sales.orders ", "shop.sales.orders "],
  ["shop:sales.orders\u00a0\n", "shop.sales.orders\u00a0"],
  ["shop.sales. orders", "shop.sales. orders"],
  [" \tshop.sales.orders\r\n", "shop.sales.orders"],
  [" `shop.sales.orders` ", "shop.sales.orders"],
  [" `shop.sales.orders ` ", "shop.sales.orders "],
  ["`shop`.`sales`.orders", "shop.sales.orders"],
  ["`example.com:shop`.sales ", "example.com:shop.sales"],
  [" example.com:shop.sales ", "example.com:shop.sales"],
  [" shop ", "shop"],
  ["`shop.ga4.events_*`", "shop.ga4.events_*"],
  ["shop.ga4.* ", "shop.ga4.*"],
])("reads %j as %j", (text, name) => {
  expect(formatName(parseScope(text))).toBe(name);
});

it.each([
  ["shop.sales.or`ders", "stray backtick"],
  ["shop.sales.`or`ders", "stray backtick"],
  ["`shop.sales.orders", "stray backtick"],
  ["shop.*.orders", "wrong place"],
  ["shop.sales.*_old", "wrong place"],
  ["shop*", "wrong place"],
  ["shop.sales.o**", "wrong place"],
])("refuses %j", (text, message) => {
  expect(() => parseScope(text)).toThrow(message);
});

it.each([
  ["shop.ga4.events_*", "shop.ga4.events_1", true],
  ["shop.ga4.events_*", "shop.ga4.events_", true],
  ["shop.ga4.events_*", "shop.ga4.Events_1", false],
  ["shop.ga4.events_*", "shop.ga42.events_1", false],
  ["shop.ga4.*", "shop.ga4", false],
  ["shop.ga*", "shop.ga4.events_1", true],
  ["shop.ga", "shop.ga4.events_1", false],
  ["shop", "shop-2.a.b", false],
])("%s takes in %s: %s", (scope, name, expected) => {
  expect(isInScope(parseScope(scope), parseResource(name))).toBe(expected);
});

it("tells a pattern from a name", () => {
  expect(patternOf(parseScope("shop.ga4.ev*"))).toEqual({ parent: { project: "shop", dataset: "ga4" }, prefix: "ev" });
  expect(patternOf(parseScope("shop.ga4.ev"))).toBeUndefined();
  expect(() => parseTable("shop.ga4.ev*")).toThrow("is a pattern");
});

it("keeps the space that ends a table's name on the way to the dispatcher", () => {
  const spaced = parseTable("shop.sales.orders ");
  const lists = { tableIncludeList: ["`shop.sales.orders `"], tableExcludeList: ["`shop.sales.orders `"] };
  const scope = compileScope(parseTrigger(formatTrigger(parseTrigger(lists))).scope);
  expect(scope.roots.tables).toEqual([spaced]);
  expect([spaced, withoutPadding(spaced)].map(scope.startsAt)).toEqual([true, false]);
  expect([spaced, withoutPadding(spaced)].map(scope.excludesTable)).toEqual([true, false]);
});
