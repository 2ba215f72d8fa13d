import { HOUR_MS } from "@bqbm/core";
import type { TriggerOptions } from "../deployment.ts";
import { startProcess } from "../one-process.ts";
import { Dice } from "./dice.ts";
import { seenJobs } from "./evidence.ts";
import { FAULT_NAMES, type FaultName, inject } from "./faults.ts";
import { checkGuarantees } from "./guarantees.ts";
import { checkLosses, prepareLosses } from "./losses.ts";
import { awaitProcesses } from "./processes.ts";
import { Operator } from "./pruning.ts";
import { watchWrites } from "./watch.ts";
import { SCOPE, World } from "./world.ts";

const FAULTY_HEARTBEATS = 6;
/** Longer than any delay or job that a fault makes, and than any schedule's pause. */
const QUIET_GAP_MS = 9 * HOUR_MS;

export interface SimulationOptions {
  /** In place of the seed's own. */
  faults?: readonly FaultName[];
  /** How many heartbeats have faults. */
  heartbeats?: number;
  /** Terraform variables, over the world's own. */
  variables?: object;
  /** Sees the world before it is closed. */
  inspect?: (world: World) => void;
}

export interface Simulation {
  seed: number;
  faults: readonly FaultName[];
  violations: string[];
  /** Finished jobs that copied or exported rows. */
  jobs: number;
}

/** The first seeds try each fault alone; the others mix them. */
function faultsOf(seed: number): FaultName[] {
  const alone = FAULT_NAMES[seed - 1];
  if (alone) return [alone];
  const dice = new Dice(seed);
  const share = dice.pick("share", [0.15, 0.3, 0.5]);
  return FAULT_NAMES.filter((name) => dice.chance(name, share));
}

/** Drives the five services, runs in one process, or both, through heartbeats under faults, then through quiet ones, and checks the guarantees. */
export async function simulate(
  seed: number,
  { faults = faultsOf(seed), heartbeats = FAULTY_HEARTBEATS, inspect, variables }: SimulationOptions = {},
): Promise<Simulation> {
  const world = await World.create(variables);
  const { deployment } = world;
  const { emulator } = deployment;
  try {
    const watched = watchWrites(world);
    const operator = new Operator(world);
    const runIds: string[] = [];
    const isAlone = faults.includes("processAlone");
    if (isAlone) for (const subscription of emulator.pubsub.subscriptions()) subscription.pause();
    const runInPeace = async (): Promise<string[]> => {
      await deployment.settle();
      return isAlone
        ? awaitProcesses(world, [startProcess(deployment, { scope: SCOPE })])
        : [await deployment.run({ scope: SCOPE })];
    };
    const lose = faults.includes("losses") ? await prepareLosses(world, runInPeace) : undefined;
    const lossHeartbeat = new Dice(seed).pick("loss", [0, heartbeats - 1]);
    for (let heartbeat = 0; heartbeat < heartbeats; heartbeat++) {
      if (heartbeat === lossHeartbeat) lose?.();
      runIds.push(...(await faultyHeartbeat(world, operator, faults, [seed, heartbeat])));
    }
    world.mendPolicies();
    for (const gap of [QUIET_GAP_MS, QUIET_GAP_MS, 0]) {
      emulator.clock.advance(gap);
      runIds.push(...(await runInPeace()));
    }
    if (faults.includes("prunes")) await operator.finish();
    inspect?.(world);
    const jobs = seenJobs(emulator).filter(({ isFinished }) => isFinished).length;
    const violations = [
      ...watched,
      ...operator.violations,
      ...checkGuarantees(world, runIds, [...operator.pruned.values()]),
    ];
    return { seed, faults, violations: [...violations, ...(lose ? await checkLosses(world, runInPeace) : [])], jobs };
  } finally {
    await deployment.close();
  }
}

async function faultyHeartbeat(
  world: World,
  operator: Operator,
  faults: readonly FaultName[],
  seed: number[],
): Promise<string[]> {
  const { deployment } = world;
  const { clock, pubsub } = deployment.emulator;
  const dice = new Dice(seed);
  const active = faults.filter((name) => dice.chance(name, faults.length === 1 ? 0.85 : 0.6));
  const removers = active.map((name) => inject(name, world, new Dice([seed, name])));
  for (const table of world.tables) if (dice.chance(table, 0.5)) world.write(table);

  clock.advance(dice.pick("gap", [1, 1, 2, 3, 4]) * HOUR_MS);
  const triggers: TriggerOptions[] = [{ scope: SCOPE }];
  if (active.includes("overlappingSchedulers")) triggers.push({ scope: { projectIncludeList: ["shop", "depot"] } });
  if (active.includes("forcedRuns")) triggers.push({ scope: SCOPE, isForceRun: true });
  const isAlone = faults.includes("processAlone");
  const runIds = isAlone ? [] : triggers.map((trigger) => deployment.trigger(trigger));
  const here = [...(isAlone ? triggers : []), ...(active.includes("processBesideServices") ? [{ scope: SCOPE }] : [])];
  const processes = here.map((trigger) => startProcess(deployment, trigger));
  const pruning = active.includes("prunes") && operator.work(new Dice([seed, "prunes"]));
  // Only the first redeliveries: the others meet the next heartbeat.
  await pubsub.drain(dice.pick("patience", [0, 60_000, 600_000]));
  runIds.push(...(await awaitProcesses(world, processes, dice)));
  await pruning;
  await deployment.settle(0);
  for (const remove of removers) remove?.();
  return runIds;
}
