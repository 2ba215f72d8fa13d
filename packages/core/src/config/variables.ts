// Terraform's plain variables, with the defaults of terraform/variables.tf.

import { z } from "zod";
import { DEFAULT_LOSS_KEEP_DAYS } from "../loss/loss.ts";
import { DATASET_ID, PROJECT_ID } from "../names.ts";
import { DEFAULT_GRACE_DAYS } from "../retention/rule.ts";

export const STAGES = ["dispatcher", "configurator", "snapshoter_bq", "snapshoter_gcs", "tagger"] as const;
export type Stage = (typeof STAGES)[number];

/** Each error completes the sentence "Write ...". */
const matching = (pattern: RegExp, error: string): z.ZodString => z.string({ error }).regex(pattern, { error });

/** Terraform also takes a number in quotes. */
function numeric(range: z.ZodNumber, error: string): z.ZodType<number> {
  const quoted = matching(/^\s*[\d.]+\s*$/, error).transform(Number);
  return z.union([range, quoted.pipe(range)], { error });
}

function seconds(min: number, max: number): z.ZodType<number> {
  const error = `a whole number of seconds from ${min} to ${max}`;
  return numeric(z.int({ error }).min(min, { error }).max(max, { error }), error);
}

const region = matching(/^[a-zA-Z][a-zA-Z0-9-]+$/, 'a location, such as "europe-west1"');
const bucketSuffix = matching(/^[a-z0-9_.-]*[a-z0-9]$/, "lower-case letters, digits and hyphens");
const account = matching(/^[a-z][a-z0-9-]{4,28}[a-z0-9]$/, "6 to 30 lower-case letters, digits and hyphens");
const serviceName = matching(/^[a-z](?:[a-z0-9-]{0,47}[a-z0-9])?$/, "up to 49 lower-case letters, digits and hyphens");
const pubsubName = matching(
  /^(?![gG][oO][oO][gG])[a-zA-Z][\w.~+%-]{2,254}$/,
  "3 to 255 letters, digits, hyphens and underscores",
);
const DURATION = 'a duration from "600s" to "2678400s"';
const retention = matching(/^\d+(?:\.\d+)?s$/, DURATION).refine(
  (value) => Number.parseFloat(value) >= 600 && Number.parseFloat(value) <= 2_678_400,
  DURATION,
);
const DAYS = "a number of days from 0 to 3650";
const days = numeric(z.number(DAYS).min(0, DAYS).max(3650, DAYS), DAYS);
const CHANNELS = 'a list such as ["projects/my-project/notificationChannels/123"]';
const SCOPES = 'a list such as ["shop.staging", "shop.sales.tmp_*"]';
const deployOnly = z.string({ error: "text in quotes" }).optional();

export const VARIABLES = {
  project: matching(PROJECT_ID, "the host project's id: up to 30 lower-case letters, digits and hyphens"),
  compute_region: region,
  data_region: region,
  application_name: matching(
    /^[a-z0-9_-]{1,63}$/,
    "up to 63 lower-case letters, digits, hyphens and underscores",
  ).default("bq_backup_manager"),
  bigquery_dataset_name: matching(DATASET_ID, "letters, digits and underscores").default("bq_backup_manager"),
  gcs_flags_bucket_name: bucketSuffix.default("bq-backup-manager-flags"),
  gcs_backup_policies_bucket_name: bucketSuffix.default("bq-backup-manager-policies"),
  firestore_database_name: matching(
    /^[a-z][a-z0-9-]{2,61}[a-z0-9]$/,
    "4 to 63 lower-case letters, digits and hyphens",
  ).default("bq-backup-manager"),
  retention_grace_days: days.default(DEFAULT_GRACE_DAYS),
  loss_keep_days: days.default(DEFAULT_LOSS_KEEP_DAYS),
  upkeep_enabled: z
    .union([z.boolean(), z.stringbool({ truthy: ["true"], falsy: ["false"] })], { error: "true or false" })
    .default(true),
  vault_bucket: matching(/^[a-z0-9][a-z0-9._-]{1,220}[a-z0-9]$/, "a bucket's name, without gs://").optional(),
  vault_opt_out_scopes: z.array(z.string({ error: SCOPES }), { error: SCOPES }).default([]),
  notification_channels: z.array(z.string({ error: CHANNELS }), { error: CHANNELS }).default([]),
  terraform_service_account: deployOnly,
  log_sink_name: deployOnly,
};

/** Known to Terraform, which checks them itself. The services do not read them. */
export const TERRAFORM_ONLY_VARIABLES = [
  "policy_uploaders",
  "autoload_uploaders",
  "autoloader_service_image",
  "service_sizes",
  "old_version_retention_days",
  "log_retention_days",
  "heartbeat_alert_hours",
  "jobs_image",
  "verify_schedule",
  "drill_schedule",
  "prune_schedule",
  "vpc_network_name",
  "vpc_network_routing_mode",
  "egress_subnet_name",
  "egress_subnet_range",
  "firewall_rule_egress_deny_all_name",
  "firewall_rule_egress_allow_restricted_name",
  "dns_googleapis_name",
];

/** The Java tool's variables for descriptions and for its VPC connector. A file may keep them; nothing reads them. */
export const RETIRED_VARIABLES = [
  "vpc_network_description",
  "subnet_name",
  "subnet_description",
  "subnet_range",
  "firewall_rule_egress_deny_all_description",
  "firewall_rule_egress_allow_restricted_description",
  "serverless_vpc_connector_name",
  "serverless_vpc_connector_machine_type",
];

const STAGE_DEFAULTS: Record<Stage, { step: number; timeout: number; ackDeadline: number }> = {
  dispatcher: { step: 1, timeout: 540, ackDeadline: 600 },
  configurator: { step: 2, timeout: 300, ackDeadline: 420 },
  snapshoter_bq: { step: 3, timeout: 300, ackDeadline: 420 },
  snapshoter_gcs: { step: 3, timeout: 540, ackDeadline: 600 },
  tagger: { step: 4, timeout: 540, ackDeadline: 600 },
};

export interface StageConfig {
  serviceName: string;
  topic: string;
  subscription: string;
  accountEmail: string;
  timeoutSeconds: number;
  ackDeadlineSeconds: number;
}

/** Reads one variable. What it returns for a faulty one is never used. */
export type ReadVariable = <T>(name: string, schema: z.ZodType<T>) => T;

export function readStage(stage: Stage, project: string, read: ReadVariable): StageConfig {
  const { step, timeout, ackDeadline } = STAGE_DEFAULTS[stage];
  const dashed = stage.replace("_", "-");
  read(`sa_${stage}_tasks`, account.optional());
  read(`${stage}_service_image`, deployOnly);
  read(`${stage}_subscription_message_retention_duration`, retention.optional());
  // A domain-scoped project, example.com:proj, has accounts at proj.example.com.
  const domain = project.split(":").reverse().join(".");
  return {
    serviceName: read(`${stage}_service_name`, serviceName.default(`s${step}-${dashed}`)),
    topic: read(`${stage}_pubsub_topic`, pubsubName.default(`${stage}_topic`)),
    subscription: read(`${stage}_pubsub_sub`, pubsubName.default(`${stage}_push_sub`)),
    accountEmail: `${read(`sa_${stage}`, account.default(dashed))}@${domain}.iam.gserviceaccount.com`,
    timeoutSeconds: read(`${stage}_service_timeout_seconds`, seconds(1, 3600).default(timeout)),
    ackDeadlineSeconds: read(`${stage}_subscription_ack_deadline_seconds`, seconds(10, 600).default(ackDeadline)),
  };
}
