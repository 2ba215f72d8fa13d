import { parseResource, parseScope, SCRATCH_PREFIX } from "@bqbm/core";
import { planRestore, type RestoreRequest, runRestore, storeRestore } from "@bqbm/recovery";
import type { Deployment } from "../../src/index.ts";

export type Options = Partial<RestoreRequest> & { to?: string; backup?: string };

export const contextOf = ({ cloud, now }: Deployment) => ({
  cloud,
  now,
  pace: { perMethod: 10_000, newTables: 10_000 },
});

export function plan(deployment: Deployment, source: string, { to, backup, ...request }: Options = {}) {
  const selection = { source: parseScope(source), to: to ? parseResource(to) : undefined, backup };
  return planRestore(contextOf(deployment), { selections: [selection], ...request });
}

/** Plans and runs. `planned` and `outcome` are those of the first table. */
export async function restore(deployment: Deployment, source: string, options?: Options) {
  const context = contextOf(deployment);
  const whole = await plan(deployment, source, options);
  const status = await runRestore(context, await storeRestore(context, whole));
  return { plan: whole, status, planned: whole.tables[0], outcome: status.tables[0] };
}

export const sorted = (rows: object[]) => rows.map((row) => JSON.stringify(row)).sort();

export const scratchTables = ({ emulator }: Deployment, dataset = "shop.sales") =>
  emulator.bigquery.listTables(dataset).filter((name) => name.includes(SCRATCH_PREFIX));

/** The jobs that restores have started. */
export const restoreJobs = ({ emulator }: Deployment) =>
  emulator.bigquery.listJobs().filter(({ configuration }) => configuration.labels?.app === "bqbm_recovery");
