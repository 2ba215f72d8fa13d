locals {
  levels    = ["folder", "project", "dataset", "table"]
  overrides = { for level in local.levels : level => try({ for key, policy in var.fallback_policy["${level}_overrides"] : key => policy }, {}) }

  # By place in the variable, with the fields that are set.
  policies = { for path, policy in merge(
    { default_policy = try(var.fallback_policy.default_policy, {}) },
    [for level, overrides in local.overrides : { for key, policy in overrides : "${level}_overrides[\"${key}\"]" => policy }]...
    ) : path => try({
      for name, value in policy : lower(trimspace(name)) => try(tostring(value), jsonencode(value)) if value != null && value != ""
    }, {})
  }

  boolean = { pattern = "(?i:true|false)", advice = "true or false" }
  days    = { pattern = "0*(?:1000000|[1-9]\\d{0,5}(?:\\.\\d*)?|\\.0{0,2}[1-9]\\d*)", advice = "a number of days greater than 0" }

  # Each pattern is matched against the whole value, without its padding.
  fields = {
    inherit                        = local.boolean
    config_source                  = { pattern = "(?i:manual|system)", advice = "MANUAL or SYSTEM" }
    backup_cron                    = { pattern = local.cron_pattern, advice = "second minute hour day month weekday, such as \"0 0 2 * * *\"" }
    backup_method                  = { pattern = "(?i:bigquery[ _-]*snapshot|gcs[ _-]*snapshot|both)", advice = "BigQuery Snapshot, GCS Snapshot or Both" }
    backup_time_travel_offset_days = { pattern = "0*[0-7](?:\\.0*)?", advice = "a whole number of days from 0 to 7" }
    backup_storage_project         = { pattern = local.project, advice = "a project id" }
    backup_operation_project       = { pattern = local.project, advice = "a project id" }
    bq_snapshot_storage_dataset    = { pattern = "\\w+", advice = "the dataset's name without its project. The only placeholder is {location}" }
    bq_snapshot_expiration_days    = local.days
    gcs_snapshot_storage_location  = { pattern = local.gcs_folder, advice = "a folder, such as gs://bucket/path/. The only placeholder is {location}" }
    gcs_snapshot_format = {
      pattern = "(?i:(?:csv|json)(?:[ _-]*gzip)?|avro(?:[ _-]*(?:deflate|snappy))?|parquet(?:[ _-]*(?:snappy|gzip))?)"
      advice  = "one of CSV, CSV_GZIP, JSON, JSON_GZIP, AVRO, AVRO_DEFLATE, AVRO_SNAPPY, PARQUET, PARQUET_SNAPPY, PARQUET_GZIP"
    }
    gcs_csv_delimiter             = { pattern = "|[\\x01-\\x21\\x23-\\xff]|(?i:\\\\t|tab)", advice = "one Latin-1 character other than a quote" }
    gcs_csv_export_header         = local.boolean
    gcs_avro_use_logical_types    = local.boolean
    gcs_incremental               = local.boolean
    backup_only_if_changed        = local.boolean
    vault_opt_out                 = local.boolean
    backup_unchanged_max_age_days = local.days
  }

  destination_fields = ["bq_snapshot_storage_dataset", "gcs_snapshot_storage_location"]

  optional_fields = ["inherit", "config_source", "backup_operation_project", "gcs_incremental", "backup_only_if_changed", "backup_unchanged_max_age_days", "vault_opt_out"]

  choices = { for path, policy in local.merged_policies : path => {
    method = lower(trimspace(lookup(policy, "backup_method", "")))
    format = lower(trimspace(lookup(policy, "gcs_snapshot_format", "")))
  } }

  required_fields = { for path, chosen in local.choices : path => flatten([
    ["backup_cron", "backup_method", "backup_time_travel_offset_days", "backup_storage_project"],
    can(regex("^(bigquery|both)", chosen.method)) ? ["bq_snapshot_storage_dataset", "bq_snapshot_expiration_days"] : [],
    can(regex("^(gcs|both)", chosen.method)) ? flatten([
      ["gcs_snapshot_storage_location", "gcs_snapshot_format"],
      startswith(chosen.format, "csv") ? ["gcs_csv_delimiter", "gcs_csv_export_header"] : [],
      startswith(chosen.format, "avro") ? ["gcs_avro_use_logical_types"] : [],
    ]) : [],
  ]) if !lookup(local.depends_on_folders, path, false) }

  policy_problems = [
    [for key in try(keys(var.fallback_policy), []) :
      "fallback_policy.${key} is unknown. Write default_policy, or one of ${join(", ", formatlist("%s_overrides", local.levels))}."
      if !contains(concat(["default_policy"], formatlist("%s_overrides", local.levels)), key)
    ],
    [for level in local.levels : "fallback_policy.${level}_overrides is not a map. Write { \"<${level}>\" = { ... } }."
      if try(var.fallback_policy["${level}_overrides"], null) != null && !can(keys(var.fallback_policy["${level}_overrides"]))
    ],
    [for level, overrides in local.overrides : [for key in keys(overrides) :
      "fallback_policy.${level}_overrides: \"${key}\" is not ${local.names[level].form}."
      if !can(regex(local.names[level].pattern, contains(["dataset", "table"], level) ? replace(trimspace(key), "/\\*(`?)$/", "_$1") : trimspace(key)))
    ]],
    [for level, overrides in local.overrides : "fallback_policy.${level}_overrides names one ${level} twice, in two spellings. Keep one."
      if length(overrides) != length(local.override_paths[level])
    ],
    lower(trimspace(lookup(local.policies.default_policy, "inherit", ""))) == "true" ? ["fallback_policy.default_policy.inherit is true, but there is no broader policy. Remove it."] : [],
    [for path, policy in local.merged_policies : [
      length(lookup(policy, "gcs_snapshot_storage_location", "")) <= 512 ? [] : ["fallback_policy.${path}.gcs_snapshot_storage_location is longer than 512 characters. Choose a shorter path."],
      [for name in lookup(local.required_fields, path, []) :
        "fallback_policy.${path}.${name} is missing. Write ${local.fields[name].advice}." if !contains(keys(policy), name)
      ],
      # A field that the method or format does not use is ignored, unless a policy that inherits names it.
      [for name in setintersection(keys(policy), concat(lookup(local.required_fields, path, []), local.optional_fields, local.inherits[path] ? tolist(setintersection(keys(local.policies[path]), keys(local.fields))) : [])) :
        "fallback_policy.${path}.${name} is \"${policy[name]}\". Write ${local.fields[name].advice}."
        if !can(regex("^(?:${local.fields[name].pattern})$", trimspace(contains(local.destination_fields, name) ? local.samples[policy[name]] : policy[name])))
      ],
      (
        lower(trimspace(lookup(policy, "gcs_incremental", ""))) == "true" && can(regex("^(gcs|both)", local.choices[path].method)) &&
        can(regex("[1-7]", lookup(policy, "backup_time_travel_offset_days", ""))) && !lookup(local.depends_on_folders, path, false)
      ) ? ["fallback_policy.${path}.gcs_incremental cannot export partitions from the past. Set backup_time_travel_offset_days to 0, or this field to false."] : [],
    ]],
  ]
}
