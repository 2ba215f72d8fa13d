import { parseResource } from "@bqbm/core";
import { expect, test } from "vitest";
import { checkRequest, parseSelections } from "../src/restore/request.ts";

test.each([
  ["a-project.d.t\n\nnot a name", /^line 3: /],
  ["a-project.d.t -> ", /^line 1: /],
  ["a-project.d.t -> b-project -> c-project", /^line 1: /],
  ["a-project.d.t,a-project.d.u", /^line 1: .*too many dots/],
])("names the line at fault in %j", (text, message) => {
  expect(() => parseSelections(text)).toThrow(message);
});

test("a dash in a name is no arrow", () => {
  expect(parseSelections("a-project.d.t-1@0123->b-project")).toEqual([
    { source: parseResource("a-project.d.t-1"), backup: "0123", to: "b-project" },
  ]);
});

const [dataset, table] = [parseResource("shop.sales"), parseResource("shop.sales.orders")];

test.each([
  [{ selections: [] }, "Name a table"],
  [{ selections: [{ source: dataset, to: table }] }, "is not one table"],
  [{ selections: [{ source: dataset, backup: "0123" }] }, "is not a table"],
  [{ selections: [{ source: table, backup: "0123" }], asOf: 0 }, "has its own time"],
  [{ selections: [{ source: table }], partitions: [] }, "is empty"],
  [{ selections: [{ source: table }], skipExisting: true, mode: "overwrite" as const }, "cannot go with"],
])("refuses a request that contradicts itself (%#)", (request, message) => {
  expect(() => checkRequest(request)).toThrow(message);
});
