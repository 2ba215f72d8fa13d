// Keeps the rows that a load replaces in a safety snapshot, as a restore does.
import { isPermanent, messageOf, Refusal, type TableRef } from "@bqbm/core";
import { type Cloud, fromTableReference, type JobResource, TableEdits } from "@bqbm/gcp";
import { SafetySnapshots, TableWork, undoOf } from "@bqbm/table-writer";
import { type FileRef, loadIdOf } from "./places.ts";

export interface UndoContext {
  cloud: Cloud;
  now(): number;
  signal?: AbortSignal;
}

async function withWork<T>(
  { cloud, now, signal }: UndoContext,
  id: string,
  target: TableRef,
  jobProject: string | undefined,
  use: (work: TableWork, safety: SafetySnapshots) => Promise<T>,
): Promise<T> {
  const { location = "", defaultPartitionExpirationMs } = (await cloud.tables.findDataset(target)) ?? {};
  const datasetExpiresPartitions = Number(defaultPartitionExpirationMs) > 0;
  const work = new TableWork(cloud.bigquery, {
    id,
    target,
    location,
    datasetExpiresPartitions,
    jobProject,
    now,
    signal,
  });
  const result = await use(work, new SafetySnapshots(work, {}));
  await work.cleanUp();
  return result;
}

/** Before the job, so that the rows are saved even if nobody ever comes back to this load. */
export async function saveTable(context: UndoContext, file: FileRef, table: TableRef, project: string): Promise<void> {
  const existing = await new TableEdits(context.cloud.bigquery).inspect(table);
  // More rows may be streamed with no sign of it, so such a snapshot must not pass for that of the last instant.
  const id = `load_${loadIdOf(file)}${existing?.hasStreamingBuffer ? "_early" : ""}`;
  if (existing) await withWork(context, id, table, project, (_, safety) => safety.savePresent(existing));
}

/**
 * After the job, saves the table's last instant before it, unless `saveTable` has saved that very state.
 * @returns The command that brings the rows back. @throws Refusal, which leaves the file for another try.
 */
export function saveReplaced(context: UndoContext, file: FileRef, job: JobResource): Promise<string | undefined> {
  const destination = fromTableReference(job.configuration?.load?.destinationTable);
  const partition = job.configuration?.load?.destinationTable?.tableId?.split("$")[1];
  const save = async (work: TableWork, safety: SafetySnapshots): Promise<string | undefined> => {
    await safety.saveReplaced(job);
    return undoOf(
      work,
      safety.whole().map((part) => ({ ...part, partitions: partition ? [partition] : undefined })),
    );
  };
  const project = job.jobReference?.projectId;
  return withWork(context, `load_${loadIdOf(file)}`, destination, project, save).catch((error: unknown) => {
    const problem = `It is loaded, but its undo is not yet complete. ${messageOf(error)}`;
    throw new Refusal(isPermanent(error) ? error.reason : "interrupted", problem, { cause: error });
  });
}
