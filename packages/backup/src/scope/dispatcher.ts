import { setTimeout as sleep } from "node:timers/promises";
import {
  compileScope,
  digest,
  FIRST_PART,
  firstTasks,
  formatTrigger,
  type ListingOutput,
  type LossOutput,
  parseTrigger,
  type Trace,
  type Trigger,
} from "@bqbm/core";
import { sharedPace } from "../definitions/context.ts";
import type { Engine, Step } from "../engine.ts";
import { settingsReloader } from "../settings.ts";
import { Lister, type ListingContext, type Run } from "./listing.ts";
import type { Remainder, Task } from "./tasks.ts";
import { walk } from "./walk.ts";

/** A remainder is split into this many messages at most, for several instances to work on. */
const MAX_PARTS = 8;
const MIN_TASKS_PER_PART = 500;

export interface RunStart {
  kind: "start";
  runId: string;
  /** A table that several of them take in goes with the first. */
  triggers: [Trigger, ...Trigger[]];
  /** Of the Pub/Sub message that held the trigger. */
  messageId?: string;
}

interface Work {
  run: Run;
  part: string;
  tasks: Task[];
  /** The run's other triggers, each as a part of its own. */
  others: Remainder[];
}

/**
 * Lists a scope, and sends each table on.
 * @param listingMs How long one step lists before it sends what is left to itself.
 */
export function createDispatcher(context: ListingContext, listingMs: number): Step<RunStart | Remainder> {
  const paceOf = sharedPace(context);
  const currentSettings = settingsReloader(context);
  return async (message, trace): Promise<ListingOutput & LossOutput> => {
    const { run, part, tasks, others } =
      message.kind === "start" ? startRun(message, trace) : resumeRun(message, trace);
    const deadline = context.now() + listingMs;
    const hasTime = (): boolean => context.now() < deadline && !context.stopping.aborted;
    const current = { ...context, settings: await currentSettings(trace) };
    const lister = new Lister(current, run, trace, part === FIRST_PART, { ...(await paceOf(run.id)), hasTime });

    const remaining = await walk(tasks, lister, trace, hasTime);
    remaining.push(...(await walk(lister.lastTasks(), lister, trace, hasTime)));
    // Last, so that no table waits for them.
    remaining.push(...(await walk(lister.definitions.due, lister, trace, hasTime)));
    await lister.finish();

    await backOff(context, remaining, deadline);
    const remainders = [...split(run, part, remaining), ...others];
    await context.queue.send("dispatcher", remainders);
    const { dispatched, skipped } = lister;
    return {
      part,
      dispatched,
      skipped,
      notListed: trace.notListedCount,
      handedOver: remainders.map((each) => each.part),
      ignoredLists: run.scope.ignoredLists,
      definitions: lister.definitions.output,
      unchecked: lister.unchecked,
    };
  };
}

/** A remainder comes back at once. These pauses add up to about a minute, in which Resource Manager's quota refills. */
async function backOff({ cloud, now, stopping }: Engine, remaining: Task[], deadline: number): Promise<void> {
  const failures = remaining.reduce((most, task) => Math.max(most, task.failures ?? 0), 0);
  const pauseMs = Math.min(10 * cloud.connection.timing.pauseMs * 2 ** failures, deadline - now());
  if (failures > 0 && pauseMs > 0) await sleep(pauseMs, undefined, { signal: stopping }).catch(() => undefined);
}

const runOf = (id: string, trigger: Trigger, earlier: Trigger[]): Run => ({
  id,
  trigger,
  scope: compileScope(trigger.scope),
  earlier,
});

function startRun({ runId, triggers, messageId }: RunStart, trace: Trace): Work {
  const [trigger, ...rest] = triggers;
  const run = runOf(runId, trigger, []);
  trace.identify({ runId }, { part: FIRST_PART, ...formatTrigger(trigger) });
  trace.runStarted(messageId);
  const { ignoredLists } = run.scope;
  if (ignoredLists.length > 0)
    trace.warn(`Only the broadest include list counts. Ignored: ${ignoredLists.join(", ")}.`);
  const sweep: Task[] = trigger.isDryRun ? [] : [{ kind: "staged" }];
  const others = rest.flatMap((each, index) => {
    const other = runOf(runId, each, triggers.slice(0, index + 1));
    return split(other, `trigger ${index}`, firstTasks(other.scope));
  });
  return { run, part: FIRST_PART, tasks: [...sweep, ...firstTasks(run.scope)], others };
}

function resumeRun({ runId, part, tasks, trigger, earlier = [] }: Remainder, trace: Trace): Work {
  trace.identify({ runId }, { part, tasks: tasks.length });
  return { run: runOf(runId, parseTrigger(trigger), earlier.map(parseTrigger)), part, tasks, others: [] };
}

/** Captures of definitions stay together, since more instances would only exceed the quotas that they share. */
function split(run: Run, parent: string, all: Task[]): Remainder[] {
  const captures = all.filter(({ kind }) => kind === "definitions");
  const remaining = all.filter(({ kind }) => kind !== "definitions");
  const size = Math.max(MIN_TASKS_PER_PART, Math.ceil(remaining.length / MAX_PARTS));
  const shared = { runId: run.id, trigger: formatTrigger(run.trigger), earlier: run.earlier.map(formatTrigger) };
  const parts = Array.from({ length: Math.ceil(remaining.length / size) }, (_, index) =>
    remaining.slice(index * size, (index + 1) * size),
  );
  return [...parts, captures]
    .filter((tasks) => tasks.length > 0)
    .map((tasks) => ({ kind: "remainder", ...shared, part: digest([parent, tasks], 12), tasks }));
}
