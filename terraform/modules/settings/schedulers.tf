locals {
  # From a payload's key to the trigger's.
  flags = { is_force_run = "isForceRun", is_dry_run = "isDryRun" }
  lists = {
    folders_include_list  = "folderIncludeList"
    projects_include_list = "projectIncludeList"
    projects_exclude_list = "projectExcludeList"
    datasets_include_list = "datasetIncludeList"
    datasets_exclude_list = "datasetExcludeList"
    tables_include_list   = "tableIncludeList"
    tables_exclude_list   = "tableExcludeList"
  }

  list_names = { for key in keys(local.lists) : key => local.names[split("s_", key)[0]] }

  schedulers = [for scheduler in try(concat(var.schedulers, []), []) : {
    keys    = try(keys(scheduler), [])
    name    = try(trimspace(scheduler.name), "")
    cron    = try(join(" ", regexall("\\S+", scheduler.cron)), "")
    payload = try({ for key, value in scheduler.payload : key => value if value != null }, {})
    lists   = { for key in keys(local.lists) : key => try([for entry in scheduler.payload[key] : trimspace(entry)], []) }
  }]

  schedulers_by_name = { for scheduler in local.schedulers : scheduler.name => {
    cron = scheduler.cron
    trigger = jsonencode(merge(
      { for key, name in local.flags : name => try(lower(scheduler.payload[key]), "") == "true" },
      { bigQueryScope = { for key, name in local.lists : name => scheduler.lists[key] } },
    ))
  }... if can(regex("^[\\w-]{1,500}$", scheduler.name)) }

  scheduler_problems = [
    length(local.schedulers) > 0 ? [] : ["schedulers needs a list of at least one { name, cron, payload }, or nothing is ever backed up."],
    [for name, alike in local.schedulers_by_name : "schedulers: \"${name}\" names more than one. Choose another." if length(alike) > 1],
    [for index, scheduler in local.schedulers : formatlist("schedulers[${index}]%s", flatten([
      [for key in setsubtract(scheduler.keys, ["name", "cron", "payload"]) : ".${key} is unknown. Flags and lists go in payload."],
      contains(keys(local.schedulers_by_name), scheduler.name) ? [] : [".name is \"${scheduler.name}\". Write letters, digits, hyphens and underscores."],
      (
        can(regex(local.cron_pattern, "0 ${scheduler.cron}")) && can(regex("^(?:[\\d*,/ -]|[A-Za-z]{3})+$", scheduler.cron))
      ) ? [] : [".cron is \"${scheduler.cron}\". Write minute hour day month weekday, such as \"0 * * * *\"."],
      [for key in setsubtract(keys(scheduler.payload), keys(merge(local.flags, local.lists))) :
        ".payload.${key} is unknown. Write one of ${join(", ", keys(merge(local.flags, local.lists)))}."
      ],
      [for key, value in scheduler.payload : ".payload.${key} is not true or false."
        if contains(keys(local.flags), key) && !can(regex("^(?i:true|false)$", value))
      ],
      [for key, value in scheduler.payload : ".payload.${key} is not a list of names. Write [\"name\", ...]."
        if contains(keys(local.lists), key) && !can([for entry in concat(value, []) : trimspace(entry)])
      ],
      anytrue([for key, entries in scheduler.lists : length(entries) > 0 && strcontains(key, "include")]) ? [] : [".payload includes nothing. Fill one of its include lists."],
      [for key, entries in scheduler.lists : ".payload.${key} has more than 200 patterns, or one over 1,000 characters. Join or split some."
        if length([for entry in entries : entry if startswith(lower(entry), "regex:")]) > 200 || can(regex("(?im)^regex:.{1000}.", join("\n", entries)))
      ],
      [for key, entries in scheduler.lists : [for entry in entries :
        ".payload.${key}: \"${entry}\" is not ${local.list_names[key].form}${strcontains(key, "exclude") ? ", nor \"regex:\" and an RE2 pattern" : ""}."
        if !(
          !strcontains(key, "exclude") ? can(regex(local.list_names[key].pattern, entry)) :
          startswith(lower(entry), "regex:") ? can(replace("", "/${regex("^(?i:regex):\\s*(\\S.*)$", entry)[0]}/", "")) :
          can(regex(local.list_names[key].pattern, lower(entry)))
        )
      ]],
    ]))],
  ]
}
