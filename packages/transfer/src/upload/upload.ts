import { randomUUID } from "node:crypto";
import { formatName, undoCommand } from "@bqbm/core";
import { type SnapshotRecord, StorageWriteApi } from "@bqbm/gcp";
import { TableWork, type TableWrite, Unsettled, writeTable } from "@bqbm/table-writer";
import type { TransferContext, Watcher } from "../watcher.ts";
import { Filler, type UploadPath } from "./fill.ts";
import type { UploadPlan } from "./plan.ts";

/** How often the last step is taken up again when its outcome is unknown. */
const SETTLE_ATTEMPTS = 3;

export interface Uploaded {
  rows: number;
  path: UploadPath;
  /** The command that takes back an overwrite. */
  undo?: string;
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
  const { request, copy, rowPolicies, location, datasetExpiresPartitions } = plan;
  // Once the scratch table is full, only a short step is left. Stopping in it would leave its outcome unknown.
  const filling = new AbortController();
  const stop = (): void => filling.abort();
  watcher.signal?.addEventListener("abort", stop);
  const id = `upload_${randomUUID().replaceAll("-", "")}`;
  const options = { id, target: request.table, location, datasetExpiresPartitions, now, signal: filling.signal };
  const work = new TableWork(cloud.bigquery, options);
  const api = new StorageWriteApi(cloud.connection);
  try {
    const filler = new Filler(cloud, api, work, plan, watcher);
    const built = { scratch: await filler.fill(), definition: copy.header.definition, rowPolicies };
    watcher.signal?.throwIfAborted();
    watcher.signal?.removeEventListener("abort", stop);
    // A table that has appeared since the plan is not written over.
    const mode = plan.existing ? request.mode : "create";
    const safety = await settle(work, { mode, build: async () => built, onSaved });
    return { rows: copy.rows, path: filler.path, undo: safety && undoCommand(safety) };
  } finally {
    await Promise.all([api.close(), work.cleanUp()]);
  }
}

async function settle(work: TableWork, write: TableWrite): Promise<SnapshotRecord | undefined> {
  let safety: SnapshotRecord | undefined;
  const onSaved = async (record: SnapshotRecord): Promise<void> => {
    await write.onSaved?.(record);
    safety = record;
  };
  for (let attempt = 1; ; attempt++) {
    try {
      return (await writeTable(work, { ...write, onSaved, resumed: attempt > 1 ? { safety } : undefined })).safety;
    } catch (error) {
      if (!(error instanceof Unsettled && error.reason === "interrupted")) throw error;
      if (attempt < SETTLE_ATTEMPTS) continue;
      const advice = `It has all of the file's rows or none: count those of ${formatName(work.options.target)} before you try again.`;
      throw new Unsettled(error.reason, `${error.message}\n${advice}`, { cause: error });
    }
  }
}
