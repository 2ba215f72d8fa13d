import {
  type BackupRecord,
  formatName,
  isPermanent,
  partitionExportSchema,
  Refusal,
  type ResumeRequest,
  recordOf,
  type StagedRequest,
  type TableRef,
} from "@bqbm/core";
import {
  fromTableReference,
  isJobDone,
  isTransientReason,
  type JobResource,
  jobFailure,
  stillRunning,
  TableEdits,
  untilDone,
} from "@bqbm/gcp";
import type { Staged } from "@bqbm/repository";
import { withPatience } from "../../engine.ts";
import type { BackupContext, JobProgress } from "../../take/method.ts";
import { finishIfWhole } from "../follow.ts";
import { findChangedPartitions } from "./changed.ts";
import { exportPartitions } from "./export.ts";

/**
 * Takes a partition-wise export on from its clone job, for as long as one request may. What is done is kept in the
 * staged request, so the next call goes on from there.
 */
export function followPartitions(context: BackupContext, staged: Staged, job: JobResource): Promise<JobProgress> {
  return withPatience(context, (signal) => followUntil(signal, context, staged, job));
}

async function followUntil(
  signal: AbortSignal,
  context: BackupContext,
  given: Staged,
  job: JobResource,
): Promise<JobProgress> {
  const clone = fromTableReference(job.configuration?.copy?.destinationTable);
  const dropClone = (): Promise<void> => new TableEdits(context.cloud.bigquery).drop(clone);
  let staged = given;
  const save: Save = async (value, awaitedJob) => {
    const saved = await context.repository.staging.put(value, staged, awaitedJob);
    staged = saved ?? staged;
    return saved;
  };
  try {
    const progress = await proceed(context, { staged, clone, job, signal, save });
    if (progress.status === "finished" || progress.status === "failed") await dropClone();
    return { ...progress, staged };
  } catch (error) {
    if (!isPermanent(error)) throw signal.aborted ? stillRunning(staged.value.job) : error;
    const failure = { reason: error.reason, message: error.message, isTransient: false };
    if (isWorthKeeping(error.reason)) return { status: "paused", failure, staged };
    // It may be what we were refused.
    await dropClone().catch(() => {});
    return { status: "failed", failure, staged };
  }
}

/** @returns undefined when another delivery has changed the staged request, and so goes on with it. */
type Save = (value: StagedRequest, awaitedJob?: string) => Promise<Staged | undefined>;

interface PartitionWork {
  staged: Staged;
  clone: TableRef;
  job: JobResource;
  signal: AbortSignal;
  save: Save;
}

async function proceed(
  context: BackupContext,
  { staged: given, clone, job, signal, save }: PartitionWork,
): Promise<JobProgress> {
  const { cloud } = context;
  const { key, plan } = given.value;
  if (!plan.clone || formatName(plan.clone) !== formatName(clone))
    throw new Refusal("notFound", "The clone is another plan's.");
  const failure = jobFailure(await untilDone(cloud.jobs, given.value.job, job, signal));
  if (failure) return { status: "failed", failure };

  // Stored before the first job, so that every delivery exports the same partitions, and pruning spares shared files.
  const planned = given.value.partitions
    ? given
    : await save(await findChangedPartitions(context, given.value, clone, { signal }));
  if (!planned) return { status: "superseded" };
  if (isComplete(planned.value)) return finishIfWhole(context, incrementalExportOf(planned.value));

  const { partitions, running, error } = await exportPartitions(context, planned.value, signal);
  const saved = await save({ ...planned.value, partitions }, running?.id);
  if (!saved) return { status: "superseded" };
  if (error) throw error;
  if (isComplete(saved.value)) return finishIfWhole(context, incrementalExportOf(saved.value));

  if (context.awaitsExports) throw stillRunning(running ?? saved.value.job);
  // The awaited job's event wakes this request, unless it has come already.
  const awaited = running && (await cloud.jobs.find(running));
  const resume: ResumeRequest = { kind: "resume", key };
  if (!awaited || isJobDone(awaited)) await context.queue.send("snapshoter_gcs", [resume]);
  return { status: "running" };
}

const isComplete = ({ partitions = [] }: StagedRequest): boolean => partitions.every(({ files }) => files);

/** After these failures the export goes on where it was: starting over would spend the quota on the same partitions. */
const isWorthKeeping = (reason: string): boolean => reason === "quotaExceeded" || isTransientReason(reason);

function incrementalExportOf(staged: StagedRequest): BackupRecord {
  const { request, plan, partitions = [] } = staged;
  const place = { ...plan.place, partitionCount: partitions.length };
  return {
    ...recordOf(staged, { runId: request.runId, instant: plan.instant, place }),
    partitions: partitions.map((partition) => partitionExportSchema.parse(partition)),
  };
}
