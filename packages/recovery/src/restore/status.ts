import { isoTime } from "@bqbm/core";
import type { OnNewer } from "@bqbm/repository";
import pMap from "p-map";
import type { RestoreContext } from "./context.ts";
import { type DefinitionOutcome, Journal, type Outcome, type RestoreHead, type Skipped } from "./journal.ts";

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
  /** The host project. */
  project: string;
  createdAt: string;
  /** The accounts that its jobs ran as. */
  by: string[];
  startedOn?: string;
  reason?: string;
  undoes?: string;
  updatedAt: string;
  /** The tables that have ended. */
  tables: Outcome[];
  /** Datasets, views, routines and access lists, which the counts above leave out. */
  definitions: RestoreCounts & { outcomes: DefinitionOutcome[] };
  /** What the plan left out, which `total` does not count. */
  skipped: Skipped[];
}

/** What became of a line, in a word. An undo that has dropped or revoked something has not restored it. */
export function outcomeWord(outcome: Outcome | DefinitionOutcome): string {
  if (outcome.state !== "restored") return outcome.state;
  if ("kind" in outcome ? outcome.action === "drop" : outcome.isDropped) return "dropped";
  return "kind" in outcome && outcome.action === "revoke" ? "revoked" : "restored";
}

/** What the lines that are counted as `restored` are called. */
export const doneWord = ({ undoes }: { undoes?: string }): string => (undoes ? "undone" : "restored");

export function statusOf(
  { cloud }: RestoreContext,
  head: RestoreHead,
  outcomes: Map<number, Outcome>,
  skipped: Skipped[],
  definitionOutcomes: Map<number, DefinitionOutcome>,
): RestoreStatus {
  const { id, createdAt, total, startedOn, reason, undoes } = head;
  const tables = [...outcomes.values()].sort((a, b) => a.index - b.index);
  const restored = tables.filter(({ state }) => state === "restored").length;
  const failed = tables.length - restored;
  const definitions = definitionCounts(head, definitionOutcomes);
  const ended = [...tables, ...definitions.outcomes];
  const isWrong = failed + definitions.failed > 0 || tables.some(({ doubledRows }) => doubledRows);
  const state = ended.length < total + definitions.total ? "unfinished" : isWrong ? "failed" : "succeeded";
  const updatedAt = isoTime(ended.reduce((latest, { at }) => Math.max(latest, Date.parse(at)), Date.parse(createdAt)));
  const by = [...new Set(ended.flatMap((line) => line.by ?? []))];
  const { project } = cloud.connection;
  return {
    id,
    state,
    project,
    createdAt,
    updatedAt,
    by,
    startedOn,
    reason,
    undoes,
    total,
    restored,
    failed,
    tables,
    definitions,
    skipped,
  };
}

function definitionCounts(head: RestoreHead, ended: Map<number, DefinitionOutcome>): RestoreStatus["definitions"] {
  const outcomes = [...ended.values()].sort((a, b) => a.index - b.index);
  const restored = outcomes.filter(({ state }) => state === "restored").length;
  return { total: head.definitionCount, restored, failed: outcomes.length - restored, outcomes };
}

/** @throws Refusal when there is no such restore. */
export async function restoreStatus(context: RestoreContext, id: string): Promise<RestoreStatus> {
  return readStatus(context, await new Journal(context, id).head());
}

export async function readStatus(context: RestoreContext, head: RestoreHead): Promise<RestoreStatus> {
  const journal = new Journal(context, head.id);
  return statusOf(
    context,
    head,
    await journal.outcomes(),
    await journal.skipped(head),
    await journal.definitionOutcomes(head),
  );
}

/** The latest restores, newest first. */
export async function listRestores(context: RestoreContext, onNewer?: OnNewer, limit = 20): Promise<RestoreStatus[]> {
  const heads = (await Journal.heads(context, onNewer))
    .sort((a, b) => b.createdAt.localeCompare(a.createdAt))
    .slice(0, limit);
  return pMap(heads, (head) => readStatus(context, head), {
    concurrency: 4,
  });
}
