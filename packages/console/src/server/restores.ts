import { randomUUID } from "node:crypto";
import { formatName, MINUTE_MS, messageOf, Refusal } from "@bqbm/core";
import { requestOf, selectionsOf } from "@bqbm/operations/input/restore-options";
import {
  canResume,
  outcomesOf,
  outcomeText,
  planQuestion,
  planWording,
  restoreCountsText,
} from "@bqbm/operations/reports/restore";
import {
  isWrite,
  linesOf,
  listRestores,
  planRestore,
  type RestoreContext,
  type RestorePlan,
  type RestoreStatus,
  remainingPlan,
  restoreStatus,
  runRestore,
  storeRestore,
  withFates,
} from "@bqbm/recovery";
import { LRUCache } from "lru-cache";
import type { Count, Label, PlanView, RestoreForm, RestoreSummary, RestoreView } from "../api.ts";
import { firstOf } from "./findings.ts";

/** A tab can stay open for days, and an old plan no longer says what it would overwrite. */
const PLAN_LIFE_MS = 15 * MINUTE_MS;
const SHOWN_OUTCOMES = 200;

interface ShownPlan {
  plan: RestorePlan;
  madeAt: number;
  /** The restore whose rest it is. */
  resumes?: string;
  started?: Promise<string>;
}

/** Plans stay here, and a page confirms one by its id. So what runs is what was shown, and it runs once. */
export class Restores {
  private readonly plans = new LRUCache<string, ShownPlan>({ max: 10 });
  private readonly running = new Map<string, Promise<void>>();
  /** What went wrong and is not in the journal. */
  private readonly errors = new Map<string, string>();
  private readonly stop = new AbortController();

  constructor(
    private readonly context: RestoreContext,
    private readonly onEnded: () => void,
  ) {}

  async plan({ source, existing, ...form }: RestoreForm): Promise<PlanView> {
    const options = existing ? { ...form, [existing]: true } : form;
    const request = requestOf(await selectionsOf(source, options), options, this.context.now());
    return this.show(await withFates(this.context, await planRestore(this.context, request)));
  }

  async planRest(id: string): Promise<PlanView> {
    return this.show(await remainingPlan(this.context, id), id);
  }

  async confirm(planId: string): Promise<{ id: string }> {
    const shown = this.plans.get(planId);
    if (!shown || (!shown.started && this.context.now() - shown.madeAt > PLAN_LIFE_MS)) {
      throw new Refusal("planExpired", "This plan is out of date, and nothing was changed. Make the plan again.");
    }
    shown.started ??= this.start(shown).catch((error: unknown) => {
      shown.started = undefined;
      throw error;
    });
    return { id: await shown.started };
  }

  async recent(): Promise<RestoreSummary[]> {
    const running = this.runningIds();
    return (await listRestores(this.context, process.emitWarning)).map((status) =>
      summaryOf(status, running.includes(status.id)),
    );
  }

  async view(id: string): Promise<RestoreView> {
    // Asked first: a restore that ends during the reading must not look interrupted.
    const isRunning = this.running.has(id);
    const status = await restoreStatus(this.context, id);
    const outcomes = outcomesOf(status)
      .toSorted((a, b) => Number(a.state === "restored") - Number(b.state === "restored"))
      .map((outcome) => {
        const label: Label = { text: outcome.state, tone: outcome.state === "restored" ? "good" : "bad" };
        const table = formatName(outcome.target);
        const own = "kind" in outcome ? {} : { table, undo: outcome.undo };
        return { name: table, label, text: outcomeText(outcome), ...own };
      });
    const skipped = status.skipped.map(({ kind, target, message = "" }) => {
      const label: Label = { text: "skipped", tone: "warn" };
      return { name: formatName(target), table: kind ? undefined : formatName(target), label, text: message };
    });
    return {
      ...summaryOf(status, isRunning),
      text: `${restoreCountsText(status)}.`,
      isUnfinished: status.state === "unfinished",
      canResume: !isRunning && canResume(status),
      error: this.errors.get(id),
      outcomes: firstOf([...outcomes, ...skipped], SHOWN_OUTCOMES),
    };
  }

  runningIds(): string[] {
    return [...this.running.keys()];
  }

  async close(): Promise<void> {
    this.stop.abort();
    await Promise.all(this.running.values());
  }

  private show(plan: RestorePlan, resumes?: string): PlanView {
    const id = randomUUID();
    // The rest of a restore may be only refusals that have yet to be noted.
    const lines = linesOf(plan);
    const hasWork = resumes ? lines.length > 0 : lines.some(isWrite);
    if (hasWork) this.plans.set(id, { plan, resumes, madeAt: this.context.now() });
    const { opening, header, rows, notes, totals } = planWording(plan);
    return {
      id,
      header,
      rows: rows.map((row) => row.map((cell) => String(cell ?? ""))),
      notes: [...opening, ...notes],
      totals: lines.length > 0 ? totals : "Nothing is left to do.",
      question: hasWork ? planQuestion(plan) : undefined,
      changesExisting: lines.some((line) => isWrite(line) && !["create", "undelete", "grant"].includes(line.action)),
    };
  }

  private async start({ plan, resumes }: ShownPlan): Promise<string> {
    const id = resumes ?? (await storeRestore(this.context, plan));
    if (!this.running.has(id)) this.running.set(id, this.run(id));
    return id;
  }

  private async run(id: string): Promise<void> {
    this.errors.delete(id);
    try {
      const status = await runRestore(this.context, id, { signal: this.stop.signal });
      const lost = outcomesOf(status).find(({ reason }) => reason === "notRecorded");
      if (lost) this.errors.set(id, `${formatName(lost.target)}: ${lost.message}`);
    } catch (error) {
      this.errors.set(id, messageOf(error));
    }
    this.running.delete(id);
    this.onEnded();
  }
}

function summaryOf(status: RestoreStatus, isRunning: boolean): RestoreSummary {
  const { id, createdAt, state, definitions } = status;
  const [first] = outcomesOf(status);
  const [total = 0, restored = 0, failed = 0] = (["total", "restored", "failed"] as const).map(
    (key) => status[key] + definitions[key],
  );
  const tone = ({ succeeded: "good", failed: "bad", unfinished: "warn" } as const)[state];
  const counts: Count[] = [
    { key: "restored", text: "restored", count: restored, tone: "good" },
    { key: "failed", text: "failed", count: failed, tone: "bad" },
  ];
  return {
    id,
    createdAt,
    state: isRunning ? { text: "running", tone: "busy" } : { text: state, tone },
    isRunning,
    target: first && formatName(first.target),
    total,
    counts: counts.filter(({ count }) => count > 0),
  };
}
