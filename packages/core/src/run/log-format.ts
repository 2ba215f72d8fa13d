// Run events as the original tool's log entries, which the monitoring views read, and back. All values are strings.
import { formatName, type ResourceRef } from "../names.ts";
import type { Component, Fault, Happening, RunEvent, StepOutput } from "./events.ts";
import { MAX_TEXT_LENGTH } from "./trace.ts";

/** Cloud Logging takes about 256 KiB in one entry. */
const MAX_JSON_LENGTH = 30_000;

export type LogFields = Record<string, string | undefined>;

export interface LogLine {
  severity: "INFO" | "WARNING" | "ERROR";
  message: string;
  fields: LogFields;
}

/** The values of `unified_component`. */
const COMPONENT_CODES: Record<Component, string> = {
  dispatcher: "1",
  configurator: "2",
  snapshoter_bq: "3",
  snapshoter_gcs: "-3",
  tagger: "4",
  autoloader: "autoloader",
};
const COMPONENTS = new Map(Object.entries(COMPONENT_CODES).map(([name, code]) => [code, name as Component]));

/** The values of `global_app_log` that `eventOfLogEntry` reads. */
export const TALLIED_LOGS = [
  "UNIFIED_LOG",
  "DISPATCHED_REQUESTS_LOG",
  "FAILED_DISPATCHED_REQUESTS_LOG",
  "WARNING_LOG",
  "LOSS_LOG",
];

export function logLineOf(event: RunEvent): LogLine {
  const { runId, trackingId, table } = event.subject;
  const { project = "", dataset = "", table: tableName = "" }: Partial<ResourceRef> = table ?? {};
  const [severity, kind, message, fields] = render(event);
  return {
    severity,
    message: message.slice(0, MAX_TEXT_LENGTH),
    fields: {
      global_app_log: kind,
      global_run_id: runId,
      global_tracker: trackingId ?? runId,
      global_is_dry_run: String(runId.endsWith("-D")),
      global_tablespec_project: project,
      global_tablespec_dataset: dataset,
      global_tablespec_table: tableName,
      ...fields,
    },
  };
}

type Rendered = [severity: LogLine["severity"], kind: string, message: string, fields: LogFields];

function render(event: RunEvent): Rendered {
  const { runId, trackingId = runId, table } = event.subject;
  const name = table && formatName(table);
  switch (event.kind) {
    case "runStarted":
      return ["INFO", "RUN_LOG", `Run ${runId} started`, { run_trigger_message_id: event.messageId }];
    case "dispatched": {
      const fields = { dispatched_tracking_id: trackingId, dispatched_tablespec: name };
      return ["INFO", "DISPATCHED_REQUESTS_LOG", `Dispatched ${name}`, fields];
    }
    case "notListed": {
      const { scope, fault } = event;
      const fields = {
        failed_dispatcher_entity_id: scope,
        failed_dispatcher_ex_name: fault.name,
        failed_dispatcher_ex_msg: fault.message,
      };
      const message = `${scope} is not protected by this run: ${fault.message}`;
      return ["ERROR", "FAILED_DISPATCHED_REQUESTS_LOG", message, fields];
    }
    case "loss":
      return ["ERROR", "LOSS_LOG", event.loss.message, { loss_scope: event.loss.scope, loss_kind: event.loss.kind }];
    case "definitions":
      return ["INFO", "DEFINITIONS_LOG", event.message, {}];
    case "warning":
      return ["WARNING", "WARNING_LOG", event.message, {}];
    case "error":
      return renderError(event.fault, trackingId);
    case "stepEnded":
    case "stepFailed": {
      const fault = event.kind === "stepFailed" ? event.fault : undefined;
      const ending = fault ? (fault.isRetried ? "Will be retried" : "Failed") : "Done";
      const fields = {
        unified_component: COMPONENT_CODES[event.component],
        unified_run_id: runId,
        unified_tracking_id: trackingId,
        unified_target_table: name,
        unified_input_json: toJson(event.input),
        unified_is_retryable_error: String(fault?.isRetried === true),
        unified_output_json: event.kind === "stepEnded" ? toJson(event.output) : undefined,
        unified_is_successful: String(!fault),
        unified_error: fault?.message,
      };
      return [fault ? severityOf(fault) : "INFO", "UNIFIED_LOG", name ? `${ending}: ${name}` : ending, fields];
    }
  }
}

