output "bucket" {
  description = "The value for the deployment's vault_bucket."
  value       = google_storage_bucket.vault.name
}
