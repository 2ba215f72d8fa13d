import { randomUUID } from "node:crypto";
import type { Host } from "../../context.ts";
import { HOUR_MS } from "../../host/clock.ts";
import { ApiError, invalid, notFound, notImplemented } from "../../host/errors.ts";
import { masked, maskedAmong } from "../column-access.ts";
import { type Definition, fieldsOf } from "../definition.ts";
import { filterPartitions, isIngestionTime, iterateRows, type Partitions, totals } from "../partitions.ts";
import { seesAllRows } from "../row-access.ts";
import { readSource, requireStored, withBufferedRows } from "../sources.ts";
import { tableName } from "../tables.ts";
import type { Row } from "../values/rows.ts";
import { allFields, type Field, findField } from "../values/schema.ts";
import type { Warehouse } from "../warehouse.ts";
import type { ArrowRows } from "./arrow.ts";
import { gateResource, PACKAGE, parseTablePath, protos } from "./names.ts";

const SESSION_MS = 6 * HOUR_MS;
const MAX_STREAMS = 8;
const BATCH_ROWS = 4096;
const PARTITION_TIME: Field = { name: "_PARTITIONTIME", type: "TIMESTAMP" };

interface CreateReadSession {
  parent?: string;
  maxStreamCount?: number;
  readSession?: {
    table?: string;
    dataFormat?: string;
    tableModifiers?: { snapshotTime?: { seconds?: string; nanos?: number } };
    readOptions?: { selectedFields?: string[]; rowRestriction?: string };
  };
}

interface ReadStream {
  table: string;
  expiresAt: number;
  format: ArrowRows;
  length: number;
  rowsFrom(offset: number): Iterable<Row>;
}

export function serveStorageRead({ grpc, gate, paging }: Host, warehouse: Warehouse): void {
  const service = grpc.service(protos, `${PACKAGE}.BigQueryRead`);
  const streams = new Map<string, ReadStream>();

  service.unary<CreateReadSession>("CreateReadSession", {
    method: "bigquery.readsessions.create",
    resource: ({ readSession }) => gateResource(readSession?.table),
    handle: async ({ parent = "", maxStreamCount, readSession = {} }, caller) => {
      if (!/^projects\/[^/]+$/.test(parent)) throw invalid(`The parent "${parent}" is not projects/P.`);
      warehouse.iam.require(caller, parent, "bigquery.readsessions.create", "bigquery.readsessions.getData");
      if (readSession.dataFormat !== "ARROW") throw notImplemented("read sessions in other formats than Arrow");
      const { fields, partitions, location } = select(warehouse, readSession, caller);
      const collated = allFields(fields).find(({ collation }) => collation);
      if (collated)
        throw invalid(`The column ${collated.name} has a collation, which a read session does not support.`);
      const hidden = maskedAmong({ warehouse, caller }, parseTablePath(readSession.table), fields);
      const format = new (await import("./arrow.ts")).ArrowRows(fields);
      const name = `${parent}/locations/${location.toLowerCase()}/sessions/${randomUUID()}`;
      const expiresAt = warehouse.now() + SESSION_MS;
      const { rows } = totals(partitions);
      const count = rows && Math.min(maxStreamCount || MAX_STREAMS, MAX_STREAMS);
      const share = Math.ceil(rows / count);
      const names = Array.from({ length: count }, (_, index) => `${name}/streams/${index}`);
      for (const [key, stream] of streams) if (stream.expiresAt < warehouse.now() - SESSION_MS) streams.delete(key);
      for (const [index, key] of names.entries()) {
        streams.set(key, {
          table: gateResource(readSession.table) ?? "",
          expiresAt,
          format,
          length: Math.max(0, Math.min(share, rows - index * share)),
          *rowsFrom(offset: number): Iterable<Row> {
            for (const row of rowsOf(partitions, index * share + offset, fields.includes(PARTITION_TIME)))
              yield masked(row, hidden);
          },
        });
      }
      return {
        name,
        table: readSession.table,
        dataFormat: "ARROW",
        expireTime: { seconds: Math.floor(expiresAt / 1000) },
        arrowSchema: { serializedSchema: format.schemaMessage },
        estimatedRowCount: rows,
        streams: names.map((stream) => ({ name: stream })),
      };
    },
  });

  service.serverStream<{ readStream?: string; offset?: string }>("ReadRows", {
    method: "bigquery.readsessions.getData",
    resource: ({ readStream = "" }) => streams.get(readStream)?.table,
    handle: async function* ({ readStream = "", offset = "0" }, caller) {
      const stream = streams.get(readStream);
      if (!stream) throw notFound(`Not found: stream ${readStream}`);
      let left = stream.length - Number(offset);
      if (left < 0) throw new ApiError(416, "outOfRange", `Offset ${offset} is past the end of the stream.`);
      if (left === 0) return;
      let batch: Row[] = [];
      for (const row of stream.rowsFrom(Number(offset))) {
        left--;
        if (batch.push(row) < Math.min(BATCH_ROWS, paging.cap) && left > 0) continue;
        if (warehouse.now() > stream.expiresAt) throw new ApiError(400, "failedPrecondition", "Session expired.");
        // Each batch passes the gate, so that a fault can break the stream part-way.
        yield await gate.pass({ caller, method: "bigquery.readsessions.batch", resource: stream.table }, () => ({
          rowCount: batch.length,
          arrowRecordBatch: { serializedRecordBatch: stream.format.encode(batch) },
        }));
        if (left === 0) return;
        batch = [];
      }
    },
  });
}

