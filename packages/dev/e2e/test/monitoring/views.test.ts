import { readdirSync, readFileSync } from "node:fs";
import { POLICY_FIELD_NAMES, parseTable, runTimeOf } from "@bqbm/core";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { BOTH_POLICY, HOST, SNAPSHOT_POLICY } from "../../src/index.ts";
import { fromRoot } from "../cli/processes.ts";
import { PLAIN, ROWS, writeState } from "../deploy.ts";
import { FOLDER, LOG_TABLE, MANUAL, startMonitored } from "./monitor.ts";

const NAMES = ["both", "broken", "denied", "flaky", "half", "plain"];
const name = (table: string) => `shop.sales.${table}`;
const byTable = (rows, column: string) =>
  Object.fromEntries(rows.map((row) => [row.tablespec.replace("shop.sales.", ""), row[column]]));

let monitored: Awaited<ReturnType<typeof startMonitored>>;
const runs = { dry: "", first: "", second: "" };
const ofRun = (view: string, runId = runs.first) => monitored.view(view, `WHERE run_id = '${runId}'`);

// A dry run, a run in which each table fares differently, and a heartbeat an hour later. The sink doubles every entry.
beforeAll(async () => {
  monitored = await startMonitored();
  const { deployment } = monitored;
  const { bigquery, faults, logging, clock } = deployment.emulator;
  logging.sinkFaults.add(({ sink }) => (sink.project === HOST ? { duplicates: 1 } : undefined));
  for (const table of NAMES) bigquery.createTable(name(table), PLAIN, ROWS);
  deployment.uploadPolicy(name("both"), BOTH_POLICY);
  deployment.uploadPolicy(name("half"), BOTH_POLICY);
  deployment.uploadPolicy(name("broken"), "{'backup_cron': ");
  deployment.uploadPolicy(name("plain"), { ...SNAPSHOT_POLICY, backup_corn: "a typo, which is a warning" });
  runs.dry = await deployment.run({ isDryRun: true, isForceRun: true });

  bigquery.createDataset("shop.secret");
  const retries = () => deployment.entries.filter((entry) => entry.retryable_ex_msg).length;
  faults.add(({ method, resource, caller }) => {
    if (resource === "shop.secret" || (resource === name("denied") && caller.startsWith("snapshoter"))) {
      return { fail: { status: 403, reason: "accessDenied" } };
    }
    const isFlaky = method === "bigquery.tables.get" && resource === name("flaky") && retries() < 2;
    return isFlaky ? { fail: { status: 503, reason: "backendError" } } : undefined;
  });
  bigquery.jobRules.add(({ configuration }) =>
    JSON.stringify(configuration.extract ?? "").includes('"half') ? { fail: { reason: "invalid" } } : undefined,
  );
  runs.first = await deployment.run();
  clock.advance(3_600_000);
  runs.second = await deployment.run();
});
afterAll(() => monitored.deployment.close());

