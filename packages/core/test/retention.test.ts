import { describe, expect, it } from "vitest";
import {
  advisePolicy,
  DAY_MS,
  decideRetention,
  digest,
  findLosses,
  HOUR_MS,
  isoTime,
  parsePolicyFields,
  policyFields,
  shorteningNote,
  withRule,
} from "../src/index.ts";

const NOW = Date.parse("2024-12-31T12:00:00Z");
const DAILY = "0 0 0 * * *";
const source = { project: "shop", dataset: "sales", table: "orders" };
const ago = (days) => NOW - Math.round(days * DAY_MS);
const days = (count, step = 1) => Array.from({ length: count }, (_, index) => index * step);

/** A snapshot whose id is its age in days. */
const taken = (age, more = {}) => ({
  id: String(age),
  source,
  runId: `${ago(age)}-H`,
  instant: isoTime(ago(age)),
  place: { method: "snapshot", table: source },
  rows: "100",
  exact: true,
  ...more,
});
const unchangedUntil = (age) => ({ unchangedUntil: { runId: `${ago(age)}-H`, instant: isoTime(ago(age)) } });
const settled = (retention, more = {}) => ({ current: { retention, cron: DAILY }, earlier: [], ...more });

function decide(given, history, more = {}) {
  const backups = given.map((each) => (typeof each === "number" ? taken(each) : each));
  const losses = findLosses({ table: source.table, backups, known: [], keepDays: 90, now: NOW });
  return decideRetention({ backups, history, losses, now: NOW, graceDays: 0, ...more });
}
const kept = (...facts) =>
  decide(...facts).flatMap(({ action, backup }) => (action === "keep" ? Number(backup.id) : []));

const FIELDS = {
  backup_cron: DAILY,
  backup_method: "BigQuery Snapshot",
  backup_time_travel_offset_days: "0",
  backup_storage_project: "vault",
  bq_snapshot_storage_dataset: "snapshots",
  bq_snapshot_expiration_days: "15",
};
const parse = (fields) => parsePolicyFields({ ...FIELDS, ...fields });

