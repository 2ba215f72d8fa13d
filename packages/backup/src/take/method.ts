import type {
  BackupPlan,
  BackupRecord,
  BackupRequest,
  BackupSummary,
  JobRef,
  Method,
  Policy,
  StagedRequest,
  TaggerMessage,
} from "@bqbm/core";
import type { JobFailure, JobResource } from "@bqbm/gcp";
import type { Staged, StoredBackups } from "@bqbm/repository";
import type { Engine } from "../engine.ts";
import type { RevocationCheck } from "./allowed.ts";
import type { RowPolicyFinder } from "./row-policies.ts";
import type { SourceLookups } from "./source.ts";

/** The engine, with what its backups share. */
export interface BackupContext extends Engine {
  /** Who we are to BigQuery, as IAM names it. @param where Where a query may run to find out. */
  caller(where: Omit<JobRef, "id">): Promise<string>;
  sources: SourceLookups;
  findRowPolicies: RowPolicyFinder;
  revocation: RevocationCheck;
  /** Answers about earlier backups, no older than the run. */
  listings(runId: string): Promise<StoredBackups>;
}

interface Renewal {
  last: BackupSummary;
  /** Of the backup that is being skipped. */
  plan: BackupPlan;
  policy: Policy;
  stored: StoredBackups;
}

interface PlanOptions {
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
  /** @throws A permanent error, naming the fix, when the backup cannot be taken. */
  plan(request: BackupRequest, options: PlanOptions): Promise<BackupPlan>;
  /**
   * Repeats those checks of `plan` that depend on who is calling, for a request that another account may have staged.
   * @throws Refusal when this caller's backup would lack rows or values.
   */
  checkCaller?(staged: StagedRequest): Promise<void>;
  /** Starts and follows a job once its project has room for one more. */
  whenRoom?<T>(project: string, work: () => Promise<T>): Promise<T>;
  /** Finds out how a job that has not failed so far is doing. */
  follow(staged: Staged, job: JobResource): Promise<JobProgress>;
  /**
   * Makes an earlier backup last as long as the planned one would.
   * @returns Why it is no longer whole, if it is not.
   */
  renew(renewal: Renewal): Promise<{ expiresAt?: string; gone?: string }>;
  /** Sees to the last backup before the planned one succeeds it. */
  beforeNext?(request: BackupRequest, plan: BackupPlan): Promise<void>;
}

export function recordMessage({ value, generation }: Staged, record: BackupRecord): TaggerMessage & { kind: "record" } {
  const { plan: _plan, partitions: _partitions, ...staged } = value;
  return { kind: "record", staged, stagedGeneration: generation, record };
}
