import { compileScope, coverageOf, parseTable } from "@bqbm/core";
import { expect, test } from "vitest";
import { changeLine, changesBetween } from "../src/config/difference.ts";
import { requireUsableName } from "../src/init/host.ts";
import { parseNamedScope, withScope } from "../src/init/scopes.ts";

const schedulersFor = (names: string[], before = []) =>
  names.map(parseNamedScope).reduce((all, scope) => withScope(all, scope, "host"), before);

async function covers(names: string[], table: string) {
  const scopes = schedulersFor(names).map(({ trigger }) => compileScope(trigger.scope));
  const answers = await Promise.all(scopes.map((scope) => coverageOf(scope, parseTable(table), async () => ["700"])));
  return answers.includes("covered");
}

test.each([
  [
    ["shop", "web.marts", "crm.raw.leads"],
    ["shop.a.b", "web.marts.b", "crm.raw.leads"],
    ["web.raw.b", "crm.raw.b"],
  ],
  [["folders/700"], ["shop.a.b", "host.own.b"], ["host.bqbm_snapshots_us.b"]],
  [["host"], ["host.own.b"], ["host.bqbm_snapshots_eu.b"]],
  [
    ["shop.ga4.events_*"],
    ["shop.ga4.events_", "shop.ga4.events_1"],
    ["shop.ga4.events", "shop.ga4.Events_1", "shop.ga4.e", "shop.x.events_1"],
  ],
  [["shop.ga4.größe-*"], ["shop.ga4.größe-1"], ["shop.ga4.größe_1"]],
  [
    ["shop.raw_*", "shop.stg_*"],
    ["shop.raw_a.b", "shop.stg_a.b"],
    ["shop.raw.b", "shop.marts.b"],
  ],
  [["shop.raw_*", "shop"], ["shop.marts.b"], []],
  [["shop.raw_*", "shop.marts", "web"], ["shop.marts.b", "web.a.b"], ["shop.tmp.b"]],
  [["shop.*"], ["shop.a.b"], []],
  [["example.com:shop.raw_*"], ["example.com:shop.raw_a.b"], ["example.com:shop.a.b"]],
])("%j covers %j and not %j, and naming it again changes nothing", async (names, inside, outside) => {
  for (const table of inside) expect(await covers(names, table), table).toBe(true);
  for (const table of outside) expect(await covers(names, table), table).toBe(false);
  const once = schedulersFor(names);
  expect(schedulersFor(names, once)).toBe(once);
});

test("a scope that a broader one takes in gets no scheduler", () => {
  const names = schedulersFor(["shop", "web", "shop.sales", "shop.ga4.events_*", "shop.a.b"]).map(({ name }) => name);
  expect(names).toEqual(["projects"]);
});

test.each(["example.com:host", "goog-host", "my-google-backups"])("%s cannot be the host", (project) => {
  expect(() => requireUsableName(project)).toThrow("cannot be the host project");
});

test("a difference names schedulers and list entries, whatever their order", () => {
  const scheduler = (name: string, list: string[]) => ({ name, payload: { list } });
  const before = { days: 7, gone: "x", schedulers: [scheduler("a", ["p", "q"]), scheduler("b", ["r"])] };
  const after = { schedulers: [scheduler("b", ["r"]), scheduler("a", ["s", "p"])], days: 9 };
  expect(changesBetween(before, after).map(changeLine)).toEqual([
    "  ~ days: 7 -> 9",
    '  - gone: "x"',
    '  - schedulers.a.payload.list: "q"',
    '  + schedulers.a.payload.list: "s"',
  ]);
});
