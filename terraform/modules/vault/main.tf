# The bucket that `bqbm vault init` makes. The root module does not use this: the point is that others apply it.

terraform {
  required_providers {
    google = {
      source  = "hashicorp/google"
      version = "~> 7.33"
    }
  }
}

resource "google_storage_bucket" "vault" {
  name     = var.name
  project  = var.project
  location = var.location
  labels   = { bqbm = "vault" }

  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"

  # The policy holds every object for lock_days. An object's own retention extends that while its backup is current.
  enable_object_retention = true

  retention_policy {
    retention_period = var.lock_days * 86400
    is_locked        = var.locked
  }

  dynamic "encryption" {
    for_each = var.kms_key[*]
    content {
      default_kms_key_name = encryption.value
    }
  }

  # Cloud Storage puts this off until an object's lock has lapsed. Marks of erasure have to outlast every copy.
  lifecycle_rule {
    action {
      type = "Delete"
    }
    condition {
      age            = var.lock_days + 1
      matches_prefix = ["copies/", "files/", "definitions/", "syncs/"]
    }
  }
}

# These replace Google's default bindings, which let the project's viewers and editors read every row. The writer adds,
# reads and extends. It neither deletes nor replaces an object, nor changes the bucket.
resource "google_storage_bucket_iam_binding" "access" {
  for_each = {
    "roles/storage.legacyBucketOwner"  = ["projectOwner:${var.project}"]
    "roles/storage.legacyObjectOwner"  = ["projectOwner:${var.project}", var.writer]
    "roles/storage.legacyBucketReader" = concat([var.writer], tolist(var.readers))
    "roles/storage.legacyObjectReader" = []
    "roles/storage.objectCreator"      = [var.writer]
    "roles/storage.objectViewer"       = tolist(var.readers)
  }

  bucket  = google_storage_bucket.vault.name
  role    = each.key
  members = each.value
}
