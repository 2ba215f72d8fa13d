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
  grant vaultSource "projects/$project" "projects/$project" upkeep
done
