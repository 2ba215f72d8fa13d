mock_provider "google" {}

mock_provider "time" {}

run "vault" {
  command = plan

  module {
    source = "./modules/vault"
  }

  variables {
    name      = "example-vault"
    project   = "example-security"
    location  = "EU"
    lock_days = 30
    locked    = true
    writer    = "serviceAccount:bqbm-upkeep@example-backup-host.iam.gserviceaccount.com"
    readers   = ["group:oncall@example.com"]
    kms_key   = "projects/example-security/locations/europe/keyRings/vault/cryptoKeys/copies"
  }

  assert {
    condition     = google_storage_bucket.vault.encryption[0].default_kms_key_name == var.kms_key
    error_message = "The bucket's default key must be kms_key."
  }

  assert {
    condition     = google_storage_bucket.vault.retention_policy[0].is_locked && tonumber(google_storage_bucket.vault.retention_policy[0].retention_period) == 2592000
    error_message = "The bucket must be locked for lock_days."
  }

  assert {
    condition = toset([for role, binding in google_storage_bucket_iam_binding.access : role if contains(binding.members, var.writer)]) == toset([
      for grant in jsondecode(file("access.json")).grants.upkeep : grant.role if contains(grant.on, "vaultBucket")
    ])
    error_message = "The writer must have the roles that access.json lists, and no others."
  }

  assert {
    condition     = length(google_storage_bucket_iam_binding.access["roles/storage.legacyObjectReader"].members) == 0
    error_message = "The project's viewers must not read the vault."
  }
}
