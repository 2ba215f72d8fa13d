import { runInThisProcess } from "@bqbm/backup";
import { logLineOf, parseTrigger, type RunEvent, type RunReport, RunTally, runIdFor } from "@bqbm/core";
import { Cloud } from "@bqbm/gcp";
import { Repository } from "@bqbm/repository";
import type { Deployment, Entry, TriggerOptions } from "./deployment.ts";
import { HOST } from "./estate.ts";

export interface RunningProcess {
  runId: string;
  /** Undefined if it was killed. */
  ended: Promise<RunReport | undefined>;
  kill(): void;
}

export const isProcess = (caller: string): boolean => caller.startsWith("cli#");

/** What `bqbm run --here` does, on a deployment's clock and timing. Its events join the services' log entries. */
export function startProcess(
  deployment: Deployment,
  { isForceRun = false, isDryRun = false, scope = { projectIncludeList: ["shop"] } }: TriggerOptions = {},
): RunningProcess {
  const { emulator, now, timing } = deployment;
  emulator.clock.advance(2);
  const trigger = parseTrigger({ isForceRun, isDryRun, bigQueryScope: scope });
  const runId = runIdFor(now(), trigger);
  const caller = `cli#${runId}`;
  const stopping = deployment.enrol(caller);
  const onEvent = (event: RunEvent): void => {
    const { severity, message, fields } = logLineOf(event);
    if (!stopping.aborted) deployment.entries.push({ severity, message, ...fields } as Entry);
  };
  const run = async (): Promise<RunReport | undefined> => {
    const cloud = new Cloud({ project: HOST, caller, emulator: emulator.address, timing });
    const settings = await deployment.cloud.loadConfig();
    const tally = new RunTally();
    const context = { cloud, settings, repository: new Repository(cloud, settings, now), now };
    await runInThisProcess(context, { runId, triggers: [trigger], tally, onEvent, stopping, patienceMs: 1500 });
    return stopping.aborted ? undefined : tally.report();
  };
  return { runId, ended: run(), kill: () => deployment.kill(caller) };
}
