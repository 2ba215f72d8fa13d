import { setTimeout as sleep } from "node:timers/promises";
import { ApiError } from "./errors.ts";

export interface Call {
  /** From `bqbm/<caller>` in the user agent, such as "tagger" or "tagger#3"; else "unknown". */
  caller: string;
  /** Such as "storage.objects.insert". */
  method: string;
  resource: string;
}

/** What happens to one call. The parts combine, and apply in the order listed. */
export interface Fault {
  /** Real milliseconds. */
  delayMs?: number;
  before?: () => unknown;
  /** Refuses the call, which has no effect. */
  fail?: { status: number; reason: string; message?: string };
  /** Never answers; the call has no effect. */
  hang?: boolean;
  /** Runs once the call has been handled, successfully or not, and before the reply is sent. */
  after?: () => unknown;
  /** The call takes effect, then the connection breaks (UNAVAILABLE over gRPC). */
  loseReply?: boolean;
}

export type FaultRule = (call: Call) => Fault | undefined;

export class LostReply extends ApiError {
  constructor() {
    super(503, "backendError", "The connection was lost (injected fault).");
  }
}

/** A set of callbacks, each of which can be taken out again. */
export class Hooks<T> {
  readonly #hooks = new Set<T>();

  /** Returns a function that removes the hook. */
  add(hook: T): () => void {
    this.#hooks.add(hook);
    return () => void this.#hooks.delete(hook);
  }

  clear(): void {
    this.#hooks.clear();
  }

  [Symbol.iterator](): Iterator<T> {
    return this.#hooks.values();
  }
}

/** Counts of the API calls that came over the wire, refused ones included. */
export class Calls {
  #counts = new Map<string, Record<string, number>>();
  readonly #observers = new Hooks<(call: Call) => void>();

  record(call: Call): void {
    const methods = this.#counts.get(call.caller) ?? {};
    methods[call.method] = (methods[call.method] ?? 0) + 1;
    this.#counts.set(call.caller, methods);
    for (const observer of this.#observers) observer(call);
  }

  /** The caller "tagger" takes in its instances, such as "tagger#3". */
  count(only: { caller?: string; method?: string } = {}): number {
    return [...this.#counts]
      .filter(([caller]) => !only.caller || caller === only.caller || caller.startsWith(`${only.caller}#`))
      .flatMap(([, methods]) => Object.entries(methods))
      .reduce((sum, [method, count]) => (!only.method || method === only.method ? sum + count : sum), 0);
  }

  /** Caller, then method, then count. */
  byCaller(): Record<string, Record<string, number>> {
    return structuredClone(Object.fromEntries(this.#counts));
  }

  reset(): void {
    this.#counts = new Map();
  }

  /** Returns a function that removes the observer. */
  observe(observer: (call: Call) => void): () => void {
    return this.#observers.add(observer);
  }
}

export function callerOf(userAgent: string): string {
  return /\bbqbm\/([\w#.-]+)/.exec(userAgent)?.[1] ?? "unknown";
}

const never = (): Promise<never> => new Promise(() => {});

/** Every API call passes here to be counted, slowed, broken and checked. */
export class Gate {
  readonly calls = new Calls();
  readonly faults = new Hooks<FaultRule>();
  /** Each throws if Google would refuse the call. */
  readonly guards = new Hooks<(call: Call) => void>();
  /** Real milliseconds added to every call. */
  latencyMs = 0;
  #closed = false;

  async pass<T>(call: Call, effect: () => T | Promise<T>): Promise<T> {
    this.calls.record(call);
    const faults = [...this.faults].flatMap((rule) => rule(call) ?? []);
    const delayMs = faults.reduce((sum, fault) => sum + (fault.delayMs ?? 0), this.latencyMs);
    if (delayMs > 0) await sleep(delayMs, undefined, { ref: false });
    for (const { before, fail, hang } of faults) {
      await before?.();
      if (fail) throw new ApiError(fail.status, fail.reason, fail.message ?? `${fail.reason} (injected fault)`);
      if (hang) return never();
    }
    if (this.#closed) return never();
    const guarded = async (): Promise<T> => {
      for (const guard of this.guards) guard(call);
      return effect();
    };
    if (faults.length === 0) return guarded();

    const outcome = guarded();
    await Promise.allSettled([outcome]);
    for (const { after } of faults) await after?.();
    if (faults.some((fault) => fault.loseReply)) throw new LostReply();
    return outcome;
  }

  close(): void {
    this.#closed = true;
  }
}
