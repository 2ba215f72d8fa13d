import { setTimeout as sleep } from "node:timers/promises";
import { HOUR_MS } from "@bqbm/core";
import type { RunningProcess } from "../one-process.ts";
import type { Dice } from "./dice.ts";
import type { World } from "./world.ts";

/** Any job that no fault has slowed has ended by then. */
const LONG_JOB_MS = 400;

/**
 * Waits for runs in processes of their own. While one waits for a long export, either hours pass or it is killed.
 * @param dice Without them, none is killed.
 * @returns The ids of those that were not killed.
 */
export async function awaitProcesses(
  { deployment }: World,
  processes: RunningProcess[],
  dice?: Dice,
): Promise<string[]> {
  const { bigquery, clock } = deployment.emulator;
  const ended = Promise.all(processes.map((each) => each.ended));
  while (!(await Promise.race([ended, sleep(100, false)]))) {
    if (!bigquery.listJobs().some(({ state, createdAt }) => state !== "DONE" && clock.now() - createdAt > LONG_JOB_MS))
      continue;
    if (dice?.chance("gives up", 0.3)) dice.pick("process", processes).kill();
    else clock.advance(2 * HOUR_MS);
  }
  const reports = await ended;
  return processes.filter((_, index) => reports[index]).map(({ runId }) => runId);
}
