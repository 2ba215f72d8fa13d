import { type Config, formatName, formatTrigger, InputError, parseTable, parseTrigger, type Trigger } from "@bqbm/core";
import type { Session } from "../session.ts";

export interface RunRequest {
  /** May be left out when there is only one, or only one that is neither dry nor forced. */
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
export async function startRun({ cloud, config, now }: Session, request: RunRequest): Promise<StartedRun> {
  const trigger = formatTrigger(triggerFor(config, request));
  const startedAt = now();
  const [messageId = ""] = await cloud.publisher.publishAll(config.stages.dispatcher.topic, [trigger]);
  return { messageId, startedAt };
}

function triggerFor(config: Config, { scheduler, tables = [], force = false, dryRun = false }: RunRequest): Trigger {
  const { scope, isForceRun, isDryRun } =
    tables.length > 0
      ? parseTrigger({ tableIncludeList: tables.map((table) => formatName(parseTable(table))) })
      : schedulerTrigger(config, scheduler);
  return { scope, isForceRun: isForceRun || force, isDryRun: isDryRun || dryRun };
}

function schedulerTrigger({ schedulers }: Config, name: string | undefined): Trigger {
  const ordinary = schedulers.filter(({ trigger }) => !trigger.isDryRun && !trigger.isForceRun);
  const byDefault = ordinary.length > 0 ? ordinary : schedulers;
  const [only, another] = name === undefined ? byDefault : schedulers.filter((each) => each.name === name);
  if (only && !another) return only.trigger;
  const problem = only ? "There are several schedulers." : `There is no scheduler "${name}".`;
  throw new InputError(`${problem} Give --scheduler one of: ${schedulers.map((each) => each.name).join(", ")}.`);
}
