import assert from "node:assert/strict";
import { serviceOf } from "@bqbm/cli/local/provision";
import { STAGES, type Stage } from "@bqbm/core";
import { Rig } from "../rig.ts";
import type { Figure, Scenario } from "../scenario.ts";

export const start: Scenario = {
  title: "From process start to listening, s",
  measure: (size) =>
    Rig.use({ stages: [] }, async (rig) => {
      const starts = size === "quick" ? 1 : 5;
      const figures: Figure[] = [];
      for (const stage of STAGES) {
        const seconds: number[] = [];
        while (seconds.length < starts) seconds.push(await timeStart(rig, stage));
        figures.push({
          key: `${stage}_start_s`,
          label: `${serviceOf(stage)}, median of ${starts}`,
          value: seconds.sort((a, b) => a - b)[Math.floor(starts / 2)] as number,
          target: { atMost: 0.5 },
        });
      }
      return figures;
    }),
};

async function timeStart(rig: Rig, stage: Stage): Promise<number> {
  const before = performance.now();
  await rig.restart(stage);
  const seconds = (performance.now() - before) / 1000;
  assert((await fetch(new URL("/health", rig.subscription(stage).endpoints[0]))).ok);
  await rig.restart(stage, 0);
  return seconds;
}
