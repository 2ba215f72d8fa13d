locals {
  # max_instances times concurrency bounds the messages that a stage works on at once.
  default_sizes = {
    # One instance, since each lists as fast as BigQuery's 100 requests/s per method allow.
    dispatcher = { cpu = 2, memory = "1Gi", max_instances = 1, concurrency = 4 }
    # Calls no BigQuery method. Few large instances, since each caches the run's listings.
    configurator = { cpu = 1, memory = "1Gi", max_instances = 4, concurrency = 80 }
    # Each message waits for its job, and a project may run 100 snapshot jobs at once.
    snapshoter_bq = { cpu = 1, memory = "512Mi", max_instances = 2, concurrency = 40 }
    # Messages do not wait for their jobs, so fewer at once stay under 100 requests/s.
    snapshoter_gcs = { cpu = 1, memory = "512Mi", max_instances = 2, concurrency = 15 }
    tagger         = { cpu = 1, memory = "512Mi", max_instances = 2, concurrency = 80 }
    # A JSON list, or one long row, is held in memory.
    autoloader = { cpu = 1, memory = "2Gi", max_instances = 2, concurrency = 10 }
  }
}

module "service" {
  source   = "./modules/service"
  for_each = local.services

  name            = each.value.service_name
  region          = var.compute_region
  image           = each.value.image
  account_email   = google_service_account.service[each.key].email
  invokers        = { push = google_service_account.push[each.key].member }
  size            = merge(local.default_sizes[each.key], lookup(var.service_sizes, each.key, {}))
  timeout_seconds = each.value.timeout_seconds
  environment     = { BQBM_PROJECT = var.project }
  configuration   = local.configuration
  subnet          = { network = google_compute_network.egress.name, name = google_compute_subnetwork.egress.name }

  depends_on = [
    google_storage_bucket_object.configuration,
    time_sleep.grants,
    google_compute_firewall.deny_all,
    google_compute_firewall.allow_google_apis,
    google_dns_record_set.every_api,
  ]
}
