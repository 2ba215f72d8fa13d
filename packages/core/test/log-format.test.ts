import { expect, test } from "vitest";
import { eventOfLogEntry, logLineOf } from "../src/index.ts";
import { run, TABLE } from "./backups.ts";

const subject = { runId: run(1), trackingId: `${run(1)}_t`, table: TABLE };
const event = (more) => ({ subject, component: "dispatcher", ...more });
const fault = (isRetried: boolean) => ({ name: "", message: "No.", code: "", reason: "", isRetried });

test.each([
  [{ kind: "runStarted", messageId: "7" }, "INFO", "RUN_LOG", { run_trigger_message_id: "7" }],
  [{ kind: "dispatched" }, "INFO", "DISPATCHED_REQUESTS_LOG", { dispatched_tablespec: "shop.sales.orders" }],
  [{ kind: "error", fault: fault(true) }, "WARNING", "RETRYABLE_EXCEPTIONS_LOG", { retryable_ex_msg: "No." }],
  [{ kind: "error", fault: fault(false) }, "ERROR", "NON_RETRYABLE_EXCEPTIONS_LOG", { non_retryable_ex_msg: "No." }],
  [
    { kind: "stepFailed", component: "snapshoter_gcs", input: {}, fault: fault(true) },
    "WARNING",
    "UNIFIED_LOG",
    { unified_component: "-3", unified_is_successful: "false", unified_is_retryable_error: "true" },
  ],
])("$kind is logged as the original tool logs it", (happening, severity, kind, fields) => {
  const common = { global_app_log: kind, global_tracker: subject.trackingId, global_is_dry_run: "false" };
  expect(logLineOf(event(happening))).toMatchObject({ severity, fields: { ...common, ...fields } });
});

test.each([
  { kind: "dispatched" },
  { kind: "notListed", scope: "shop.gone", fault: fault(false) },
  { kind: "warning", message: "Mind." },
  { kind: "stepEnded", component: "tagger", input: { a: 1 }, output: { outcome: "recorded" } },
  { kind: "stepFailed", component: "snapshoter_bq", input: { a: 1 }, fault: fault(true) },
])("$kind is read back from its entry", (happening) => {
  const { fields, message } = logLineOf(event(happening));
  expect(eventOfLogEntry({ ...fields, message })).toEqual(event(happening));
});

test("a value too long for an entry stays JSON, and keeps its short members", () => {
  const { fields } = logLineOf(event({ kind: "stepEnded", input: { a: 1, b: "x".repeat(40_000) }, output: {} }));
  expect(JSON.parse(fields.unified_input_json)).toEqual({ a: 1, isTruncated: true });
});

test("someone else's entry does no harm", () => {
  expect(eventOfLogEntry({ global_app_log: "THEIRS" })).toBeUndefined();
  const fields = { global_app_log: "UNIFIED_LOG", unified_is_successful: "true", unified_output_json: "{" };
  expect(eventOfLogEntry(fields)).toMatchObject({ kind: "stepEnded", input: null, output: {} });
});
