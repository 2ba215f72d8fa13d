#!/usr/bin/env bash
set -euo pipefail

USAGE="JOB_PROJECT PROJECT.DATASET...
Lets the autoloader run load jobs in JOB_PROJECT, and read, write and snapshot tables in these datasets only.
Reads PROJECT_ID, the host project."
# shellcheck source=scripts/lib/grants.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib/grants.sh"

[[ $# -ge 2 ]] || usage
job_project=$1
shift
for name; do
  [[ $name =~ ^.+\.[A-Za-z0-9_]+$ ]] || usage "\"$name\" is not a dataset. Write PROJECT.DATASET."
done
require_projects "$job_project" "${@%.*}"
email_of autoloader >/dev/null

grant autoloadProject "projects/$job_project" "projects/$job_project" autoloader
for name; do
  project=projects/${name%.*}
  dataset=$project/datasets/${name##*.}
  condition="title=bqbm_autoload,expression=resource.name == \"$dataset\" || resource.name.startsWith(\"$dataset/\")"
  grant autoloadDataset "$project" "$project" autoloader
done
