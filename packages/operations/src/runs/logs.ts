import {
  type Config,
  DAY_MS,
  datasetName,
  formatName,
  MINUTE_MS,
  runIdSchema,
  runTimeOf,
  type TableRef,
} from "@bqbm/core";
import { eachItem, type LogEntry, LogReader, logMatch, logSince, PAGE_SIZE } from "@bqbm/gcp";
import type { Session } from "../session.ts";

/** Cloud Logging's default retention. */
const KEPT_FOR_MS = 30 * DAY_MS;

export interface LogSelection {
  runId?: string;
  table?: TableRef;
  errorsOnly?: boolean;
  limit: number;
}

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

export async function withLogReader<T>({ cloud }: Session, use: (reader: LogReader) => Promise<T>): Promise<T> {
  const reader = new LogReader(cloud.connection);
  try {
    return await use(reader);
  } finally {
    await reader.close();
  }
}

/** The newest entries that match, oldest first. */
export function readLogs(
  session: Session,
  { runId, table, errorsOnly, limit }: LogSelection,
): Promise<{ entries: LogEntry[]; hasOlder: boolean }> {
  const conditions = [
    ...ofServices(session.config),
    ...(runId ? ofRun(runId) : [logSince("timestamp", session.now() - KEPT_FOR_MS)]),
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
    return { entries: entries.slice(0, limit).reverse(), hasOlder: entries.length > limit };
  });
}

/** The table, or the scope that could not be listed. Empty if the entry is about neither. */
function subjectOf({ fields }: LogEntry): string {
  const {
    global_tablespec_project: project,
    global_tablespec_dataset: dataset,
    global_tablespec_table: table,
  } = fields;
  return project ? formatName({ project, dataset, table }) : (fields.failed_dispatcher_entity_id ?? "");
}

/** A failed call also has a unified entry, which only repeats its error. */
const ERRORS = [
  `severity>=ERROR OR ${logMatch("jsonPayload.global_app_log", "RETRYABLE_EXCEPTIONS_LOG")}`,
  `NOT ${logMatch("jsonPayload.global_app_log", "UNIFIED_LOG")}`,
];

function namesAround(table: TableRef): string[] {
  return [formatName(table), datasetName(table), table.project];
}

/** Its own entries, and those that say why it was never reached. */
function ofTable(table: TableRef): string {
  const own = (["project", "dataset", "table"] as const).map((part) =>
    logMatch(`jsonPayload.global_tablespec_${part}`, table[part]),
  );
  return `(${own.join(" AND ")}) OR ${logMatch("jsonPayload.failed_dispatcher_entity_id", ...namesAround(table))}`;
}

export function entryText(entry: LogEntry): string {
  const { message = "", unified_error, unified_output_json } = entry.fields;
  const subject = subjectOf(entry);
  const parts = [message.includes(subject) ? "" : `${subject}:`, message, unified_error ?? unified_output_json];
  return parts.filter(Boolean).join(" ");
}

/** The ids of the latest runs, newest first. */
export function listRuns(session: Session, limit: number): Promise<string[]> {
  const conditions = [
    ...ofServices(session.config),
    logMatch("jsonPayload.global_app_log", "RUN_LOG"),
    logSince("timestamp", session.now() - KEPT_FOR_MS),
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
