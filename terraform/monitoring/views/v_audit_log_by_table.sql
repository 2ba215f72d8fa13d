-- One row per table and run: what was decided, how it ended, and what each service said.
WITH stages AS (
  SELECT
    run_id,
    tablespec,
    IF(component = 'tagger', IF(method = 'snapshot', 'tagger_bq', 'tagger_gcs'), component) AS stage,
    STRUCT(
      MIN(timestamp) AS first_call,
      COUNTIF(result = 'succeeded') > 0 AND COUNTIF(result = 'failed') = 0 AS is_successful,
      COUNTIF(result = 'retried') > 0 AS is_retryable_error,
      -- A permanent error, or else the latest one that was retried.
      ARRAY_AGG(error IGNORE NULLS ORDER BY result = 'failed' DESC, timestamp DESC LIMIT 1)[SAFE_OFFSET(0)] AS error,
      -- A second delivery may find nothing due any more.
      ARRAY_AGG(output IGNORE NULLS ORDER BY timestamp LIMIT 1)[SAFE_OFFSET(0)] AS output,
      LOGICAL_OR(JSON_VALUE(input, '$.isForceRun') = 'true') AS is_forced
    ) AS calls
  FROM `${project}.${dataset}.v_log_entries`
  WHERE kind = 'UNIFIED_LOG' AND tablespec IS NOT NULL
  GROUP BY run_id, tablespec, stage
),

side_by_side AS (
  SELECT
    run_id,
    tablespec,
    ARRAY_AGG(IF(stage = 'configurator', calls, NULL) IGNORE NULLS)[SAFE_OFFSET(0)] AS configurator,
    ARRAY_AGG(IF(stage = 'bq_snapshoter', calls, NULL) IGNORE NULLS)[SAFE_OFFSET(0)] AS bq_snapshoter,
    ARRAY_AGG(IF(stage = 'gcs_snapshoter', calls, NULL) IGNORE NULLS)[SAFE_OFFSET(0)] AS gcs_snapshoter,
    ARRAY_AGG(IF(stage = 'tagger_bq', calls, NULL) IGNORE NULLS)[SAFE_OFFSET(0)] AS tagger_bq,
    ARRAY_AGG(IF(stage = 'tagger_gcs', calls, NULL) IGNORE NULLS)[SAFE_OFFSET(0)] AS tagger_gcs
  FROM stages
  GROUP BY run_id, tablespec
)

SELECT
  tablespec,
  STRUCT(project, dataset, table) AS table_info,
  RANK() OVER (PARTITION BY tablespec ORDER BY run_id DESC) AS run_rank,
  run_id,
  configurator.first_call AS execution_ts,
  run_start AS run_start_ts,
  tracking_id,
  ENDS_WITH(run_id, '-D') AS is_dry_run,
  -- The id of a forced dry run ends in -D.
  ENDS_WITH(run_id, '-F') OR configurator.is_forced IS TRUE AS is_force_run,
  JSON_VALUE(configurator.output, '$.isBackupCronTime') = 'true' AS is_backup_cron_time,
  JSON_VALUE(configurator.output, '$.isTableCreatedBeforeTimeTravel') = 'true' AS is_table_created_before_time_travel,
  JSON_VALUE(configurator.output, '$.isBackupTime') = 'true' AS is_backup_time,
  JSON_VALUE(configurator.output, '$.backupPolicy.method') AS backup_method,
  JSON_VALUE(configurator.output, '$.backupPolicy.configSource') AS backup_policy_source,
  status = 'Success' AS is_successful_run,
  was_retried AS run_has_retryable_error,
  IF(
    status = 'Success',
    NULL,
    NULLIF(ARRAY_TO_STRING([
      IF(NOT configurator.is_successful, 'configurator', NULL),
      IF(NOT bq_snapshoter.is_successful, 'bigquery_snapshoter', NULL),
      IF(NOT gcs_snapshoter.is_successful, 'gcs_snapshoter', NULL),
      IF(NOT tagger_bq.is_successful, 'tagger_bigquery', NULL),
      IF(NOT tagger_gcs.is_successful, 'tagger_gcs', NULL)
    ], ' | '), '')
  ) AS failed_components,
  STRUCT(
    configurator.error AS configurator_error,
    bq_snapshoter.error AS bq_snapshoter_error,
    gcs_snapshoter.error AS gcs_snapshoter_error,
    tagger_bq.error AS tagger_bq_error,
    tagger_gcs.error AS tagger_gcs_error
  ) AS components_error_details,
  STRUCT(
    configurator.is_successful AS configurator_is_successful,
    bq_snapshoter.is_successful AS bq_snapshoter_is_successful,
    gcs_snapshoter.is_successful AS gcs_snapshoter_is_successful,
    tagger_bq.is_successful AS tagger_bq_is_successful,
    tagger_gcs.is_successful AS tagger_gcs_is_successful
  ) AS components_is_successful_details,
  STRUCT(
    configurator.is_retryable_error AS configurator_is_retryable_error,
    bq_snapshoter.is_retryable_error AS bq_snapshoter_is_retryable_error,
    gcs_snapshoter.is_retryable_error AS gcs_snapshoter_is_retryable_error,
    tagger_bq.is_retryable_error AS tagger_bq_is_retryable_error,
    tagger_gcs.is_retryable_error AS tagger_gcs_is_retryable_error
  ) AS components_is_retryable_error_details
FROM `${project}.${dataset}.v_table_runs`
LEFT JOIN side_by_side USING (run_id, tablespec)
