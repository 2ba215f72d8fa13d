import { parseTable } from "@bqbm/core";
import { onTestFinished } from "vitest";
import { Deployment, type DeploymentOptions } from "../src/index.ts";

/** A deployment that is closed when the test ends. */
export async function deploy(options?: DeploymentOptions) {
  const deployment = await Deployment.start(options);
  onTestFinished(() => deployment.close());
  return deployment;
}

export const ORDERS = "shop.sales.orders";

export const PLAIN = {
  schema: {
    fields: [
      { name: "id", type: "INTEGER" },
      { name: "note", type: "STRING" },
    ],
  },
};

export const ROWS = [
  { id: "1", note: "first" },
  { id: "9223372036854775807", note: "zweite, größte" },
];

/** As `deploy`, with the table shop.sales.orders in it. */
export async function deployWithOrders(options?: DeploymentOptions) {
  const deployment = await deploy(options);
  deployment.emulator.bigquery.createTable(ORDERS, PLAIN, ROWS);
  return deployment;
}

const locationOf = (deployment: Deployment, kind: "state" | "policy", table = ORDERS) =>
  (kind === "state" ? deployment.repository.states : deployment.repository.policies).location(parseTable(table));

export function storedText(deployment: Deployment, kind: "state" | "policy", table = ORDERS) {
  const { bucket, path } = locationOf(deployment, kind, table);
  return deployment.emulator.storage.getObject(bucket, path).data.toString();
}

export const storedJson = (...file: Parameters<typeof storedText>) => JSON.parse(storedText(...file));

export function writeState(deployment: Deployment, content: string, table = ORDERS) {
  const { bucket, path } = locationOf(deployment, "state", table);
  deployment.emulator.storage.writeObject(bucket, path, content);
}

export const stagedNames = (deployment: Deployment) =>
  deployment.emulator.storage.listObjects(deployment.config.buckets.flags).map(({ name }) => name);
