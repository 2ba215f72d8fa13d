import {
  formatListEntry,
  formatTrigger,
  InputError,
  parseTable,
  parseTrigger,
  type Settings,
  type Trigger,
} from "@bqbm/core";
import type { DeployedSession } from "../session.ts";

export interface RunRequest {
  /** By default those that are neither dry nor forced. The services take only one at a time. */
  scheduler?: string;
  /** In place of a scheduler's scope. */
  tables?: string[];
  force?: boolean;
  dryRun?: boolean;
}

/** A trigger on its way. The dispatcher names the run. */
export interface StartedRun {
  messageId: string;
  startedAt: number;
}

/** Publishes what Cloud Scheduler would. */
export async function startRun({ cloud, config, now }: DeployedSession, request: RunRequest): Promise<StartedRun> {
  const [only, another] = triggersFor(config, request);
  if (another) throw whichScheduler(config, "There are several schedulers.");
  const trigger = formatTrigger(only);
  const startedAt = now();
  const [messageId = ""] = await cloud.publisher.publishAll(config.stages.dispatcher.topic, [trigger]);
  return { messageId, startedAt };
}

/** One trigger for each scope of the run. They all have the same flags. */
export function triggersFor(
  settings: Settings,
  { scheduler, tables = [], force = false, dryRun = false }: RunRequest,
): [Trigger, ...Trigger[]] {
  const flagged = ({ scope, isForceRun, isDryRun }: Trigger): Trigger => ({
    scope,
    isForceRun: isForceRun || force,
    isDryRun: isDryRun || dryRun,
  });
  if (tables.length > 0)
    return [flagged(parseTrigger({ tableIncludeList: tables.map((table) => formatListEntry(parseTable(table))) }))];
  const { schedulers } = settings;
  const ordinary = schedulers.filter(({ trigger }) => !trigger.isDryRun && !trigger.isForceRun);
  if (scheduler === undefined && ordinary.length === 0 && schedulers.length > 1)
    throw whichScheduler(settings, "There are several schedulers.");
  const byDefault = ordinary.length > 0 ? ordinary : schedulers;
  const [first, ...rest] = scheduler === undefined ? byDefault : schedulers.filter(({ name }) => name === scheduler);
  if (!first) throw whichScheduler(settings, `There is no scheduler "${scheduler}".`);
  return [flagged(first.trigger), ...rest.map(({ trigger }) => flagged(trigger))];
}

function whichScheduler({ schedulers }: Settings, problem: string): InputError {
  return new InputError(`${problem} Give --scheduler one of: ${schedulers.map((each) => each.name).join(", ")}.`);
}
