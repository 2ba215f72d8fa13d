# access.json says who gets what. Terraform makes its grants in the host project, and scripts/ make the rest.

resource "google_service_account" "service" {
  for_each = local.services

  account_id   = each.value.account
  display_name = "Runs ${each.value.service_name}"
  depends_on   = [google_project_service.api]
}

resource "google_service_account" "push" {
  for_each = local.services

  account_id   = each.value.push_account
  display_name = "Pushes messages to ${each.value.service_name}"
  depends_on   = [google_project_service.api]
}

locals {
  grants = flatten([for account, grants in jsondecode(file("${path.module}/access.json")).grants : [
    for grant in grants : [for place in grant.on : {
      account = account
      place   = place
      role    = grant.role
      prefix  = try(grant.prefix, "")
      topics  = try(grant.topics, [])
    }]
  ] if contains(concat(keys(local.services), keys(local.jobs)), account)])

  members = merge(
    { for stage, account in google_service_account.service : stage => account.member },
    { for name, job in module.job : name => job.member },
  )

  buckets = {
    catalogBucket  = google_storage_bucket.catalog.name
    policiesBucket = google_storage_bucket.policies.name
    flagsBucket    = google_storage_bucket.flags.name
    autoloadBucket = one(values(google_storage_bucket.autoload)[*].name)
  }
}

resource "google_storage_bucket_iam_member" "service" {
  for_each = { for grant in local.grants :
    trimspace("${grant.account} ${grant.place} ${grant.role} ${grant.prefix}") => grant if contains(keys(local.buckets), grant.place)
  }

  bucket = local.buckets[each.value.place]
  role   = each.value.role
  member = local.members[each.value.account]

  dynamic "condition" {
    for_each = compact([each.value.prefix])
    content {
      title      = "Under ${condition.value}"
      expression = "resource.name.startsWith(\"projects/_/buckets/${local.buckets[each.value.place]}/objects/${condition.value}\")"
    }
  }
}

resource "google_pubsub_topic_iam_member" "service" {
  for_each = merge([for grant in local.grants : {
    for topic in grant.topics : "${grant.account} ${topic}" => merge(grant, { topic = topic })
  }]...)

  topic  = google_pubsub_topic.stage[each.value.topic].name
  role   = each.value.role
  member = google_service_account.service[each.value.account].member
}

resource "google_project_iam_member" "firestore" {
  for_each = { for grant in local.grants : grant.account => grant.role if grant.place == "firestore" }

  project = var.project
  role    = each.value
  member  = google_service_account.service[each.key].member

  condition {
    title      = "Database ${google_firestore_database.cache.name}"
    expression = "resource.name == \"projects/${var.project}/databases/${google_firestore_database.cache.name}\""
  }
}

resource "google_storage_bucket_iam_member" "policy_uploader" {
  for_each = var.policy_uploaders

  bucket = google_storage_bucket.policies.name
  role   = "roles/storage.objectUser"
  member = each.key

  condition {
    title      = "Under policy/"
    expression = "resource.name.startsWith(\"projects/_/buckets/${google_storage_bucket.policies.name}/objects/policy/\")"
  }
}

# `gsutil cp` lists the destination first, and listing cannot be limited to a prefix.
resource "google_storage_bucket_iam_member" "policy_lister" {
  for_each = var.policy_uploaders

  bucket = google_storage_bucket.policies.name
  role   = "roles/storage.legacyBucketReader"
  member = each.key
}

# A new grant takes a minute or more to work, and a service that cannot read its configuration does not start.
resource "time_sleep" "grants" {
  create_duration = "90s"
  triggers        = { for stage, settings in local.services : stage => settings.account }
  depends_on      = [google_storage_bucket_iam_member.service]
}
