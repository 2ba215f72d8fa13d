import { backupContext, createExporter, serviceEngine } from "@bqbm/backup";
import { snapshoterMessageSchema } from "@bqbm/core";
import { type Handler, parseMessage, type Service, type ServiceContext } from "@bqbm/runtime";

export const snapshoterGcs: Service = { name: "snapshoter-gcs", component: "snapshoter_gcs", createHandler };

function createHandler(service: ServiceContext): Handler {
  const backUp = createExporter(backupContext(serviceEngine(service)));
  return async ({ data }, trace) => backUp(parseMessage(snapshoterMessageSchema, data), trace);
}
