import { describe, expect, it } from "vitest";
import {
  DAY_MS,
  expiringRows,
  expiryChanges,
  findLosses,
  isNewLoss,
  isoTime,
  lossLines,
  reportLosses,
  withFamilies,
} from "../src/index.ts";
import { betweenText } from "../src/loss/describe.ts";

const START = Date.parse("2024-05-01T06:00:00Z");
const at = (day: number) => START + day * DAY_MS;
const DATASET = { project: "shop", dataset: "sales" };

const backup = (day: number, rows: number, more = {}) => ({
  id: `day${day}`,
  source: { ...DATASET, table: "t" },
  runId: `${at(day)}-H`,
  instant: isoTime(at(day)),
  rows: String(rows),
  exact: true,
  place: { method: "snapshot", expiresAt: isoTime(at(day + 15)) },
  sourceLife: { createdAt: isoTime(at(-100)) },
  ...more,
});
const daily = (...counts: number[]) => counts.map((rows, day) => backup(day, rows));
const find = (backups, day: number, more = {}) =>
  findLosses({ table: "t", backups, known: [], presence: "inScope", keepDays: 90, now: at(day), ...more });
const brief = (losses) =>
  losses.map(({ kind, status, lastGood }) => `${kind} ${status} ${lastGood.map(({ id }) => id)}`.trim());
const open = (losses) => brief(losses.filter(({ status }) => status === "open"));

/** A run each day, which sees the last `kept` backups. @returns The days that brought news, and the last day's losses. */
function live(counts: number[], kept = 15) {
  let known = [];
  const news = [];
  for (const day of counts.keys()) {
    known = find(daily(...counts).slice(Math.max(day + 1 - kept, 0), day + 1), day, { known });
    if (known.some((loss) => isNewLoss(loss, at(day)))) news.push(day);
  }
  return { news, known };
}

describe("a table's rows", () => {
  it.each([
    ["growing", [0, 5, 100, 101], []],
    ["always empty", [0, 0, 0], []],
    ["just over half left", [240, 121], []],
    ["half left", [240, 120], ["halved open day0"]],
    ["emptied", [3, 4, 0, 0], ["emptied open day1"]],
    ["lost in small steps", [100, 70, 49], ["halved open day0"]],
    ["halved, then emptied", [100, 50, 0], ["halved open day0", "emptied open day1"]],
    ["emptied, and growing anew", [1000, 0, 300, 600], ["emptied open day0"]],
    ["emptied, and restored", [1000, 0, 1000], []],
    ["emptied, restored, and emptied again", [1000, 0, 1000, 0], ["emptied open day2"]],
    ["a large loss before a small habit", [1e6, 0, 10, 0, 10, 0, 10], ["emptied open day0"]],
  ])("%s", (_, counts, expected) => {
    expect(open(find(daily(...counts), counts.length))).toEqual(expected);
    expect(open(live(counts).known)).toEqual(expected);
  });

  it("counts the streaming buffer, and draws no conclusion from one of unknown size", () => {
    for (const bufferedRows of ["9", "0"]) expect(find([backup(0, 10), backup(1, 0, { bufferedRows })], 1)).toEqual([]);
  });

  it("is told once, and stays open after the backups that showed it are gone", () => {
    const { news, known } = live([10, 0, 0, 0, 0], 2);
    expect([news, open(known)]).toEqual([[1], ["emptied open"]]);
  });

  it("is a new loss when it is emptied again before any backup has seen it restored", () => {
    const recovered = find(daily(10, 0), 1.5, { known: find(daily(10, 0), 1), liveRows: 10n });
    expect(open(recovered)).toEqual([]);
    expect(open(find(daily(10, 0), 1.6, { known: recovered }))).toEqual([]);
    expect(open(find(daily(10, 0, 0), 2, { known: recovered }))).toEqual(["emptied open day0"]);
  });

  it.each([15, 2])("learns a habit within a week from %i backups, and says when the habit breaks", (kept) => {
    const habit = [900, 0, 600, 0, 1000, 0, 700, 0, 500, 0, 800];
    expect(live(habit, kept).news).toEqual([1, 3]);
    expect(open(live(habit, kept).known)).toEqual([]);
    expect(live([...habit, 0, 0, 0, 0, 0], kept).news).toEqual([1, 3, 14]);
  });

  it("excuses what partition expiry took, and no more", () => {
    const partitions = [
      { id: "20240429", rows: "900" },
      { id: "20240430", rows: "100" },
      { id: "__NULL__", rows: "0" },
    ];
    const sourceLife = { createdAt: isoTime(at(-100)), expiringRows: expiringRows(partitions, 2 * DAY_MS) };
    expect(sourceLife.expiringRows.map(({ by }) => by)).toEqual([
      "2024-05-02T00:00:00.000Z",
      "2024-05-03T00:00:00.000Z",
    ]);
    const before = backup(0, 1000, { sourceLife });
    expect(open(find([before, backup(1, 100)], 1))).toEqual([]);
    expect(open(find([before, backup(1, 10)], 1))).toEqual(["halved open day0"]);
    expect(open(find([before, backup(2, 0)], 2))).toEqual([]);
  });
});

