import { type BackupRequest, CloudError, type Settings, type StepOutput, type Trace } from "@bqbm/core";
import type { RepositoryContext } from "@bqbm/repository";
import type { Queue } from "./queue.ts";

/** What every stage works with, in a service or in one process. */
export interface Engine extends RepositoryContext {
  queue: Queue;
  /** How long one step may wait for a job, or for another run, before it asks for its message again. */
  patienceMs: number;
  /** Aborted once the process has been told to stop. */
  stopping: AbortSignal;
  /** For a process that outlives a run. */
  reloadSettings?(): Promise<Settings>;
  /** Set where no log sink tells the tagger that an export has ended. */
  awaitsExports?: boolean;
  /** Set where looks at tables wait their turn: which go first. */
  expectsChange?(request: BackupRequest): boolean;
}

/** A stage's work on one message. It can be repeated, and cut off at any line. */
export type Step<Message> = (message: Message, trace: Trace) => Promise<StepOutput>;

export const toldToStop = (): CloudError => new CloudError("The process was told to stop.", "transient", 0, "stopped");

/** Gives `work` a signal that ends its waiting when the step's time is up, or the process stops. */
export async function withPatience<T>(
  { patienceMs, stopping }: Engine,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const timer = setTimeout(abort, stopping.aborted ? 0 : patienceMs);
  stopping.addEventListener("abort", abort);
  try {
    return await work(controller.signal);
  } finally {
    clearTimeout(timer);
    stopping.removeEventListener("abort", abort);
  }
}
