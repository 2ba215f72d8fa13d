import { Command } from "commander";
import { RestoreSimulation, type SeedResult } from "./simulate.ts";

const options = new Command("npm run simulate:restores --")
  .description("Check restores and uploads under seeded writers, kills and lost replies.")
  .option("--seeds <count>", "run this many seeds", Number, 200)
  .option("--from <seed>", "start at this seed", Number, 1)
  .option("--every-call", "run each seed once for each of its calls, and kill it there")
  .parse()
  .opts<{ seeds: number; from: number; everyCall?: boolean }>();

const simulation = await RestoreSimulation.start();
const results: SeedResult[] = [];

async function run(seed: number, kills?: number[]): Promise<SeedResult> {
  const result = await simulation.run(seed, kills && { kills });
  const { scenario, violations, killed } = result;
  console.log(
    `seed ${seed}: ${violations.length > 0 ? "FAILED" : "ok"}, killed ${killed} times, ${JSON.stringify(scenario)}`,
  );
  for (const violation of violations) console.log(`  ${violation}`);
  results.push(result);
  return result;
}

for (let seed = options.from; seed < options.from + options.seeds; seed++) {
  if (!options.everyCall) await run(seed);
  else for (let call = 1; (await run(seed, [call])).killed > 0; call++);
}
await simulation.close();
const failed = results.filter(({ violations }) => violations.length > 0).length;
console.log(`${results.length - failed} passed, ${failed} failed`);
process.exitCode = failed === 0 && results.length > 0 ? 0 : 1;
