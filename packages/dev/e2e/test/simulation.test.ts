import { JobsApi, StorageApi } from "@bqbm/gcp";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { simulate } from "../src/simulation/simulate.ts";

/** A seed does not fix the order in which services meet, so one may pass although a protection is missing. */
async function someViolation(pattern: RegExp, heartbeats: number) {
  for (const seed of [1, 2, 3, 4, 5]) {
    const { violations } = await simulate(seed, { faults: ["duplicateDeliveries"], heartbeats });
    const found = violations.find((violation) => pattern.test(violation));
    if (found) return found;
  }
  return undefined;
}

describe("the fault simulation", () => {
  it.concurrent.for([
    ["the five services", ["duplicateDeliveries", "serverErrors", "forcedRuns", "prunes"]],
    ["one process", ["processAlone", "lostReplies", "losses"]],
  ])("finds the guarantees kept by %s", async ([, faults], { expect }) => {
    const { violations, jobs } = await simulate(1, { faults, heartbeats: 3 });
    expect(violations).toEqual([]);
    expect(jobs).toBeGreaterThan(10);
  });
});

describe("the fault simulation goes red", () => {
  it("without the loss guard", async () => {
    const { violations } = await simulate(1, {
      faults: ["losses", "processAlone"],
      heartbeats: 1,
      variables: { loss_keep_days: 0 },
    });
    expect(violations).toEqual(Array(3).fill(expect.stringMatching(/^7: the last good backup/)));
  });

  it("without job adoption", async () => {
    const { start } = JobsApi.prototype;
    const started = new Set();
    const spy = vi.spyOn(JobsApi.prototype, "start").mockImplementation(function (job, configuration) {
      const id = started.has(job.id) ? `${job.id}_again${started.size}` : job.id;
      started.add(id);
      return start.call(this, { ...job, id }, configuration);
    });
    onTestFinished(() => spy.mockRestore());
    expect(await someViolation(/^2: a second export/, 2)).toBeDefined();
  });

  it("without the precondition on state", async () => {
    const { writeJson } = StorageApi.prototype;
    const spy = vi
      .spyOn(StorageApi.prototype, "writeJson")
      .mockImplementation(async function (object, json, generation, metadata) {
        const present = object.path.startsWith("state/") ? ((await this.read(object))?.generation ?? "0") : generation;
        return writeJson.call(this, object, json, present, metadata);
      });
    onTestFinished(() => spy.mockRestore());
    expect(await someViolation(/^3: the \w+ time of .* went back/, 1)).toBeDefined();
  });
});
