import { JobsApi, StorageApi } from "@bqbm/gcp";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { simulate } from "../src/simulation/simulate.ts";

const SLOW = { timeout: 180_000 };

describe("the fault simulation", () => {
  it.concurrent.for([
    ["the five services", ["duplicateDeliveries", "serverErrors", "forcedRuns", "prunes"]],
    ["one process", ["processAlone", "lostReplies", "losses"]],
  ])("finds the guarantees kept by %s", SLOW, async ([, faults], { expect }) => {
    const { violations, jobs } = await simulate(1, { faults, heartbeats: 3 });
    expect(violations).toEqual([]);
    expect(jobs).toBeGreaterThan(10);
  });
});

describe("the fault simulation goes red", () => {
  it("without the loss guard", SLOW, async () => {
    const { violations } = await simulate(1, {
      faults: ["losses", "processAlone"],
      heartbeats: 1,
      variables: { loss_keep_days: 0 },
    });
    expect(violations).toEqual(Array(3).fill(expect.stringMatching(/^7: the last good backup/)));
  });

  it("without job adoption", SLOW, async () => {
    const { start } = JobsApi.prototype;
    const started = new Set();
    const spy = vi.spyOn(JobsApi.prototype, "start").mockImplementation(function (job, configuration) {
      const id = started.has(job.id) ? `${job.id}_again${started.size}` : job.id;
      started.add(id);
      return start.call(this, { ...job, id }, configuration);
    });
    onTestFinished(() => spy.mockRestore());
    const { violations } = await simulate(1, { faults: ["duplicateDeliveries"], heartbeats: 2 });
    expect(violations).toContainEqual(expect.stringMatching(/^2: a second export/));
  });

  it("without the precondition on state", SLOW, async () => {
    const { writeJson } = StorageApi.prototype;
    const spy = vi
      .spyOn(StorageApi.prototype, "writeJson")
      .mockImplementation(async function (object, json, generation, metadata) {
        const present = object.path.startsWith("state/") ? ((await this.read(object))?.generation ?? "0") : generation;
        return writeJson.call(this, object, json, present, metadata);
      });
    onTestFinished(() => spy.mockRestore());
    const { violations } = await simulate(1, { faults: ["duplicateDeliveries"], heartbeats: 1 });
    expect(violations).toContainEqual(expect.stringMatching(/^3: the \w+ time of .* went back/));
  });
});
