// Keeps the rows that someone's own load job replaces in a safety snapshot, as a restore does.
import { isPermanent, messageOf, Refusal, type TableRef } from "@bqbm/core";
import { type Cloud, fromTableReference, type JobResource, TableEdits } from "@bqbm/gcp";
import { SafetySnapshots } from "./safety-snapshots.ts";
import { TableWork, type WorkOptions } from "./table-work.ts";
import { undoOf } from "./write.ts";

export type UndoContext = { cloud: Cloud } & Pick<WorkOptions, "now" | "signal">;

async function withWork<T>(
  { cloud, now, signal }: UndoContext,
  job: { id: string; target: TableRef; jobProject?: string },
  use: (safety: SafetySnapshots, work: TableWork) => Promise<T>,
): Promise<T> {
  const { location = "", defaultPartitionExpirationMs } = (await cloud.tables.findDataset(job.target)) ?? {};
  const datasetExpiresPartitions = Number(defaultPartitionExpirationMs) > 0;
  const work = new TableWork(cloud.bigquery, { ...job, location, datasetExpiresPartitions, now, signal });
  const result = await use(new SafetySnapshots(work, {}), work);
  await work.cleanUp();
  return result;
}

/** Before the job, so that the rows are saved even if nobody ever comes back to this load. */
export async function saveBeforeLoad(
  context: UndoContext,
  loadId: string,
  table: TableRef,
  project: string,
): Promise<void> {
  const existing = await new TableEdits(context.cloud.bigquery).inspect(table);
  // More rows may be streamed with no sign of it, so such a snapshot must not pass for that of the last instant.
  const id = `load_${loadId}${existing?.hasStreamingBuffer ? "_early" : ""}`;
  if (existing)
    await withWork(context, { id, target: table, jobProject: project }, (safety) => safety.savePresent(existing));
}

/**
 * After the job, saves the table's last instant before it, unless `saveBeforeLoad` has saved that very state.
 * @returns The command that brings the rows back. @throws Refusal, which leaves the file for another try.
 */
export function saveAfterLoad(context: UndoContext, loadId: string, job: JobResource): Promise<string | undefined> {
  const { destinationTable } = job.configuration?.load ?? {};
  const partition = destinationTable?.tableId?.split("$")[1];
  const save = async (safety: SafetySnapshots, work: TableWork): Promise<string | undefined> => {
    await safety.saveReplaced(job);
    const parts = safety.whole().map((part) => ({ ...part, partitions: partition ? [partition] : undefined }));
    return undoOf(work, parts);
  };
  const [target, jobProject] = [fromTableReference(destinationTable), job.jobReference?.projectId];
  return withWork(context, { id: `load_${loadId}`, target, jobProject }, save).catch((error: unknown) => {
    const problem = `It is loaded, but its undo is not yet complete. ${messageOf(error)}`;
    throw new Refusal(isPermanent(error) ? error.reason : "interrupted", problem, { cause: error });
  });
}
