import type { JobRef } from "../backup/record.ts";
import type { Method } from "../policy/policy.ts";
import { RUN_OUTCOMES, type RunOutcome } from "./report.ts";

/** What has been heard of one table and method. Facts are only added, so their order does not matter. */
export interface MethodProgress {
  outcomes: Set<string>;
  failure?: string;
  job?: JobRef;
}

export interface TableProgress {
  trackingId: string;
  /** The configurator has answered, so `methods` holds all that are due. */
  isConfigured: boolean;
  methods: Partial<Record<Method, MethodProgress>>;
  failure?: string;
  policyError?: string;
  /** An error after which Pub/Sub delivers again. */
  retried?: string;
}

export const methodsIn = (table: TableProgress): [Method, MethodProgress][] =>
  Object.entries(table.methods) as [Method, MethodProgress][];

export function methodStatus({ outcomes, failure }: MethodProgress): RunOutcome {
  if (outcomes.has("recorded")) return "backedUp";
  if (outcomes.has("unchanged")) return "unchanged";
  if (failure !== undefined) return "failed";
  if (outcomes.has("dryRun")) return "wouldBackUp";
  const isOwn = outcomes.has("submitted") || outcomes.has("finished");
  // A second delivery finds the backup recorded, by this run or by one that overlaps it.
  if (outcomes.has("covered")) return isOwn ? "backedUp" : "notDue";
  return outcomes.has("inProgress") && !isOwn ? "inProgress" : "unfinished";
}

export function tableStatus(table: TableProgress): RunOutcome {
  if (!table.isConfigured) return table.failure === undefined ? "unfinished" : "failed";
  const statuses = Object.values(table.methods).map(methodStatus);
  return RUN_OUTCOMES.find((status) => statuses.includes(status)) ?? "notDue";
}
