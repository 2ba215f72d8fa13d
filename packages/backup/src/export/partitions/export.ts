import { setMaxListeners } from "node:events";
import { type JobRef, partitionFolder, partitionJobId, placeName, Refusal, type StagedRequest } from "@bqbm/core";
import { backupJobFacts, formatJob, jobFailure, partitionJob, untilDone } from "@bqbm/gcp";
import pMap from "p-map";
import type { BackupContext } from "../../take/method.ts";

/** Jobs at once for one table, which leaves a project's queue to other tables too. */
const CONCURRENCY = 20;
const MAX_TRANSIENT_FAILURES = 2;

type Partition = NonNullable<StagedRequest["partitions"]>[number];

export interface ExportRound {
  partitions: Partition[];
  /** A job that was still running when time was up. */
  running?: JobRef;
  /** The first error, after which no further job was started. */
  error?: unknown;
}

/** Exports the partitions that are still to do, until the signal or an error stops it. */
export async function exportPartitions(
  { cloud, settings }: BackupContext,
  staged: StagedRequest,
  signal: AbortSignal,
): Promise<ExportRound> {
  setMaxListeners(2 * CONCURRENCY, signal);
  const round: ExportRound = { partitions: (staged.partitions ?? []).map((partition) => ({ ...partition })) };

  async function exportOne(partition: Partition): Promise<void> {
    for (let failures = 0; !partition.files && !signal.aborted && !round.error; failures++) {
      const { id, retry = 0 } = partition;
      const ref = { ...staged.job, id: partitionJobId(staged.job.id, id, retry) };
      const started = await cloud.jobs.start(ref, partitionJob(staged, settings.applicationName, partition));
      const job = await untilDone(cloud.jobs, ref, started, signal).catch((error: unknown) => {
        if (!signal.aborted) throw error;
        round.running ??= ref;
      });
      if (!job) return;
      const failure = jobFailure(job);
      const { place } = backupJobFacts(job);
      if (!failure && place.method === "export") {
        Object.assign(partition, { folder: place.folder, files: place.files });
      } else if (failure) {
        Object.assign(partition, {
          retry: retry + 1,
          folder: partitionFolder(placeName(staged.plan.place), id, retry + 1),
        });
        if (!failure.isTransient || failures === MAX_TRANSIENT_FAILURES) {
          throw new Refusal(failure.reason, `partition ${id}: ${failure.message} (job ${formatJob(ref)})`);
        }
      }
    }
  }

  const noteError = (error: unknown): void => {
    round.error ??= error;
  };
  await pMap(round.partitions, (partition) => exportOne(partition).catch(noteError), { concurrency: CONCURRENCY });
  return round;
}
