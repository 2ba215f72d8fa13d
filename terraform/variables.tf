# The names and sizes of the five services are in variables.stages.tf.

variable "project" {
  description = "Id of the host project, which runs the services."
  type        = string

  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{4,28}[a-z0-9]$", var.project))
    error_message = "Write a project id: 6 to 30 lower-case letters, digits and hyphens."
  }
}

variable "compute_region" {
  description = "Region of the services, the network, the flags bucket and the Firestore database."
  type        = string
}

variable "data_region" {
  description = "Location of the policies and catalog buckets and the log dataset."
  type        = string
}

variable "terraform_service_account" {
  description = "Email of the account that Terraform impersonates. scripts/prepare_terraform_service_account.sh creates it."
  type        = string
}

# An object type would silently drop a mistyped key, such as a dry-run flag or a level of overrides.
# So these two take any value, and modules/settings checks them.

variable "schedulers" {
  description = "List of { name, cron, payload }: when runs start (unix cron, UTC), and which tables each covers."
  type        = any
}

variable "fallback_policy" {
  description = "Policies of tables that have none of their own: default_policy, and maps of folder_overrides, project_overrides, dataset_overrides and table_overrides."
  type        = any
}

variable "additional_backup_operation_projects" {
  description = "Projects that run backup jobs but are no backup_operation_project of the fallback policy. Each gets an export-completion sink."
  type        = list(string)
  default     = []
}

variable "additional_backup_destinations" {
  description = "Where owners' policies may send tables, besides the destinations of their fallback policy: a map from *, project or project.dataset to a list of project, project.dataset or gs://bucket/prefix/."
  type        = map(list(string))
  default     = {}
}

variable "policy_uploaders" {
  description = "IAM members, such as group:data-owners@example.com, who may upload policy files. They can write under policy/ only."
  type        = set(string)
  default     = []

  validation {
    condition     = alltrue([for member in var.policy_uploaders : can(regex("^(user|group|serviceAccount|domain|principal|principalSet):\\S+$", member))])
    error_message = "Start each member with its kind, such as user:, group: or serviceAccount:. Public access is not allowed."
  }
}

variable "application_name" {
  description = "Marks this deployment's resources, jobs and log entries."
  type        = string
  default     = "bq_backup_manager"

  validation {
    condition     = can(regex("^[a-z0-9_-]{1,63}$", var.application_name))
    error_message = "Write up to 63 lower-case letters, digits, hyphens and underscores."
  }
}

# Storage

variable "gcs_backup_policies_bucket_name" {
  description = "Name of the bucket of policies and states, after \"<project>-\"."
  type        = string
  default     = "bq-backup-manager-policies"
}

variable "gcs_flags_bucket_name" {
  description = "Name of the bucket of staged requests, after \"<project>-\"."
  type        = string
  default     = "bq-backup-manager-flags"
}

variable "old_version_retention_days" {
  description = "Days for which a replaced or deleted policy, state or catalog record can be brought back."
  type        = number
  default     = 30

  validation {
    condition     = var.old_version_retention_days >= 1 && var.old_version_retention_days % 1 == 0
    error_message = "Write a whole number of days, 1 or more."
  }
}

variable "firestore_database_name" {
  description = "Name of the Firestore database that caches each project's folders."
  type        = string
  default     = "bq-backup-manager"

  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{2,61}[a-z0-9]$", var.firestore_database_name))
    error_message = "Write 4 to 63 lower-case letters, digits and hyphens."
  }
}

# Logs and alerts

variable "bigquery_dataset_name" {
  description = "Dataset of the log table and the monitoring views."
  type        = string
  default     = "bq_backup_manager"
}

variable "log_sink_name" {
  description = "Name of the sink that copies the services' log entries to BigQuery."
  type        = string
  default     = "sc_bigquery_log_sink"
}

variable "log_retention_days" {
  description = "Days for which the log table keeps an entry. Null keeps entries for good."
  type        = number
  default     = null

  validation {
    condition     = coalesce(var.log_retention_days, 1) >= 1
    error_message = "Write a number of days, 1 or more, or null to keep entries for good."
  }
}

variable "notification_channels" {
  description = "Cloud Monitoring channels that receive the alerts, each as projects/<project>/notificationChannels/<id>."
  type        = list(string)
  default     = []

  validation {
    condition     = alltrue([for channel in var.notification_channels : can(regex("^projects/[^/]+/notificationChannels/[^/]+$", channel))])
    error_message = "Write each channel as projects/<project>/notificationChannels/<id>."
  }
}

