-- Each table's losses as the last run left them, open or closed, and its routine events.
SELECT
  CONCAT(project, '.', dataset, '.', loss.table) AS tablespec,
  project,
  dataset,
  loss.table,
  loss.kind,
  IFNULL(isGone, FALSE) AS is_dataset_dropped,
  IF(loss.status = 'open' AND loss.until <= CURRENT_TIMESTAMP(), 'lapsed', loss.status) AS status,
  loss.goodAt AS last_good_at,
  loss.badAt AS first_bad_at,
  loss.noticedAt AS noticed_at,
  loss.until AS kept_until,
  loss.`rows` AS rows_before,
  loss.rowsAfter AS rows_after,
  loss.why,
  ARRAY(SELECT id FROM UNNEST(loss.lastGood)) AS last_good_backup_ids,
  loss.accepted.`at` AS accepted_at,
  loss.accepted.`by` AS accepted_by,
  loss.accepted.reason AS accepted_reason
FROM `${project}.${dataset}.ext_loss_objects`
CROSS JOIN UNNEST(losses) AS loss
