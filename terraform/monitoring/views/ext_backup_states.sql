-- Each table's last backup. The Java tool's state has the first three keys only, and names its table in its path.
SELECT
  -- It is stored with nanoseconds, which a TIMESTAMP does not take.
  (
    SELECT MAX(time)
    FROM UNNEST([
      SAFE_CAST(REGEXP_REPLACE(last_backup_at, r'(\.\d{6})\d+', r'\1') AS TIMESTAMP),
      same_snapshot.run_start,
      same_export.run_start
    ]) AS time
  ) AS last_backup_at,
  last_bq_snapshot_storage_uri,
  last_gcs_snapshot_storage_uri,
  IFNULL(project, REGEXP_EXTRACT(_FILE_NAME, r'/project=([^/]+)/')) AS project,
  IFNULL(dataset, REGEXP_EXTRACT(_FILE_NAME, r'/dataset=([^/]+)/')) AS dataset,
  IFNULL(table, REGEXP_EXTRACT(_FILE_NAME, r'/table=([^/]+)/')) AS table,
  GREATEST(methods.snapshot.lastBackupAt, IFNULL(same_snapshot.run_start, methods.snapshot.lastBackupAt)) AS last_snapshot_at,
  GREATEST(methods.export.lastBackupAt, IFNULL(same_export.run_start, methods.export.lastBackupAt)) AS last_export_at,
  methods.snapshot.failure.message AS snapshot_failure,
  methods.export.failure.message AS export_failure
FROM `${project}.${dataset}.ext_state_objects`
LEFT JOIN `${project}.${dataset}.v_unchanged_backups` AS same_snapshot
  ON same_snapshot.backup_id = methods.snapshot.backup.id
LEFT JOIN `${project}.${dataset}.v_unchanged_backups` AS same_export
  ON same_export.backup_id = methods.export.backup.id
