import { startEmulator } from "@bqbm/emulator";
import { findVariables, variablesIn } from "@bqbm/operations/config/stored";
import { diagnose } from "@bqbm/operations/doctor/diagnose";
import { executeInit } from "@bqbm/operations/init/execute";
import { planInit } from "@bqbm/operations/init/plan";
import { parseNamedScope } from "@bqbm/operations/init/scopes";
import { prepareRunHere, runHere } from "@bqbm/operations/runs/run-here";
import { openSession, withCloud } from "@bqbm/operations/session";
import { onTestFinished } from "vitest";
import { ORDERS, PLAIN, ROWS } from "../deploy.ts";

export const HOST = "my-backups";

/** An emulator with nothing set up, and the table shop.sales.orders. */
export async function bareCloud() {
  const emulator = await startEmulator({ hostProject: HOST });
  const addTable = (name: string, dataset = {}, definition = PLAIN, rows = ROWS) => {
    const parent = name.replace(/\.[^.]*$/, "");
    if (!emulator.bigquery.hasDataset(parent)) emulator.bigquery.createDataset(parent, dataset);
    emulator.bigquery.createTable(name, definition, rows);
  };
  addTable(ORDERS);
  onTestFinished(() => emulator.close());
  const command = (use) => withCloud({ emulator: emulator.address }, use);
  const inSession = (use) => command(async (session) => use(await openSession(session)));
  const planIn = (session, names: string[]) => planInit(session, { scopes: names.map(parseNamedScope) });
  return {
    emulator,
    addTable,
    command,
    inSession,
    plan: (...names: string[]) => command((session) => planIn(session, names)),
    init: (...names: string[]) =>
      command(async (session) => {
        const plan = await planIn(session, names);
        if (!plan.isBlocked) await executeInit(session.cloud, plan);
        return plan;
      }),
    run: () => inSession((session) => runHere(session, prepareRunHere(session, {}), { silenceMs: 30_000 })),
    doctor: () => inSession(diagnose),
    variables: () => command(async ({ cloud }) => variablesIn(await findVariables(cloud))),
  };
}
