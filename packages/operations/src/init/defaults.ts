import type { BucketResource } from "@bqbm/gcp";
import type { Variables } from "../config/stored.ts";

export const SNAPSHOT_DATASET_PREFIX = "bqbm_snapshots_";

/**
 * With one process nothing fires a scheduler: its cron only tells `status` by when to expect a run. Backups fall due
 * at midnight UTC, so a run at any hour of the day is on time.
 */
export const DAILY_RUN_BY = "55 23 * * *";

/** terraform/takeover.init.tf adopts the buckets that have this label. */
export const MADE_BY_INIT = { "created-by": "bqbm-init" };

/** As terraform/storage.tf has it, so that `terraform apply` changes nothing in them. */
export const KEEPS_OLD_VERSIONS: BucketResource = {
  versioning: { enabled: true },
  lifecycle: { rule: [{ action: { type: "Delete" }, condition: { daysSinceNoncurrentTime: 30, isLive: false } }] },
};

/**
 * The first settings, less their schedulers.
 * @param suffix Sets our buckets' names apart, where someone else has taken the plain ones.
 */
export function defaultVariables(project: string, location: string, suffix: string): Variables {
  return {
    project,
    data_region: location,
    ...(suffix && {
      gcs_backup_policies_bucket_name: `bq-backup-manager-policies${suffix}`,
      gcs_flags_bucket_name: `bq-backup-manager-flags${suffix}`,
    }),
    schedulers: [],
    fallback_policy: {
      default_policy: {
        backup_cron: "0 0 0 * * *",
        backup_method: "Both",
        backup_time_travel_offset_days: "0",
        backup_only_if_changed: "true",
        backup_storage_project: project,
        backup_operation_project: project,
        bq_snapshot_storage_dataset: `${SNAPSHOT_DATASET_PREFIX}{location}`,
        // Counts only once the retention rule is taken away.
        bq_snapshot_expiration_days: "35",
        gcs_snapshot_storage_location: `gs://${project}-bqbm${suffix}-{location}/`,
        gcs_snapshot_format: "AVRO_SNAPPY",
        gcs_avro_use_logical_types: "true",
        retention_keep_daily: "7",
        retention_keep_weekly: "4",
        retention_keep_monthly: "6",
        retention_deleted_source_days: "180",
      },
    },
  };
}
