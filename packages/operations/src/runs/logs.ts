// The log entries of runs, whether the five services or one process did them.

import { isoTime, logLineOf, withoutUndefined } from "@bqbm/core";
import { type LogEntry, unlessStatus } from "@bqbm/gcp";
import { type DeployedSession, isDeployed, type Session } from "../session.ts";
import { type LogSelection, namesAround, subjectOf } from "./log-entries.ts";
import { serviceEntries, serviceRuns } from "./service-logs.ts";

/** The newest entries that match, oldest first. */
export async function readLogs(
  session: Session,
  selection: LogSelection,
): Promise<{ entries: LogEntry[]; hasOlder: boolean }> {
  const entries = await fromBoth(session, storedEntries(session, selection), (deployed) =>
    serviceEntries(deployed, selection),
  );
  entries.sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
  return { entries: entries.slice(0, selection.limit).reverse(), hasOlder: entries.length > selection.limit };
}

/** The ids of the latest runs, newest first. */
export async function listRuns(session: Session, limit: number): Promise<string[]> {
  const ids = await fromBoth(session, session.repository.runLogs.runIds(), (deployed) => serviceRuns(deployed, limit));
  return [...new Set(ids)].sort().reverse().slice(0, limit);
}

/** Whether a run has left any trace. */
export async function isLoggedRun(session: Session, runId: string): Promise<boolean> {
  const ids = await fromBoth(session, session.repository.runLogs.runIds(), async (deployed) =>
    (await serviceEntries(deployed, { runId, limit: 1 })).map(() => runId),
  );
  return ids.includes(runId);
}

/** Whoever may read the services' log need not be able to read the catalog's bucket too. */
async function fromBoth<T>(
  session: Session,
  stored: Promise<T[]>,
  logged: (session: DeployedSession) => Promise<T[]>,
): Promise<T[]> {
  if (!isDeployed(session)) return stored;
  const [first = [], second] = await Promise.all([unlessStatus(403, stored), logged(session)]);
  return [...first, ...second];
}

async function storedEntries({ repository, now }: Session, selection: LogSelection): Promise<LogEntry[]> {
  const { runId, table, errorsOnly, limit } = selection;
  const entries: LogEntry[] = [];
  const onNewer = (message: string): void => {
    const [id, time] = [String(entries.length), now()];
    entries.push({
      id,
      time: isoTime(time),
      receivedAt: time,
      severity: "WARNING",
      service: "bqbm",
      fields: { message },
    });
  };
  for await (const { events } of repository.runLogs.parts(selection, onNewer)) {
    for (const { time, event } of events.toReversed()) {
      if (runId && event.subject.runId !== runId) continue;
      if (errorsOnly && event.kind !== "error" && event.kind !== "notListed") continue;
      const { severity, message, fields } = logLineOf(event);
      const entry: LogEntry = {
        id: String(entries.length),
        time: isoTime(time),
        receivedAt: time,
        severity,
        service: event.component.replace("_", "-"),
        fields: withoutUndefined({ ...fields, message }),
      };
      if (table && !namesAround(table).includes(subjectOf(entry))) continue;
      if (entries.push(entry) > limit) return entries;
    }
  }
  return entries;
}
