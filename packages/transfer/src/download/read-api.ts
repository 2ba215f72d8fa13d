import { formatName, partitionColumn, quoteIdentifier, Refusal, tableDefinitionSchema } from "@bqbm/core";
import type { StorageReadApi, TableResource } from "@bqbm/gcp";
import merge from "it-merge";
import { type Batch, columnsOf, type TableCopy } from "../files/copy.ts";
import { ArrowCodec, readSchema } from "../values/arrow.ts";
import type { DownloadSource } from "./plan.ts";

/** A filter that keeps every row, for a table that demands one on its partitions. */
export function everyPartition(table: TableResource): string | undefined {
  const column = partitionColumn(tableDefinitionSchema.parse(table));
  if (!column || !(table.requirePartitionFilter ?? table.timePartitioning?.requirePartitionFilter)) return undefined;
  return `${quoteIdentifier(column)} IS NULL OR ${quoteIdentifier(column)} IS NOT NULL`;
}

export const tableChanged = ({ ref }: DownloadSource, how: string): Refusal =>
  new Refusal(
    "tableChanged",
    `${formatName(ref)} changed while it was read: ${how}. Try again, or download a snapshot.`,
  );

/** The rows of one read session, as its streams deliver them. They stay in Arrow until someone asks for values. */
export async function readSession(
  api: StorageReadApi,
  source: DownloadSource,
  maxStreams: number,
  signal: AbortSignal,
): Promise<TableCopy> {
  const { ref, table, header } = source;
  const columns = columnsOf(header);
  const session = await api.createSession(ref, {
    maxStreams,
    rowRestriction: everyPartition(table),
    selectedFields: header.hasPartitionTime ? columns.map(({ name }) => name) : undefined,
  });
  const codec = new ArrowCodec(columns, readSchema(session.schema));
  if (!codec.isFit) {
    const message = `The Storage Read API gave other columns than ${formatName(ref)} had. Try again, or add --no-read-api.`;
    throw new Refusal("tableChanged", message);
  }
  async function* read(stream: string): AsyncGenerator<Batch> {
    for await (const { message, rows } of api.read(session, stream, signal)) {
      yield { count: rows, message, rows: () => codec.decode(message) };
    }
  }
  const batches = async function* (): AsyncGenerator<Batch> {
    if (session.streams.length > 0) yield* merge(...session.streams.map(read));
  };
  return { header, codec, batches: batches() };
}
