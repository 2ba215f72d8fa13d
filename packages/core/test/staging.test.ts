import { expect, test } from "vitest";
import {
  hasMovedOn,
  isCurrent,
  isPartitionJob,
  nextTurn,
  partitionJobId,
  recordOf,
  stageRequest,
  stagingKey,
  stagingKeyOfJob,
} from "../src/index.ts";
import { iso, run, snapshotOf, TABLE } from "./backups.ts";
import { cleanFields } from "./samples.ts";

const HOST = { project: "host", applicationName: "app" };
const TURN = { head: "first", attempt: 0 };
const request = (more = {}, fields = {}) => ({
  runId: run(1),
  trackingId: "t",
  table: TABLE,
  method: "snapshot",
  isForceRun: false,
  policy: { source: "MANUAL", fields: { ...cleanFields, ...fields } },
  ...more,
});
const plan = {
  project: "vault",
  location: "EU",
  place: snapshotOf(1).place,
  contents: { rows: "2", exact: true },
  fingerprint: { table: "f" },
};
const staged = (each = request(), more = {}, host = HOST) =>
  stageRequest({ key: stagingKey(host, each), request: each, turn: nextTurn(each, {}), retry: 0, plan, ...more });
const FORCED = request({ isForceRun: true, runId: run(1, "F") });

test.each([
  ["another scheduled run", staged(request({ runId: run(2) })), true],
  ["another method", staged(request({ method: "export" })), false],
  ["a table in another letter case", staged(request({ table: { ...TABLE, table: "Orders" } })), false],
  ["another deployment", staged(request(), {}, { ...HOST, applicationName: "other" }), false],
  ["the next attempt", staged(request(), { turn: { ...TURN, attempt: 1 } }), false],
  ["the next turn", staged(request(), { turn: { ...TURN, head: "next" } }), false],
  ["a forced run", staged(FORCED), false],
])("whether %s meets the same job", (_, other, isSame) => {
  expect(other.job.id === staged().job.id).toBe(isSame);
});

test.each([staged(), staged(FORCED, { retry: 2 })])("the job $job.id leads back to its request", ({ key, job }) => {
  const ids = [job.id, ...["20240501", "__NULL__", "-10"].map((id) => partitionJobId(job.id, id, 0))];
  expect(ids.map(stagingKeyOfJob)).toEqual(Array(4).fill(key));
  expect(ids.map(isPartitionJob)).toEqual([false, true, true, true]);
  expect(stagingKeyOfJob(`their_${job.id}`)).toBeUndefined();
});

test.each([
  [{ head: "a", attempt: 0 }, true],
  [{ head: "a", attempt: 1 }, true],
  [{ head: "a", attempt: 2 }, false],
  [{ head: "b", attempt: 0 }, false],
])("whether the second attempt of turn a is current at %j", (state, expected) => {
  expect(isCurrent({ head: "a", attempt: 1 }, state)).toBe(expected);
});

test.each([
  [2, { bq_snapshot_storage_dataset: "other" }, true],
  [2, { backup_operation_project: "other-project" }, true],
  [2, { gcs_snapshot_storage_location: "gs://other/" }, false],
  [2, { backup_cron: "0 0 * * * *" }, false],
  [0, { bq_snapshot_storage_dataset: "other" }, false],
])("whether the run of day %i with %j has moved on from a staged snapshot", (n, fields, expected) => {
  expect(hasMovedOn(request({ runId: run(n) }, fields), request())).toBe(expected);
});

test.each([
  ["its own job keeps what was seen", 1, undefined, [true, "2", "f"]],
  ["what the backup shows outranks that", 1, { rows: "3" }, [true, "3", "f"]],
  ["another plan's job is not vouched for", 0, undefined, [false, "2", undefined]],
])("in a record, %s", (_, n, measured, expected) => {
  const record = recordOf(staged(), { runId: run(n), instant: iso(n), place: snapshotOf(n).place }, measured);
  expect([record.exact, record.rows, record.fingerprint?.table]).toEqual(expected);
  expect(record).toMatchObject({ runId: run(n), instant: iso(n), location: "EU" });
});
