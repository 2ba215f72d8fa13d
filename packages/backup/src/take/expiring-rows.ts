import { type BackupPlan, type BackupRequest, expiringRows, isPermanent } from "@bqbm/core";
import { listPartitions } from "@bqbm/gcp";
import { withPatience } from "../engine.ts";
import type { BackupContext } from "./method.ts";

/**
 * Notes which rows of a table are bound to leave by partition expiry, so that their going is later no loss. If that
 * cannot be found out, the backup goes on, and it is one.
 */
export async function withExpiringRows(
  context: BackupContext,
  { table }: BackupRequest,
  plan: BackupPlan,
): Promise<BackupPlan> {
  const { contents, project, location } = plan;
  const lifeMs = Number(contents.definition.timePartitioning?.expirationMs);
  if (!(lifeMs > 0) || !contents.sourceLife || contents.rows === "0") return plan;
  const where = { project, location, labels: { app: context.settings.applicationName } };
  const partitions = await withPatience(context, (signal) =>
    listPartitions(context.cloud.bigquery, table, where, { signal }).catch((error: unknown) => {
      if (!isPermanent(error) && !signal.aborted) throw error;
      return [];
    }),
  );
  return {
    ...plan,
    contents: { ...contents, sourceLife: { ...contents.sourceLife, expiringRows: expiringRows(partitions, lifeMs) } },
  };
}
