import { snapshoterMessageSchema } from "@bqbm/core";
import { type BackupMethod, handleBackupMessage, Store } from "@bqbm/repository";
import { type Handler, parseMessage, type Service, type ServiceContext } from "@bqbm/runtime";
import { damageOf, followExport } from "./follow.ts";
import { followPartitions } from "./partitions/follow.ts";
import { exportPlanner } from "./plan.ts";

export const snapshoterGcs: Service = { name: "snapshoter-gcs", component: "-3", createHandler };

function createHandler(service: ServiceContext): Handler {
  const context = { ...service, store: new Store(service.cloud, service.config, service.now) };
  const method: BackupMethod = {
    name: "export",
    plan: exportPlanner(service),
    follow: (staged, job) => (job.configuration?.copy ? followPartitions : followExport)(context, staged, job),
    renew: async (last) => ((await damageOf(context, last)) ? undefined : {}),
  };
  return ({ data }, trace) => handleBackupMessage(context, method, parseMessage(snapshoterMessageSchema, data), trace);
}
