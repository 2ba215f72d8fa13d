data "google_project" "host" {
  project_id = var.project
}

resource "google_project_service" "api" {
  for_each = toset(regexall("\\S+", file("${path.module}/apis.txt")))

  service            = each.key
  disable_on_destroy = false
}

module "settings" {
  source = "./modules/settings"

  schedulers                    = var.schedulers
  fallback_policy               = var.fallback_policy
  additional_operation_projects = var.additional_backup_operation_projects
  additional_destinations       = var.additional_backup_destinations
}

locals {
  service_log_filter = "resource.type=\"cloud_run_revision\" jsonPayload.global_app=\"${var.application_name}\""

  # The variables that the services and the CLI read, in the shape of a .tfvars.json file.
  configuration = jsonencode(merge(
    {
      project                              = var.project
      compute_region                       = var.compute_region
      data_region                          = var.data_region
      application_name                     = var.application_name
      terraform_service_account            = var.terraform_service_account
      bigquery_dataset_name                = var.bigquery_dataset_name
      log_sink_name                        = var.log_sink_name
      firestore_database_name              = var.firestore_database_name
      gcs_backup_policies_bucket_name      = var.gcs_backup_policies_bucket_name
      gcs_flags_bucket_name                = var.gcs_flags_bucket_name
      retention_grace_days                 = var.retention_grace_days
      loss_keep_days                       = var.loss_keep_days
      upkeep_enabled                       = var.upkeep_enabled
      vault_bucket                         = var.vault_bucket
      vault_opt_out_scopes                 = var.vault_opt_out_scopes
      notification_channels                = var.notification_channels
      schedulers                           = var.schedulers
      fallback_policy                      = var.fallback_policy
      additional_backup_operation_projects = var.additional_backup_operation_projects
      additional_backup_destinations       = var.additional_backup_destinations
      autoload_bucket                      = var.autoload_bucket
      autoload_datasets                    = var.autoload_datasets
      autoload_environment                 = var.autoload_environment
    },
    [for name, stage in local.stages : {
      "sa_${name}"                                = stage.account
      "${name}_service_name"                      = stage.service_name
      "${name}_service_timeout_seconds"           = stage.timeout_seconds
      "${name}_pubsub_topic"                      = stage.topic
      "${name}_pubsub_sub"                        = stage.subscription
      "${name}_subscription_ack_deadline_seconds" = stage.ack_deadline_seconds
    }]...
  ))
}

resource "google_storage_bucket_object" "configuration" {
  bucket       = google_storage_bucket.catalog.name
  name         = "config/deployment.json"
  content      = local.configuration
  content_type = "application/json"

  lifecycle {
    precondition {
      condition     = length(module.settings.problems) == 0
      error_message = join("\n", module.settings.problems)
    }
  }
}
