# Works out what an override with `inherit = true` is made of, as packages/core/src/policy/fallback.ts does.

locals {
  inherits = { for path, policy in local.policies : path => lower(trimspace(lookup(policy, "inherit", ""))) == "true" && path != "default_policy" }

  # The optional fields that the word none switches off.
  can_be_none = "^retention_|^backup_(operation_project|unchanged_max_age_days)$"

  # By level and name, in one spelling, the places in the variable.
  override_paths = { for level, overrides in local.overrides : level => {
    for key in keys(overrides) : replace(replace(trimspace(key), "/^folders/|`/", ""), ":", ".") => "${level}_overrides[\"${key}\"]"...
  } }

  # Longest first, among those that one name starts with.
  prefixes = { for level, paths in local.override_paths : level => reverse(sort([
    for name in keys(paths) : trimsuffix(name, "*") if endswith(name, "*")
  ])) }

  # The name of an inheriting override at its own level, and at each broader one up to the project.
  lineages = merge([for level, named in local.override_paths : { for name, paths in named : paths[0] => {
    folder  = [["folder", name]]
    project = [["project", name]]
    dataset = [["dataset", name], ["project", replace(name, "/\\.[^.]*$/", "")]]
    table   = [["table", name], ["dataset", replace(name, "/\\.[^.]*$/", "")], ["project", replace(name, "/(\\.[^.]*){2}$/", "")]]
  }[level] if local.inherits[paths[0]] }]...)

  broader = { for path, lineage in local.lineages : path => distinct(flatten([
    [for step in lineage : [
      for name in concat([step[1]], [for prefix in local.prefixes[step[0]] : "${prefix}*" if startswith(step[1], prefix)]) :
      lookup(local.override_paths[step[0]], name, [])
    ]],
    "default_policy",
  ])) }

  # Narrowest first, up to the first that does not inherit.
  layers = { for path, paths in local.broader : path => slice(paths, 0, 1 + index([for each in paths : local.inherits[each]], false)) }

  # The variables do not say which folders a project lies in, so what these inherit is not known until a run.
  depends_on_folders = { for path, layers in local.layers : path =>
    contains(layers, "default_policy") && length(local.overrides.folder) > (startswith(path, "folder") ? 1 : 0)
  }

  merged_policies = { for path, policy in local.policies : path => {
    for name, value in merge([for each in reverse(lookup(local.depends_on_folders, path, true) ? [path] : local.layers[path]) : local.policies[each]]...) :
    name => value if !(local.inherits[path] && lower(trimspace(value)) == "none" && can(regex(local.can_be_none, name)))
  } }
}
