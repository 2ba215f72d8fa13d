import { parseResource, parseTable } from "@bqbm/core";
import {
  planBisect,
  planDiff,
  planRowRestore,
  planUndo,
  runBisect,
  runDiff,
  runRestore,
  storeRestore,
} from "@bqbm/recovery";
import { ORDERS } from "../deploy.ts";
import { contextOf } from "../restore/restoring.ts";

export const columns = (types: Record<string, string>) => Object.entries(types).map(([name, type]) => ({ name, type }));

export async function diff(deployment, { table = ORDERS, ...request } = {}) {
  const context = contextOf(deployment);
  return runDiff(context, await planDiff(context, { table: parseTable(table), ...request }));
}

export async function bisect(deployment, good: string, request = {}) {
  const context = contextOf(deployment);
  return runBisect(context, await planBisect(context, { table: parseTable(ORDERS), good, ...request }));
}

export function planRows(
  deployment,
  where: string,
  { table = ORDERS, to, backup, ...request }: Record<string, unknown> = {},
) {
  const selections = [{ source: parseTable(table), backup, to: to && parseResource(to) }];
  return planRowRestore(contextOf(deployment), { selections, where, ...request });
}

export async function carryOut(deployment, plan) {
  const context = contextOf(deployment);
  const status = await runRestore(context, await storeRestore(context, plan));
  return { id: status.id, planned: plan.tables[0], outcome: status.tables[0] };
}

export const restoreRows = async (deployment, where: string, request?) =>
  carryOut(deployment, await planRows(deployment, where, request));

export const undo = async (deployment, id: string) => carryOut(deployment, await planUndo(contextOf(deployment), id));
