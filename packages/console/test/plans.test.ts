import { HOUR_MS } from "@bqbm/core";
import { expect, test } from "vitest";
import type { Done } from "../src/api.ts";
import { type Offer, Plans } from "../src/server/plans.ts";

const offer = (carryOut: Offer["carryOut"]): Offer => ({ verb: "erase", question: "Erase?", carryOut });

function showMany(plans: Plans): void {
  for (let count = 0; count < 100; count++) plans.show(offer(async () => ({})));
}

test("newer plans do not push out one that is being carried out", async () => {
  const plans = new Plans(() => 0);
  let finish = (_: Done): void => {};
  const { id } = plans.show(
    offer(
      () =>
        new Promise((resolve) => {
          finish = resolve;
        }),
    ),
  );
  const started = plans.confirm(id);
  showMany(plans);
  expect(plans.view(id).isWorking).toBe(true);
  expect(plans.confirm(id)).toBe(started);
  finish({ lines: ["Erased."] });
  await started;
  expect(plans.view(id)).toMatchObject({ isWorking: false, done: { lines: ["Erased."] } });
});

test("a plan that ran, or failed halfway, is never said to have changed nothing", async () => {
  let now = 0;
  const plans = new Plans(() => now);
  const done = plans.show(offer(async () => ({})));
  const failed = plans.show(offer(() => Promise.reject(new Error("Halfway"))));
  await plans.confirm(done.id);
  await expect(plans.confirm(failed.id)).rejects.toThrow("Halfway");
  now += HOUR_MS;
  expect(() => plans.confirm(failed.id)).toThrow("was not tried again");
  showMany(plans);
  expect(() => plans.confirm(done.id)).toThrow("If you said yes");
});
