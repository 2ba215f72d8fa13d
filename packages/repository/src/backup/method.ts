import type { BackupPlan, BackupRecord, BackupRequest, Config, JobRef, Method, TaggerMessage } from "@bqbm/core";
import type { Cloud, JobFailure, JobResource } from "@bqbm/gcp";
import type { Staged } from "../staging.ts";
import type { Store } from "../store.ts";

export interface BackupContext {
  config: Config;
  cloud: Cloud;
  store: Store;
  now(): number;
  /** How long one request may wait for a job, or for another run, before it asks to be delivered again. */
  patienceMs: number;
}

export interface PlanOptions {
  retry: number;
  /** Set after BigQuery has refused the run's instant. */
  asOfNow: boolean;
}

/** `staged` is given when following the job has changed what is staged. */
export type JobProgress = { staged?: Staged } & (
  | { status: "running" | "superseded" }
  | { status: "finished"; record: BackupRecord }
  /** When `paused`, what is done so far is kept for the next heartbeat to go on from. */
  | { status: "failed" | "paused"; failure: JobFailure }
);

/** What differs between taking a snapshot and an export. */
export interface BackupMethod {
  name: Method;
  /** @throws A lasting error, naming the fix, when the backup cannot be taken. */
  plan(request: BackupRequest, options: PlanOptions): Promise<BackupPlan>;
  /** Finds out how a job that has not failed so far is doing. */
  follow(staged: Staged, job: JobResource): Promise<JobProgress>;
  /**
   * Makes an earlier backup last as long as the planned one would.
   * @returns undefined when it is no longer whole.
   */
  renew(last: BackupRecord, plan: BackupPlan): Promise<{ expiresAt?: string } | undefined>;
}

/** How a snapshoter's part in a table's run ends, when it does not fail. */
export interface BackupOutcome {
  /**
   * `submitted` and `finished`: the tagger has the last word. `inProgress`: another run's job is still running.
   * `covered`: the backup that was due has been recorded already.
   */
  outcome: "submitted" | "finished" | "inProgress" | "covered" | "dryRun" | "nothingStaged";
  job?: JobRef;
  instant?: string;
  place?: string;
}

export function recordMessage({ value, generation }: Staged, record: BackupRecord): TaggerMessage & { kind: "record" } {
  const { plan: _plan, partitions: _partitions, ...staged } = value;
  return { kind: "record", staged, stagedGeneration: generation, record };
}
