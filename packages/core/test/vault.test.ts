import { expect, test } from "vitest";
import { DAY_MS, erasureOf, isExtensionDue, isoTime, vaultWants } from "../src/index.ts";

const NOW = 100 * DAY_MS;
const day = (n: number) => isoTime(n * DAY_MS);
const source = { project: "shop", dataset: "sales", table: "orders" };
const backup = (id: string, at: number, method = "export", more = {}) => ({
  ...{ id, source, instant: day(at), place: { method } },
  ...more,
});
const loss = (more = {}) => ({
  ...{ kind: "emptied", status: "open", goodAt: day(90), badAt: day(91), until: day(180), lastGood: [{ id: "good" }] },
  ...more,
});
const [good, bad] = [backup("good", 90), backup("bad", 99)];

test.each([
  ["the newest", [good, bad], [], ["bad"], []],
  ["the export of two as recent", [backup("s", 99, "snapshot"), backup("e", 99)], [], ["e"], []],
  [
    "one that is unchanged since",
    [backup("old", 1, "export", { unchangedUntil: { instant: day(100) } }), bad],
    [],
    ["old"],
    [],
  ],
  ["none that is lost", [good, { ...bad, lost: { cause: "gone" } }], [], ["good"], []],
  ["the last good one of an open loss", [good, bad], [loss()], ["bad", "good"], []],
  ["not that of an accepted loss", [good, bad], [loss({ status: "accepted" })], ["bad"], []],
  ["its own copy where the last good one is gone", [bad], [loss()], ["bad"], [day(90)]],
  ["its own copy of a backup that vanished", [], [loss({ kind: "vanished" })], [], [day(91)]],
])("the vault wants %s", (_, backups, losses, ids, goodTimes) => {
  const wants = vaultWants(backups, losses, NOW);
  expect([wants.backups.map(({ id }) => id), wants.goodTimes]).toEqual([ids, goodTimes]);
});

test.each([
  [30, 30, false],
  [30, 29.9, true],
  [30, 45, false],
  [30, 47, true],
  [3650, 3700, true],
  [1, 3, false],
  [1, 0.9, true],
])("a lock of %d days with %d left is due for extension: %s", (lockDays, left, isDue) => {
  expect(isExtensionDue(NOW + left * DAY_MS, lockDays, NOW)).toBe(isDue);
});

test.each([
  ["an older copy in its scope", { project: "shop" }, 50, 49, true],
  ["no copy of its own time", { project: "shop" }, 50, 50, false],
  ["no copy of another table", { ...source, table: "order" }, 50, 49, false],
  ["no copy that is later than the mark itself", source, 999, 61, false],
])("an erasure covers %s", (_, scope, before, at, isCovered) => {
  const mark = { scope, before: day(before), markedAt: day(60), reason: "asked for" };
  expect(erasureOf([mark], backup("a", at))).toBe(isCovered ? mark : undefined);
});