variable "heartbeat_alert_hours" {
  description = "Hours without a run after which an alert fires. Set it above the longest gap between schedulers' runs."
  type        = number
  default     = 24

  validation {
    condition     = contains(range(1, 25), var.heartbeat_alert_hours)
    error_message = "Write a whole number of hours from 1 to 24, which is as far as an alert can look back."
  }
}

# Scheduled jobs

variable "upkeep_enabled" {
  description = "Whether backups are verified and pruned, and leftovers cleared, about once a day."
  type        = bool
  default     = true
  nullable    = false
}

variable "jobs_image" {
  description = "Image of the optional jobs. Setting it schedules a prune beside upkeep; verify and drills need it too."
  type        = string
  default     = null

  validation {
    condition     = var.jobs_image != null || length(compact([var.verify_schedule, var.drill_schedule])) == 0
    error_message = "A job has a schedule. Set jobs_image to the bqsm-jobs image that scripts/deploy_services.sh builds."
  }
}

variable "verify_schedule" {
  description = "When `bqbm verify` runs: unix cron, in UTC. Never, by default."
  type        = string
  default     = null

  validation {
    condition     = var.verify_schedule == null || can(regex("^\\S+( \\S+){4}$", var.verify_schedule))
    error_message = "Write minute hour day month weekday, such as \"0 12 * * *\"."
  }
}

variable "prune_schedule" {
  description = "When `bqbm prune` runs, once jobs_image is set: unix cron, in UTC. Null is never."
  type        = string
  default     = "0 14 * * *"

  validation {
    condition     = var.prune_schedule == null || can(regex("^\\S+( \\S+){4}$", var.prune_schedule))
    error_message = "Write minute hour day month weekday, such as \"0 14 * * *\"."
  }
}

variable "retention_grace_days" {
  description = "No younger backup is pruned, and a changed retention rule waits this many days."
  type        = number
  default     = 7
  nullable    = false

  validation {
    condition     = var.retention_grace_days >= 0 && var.retention_grace_days <= 3650
    error_message = "Write a number of days from 0 to 3650."
  }
}

variable "loss_keep_days" {
  description = "A loss stays open, and its last good backup is kept, for this many days. With 0, no backup outlives its expiry."
  type        = number
  default     = 90
  nullable    = false

  validation {
    condition     = var.loss_keep_days >= 0 && var.loss_keep_days <= 3650
    error_message = "Write a number of days from 0 to 3650."
  }
}

variable "vault_bucket" {
  description = "The locked bucket that upkeep copies each table's newest backup to. modules/vault makes one."
  type        = string
  default     = null

  validation {
    condition     = var.vault_bucket == null || can(regex("^[a-z0-9][a-z0-9._-]{1,220}[a-z0-9]$", var.vault_bucket))
    error_message = "Write a bucket's name, without gs://."
  }
}

variable "vault_opt_out_scopes" {
  description = "The projects, datasets and tables whose policies may keep them out of the vault. The last part may end in *."
  type        = list(string)
  default     = []
  nullable    = false
}

variable "drill_schedule" {
  description = "When `bqbm verify --newest --drill` runs: unix cron, in UTC. Never, by default."
  type        = string
  default     = null

  validation {
    condition     = var.drill_schedule == null || can(regex("^\\S+( \\S+){4}$", var.drill_schedule))
    error_message = "Write minute hour day month weekday, such as \"0 14 * * 1\"."
  }
}

# Network

variable "vpc_network_name" {
  description = "Name of the network that carries all of the services' outbound traffic."
  type        = string
  default     = "bq-backup-manager-vpc"
}

variable "vpc_network_routing_mode" {
  description = "Routing mode of the network: REGIONAL or GLOBAL."
  type        = string
  default     = "REGIONAL"
}

variable "egress_subnet_name" {
  description = "Name of the subnet from which the services' instances take their addresses."
  type        = string
  default     = "bq-backup-manager-egress"
}

variable "egress_subnet_range" {
  description = "Range of that subnet. Direct VPC egress needs a /26 or larger."
  type        = string
  default     = "10.124.0.0/24"

  validation {
    condition     = can(cidrhost(var.egress_subnet_range, 63))
    error_message = "Write a range of at least 64 addresses, such as 10.124.0.0/24."
  }
}

variable "firewall_rule_egress_deny_all_name" {
  description = "Name of the firewall rule that denies all outbound traffic."
  type        = string
  default     = "backup-manager-egress-deny-all"
}

variable "firewall_rule_egress_allow_restricted_name" {
  description = "Name of the firewall rule that lets HTTPS through to restricted.googleapis.com."
  type        = string
  default     = "backup-manager-egress-allow-restricted"
}

variable "dns_googleapis_name" {
  description = "Name of the private DNS zone that points googleapis.com at restricted.googleapis.com."
  type        = string
  default     = "backup-manager-googleapis-dns"
}
