import { expect, test } from "vitest";
import { day, FOLDER, filesIn, iso, snapshotOf } from "../../core/test/backups.ts";
import { hasAgedOut, judgeExport, judgeSnapshot, numberedFiles } from "../src/verify/integrity.ts";

const FOUND = { type: "SNAPSHOT", numRows: "2", snapshotDefinition: { snapshotTime: "2024-05-01T06:00:00Z" } };

test.each([
  ["is there", FOUND, 2, "whole"],
  ["has outlived its expiry", FOUND, 20, "whole"],
  ["is gone early", undefined, 2, "lost"],
  ["is gone after its expiry", undefined, 20, "expired"],
  ["is a table now", { type: "TABLE", numRows: "2" }, 2, "lost"],
  ["is of another instant", { ...FOUND, snapshotDefinition: { snapshotTime: iso(2) } }, 2, "lost"],
  ["has other rows", { ...FOUND, numRows: "1" }, 2, "lost"],
])("a snapshot that %s", (_, found, n, outcome) => {
  expect(judgeSnapshot(snapshotOf(1), snapshotOf(1).place, found, day(n)).outcome).toBe(outcome);
});

const SET = { folder: FOLDER, files: { count: 2, finishedAt: iso(1) } };

test.each([
  ["its files", SET, filesIn(FOLDER, [0, 1]), "whole"],
  ["one file short", SET, filesIn(FOLDER, [0]), "lost"],
  ["one file more", SET, filesIn(FOLDER, [0, 1, 2]), "strayFiles"],
  ["files in a folder below", SET, [...filesIn(FOLDER, [0, 1]), ...filesIn(`${FOLDER}x/`, [2])], "whole"],
  ["no count of files", { folder: FOLDER }, filesIn(FOLDER, [0]), "unchecked"],
])("an export with %s", (_, set, stored, outcome) => {
  expect(judgeExport([set], new Map(stored), numberedFiles(new Map(stored))).outcome).toBe(outcome);
});

test.each([
  ["Delete", { age: 10 }, [], true],
  ["Delete", { age: 11 }, [], false],
  ["Delete", { age: 10 }, [0, 1], false],
  ["Delete", { age: 10, matchesPrefix: ["bq/"] }, [0], true],
  ["Delete", { age: 10, matchesPrefix: ["logs/"] }, [], false],
  ["Delete", { age: 10, isLive: false }, [], false],
  ["SetStorageClass", { age: 10 }, [], false],
])("whether %s at %j explains that the files %j are left after ten days", (type, condition, left, expected) => {
  const rules = [{ action: { type }, condition }];
  expect(hasAgedOut([SET], new Map(filesIn(FOLDER, left)), rules, day(11))).toBe(expected);
});
