import { type CompiledScope, MINUTE_MS, type ScheduledScope, type Trace, type Trigger } from "@bqbm/core";
import { type BigQueryRest, PacedBigQueryRest, type WhenRoom } from "@bqbm/gcp";
import type { DatasetLosses, DatasetReader } from "@bqbm/repository";
import PQueue from "p-queue";
import type { Engine } from "../engine.ts";
import { perRun } from "../per-run.ts";

/** IAM allows one user 1,500. Up to 384 more may have been let through the minute before, and still wait to be sent. */
const GRANT_READS_PER_MINUTE = 1100;

/** What holds the captures of one process to BigQuery's and IAM's rate limits. */
export interface SharedPace {
  rest: BigQueryRest;
  whenIamHasRoom: WhenRoom;
}

/** What a step of the dispatcher lends its captures. */
export interface CaptureContext extends SharedPace {
  run: { id: string; trigger: Trigger; scope: CompiledScope };
  trace: Trace;
  scheduled: ScheduledScope;
  readLosses: DatasetReader<DatasetLosses>;
  foldersOf(project: string): Promise<string[]>;
  hasTime(): boolean;
}

export function sharedPace({ cloud, stopping }: Engine): (runId: string) => Promise<SharedPace> {
  const rest = cloud.bigquery instanceof PacedBigQueryRest ? cloud.bigquery : new PacedBigQueryRest(cloud.connection);
  const runs = perRun<SharedPace>();
  return (runId) =>
    runs(runId, "", async () => {
      const queue = new PQueue({ interval: MINUTE_MS, intervalCap: GRANT_READS_PER_MINUTE, strict: true });
      // Each call has a signal of its own, since hundreds may wait at once.
      return { rest, whenIamHasRoom: (call) => queue.add(call, { signal: AbortSignal.any([stopping]) }) };
    });
}
