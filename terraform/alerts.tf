locals {
  permanent_errors = "jsonPayload.global_app_log=\"NON_RETRYABLE_EXCEPTIONS_LOG\""

  log_counters = {
    failed_tables   = "${local.service_log_filter} ${local.permanent_errors}"
    unlisted_scopes = "${local.service_log_filter} jsonPayload.global_app_log=\"FAILED_DISPATCHED_REQUESTS_LOG\""
    losses          = "${local.service_log_filter} jsonPayload.global_app_log=\"LOSS_LOG\""
    # A dry run protects nothing, so it is no sign of life.
    runs = "${local.service_log_filter} jsonPayload.global_app_log=\"UNIFIED_LOG\" jsonPayload.unified_component=\"1\" jsonPayload.unified_is_successful=\"true\" jsonPayload.unified_run_id=~\"-[HF]$\""
  }

  autoload_counters = { for name in local.autoloaders :
    "failed_loads" => "resource.type=\"cloud_run_revision\" jsonPayload.global_app=\"${var.application_name}/${name}\" ${local.permanent_errors}"
  }

  # PromQL selectors.
  counted = { for key, metric in google_logging_metric.counter :
    key => "logging_googleapis_com:user_${metric.name}{monitored_resource=\"cloud_run_revision\"}"
  }
  undelivered  = "pubsub_googleapis_com:subscription_num_undelivered_messages"
  dead_letters = "${local.undelivered}{monitored_resource=\"pubsub_subscription\",subscription_id=\"${google_pubsub_subscription.dead_letters.name}\"}"
  log_views    = "${var.project}.${var.bigquery_dataset_name}"

  alerts = {
    loss = {
      title  = "data was lost"
      query  = "sum(increase(${local.counted.losses}[1h])) > 0"
      wait   = "0s"
      advice = "A table was dropped, emptied or halved, or left the scope, or its backup vanished. `bqbm status` and `${local.log_views}.v_losses` name it, its last good backup, and how long that is kept."
    }
    failed_table = {
      title  = "a table failed"
      query  = "sum(increase(${local.counted.failed_tables}[1h])) > 0"
      wait   = "0s"
      advice = "A table was not backed up, or its policy is broken. `bqbm logs --errors` and `${local.log_views}.v_errors_non_retryable` name the table, the cause and the fix."
    }
    unlisted_scope = {
      title  = "a scope could not be listed"
      query  = "sum(increase(${local.counted.unlisted_scopes}[1h])) > 0"
      wait   = "0s"
      advice = "The tables of a folder, project or dataset were not seen, so none was backed up. `${local.log_views}.v_errors_non_retryable_dispatcher` names it and the cause."
    }
    dead_letters = {
      title  = "dead letters are waiting"
      query  = "sum(${local.dead_letters}) > 0"
      wait   = "0s"
      advice = "A service kept refusing a message. `${local.log_views}.v_errors_retryable` has the causes. Read the messages with `gcloud pubsub subscriptions pull ${google_pubsub_subscription.dead_letters.name} --project ${var.project}`, and add `--auto-ack` to clear them."
    }
    no_heartbeat = {
      title = "no heartbeat has run"
      # A counter that nothing has written to has no series at all.
      query = "(sum(increase(${local.counted.runs}[${var.heartbeat_alert_hours}h])) or vector(0)) == 0"
      # Leaves time for a run that starts exactly one window after the last.
      wait   = "1800s"
      advice = "No run has been dispatched for ${var.heartbeat_alert_hours} hours. Check that the Cloud Scheduler jobs are not paused, and that ${var.dispatcher_service_name} starts."
    }
  }

  job_alerts = { for name in keys(local.jobs) : "${name}_failed" => {
    title  = "the ${name} job failed"
    query  = "sum(increase(run_googleapis_com:job_completed_execution_count{monitored_resource=\"cloud_run_job\",job_name=\"bqbm-${name}\",result=\"failed\"}[1h])) > 0"
    wait   = "0s"
    advice = "The log of the Cloud Run job bqbm-${name} names each backup and the cause."
  } }

  autoload_alerts = { for key in keys(local.autoload_counters) : key => {
    title  = "a file was not loaded"
    query  = "sum(increase(${local.counted[key]}[1h])) > 0"
    wait   = "0s"
    advice = "The autoloader's log names the file and the cause. Files that it set aside are under gs://${var.autoload_bucket}/failed/."
  } }

  own_subscriptions = "{monitored_resource=\"pubsub_subscription\",subscription_id=~\"${join("|", values(local.stages)[*].subscription)}\"}"
  own_services      = "{monitored_resource=\"cloud_run_revision\",service_name=~\"${join("|", values(local.stages)[*].service_name)}\"}"

  charts = [
    ["Dispatches per hour", "sum(increase(${local.counted.runs}[1h]))"],
    ["Table failures per hour", "sum by (service_name) (increase(${local.counted.failed_tables}[1h]))"],
    ["Listing failures per hour", "sum(increase(${local.counted.unlisted_scopes}[1h]))"],
    ["New losses per hour", "sum(increase(${local.counted.losses}[1h]))"],
    ["Dead letters", "sum(${local.dead_letters})"],
    ["Messages waiting", "sum by (subscription_id) (${local.undelivered}${local.own_subscriptions})"],
    ["Age of the oldest message (s)", "max by (subscription_id) (pubsub_googleapis_com:subscription_oldest_unacked_message_age${local.own_subscriptions})"],
    ["Requests per second", "sum by (service_name, response_code_class) (rate(run_googleapis_com:request_count${local.own_services}[5m]))"],
    ["Instances", "sum by (service_name) (run_googleapis_com:container_instance_count${local.own_services})"],
  ]
}

resource "google_logging_metric" "counter" {
  for_each = merge(local.log_counters, local.autoload_counters)

  # PromQL names have no hyphens.
  name       = "${replace(var.application_name, "-", "_")}_${each.key}"
  filter     = each.value
  depends_on = [google_project_service.api]

  metric_descriptor {
    metric_kind = "DELTA"
    value_type  = "INT64"
  }
}

resource "google_monitoring_alert_policy" "alert" {
  for_each = merge(local.alerts, local.job_alerts, local.autoload_alerts)

  display_name          = "${var.application_name}: ${each.value.title}"
  combiner              = "OR"
  severity              = "ERROR"
  notification_channels = var.notification_channels

  conditions {
    display_name = each.value.title
    condition_prometheus_query_language {
      query               = each.value.query
      duration            = each.value.wait
      evaluation_interval = "300s"
      # A new metric takes minutes to become known.
      disable_metric_validation = true
    }
  }

  documentation {
    content   = each.value.advice
    mime_type = "text/markdown"
  }
}

resource "google_monitoring_dashboard" "overview" {
  dashboard_json = jsonencode({
    displayName = var.application_name
    gridLayout = {
      columns = "2"
      widgets = [for chart in local.charts : {
        title   = chart[0]
        xyChart = { dataSets = [{ plotType = "LINE", targetAxis = "Y1", timeSeriesQuery = { prometheusQuery = chart[1] } }] }
      }]
    }
  })
}
