import { provisionMonitoring } from "@bqbm/cli/local/monitoring";
import { Deployment, type DeploymentOptions, HOST } from "../../src/index.ts";
import { fromRoot } from "../cli/processes.ts";

export const FOLDER = fromRoot("terraform/monitoring");
export const LOG_TABLE = `${HOST}.bq_backup_manager.run_googleapis_com_stdout`;

/** A deployment with the log table and views. The caller closes it. */
export async function startMonitored(options?: DeploymentOptions) {
  const deployment = await Deployment.start({ ...options, emulator: { pageSize: undefined } });
  provisionMonitoring(deployment.emulator, deployment.config, FOLDER);
  const sql = (query: string) => queryAt(deployment.emulator.address, HOST, query);
  const view = (name: string, rest = "") => sql(`SELECT * FROM bq_backup_manager.${name} ${rest}`);
  return { deployment, sql, view };
}

/** Sends jobs.query as curl would, and gives the rows as plain objects. */
export async function queryAt(address: string, project: string, query: string) {
  const formatOptions = { timestampOutputFormat: "ISO8601_STRING" };
  const response = await fetch(`http://${address}/bigquery/v2/projects/${project}/queries`, {
    method: "POST",
    body: JSON.stringify({ query, useLegacySql: false, formatOptions }),
  });
  const { error, jobComplete, schema, rows = [] } = JSON.parse(await response.text());
  if (!jobComplete) throw new Error(`${error?.message ?? "Timed out"}\n${query}`);
  return rows.map((row) => plain({ type: "RECORD", fields: schema.fields }, row));
}

function plain({ type, mode, fields }: { type: string; mode?: string; fields }, value) {
  if (value === null) return null;
  if (mode === "REPEATED") return value.map(({ v }) => plain({ type, fields }, v));
  if (fields) return Object.fromEntries(fields.map((field, index) => [field.name, plain(field, value.f[index].v)]));
  return ["INTEGER", "FLOAT", "BOOLEAN"].includes(type) ? JSON.parse(value) : value;
}

/** The queries in the Java tool's manual, as printed there. */
export const MANUAL = {
  progress: "SELECT * FROM `bq_backup_manager.v_run_summary_counts`",
  errorsOfRun: "SELECT * FROM `bq_backup_manager.v_errors_non_retryable`\nWHERE run_id = '<run id>'",
  errorsOfTable: "SELECT * FROM `bq_backup_manager.v_errors_non_retryable`\nWHERE tablespec = 'project.dataset.table'",
  grouped: `SELECT * FROM \`bq_backup_manager.v_audit_log_by_table_grouped\`, UNNEST(runs) r
WHERE r.run_has_retryable_error = FALSE`,
  calls: `SELECT
jsonPayload.unified_target_table AS tablespec,
jsonPayload.unified_run_id AS run_id,
jsonPayload.unified_tracking_id AS tracking_id,
CAST(jsonPayload.unified_is_successful AS BOOL) AS configurator_is_successful,
jsonPayload.unified_error AS configurator_error,
CAST(jsonPayload.unified_is_retryable_error AS BOOL) AS configurator_is_retryable_error,
CAST(JSON_VALUE(jsonPayload.unified_input_json, '$.isForceRun') AS BOOL) AS is_force_run,
CAST(JSON_VALUE(jsonPayload.unified_output_json, '$.isBackupTime') AS BOOL) AS is_backup_time,
JSON_VALUE(jsonPayload.unified_output_json, '$.backupPolicy.method') AS backup_method,
CAST(JSON_VALUE(jsonPayload.unified_input_json, '$.isDryRun') AS BOOL) AS is_dry_run,
jsonPayload.unified_input_json AS request_json,
jsonPayload.unified_output_json AS response_json
FROM \`bq_backup_manager.run_googleapis_com_stdout\`
WHERE jsonPayload.global_app_log = 'UNIFIED_LOG'
-- 1= dispatcher, 2= configurator, 3=bq snapshoter, -3=gcs snapshoter and 4=tagger
AND jsonPayload.unified_component = "2"`,
  policies: "SELECT * FROM `bq_backup_manager.ext_backup_policies`",
};