describe("a table that is not there", () => {
  const expiring = (day: number) => [
    backup(0, 5, { sourceLife: { createdAt: isoTime(at(-9)), expiresAt: isoTime(at(day)) } }),
  ];
  const unscheduled = [backup(0, 5, { sourceLife: { createdAt: isoTime(at(-9)), isUnscheduled: true } })];

  it.each([
    ["dropped", daily(5, 5), "dropped", ["dropped open day1"]],
    ["dropped when empty", daily(0), "dropped", ["dropped open day0"]],
    ["expired", expiring(1), "dropped", ["dropped routine day0"]],
    ["dropped before it would have expired", expiring(5), "dropped", ["dropped open day0"]],
    ["out of scope", daily(5), "outOfScope", ["leftScope open day0"]],
    ["never in scope", unscheduled, "outOfScope", []],
  ])("%s", (_, backups, presence, expected) => {
    const known = find(backups, 2, { presence });
    expect(brief(known)).toEqual(expected);
    expect(find(backups, 6, { presence, known })).toEqual(known);
    expect(find(backups, 6, { presence: undefined, known })).toEqual(known);
  });

  it("is the same loss if its name comes back without its rows, and none if they do", () => {
    const known = find(daily(5), 1, { presence: "dropped" });
    expect(find(daily(5), 2, { known, liveRows: 0n })).toMatchObject([
      { kind: "emptied", status: "open", noticedAt: isoTime(at(1)) },
    ]);
    const back = find(daily(5), 2, { known, liveRows: 5n });
    expect(brief(back)).toEqual(["dropped recovered day0"]);
    expect(open(find(daily(5), 3, { known: back, presence: "dropped" }))).toEqual(["dropped open day0"]);
  });

  it.each([
    [{}, 91],
    [{ keepDays: 0 }, 1],
    [{ deletedSourceDays: 10 }, 11],
  ])("under %o is open until day %i, is told once, and does not come back", (settings, deadline) => {
    const facts = { presence: "dropped", ...settings };
    const known = find(daily(5), 1, facts);
    expect(known).toMatchObject([{ until: isoTime(at(deadline)) }]);
    expect(isNewLoss(known[0], at(1))).toBe(true);
    expect(find(daily(5), deadline + 1, { ...facts, known })).toMatchObject([{ status: "lapsed" }]);
  });

  it("is no news if its last backup was gone long before anyone looked", () => {
    const [loss] = find([], 200, { presence: "dropped", lastBackupAt: isoTime(at(0)) });
    expect([loss.status, isNewLoss(loss, at(200))]).toEqual(["lapsed", false]);
  });

  it("stays accepted on the word of its last good backup alone", () => {
    const accepted = [{ at: isoTime(at(2)), by: "user:a@example.com", kind: "dropped", badAt: isoTime(at(1)) }];
    expect(brief(find([backup(0, 5, { accepted })], 3, { presence: "dropped" }))).toEqual(["dropped accepted"]);
  });

  const dropped = (table: string, day: number) =>
    find([backup(day - 1, 5, { sourceLife: { createdAt: isoTime(at(day - 1.5)) } })], day, {
      table,
      presence: "dropped",
    });
  const rebuiltNightly = (table: string, day: number) =>
    find(
      [9, 1].map((ago) => backup(day - ago, 5, { sourceLife: { createdAt: isoTime(at(day - ago - 0.1)) } })),
      day,
      { table, presence: "dropped" },
    );
  it.each([
    [
      "three old tables that are rebuilt nightly",
      [1, 2, 3].flatMap((day) => rebuiltNightly(`sales_v${day}`, day)),
      {},
      3,
    ],
    ["dbt's temporary table, met by many runs", rebuiltNightly("orders__dbt_tmp", 1), {}, 0],
    ["GA4's intraday shard", dropped("events_intraday_20240501", 1), {}, 0],
    ["dbt's temporary table", dropped("orders__dbt_tmp", 1), {}, 0],
    ["a new daily shard", dropped("events_20240501", 1), {}, 1],
    ["three of a family on one day", ["a1", "b2", "c3"].flatMap((id) => dropped(`tmp_${id}`, 1)), {}, 3],
    ["three of a family on three days", ["a1", "b2", "c3"].flatMap((id, day) => dropped(`tmp_${id}`, day)), {}, 0],
    ["the same, beside an old member", [1, 2, 3].flatMap((day) => dropped(`log_${day}`, day)), { log_0: at(-30) }, 3],
  ])("%s", (_, losses, living, expected) => {
    expect(open(withFamilies(losses, new Map(Object.entries(living)), at(3)))).toHaveLength(expected);
  });
});

