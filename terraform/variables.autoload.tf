variable "autoload_bucket" {
  description = "Name of a bucket to create, whose files the autoloader loads into BigQuery. Empty leaves the add-on off."
  type        = string
  default     = ""

  validation {
    condition     = can(regex("^([a-z0-9][a-z0-9._-]{1,61}[a-z0-9])?$", var.autoload_bucket))
    error_message = "Write a bucket name without gs://."
  }
}

variable "autoloader_service_image" {
  description = "Container image of the autoloader. Needed only with autoload_bucket."
  type        = string
  default     = ""
}

variable "autoload_datasets" {
  description = "Datasets, besides DATASET_ID, that a file's name, mappings or metadata may choose: dataset or project.dataset."
  type        = list(string)
  default     = []

  validation {
    condition     = alltrue([for name in var.autoload_datasets : can(regex("^([a-z0-9][a-z0-9.:-]*[a-z0-9]\\.)?\\w+$", name))])
    error_message = "Write each as dataset or project.dataset."
  }
}

variable "autoload_environment" {
  description = "Any of PROJECT_ID, DATASET_ID, CREATE_DISPOSITION, WRITE_DISPOSITION, ENCODING and DRY_RUN."
  type        = map(string)
  default     = {}

  validation {
    condition = alltrue([for name, value in var.autoload_environment : can(regex(
      "^(PROJECT_ID=[a-z0-9][a-z0-9.:-]*[a-z0-9]|DATASET_ID=\\w+|CREATE_DISPOSITION=(?i:CREATE_(IF_NEEDED|NEVER))|WRITE_DISPOSITION=(?i:WRITE_(APPEND|TRUNCATE|EMPTY))|ENCODING=(?i:UTF-8|ISO-8859-1)|DRY_RUN=(?i:true|false))$",
      "${name}=${value}"
    ))])
    error_message = "A name or a value is not one of those in docs/reference/loading.md. `bqbm check` tells which."
  }
}

variable "autoload_uploaders" {
  description = "IAM members who may drop files. They cannot touch mappings/, archive/ or _loading/."
  type        = set(string)
  default     = []

  validation {
    condition     = alltrue([for member in var.autoload_uploaders : can(regex("^(user|group|serviceAccount|domain|principal|principalSet):\\S+$", member))])
    error_message = "Start each member with its kind, such as user:, group: or serviceAccount:. Public access is not allowed."
  }
}
