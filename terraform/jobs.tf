# Commands that run on a schedule. Each exists only once it has one, and has its grants in access.json.

locals {
  all_jobs = {
    # It does its work once a day. The other hours cost a few calls, and take up an upkeep that was killed.
    upkeep = { schedule = var.upkeep_enabled ? "30 * * * *" : null, arguments = ["upkeep"] }
    verify = { schedule = var.verify_schedule, arguments = ["verify"] }
    drill  = { schedule = var.drill_schedule, arguments = ["verify", "--newest", "--drill"] }
    prune  = { schedule = var.jobs_image == null ? null : var.prune_schedule, arguments = ["prune", "--yes"] }
  }
  jobs = { for name, job in local.all_jobs : name => job if job.schedule != null }
}

module "job" {
  source   = "./modules/job"
  for_each = local.jobs

  name      = "bqbm-${each.key}"
  project   = var.project
  region    = var.compute_region
  arguments = each.value.arguments
  schedule  = each.value.schedule
  subnet    = { network = google_compute_network.egress.name, name = google_compute_subnetwork.egress.name }

  # Every image holds the commands, so upkeep needs none beyond the required five.
  image   = each.key == "upkeep" ? var.tagger_service_image : var.jobs_image
  command = each.key == "upkeep" ? ["node", "jobs.mjs"] : null

  depends_on = [google_project_service.api]
}

resource "google_project_iam_member" "job" {
  for_each = { for grant in local.grants : "${grant.account} ${grant.role}" => grant if grant.place == "hostProject" }

  project = var.project
  role    = each.value.role
  member  = local.members[each.value.account]
}
