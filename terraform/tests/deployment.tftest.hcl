# Plans example.tfvars.json. Runs only plan, since the protected resources would refuse the clean-up after an apply.

mock_provider "google" {
  source = "./tests/mocks"
}

mock_provider "time" {}

# Values that Google assigns, for the stages that the assertions follow.

override_resource {
  target          = google_service_account.service["tagger"]
  override_during = plan
  values          = { email = "tagger@example.com", member = "serviceAccount:tagger@example.com", name = "projects/example-backup-host/serviceAccounts/tagger@example-backup-host.iam.gserviceaccount.com" }
}

override_resource {
  target          = google_service_account.push["tagger"]
  override_during = plan
  values          = { email = "tagger-tasks@example.com", member = "serviceAccount:tagger-tasks@example.com", name = "projects/example-backup-host/serviceAccounts/tagger-tasks@example-backup-host.iam.gserviceaccount.com" }
}

override_resource {
  target          = google_service_account.service["snapshoter_bq"]
  override_during = plan
  values          = { email = "snapshoter-bq@example.com", member = "serviceAccount:snapshoter-bq@example.com", name = "projects/example-backup-host/serviceAccounts/snapshoter-bq@example-backup-host.iam.gserviceaccount.com" }
}

override_resource {
  target          = google_pubsub_topic.stage["tagger"]
  override_during = plan
  values          = { id = "projects/example-backup-host/topics/tagger_topic" }
}

override_resource {
  target          = google_pubsub_topic.dead_letters
  override_during = plan
  values          = { id = "projects/example-backup-host/topics/dead" }
}

override_resource {
  target          = module.service["tagger"].google_cloud_run_v2_service.this
  override_during = plan
  values          = { uri = "https://tagger.example.com" }
}

override_resource {
  target          = google_logging_project_sink.exports["example-shop"]
  override_during = plan
  values          = { writer_identity = "serviceAccount:shop-sink@example.com" }
}

run "example" {
  command = plan

  assert {
    condition = (
      google_pubsub_subscription.push["tagger"].topic == "projects/example-backup-host/topics/tagger_topic" &&
      google_pubsub_subscription.push["tagger"].push_config[0].push_endpoint == "https://tagger.example.com" &&
      google_pubsub_subscription.push["tagger"].push_config[0].oidc_token[0].service_account_email == "tagger-tasks@example.com"
    )
    error_message = "A stage's topic must be pushed to its own service, as its own push account."
  }

  assert {
    condition = alltrue([for subscription in concat(values(google_pubsub_subscription.push), [google_pubsub_subscription.dead_letters]) :
      subscription.expiration_policy[0].ttl == ""
    ])
    error_message = "No subscription may expire."
  }

  assert {
    condition = alltrue([for stage, subscription in google_pubsub_subscription.push :
      subscription.dead_letter_policy[0].dead_letter_topic == google_pubsub_subscription.dead_letters.topic &&
      subscription.dead_letter_policy[0].max_delivery_attempts * trimsuffix(subscription.retry_policy[0].maximum_backoff, "s") < tonumber(trimsuffix(subscription.message_retention_duration, "s")) &&
      google_pubsub_subscription_iam_member.dead_letter_subscriber[stage].subscription == subscription.name
    ])
    error_message = "A failing message must reach the dead-letter subscription before it expires."
  }

  assert {
    condition     = google_pubsub_topic_iam_member.dead_letter_publisher.member == "serviceAccount:service-123456789012@gcp-sa-pubsub.iam.gserviceaccount.com"
    error_message = "Pub/Sub's agent must be able to publish dead letters."
  }

  assert {
    condition     = google_cloud_scheduler_job.heartbeat["heart_beat"].pubsub_target[0].topic_name == "projects/example-backup-host/topics/dispatcher_topic"
    error_message = "Schedulers must publish to the dispatcher."
  }

  assert {
    condition = (
      keys(google_logging_project_sink.exports) == ["example-backups", "example-finance-jobs", "example-shop"] &&
      endswith(google_logging_project_sink.exports["example-shop"].destination, "/topics/tagger_topic") &&
      google_pubsub_topic_iam_member.export_sink["example-shop"].member == "serviceAccount:shop-sink@example.com"
    )
    error_message = "Each operation project needs a sink that may publish to the tagger."
  }

  assert {
    condition = alltrue([for bucket in [google_storage_bucket.catalog, google_storage_bucket.policies] :
      bucket.versioning[0].enabled && bucket.public_access_prevention == "enforced" &&
      [for rule in bucket.lifecycle_rule : one(rule.condition).with_state] == ["ARCHIVED"]
    ])
    error_message = "Policies and catalog must be private and versioned, and only old versions may age out."
  }

  assert {
    condition     = length(google_storage_bucket.flags.lifecycle_rule) == 0
    error_message = "Staged requests must never age out."
  }

  assert {
    condition = alltrue([for grant in google_storage_bucket_iam_member.service : try(grant.condition[0].title, "Under config/") != "Under config/"
      if grant.role != "roles/storage.objectViewer" && grant.bucket == google_storage_bucket.catalog.name
    ])
    error_message = "No service may be able to change the configuration."
  }

  assert {
    condition = (
      google_storage_bucket_iam_member.service["snapshoter_bq policiesBucket roles/storage.objectUser state/"].member == "serviceAccount:snapshoter-bq@example.com" &&
      google_storage_bucket_iam_member.service["snapshoter_bq policiesBucket roles/storage.objectUser state/"].condition[0].expression ==
      "resource.name.startsWith(\"projects/_/buckets/example-backup-host-bq-backup-manager-policies/objects/state/\")"
    )
    error_message = "A snapshoter may write only under state/."
  }

  assert {
    condition     = endswith(google_storage_bucket_iam_member.policy_uploader["group:data-owners@example.com"].condition[0].expression, "-policies/objects/policy/\")")
    error_message = "Owners may write only under policy/."
  }

  assert {
    condition     = keys(google_project_iam_member.firestore) == ["configurator"] && endswith(google_project_iam_member.firestore["configurator"].condition[0].expression, "/databases/bq-backup-manager\"")
    error_message = "Only the configurator may use Firestore, and only our database."
  }

  assert {
    condition     = google_dns_record_set.restricted.rrdatas == tolist(["199.36.153.4", "199.36.153.5", "199.36.153.6", "199.36.153.7"]) && google_compute_firewall.allow_google_apis.priority < google_compute_firewall.deny_all.priority
    error_message = "Google's APIs must resolve to the one range that the firewall lets through."
  }

  assert {
    condition     = keys(google_monitoring_alert_policy.alert) == ["dead_letters", "failed_table", "loss", "no_heartbeat", "unlisted_scope", "upkeep_failed"] && strcontains(local.alerts.no_heartbeat.query, "user_bq_backup_manager_runs{monitored_resource=\"cloud_run_revision\"}[3h]")
    error_message = "Every alert must exist, on our own metrics."
  }
}

