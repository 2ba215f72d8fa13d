# Plans against a state left by the Java tool. packages/dev/deploy-tests checks what that plan creates and destroys.

mock_provider "google" {
  source = "./tests/mocks"
}

mock_provider "time" {}

run "java_tool" {
  state_key = "deployment"
  providers = { google = google }

  module {
    source = "./tests/java-tool"
  }
}

run "takeover" {
  command   = plan
  state_key = "deployment"

  # In the form of the Java tool's manual.
  variables {
    schedulers = [{
      name = "heart_beat"
      cron = "0 * * * *"
      payload = {
        is_force_run          = false
        is_dry_run            = true
        folders_include_list  = [123456789012, 456]
        projects_include_list = []
        projects_exclude_list = ["project1", "regex:^test_"]
        datasets_include_list = []
        datasets_exclude_list = ["regex:.*\\_landing$"]
        tables_include_list   = []
        tables_exclude_list   = []
      }
    }]
    log_retention_days = null
  }

  override_data {
    target = data.google_storage_buckets.existing
    values = {
      buckets = [{ name = "example-backup-host-bq-backup-manager-policies", labels = {}, location = "EU", self_link = "", storage_class = "STANDARD" }]
    }
  }

  # A mock provider imports only what is overridden.
  override_resource {
    target = module.service["dispatcher"].google_cloud_run_v2_service.this
  }

  override_resource {
    target = module.service["configurator"].google_cloud_run_v2_service.this
  }

  override_resource {
    target = module.service["snapshoter_bq"].google_cloud_run_v2_service.this
  }

  override_resource {
    target = module.service["snapshoter_gcs"].google_cloud_run_v2_service.this
  }

  override_resource {
    target = module.service["tagger"].google_cloud_run_v2_service.this
  }

  override_resource {
    target = google_cloud_scheduler_job.heartbeat
  }

  override_resource {
    target = google_bigquery_table.view_round_1
  }

  override_resource {
    target = google_bigquery_table.view_round_2
  }

  override_resource {
    target = google_bigquery_table.view_round_3
  }

  override_resource {
    target = google_bigquery_table.view_round_4
  }

  assert {
    condition     = google_bigquery_table.log.time_partitioning[0].field == null && strcontains(google_bigquery_table.log.schema, "textPayload")
    error_message = "The log table must keep its partitioning and columns, or it would be replaced."
  }

  assert {
    condition     = google_compute_network.egress.description == "Set by the Java tool"
    error_message = "The network must keep its description, or it would be replaced."
  }
}
