import { setTimeout as sleep } from "node:timers/promises";
import {
  compileScope,
  digest,
  FIRST_PART,
  firstTasks,
  formatTrigger,
  parseTrigger,
  runIdFor,
  type Trigger,
} from "@bqbm/core";
import { ResourceManager } from "@bqbm/gcp";
import { Staging } from "@bqbm/repository";
import {
  type Delivery,
  type Handler,
  parseMessage,
  type Service,
  type ServiceContext,
  type Trace,
} from "@bqbm/runtime";
import { Lister, type ListingContext, type Run } from "./listing.ts";
import { type Remainder, remainderSchema, type Task } from "./tasks.ts";
import { walk } from "./walk.ts";

/** A remainder is split into this many messages at most, for several instances to work on. */
const MAX_PARTS = 8;
const MIN_TASKS_PER_PART = 500;

export const dispatcher: Service = {
  name: "dispatcher",
  component: "1",
  createHandler(context: ServiceContext): Handler {
    const resources = new ResourceManager(context.cloud.connection);
    context.onClose(() => resources.close());
    const staging = new Staging(context.cloud, context.config.buckets.flags);
    return (delivery, trace) => dispatch({ ...context, resources, staging }, delivery, trace);
  },
};

/** A run's listing has ended once every part that an output names has an output of its own. */
async function dispatch(context: ListingContext, delivery: Delivery, trace: Trace): Promise<object> {
  const { run, part, tasks } = isRemainder(delivery.data) ? resumeRun(delivery, trace) : startRun(delivery, trace);
  const { timeoutSeconds, ackDeadlineSeconds } = context.config.stages.dispatcher;
  // Half, because the listings in flight, with their retries, still have to end.
  const deadline = context.now() + (Math.min(timeoutSeconds, ackDeadlineSeconds) * 1000) / 2;
  const lister = new Lister(context, run, trace);

  const remaining = await walk(tasks, lister, trace, () => context.now() < deadline && !context.stopping.aborted);

  await backOff(context, remaining, deadline);
  const remainders = split(run, part, remaining);
  await context.cloud.publisher.publishAll(context.config.stages.dispatcher.topic, remainders);
  const { dispatched, skipped } = lister;
  return {
    part,
    dispatched,
    skipped,
    notListed: trace.notListedCount,
    handedOver: remainders.map((each) => each.part),
    ignoredLists: run.scope.ignoredLists,
  };
}

/** A remainder comes back at once. These pauses add up to about a minute, in which Resource Manager's quota refills. */
async function backOff({ cloud, now, stopping }: ListingContext, remaining: Task[], deadline: number): Promise<void> {
  const failures = remaining.reduce((most, task) => Math.max(most, task.failures ?? 0), 0);
  const pauseMs = Math.min(10 * cloud.connection.timing.pauseMs * 2 ** failures, deadline - now());
  if (failures > 0 && pauseMs > 0) await sleep(pauseMs, undefined, { signal: stopping }).catch(() => undefined);
}

interface Work {
  run: Run;
  part: string;
  tasks: Task[];
}

const isRemainder = (data: unknown): boolean => (data as Partial<Remainder> | null)?.kind === "remainder";

function startRun({ data, messageId, publishTime }: Delivery, trace: Trace): Work {
  const trigger = parseTrigger(data);
  const run = { id: runIdFor(publishTime, trigger), trigger, scope: compileScope(trigger.scope) };
  trace.identify({ runId: run.id }, { part: FIRST_PART, ...formatTrigger(trigger) });
  trace.runStarted(messageId);
  const { ignoredLists } = run.scope;
  if (ignoredLists.length > 0)
    trace.warn(`Only the broadest include list counts. Ignored: ${ignoredLists.join(", ")}.`);
  const sweep: Task[] = trigger.isDryRun ? [] : [{ kind: "staged" }];
  return { run, part: FIRST_PART, tasks: [...sweep, ...firstTasks(run.scope)] };
}

function resumeRun({ data }: Delivery, trace: Trace): Work {
  const { runId, part, tasks, ...remainder } = parseMessage(remainderSchema, data);
  trace.identify({ runId }, { part, tasks: tasks.length });
  const trigger: Trigger = parseTrigger(remainder.trigger);
  return { run: { id: runId, trigger, scope: compileScope(trigger.scope) }, part, tasks };
}

function split(run: Run, parent: string, remaining: Task[]): Remainder[] {
  const size = Math.max(MIN_TASKS_PER_PART, Math.ceil(remaining.length / MAX_PARTS));
  return Array.from({ length: Math.ceil(remaining.length / size) }, (_, index) => {
    const tasks = remaining.slice(index * size, (index + 1) * size);
    const part = digest([parent, tasks], 12);
    return { kind: "remainder", runId: run.id, part, trigger: formatTrigger(run.trigger), tasks };
  });
}
