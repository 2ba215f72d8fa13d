-- Every backup in the catalog, also of tables that no longer exist.
SELECT
  CONCAT(source.project, '.', source.dataset, '.', source.table) AS tablespec,
  source.project,
  source.dataset,
  source.table,
  id AS backup_id,
  runId AS run_id,
  place.method,
  place.options.format,
  record.instant,
  IF(stands.instant > noted.instant, stands.instant, IFNULL(noted.instant, stands.instant)) AS unchanged_until,
  `rows` AS row_count,
  bytes AS size_bytes,
  exact AS is_count_exact,
  place.expiresAt AS expires_at,
  IFNULL(place.folder, CONCAT(place.table.project, '.', place.table.dataset, '.', place.table.table)) AS place,
  location,
  lost.`at` AS lost_at,
  lost.cause AS lost_cause,
  lost.`at` IS NULL AND IFNULL(place.expiresAt > CURRENT_TIMESTAMP(), TRUE) AS is_available
FROM `${project}.${dataset}.ext_catalog_objects` AS record
LEFT JOIN `${project}.${dataset}.v_unchanged_backups` AS noted ON noted.backup_id = record.id
WHERE id IS NOT NULL
