# Checks the shape of Spring's six-field schedules. Whether one ever fires is left to `bqbm check`.

locals {
  cron_day     = "0*(?:[1-9]|[12]\\d|3[01])"
  cron_weekday = "(?i:0*[0-7]|MON|TUE|WED|THU|FRI|SAT|SUN)"

  # `special` matches the items that are not a value, a range or a step.
  cron_fields = [for field in [
    { value = "0*[1-5]?\\d", special = "\\*" },
    { value = "0*[1-5]?\\d", special = "\\*" },
    { value = "0*(?:1?\\d|2[0-3])", special = "\\*" },
    { value = local.cron_day, special = "\\?|LW?|L-0*[1-9]\\d*|${local.cron_day}W" },
    { value = "(?i:0*(?:[1-9]|1[0-2])|JAN|FEB|MAR|APR|MAY|JUN|JUL|AUG|SEP|OCT|NOV|DEC)", special = "\\*" },
    { value = local.cron_weekday, special = "\\?|${local.cron_weekday}(?:[Ll]|#0*[1-5])" },
  ] : "(?:(?:\\*|\\+?${field.value}(?:-\\+?${field.value})?)(?:/\\+?0*[1-9]\\d*)?|${field.special})"]

  cron_pattern = "^(?:(?i:@(?:yearly|annually|monthly|weekly|daily|midnight|hourly))|${join("\\s+", [for item in local.cron_fields : "${item}(?:,${item})*"])})$"
}
