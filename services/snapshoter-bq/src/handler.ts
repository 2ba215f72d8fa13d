import { backupContext, createSnapshoter, serviceEngine } from "@bqbm/backup";
import { snapshoterBqMessageSchema } from "@bqbm/core";
import { type Handler, parseMessage, type Service, type ServiceContext } from "@bqbm/runtime";

export const snapshoterBq: Service = { name: "snapshoter-bq", component: "snapshoter_bq", createHandler };

function createHandler(service: ServiceContext): Handler {
  const backUp = createSnapshoter(backupContext(serviceEngine(service)));
  return async ({ data }, trace) => backUp(parseMessage(snapshoterBqMessageSchema, data), trace);
}
