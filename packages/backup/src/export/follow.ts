import { type BackupRecord, fileSetsOf, firstDamage, recordOf, type StagedRequest, withSeals } from "@bqbm/core";
import { backupJobFacts, isJobDone, type JobFailure, type JobResource, jobFailure, listExportFiles } from "@bqbm/gcp";
import type { Staged } from "@bqbm/repository";
import { awaitJob } from "../take/await-job.ts";
import type { BackupContext, JobProgress } from "../take/method.ts";

/** A service does not wait: the log sink tells the tagger when an export ends. One that has ended was missed by it. */
export async function followExport(
  context: BackupContext,
  { value }: Staged,
  started: JobResource,
): Promise<JobProgress> {
  const job = context.awaitsExports ? await awaitJob(context, value.job, started) : started;
  if (!isJobDone(job)) return { status: "running" };
  const failure = exportFailure(value, job);
  return failure ? { status: "failed", failure } : finishIfWhole(context, recordOf(value, backupJobFacts(job)));
}

/** A job that met row access policies which its plan knew nothing of succeeds, and may leave rows out. */
export function exportFailure({ plan, retry }: StagedRequest, job: JobResource): JobFailure | undefined {
  const isFiltered = job.statistics?.rowLevelSecurityStatistics?.rowLevelSecurityApplied;
  if (!isFiltered || jobFailure(job) || retry > 0 || plan.contents.rowPolicies?.length) return jobFailure(job);
  return { reason: "rowPolicies", message: "The table got a row access policy as it was exported.", isTransient: true };
}

/** Looks at an export's files. If they are whole, `sealed` is its record with their sizes and checksums. */
export async function checkExport(
  { cloud }: Pick<BackupContext, "cloud">,
  record: BackupRecord,
): Promise<{ damage?: string; sealed: BackupRecord }> {
  const sets = fileSetsOf(record);
  const stored = await listExportFiles(cloud.storage, sets);
  const damage = firstDamage(sets, stored);
  return { damage, sealed: damage ? record : withSeals(record, stored) };
}

/** For an export whose files may have been written long ago. */
export async function finishIfWhole(context: BackupContext, record: BackupRecord): Promise<JobProgress> {
  const { damage, sealed } = await checkExport(context, record);
  if (!damage) return { status: "finished", record: sealed };
  return {
    status: "failed",
    failure: { reason: "notFound", message: `It was exported, but ${damage}.`, isTransient: true },
  };
}