const severityOf = ({ isRetried }: Fault): LogLine["severity"] => (isRetried ? "WARNING" : "ERROR");

function renderError(fault: Fault, trackingId: string): Rendered {
  const prefix = fault.isRetried ? "retryable_ex" : "non_retryable_ex";
  const fields = {
    [`${prefix}_tracking_id`]: trackingId,
    [`${prefix}_name`]: fault.name,
    [`${prefix}_msg`]: fault.message,
    [`${prefix}_code`]: fault.code,
    [`${prefix}_reason`]: fault.reason,
  };
  const kind = fault.isRetried ? "RETRYABLE_EXCEPTIONS_LOG" : "NON_RETRYABLE_EXCEPTIONS_LOG";
  return [severityOf(fault), kind, fault.message, fields];
}

/** Cutting JSON would make it unreadable to the views, so a long value loses its long members instead. */
function toJson(value: unknown): string {
  const json = JSON.stringify(value);
  if (json.length <= MAX_JSON_LENGTH) return json;
  const short = Object.entries(value as object).filter(
    ([, member]) => JSON.stringify(member ?? null).length < MAX_JSON_LENGTH / 4,
  );
  return JSON.stringify({ ...Object.fromEntries(short.slice(0, 20)), isTruncated: true });
}

/** The event behind an entry of one of `TALLIED_LOGS`. An entry that does not name its service counts as the dispatcher's. */
export function eventOfLogEntry(fields: LogFields): RunEvent | undefined {
  const {
    global_tablespec_project: project,
    global_tablespec_dataset: dataset,
    global_tablespec_table: table,
  } = fields;
  const subject = {
    runId: fields.global_run_id ?? "",
    trackingId: fields.global_tracker,
    table: project && dataset && table ? { project, dataset, table } : undefined,
  };
  const happening = happeningOf(fields);
  return (
    happening && { ...happening, subject, component: COMPONENTS.get(fields.unified_component ?? "") ?? "dispatcher" }
  );
}

function happeningOf(fields: LogFields): Happening | undefined {
  const isRetried = fields.unified_is_retryable_error === "true";
  const fault = (message = ""): Fault => ({ name: "", message, code: "", reason: "", isRetried });
  switch (fields.global_app_log) {
    case "DISPATCHED_REQUESTS_LOG":
      return { kind: "dispatched" };
    case "FAILED_DISPATCHED_REQUESTS_LOG":
      return {
        kind: "notListed",
        scope: fields.failed_dispatcher_entity_id ?? "",
        fault: fault(fields.failed_dispatcher_ex_msg),
      };
    case "LOSS_LOG":
      return {
        kind: "loss",
        loss: { scope: fields.loss_scope ?? "", kind: fields.loss_kind ?? "", message: fields.message ?? "" },
      };
    case "WARNING_LOG":
      return { kind: "warning", message: fields.message ?? "" };
    case "UNIFIED_LOG": {
      const input = parse(fields.unified_input_json);
      return fields.unified_is_successful === "true"
        ? { kind: "stepEnded", input, output: parse(fields.unified_output_json) ?? {} }
        : { kind: "stepFailed", input, fault: fault(fields.unified_error) };
    }
    default:
      return undefined;
  }
}

/** Anyone who may write to the project's log can put anything here. */
function parse(json: string | undefined): StepOutput | null {
  try {
    return JSON.parse(json ?? "null");
  } catch {
    return null;
  }
}
