// The fields of a policy's flat form. A new one takes an entry here, and a line in `assemble` in read.ts.
import { type ConfigSource, EXPORT_FORMATS, methodLabel, type Policy } from "./policy.ts";
import {
  BOOLEAN,
  CRON,
  choice,
  DATASET,
  DAYS,
  DELIMITER,
  KEEP_COUNT,
  LOCATION,
  OFFSET_DAYS,
  PROJECT,
  type ValueKind,
} from "./values.ts";

/** The stored form, without config_source. */
export type PolicyFields = Record<string, string>;

interface Field<T> {
  kind: ValueKind<T>;
  description: string;
  /** Offered when the field is missing. */
  example: string;
  write: (policy: Policy) => T | undefined;
}

const field = <T>(definition: Field<T>): Field<T> => definition;

export const DEFAULT_UNCHANGED_MAX_AGE_DAYS = 30;

export const METHOD_NAMES = {
  BIGQUERY_SNAPSHOT: "BigQuery Snapshot",
  GCS_SNAPSHOT: "GCS Snapshot",
  BOTH: "Both",
} as const;

export const FIELDS = {
  config_source: field({
    kind: choice<ConfigSource>(["MANUAL", "SYSTEM"]),
    description: "MANUAL, the default. SYSTEM marks a stored copy of the fallback policy, which does not override it.",
    example: "MANUAL",
    write: () => undefined,
  }),
  backup_cron: field({
    kind: CRON,
    description: "When a backup is due, in UTC. Six fields, seconds first: second minute hour day month weekday.",
    example: "0 0 2 * * *",
    write: (policy) => policy.cron,
  }),
  backup_method: field({
    kind: choice<string>(Object.values(METHOD_NAMES)),
    description: "A table snapshot, an export to Cloud Storage (GCS Snapshot), or both.",
    example: "BigQuery Snapshot",
    write: (policy) => METHOD_NAMES[methodLabel(policy)],
  }),
  backup_time_travel_offset_days: field({
    kind: OFFSET_DAYS,
    description: "Back the table up as it was this many days before the run.",
    example: "0",
    write: (policy) => policy.offsetDays,
  }),
  backup_storage_project: field({
    kind: PROJECT,
    description: "The project that holds the backups.",
    example: "my-backups",
    write: (policy) => policy.storageProject,
  }),
  backup_operation_project: field({
    kind: PROJECT,
    description: "The project that runs the jobs and spends its quota. By default, the table's.",
    example: "my-backups",
    write: (policy) => policy.operationProject,
  }),
  bq_snapshot_storage_dataset: field({
    kind: DATASET,
    description:
      "An existing dataset in the storage project, for the snapshots. {location} stands for the table's: us, europe_west1.",
    example: "snapshots",
    write: (policy) => policy.snapshot?.dataset,
  }),
  bq_snapshot_expiration_days: field({
    kind: DAYS,
    description: "Days to keep each snapshot.",
    example: "15",
    write: (policy) => policy.snapshot?.expirationDays,
  }),
  gcs_snapshot_storage_location: field({
    kind: LOCATION,
    description: "The folder for the exports. {location} stands for the table's: us, europe-west1.",
    example: "gs://bucket/path/",
    write: (policy) => policy.export?.location,
  }),
  gcs_snapshot_format: field({
    kind: choice(EXPORT_FORMATS),
    description: "The exports' file format and compression.",
    example: "AVRO_SNAPPY",
    write: (policy) => policy.export?.format,
  }),
  gcs_csv_delimiter: field({
    kind: DELIMITER,
    description: "One Latin-1 character between CSV columns, or the word tab.",
    example: ",",
    write: (policy) => policy.export?.csvDelimiter,
  }),
  gcs_csv_export_header: field({
    kind: BOOLEAN,
    description: "Start each CSV file with the column names.",
    example: "true",
    write: (policy) => policy.export?.csvHeader,
  }),
  gcs_avro_use_logical_types: field({
    kind: BOOLEAN,
    description: "Write TIMESTAMP, DATE, TIME and DATETIME as Avro logical types.",
    example: "true",
    write: (policy) => policy.export?.avroLogicalTypes,
  }),
  gcs_incremental: field({
    kind: BOOLEAN,
    description: "Export only the partitions that changed. Needs an offset of 0.",
    example: "true",
    write: (policy) => policy.incremental,
  }),
  backup_only_if_changed: field({
    kind: BOOLEAN,
    description: "Skip a due backup while the table is unchanged.",
    example: "true",
    write: (policy) => policy.onlyIfChanged && true,
  }),
  backup_unchanged_max_age_days: field({
    kind: DAYS,
    description: `Back an unchanged table up anyway after this many days; by default ${DEFAULT_UNCHANGED_MAX_AGE_DAYS}.`,
    example: "30",
    write: (policy) => policy.onlyIfChanged?.maxAgeDays,
  }),
  vault_opt_out: field({
    kind: BOOLEAN,
    description: "Keep the table out of the vault. It counts only within the operator's vault_opt_out_scopes.",
    example: "true",
    write: (policy) => policy.optsOutOfVault,
  }),
  retention_keep_last: field({
    kind: KEEP_COUNT,
    description: "Pruning keeps this many of the newest backups.",
    example: "10",
    write: (policy) => policy.retention?.last,
  }),
  retention_keep_daily: field({
    kind: KEEP_COUNT,
    description: "Pruning keeps the newest backup of each of this many days.",
    example: "7",
    write: (policy) => policy.retention?.daily,
  }),
  retention_keep_weekly: field({
    kind: KEEP_COUNT,
    description: "Pruning keeps the newest backup of each of this many weeks.",
    example: "4",
    write: (policy) => policy.retention?.weekly,
  }),
  retention_keep_monthly: field({
    kind: KEEP_COUNT,
    description: "Pruning keeps the newest backup of each of this many months.",
    example: "12",
    write: (policy) => policy.retention?.monthly,
  }),
  retention_keep_yearly: field({
    kind: KEEP_COUNT,
    description: "Pruning keeps the newest backup of each of this many years.",
    example: "3",
    write: (policy) => policy.retention?.yearly,
  }),
  retention_max_age_days: field({
    kind: DAYS,
    description: "Prune older backups, except the newest of them.",
    example: "365",
    write: (policy) => policy.retention?.maxAgeDays,
  }),
  retention_deleted_source_days: field({
    kind: DAYS,
    description: "Prune all backups this many days after their table was deleted.",
    example: "90",
    write: (policy) => policy.retention?.deletedSourceDays,
  }),
};
export const POLICY_FIELD_NAMES = Object.keys(FIELDS);

/** The Java tool once kept its state inside the policy file. */
export const STATE_KEYS = new Set(["last_backup_at", "last_bq_snapshot_storage_uri", "last_gcs_snapshot_storage_uri"]);

/** Most tables of a run share one policy. */
const written = new WeakMap<Policy, Readonly<PolicyFields>>();

/** The canonical stored form: reading it gives the same policy back. */
export function policyFields(policy: Policy): Readonly<PolicyFields> {
  const known = written.get(policy);
  if (known) return known;
  const fields: PolicyFields = {};
  for (const [name, { write }] of Object.entries(FIELDS)) {
    const value = write(policy);
    if (value !== undefined) fields[name] = String(value);
  }
  written.set(policy, Object.freeze(fields));
  return fields;
}