it("counts a vanished backup until a newer one is there", () => {
  const backups = [backup(0, 5), backup(1, 5, { lost: { at: isoTime(at(1.5)), cause: "it is gone" } })];
  const known = find(backups, 2);
  expect(open(known)).toEqual(["vanished open day0"]);
  expect(open(find([...backups, backup(2, 5)], 2.1, { known }))).toEqual([]);
  expect(find(backups, 2, { methods: ["export"] })).toEqual([]);
});

it("lends the last good snapshot life until the deadline, and takes it back when the loss closes", () => {
  const changes = (before, after, backups, day: number) =>
    expiryChanges(before, after, backups, { now: at(day), graceDays: 7 }).map(({ backup, from, to }) => [
      backup.id,
      from,
      to,
    ]);
  const known = find(daily(5, 5, 0), 2);
  expect(changes([], known, daily(5, 5, 0), 2)).toEqual([["day1", undefined, isoTime(at(92))]]);
  const kept = daily(5, 5, 0).with(1, backup(1, 5, { place: { method: "snapshot", expiresAt: isoTime(at(92)) } }));
  expect(changes(known, find(kept, 3, { known }), kept, 3)).toEqual([]);
  for (const [day, to] of [
    [3, 16],
    [30, 37],
  ]) {
    const closed = find(kept, day, { known, liveRows: 5n });
    expect(changes(known, closed, kept, day)).toEqual([["day1", isoTime(at(92)), isoTime(at(to))]]);
  }
});

it("tells a dropped dataset as one loss", () => {
  const losses = ["a", "b"].flatMap((table) => find(daily(5), 1, { table, presence: "dropped" }));
  expect(reportLosses(DATASET, losses, false)).toHaveLength(2);
  expect(reportLosses(DATASET, losses, true).map((report) => lossLines(report, "host"))).toEqual([
    [
      "shop.sales was dropped by 2024-05-02 06:00:00 UTC, with 2 tables.",
      "The last good backups are no older than 2024-05-01 06:00:00 UTC, kept until 2024-07-31 06:00:00 UTC.",
      "To restore: bqbm restore shop.sales --project host",
      "If it was meant: bqbm accept shop.sales --project host",
    ],
  ]);
});

it.each([
  ["2024-05-01T06:00:01.900Z", "at 2024-05-01 06:00:01 UTC"],
  ["2024-05-01T06:01:00.000Z", "between 2024-05-01 06:00:01 UTC and 2024-05-01 06:01:00 UTC"],
])("dates what happened from 06:00:01 to %s as %s", (to, text) => {
  expect(betweenText("2024-05-01T06:00:01.000Z", to)).toBe(text);
});
