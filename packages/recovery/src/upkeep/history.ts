import { configLocation, decodeText, digest, timeText } from "@bqbm/core";
import { type Day, dayOf, readDays, storeDay } from "../report/history.ts";
import { type LossEvent, recordedLosses } from "../report/losses.ts";
import type { StatusReport } from "../status/report.ts";
import { protectionStatus } from "../status/status.ts";
import type { TaskResult, UpkeepContext, UpkeepTask } from "./task.ts";

/** Notes for later reports how things stand. What is unprotected is no failure of upkeep's. */
export const historyTask: UpkeepTask = {
  name: "history",
  async run(context: UpkeepContext): Promise<TaskResult> {
    const notes: string[] = [];
    const [[last], status, losses] = await Promise.all([
      readDays(context, { last: 1 }, (message) => notes.push(message)),
      settledStatus(context),
      recordedLosses(context),
    ]);
    const day = dayOf(status, last);
    const known = new Set(last?.knownLosses);
    const stateOf = ({ key, status }: LossEvent): string => `${key} ${status}`;
    await storeDay(context, {
      ...day,
      losses: losses
        .filter((loss) => !known.has(stateOf(loss)))
        .map((loss) => (loss.status === "open" ? loss : { ...loss, endedAt: loss.endedAt ?? day.coverage.at })),
      knownLosses: losses.map(stateOf),
      variables: await noteVariables(context, last),
    });
    return { counts: { days: 1 }, summary: "", problems: [], notes };
  },
};

/** What a run has yet to reach may count as unprotected, so such a reading is taken again when it has ended. */
async function settledStatus(context: UpkeepContext): Promise<StatusReport> {
  const ending = context.runUnderWay?.();
  const status = await protectionStatus(context, { signal: context.signal, isBrief: true });
  return status.unprotected === 0 || !ending ? status : ending.then(() => settledStatus(context));
}

/** Terraform leaves no record with us, so upkeep makes one when it finds the variables changed. */
async function noteVariables({ cloud, settings, repository }: UpkeepContext, last?: Day): Promise<Day["variables"]> {
  const stored = settings.keptBy === "terraform" && (await cloud.storage.read(configLocation(settings.project)));
  if (!stored) return undefined;
  const values: Record<string, unknown> = JSON.parse(decodeText(stored.bytes));
  const digests = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, digest(value, 12)]));
  const known = last?.variables ?? digests;
  const changed = Object.keys({ ...known, ...digests }).filter((name) => known[name] !== digests[name]);
  if (changed.length === 0) return digests;
  const items = changed.map((name) => `${name} is now ${JSON.stringify(values[name] ?? null)}`);
  const what = `Change ${changed.join(", ")}, at some time since ${last && timeText(last.coverage.at)}`;
  await repository.audit.add({ action: "settings", by: "Terraform", what, items, outcome: "Done." }, stored.generation);
  return digests;
}
