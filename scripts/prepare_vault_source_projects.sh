#!/usr/bin/env bash
set -euo pipefail

USAGE="PROJECT...
Lets upkeep read the backups in these storage projects, and export their snapshots, to copy them to the vault.
Reads PROJECT_ID, or SA_UPKEEP_EMAIL."
# shellcheck source=scripts/lib/grants.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib/grants.sh"

require_projects "$@"
email_of upkeep >/dev/null

for project; do
  condition=
  grant vaultSource "projects/$project" "projects/$project" upkeep
  # Upkeep closes the staging buckets that it makes to the project's viewers, and may change no other bucket.
  name=${project//[.:]/-}
  condition="title=bqbm_staging,expression=resource.name.startsWith(\"projects/_/buckets/${name:0:30}-bqbm-staging-\")"
  grant vaultStaging "projects/$project" "projects/$project" upkeep
done
