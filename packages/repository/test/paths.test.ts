import { isInScope, parseScope } from "@bqbm/core";
import { expect, it } from "vitest";
import { folderOf, scopeInPath } from "../src/paths.ts";

const readBack = (scope: string) => scopeInPath(`${folderOf("audit/erase", parseScope(scope))}id.json`);

it.each(["shop", "example.com:shop.sales", "shop.stg_*", "shop.ga4.events_*", "shop.sales.größe "])(
  "reads the scope %s back from a path",
  (scope) => expect(readBack(scope)).toEqual(parseScope(scope)),
);

it("takes a name that was cut for all names that start so", () => {
  const table = `shop.${"d".repeat(900)}.${"ü".repeat(400)}`;
  expect([table, "shop.sales.orders"].map((name) => isInScope(readBack(table), parseScope(name)))).toEqual([
    true,
    false,
  ]);
});
