import { DAY_MS, datasetName, formatName, type TableRef } from "@bqbm/core";
import type { LogEntry } from "@bqbm/gcp";

/** Cloud Logging's default retention, and that of the logs of one process. */
export const LOGS_KEPT_MS = 30 * DAY_MS;

export interface LogSelection {
  runId?: string;
  table?: TableRef;
  errorsOnly?: boolean;
  limit: number;
}

/** The table, or the scope that could not be listed. Empty if the entry is about neither. */
export function subjectOf({ fields }: LogEntry): string {
  const {
    global_tablespec_project: project,
    global_tablespec_dataset: dataset,
    global_tablespec_table: table,
  } = fields;
  return project ? formatName({ project, dataset, table }) : (fields.failed_dispatcher_entity_id ?? "");
}

export function namesAround(table: TableRef): string[] {
  return [formatName(table), datasetName(table), table.project];
}

export function entryText(entry: LogEntry): string {
  const { message = "", unified_error, unified_output_json } = entry.fields;
  const subject = subjectOf(entry);
  const parts = [message.includes(subject) ? "" : `${subject}:`, message, unified_error ?? unified_output_json];
  return parts.filter(Boolean).join(" ");
}
