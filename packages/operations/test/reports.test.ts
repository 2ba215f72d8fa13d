import { expect, it } from "vitest";
import { uncheckedText } from "../src/reports/evidence.ts";
import { planWording } from "../src/reports/restore.ts";
import { alarmOf } from "../src/reports/run.ts";
import { detailLines } from "../src/reports/status.ts";

it("tells of a note once, however many tables it is for", () => {
  const tables = ["a", "b", "c"].map((table) => ({ table, status: "protected", notes: ["Retention was shortened."] }));
  expect(detailLines({ tables, unlisted: [], losses: [], definitions: { datasets: [] } }, "host")).toEqual([
    "worth a look:",
    "  a and 2 more",
    "    Retention was shortened.",
    "",
  ]);
});

it.each([
  [["01T06"], ""],
  [["01T06", "02T23", "03T06"], ""],
  [["01T06", "02T06", "10T07", "13T06"], ", but for 8 days there was no check"],
])("tells of the longest time without a check, for checks at %j", (times, text) => {
  expect(uncheckedText(times.map((time) => ({ at: `2024-05-${time}:00:00Z` })))).toBe(text);
});

it("counts the skipped tables of a plan together, with or without a backup", () => {
  const orders = { project: "shop", dataset: "sales", table: "orders" };
  const line = { source: orders, target: orders, action: "skip" };
  const plan = { tables: [line], definitions: [{ ...line, kind: "table" }], newDatasets: [], warnings: [] };
  expect(planWording(plan).totals).toBe("Plan: skip 2 tables.");
});

it("leads a webhook's message with what must not be cut off", () => {
  const lists = { unfinished: [], notListed: [], brokenPolicies: [], failures: [], ignoredLists: [], losses: [] };
  const fine = { ...lists, ok: true, runId: null, warnings: ["A warning."] };
  const upkeep = { state: "done", ok: false, summary: "", problems: ["verify: A snapshot is lost."], notes: [] };
  expect(alarmOf(fine)).toBeUndefined();
  expect(alarmOf({ ...fine, ok: false, upkeep })).toEqual({
    title: "upkeep failed",
    lines: ["Upkeep FAILED.", "  verify: A snapshot is lost.", "Warnings:", "  A warning.", ""],
  });
  expect(alarmOf({ ...fine, ok: false, upkeep, losses: [{ message: "t was dropped." }] }).lines[1]).toBe(
    "  t was dropped.",
  );
});
