import { checkSeesAll, rowPoliciesOf } from "@bqbm/gcp";
import type { Step } from "../engine.ts";
import type { Messages } from "../queue.ts";
import { handleBackupMessage } from "../take/handle.ts";
import type { BackupContext, BackupMethod } from "../take/method.ts";
import { followExport } from "./follow.ts";
import { followPartitions } from "./partitions/follow.ts";
import { exportPlanner } from "./plan.ts";

/** Starts exports, and takes incremental ones on from partition to partition. */
export function createExporter(context: BackupContext): Step<Messages["snapshoter_gcs"]> {
  const method: BackupMethod = {
    name: "export",
    plan: exportPlanner(context),
    checkCaller: async ({ request: { table }, plan }) =>
      checkSeesAll(context, table, plan, await rowPoliciesOf(context, table)),
    follow: (staged, job) => (job.configuration?.copy ? followPartitions : followExport)(context, staged, job),
    renew: async ({ last, stored }) => {
      const gone = await stored.exportDamage(last);
      return gone ? { gone } : {};
    },
  };
  return (message, trace) => handleBackupMessage(context, method, message, trace);
}