describe("the views of runs", () => {
  it("count each table once, whatever was retried, failed or doubled", async () => {
    const rows = await monitored.sql(MANUAL.progress);
    expect(rows.map(({ run_id }) => run_id)).toEqual([runs.second, runs.first, runs.dry]);
    for (const row of rows) {
      expect(row).toMatchObject({
        dispatched_table_requests: 6,
        progress: { completed_requests: 6, incomplete_requests: 0, completion_coverage: 1, is_complete: true },
        cross_checks: { complete_vs_incomplete_variance: 0 },
      });
      expect(Date.parse(row.run_id_timestamp)).toBe(Number(row.run_id.slice(0, 13)));
    }
    const counts = (success_count, failed_count, backed_up_tables_count, tables_not_due_for_backup) => ({
      success_count,
      failed_count,
      backed_up_tables_count,
      tables_not_due_for_backup,
    });
    expect(rows).toMatchObject([
      { dispatcher_errors: 1, details: counts(4, 2, 0, 4) },
      { dispatcher_errors: 1, details: counts(4, 2, 4, 0) },
      { dispatcher_errors: 0, details: { ...counts(6, 0, 0, 0), tables_passing_dry_run: 6 } },
    ]);
  });

  it("give each table's status, and list only those that were backed up", async () => {
    const statuses = await monitored.sql(`
      SELECT tablespec, status FROM bq_backup_manager.v_run_summary
      JOIN bq_backup_manager.v_tracking_id_to_table_map USING (run_id, tracking_id) WHERE run_id = '${runs.first}'`);
    expect(statuses).toHaveLength(6);
    expect(byTable(statuses, "status")).toMatchObject({ flaky: "Success", denied: "Failed", half: "Failed" });
    const backedUp = await monitored.view("v_backed_up_tables");
    expect(backedUp.map(({ run_id }) => run_id)).toEqual(Array(4).fill(runs.first));
    const snapshot = "BIGQUERY_SNAPSHOT";
    expect(byTable(backedUp, "backup_method")).toEqual({
      both: "BOTH",
      broken: snapshot,
      flaky: snapshot,
      plain: snapshot,
    });
  });

  it("say which service failed, and which only had to try again", async () => {
    const rows = await monitored.view("v_audit_log_by_table");
    expect(rows).toHaveLength(18);
    const row = (table, runId = runs.first) =>
      rows.find((each) => each.tablespec === name(table) && each.run_id === runId);
    expect(row("half")).toMatchObject({
      table_info: { project: "shop", dataset: "sales", table: "half" },
      run_rank: 2,
      backup_method: "BOTH",
      backup_policy_source: "MANUAL",
      is_backup_time: true,
      is_successful_run: false,
      run_has_retryable_error: false,
      failed_components: "gcs_snapshoter",
      components_error_details: {
        gcs_snapshoter_error: expect.stringContaining("export of"),
        bq_snapshoter_error: null,
      },
      components_is_successful_details: { tagger_bq_is_successful: true, gcs_snapshoter_is_successful: false },
    });
    expect(row("flaky")).toMatchObject({
      is_successful_run: true,
      run_has_retryable_error: true,
      failed_components: null,
      components_is_retryable_error_details: {
        bq_snapshoter_is_retryable_error: true,
        tagger_gcs_is_retryable_error: null,
      },
    });
    expect(row("both", runs.dry)).toMatchObject({ run_rank: 3, is_dry_run: true, is_force_run: true });
    expect(row("both", runs.second)).toMatchObject({ run_rank: 1, is_backup_time: false, is_successful_run: true });
  });

  it("count errors and calls", async () => {
    expect(await monitored.view("v_errors_retryable")).toMatchObject([
      { tablespec: name("flaky"), service_name: "s3-snapshoter-bq", exception_code: "503", count: 2 },
    ]);
    expect(await ofRun("v_errors_non_retryable_dispatcher")).toMatchObject([{ entity_name: "shop.secret" }]);
    expect(
      await monitored.view("v_service_calls", `WHERE run_id = '${runs.first}' AND table_spec LIKE '%flaky'`),
    ).toMatchObject([
      {
        configurator_starts: 1,
        bq_snapshoter_starts: 3,
        bq_snapshoter_ends: 1,
        gcs_snapshoter_starts: 0,
        tagger_ends: 1,
      },
    ]);
    const ofDryRun = await ofRun("v_steps", runs.dry);
    // The dispatcher, six configurator calls, and a snapshoter and the tagger for each of eight backups.
    expect(ofDryRun.filter(({ step }) => step === "END")).toHaveLength(1 + 6 + 2 * 8);
  });
});

describe("the documented queries", () => {
  it("of the Java tool's manual run as printed", async () => {
    const { sql } = monitored;
    const errors = await sql(MANUAL.errorsOfRun.replace("<run id>", runs.first));
    expect(byTable(errors, "exception_reason")).toEqual({
      broken: "brokenPolicy",
      denied: "accessDenied",
      half: "invalid",
    });
    expect(await sql(MANUAL.errorsOfTable.replace("project.dataset.table", name("denied")))).toHaveLength(2);
    // Every table has its three runs, and one of the eighteen had a retry.
    const grouped = await sql(MANUAL.grouped);
    expect(grouped).toHaveLength(17);
    expect(grouped[0].runs.map(({ run_id }) => run_id)).toEqual([runs.second, runs.first, runs.dry]);
    expect(await sql(MANUAL.calls)).toContainEqual(
      expect.objectContaining({ tablespec: name("both"), backup_method: "BOTH", is_dry_run: true, is_force_run: true }),
    );
  });

  it("of our own manual each find something", async () => {
    const queries = [...readFileSync(fromRoot("docs/reference/monitoring.md"), "utf8").matchAll(/```sql\n(.*?)```/gs)];
    expect(queries.length).toBeGreaterThan(3);
    for (const [, query = ""] of queries) {
      const ours = query.replace("1714543203512-H", runs.first).replace("shop.sales.orders", name("both"));
      expect(await monitored.sql(ours), query).not.toEqual([]);
    }
  });
});