run "refuses_bad_variables" {
  command = plan

  variables {
    policy_uploaders      = ["allUsers"]
    egress_subnet_range   = "10.0.0.0/28"
    heartbeat_alert_hours = 48
    log_retention_days    = 0
    notification_channels = ["ops@example.com"]
    service_sizes         = { tagger = { instances = 3 } }
  }

  expect_failures = [
    var.policy_uploaders,
    var.egress_subnet_range,
    var.heartbeat_alert_hours,
    var.log_retention_days,
    var.notification_channels,
    var.service_sizes,
  ]
}

run "refuses_a_bad_policy" {
  command = plan

  variables {
    fallback_policy = { default_policy = { backup_cron = "0 2 * * *" } }
  }

  expect_failures = [google_storage_bucket_object.configuration]
}

run "schedules_a_drill" {
  command = plan

  variables {
    jobs_image     = "example.com/bqsm-jobs:latest"
    drill_schedule = "0 14 * * 1"
    prune_schedule = null
  }

  assert {
    condition     = join(" ", keys(module.job), module.job["drill"].arguments) == "drill upkeep verify --newest --drill --project example-backup-host"
    error_message = "Only the drill and upkeep should be planned, with its command."
  }

  assert {
    condition = alltrue([
      contains(keys(google_storage_bucket_iam_member.service), "drill catalogBucket roles/storage.objectUser drills/"),
      join(",", keys(google_project_iam_member.job)) == "dispatcher roles/bigquery.jobUser,drill roles/bigquery.user",
      contains(keys(google_monitoring_alert_policy.alert), "drill_failed"),
    ])
    error_message = "The drill lacks its grants or its alert."
  }
}

run "prunes_once_there_is_an_image" {
  command = plan

  variables {
    jobs_image = "example.com/bqsm-jobs:latest"
  }

  assert {
    condition = alltrue([
      join(" ", keys(module.job), module.job["prune"].arguments) == "prune upkeep prune --yes --project example-backup-host",
      contains(keys(google_storage_bucket_iam_member.service), "prune catalogBucket roles/storage.objectUser retention/"),
    ])
    error_message = "Only pruning and upkeep should be planned, with its command and its grants."
  }
}

run "does_upkeep_unasked" {
  command = plan

  assert {
    condition = alltrue([
      join(" ", keys(module.job), module.job["upkeep"].arguments) == "upkeep upkeep --project example-backup-host",
      contains(keys(google_storage_bucket_iam_member.service), "upkeep catalogBucket roles/storage.objectUser upkeep/"),
      contains(keys(google_monitoring_alert_policy.alert), "upkeep_failed"),
    ])
    error_message = "Upkeep lacks its job, its grants or its alert."
  }
}

run "turns_upkeep_off" {
  command = plan

  variables {
    upkeep_enabled = false
  }

  assert {
    condition     = length(module.job) == 0
    error_message = "No job should be planned."
  }
}

run "refuses_a_job_without_its_image" {
  command = plan

  variables {
    verify_schedule = "0 12 * * *"
  }

  expect_failures = [var.jobs_image]
}
