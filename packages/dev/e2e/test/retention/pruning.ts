import { formatName } from "@bqbm/core";
import { planPrune, runPrune } from "@bqbm/recovery";
import { type Deployment, SNAPSHOTS } from "../../src/index.ts";
import { deployWithOrders, ORDERS } from "../deploy.ts";

export const prune = async (deployment: Deployment, options = {}) =>
  runPrune(deployment, await planPrune(deployment, options));

/** The table shop.sales.orders, backed up on each of some days. There is no grace period unless one is given. */
export async function withHistory(policy, days: number, retention_grace_days = 0) {
  const deployment = await deployWithOrders({ policy, variables: { retention_grace_days } });
  for (let day = 0; day < days; day++) await deployment.nextDay();
  return deployment;
}

export const idsOf = async (deployment: Deployment, table = ORDERS) =>
  (await deployment.backups(table)).map(({ id }) => id);

export const snapshotsOf = ({ emulator }: Deployment) => emulator.bigquery.listTables(SNAPSHOTS);

export const expiryOf = ({ emulator }: Deployment, { place }) =>
  emulator.bigquery.findTable(formatName(place.table)).expirationTime;
