import { randomBytes } from "node:crypto";
import { MINUTE_MS, messageOf, type RunEvent, type RunReport, type RunTally } from "@bqbm/core";
import type { RepositoryContext, RunLogPart } from "@bqbm/repository";
import { LOGS_KEPT_MS } from "./log-entries.ts";

export const STORE_EVERY_MS = 5000;

/** A table that is not due is only counted, or each hour's log would be as large as the estate. */
const isRoutine = (event: RunEvent): boolean =>
  event.kind === "dispatched" || (event.kind === "stepEnded" && event.output.isBackupTime === false);

/** Stores the events of a run in this process as it goes, for `bqbm logs` and the console. Backups go on without it. */
export class RunLog {
  private events: RunLogPart["events"] = [];
  private parts = 0;
  private storedAt = 0;
  private writing: Promise<void> = Promise.resolve();
  private problem: string | undefined;
  private readonly writer = randomBytes(4).toString("hex");
  private readonly timer: NodeJS.Timeout;

  constructor(
    private readonly context: RepositoryContext,
    private readonly runId: string,
    private readonly tally: RunTally,
  ) {
    this.store();
    this.attempt(() => context.repository.runLogs.removeBefore(context.now() - LOGS_KEPT_MS));
    this.timer = setInterval(() => {
      if (this.events.length > 0 || context.now() - this.storedAt >= MINUTE_MS) this.store();
    }, STORE_EVERY_MS).unref();
  }

  add(event: RunEvent): void {
    if (!isRoutine(event)) this.events.push({ time: this.context.now(), event });
  }

  /** @returns A warning for each thing that went wrong. */
  async close(report: RunReport): Promise<string[]> {
    clearInterval(this.timer);
    this.store(report);
    await this.writing;
    return this.problem ? [`The run's log is incomplete. ${this.problem}`] : [];
  }

  private store(report?: RunReport): void {
    const { context, tally, events } = this;
    this.storedAt = context.now();
    const part = { at: this.storedAt, events, isListed: tally.isListed, counts: tally.counts(), report };
    const index = this.parts++;
    this.events = [];
    this.attempt(() => context.repository.runLogs.add(this.runId, index, this.writer, part));
  }

  private attempt(write: () => Promise<void>): void {
    this.writing = this.writing.then(write).catch((error: unknown) => {
      this.problem = messageOf(error);
    });
  }
}
