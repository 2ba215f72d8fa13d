import { describe, expect, it } from "vitest";
import {
  captureReason,
  DAY_MS,
  decideDefinitionsRetention,
  definitionChecksum,
  digest,
  findDefinitionLosses,
  type GrantsRound,
  HOUR_MS,
  isoTime,
  planGrants,
  roundAfter,
} from "../src/index.ts";

const START = Date.UTC(2024, 4, 1, 6);
const day = (days: number) => isoTime(START + days * DAY_MS);

it("gives a checksum that no order of keys changes, at any depth", () => {
  const inOrder = { a: { b: 1, c: null }, d: [{ e: 1, f: 2 }] };
  expect(definitionChecksum({ a: { c: null, b: 1 }, d: [{ f: 2, e: 1 }] })).toBe(digest(inOrder, 32));
});

describe("captureReason", () => {
  const state = { checkedAt: day(0), cron: "0 0 0 * * *", settings: "s", census: "c" };
  const facts = { runTime: START + HOUR_MS, isForced: false, settings: "s", census: "c" };
  it.each([
    [{}, {}, undefined],
    [{}, { census: undefined }, undefined],
    [{}, { runTime: START, isForced: true }, undefined],
    [{ checkedAt: undefined }, {}, "first"],
    [{ goneAt: day(0) }, {}, "first"],
    [{}, { isForced: true }, "forced"],
    [{ problems: ["refused"] }, {}, "retry"],
    [{}, { settings: "t" }, "settings"],
    [{}, { census: "d" }, "views"],
    [{}, { runTime: START + DAY_MS }, "schedule"],
  ])("with %j and %j is %s", (stateChange, factsChange, reason) => {
    expect(captureReason({ ...state, ...stateChange }, { ...facts, ...factsChange })).toBe(reason);
  });
});

it.each([24, 1])("gives every table a turn within a week of captures every %i hours", (hours) => {
  const objects = Array.from({ length: 700 }, (_, index) => ({ on: "table", name: `t${index}` }));
  const reads = new Set();
  let round: GrantsRound | undefined;
  for (let runTime = START; runTime <= START + 7 * DAY_MS; runTime += hours * HOUR_MS) {
    const facts = { objects, round, runTime, spare: 25, isForced: false, isUrgent: ({ name }) => name === "t9" };
    const { turns, urgent } = planGrants(facts);
    expect(turns.length).toBeLessThanOrEqual(100);
    expect([...turns, ...urgent].filter(({ name }) => name === "t9")).toHaveLength(1);
    for (const each of turns) reads.add(each);
    round = roundAfter(facts, turns, isoTime(runTime));
    expect(round.isFirst === true).toBe(reads.size < 700);
  }
  expect(reads.size).toBe(700);
});

it("takes neither an expired view, nor one that has become a table, for a loss", () => {
  const views = [
    { name: "expired", resource: { expirationTime: String(START) } },
    { name: "early", resource: { expirationTime: String(START + 9 * DAY_MS) } },
    { name: "table_now", resource: {} },
  ];
  const last = { id: "v", definitions: { views, routines: [{ name: "table_now" }] } };
  const present = [{ on: "table", name: "table_now" }];
  const losses = findDefinitionLosses({
    known: [],
    last,
    goodAt: day(0),
    present,
    now: START + DAY_MS,
    until: day(91),
  });
  expect(losses.map(({ on, name }) => `${on} ${name}`)).toEqual(["table early", "routine table_now"]);
});

it.each(["recovered", "accepted"] as const)("opens a new loss when a view that was %s is dropped again", (status) => {
  const last = { id: "v", definitions: { views: [{ name: "top", resource: {} }], routines: [] } };
  const facts = { last, present: [], now: START + 3 * DAY_MS, until: day(91) };
  const find = (known: unknown[], goodAt: string) => findDefinitionLosses({ ...facts, known, goodAt } as never);
  const closed = find([], day(0)).map((loss) => ({ ...loss, status }));
  expect(find(closed, day(0))).toEqual(closed);
  expect(find(closed, day(2))).toMatchObject([{ status }, { status: "open", goodAt: day(2) }]);
});

describe("decideDefinitionsRetention, on day 100", () => {
  const version = (days: number, more = {}) => ({
    id: `d${days}`,
    instant: day(days),
    runId: `${START + days * DAY_MS}-H`,
    ...more,
  });
  const versions = [
    version(95),
    version(50),
    version(20, { guards: { version: "d10", until: day(110) } }),
    version(10),
    version(0),
  ];
  const rule = (retention, more = {}) => ({ current: { retention, cron: "0 0 0 * * *" }, earlier: [], ...more });
  const closed = [{ version: "d10", status: "accepted", until: day(110) }];
  it.each([
    ["no rule keeps all", undefined, [], "d95 d50 d20 d10 d0"],
    ["a guard holds without the list of losses", rule({ last: 1 }), [], "d95 d50 d10"],
    ["a closed loss lets go", rule({ last: 1 }), closed, "d95 d50"],
    ["an age counts from the last day that a version held", rule({ maxAgeDays: 60 }), closed, "d95 d50 d20 d10"],
    ["a dropped dataset's rule lapses", rule({ deletedSourceDays: 1 }, { goneSince: day(90) }), closed, ""],
  ])("%s", (_, history, losses, kept) => {
    const decisions = decideDefinitionsRetention({
      versions,
      history,
      losses,
      now: START + 100 * DAY_MS,
      graceDays: 7,
    });
    expect(decisions.flatMap(({ version, action }) => (action === "keep" ? version.id : [])).join(" ")).toBe(kept);
  });
});
