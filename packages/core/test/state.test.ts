import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  failureSince,
  isDue,
  methodState,
  placeUri,
  stateFromCatalog,
  withBackup,
  withFailure,
  withoutBackup,
  withPolicy,
  withRenewal,
} from "../src/index.ts";
import { day, iso, run, snapshotOf } from "./backups.ts";

const NEW = methodState({}, "snapshot");
const after = (n: number) => withBackup(NEW, snapshotOf(n), NEW);
const failure = (n: number) => ({ runId: run(n), reason: "invalid", message: "No." });
const MIDNIGHT = Date.parse("2024-05-02T00:00:00Z");

test.each([
  ["without a backup", NEW, day(1), { due: true, reason: "first-backup" }],
  ["just before the schedule fires", after(1), MIDNIGHT - 1, { due: false, next: new Date(MIDNIGHT) }],
  ["at the instant that it fires", after(1), MIDNIGHT, { due: true, reason: "schedule" }],
  ["after missed days", after(1), day(9), { due: true, reason: "schedule" }],
  ["for a run that is older than the backup", after(1), day(0), { due: false, next: new Date(MIDNIGHT) }],
])("whether a table is due %s", (_, state, runTime, verdict) => {
  expect(isDue("0 0 0 * * *", state, runTime)).toEqual(verdict);
});

describe("a finished backup", () => {
  test.each([
    ["ends its turn", { ...NEW, attempt: 2 }, NEW, { head: "head3", attempt: 0, lastBackupAt: iso(3) }],
    ["leaves the turn alone when forced", { ...NEW, attempt: 2 }, undefined, { head: "first", attempt: 2 }],
    ["leaves a later turn alone", after(1), NEW, { head: "head1", backup: { id: "backup3" } }],
    ["does not replace a newer one", after(5), NEW, { lastBackupAt: iso(5), backup: { id: "backup5" } }],
    ["clears its own run's failure", { ...NEW, failure: failure(3) }, NEW, { failure: undefined }],
    ["keeps a later run's failure", { ...NEW, failure: failure(4) }, NEW, { failure: failure(4) }],
    ["ends being unchanged", { ...after(1), isUnchanged: true }, undefined, { isUnchanged: undefined }],
  ])("%s", (_, state, turn, expected) => {
    expect(withBackup(state, snapshotOf(3), turn)).toMatchObject(expected);
  });

  test("gives the same state whatever the order and repetition of backups and failures", () => {
    const event = fc.tuple(fc.boolean(), fc.integer({ min: 1, max: 6 }));
    const apply = (events) =>
      events.reduce(
        (state, [isGood, n]) => (isGood ? withBackup(state, snapshotOf(n)) : withFailure(state, failure(n))),
        NEW,
      );
    const holds = fc.property(fc.array(event), (events) => {
      expect(apply([...events.toReversed(), ...events])).toEqual(apply(events.toSorted((a, b) => a[1] - b[1])));
    });
    fc.assert(holds, { seed: 1 });
  });
});

test.each([
  ["spends the turn's job id", NEW, NEW, { attempt: 1, failure: failure(3) }],
  ["spends it only once", { ...NEW, attempt: 1 }, NEW, { attempt: 1 }],
  ["spends none before a job", NEW, undefined, { attempt: 0, failure: failure(3) }],
  ["is no news after a later backup", after(4), NEW, { attempt: 0, failure: undefined }],
  ["is no news after a later failure", { ...NEW, failure: failure(4) }, undefined, { failure: failure(4) }],
])("a failure %s", (_, state, spent, expected) => {
  expect(withFailure(state, failure(3), spent)).toMatchObject(expected);
});

test("a failure holds back its own run and earlier ones", () => {
  const isHeldBack = (n) => failureSince({ ...NEW, failure: failure(3) }, run(n)) !== undefined;
  expect([2, 3, 4].map(isHeldBack)).toEqual([true, true, false]);
});

const renewed = snapshotOf(1, { unchangedUntil: { runId: run(3), instant: iso(3) } });

test.each([
  ["moves the clock", after(1), { lastBackupAt: iso(3), isUnchanged: true, backup: { instant: iso(1) } }],
  ["clears an earlier failure", { ...after(1), failure: failure(2) }, { failure: undefined }],
  ["keeps a later failure", { ...after(1), failure: failure(4) }, { failure: failure(4) }],
  ["does not move the clock back", { ...after(1), lastBackupAt: iso(4) }, { lastBackupAt: iso(4) }],
  ["of another backup changes nothing", after(2), after(2)],
])("a renewal %s", (_, state, expected) => {
  expect(withRenewal(state, renewed)).toMatchObject(expected);
});

test.each([
  ["the last backup", after(2), { head: "head2", attempt: 0 }],
  ["the original tool's last backup", { ...NEW, lastBackupAt: iso(2), uri: placeUri(snapshotOf(2).place) }, NEW],
  ["an older backup", after(3), after(3)],
])("losing %s", (_, snapshot, expected) => {
  expect(withoutBackup({ snapshot }, snapshotOf(2))).toEqual({ snapshot: expected });
});

const policy = (cron: string, generation?: string) => ({ source: "MANUAL", fields: { backup_cron: cron }, generation });

test.each([
  ["replaces an earlier run's", 4, policy("new", "8"), policy("new", "8")],
  ["does not replace a later run's", 2, policy("new", "8"), policy("old", "7")],
  ["keeps the file's generation if it is the same", 4, policy("old"), policy("old", "7")],
  ["forgets the generation if it differs", 4, policy("new"), policy("new")],
])("a run's policy %s", (_, n, applied, expected) => {
  expect(withPolicy({ snapshot: after(3), policy: policy("old", "7") }, applied, run(n)).policy).toEqual(expected);
});

test.each([
  ["the newest run's backup", [snapshotOf(2), snapshotOf(1)], ["head2", iso(2)]],
  ["a renewal", [renewed], ["head1", iso(3)]],
  ["a fresh turn after a forced backup", [snapshotOf(1, { head: undefined })], ["after-backup1", iso(1)]],
  ["nothing after a loss", [snapshotOf(1), snapshotOf(2, { lost: { at: iso(3), cause: "" } })], ["head2", undefined]],
])("state that is rebuilt from the catalog has %s", (_, backups, expected) => {
  const { head, lastBackupAt } = stateFromCatalog(backups).snapshot;
  expect([head, lastBackupAt]).toEqual(expected);
});