describe("decideRetention", () => {
  it.each([
    [{ last: 3 }, days(9), [0, 1, 2]],
    [{ daily: 3 }, days(20, 0.25), [0, 0.75, 1.75]],
    // The day is a Tuesday.
    [{ weekly: 3 }, days(30), [0, 2, 9]],
    [{ monthly: 3 }, days(100), [0, 31, 61]],
    [{ yearly: 2, last: 2 }, days(800), [0, 1, 366]],
    [{ daily: 3 }, [0, 50, 90, 200], [0, 50, 90]],
    [{ maxAgeDays: 2.5 }, days(9), [0, 1, 2, 3]],
    [{ deletedSourceDays: 1 }, days(3), [0, 1, 2]],
  ])("applies %o", (retention, ages, expected) => {
    expect(kept(ages, settled(retention))).toEqual(expected);
  });

  it("can do what BBQ did", () => {
    const fields = { retention_keep_daily: "10", retention_max_age_days: "213", retention_deleted_source_days: "213" };
    const { retention } = parse(fields).policy;
    const ages = [0, 0.1, ...days(14).slice(1), 220, 300];
    expect(kept(ages, settled(retention))).toEqual([...days(10), 220]);
    expect(kept([0, 100, 220, 300], settled(retention))).toEqual([0, 100, 220]);
    // One bad write to a table that was idle for eight months.
    expect(kept([0, 240], settled(retention))).toEqual([0, 240]);
    expect(kept([213, 250], settled(retention, { goneSince: isoTime(ago(212)) }))).toEqual([213, 250]);
    expect(kept([214, 250], settled(retention, { goneSince: isoTime(ago(213)) }))).toEqual([]);
  });

  it("keeps what is within the grace period, by its run, and the one before", () => {
    const fromThePast = taken(20, { runId: `${ago(2)}-H` });
    expect(kept([0, 3, fromThePast, 30, 40], settled({ last: 1 }), { graceDays: 7 })).toEqual([0, 3, 20, 30]);
  });

  it("gives a burst of backups no place until the grace period has passed", () => {
    const burst = days(10, 0.01);
    const facts = [[...burst, 10, 20, 30, 40], settled({ last: 4 })];
    expect(kept(...facts, { graceDays: 7 })).toEqual([...burst, 10, 20, 30]);
    expect(kept(...facts, { graceDays: 7, now: NOW + 8 * DAY_MS })).toEqual(burst.slice(0, 4));
  });

  it("counts an unchanged table's backup for all the time that it stood", () => {
    expect(kept([0, taken(90, unchangedUntil(1)), 95, 130], settled({ monthly: 2 }))).toEqual([0, 90]);
    expect(kept([0, taken(90, unchangedUntil(5)), 95, 130], settled({ maxAgeDays: 30 }))).toEqual([0, 90, 95]);
  });

  it("keeps the backups from before a table emptied or shrank, until it has grown again", () => {
    const sized = (...rows) => rows.map((count, age) => taken(age, { rows: String(count) }));
    const rule = settled({ last: 1 });
    expect(kept(sized(0, 0, 40, 100, 100), rule)).toEqual([0, 2, 3]);
    expect(kept(sized(95, 5, 0, 100), rule)).toEqual([0]);
    expect(kept(sized(60, 5, 0, 100), rule)).toEqual([0, 3]);
    expect(kept(sized(0, 0, 40, 100), rule, { losses: [] })).toEqual([0, 2]);
  });

  it.each([
    ["were never counted", { rows: undefined, exact: false }],
    ["were counted after the table was emptied", { rows: "0", exact: false }],
    ["may be incomplete", { imported: { unknown: ["completeness"] } }],
  ])("keeps, behind empty backups, the newest whose rows %s", (_, doubt) => {
    const backups = [taken(0, { rows: "0" }), taken(1, { rows: "0" }), taken(2, doubt), taken(3, doubt)];
    expect(kept(backups, settled({ last: 1 }))).toEqual([0, 2]);
  });

  it("judges each method alone, and counts nothing that is lost, expired or doubtful", () => {
    const exported = (age) => taken(age, { place: { method: "export" } });
    const lost = (age) => taken(age, { lost: { at: isoTime(ago(age)), cause: "gone" } });
    const expired = taken(1, { place: { method: "snapshot", expiresAt: isoTime(ago(0.5)) } });
    const doubtful = taken(2, { imported: { unknown: ["completeness"] } });
    const backups = [lost(0), expired, doubtful, 3, 4, 5, lost(6), taken(7, { hold: {} }), ...[8, 9, 10].map(exported)];
    expect(kept(backups, settled({ last: 2 }))).toEqual([0, 2, 3, 4, 7, 8, 9]);
    expect(decide(backups).filter(({ action }) => action !== "keep")).toMatchObject([
      { action: "forget", backup: expired },
    ]);
  });

  it("decides each backup once, and deletes nothing more the second time", () => {
    for (let seed = 0; seed < 100; seed++) {
      let rolls = 0;
      const roll = (below) => Number.parseInt(digest([seed, rolls++], 6), 16) % below;
      let age = 0;
      const backups = days(30).map(() => {
        age += [0.01, 0.3, 1, 20][roll(4)];
        return taken(age, { rows: String([0, 10, 100, 100][roll(4)]) });
      });
      const some = (below) => roll(2) * roll(below) || undefined;
      const rule = settled({ last: some(5), daily: some(9), monthly: some(4), maxAgeDays: some(90) });
      const grace = { graceDays: roll(8) };
      const decisions = decide(backups, rule, grace);
      expect(decisions.map(({ backup }) => backup)).toEqual(backups);
      const left = decisions.filter(({ action }) => action === "keep").map(({ backup }) => backup);
      expect(left).toEqual(expect.arrayContaining([backups[0], backups.find(({ rows }) => rows !== "0")]));
      expect(kept(left, rule, grace), `seed ${seed}`).toHaveLength(left.length);
    }
  });
});

