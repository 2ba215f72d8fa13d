import { type BackupRecord, fileSetsOf, firstDamage, recordOf } from "@bqbm/core";
import { backupJobFacts, isJobDone, type JobResource, listExportFiles } from "@bqbm/gcp";
import type { BackupContext, JobProgress, Staged } from "@bqbm/repository";

/** Does not wait: the log sink tells the tagger when an export ends. One that has ended already was missed by it. */
export async function followExport(context: BackupContext, staged: Staged, job: JobResource): Promise<JobProgress> {
  return isJobDone(job) ? finishIfWhole(context, recordOf(staged.value, backupJobFacts(job))) : { status: "running" };
}

export async function damageOf({ cloud }: BackupContext, record: BackupRecord): Promise<string | undefined> {
  const sets = fileSetsOf(record);
  const stored = await listExportFiles(cloud.storage, sets);
  return firstDamage(sets, stored);
}

/** For an export whose files may have been written long ago. */
export async function finishIfWhole(context: BackupContext, record: BackupRecord): Promise<JobProgress> {
  const damage = await damageOf(context, record);
  if (!damage) return { status: "finished", record };
  return {
    status: "failed",
    failure: { reason: "notFound", message: `It was exported, but ${damage}.`, isPassing: true },
  };
}
