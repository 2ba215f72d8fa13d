import fc from "fast-check";
import { expect, it } from "vitest";
import { eventOfLogEntry, RunTally } from "../src/index.ts";

type Fields = Record<string, string>;

const about = (table: string) => ({
  global_tablespec_project: "p",
  global_tablespec_dataset: "d",
  global_tablespec_table: table,
});
const call = (component: string, table: string, input: object, output: object): Fields => ({
  global_app_log: "UNIFIED_LOG",
  unified_component: component,
  ...about(table),
  unified_input_json: JSON.stringify(input),
  unified_output_json: JSON.stringify(output),
  unified_is_successful: "true",
});
const failing = (fields: Fields, error: string, isRetried = false) => ({
  ...fields,
  unified_is_successful: "false",
  unified_error: error,
  unified_is_retryable_error: String(isRetried),
});
const listed = (part: string, output: object) => call("1", "", { part }, output);
const dispatched = (table: string) => ({ global_app_log: "DISPATCHED_REQUESTS_LOG", ...about(table) });
const due = (table: string, ...dueMethods: string[]) => [dispatched(table), call("2", table, {}, { dueMethods })];
const taken = (table: string, method: string, outcome: string) => call("3", table, { method }, { outcome });
const tagged = (table: string, method: string, outcome = "recorded") => call("4", table, { method }, { outcome });

function reportOf(entries: Fields[]) {
  const tally = new RunTally();
  for (const entry of entries) tally.add(eventOfLogEntry(entry));
  return tally.report();
}

/** The run's end cannot be known without every one of these. */
const ESSENTIAL = [
  listed("first", { dispatched: 4, handedOver: ["second"], ignoredLists: ["tables_include_list"] }),
  listed("second", { dispatched: 2, notListed: 1 }),
  {
    global_app_log: "FAILED_DISPATCHED_REQUESTS_LOG",
    failed_dispatcher_entity_id: "p.x",
    failed_dispatcher_ex_msg: "403",
  },
  call("2", "idle", {}, { dueMethods: [], policyError: "bad cron" }),
  call("2", "half", {}, { dueMethods: ["snapshot", "export"] }),
  tagged("half", "snapshot"),
  failing(taken("half", "export", ""), "no bucket"),
  call("2", "good", {}, { dueMethods: ["export"] }),
  tagged("good", "export"),
  call("2", "slow", {}, { dueMethods: ["export"] }),
  taken("slow", "export", "inProgress"),
  call("2", "same", {}, { dueMethods: ["snapshot"] }),
  tagged("same", "snapshot", "unchanged"),
  failing(call("2", "lost", {}, {}), "no access"),
];
const RUN = [
  ...ESSENTIAL,
  ...["idle", "half", "good", "slow", "same", "lost"].map(dispatched),
  taken("good", "export", "submitted"),
  failing(taken("good", "export", ""), "503", true),
  taken("same", "snapshot", "finished"),
];

it("gives the same report in any order and with any repeats, and never ends early", () => {
  const expected = {
    isComplete: true,
    ok: false,
    counts: {
      tables: 6,
      backedUp: 1,
      notDue: 1,
      unchanged: 1,
      inProgress: 1,
      failed: 2,
      unfinished: 0,
      wouldBackUp: 0,
    },
    failures: [
      { table: "p.d.half", method: "export", cause: "no bucket" },
      { table: "p.d.lost", cause: "no access" },
    ],
    losses: [],
    unfinished: [],
    brokenPolicies: [{ table: "p.d.idle", cause: "bad cron" }],
    notListed: [{ scope: "p.x", cause: "403" }],
    ignoredLists: ["tables_include_list"],
    warnings: [],
  };
  // A step can be repeated. The same entry is never read twice.
  const twice = [...RUN, ...RUN.filter((entry) => entry.global_app_log === "UNIFIED_LOG")];
  const property = fc.property(fc.shuffledSubarray(twice, { minLength: twice.length }), (entries) => {
    const tally = new RunTally();
    for (const entry of entries) {
      tally.add(eventOfLogEntry(entry));
      if (tally.report().isComplete) expect(tally.report()).toEqual(expected);
    }
    expect(tally.report()).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

it.each(ESSENTIAL.map((_, index) => index))("is not complete while entry %i is missing", (index) => {
  expect(reportOf(RUN.toSpliced(index, 1))).toMatchObject({ isComplete: false, ok: false });
});

it("waits for a table of which nothing has been heard, but not for one dispatched twice", () => {
  const entries = [listed("first", { dispatched: 2 }), ...due("a")];
  expect(reportOf(entries).isComplete).toBe(false);
  expect(reportOf([...entries, dispatched("a")])).toMatchObject({ ok: true, counts: { tables: 1 } });
});

it("counts a recorded backup whatever else was logged, and a submitted one never", () => {
  const entries = [listed("first", { dispatched: 1 }), ...due("a", "export"), taken("a", "export", "submitted")];
  expect(reportOf(entries)).toMatchObject({ ok: false, counts: { backedUp: 0, unfinished: 1 } });
  const more = [failing(taken("a", "export", ""), "gone"), tagged("a", "export")];
  expect(reportOf([...entries, ...more])).toMatchObject({ ok: true, counts: { backedUp: 1 } });
});

it("ends as a failure when the dispatcher fails for good", () => {
  expect(reportOf([failing(listed("first", {}), "no topic")])).toMatchObject({
    isComplete: true,
    ok: false,
    notListed: [{ cause: "no topic" }],
  });
});
