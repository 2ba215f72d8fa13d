import { formatName, messageOf, Refusal } from "@bqbm/core";
import { checkRowOptions, requestOf, selectionsOf } from "@bqbm/operations/input/restore-options";
import { outcomesOf, planQuestion } from "@bqbm/operations/reports/restore";
import {
  isWrite,
  linesOf,
  type PlannedTable,
  planRestore,
  planRowRestore,
  planUndo,
  type RestoreContext,
  type RestorePlan,
  remainingPlan,
  runRestore,
  storeRestore,
  withFates,
} from "@bqbm/recovery";
import { LRUCache } from "lru-cache";
import type { Done, RestoreForm } from "../api.ts";
import type { Offer } from "./plans.ts";
import { planText } from "./restore-views.ts";

const HARMLESS_ACTIONS = ["create", "undelete", "grant"];

const appendKey = ({ target, point }: PlannedTable): string => `${point?.id} ${formatName(target)}`;

/** Plans restores, and runs those that are confirmed. */
export class Restores {
  private readonly running = new Map<string, Promise<void>>();
  /** The targets of each restore that is starting or running. */
  private readonly claims = new Set<{ id?: string; targets: Set<string> }>();
  /** The restore that appended a point's rows to a table. */
  private readonly appended = new LRUCache<string, string>({ max: 10_000 });
  /** What went wrong and is not in the journal. */
  private readonly errors = new Map<string, string>();
  private readonly stop = new AbortController();

  constructor(
    private readonly context: RestoreContext,
    private readonly onEnded: () => void,
  ) {}

  async plan({ source, existing, ...form }: RestoreForm): Promise<Offer> {
    const options = existing ? { ...form, [existing]: true } : form;
    checkRowOptions(form);
    const request = requestOf(await selectionsOf(source, options), options, this.context.now());
    const { where, key, maxGib } = form;
    if (where !== undefined) {
      const { signal } = this.stop;
      return this.offer(await planRowRestore(this.context, { ...request, where, key, maxGib }, { signal }));
    }
    return this.offer(await withFates(this.context, await planRestore(this.context, request)));
  }

  async planRest(id: string): Promise<Offer> {
    return this.offer(await remainingPlan(this.context, id), id);
  }

  async planUndo(id: string): Promise<Offer> {
    return { ...this.offer(await planUndo(this.context, id)), verb: "undo", takesReason: true };
  }

  stateOf(id: string): { isRunning: boolean; error?: string } {
    return { isRunning: this.running.has(id), error: this.errors.get(id) };
  }

  runningIds(): string[] {
    return [...this.running.keys()];
  }

  async close(): Promise<void> {
    this.stop.abort();
    await Promise.all(this.running.values());
  }

  /** @param resumes The restore whose rest the plan is. */
  private offer(plan: RestorePlan, resumes?: string): Offer {
    this.refuseClaimed(plan, resumes);
    const lines = linesOf(plan);
    // The rest of a restore may be only refusals that have yet to be noted.
    const hasWork = resumes ? lines.length > 0 : lines.some(isWrite);
    const repeats = resumes ? [] : this.repeatedAppends(plan);
    const text = planText({ ...plan, warnings: [...repeats, ...plan.warnings] });
    return {
      ...text,
      totals: lines.length > 0 ? text.totals : "Nothing is left to do.",
      verb: "restore",
      question: hasWork ? planQuestion(plan) : undefined,
      changesExisting: lines.some((line) => isWrite(line) && !HARMLESS_ACTIONS.includes(line.action)),
      carryOut: async (reason) => {
        const [late] = resumes ? [] : this.repeatedAppends(plan).filter((warning) => !repeats.includes(warning));
        if (late) throw new Refusal("planExpired", `${late} Nothing was changed. Make the plan again.`);
        return this.start({ ...plan, reason: reason ?? plan.reason }, resumes);
      },
    };
  }

  private repeatedAppends({ tables }: RestorePlan): string[] {
    return tables.flatMap((table) => {
      const id = table.action === "append" && this.appended.get(appendKey(table));
      return id
        ? `Restore ${id} was already told to append these rows to ${formatName(table.target)}. This adds them a second time.`
        : [];
    });
  }

  /** A plan that is made while its target is being changed would not say what it does. */
  private refuseClaimed({ tables }: RestorePlan, resumes?: string): void {
    for (const { id, targets } of this.claims) {
      const busy = tables.find(({ target }) => targets.has(formatName(target)));
      if (!busy || (resumes && id === resumes)) continue;
      const advice = id ? `Wait for its end: bqbm restore status ${id}` : "Wait for its end.";
      throw new Refusal("restoreRunning", `A restore is changing ${formatName(busy.target)} right now. ${advice}`);
    }
  }

  private async start(plan: RestorePlan, resumes?: string): Promise<Done> {
    if (resumes && this.running.has(resumes)) return { restore: resumes };
    this.refuseClaimed(plan);
    const claim = {
      id: resumes,
      targets: new Set(plan.tables.filter(isWrite).map(({ target }) => formatName(target))),
    };
    this.claims.add(claim);
    const release = (): unknown => this.claims.delete(claim);
    const id =
      resumes ??
      (await storeRestore(this.context, plan).catch((error: unknown) => {
        release();
        throw error;
      }));
    claim.id = id;
    for (const table of plan.tables) if (table.action === "append") this.appended.set(appendKey(table), id);
    const ended = this.run(id).then(() => {
      release();
      this.running.delete(id);
      this.onEnded();
    });
    this.running.set(id, ended);
    return { restore: id };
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
  }
}
