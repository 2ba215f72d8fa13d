import { type BackupRecord, fileSetsOf, firstDamage, recordOf, type StagedRequest, withSeals } from "@bqbm/core";
import {
  backupJobFacts,
  isJobDone,
  type JobFailure,
  type JobResource,
  jobFailure,
  listExportFiles,
  rowPoliciesOf,
} from "@bqbm/gcp";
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
  const failure = jobFailure(job) ?? (await policyFailure(context, value, job));
  return failure ? { status: "failed", failure } : finishIfWhole(context, recordOf(value, backupJobFacts(job)));
}

/** A job that met row access policies which its plan knew nothing of succeeds, and may leave rows out. */
export const metUnknownPolicies = ({ plan }: StagedRequest, job: JobResource): boolean =>
  job.statistics?.rowLevelSecurityStatistics?.rowLevelSecurityApplied === true && !plan.contents.rowPolicies?.length;

/** A retry's plan has listed the policies. If there are still none, the job can only mean some that the table once had. */
async function policyFailure(
  context: BackupContext,
  staged: StagedRequest,
  job: JobResource,
): Promise<JobFailure | undefined> {
  if (!metUnknownPolicies(staged, job)) return undefined;
  if (staged.retry > 0 && (await rowPoliciesOf(context, staged.request.table)).length === 0) return undefined;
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
