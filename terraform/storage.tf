locals {
  bucket_names = {
    # Services and the CLI find the configuration from the project alone, so this name is fixed.
    catalog  = "${var.project}-bq-backup-manager-catalog"
    policies = "${var.project}-${var.gcs_backup_policies_bucket_name}"
    flags    = "${var.project}-${var.gcs_flags_bucket_name}"
  }
}

resource "google_storage_bucket" "catalog" {
  name                        = local.bucket_names.catalog
  location                    = var.data_region
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"
  depends_on                  = [google_project_service.api]

  versioning {
    enabled = true
  }

  lifecycle_rule {
    condition {
      days_since_noncurrent_time = var.old_version_retention_days
      with_state                 = "ARCHIVED"
    }
    action {
      type = "Delete"
    }
  }

  lifecycle {
    prevent_destroy = true
  }
}

resource "google_storage_bucket" "policies" {
  name                        = local.bucket_names.policies
  location                    = var.data_region
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"
  # takeover.tf knows the Java tool by a policies bucket that has no catalog beside it.
  depends_on = [google_storage_bucket.catalog]

  versioning {
    enabled = true
  }

  lifecycle_rule {
    condition {
      days_since_noncurrent_time = var.old_version_retention_days
      with_state                 = "ARCHIVED"
    }
    action {
      type = "Delete"
    }
  }

  lifecycle {
    prevent_destroy = true
  }
}

# No lifecycle rule: a staged request may be the only trace of a finished export, until the tagger records it.
resource "google_storage_bucket" "flags" {
  name                        = local.bucket_names.flags
  location                    = var.compute_region
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"
  depends_on                  = [google_project_service.api]

  # `bqbm init` makes it beside the catalog, and a move would replace it.
  lifecycle {
    ignore_changes = [location]
  }
}

# Only a cache, so it is not protected.
resource "google_firestore_database" "cache" {
  name            = var.firestore_database_name
  location_id     = var.compute_region
  type            = "FIRESTORE_NATIVE"
  deletion_policy = "DELETE"
  depends_on      = [google_project_service.api]
}

resource "google_firestore_field" "cache_expiry" {
  database   = google_firestore_database.cache.name
  collection = "project_folder_cache"
  field      = "expires_at"

  ttl_config {}
  index_config {}
}
