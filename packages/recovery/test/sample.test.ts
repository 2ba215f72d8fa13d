import { parseTable } from "@bqbm/core";
import { expect, it } from "vitest";
import { DrillSample } from "../src/verify/sample.ts";

function draw(tables: number, names: string[]) {
  const sample = new DrillSample({ tables });
  for (const name of names) {
    sample.offer([
      { source: parseTable(`shop.${name}`), place: { method: "snapshot" }, rows: name.includes("empty") ? "0" : "1" },
    ]);
  }
  return sample.chosen.map(([{ source }]) => `${source.dataset}.${source.table.replace(/_\d+/, "")}`).sort();
}
const shards = Array.from({ length: 3000 }, (_, index) => `ga4.events_${20240000 + index}`);

it.each([
  [3, ["crm.people", ...shards, "sales.orders", "sales.empty"], ["crm.people", "ga4.events", "sales.orders"]],
  [
    4,
    ["ga4.users", ...shards, "sales.orders", "sales.empty"],
    ["ga4.events", "ga4.users", "sales.empty", "sales.orders"],
  ],
  [3, [...shards, "sales.orders"], ["ga4.events", "ga4.events", "sales.orders"]],
])("draws %i tables across datasets and families", (tables, names, expected) => {
  expect(draw(tables, names)).toEqual(expected);
});
