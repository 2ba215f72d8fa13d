import { writeFileSync } from "node:fs";
import { Command } from "commander";
import pMap from "p-map";
import { seenJobs } from "./evidence.ts";
import { simulate } from "./simulate.ts";
import type { World } from "./world.ts";

const options = new Command("npm run simulate --")
  .description("Check the guarantees under seeded faults.")
  .option("--seeds <count>", "run this many seeds", Number, 200)
  .option("--from <seed>", "start at this seed", Number, 1)
  .option("--at-once <count>", "seeds to run at the same time", Number, 3)
  .option("--trace <prefix>", "write each failing seed's log entries and jobs to <prefix><seed>.json")
  .parse()
  .opts<{ seeds: number; from: number; atOnce: number; trace?: string }>();

const seeds = Array.from({ length: options.seeds }, (_, index) => options.from + index);
const results = await pMap(
  seeds,
  async (seed) => {
    let trace = "";
    const keepTrace = ({ deployment }: World): void => {
      trace = JSON.stringify({ entries: deployment.entries, jobs: seenJobs(deployment.emulator) }, null, 1);
    };
    const { faults, violations, jobs } = await simulate(seed, { inspect: options.trace ? keepTrace : undefined });
    console.log(`seed ${seed}: ${violations.length > 0 ? "FAILED" : "ok"}, ${jobs} jobs, under ${faults.join(", ")}`);
    if (violations.length === 0) return true;
    for (const violation of violations) console.log(`  guarantee ${violation}`);
    console.log(`  Replay: npm run simulate -- --from ${seed} --seeds 1 --trace trace-`);
    if (options.trace) writeFileSync(`${options.trace}${seed}.json`, trace);
    return false;
  },
  { concurrency: options.atOnce },
);
const passed = results.filter(Boolean).length;
console.log(`${passed} passed, ${results.length - passed} failed`);
process.exitCode = passed === results.length && passed > 0 ? 0 : 1;
