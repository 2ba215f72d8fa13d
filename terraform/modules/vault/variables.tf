variable "name" {
  description = "The bucket's name. The deployment's vault_bucket is set to the same."
  type        = string
}

variable "project" {
  description = "A project that the administrators of the backups have no role in."
  type        = string
}

variable "location" {
  description = "The bucket's location."
  type        = string
}

variable "lock_days" {
  description = "How long nobody can delete or replace a copy. Once locked, it can only grow."
  type        = number

  validation {
    condition     = var.lock_days >= 1 && var.lock_days <= 3650 && floor(var.lock_days) == var.lock_days
    error_message = "Write a whole number of days from 1 to 3650."
  }
}

variable "locked" {
  description = "true cannot be undone. false gives a trial, which the bucket's administrators can lift."
  type        = bool
  nullable    = false
}

variable "writer" {
  description = "The member that syncs, such as serviceAccount:bqbm-upkeep@HOST_PROJECT.iam.gserviceaccount.com."
  type        = string

  validation {
    condition     = can(regex("^(serviceAccount|user|principal):.", var.writer))
    error_message = "Write one account with its kind, such as serviceAccount:NAME@PROJECT.iam.gserviceaccount.com."
  }
}

variable "kms_key" {
  description = "The bucket's customer-managed key. Without one, tables that have such a key are not copied."
  type        = string
  default     = null
}

variable "readers" {
  description = "The members that may restore from the vault, and so read every row in it."
  type        = list(string)
  default     = []
}
