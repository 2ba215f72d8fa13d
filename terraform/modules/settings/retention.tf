locals {
  keep_counts = ["last", "daily", "weekly", "monthly", "yearly"]
  keep_count  = { pattern = "0*[1-9]\\d{0,4}(?:\\.0*)?", advice = "a whole number from 1 to 99999, or leave the field out" }

  retention_fields = merge(
    { for name in formatlist("retention_keep_%s", local.keep_counts) : name => local.keep_count },
    { for name in formatlist("retention_%s", local.keep_counts) : name => local.keep_count },
    { for name in ["retention_max_age_days", "retention_deleted_source_days"] : name => local.fields.bq_snapshot_expiration_days },
  )

  retention_problems = [for path, policy in local.policies : [
    [for name, field in local.retention_fields :
      "fallback_policy.${path}.${name} is \"${policy[name]}\". Write ${field.advice}."
      if contains(keys(policy), name) && !can(regex("^(?:${field.pattern}${local.inherits[path] ? "|(?i:none)" : ""})$", trimspace(policy[name])))
    ],
    [for name in local.keep_counts : "fallback_policy.${path}.retention_keep_${name} is given twice with different values. Keep one."
      if try(policy["retention_${name}"] != policy["retention_keep_${name}"], false)
    ],
    # The rest of the rule would delete what a misspelt part was meant to keep.
    [for name in setsubtract(keys(policy), keys(local.retention_fields)) :
      "fallback_policy.${path}.${name} is not a retention field. Check its spelling."
      if can(regex("^ret|keep", name)) && (local.inherits[path] || length(setintersection(keys(policy), keys(local.retention_fields))) > 0)
    ],
  ]]
}
