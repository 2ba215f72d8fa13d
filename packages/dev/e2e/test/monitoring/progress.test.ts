import { DAY_MS, MINUTE_MS } from "@bqbm/core";
import { expect, it, onTestFinished } from "vitest";
import { EXPORT_POLICY, HOST, SNAPSHOT_POLICY } from "../../src/index.ts";
import { PATIENTLY } from "../cli/processes.ts";
import { ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { startMonitored } from "./monitor.ts";

async function monitor(options?) {
  const { deployment, view } = await startMonitored(options);
  onTestFinished(() => deployment.close());
  deployment.emulator.bigquery.createTable(ORDERS, PLAIN, ROWS);
  const summary = async (runId: string) => (await view("v_run_summary_counts", `WHERE run_id = '${runId}'`))[0];
  return { deployment, emulator: deployment.emulator, view, summary };
}

it("counts a table from its dispatch, and shows it as retried until it ends", async () => {
  const { deployment, emulator, view, summary } = await monitor();
  const configurator = emulator.pubsub.subscription("configurator_push_sub");
  configurator.pause();
  const runId = deployment.trigger();
  await expect.poll(() => deployment.entries.some((entry) => entry.unified_component === "1"), PATIENTLY).toBe(true);
  expect(await summary(runId)).toMatchObject({
    dispatched_table_requests: 1,
    progress: { incomplete_requests: 1, completion_coverage: 0, is_listed: true, is_complete: false },
  });
  expect(await view("v_run_summary")).toMatchObject([{ status: null }]);

  const heal = emulator.faults.add(({ caller }) =>
    caller.startsWith("configurator") ? { fail: { status: 503, reason: "backendError" } } : undefined,
  );
  configurator.resume();
  await expect.poll(() => deployment.entries.some((entry) => entry.retryable_ex_msg), PATIENTLY).toBe(true);
  heal();
  expect(await view("v_run_summary")).toMatchObject([{ status: "Retried" }]);
  await deployment.settle();
  expect(await view("v_run_summary")).toMatchObject([{ status: "Success" }]);
});

it.each([
  [
    "a part that was handed over",
    (payload) => payload.unified_component === "1" && !/"first"/.test(payload.unified_input_json),
  ],
  ["a table", (payload) => payload.global_tablespec_table === "orders"],
])("is not complete while the entries of %s are missing", async (_name, isLate) => {
  const { deployment, emulator, summary } = await monitor({ variables: { dispatcher_service_timeout_seconds: 100 } });
  emulator.bigquery.createTable("shop.sales.other", PLAIN, ROWS);
  emulator.faults.add(({ method }) =>
    method === "bigquery.datasets.list" ? { after: () => emulator.clock.advance(MINUTE_MS) } : undefined,
  );
  emulator.logging.sinkFaults.add(({ entry }) => (isLate(entry.jsonPayload ?? {}) ? { delayMs: DAY_MS } : undefined));
  const runId = await deployment.run();
  expect((await summary(runId)).progress).toMatchObject({
    incomplete_requests: 0,
    completion_coverage: null,
    is_complete: false,
  });
  emulator.clock.advance(DAY_MS);
  expect(await summary(runId)).toMatchObject({
    run_duration_mins: 1,
    progress: { completed_requests: 2, completion_coverage: 1, is_complete: true },
  });
});

it("credits a long export to the run that started it, and not to one that found it running", async () => {
  const { deployment, emulator, summary } = await monitor({ policy: EXPORT_POLICY });
  emulator.bigquery.jobRules.add(({ kind }) => (kind === "extract" ? { durationMs: 90 * MINUTE_MS } : undefined));
  const first = await deployment.run();
  emulator.clock.advance(60 * MINUTE_MS);
  const second = await deployment.run();
  expect((await summary(first)).progress).toMatchObject({ incomplete_requests: 1 });
  emulator.clock.advance(30 * MINUTE_MS);
  await deployment.settle();
  expect(await summary(first)).toMatchObject({ run_duration_mins: 90, details: { backed_up_tables_count: 1 } });
  expect(await summary(second)).toMatchObject({
    progress: { is_complete: true },
    details: { tables_in_progress: 1, backed_up_tables_count: 0 },
  });
});

it("counts one backup when requests are delivered again after it was recorded", async () => {
  const { deployment, emulator, view, summary } = await monitor();
  let deliveries = 0;
  emulator.pubsub.deliveryFaults.add(() => (++deliveries <= 3 ? { loseAck: true } : undefined));
  const runId = await deployment.run();
  expect(deployment.entries.filter((entry) => entry.unified_component === "2").length).toBeGreaterThan(1);
  expect(await summary(runId)).toMatchObject({ dispatched_table_requests: 1, details: { backed_up_tables_count: 1 } });
  expect(await view("v_audit_log_by_table")).toMatchObject([{ is_backup_time: true, is_successful_run: true }]);
});

it("counts an unchanged table as a success, but not as backed up", async () => {
  const { deployment, summary } = await monitor({ policy: { ...SNAPSHOT_POLICY, backup_only_if_changed: "true" } });
  await deployment.run();
  const { details } = await summary(await deployment.nextDay());
  expect(details).toMatchObject({ success_count: 1, tables_unchanged: 1, backed_up_tables_count: 0 });
});

it("reads the history that the Java tool left in the table", async () => {
  const { emulator, view, summary } = await monitor();
  const runId = "1714543203512-H";
  const log = (table: string, component: string, input: object, output: object) => {
    const entry = {
      global_app: "bq_backup_manager",
      global_app_log: "UNIFIED_LOG",
      global_run_id: runId,
      global_tracker: `${runId}-${table}`,
      global_tablespec_project: "shop",
      global_tablespec_dataset: "sales",
      global_tablespec_table: table,
      unified_component: component,
      unified_is_successful: "true",
      unified_input_json: JSON.stringify(input),
      unified_output_json: JSON.stringify(output),
    };
    emulator.logging.ingestStdout({ project: HOST, service: "any" }, JSON.stringify(entry));
  };
  log("", "1", {}, {});
  for (const table of ["done", "half", "idle"]) {
    log(table, "2", {}, { isBackupTime: table !== "idle", backupPolicy: { method: "BOTH" } });
    if (table !== "idle") log(table, "4", { appliedBackupMethod: "BIGQUERY_SNAPSHOT" }, {});
  }
  log("done", "4", { appliedBackupMethod: "GCS_SNAPSHOT" }, {});
  expect(await summary(runId)).toMatchObject({
    progress: { incomplete_requests: 1, is_listed: true },
    details: { backed_up_tables_count: 1, tables_not_due_for_backup: 1 },
  });
  expect(await view("v_backed_up_tables")).toMatchObject([{ table: "done", backup_method: "BOTH" }]);
});
