import { formatName, messageOf } from "@bqbm/core";
import pLimit, { type LimitFunction } from "p-limit";
import type { Step } from "../engine.ts";
import type { Messages } from "../queue.ts";
import { handleBackupMessage } from "../take/handle.ts";
import type { BackupContext, BackupMethod } from "../take/method.ts";
import { snapshotFollower } from "./follow.ts";
import { keepLastSnapshot, moveExpiry } from "./keep.ts";
import { snapshotPlanner } from "./plan.ts";
import { snapshotRenewal } from "./renew.ts";

/** BigQuery's limit. */
const JOBS_PER_PROJECT = 100;
/** Errors after which the last snapshot needs no longer life: the table is gone, or its new snapshot is on its way. */
const HARMLESS_REASONS = new Set(["tableDeleted", "busy", "stillRunning", "stopped"]);

/** Takes snapshots, and waits for them. */
export function createSnapshoter(context: BackupContext): Step<Messages["snapshoter_bq"]> {
  const limits = new Map<string, LimitFunction>();
  const method: BackupMethod = {
    name: "snapshot",
    plan: snapshotPlanner(context),
    whenRoom: (project, work) => {
      const limit = limits.get(project) ?? pLimit(JOBS_PER_PROJECT);
      limits.set(project, limit);
      return limit(work);
    },
    follow: snapshotFollower(context),
    ...snapshotRenewal(context),
  };

  return async (message, trace) => {
    if (message.kind === "keep") {
      await keepLastSnapshot(context, message);
      return { outcome: "kept", table: formatName(message.table) };
    }
    if (message.kind === "expiry") {
      trace.identify({ runId: message.runId ?? "" }, message);
      await moveExpiry(context, message);
      return { outcome: "kept", table: formatName(message.backup.source), expiresAt: message.to };
    }
    try {
      return await handleBackupMessage(context, method, message, trace);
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
