#!/usr/bin/env bash
# Stands in for gcloud: records each call in $STATE/calls, and remembers the accounts and roles that it made.
# Folder 30 is in 20, in 10, in organisation 1. Project in-folder is in folder 20.
echo "$*" >>"$STATE/calls"
if [[ -n ${REFUSE:-} && $* == *"$REFUSE"* ]]; then
  echo "PERMISSION_DENIED" >&2
  exit 1
fi
made=$STATE/${4%@*}${5:-}
case $* in
  "iam "*" describe "*) [[ -e $made ]] && cat "$made" ;;
  "iam "*" create "*) [[ ! -e $made ]] && touch "$made" ;;
  "iam roles undelete "*) : >"$made" ;;
  "iam roles update "*) [[ -e $made && ! -s $made ]] ;;
  "projects get-ancestors in-folder "*) printf 'project\tin-folder\nfolder\t20\nfolder\t10\norganization\t1\n' ;;
  "projects get-ancestors "*) printf 'project\t%s\norganization\t1\n' "$3" ;;
  "resource-manager folders describe 10 "*) echo organizations/1 ;;
  "resource-manager folders describe "*) echo "folders/$(($4 - 10))" ;;
esac
