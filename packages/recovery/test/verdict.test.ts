import { HOUR_MS, methodState, withBackup, withRenewal } from "@bqbm/core";
import { expect, test } from "vitest";
import { day, iso, run, snapshotOf } from "../../core/test/backups.ts";
import { policyWith } from "../../core/test/samples.ts";
import { judgeMethod, withRecord } from "../src/status/verdict.ts";

const NEW = methodState({}, "snapshot");
const BACKED_UP = withBackup(NEW, snapshotOf(1));
const ORIGINAL = { ...NEW, lastBackupAt: iso(1) };
const RENEWED = withRenewal(BACKED_UP, snapshotOf(1, { unchangedUntil: { runId: run(4), instant: iso(4) } }));
const failure = { runId: run(2), reason: "invalid", message: "No." };
const lost = { lost: { at: iso(2), cause: "it was deleted" } };
const recordsOf = (...backups) => backups.reduce((recorded, backup) => withRecord(recorded, backup, day(1)), {});
/** The first backup is of 06:00 on Wednesday 1 May, and the next is due at midnight. */
const pastDue = (hours: number) => day(1) + (18 + hours) * HOUR_MS;

test.each([
  ["no backup", { state: NEW }, "neverBackedUp", undefined],
  ["a fresh backup", {}, "protected", 1],
  ["a run that is under way", { now: pastDue(1) }, "protected", 1],
  ["a missed run", { now: pastDue(1.1) }, "overdue", 1],
  ["a scheduler whose turn is to come", { now: pastDue(5.5), heartbeats: ["0 5 * * *"] }, "protected", 1],
  ["a scheduler that has had its turn", { now: pastDue(6.5), heartbeats: ["0 5 * * *"] }, "overdue", 1],
  ["a quicker second scheduler", { now: pastDue(3), heartbeats: ["0 5 * * *", "0 1 * * *"] }, "overdue", 1],
  ["a scheduler for the 20th or Thursdays", { now: pastDue(7), heartbeats: ["0 5 20 * 4"] }, "overdue", 1],
  ["a scheduler that is too slow", { now: pastDue(26), heartbeats: ["0 5 20 * *"] }, "overdue", 1],
  ["no scheduler", { now: pastDue(0), heartbeats: [] }, "overdue", 1],
  ["an expired backup", { now: day(16) }, "expired", undefined],
  ["a failure", { state: { ...BACKED_UP, failure } }, "failing", 1],
  ["a skipped backup", { state: RENEWED, now: day(4) }, "protected", 4],
  ["the original tool's backup", { state: ORIGINAL, recorded: {} }, "protected", 1],
  ["that one past the policy's expiry", { state: ORIGINAL, now: day(16) }, "expired", undefined],
  ["lost state", { state: NEW, recorded: recordsOf(snapshotOf(1)) }, "protected", 1],
  ["a lost catalog", { recorded: {} }, "failing", undefined],
  ["a lost backup", { recorded: recordsOf(snapshotOf(1, lost)) }, "overdue", undefined],
  ["an older one left", { now: pastDue(-1), recorded: recordsOf(snapshotOf(0), snapshotOf(1, lost)) }, "overdue", 0],
])("a table with %s", (_, facts, status, pointDay) => {
  const policy = policyWith({ backup_cron: "0 0 0 * * *", backup_time_travel_offset_days: "0" });
  const usual = { method: "snapshot", policy, state: BACKED_UP, heartbeats: ["0 * * * *"], now: day(1) };
  const recoveryPoint = pointDay === undefined ? undefined : iso(pointDay);
  expect(judgeMethod({ ...usual, ...facts })).toMatchObject({ status, recoveryPoint });
});

test.each([
  ["has expired", { place: { ...snapshotOf(1).place, expiresAt: iso(1) } }],
  ["may be partial", { imported: { at: iso(1), unknown: ["completeness"] } }],
])("a newer backup that %s does not hide an older one", (_, more) => {
  expect(recordsOf(snapshotOf(0), snapshotOf(1, more)).last.id).toBe("backup0");
});
