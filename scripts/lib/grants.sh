# shellcheck shell=bash
# Makes the grants that terraform/access.json lists for places outside Terraform's reach.

# shellcheck source=scripts/lib/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

SERVICES=(dispatcher configurator snapshoter_bq snapshoter_gcs tagger)
# With upkeep_enabled = false there is no such account: set UPKEEP=false.
[[ ${UPKEEP:-true} == false ]] || SERVICES+=(upkeep)
# The optional jobs that are deployed, such as JOBS="verify drill", get their grants too.
read -ra scheduled_jobs <<<"${JOBS:-}"
for job in ${scheduled_jobs[@]+"${scheduled_jobs[@]}"}; do
  [[ $job =~ ^(verify|drill|prune)$ ]] || usage "JOBS holds \"$job\". Name verify, drill or prune, separated by a space."
  SERVICES+=("$job")
done

# The SA_<ACCOUNT>_EMAIL variable, or else the account's default name in the host project.
email_of() {
  local variable id=${1//_/-}
  variable=$(tr '[:lower:]' '[:upper:]' <<<"SA_${1}_EMAIL")
  [[ " upkeep ${JOBS:-} " != *" $1 "* ]] || id=bqbm-$1
  [[ $1 != terraform ]] || id=${TF_SA:-bq-backup-mgr-terraform}
  # The five accounts may be named without their project. Upkeep's lies beside the tagger's.
  if [[ $1 == upkeep && -z ${!variable:-}${PROJECT_ID:-} && -n ${SA_TAGGER_EMAIL:-} ]]; then
    echo "$id@${SA_TAGGER_EMAIL#*@}"
    return
  fi
  [[ -n ${!variable:-} ]] || require_variables PROJECT_ID
  echo "${!variable:-$id@$PROJECT_ID.iam.gserviceaccount.com}"
}

# Creates a custom role in projects/ID or organizations/ID, or adds what it lacks.
ensure_role() {
  local owner=$1 role=$2 permissions=$3 deleted
  local where=--${owner%%s/*}=${owner#*/}
  if deleted=$(gcloud iam roles describe "$role" "$where" --format='value(deleted)' 2>/dev/null); then
    [[ $deleted != True ]] || gcloud iam roles undelete "$role" "$where" --format=none
    gcloud iam roles update "$role" "$where" --add-permissions="$permissions" --quiet --format=none
  else
    gcloud iam roles create "$role" "$where" --title="$role" --permissions="$permissions" --stage=GA --quiet --format=none
  fi
}

# Set `condition` to limit a binding to a part of the resource.
condition=
bind_role() {
  local resource=$1 email=$2 role=$3 group=(projects)
  [[ $resource != folders/* ]] || group=(resource-manager folders)
  echo "$resource: $role for $email"
  gcloud "${group[@]}" add-iam-policy-binding "${resource#*/}" \
    --member="serviceAccount:$email" --role="$role" --condition="${condition:-None}" --quiet --format=none
}

# Prints a line for each grant of the accounts at a place: account, role, and a custom role's permissions.
list_grants() {
  node -e '
    const [file, place, ...accounts] = process.argv.slice(1);
    const { grants, customRoles } = require(file);
    for (const account of accounts) {
      for (const { on, role } of grants[account]) {
        if (on.includes(place)) console.log(account, role, String(customRoles[role] ?? ""));
      }
    }' "$ROOT/terraform/access.json" "$@"
}

# grant PLACE RESOURCE ROLE_OWNER ACCOUNT...
grant() {
  local place=$1 resource=$2 owner=$3 grants account role permissions email
  shift 3
  grants=$(list_grants "$place" "$@")
  while read -r account role permissions <&3; do
    email=$(email_of "$account")
    if [[ -n $permissions ]]; then
      ensure_role "$owner" "$role" "$permissions"
      role=$owner/roles/$role
    fi
    retry bind_role "$resource" "$email" "$role"
  done 3<<<"$grants"
}

# Only folder_overrides need this, and not everyone may grant it, so a refusal is a warning.
grant_folder_lookup() {
  local folder=$1 grants account role email
  grants=$(list_grants topFolder "${SERVICES[@]}")
  while read -r account role _ <&3; do
    email=$(email_of "$account")
    bind_role "folders/$folder" "$email" "$role" || cat >&2 <<WARNING
Warning: folder_overrides will not work here until a folder administrator runs:
  gcloud resource-manager folders add-iam-policy-binding $folder --member=serviceAccount:$email --role=$role --condition=None
WARNING
  done 3<<<"$grants"
}

require_service_accounts() {
  local account
  for account in "${SERVICES[@]}"; do email_of "$account" >/dev/null; done
}
