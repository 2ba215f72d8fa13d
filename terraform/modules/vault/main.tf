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

# They add, read and extend. None deletes or replaces an object, or changes the bucket.
resource "google_storage_bucket_iam_member" "writer" {
  for_each = toset([
    "roles/storage.legacyBucketReader",
    "roles/storage.legacyObjectOwner",
    "roles/storage.objectCreator",
  ])

  bucket = google_storage_bucket.vault.name
  role   = each.key
  member = var.writer
}

resource "google_storage_bucket_iam_member" "reader" {
  for_each = { for pair in setproduct(var.readers, ["roles/storage.legacyBucketReader", "roles/storage.objectViewer"]) :
    join(" ", pair) => pair
  }

  bucket = google_storage_bucket.vault.name
  role   = each.value[1]
  member = each.value[0]
}
