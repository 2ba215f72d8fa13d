import { formatName, messageOf, snapshoterBqMessageSchema } from "@bqbm/core";
import { type BackupMethod, handleBackupMessage, Store } from "@bqbm/repository";
import { type Handler, parseMessage, type Service, type ServiceContext } from "@bqbm/runtime";
import { snapshotFollower } from "./follow.ts";
import { keepLastSnapshot, snapshotRenewer } from "./keep.ts";
import { snapshotPlanner } from "./plan.ts";

export const snapshoterBq: Service = { name: "snapshoter-bq", component: "3", createHandler };

/** Errors after which the last snapshot needs no longer life: the table is gone, or its new snapshot is on its way. */
const HARMLESS_REASONS = new Set(["tableDeleted", "busy", "stillRunning"]);

function createHandler(context: ServiceContext): Handler {
  const backups = { ...context, store: new Store(context.cloud, context.config, context.now) };
  const method: BackupMethod = {
    name: "snapshot",
    plan: snapshotPlanner(context),
    follow: snapshotFollower(context),
    renew: snapshotRenewer(context),
  };

  return async ({ data }, trace) => {
    const message = parseMessage(snapshoterBqMessageSchema, data);
    if (message.kind === "keep") {
      await keepLastSnapshot(context, message);
      return { outcome: "kept", table: formatName(message.table) };
    }
    try {
      return await handleBackupMessage(backups, method, message, trace);
    } catch (error) {
      const isDue = message.kind === "backup" && !message.isDryRun && !message.isForceRun;
      if (isDue && !HARMLESS_REASONS.has((error as { reason?: string }).reason ?? "")) {
        await keepLastSnapshot(context, { table: message.table, state: message.state.value }).catch((cause: unknown) =>
          trace.warn(`The last snapshot could not be kept from expiring. ${messageOf(cause)}`),
        );
      }
      throw error;
    }
  };
}
