import { DAY_MS, formatName, parseScope } from "@bqbm/core";
import { acceptLosses, planAccept, planPrune, protectionStatus, runPrune } from "@bqbm/recovery";
import { type Deployment, startProcess } from "../../src/index.ts";

export const rows = (count: number) => Array.from({ length: count }, (_, id) => ({ id: String(id) }));

/** A run by the five services, or in one process. @returns The losses that it told of, as "kind scope". */
export async function runAfter(deployment: Deployment, days: number, isHere = false) {
  deployment.emulator.clock.advance(days * DAY_MS);
  const process = isHere ? startProcess(deployment) : undefined;
  const runId = process ? await process.ended.then(() => process.runId) : await deployment.run();
  const told = deployment.entries.filter((entry) => entry.global_run_id === runId && entry.loss_scope);
  return [...new Set(told.map((entry) => `${entry.loss_kind} ${entry.loss_scope}`))].sort();
}

/** With the settings as they are now. */
const current = async (deployment: Deployment) => ({ ...deployment, settings: await deployment.cloud.loadConfig() });

export const status = async (deployment: Deployment, scope?: string) =>
  protectionStatus(await current(deployment), { scope });

export const openLosses = async (deployment: Deployment, scope?: string) =>
  (await status(deployment, scope)).losses.map(({ kind, scope }) => `${kind} ${scope}`).sort();

export async function accept(deployment: Deployment, scope: string) {
  const context = await current(deployment);
  await acceptLosses(context, await planAccept(context, parseScope(scope)), "user:ops@example.com", "meant");
}

export const prune = async (deployment: Deployment) => runPrune(deployment, await planPrune(deployment));

/** The row count of each of a table's snapshots that is really there. */
export async function rowsKept(deployment: Deployment, table: string) {
  const { bigquery } = deployment.emulator;
  const names = (await deployment.backups(table)).flatMap(({ place }) => (place.table ? formatName(place.table) : []));
  return names.filter((name) => bigquery.findTable(name)).map((name) => bigquery.readRows(name).length);
}
