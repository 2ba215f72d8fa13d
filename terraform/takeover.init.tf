# Adopts the buckets that `bqbm init` made, with the catalog and state in them.

locals {
  made_by_init = [
    for bucket in data.google_storage_buckets.existing.buckets : bucket.name
    if try(bucket.labels["created-by"], "") == "bqbm-init"
  ]
}

import {
  for_each = setintersection(local.made_by_init, [local.bucket_names.catalog])
  to       = google_storage_bucket.catalog
  id       = "${var.project}/${each.key}"
}

import {
  for_each = setintersection(local.made_by_init, [local.bucket_names.policies])
  to       = google_storage_bucket.policies
  id       = "${var.project}/${each.key}"
}

import {
  for_each = setintersection(local.made_by_init, [local.bucket_names.flags])
  to       = google_storage_bucket.flags
  id       = "${var.project}/${each.key}"
}
