import { JobsApi } from "@bqbm/gcp";
import { RowGuards, SafetySnapshots } from "@bqbm/table-writer";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { RestoreSimulation } from "../../src/restore-simulation/simulate.ts";

let simulation: RestoreSimulation;
beforeAll(async () => {
  simulation = await RestoreSimulation.start();
}, 60_000);
afterAll(() => simulation.close());
afterEach(() => vi.restoreAllMocks());

const CALM = {
  source: "snapshot",
  isGuarded: false,
  writers: 0,
  lostReplies: 0,
  kills: [],
  failsCopy: false,
  prunes: false,
};

test.each([1, 122, 160, 190])("restores and uploads lose nothing under seed %i", async (seed) => {
  const { violations } = await simulation.run(seed);
  expect(violations, `Replay: npm run simulate:restores -- --from ${seed} --seeds 1`).toEqual([]);
});

const without = (object, method) => () => vi.spyOn(object.prototype, method).mockResolvedValue(undefined);

function withoutAdoption() {
  const { start } = JobsApi.prototype;
  vi.spyOn(JobsApi.prototype, "start").mockImplementation(async function (job, configuration) {
    // As if the reply had been lost, and the job sent again under a new id.
    if (job.id.includes("publish")) await start.call(this, { ...job, id: `${job.id}_lost` }, configuration);
    return start.call(this, job, configuration);
  });
}

test.each([
  [
    "the look at history after a copy",
    without(SafetySnapshots, "saveReplaced"),
    { write: "overwrite", writers: 0.5 },
    /^lost/,
  ],
  ["the look at history after a drop", without(SafetySnapshots, "saveDropped"), { write: "swap", writers: 1 }, /^lost/],
  ["saving a dropped table", without(SafetySnapshots, "savePast"), { write: "dropped" }, /^lost/],
  ["the safety snapshot", without(SafetySnapshots, "savePresent"), { write: "swap" }, /^lost/],
  [
    "guards before rows",
    without(RowGuards, "add"),
    { source: "export", write: "overwrite", isGuarded: true },
    /^guard/,
  ],
  ["job adoption", withoutAdoption, { write: "append" }, /^once/],
])("the simulation goes red without %s", async (_, takeOut, scenario, violation) => {
  takeOut();
  expect((await simulation.run(1, { ...CALM, ...scenario })).violations).toContainEqual(
    expect.stringMatching(violation),
  );
});
