#!/usr/bin/env bash
set -euo pipefail

USAGE="
Builds the images with Cloud Build and pushes them. Reads PROJECT_ID, COMPUTE_REGION, DISPATCHER_IMAGE,
CONFIGURATOR_IMAGE, SNAPSHOTER_BQ_IMAGE, SNAPSHOTER_GCS_IMAGE and TAGGER_IMAGE. The image for scheduled jobs
goes to JOBS_IMAGE, or else to bqsm-jobs beside the tagger's. With AUTOLOADER_IMAGE, builds that too.
The build runs as the account bqbm-builder, which this script creates."
# shellcheck source=scripts/lib/grants.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib/grants.sh"

images=(DISPATCHER_IMAGE CONFIGURATOR_IMAGE SNAPSHOTER_BQ_IMAGE SNAPSHOTER_GCS_IMAGE TAGGER_IMAGE)
[[ $# -eq 0 ]] || usage
require_variables PROJECT_ID COMPUTE_REGION "${images[@]}"
[[ -z ${AUTOLOADER_IMAGE:-} ]] || images+=(AUTOLOADER_IMAGE)

JOBS_IMAGE=${JOBS_IMAGE:-${TAGGER_IMAGE%/*}/bqsm-jobs:latest}
images+=(JOBS_IMAGE)

substitutions=
for image in "${images[@]}"; do
  [[ $substitutions, != *"=${!image},"* ]] || usage "$image names another service's image. Give each its own."
  substitutions+=,_$image=${!image}
done

# In newer organisations, Cloud Build's default account has no roles.
builder=bqbm-builder@$PROJECT_ID.iam.gserviceaccount.com
# The name that gcloud gives the bucket for uploaded source.
sources=${PROJECT_ID//[:.]/_}
sources=${sources//google/elgoog}_cloudbuild
if ! gcloud iam service-accounts describe "$builder" --project="$PROJECT_ID" >/dev/null 2>&1; then
  gcloud iam service-accounts create bqbm-builder --project="$PROJECT_ID" --display-name="Builds bq-backup-manager's images"
fi
retry bind_role "projects/$PROJECT_ID" "$builder" roles/logging.logWriter
retry bind_role "projects/$PROJECT_ID" "$builder" roles/artifactregistry.writer
# It may read the uploaded source, but not the catalog or the policies beside it.
condition="title=bqbm-build-source,expression=resource.name.startsWith(\"projects/_/buckets/$sources\")"
retry bind_role "projects/$PROJECT_ID" "$builder" roles/storage.objectViewer

# A new grant takes a minute or two to hold.
retry gcloud builds submit "$ROOT" --project="$PROJECT_ID" --region="$COMPUTE_REGION" \
  --service-account="projects/$PROJECT_ID/serviceAccounts/$builder" \
  --config="$ROOT/cloudbuild.yaml" --ignore-file=.dockerignore --substitutions="${substitutions#,}"
