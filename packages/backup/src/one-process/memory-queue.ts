import { setImmediate as endOfTurn, setTimeout as sleep } from "node:timers/promises";
import {
  CloudError,
  isPermanent,
  messageOf,
  Refusal,
  type RunEvent,
  type Stage,
  type TableRef,
  type TableRequest,
  Trace,
} from "@bqbm/core";
import PQueue from "p-queue";
import type { Step } from "../engine.ts";
import type { Messages, Queue } from "../queue.ts";

/** Keeps BigQuery's 100 snapshot jobs busy, and lets a changed table overtake some seconds of looks. */
const TABLES_AT_ONCE = 750;
/** The listing pauses while this many tables wait, so that memory does not grow with the estate. */
const MAX_WAITING_TABLES = 2000;
/** With a first pause of a second, they span half a minute. */
const MAX_TRIES = 6;

export interface MemoryQueueOptions {
  /** A function, since the steps need the queue first. */
  steps(): { [To in Stage]: Step<Messages[To]> };
  emit(event: RunEvent): void;
  /** No further event about this table will come. */
  onTableDone(request: TableRequest): void;
  pauseMs: number;
  stopping: AbortSignal;
}

/**
 * Stands in for Pub/Sub within one process. Tables wait their turn for the configurator. Any other message is handled
 * before `send` resolves, so a table goes through all its stages in one turn. What dies with the process is staged, or
 * still due, and so is found by the next run.
 */
export class MemoryQueue implements Queue {
  /** The tables that have yet to begin, in order. */
  readonly waiting = new Set<TableRef>();
  private readonly tables = new PQueue({ concurrency: TABLES_AT_ONCE });
  private readonly intake = new PQueue({ concurrency: 1 });

  constructor(private readonly options: MemoryQueueOptions) {}

  async send<To extends Stage>(stage: To, messages: Messages[To][]): Promise<void> {
    if (stage === "configurator") return this.intake.add(() => this.enqueue(messages as TableRequest[]));
    const step = this.options.steps()[stage];
    await Promise.all(messages.map((message) => this.deliver(stage, step, message)));
  }

  /** Resolves once no table waits to begin, and no more are under way than `allowed` gives at that moment. */
  async atMost(allowed: () => number): Promise<void> {
    while (this.tables.size > 0 || this.tables.pending > allowed())
      await new Promise((resolve) => this.tables.once("next", () => resolve(undefined)));
  }

  /** As Pub/Sub's push: again after any error that is not permanent, and for as long as a job is still running. */
  async deliver<Message>(stage: Stage, step: Step<Message>, message: Message): Promise<void> {
    const { emit, pauseMs, stopping } = this.options;
    // What has been done is recorded even after the stop.
    for (let tries = 0; !stopping.aborted || (stage === "tagger" && tries === 0); ) {
      const trace = new Trace(emit, stage);
      try {
        return trace.succeeded(await step(message, trace));
      } catch (error) {
        const isWaiting = error instanceof CloudError && error.reason === "stillRunning";
        if (isPermanent(error)) return trace.failed(error);
        if (!isWaiting && ++tries === MAX_TRIES) {
          return trace.failed(new Refusal("gaveUp", `${messageOf(error)} The next run tries again.`, { cause: error }));
        }
        trace.failed(error);
        await sleep(pauseMs * 2 ** (tries - 1), undefined, { signal: stopping }).catch(() => undefined);
      }
    }
  }

  private async enqueue(requests: TableRequest[]): Promise<void> {
    const { steps, onTableDone } = this.options;
    await this.tables.onSizeLessThan(MAX_WAITING_TABLES);
    // Not before the dispatcher has reported them as sent.
    const reported = endOfTurn();
    for (const request of requests) {
      this.waiting.add(request.table);
      void this.tables.add(async () => {
        this.waiting.delete(request.table);
        await reported;
        await this.deliver("configurator", steps().configurator, request);
        onTableDone(request);
      });
    }
  }
}
