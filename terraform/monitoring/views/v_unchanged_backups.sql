-- The latest run that found a backup's table unchanged, where the backup's own record and state do not say so yet.
SELECT
  SPLIT(entry, ':')[OFFSET(1)] AS backup_id,
  MAX(TIMESTAMP_MILLIS(CAST(SUBSTR(run.runId, 1, 13) AS INT64))) AS run_start,
  MAX(run.instant) AS instant
FROM `${project}.${dataset}.ext_unchanged_objects`
CROSS JOIN UNNEST(runs) AS run
CROSS JOIN UNNEST(run.backups) AS entry
GROUP BY backup_id
