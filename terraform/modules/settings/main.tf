# Reads the free-form variables at plan time, by the rules with which packages/core reads them when a service starts.

variable "schedulers" {
  description = "The root module's schedulers."
  type        = any
}

variable "fallback_policy" {
  description = "The root module's fallback_policy."
  type        = any
}

variable "additional_operation_projects" {
  description = "The root module's additional_backup_operation_projects."
  type        = list(string)
}

variable "additional_destinations" {
  description = "The root module's additional_backup_destinations."
  type        = map(list(string))
}

locals {
  project = "(?:[a-z0-9][a-z0-9.-]*\\.[a-z]{2,}:)?[a-z][a-z0-9_-]{0,28}[a-z0-9]"
  dataset = "${local.project}[.:]\\w+"
  # A segment is anything but "." or "..", without wildcards or invisible characters.
  path_character = "[^*?#\\[\\]\\\\\\p{C}/]"
  gcs_folder     = "(?i:gs)://[a-z0-9][a-z0-9._-]+[a-z0-9](?:/(?:${local.path_character}{3,}|\\.?${replace(local.path_character, "[^", "[^.")}${local.path_character}?)?)*"

  names = {
    folder  = { pattern = "^(?:folders/)?[1-9]\\d{0,19}$", form = "a folder number" }
    project = { pattern = "^`?${replace(local.project, "_", "")}`?$", form = "a project id" }
    dataset = { pattern = "^`?${replace(local.dataset, "_", "")}`?$", form = "project.dataset" }
    table   = { pattern = "^`?${replace(local.dataset, "_", "")}\\.[\\pL\\pM\\pN\\p{Pc}\\p{Pd}\\p{Zs}]+`?$", form = "project.dataset.table" }
  }

  project_or_dataset = "${local.names.project.pattern}|${local.names.dataset.pattern}"

  # Each destination as it reads for a table in the US, or "?" if it has a misspelt placeholder or one in its project.
  samples = { for place in toset(flatten([
    values(var.additional_destinations),
    [for policy in values(local.policies) : [for name in local.destination_fields : lookup(policy, name, "")]],
    ])) : place => anytrue([
    can(regex("[{$]\\{location\\}|\\{location\\}\\}|^[^/.]*\\{location\\}[^/]*[.:][^/]*$", place)),
    can(regex("(?i)[{$%<]\\s*(?:loc[a-z]*|region)\\s*[}>%]|[{$](?:location|region)|(?:location|region)\\}", replace(place, "{location}", "us"))),
  ]) ? "?" : replace(place, "{location}", "us") }

  destination_problems = [
    [for project in var.additional_operation_projects :
      "additional_backup_operation_projects: \"${project}\" is not a project id."
      if !can(regex("^${local.project}$", trimspace(project)))
    ],
    [for source, places in var.additional_destinations : [
      can(regex("^\\*$|${local.project_or_dataset}", trimspace(source))) ? [] : ["additional_backup_destinations: \"${source}\" is no source. Write *, project or project.dataset."],
      [for place in places :
        "additional_backup_destinations.${source}: \"${place}\" is no destination. Write project, project.dataset or gs://bucket/prefix/."
        if !can(regex("^${local.gcs_folder}$|${strcontains(place, "{") ? local.names.dataset.pattern : local.project_or_dataset}", trimspace(local.samples[place])))
      ],
    ]],
  ]
}

output "problems" {
  description = "What is wrong with the variables, one sentence each."
  value       = flatten([local.scheduler_problems, local.policy_problems, local.retention_problems, local.destination_problems])
}

output "schedulers" {
  description = "By name, each scheduler's cron and the JSON that it publishes."
  value       = { for name, alike in local.schedulers_by_name : name => { cron = alike[0].cron, trigger = alike[0].trigger } }
}

output "operation_projects" {
  description = "Every project that is known to run backup jobs."
  value = toset(compact(concat(
    [for project in var.additional_operation_projects : trimspace(project)],
    [for policy in values(local.merged_policies) : trimspace(lookup(policy, "backup_operation_project", ""))],
  )))
}
