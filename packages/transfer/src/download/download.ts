import { CloudError, formatName, Refusal } from "@bqbm/core";
import { StorageReadApi, type TableResource } from "@bqbm/gcp";
import type { Batch, TableCopy, Trailer } from "../files/copy.ts";
import { writeCopy } from "../files/disk.ts";
import type { TransferContext, Watcher } from "../watcher.ts";
import { type DownloadPlan, type DownloadSource, inspectSource, requireAllRows } from "./plan.ts";
import { readSession } from "./read-api.ts";
import { readPages } from "./rest.ts";

export interface Downloaded extends Trailer {
  bytes: number;
  instant: string;
  path: DownloadPlan["path"];
}

type Read = (source: DownloadSource, signal: AbortSignal) => Promise<TableCopy>;

/** Writes the file whole, or leaves nothing behind. */
export async function download(
  context: TransferContext,
  plan: DownloadPlan,
  watcher: Watcher = {},
): Promise<Downloaded> {
  const { cloud } = context;
  const { streams, pageSize } = plan.request;
  if (plan.path === "readApi") {
    const api = new StorageReadApi(cloud.connection);
    try {
      const read: Read = (source, signal) => readSession(api, source, streams, signal);
      return { ...(await save(context, plan, read, watcher)), path: "readApi" };
    } catch (error) {
      if (!(error instanceof CloudError && error.status === 403)) throw error;
      watcher.onWarning?.(
        "The Storage Read API denied access, so the rows are read through REST, which is slower. " +
          `To use it, grant roles/bigquery.readSessionUser on ${cloud.connection.project}.`,
      );
    } finally {
      await api.close();
    }
  }
  // Streams have no order that pages could continue, so this starts a new file.
  const read: Read = (source, signal) => readPages(cloud, source, pageSize, signal);
  return { ...(await save(context, plan, read, watcher)), path: "rest" };
}

async function save(
  { cloud, now }: TransferContext,
  { request }: DownloadPlan,
  read: Read,
  { signal: stopped, onProgress }: Watcher,
): Promise<Omit<Downloaded, "path">> {
  const ended = new AbortController();
  const signal = stopped ? AbortSignal.any([stopped, ended.signal]) : ended.signal;
  try {
    const source = await inspectSource(cloud, request, now());
    const contents = await read(source, signal);
    // A policy may have come since the plan.
    await requireAllRows(cloud, source.ref);
    async function* batches(): AsyncGenerator<Batch> {
      let rows = 0;
      for await (const batch of contents.batches) {
        yield batch;
        rows += batch.count;
        onProgress?.(rows);
      }
      requireCount(source, rows, await cloud.tables.findTable(source.ref));
    }
    const options = { mayReplace: request.overwrite === true, signal };
    const written = await writeCopy(request.file, { ...contents, batches: batches() }, options);
    return { ...written, instant: source.header.instant };
  } finally {
    ended.abort();
  }
}

/** A table that stood still must give as many rows as it counts. */
function requireCount({ ref, table }: DownloadSource, rows: number, after: TableResource | undefined): void {
  const mayMove = table.streamingBuffer ?? after?.streamingBuffer ?? table.timePartitioning?.expirationMs;
  const isStill = after?.lastModifiedTime === table.lastModifiedTime && after?.numRows === table.numRows;
  if (mayMove || !isStill || rows >= Number(table.numRows ?? 0)) return;
  throw new Refusal(
    "rowsMissing",
    `${formatName(ref)} has ${table.numRows} rows, but only ${rows} could be read. Check its row access policies.`,
  );
}
