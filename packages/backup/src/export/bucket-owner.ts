import { CloudError, isPermanent, type Policy, projectsThatMustHold, Refusal, type Settings } from "@bqbm/core";
import type { Engine } from "../engine.ts";
import { perRun } from "../per-run.ts";

/** Anyone can create a bucket of the name that `{location}` gives in a new location. No table may go there. */
export function bucketOwnerGuard({
  cloud,
  settings,
  reloadSettings,
}: Engine): (runId: string, policy: Policy, bucket: string) => Promise<void> {
  const listings = perRun<string[]>();
  const settingsOfRun = perRun<Settings>();
  // The dispatcher reports broken settings, and they must not stop backups.
  const reload = async (): Promise<Settings> =>
    reloadSettings?.().catch((error: unknown) => {
      if (error instanceof CloudError && !isPermanent(error)) throw error;
      return settings;
    }) ?? settings;
  return async (runId, policy, bucket) => {
    const projects = projectsThatMustHold(await settingsOfRun(runId, "", reload), policy, bucket);
    if (!projects) return;
    for (const project of projects) {
      const names = await listings(runId, `${project} ${bucket}`, () => cloud.storage.bucketNames(project, bucket));
      if (names.includes(bucket)) return;
    }
    throw new Refusal(
      "foreignBucket",
      `bucket gs://${bucket} is not in project ${projects.join(" or ")}, so it may be a stranger's. If it is yours, ` +
        `add gs://${bucket}/ to additional_backup_destinations. If not, give gcs_snapshot_storage_location another name.`,
    );
  };
}