function select(
  warehouse: Warehouse,
  { table, tableModifiers, readOptions = {} }: NonNullable<CreateReadSession["readSession"]>,
  caller: string,
): { fields: Field[]; partitions: Partitions; location: string } {
  const ref = parseTablePath(table);
  if (/[$@]/.test(ref.tableId)) throw invalid(`Table decorators are not supported: ${tableName(ref)}`);
  const time = tableModifiers?.snapshotTime;
  const decorator = time ? `@${Number(time.seconds ?? 0) * 1000 + Math.floor((time.nanos ?? 0) / 1e6)}` : "";
  const source = readSource(warehouse, { ...ref, tableId: ref.tableId + decorator }, caller);
  const { definition } = source.state;
  if (!definition.biglakeConfiguration) requireStored(source);
  requireWholeTableFilter(definition, readOptions.rowRestriction);

  const all = [...fieldsOf(definition), ...(isIngestionTime(definition) ? [PARTITION_TIME] : [])];
  const selected = readOptions.selectedFields?.map((name) => {
    const field = findField(all, name);
    if (!field) throw invalid(`The following selected fields do not exist in the table schema: ${name}`);
    return field;
  });
  // Unlike tabledata.list, a session hides rows without a word.
  const isVisible = seesAllRows(warehouse, source.policies, caller);
  return {
    fields: selected ? all.filter((field) => selected.includes(field)) : fieldsOf(definition),
    partitions: filterPartitions(withBufferedRows(source), () => isVisible),
    location: source.dataset.properties.location,
  };
}

function requireWholeTableFilter(definition: Definition, restriction: string | undefined): void {
  const column = definition.rangePartitioning?.field ?? definition.timePartitioning?.field ?? PARTITION_TIME.name;
  const filtered = /^`?(.+?)`? IS NULL OR `?\1`? IS NOT NULL$/i.exec(restriction ?? "")?.[1];
  if (restriction && !filtered) throw notImplemented("row restrictions other than `c IS NULL OR c IS NOT NULL`");
  if (definition.requirePartitionFilter && filtered?.toLowerCase() !== column.toLowerCase()) {
    throw invalid(`Cannot query over table without a filter over column(s) '${column}' for partition elimination.`);
  }
}

function* rowsOf(partitions: Partitions, start: number, withTime: boolean): Generator<Row> {
  let skip = start;
  for (const [id, partition] of partitions) {
    const time = withTime && partitionTime(id);
    for (const row of iterateRows(new Map([[id, partition]]), skip)) {
      yield time ? { ...row, [PARTITION_TIME.name]: time } : row;
    }
    skip = Math.max(0, skip - partition.rows);
  }
}

function partitionTime(id: string): string | undefined {
  const [, year, month = "01", day = "01", hour = "00"] = /^(\d{4})(\d\d)?(\d\d)?(\d\d)?$/.exec(id) ?? [];
  return year && `${year}-${month}-${day}T${hour}:00:00Z`;
}
