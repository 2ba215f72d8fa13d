import { randomUUID } from "node:crypto";
import { MINUTE_MS, messageOf, Refusal } from "@bqbm/core";
import { LRUCache } from "lru-cache";
import type { Done, PlanView, Reads } from "../api.ts";

/** A tab can stay open for days, and an old plan no longer says what it would overwrite. */
const PLAN_LIFE_MS = 15 * MINUTE_MS;
const KEPT_PLANS = 20;

/** A plan, and what carries it out. */
export interface Offer extends Partial<Omit<PlanView, "id">> {
  verb: string;
  carryOut(reason: string | undefined, signal: AbortSignal): Promise<Done>;
}

interface Shown {
  view: PlanView;
  madeAt: number;
  /** Until it has been carried out. */
  carryOut?: Offer["carryOut"];
  started?: Promise<Done>;
  done?: Done;
  /** Of the last attempt, which a reloaded page has not heard. */
  error?: string;
}

/** Plans stay here, and a page confirms one by its id. So what runs is what was shown, and it runs once. */
export class Plans {
  private readonly shown = new LRUCache<string, Shown>({ max: KEPT_PLANS });
  /** Newer plans must not push out one that is being carried out. */
  private readonly working = new Map<string, Shown>();
  private readonly stop = new AbortController();

  constructor(private readonly now: () => number) {}

  show({ carryOut, ...offer }: Offer): PlanView {
    const view = { id: randomUUID(), header: [], rows: [], notes: [], totals: "", changesExisting: false, ...offer };
    this.shown.set(view.id, { view, madeAt: this.now(), carryOut: view.question ? carryOut : undefined });
    return view;
  }

  view(id: string): Reads["plan"][1] {
    const shown = this.find(id);
    return {
      ...shown.view,
      isWorking: shown.started !== undefined && !shown.done,
      done: shown.done,
      error: shown.error,
    };
  }

  confirm(id: string, reason?: string): Promise<Done> {
    const shown = this.find(id);
    if (shown.started) return shown.started;
    if (!shown.carryOut || this.now() - shown.madeAt > PLAN_LIFE_MS) {
      const changes = shown.error ? "was not tried again" : "nothing was changed";
      throw new Refusal("planExpired", `This plan is out of date, and ${changes}. Make the plan again.`);
    }
    this.working.set(id, shown);
    shown.started = shown
      .carryOut(reason?.trim() || undefined, this.stop.signal)
      .then(
        (done) => {
          Object.assign(shown, { done, carryOut: undefined, error: undefined });
          return done;
        },
        (error: unknown) => {
          Object.assign(shown, { started: undefined, error: messageOf(error) });
          throw error;
        },
      )
      .finally(() => {
        this.working.delete(id);
        this.shown.set(id, shown);
      });
    return shown.started;
  }

  async close(): Promise<void> {
    this.stop.abort();
    await Promise.allSettled([...this.working.values()].map(({ started }) => started));
  }

  private find(id: string): Shown {
    const shown = this.working.get(id) ?? this.shown.get(id);
    if (shown) return shown;
    throw new Refusal(
      "planExpired",
      "The console no longer has this plan. If you said yes to it, see what it did before you make the plan again.",
    );
  }
}
