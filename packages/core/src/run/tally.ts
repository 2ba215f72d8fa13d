import type { JobRef } from "../backup/record.ts";
import { byKey } from "../collections.ts";
import { formatName, type TableRef } from "../names.ts";
import type { Method } from "../policy/policy.ts";
import { type EventSubject, FIRST_PART, type LossNews, type RunEvent, type StepOutput } from "./events.ts";
import { RUN_OUTCOMES, type RunCounts, type RunReport, type TableProblem } from "./report.ts";
import { type MethodProgress, methodStatus, methodsIn, type TableProgress, tableStatus } from "./table-progress.ts";

const noCounts = (): RunCounts => Object.fromEntries(["tables", ...RUN_OUTCOMES].map((key) => [key, 0])) as RunCounts;

/** Works out how one run stands from its events, which may come in any order. */
export class RunTally {
  /** Grows when the run gets further, and not when a service only repeats itself. */
  steps = 0;
  private readonly closed = noCounts();
  private readonly tables = new Map<string, TableProgress>();
  private readonly expectedParts = new Set([FIRST_PART]);
  private readonly parts = new Map<string, { dispatched: number; notListed: number }>();
  private readonly entryCounts = { dispatched: 0, notListed: 0, losses: 0 };
  private readonly losses = new Map<string, LossNews>();
  private expectedLosses = 0;
  private definitions: RunReport["definitions"];
  private readonly failedParts = new Map<string, string>();
  private readonly notListed = new Map<string, string>();
  private readonly ignoredLists = new Set<string>();
  private readonly warnings = new Set<string>();

  add(event: RunEvent): void {
    const { subject } = event;
    if (event.kind === "stepEnded" || event.kind === "stepFailed") this.addStep(event);
    else if (event.kind === "dispatched" && subject.table) {
      this.entryCounts.dispatched++;
      this.table(subject.table, subject);
    } else if (event.kind === "notListed") {
      this.entryCounts.notListed++;
      this.notListed.set(event.scope, event.fault.message);
    } else if (event.kind === "loss") {
      this.entryCounts.losses++;
      this.losses.set(`${event.loss.scope} ${event.loss.kind}`, event.loss);
    } else if (event.kind === "warning" && subject.table) this.warnings.add(event.message);
  }

  /** For a table of which no further event will come. Unless the report has to name it, only its outcome is kept. */
  close(ref: TableRef): void {
    const name = formatName(ref);
    const table = this.tables.get(name);
    const outcome = table && tableStatus(table);
    if (!outcome || outcome === "failed" || outcome === "unfinished" || table.policyError) return;
    this.tables.delete(name);
    this.closed[outcome]++;
    this.closed.tables++;
  }

  /** True once the dispatcher has ended, and all that it and the tagger say they have logged is here. */
  get isListed(): boolean {
    const sum = (key: "dispatched" | "notListed"): number =>
      [...this.parts.values()].reduce((total, part) => total + part[key], 0);
    return (
      [...this.expectedParts].every((part) => this.parts.has(part) || this.failedParts.has(part)) &&
      // A table can be dispatched twice, so either count may be the one that gets there.
      Math.max(this.tables.size, this.entryCounts.dispatched) >= sum("dispatched") &&
      this.entryCounts.notListed >= sum("notListed") &&
      this.entryCounts.losses >= this.expectedLosses
    );
  }

  /** The tracking ids of the unfinished tables, and the export jobs that they wait for. */
  open(): { trackingIds: string[]; exports: JobRef[] } {
    const tables = [...this.tables.values()].filter((table) => tableStatus(table) === "unfinished");
    const exports = tables.flatMap(({ methods: { export: progress } }) =>
      progress?.job && methodStatus(progress) === "unfinished" ? progress.job : [],
    );
    return { trackingIds: tables.map(({ trackingId }) => trackingId), exports };
  }

  counts(): RunCounts {
    const counts = { ...this.closed };
    for (const table of this.tables.values()) counts[tableStatus(table)]++;
    return { ...counts, tables: counts.tables + this.tables.size };
  }

