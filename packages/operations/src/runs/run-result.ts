import type { RunCounts, RunReport } from "@bqbm/core";
import type { LastUpkeep, UpkeepReport } from "@bqbm/recovery";

export interface RunProgress {
  runId: string;
  isListed: boolean;
  /** More log entries wait to be read, so the run is further than the counts say. */
  isBehind: boolean;
  counts: RunCounts;
}

export interface FollowOptions {
  onProgress?: (progress: RunProgress) => void;
  /** Stops following. The run goes on. */
  signal?: AbortSignal;
  /** Gives up after this long without a new log entry. Pub/Sub may hold a message back for ten minutes. */
  silenceMs: number;
  /** Only reads: it does not ask the snapshoter after exports. */
  isPassive?: boolean;
}

export interface RunResult extends RunReport {
  /** Null if the dispatcher was never heard from. */
  runId: string | null;
  /** After `silent` and `interrupted` the run may go on. After `abandoned`, its one process has stopped or died. */
  ending: "complete" | "silent" | "interrupted" | "abandoned";
  /** Of a run in one process, unless it is dry or of named tables. */
  upkeep?: UpkeepReport;
  /** Of a run through the services, whose upkeep is a job of its own. */
  lastUpkeep?: LastUpkeep;
}
