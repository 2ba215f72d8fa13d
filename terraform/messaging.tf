# Schedulers start runs, topics carry them from stage to stage, and sinks report finished exports.

# Google makes Pub/Sub's agent only some time after the API's first use, and refuses a grant to it until then.
resource "google_workload_identity_service_agent" "pubsub" {
  parent     = "projects/${data.google_project.host.number}/locations/global/serviceProducers/pubsub.googleapis.com"
  depends_on = [google_project_service.api]
}

locals {
  # The number is read from the resource above, so that each grant waits for it.
  pubsub_agent = "serviceAccount:service-${split("/", google_workload_identity_service_agent.pubsub.parent)[1]}@gcp-sa-pubsub.iam.gserviceaccount.com"
}

resource "google_cloud_scheduler_job" "heartbeat" {
  for_each = module.settings.schedulers

  name        = each.key
  region      = var.compute_region
  description = "Starts a backup run of ${var.application_name}"
  schedule    = each.value.cron
  time_zone   = "Etc/UTC"
  depends_on  = [google_pubsub_subscription.push]

  pubsub_target {
    topic_name = "projects/${var.project}/topics/${google_pubsub_topic.stage["dispatcher"].name}"
    data       = base64encode(each.value.trigger)
  }
}

resource "google_pubsub_topic" "stage" {
  for_each = local.services

  name       = each.value.topic
  depends_on = [google_project_service.api]
}

resource "google_pubsub_subscription" "push" {
  for_each = local.services

  name                       = each.value.subscription
  topic                      = google_pubsub_topic.stage[each.key].id
  ack_deadline_seconds       = each.value.ack_deadline_seconds
  message_retention_duration = each.value.retention

  push_config {
    push_endpoint = module.service[each.key].uri
    oidc_token {
      service_account_email = google_service_account.push[each.key].email
    }
  }

  expiration_policy {
    ttl = ""
  }

  retry_policy {
    minimum_backoff = "10s"
    maximum_backoff = "600s"
  }

  # A busy service's refusals count as attempts too. Fifty take about seven hours, well within the default retention.
  dead_letter_policy {
    dead_letter_topic     = google_pubsub_topic.dead_letters.id
    max_delivery_attempts = 50
  }

  lifecycle {
    precondition {
      condition     = contains(range(10, 601), each.value.ack_deadline_seconds)
      error_message = "${each.key}_subscription_ack_deadline_seconds is ${each.value.ack_deadline_seconds}. Write a whole number from 10 to 600."
    }
  }
}

resource "google_service_account_iam_member" "push_token" {
  for_each = local.services

  service_account_id = google_service_account.push[each.key].name
  role               = "roles/iam.serviceAccountTokenCreator"
  member             = local.pubsub_agent
}

resource "google_pubsub_topic" "dead_letters" {
  name       = "dead_letter_topic"
  depends_on = [google_project_service.api]
}

# Without a subscription, dead letters would be dropped.
resource "google_pubsub_subscription" "dead_letters" {
  name                       = "dead_letter_sub"
  topic                      = google_pubsub_topic.dead_letters.id
  message_retention_duration = "2678400s"

  expiration_policy {
    ttl = ""
  }
}

# Pub/Sub needs both of these grants, or it neither counts attempts nor forwards.
resource "google_pubsub_topic_iam_member" "dead_letter_publisher" {
  topic  = google_pubsub_topic.dead_letters.name
  role   = "roles/pubsub.publisher"
  member = local.pubsub_agent
}

resource "google_pubsub_subscription_iam_member" "dead_letter_subscriber" {
  for_each = local.services

  subscription = google_pubsub_subscription.push[each.key].name
  role         = "roles/pubsub.subscriber"
  member       = local.pubsub_agent
}

resource "google_logging_project_sink" "exports" {
  for_each = module.settings.operation_projects

  project                = each.key
  name                   = "${var.application_name}_exports_${var.project}"
  destination            = "pubsub.googleapis.com/projects/${var.project}/topics/${google_pubsub_topic.stage["tagger"].name}"
  unique_writer_identity = true

  # BigQuery logs each job in two formats. This is the one that it recommends, and that reports failures too.
  filter = <<-FILTER
    resource.type="bigquery_project"
    protoPayload.metadata.jobChange.after="DONE"
    protoPayload.metadata.jobChange.job.jobConfig.type="EXPORT"
    protoPayload.metadata.jobChange.job.jobConfig.labels.app="${var.application_name}"
  FILTER
}

resource "google_pubsub_topic_iam_member" "export_sink" {
  for_each = module.settings.operation_projects

  topic  = google_pubsub_topic.stage["tagger"].name
  role   = "roles/pubsub.publisher"
  member = google_logging_project_sink.exports[each.key].writer_identity
}