describe("a changed rule", () => {
  const at = (day) => ({ now: NOW + day * DAY_MS, graceDays: 7 });
  const under = (retention, cron = DAILY) => ({ retention, cron });
  const ages = [10, 20, 30, 40];

  it("waits for the grace period, as does each rule after it", () => {
    const first = withRule(undefined, under({ last: 3 }), at(0));
    expect(kept(ages, first, at(0))).toEqual(ages);
    const second = withRule(first, under({ last: 2 }), at(8));
    const third = withRule(second, under({ last: 1 }), at(10));
    const on = (day) => kept(ages, withRule(third, under({ last: 1 }), at(day)), at(day)).length;
    expect([14, 16, 18].map(on)).toEqual([3, 2, 1]);
  });

  it.each([
    [{ last: 5, daily: 1 }, DAILY, undefined],
    [{ last: 4 }, DAILY, /shortened from "last 5" to "last 4".*2025-01-07/],
    [{ last: 9, maxAgeDays: 30 }, DAILY, /shortened/],
    [{ last: 5, deletedSourceDays: 30 }, DAILY, /shortened/],
    [{ last: 5 }, "0 0 * * * *", /schedule changed/],
  ])("to %o on %s is reported if it keeps less", (retention, cron, note) => {
    const history = withRule(settled({ last: 5 }), under(retention, cron), at(0));
    expect(shorteningNote(history, at(0))).toEqual(note && expect.stringMatching(note));
  });

  it("keeps its old schedule, so that more frequent backups push nothing out", () => {
    const hourly = days(9, HOUR_MS / DAY_MS);
    const history = withRule(settled({ last: 4 }), under({ last: 4 }, "0 0 * * * *"), at(0));
    expect(kept([...hourly, ...ages], history, at(0)).slice(9)).toEqual([10, 20, 30]);
  });
});

describe("the retention fields", () => {
  it("are read in both spellings, and stored in one", () => {
    const { policy, warnings } = parse({ retention_daily: 7, Retention_Keep_Last: "3" });
    expect([policy.retention, warnings]).toEqual([{ last: 3, daily: 7 }, []]);
    expect(policyFields(policy)).toEqual({ ...FIELDS, retention_keep_last: "3", retention_keep_daily: "7" });
  });

  it.each([
    [{ retention_keep_last: "0" }, /whole number from 1/],
    [{ retention_keep_weekly: "1.5" }, /whole number from 1/],
    [{ retention_max_age_days: "7 months" }, /number of days/],
    [{ retention_daily: "7", retention_keep_daily: "8" }, /given twice/],
    [{ retention_keep_daily: "7", retention_keep_montly: "12" }, /Did you mean retention_keep_monthly/],
  ])("refuse %o", (fields, message) => {
    expect(parse(fields).problems).toMatchObject([{ message: expect.stringMatching(message) }]);
  });

  it.each([
    [{ bq_snapshot_expiration_days: "42" }, 1],
    [{ bq_snapshot_expiration_days: "42", retention_keep_last: "24", retention_keep_daily: "42" }, 0],
    [{ bq_snapshot_expiration_days: "0.01", retention_keep_last: "24" }, 0],
    [{ retention_max_age_days: "42" }, 1],
    [{ retention_keep_last: "900" }, 1],
    [{ retention_keep_last: "9000", retention_max_age_days: "30" }, 0],
  ])("decide whether hourly snapshots with %o pass BigQuery's limit", (fields, warnings) => {
    expect(advisePolicy(parse({ backup_cron: "@hourly", ...fields }).policy)).toHaveLength(warnings);
  });
});
