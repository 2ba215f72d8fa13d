import { InputError, parseSettingsFile } from "@bqbm/core";
import type { Cloud } from "@bqbm/gcp";
import { notSetUp } from "../session.ts";
import { type Change, changesBetween } from "./difference.ts";
import { findVariables, refuseDeployment, type StoredVariables, settingsOf, type Variables } from "./stored.ts";

export interface Replacement {
  stored: StoredVariables;
  changes: Change[];
}

/** @throws InputError if these variables may not take the place of the stored ones. */
export async function planReplacement(cloud: Cloud, variables: Variables): Promise<Replacement> {
  const { project } = cloud.connection;
  const stored = await findVariables(cloud);
  if (!stored) throw notSetUp(project);
  refuseDeployment(stored);
  const next = settingsOf(variables);
  if (next.project !== project) {
    throw new InputError(
      `The file's project is ${next.project}, but the host project is ${project}. Correct one of them.`,
    );
  }
  const current = parseSettingsFile(Buffer.from(stored.text));
  if (!current.ok) return { stored, changes: changesBetween({}, variables) };
  for (const [bucket, variable] of [
    ["policies", "gcs_backup_policies_bucket_name"],
    ["flags", "gcs_flags_bucket_name"],
  ] as const) {
    const name = current.config.buckets[bucket];
    if (name === next.buckets[bucket]) continue;
    throw new InputError(
      `The file leaves gs://${name} behind, which holds the state of the backups. ` +
        `Set ${variable} to "${name.slice(project.length + 1)}".`,
    );
  }
  return { stored, changes: changesBetween(JSON.parse(stored.text), variables) };
}
