import { accountOf, type BackupRequest, type DatasetRef, formatName } from "@bqbm/core";
import { cloneDatasetName, ensureCloneDataset } from "@bqbm/gcp";
import { perRun } from "../../per-run.ts";
import type { BackupContext } from "../../take/method.ts";
import type { SourcePlan } from "../../take/source.ts";

/** Finds or makes the dataset for clones: one per operation project and location. */
export function scratchDatasets({
  cloud,
  caller,
  settings,
}: BackupContext): (request: BackupRequest, source: SourcePlan) => Promise<DatasetRef> {
  const checked = perRun<void>();
  return async ({ runId, isDryRun }, { project, location }) => {
    const account = accountOf(await caller({ project, location }));
    const ref = { project, dataset: settings.cloneDataset ?? cloneDatasetName(location, account) };
    if (!isDryRun) await checked(runId, formatName(ref), () => ensureCloneDataset(cloud, ref, location, account));
    return ref;
  };
}
