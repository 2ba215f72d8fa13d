import { randomUUID } from "node:crypto";
import { decorated, messageOf, quoteTable, type TableRef } from "@bqbm/core";
import { type Cloud, fromTableReference, listRows, runJob, unlessStatus } from "@bqbm/gcp";
import { type Batch, columnsOf, PARTITION_TIME, type TableCopy } from "../files/copy.ts";
import { ArrowCodec } from "../values/arrow.ts";
import { restReader } from "../values/json.ts";
import type { Row } from "../values/types.ts";
import type { DownloadSource } from "./plan.ts";
import { everyPartition, tableChanged } from "./read-api.ts";

/** The rows of one instant, a page at a time. */
export async function readPages(
  cloud: Cloud,
  source: DownloadSource,
  pageSize: number,
  signal: AbortSignal,
): Promise<TableCopy> {
  const { header, table } = source;
  const columns = columnsOf(header);
  const readRow = restReader(columns);
  // Only a query is sure to see buffered rows and partition times. It also needs no right to time travel.
  const pinned = table.type === "SNAPSHOT" ? source.ref : decorated(source.ref, `@${Date.parse(header.instant)}`);
  const needsQuery = header.hasPartitionTime || table.streamingBuffer;
  // A 400 means that this machine's clock is ahead of BigQuery's.
  const direct = needsQuery
    ? undefined
    : await unlessStatus(400, unlessStatus(403, listRows(cloud.bigquery, pinned, pageSize)));
  const from = direct ? pinned : await queryAll(cloud, source, signal);

  const rowsOf = (items: unknown[]): Row[] => {
    try {
      return items.map(readRow);
    } catch (error) {
      throw tableChanged(source, messageOf(error));
    }
  };
  async function* batches(): AsyncGenerator<Batch> {
    let page = direct ?? (await listRows(cloud.bigquery, from, pageSize));
    const { totalRows } = page;
    for (let count = 0; ; ) {
      const { items, nextPageToken } = page;
      const next = nextPageToken ? listRows(cloud.bigquery, from, pageSize, nextPageToken) : undefined;
      // It is awaited below, unless the file fails first.
      next?.catch(() => {});
      count += items.length;
      if (page.totalRows !== totalRows || (!next && count !== totalRows)) {
        throw tableChanged(source, `it had ${totalRows} rows, and then ${next ? page.totalRows : count}`);
      }
      if (items.length > 0) yield { count: items.length, rows: () => rowsOf(items) };
      if (!next) return;
      page = await next;
    }
  }
  return { header, codec: new ArrowCodec(columns), batches: batches() };
}

/** @returns The temporary table that holds the result, which no longer changes. */
async function queryAll(cloud: Cloud, { ref, table, header }: DownloadSource, signal: AbortSignal): Promise<TableRef> {
  const filter = everyPartition(table);
  const time = header.hasPartitionTime ? `, ${PARTITION_TIME.name} AS bqbm_partition_time` : "";
  const query = `SELECT *${time} FROM ${quoteTable(ref)}${filter ? ` WHERE ${filter}` : ""}`;
  const { project, timing } = cloud.connection;
  const job = await runJob(
    cloud.jobs,
    { project, location: table.location ?? "", id: `bqbm_download_${randomUUID()}` },
    { query: { query, useLegacySql: false, useQueryCache: false } },
    { pauseMs: timing.pauseMs, signal },
  );
  return fromTableReference(job.configuration?.query?.destinationTable);
}
