import { shellWord } from "@bqbm/core";
import { expect, test } from "vitest";
import { withControls } from "../src/page/commands.ts";

const controlsIn = (text: string) => withControls(text).flatMap((part) => (typeof part === "string" ? [] : part));
const addressesIn = (text: string) => controlsIn(text).map(({ href }) => decodeURIComponent(href));

test.each([
  ["To restore: bqbm restore a.b.c --project host", "#/new-restore?source=a.b.c&plan=now"],
  [
    "Run `bqbm restore a.b.c --backup 0f --overwrite`.",
    "#/new-restore?source=a.b.c&backup=0f&existing=overwrite&plan=now",
  ],
  ["bqbm restore a.b --include-dropped.", "#/new-restore?source=a.b&includeDropped=on&plan=now"],
  ["bqbm restore a.b.c --where CONDITION --key id", "#/new-restore?source=a.b.c&key=id"],
  ["bqbm diff a.b.c --backup 0f --against 1e", "#/diff?source=a.b.c&backup=0f&against=1e&plan=now"],
  ["bqbm bisect a.b.c", "#/bisect?source=a.b.c"],
  ["If it was meant: bqbm accept a.b --project host", "#/review?action=accept&scope=a.b"],
  ["Finish it first: bqbm restore resume 2024-ab --project host", "#/review?action=resume&id=2024-ab"],
  ["To take a new one: bqbm run --project host", "#/new-run?plan=now"],
  ["It is overdue. Run `bqbm vault sync`.", "#/review?action=sync"],
  ["`bqbm backups a.b.c` lists them.", "#/table?table=a.b.c"],
])("%s leads to %s", (text, address) => expect(addressesIn(text)).toEqual([address]));

test.each([
  "bqbm restore a.b.c --list tables.txt",
  "`bqbm diff TABLE` compares those of one table.",
  "`bqbm restore status` lists the restores.",
  "bqbm run --follow 17-H",
  "bqbm catalog import --project host",
  "bqbm constructor a.b",
])("%s stays text, since no page does just that", (text) => expect(withControls(text)).toEqual([text]));

test("a name that needs quotes arrives as it is", () => {
  const source = "a.b.it's --overwrite & más ";
  const [{ href }] = controlsIn(`To restore: bqbm restore ${shellWord(source)} --project host`);
  expect(Object.fromEntries(new URLSearchParams(href.split("?")[1]))).toEqual({ source, plan: "now" });
});
