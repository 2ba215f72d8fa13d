// What happens in a run. The original's log entries, the progress line and the run's report are renderings of these.
import type { JobRef } from "../backup/record.ts";
import type { Stage } from "../config/variables.ts";
import type { TableRef } from "../names.ts";
import type { Method } from "../policy/policy.ts";

/** Names the part of a run's listing that its trigger starts. */
export const FIRST_PART = "first";

export type Component = Stage | "autoloader";

/** What a step is about. */
export interface EventSubject {
  runId: string;
  trackingId?: string;
  table?: TableRef;
}

export interface Fault {
  name: string;
  message: string;
  code: string;
  reason: string;
  /** The step will be tried again. */
  isRetried: boolean;
}

/** The members of a step's input that say which step it is. It may have others. */
export interface StepInput {
  part?: string;
  method?: Method;
}

/** A run's listing has ended once every part that one of these hands over has one of its own. */
export interface ListingOutput {
  part: string;
  dispatched: number;
  skipped: number;
  notListed: number;
  handedOver: string[];
  ignoredLists: string[];
  /** Absent if none were due. */
  definitions?: DefinitionsOutput;
}

/** Of how many datasets a step has read the definitions, and what it could not do. */
export interface DefinitionsOutput {
  stored: number;
  unchanged: number;
  warnings: string[];
}

/** The first two and `backupPolicy` are the original tool's, and its manual's queries read them. */
export interface DecisionOutput {
  isBackupTime: boolean;
  isBackupCronTime: boolean;
  dueMethods: Method[];
  backupPolicy: { method: string; cron: string; configSource: string };
  policyOrigin: string;
  policyError?: string;
}

/**
 * After `submitted` and `finished` the tagger has the last word. `inProgress`: another run's job is still running.
 * `covered`: the backup that was due has been recorded already.
 */
export type BackupOutcome =
  | "submitted"
  | "finished"
  | "inProgress"
  | "covered"
  | "dryRun"
  | "nothingStaged"
  | "kept"
  | "superseded"
  | "examined"
  | "handedBack"
  | "unchanged"
  | "recorded";

export interface BackupOutput {
  outcome: BackupOutcome;
  job?: JobRef;
  jobId?: string;
  table?: string;
  backupId?: string;
  runId?: string;
  instant?: string;
  place?: string;
  expiresAt?: string;
  rows?: string;
  bytes?: string;
  bufferedRows?: string;
}

export interface LossOutput {
  /** How many losses the step has reported. */
  losses?: number;
  /** Why it could not look for some. */
  unchecked?: string;
}

export type StepOutput = Partial<ListingOutput & DecisionOutput & BackupOutput> & LossOutput;

/** A loss that a run is the first to notice. */
export interface LossNews {
  /** A table, or a dataset. */
  scope: string;
  kind: string;
  /** What happened, what is left, and what to do, a line each. */
  message: string;
}

export type Happening =
  | { kind: "runStarted"; messageId?: string }
  | { kind: "dispatched" }
  /** A folder, project, dataset or table that could not be listed. */
  | { kind: "notListed"; scope: string; fault: Fault }
  | { kind: "loss"; loss: LossNews }
  /** How far the capture of a dataset's definitions has come. */
  | { kind: "definitions"; message: string }
  | { kind: "warning"; message: string }
  /** An error, whether or not its step goes on. */
  | { kind: "error"; fault: Fault }
  | { kind: "stepEnded"; input: StepInput | null; output: StepOutput }
  | { kind: "stepFailed"; input: StepInput | null; fault: Fault };

export type RunEvent = Happening & { component: Component; subject: EventSubject };