describe("the views of state and catalog", () => {
  it("show applied policies and last backups, beside the Java tool's state and a damaged one", async () => {
    writeState(monitored.deployment, '{"last_backup_at":"2024-05-01T06:00:03.512000000Z"}', name("old"));
    writeState(monitored.deployment, "{\n  'last_backup", name("damaged"));
    const policies = await monitored.sql(MANUAL.policies);
    expect(Object.keys(policies[0]), "a column for each policy field").toEqual([
      ...POLICY_FIELD_NAMES,
      "project",
      "dataset",
      "table",
    ]);
    expect(policies.map(({ table }) => table)).toEqual(NAMES);
    expect(policies[0]).toMatchObject({ config_source: "MANUAL", backup_method: "Both", project: "shop" });
    expect(await monitored.view("ext_backup_states", "WHERE table IN ('half', 'old') ORDER BY table")).toMatchObject([
      {
        last_snapshot_at: expect.any(String),
        last_export_at: null,
        export_failure: expect.stringContaining("invalid"),
      },
      { project: "shop", dataset: "sales", table: "old", last_backup_at: "2024-05-01T06:00:03.512000Z" },
    ]);
  });

  it("list the catalog's backups", async () => {
    const { deployment, view } = monitored;
    const backups = await deployment.backups(name("both"));
    const lost = { at: new Date(deployment.now()).toISOString(), cause: "its files are gone" };
    for (const backup of backups.filter(({ place }) => place.method === "export")) {
      await deployment.repository.catalog.update(backup, () => ({ lost }));
    }
    expect(await view("v_backups")).toHaveLength(6);
    const common = {
      ...parseTable(name("both")),
      run_id: runs.first,
      row_count: 2,
      size_bytes: Number(backups[0]?.bytes),
    };
    const rows = await view("v_backups", "WHERE table = 'both' ORDER BY method");
    expect(rows).toMatchObject([
      { ...common, method: "export", format: "AVRO_SNAPPY", lost_cause: lost.cause, is_available: false },
      { ...common, method: "snapshot", expires_at: expect.any(String), lost_at: null, is_available: true },
    ]);
    expect(rows.map(({ place }) => place).join()).toMatch(
      /^gs:\/\/vault-exports\/.*,vault\.snapshots\.shop_sales_both_/,
    );
  });
});

it("shows the skips of an unchanged table, which are in neither its state nor its record", async () => {
  const { deployment, view } = await startMonitored();
  onTestFinished(() => deployment.close());
  deployment.emulator.bigquery.createTable(name("same"), PLAIN, ROWS);
  deployment.uploadPolicy(name("same"), {
    ...SNAPSHOT_POLICY,
    backup_only_if_changed: "true",
    retention_keep_last: "3",
  });
  await deployment.run();
  const time = runTimeOf(await deployment.nextDay());
  const [[backup], [state]] = [await view("v_backups"), await view("ext_backup_states")];
  expect([backup.unchanged_until, state.last_backup_at, state.last_snapshot_at].map(Date.parse)).toEqual([
    time,
    time,
    time,
  ]);
});

it("shows a loss, whose log entry has its columns", async () => {
  const { deployment, view } = await startMonitored();
  onTestFinished(() => deployment.close());
  const { bigquery } = deployment.emulator;
  bigquery.createTable(name("gone"), PLAIN, ROWS);
  await deployment.run();
  bigquery.deleteTable(name("gone"));
  await deployment.run();
  const [{ id }] = await deployment.backups(name("gone"));
  expect(await view("v_losses")).toMatchObject([
    { tablespec: name("gone"), kind: "dropped", status: "open", rows_before: 2, last_good_backup_ids: [id] },
  ]);
  expect(bigquery.readRows(LOG_TABLE).flatMap(({ jsonPayload }) => jsonPayload.loss_scope ?? [])).toEqual([
    name("gone"),
  ]);
  expect(bigquery.findTable(LOG_TABLE)?.schema?.fields).toEqual(
    JSON.parse(readFileSync(`${FOLDER}/log-table.schema.json`, "utf8")),
  );
});

describe("the log table", () => {
  it("has a column for every field that a service logs", () => {
    const { deployment } = monitored;
    const kinds = readFileSync(fromRoot("packages/core/src/run/log-format.ts"), "utf8").match(/\w+_LOG(?=")/g);
    expect(new Set(deployment.entries.flatMap((entry) => entry.global_app_log ?? []))).toEqual(
      new Set(kinds.filter((kind) => kind !== "LOSS_LOG")),
    );
    // The sink adds the columns that it misses, and sets aside entries of the wrong type.
    const shipped = JSON.parse(readFileSync(`${FOLDER}/log-table.schema.json`, "utf8"));
    expect(deployment.emulator.bigquery.findTable(LOG_TABLE)?.schema?.fields).toEqual(shipped);
    expect(deployment.emulator.bigquery.listTables(`${HOST}.bq_backup_manager`)).not.toContain("export_errors");
  });

  it("gives every view all it needs about a run in the rows clustered under that run", async () => {
    const views = readdirSync(`${FOLDER}/views`)
      .map((file) => file.replace(".sql", ""))
      .filter((view) => /^v_(?!backups|losses|unchanged|.*grouped)/.test(view));
    const ofFirstRun = async () => {
      const rows = await Promise.all(views.map((view) => ofRun(view)));
      return rows.map((each) => each.map((row) => JSON.stringify({ ...row, run_rank: undefined })).sort());
    };
    const withHistory = await ofFirstRun();
    expect(withHistory).not.toContainEqual([]);
    monitored.deployment.emulator.bigquery.deleteRows(LOG_TABLE, ({ spanId }) => spanId !== runs.first);
    expect(await ofFirstRun()).toEqual(withHistory);
  });
});
