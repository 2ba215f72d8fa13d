import { randomUUID } from "node:crypto";
import { StorageWriteApi } from "@bqbm/gcp";
import { savedBy, TableWork, type TableWrite, Unsettled, writeToTheEnd } from "@bqbm/table-writer";
import type { TransferContext, Watcher } from "../watcher.ts";
import { Filler, type UploadPath } from "./fill.ts";
import { type UploadPlan, workIdPrefix } from "./plan.ts";

export interface Uploaded {
  rows: number;
  /** Absent when an interrupted upload had sent the rows. */
  path?: UploadPath;
  /** The command that takes back an overwrite or an append. */
  undo?: string;
  warnings: string[];
}

/**
 * Fills a scratch table, checks it, and copies it to the target in one job.
 * @throws Unsettled when that job's outcome cannot be found out. After any other error the target is as it was.
 */
export async function upload(
  { cloud, now }: TransferContext,
  plan: UploadPlan,
  { onSaved, ...watcher }: Watcher & Pick<TableWrite, "onSaved"> = {},
): Promise<Uploaded> {
  const { request, copy, rowPolicies, location, datasetExpiresPartitions, interrupted } = plan;
  // Once the scratch table is full, only a short step is left. Stopping in it would leave its outcome unknown.
  const filling = new AbortController();
  const stop = (): void => filling.abort();
  watcher.signal?.addEventListener("abort", stop);
  const id = interrupted?.id ?? workIdPrefix(request, copy) + randomUUID().replaceAll("-", "");
  const options = { id, target: request.table, location, datasetExpiresPartitions, now, signal: filling.signal };
  const work = new TableWork(cloud.bigquery, options);
  const api = new StorageWriteApi(cloud.connection);
  let isSettled = !interrupted;
  try {
    const filler = new Filler(cloud, api, work, plan, watcher);
    const scratch = interrupted?.scratch ?? (await filler.fill());
    watcher.signal?.throwIfAborted();
    watcher.signal?.removeEventListener("abort", stop);
    const resumed = interrupted && { saved: await savedBy(work, interrupted) };
    // From here on, any error but Unsettled ends an interrupted upload too.
    isSettled = true;
    if (interrupted) for (const leftover of interrupted.leftovers) work.dropLater(leftover);
    const { undo, notes } = await writeToTheEnd(work, {
      // A table that has appeared since the plan is not written over.
      mode: plan.existing || interrupted ? request.mode : "create",
      build: async () => ({ scratch, definition: copy.header.definition, rowPolicies }),
      resumed,
      onSaved,
    });
    return { rows: copy.rows, path: interrupted ? undefined : filler.path, undo, warnings: notes };
  } catch (error) {
    if (!(error instanceof Unsettled)) throw error;
    isSettled = false;
    const advice = "Run the same command again: it finishes this upload, and adds no row twice.";
    throw new Unsettled(error.reason, `${error.message}\n${advice}`, { cause: error });
  } finally {
    await Promise.all([api.close(), isSettled && work.cleanUp()]);
  }
}