  report(): RunReport {
    const failures: TableProblem[] = [];
    const unfinished: TableProblem[] = [];
    const brokenPolicies: TableProblem[] = [];
    for (const [table, progress] of [...this.tables].sort(byKey)) {
      const { isConfigured, failure, retried, policyError } = progress;
      if (policyError) brokenPolicies.push({ table, cause: policyError });
      if (!isConfigured && failure !== undefined) failures.push({ table, cause: failure });
      else if (!isConfigured) unfinished.push({ table, cause: retried ?? "Whether it is due has not been decided." });
      for (const [method, heard] of methodsIn(progress).sort(byKey)) {
        const status = methodStatus(heard);
        if (status === "failed") failures.push({ table, method, cause: heard.failure ?? "" });
        if (status === "unfinished") unfinished.push({ table, method, cause: retried ?? waitingFor(method, heard) });
      }
    }
    const notListed = [...this.notListed].sort(byKey).map(([scope, cause]) => ({ scope, cause }));
    for (const [part, cause] of this.failedParts) {
      if (!this.parts.has(part)) notListed.push({ scope: "the rest of the scope", cause });
    }
    const isComplete = this.isListed && unfinished.length === 0;
    return {
      isComplete,
      ok: isComplete && failures.length + brokenPolicies.length + notListed.length + this.losses.size === 0,
      counts: this.counts(),
      definitions: this.definitions,
      failures,
      losses: [...this.losses].sort(byKey).map(([, loss]) => loss),
      unfinished,
      brokenPolicies,
      notListed,
      ignoredLists: [...this.ignoredLists],
      warnings: [...this.warnings].sort(),
    };
  }

  private addStep(event: RunEvent & { kind: "stepEnded" | "stepFailed" }): void {
    const { component, subject, input } = event;
    const [output, fault] = event.kind === "stepEnded" ? [event.output] : [{}, event.fault];
    const error = fault?.message;
    this.expectedLosses += output.losses ?? 0;
    if (output.unchecked) this.warnings.add(output.unchecked);
    if (component === "dispatcher") {
      if (!fault?.isRetried) this.addPart({ part: input?.part, ...output }, error);
      return;
    }
    if (!subject.table) {
      if (fault && !fault.isRetried) this.warnings.add(fault.message);
      return;
    }
    const table = this.table(subject.table, subject);
    if (fault?.isRetried) table.retried = error;
    else if (component === "configurator") this.addDecision(table, output, error);
    else if (input?.method) this.addOutcome(methodOf(table, input.method), output, error, component === "tagger");
  }

  private addPart(output: StepOutput, error: string | undefined): void {
    const { part = FIRST_PART, dispatched = 0, notListed = 0, handedOver = [], ignoredLists = [] } = output;
    this.steps++;
    if (error !== undefined) {
      this.failedParts.set(part, error);
      return;
    }
    const earlier = this.parts.get(part);
    this.parts.set(part, {
      dispatched: Math.max(dispatched, earlier?.dispatched ?? 0),
      notListed: Math.max(notListed, earlier?.notListed ?? 0),
    });
    if (output.definitions) {
      const { stored = 0, unchanged = 0 } = this.definitions ?? {};
      this.definitions = {
        stored: stored + output.definitions.stored,
        unchanged: unchanged + output.definitions.unchanged,
      };
      for (const warning of output.definitions.warnings) this.warnings.add(warning);
    }
    for (const each of handedOver) this.expectedParts.add(each);
    for (const list of ignoredLists) this.ignoredLists.add(list);
  }

  private addDecision(
    table: TableProgress,
    { dueMethods = [], policyError }: StepOutput,
    error: string | undefined,
  ): void {
    this.steps++;
    table.failure ??= error;
    table.isConfigured ||= error === undefined;
    table.policyError ??= policyError;
    for (const method of dueMethods) methodOf(table, method);
  }

  private addOutcome(progress: MethodProgress, output: StepOutput, error: string | undefined, isTagger: boolean): void {
    const { outcome = "failed", job } = output;
    // Only the tagger's word ends a dry run, since that is what proves the last hop.
    if (outcome === "dryRun" && !isTagger) return;
    if (!progress.outcomes.has(outcome)) this.steps++;
    progress.outcomes.add(outcome);
    progress.failure ??= error;
    if (outcome === "submitted") progress.job = job;
  }

  private table(ref: TableRef, { trackingId = "" }: EventSubject): TableProgress {
    const name = formatName(ref);
    const known = this.tables.get(name);
    if (known) return known;
    const table = { trackingId, isConfigured: false, methods: {} };
    this.tables.set(name, table);
    this.steps++;
    return table;
  }
}

function methodOf(table: TableProgress, method: Method): MethodProgress {
  table.methods[method] ??= { outcomes: new Set() };
  return table.methods[method];
}

function waitingFor(method: Method, { job, outcomes }: MethodProgress): string {
  if (outcomes.has("finished")) return `The ${method} has ended, but the tagger has not recorded it.`;
  return job ? `Job ${job.project}:${job.location}.${job.id} has not been recorded.` : `No news of its ${method}.`;
}
