import { type Config, MINUTE_MS, runIdSchema, runTimeOf, type TableRef } from "@bqbm/core";
import { eachItem, type LogEntry, LogReader, logMatch, logSince, PAGE_SIZE } from "@bqbm/gcp";
import type { DeployedSession } from "../session.ts";
import { LOGS_KEPT_MS, type LogSelection, namesAround, subjectOf } from "./log-entries.ts";

/** What the five services have printed. */
export function ofServices({ project, stages }: Config): string[] {
  const logs = ["stdout", "stderr"].map((stream) => `projects/${project}/logs/run.googleapis.com%2F${stream}`);
  return [
    logMatch("resource.type", "cloud_run_revision"),
    logMatch("logName", ...logs),
    logMatch("resource.labels.service_name", ...Object.values(stages).map(({ serviceName }) => serviceName)),
  ];
}

/** The bound on time keeps the search short, and allows for clocks that differ. */
export function ofRun(runId: string): string[] {
  return [logMatch("jsonPayload.global_run_id", runId), logSince("timestamp", runTimeOf(runId) - MINUTE_MS)];
}

export async function withLogReader<T>({ cloud }: DeployedSession, use: (reader: LogReader) => Promise<T>): Promise<T> {
  const reader = new LogReader(cloud.connection);
  try {
    return await use(reader);
  } finally {
    await reader.close();
  }
}

/** The newest entries that match, newest first, up to one more than the limit. */
export function serviceEntries(
  session: DeployedSession,
  { runId, table, errorsOnly, limit }: LogSelection,
): Promise<LogEntry[]> {
  const conditions = [
    ...ofServices(session.config),
    ...(runId ? ofRun(runId) : [logSince("timestamp", session.now() - LOGS_KEPT_MS)]),
    ...(table ? [ofTable(table)] : []),
    ...(errorsOnly ? ERRORS : []),
  ];
  const query = { conditions, newestFirst: true, pageSize: Math.min(limit + 1, PAGE_SIZE) };
  return withLogReader(session, async (reader) => {
    const entries: LogEntry[] = [];
    for await (const entry of eachItem((pageToken) => reader.list(query, pageToken))) {
      // Table names differ by letter case, which the filter ignores.
      if (table && !namesAround(table).includes(subjectOf(entry))) continue;
      if (entries.push(entry) > limit) break;
    }
    return entries;
  });
}

/** A failed call also has a unified entry, which only repeats its error. */
const ERRORS = [
  `severity>=ERROR OR ${logMatch("jsonPayload.global_app_log", "RETRYABLE_EXCEPTIONS_LOG")}`,
  `NOT ${logMatch("jsonPayload.global_app_log", "UNIFIED_LOG")}`,
];

/** Its own entries, and those that say why it was never reached. */
function ofTable(table: TableRef): string {
  const own = (["project", "dataset", "table"] as const).map((part) =>
    logMatch(`jsonPayload.global_tablespec_${part}`, table[part]),
  );
  return `(${own.join(" AND ")}) OR ${logMatch("jsonPayload.failed_dispatcher_entity_id", ...namesAround(table))}`;
}

/** The ids of the latest runs, newest first. */
export function serviceRuns(session: DeployedSession, limit: number): Promise<string[]> {
  const conditions = [
    ...ofServices(session.config),
    logMatch("jsonPayload.global_app_log", "RUN_LOG"),
    logSince("timestamp", session.now() - LOGS_KEPT_MS),
  ];
  return withLogReader(session, async (reader) => {
    // A trigger that is delivered again logs its run again.
    const ids = new Set<string>();
    const query = { conditions, newestFirst: true, pageSize: limit * 2 };
    for await (const { fields } of eachItem((pageToken) => reader.list(query, pageToken))) {
      const id = runIdSchema.safeParse(fields.global_run_id);
      if (id.success && ids.add(id.data).size === limit) break;
    }
    return [...ids].sort().reverse();
  });
}
