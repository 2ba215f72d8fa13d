// The names that tests share. `Deployment.start` creates the two destinations and the dataset `shop.sales`.

export const HOST = "host-project";
export const VAULT = "vault";
export const SNAPSHOTS = `${VAULT}.snapshots`;
export const EXPORT_BUCKET = "vault-exports";

const COMMON = {
  backup_cron: "0 0 0 * * *",
  backup_time_travel_offset_days: "0",
  backup_storage_project: VAULT,
  backup_operation_project: VAULT,
};
const SNAPSHOT_FIELDS = { bq_snapshot_storage_dataset: "snapshots", bq_snapshot_expiration_days: "15" };
const EXPORT_FIELDS = {
  gcs_snapshot_storage_location: `gs://${EXPORT_BUCKET}/bq/`,
  gcs_snapshot_format: "AVRO_SNAPPY",
  gcs_avro_use_logical_types: "true",
};

export type Fields = Record<string, string | undefined>;

export const SNAPSHOT_POLICY: Fields = { ...COMMON, backup_method: "BigQuery Snapshot", ...SNAPSHOT_FIELDS };
export const EXPORT_POLICY: Fields = { ...COMMON, backup_method: "GCS Snapshot", ...EXPORT_FIELDS };
export const BOTH_POLICY: Fields = { ...COMMON, backup_method: "Both", ...SNAPSHOT_FIELDS, ...EXPORT_FIELDS };

/** Terraform's variables for a deployment that covers the project `shop` with one policy. */
export function variablesFor(policy: Fields, more: object = {}): Record<string, unknown> {
  return {
    project: HOST,
    compute_region: "us-central1",
    data_region: "US",
    schedulers: [{ name: "heart_beat", cron: "0 * * * *", payload: { projects_include_list: ["shop"] } }],
    fallback_policy: { default_policy: policy },
    additional_backup_operation_projects: [VAULT],
    additional_backup_destinations: { "*": [VAULT, `gs://${EXPORT_BUCKET}/`] },
    notification_channels: [`projects/${HOST}/notificationChannels/1`],
    ...more,
  };
}
