# A bqbm command that runs on a schedule as a Cloud Run job, under an account of its own.

terraform {
  required_providers {
    google = {
      source = "hashicorp/google"
    }
  }
}

resource "google_service_account" "this" {
  account_id   = var.name
  display_name = "Runs bqbm ${var.arguments[0]} on a schedule"
}

resource "google_cloud_run_v2_job" "this" {
  name     = var.name
  location = var.region
  # It holds no data.
  deletion_protection = false

  template {
    template {
      service_account = google_service_account.this.email
      timeout         = "86400s"
      # A second try could pass over what the first found and marked.
      max_retries = 0

      vpc_access {
        egress = "ALL_TRAFFIC"
        network_interfaces {
          network    = var.subnet.network
          subnetwork = var.subnet.name
        }
      }

      containers {
        image   = var.image
        command = var.command
        args    = concat(var.arguments, ["--project", var.project])

        resources {
          limits = { cpu = "1", memory = "2Gi" }
        }
      }
    }
  }
}

resource "google_cloud_run_v2_job_iam_member" "invoker" {
  name     = google_cloud_run_v2_job.this.name
  location = var.region
  role     = "roles/run.invoker"
  member   = google_service_account.this.member
}

resource "google_cloud_scheduler_job" "this" {
  name        = var.name
  region      = var.region
  description = "Runs bqbm ${join(" ", var.arguments)}"
  schedule    = var.schedule
  time_zone   = "Etc/UTC"
  depends_on  = [google_cloud_run_v2_job_iam_member.invoker]

  http_target {
    http_method = "POST"
    uri         = "https://run.googleapis.com/v2/projects/${var.project}/locations/${var.region}/jobs/${google_cloud_run_v2_job.this.name}:run"

    oauth_token {
      service_account_email = google_service_account.this.email
    }
  }
}
