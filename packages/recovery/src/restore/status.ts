import { isoTime } from "@bqbm/core";
import type { OnNewer } from "@bqbm/repository";
import pMap from "p-map";
import type { RestoreContext } from "./context.ts";
import { Journal, type Outcome, type RestoreHead } from "./journal.ts";

export interface RestoreCounts {
  total: number;
  restored: number;
  /** Refused ones included. */
  failed: number;
}

export interface RestoreStatus extends RestoreCounts {
  id: string;
  /** `unfinished` is running or interrupted: `updatedAt` hints which, and resuming is safe either way. */
  state: "unfinished" | "succeeded" | "failed";
  createdAt: string;
  updatedAt: string;
  /** The tables that have ended. */
  tables: Outcome[];
}

export function statusOf({ id, createdAt, total }: RestoreHead, outcomes: Map<number, Outcome>): RestoreStatus {
  const tables = [...outcomes.values()].sort((a, b) => a.index - b.index);
  const restored = tables.filter(({ state }) => state === "restored").length;
  const failed = tables.length - restored;
  const state = tables.length < total ? "unfinished" : failed > 0 ? "failed" : "succeeded";
  const updatedAt = isoTime(tables.reduce((latest, { at }) => Math.max(latest, Date.parse(at)), Date.parse(createdAt)));
  return { id, state, createdAt, updatedAt, total, restored, failed, tables };
}

/** @throws Refusal when there is no such restore. */
export async function restoreStatus(context: RestoreContext, id: string): Promise<RestoreStatus> {
  const journal = new Journal(context, id);
  return statusOf(await journal.head(), await journal.outcomes());
}

/** The latest restores, newest first. */
export async function listRestores(context: RestoreContext, onNewer?: OnNewer, limit = 20): Promise<RestoreStatus[]> {
  const heads = (await Journal.heads(context, onNewer))
    .sort((a, b) => b.createdAt.localeCompare(a.createdAt))
    .slice(0, limit);
  return pMap(heads, async (head) => statusOf(head, await new Journal(context, head.id).outcomes()), {
    concurrency: 4,
  });
}
