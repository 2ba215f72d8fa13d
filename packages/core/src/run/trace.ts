import { CloudError, faultKind, messageOf } from "../errors.ts";
import type { TableRef } from "../names.ts";
import type { Component, EventSubject, Fault, Happening, LossNews, RunEvent, StepInput, StepOutput } from "./events.ts";

export const MAX_TEXT_LENGTH = 4000;

/** Turns what one step does into events. */
export class Trace {
  /** How often this step has reported `notListed`. */
  notListedCount = 0;
  private lossCount = 0;
  private subject: EventSubject = { runId: "" };
  private input: StepInput | null = null;

  constructor(
    private readonly emit: (event: RunEvent) => void,
    private readonly component: Component,
    /** A step may report how it ends before it does, which then is not reported again. */
    private readonly endings: Set<unknown> = new Set(),
  ) {}

  get runId(): string {
    return this.subject.runId;
  }

  /** For what this step finds out about another run, or another table. */
  about(subject: EventSubject, input: object): Trace {
    const trace = new Trace(this.emit, this.component, this.endings);
    trace.identify(subject, input);
    return trace;
  }

  /** Says what the step is about, and what its input is. Call it before anything that can fail. */
  identify({ runId, trackingId, table }: EventSubject, input: object): void {
    this.subject = { runId, trackingId, table };
    this.input = input;
  }

  /** @param messageId Ties a published trigger to the run that it starts. */
  runStarted(messageId?: string): void {
    this.report({ kind: "runStarted", messageId });
  }

  dispatched(table: TableRef, trackingId: string): void {
    this.report({ kind: "dispatched" }, { runId: this.subject.runId, trackingId, table });
  }

  notListed(scope: string, error: unknown): void {
    this.notListedCount++;
    this.report({ kind: "notListed", scope, fault: faultOf(error) });
  }

  loss(loss: LossNews): void {
    this.lossCount++;
    this.report({ kind: "loss", loss });
  }

  definitions(message: string): void {
    this.report({ kind: "definitions", message });
  }

  warn(message: string): void {
    this.report({ kind: "warning", message });
  }

  exception(error: unknown): void {
    this.report({ kind: "error", fault: faultOf(error) });
  }

  succeeded(output: StepOutput): void {
    if (!this.isNewEnding(output)) return;
    const counted = this.lossCount > 0 ? { ...output, losses: this.lossCount } : output;
    this.report({ kind: "stepEnded", input: this.input, output: counted });
  }

  failed(error: unknown): void {
    if (!this.isNewEnding(`${this.subject.trackingId} ${messageOf(error)}`)) return;
    this.exception(error);
    this.report({ kind: "stepFailed", input: this.input, fault: faultOf(error) });
  }

  private isNewEnding(ending: unknown): boolean {
    return this.endings.size < this.endings.add(ending).size;
  }

  private report(happening: Happening, subject: EventSubject = this.subject): void {
    // A spread of so many shapes costs several times as much, twice for each table.
    this.emit(Object.assign(happening, { component: this.component, subject }));
  }
}

function faultOf(error: unknown): Fault {
  const { name = "Error", reason = "", stack } = (error ?? {}) as { name?: string; reason?: string; stack?: string };
  const kind = faultKind(error);
  // Only an error that nobody expected needs its stack.
  const message = (kind === "unknown" && stack) || messageOf(error);
  const code = error instanceof CloudError && error.status ? String(error.status) : "";
  return { name, message: message.slice(0, MAX_TEXT_LENGTH), code, reason, isRetried: kind !== "permanent" };
}
