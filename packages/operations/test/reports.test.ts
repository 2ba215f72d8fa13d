import { expect, it } from "vitest";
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
