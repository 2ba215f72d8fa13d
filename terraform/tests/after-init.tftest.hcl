# Plans in a project that `bqbm init` has set up. packages/dev/deploy-tests checks what that plan imports.

mock_provider "google" {
  source = "./tests/mocks"
}

mock_provider "time" {}

run "after_init" {
  command = plan

  override_data {
    target = data.google_storage_buckets.existing
    values = {
      buckets = [
        { name = "example-backup-host-bq-backup-manager-catalog", labels = { created-by = "bqbm-init" }, location = "EU", self_link = "", storage_class = "STANDARD" },
        { name = "example-backup-host-bq-backup-manager-policies", labels = { created-by = "bqbm-init" }, location = "EU", self_link = "", storage_class = "STANDARD" },
        { name = "example-backup-host-bq-backup-manager-flags", labels = { created-by = "bqbm-init" }, location = "EU", self_link = "", storage_class = "STANDARD" },
        { name = "example-backup-host-bqbm-eu", labels = { created-by = "bqbm-init" }, location = "EU", self_link = "", storage_class = "STANDARD" },
      ]
    }
  }

  # A mock provider imports only what is overridden.
  override_resource {
    target = google_storage_bucket.catalog
  }

  override_resource {
    target = google_storage_bucket.policies
  }

  override_resource {
    target = google_storage_bucket.flags
  }

  assert {
    condition     = !local.taking_over
    error_message = "There are no services of the Java tool to import."
  }
}
