import { type DatasetRef, digest, formatName, type TableRef } from "@bqbm/core";
import type { RepositoryContext } from "@bqbm/repository";
import type { AuditContext } from "../audit-context.ts";

/** Old backups are checked a share at a time, so that each has its turn in this many rounds. */
const ROUNDS_PER_ROTATION = 7;

/** One day's upkeep. */
export interface UpkeepRound {
  number: number;
  /** When its first try began. */
  startedAt: number;
  /** When the last finished round began, or 0. What came after that is new. */
  since: number;
}

export type UpkeepContext = RepositoryContext & AuditContext & Occasion;

interface Occasion {
  round: UpkeepRound;
  signal: AbortSignal;
  /** While this process is still at a run, resolves at its end. */
  runUnderWay?(): Promise<unknown> | undefined;
}

export interface TaskResult {
  /** What was done, as the report's keys. */
  counts: Record<string, number>;
  /** The same in a few words, such as "pruned 3 backups". Empty when there is nothing to say. */
  summary: string;
  /** Any of these makes the upkeep fail. */
  problems: string[];
  notes?: string[];
}

/** A task can be repeated and cut off at any point. It stops soon after the signal, and may throw. */
export interface UpkeepTask {
  name: string;
  run(context: UpkeepContext): Promise<TaskResult>;
}

export const hasTurn = (ref: DatasetRef | TableRef, { number }: UpkeepRound): boolean =>
  (Number.parseInt(digest(formatName(ref), 6), 16) + number) % ROUNDS_PER_ROTATION === 0;

/** "pruned 3 backups", or nothing for none. */
export const didCount = (verb: string, count: number, noun: string): string =>
  count === 0 ? "" : `${verb} ${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
