// What a name in a FROM clause stands for, as columns and rows.
import { type Dataset, type DatasetRef, timeTravelMs } from "../datasets.ts";
import { type Definition, fieldsOf } from "../definition.ts";
import { bigQueryError } from "../errors.ts";
import { isIngestionTime, type Partitions, totals } from "../partitions.ts";
import type { Source } from "../sources.ts";
import { tableName } from "../tables.ts";
import type { Row } from "../values/rows.ts";
import type { Field, FieldType } from "../values/schema.ts";
import { microsToTimestamp } from "../values/time.ts";
import type { Warehouse } from "../warehouse.ts";

const MAX_PARTITIONS_TABLES = 1000;

export interface Relation {
  fields: Field[];
  /** Columns that `*` leaves out. */
  pseudoColumns?: Field[];
  /** Not called for a dry run. */
  rows(): Row[] | Promise<Row[]>;
  /** Which of the columns that a query reads are NULL for its caller. */
  maskedAmong?(read: Field[]): string[];
  /** What reading it is billed by. */
  stored?: { definition: Definition; partitions: Partitions };
  /** The query must have a condition on one of these columns. */
  requiredFilter?: { table: string; columns: string[] };
}

function pseudoColumnsOf(definition: Definition): Field[] {
  if (!isIngestionTime(definition)) return [];
  const time: Field = { name: "_PARTITIONTIME", type: "TIMESTAMP" };
  return definition.timePartitioning?.type === "DAY" ? [time, { name: "_PARTITIONDATE", type: "DATE" }] : [time];
}

/** A query also sees the streaming buffer, where _PARTITIONTIME is NULL. */
export function storedRelation({ ref, state, partitions }: Source): Relation {
  const { definition, buffer } = state;
  const { timePartitioning, rangePartitioning, requirePartitionFilter } = definition;
  const pseudoColumns = pseudoColumnsOf(definition);
  const column = timePartitioning?.field ?? rangePartitioning?.field;
  const columns = column ? [column] : pseudoColumns.map(({ name }) => name);
  const needsFilter = requirePartitionFilter ?? timePartitioning?.requirePartitionFilter;
  return {
    fields: fieldsOf(definition),
    pseudoColumns,
    stored: { definition, partitions },
    requiredFilter: needsFilter ? { table: tableName(ref), columns } : undefined,
    rows: () => [...rowsOf(partitions, pseudoColumns.length > 0), ...rowsOf(buffer?.partitions ?? new Map(), false)],
  };
}

export function rowsOf(partitions: Partitions, withPartitionTime: boolean): Row[] {
  return [...partitions].flatMap(([id, { chunks }]) => {
    if (!withPartitionTime || !/^\d/.test(id)) return chunks.flat();
    const date = `${id.slice(0, 4)}-${id.slice(4, 6) || "01"}-${id.slice(6, 8) || "01"}`;
    const time = `${date}T${id.slice(8) || "00"}:00:00Z`;
    return chunks.flat().map((row) => ({ ...row, _PARTITIONTIME: time, _PARTITIONDATE: date }));
  });
}

const PARTITIONS_COLUMNS: Record<string, FieldType> = {
  table_catalog: "STRING",
  table_schema: "STRING",
  table_name: "STRING",
  partition_id: "STRING",
  total_rows: "INTEGER",
  total_logical_bytes: "INTEGER",
  total_billable_bytes: "INTEGER",
  last_modified_time: "TIMESTAMP",
  storage_tier: "STRING",
};

/** INFORMATION_SCHEMA.PARTITIONS. `select` narrows the table ids by the query's conditions on table_name. */
export function partitionsRelation(
  { tables }: Warehouse,
  dataset: DatasetRef,
  select: (tableIds: string[]) => string[],
): Relation {
  const rows = (): Row[] => {
    const tableIds = select(Array.from(tables.list(dataset), ([tableId]) => tableId));
    if (tableIds.length > MAX_PARTITIONS_TABLES) {
      throw bigQueryError(
        "invalidQuery",
        "INFORMATION_SCHEMA.PARTITIONS query attempted to read too many tables. Please add more restrictive filters.",
      );
    }
    return tableIds.flatMap((tableId) => {
      const { definition, partitions, buffer, modifiedAt } = tables.get({ ...dataset, tableId });
      if (definition.view || definition.externalDataConfiguration) return [];
      const isPartitioned = Boolean(definition.timePartitioning ?? definition.rangePartitioning);
      const empty = { rows: 0, bytes: 0, modifiedAt };
      const stored = isPartitioned ? [...partitions] : [[null, partitions.get("") ?? empty] as const];
      // Buffered rows are listed apart from those outside the partition range, so this id can appear twice.
      const buffered = isPartitioned && buffer ? [["__UNPARTITIONED__", empty] as const] : [];
      return [...stored, ...buffered].map(([id, partition]) => ({
        table_catalog: dataset.projectId,
        table_schema: dataset.datasetId,
        table_name: tableId,
        partition_id: id,
        total_rows: String(partition.rows),
        total_logical_bytes: String(partition.bytes),
        total_billable_bytes: String(partition.bytes),
        last_modified_time: microsToTimestamp(BigInt(partition.modifiedAt) * 1000n),
        storage_tier: "ACTIVE",
      }));
    });
  };
  return { fields: Object.entries(PARTITIONS_COLUMNS).map(([name, type]) => ({ name, type })), rows };
}

const STORAGE_COLUMNS: Record<string, FieldType> = {
  table_schema: "STRING",
  table_name: "STRING",
  total_rows: "INTEGER",
  storage_last_modified_time: "TIMESTAMP",
  deleted: "BOOLEAN",
  table_deletion_time: "TIMESTAMP",
};

/** Some columns of a region's INFORMATION_SCHEMA.TABLE_STORAGE. It has a dropped table while time travel does. */
export function tableStorageRelation(
  { datasets, tables, now, settings }: Warehouse,
  projectId: string,
  location: string,
): Relation {
  const timestamp = (ms: number): string => microsToTimestamp(BigInt(ms) * 1000n);
  const rowsIn = (dataset: Dataset): Row[] =>
    [...dataset.tables.keys()].flatMap((tableId) => {
      const history = tables
        .history({ projectId, datasetId: dataset.datasetId, tableId })
        .filter(({ at }) => at <= now() - settings.tableStorageLagMs);
      return history.flatMap((state, index) => {
        if (state.dropped ? state.at <= now() - timeTravelMs(dataset) : index < history.length - 1) return [];
        return {
          table_schema: dataset.datasetId,
          table_name: tableId,
          total_rows: String(totals(state.partitions).rows),
          storage_last_modified_time: timestamp(((state.dropped && history[index - 1]) || state).modifiedAt),
          deleted: String(state.dropped === true),
          table_deletion_time: state.dropped ? timestamp(state.at) : null,
        };
      });
    });
  return {
    fields: Object.entries(STORAGE_COLUMNS).map(([name, type]) => ({ name, type })),
    rows: () =>
      [...datasets.list(projectId)].filter(({ properties }) => properties.location === location).flatMap(rowsIn),
  };
}

const USAGE_LAG_MS = 72 * 3_600_000;
const USAGE_COLUMNS: Record<string, FieldType> = {
  usage_date: "DATE",
  table_schema: "STRING",
  table_name: "STRING",
  billable_active_logical_usage: "INTEGER",
  billable_long_term_logical_usage: "INTEGER",
  billable_active_physical_usage: "INTEGER",
  billable_long_term_physical_usage: "INTEGER",
};

/** The newest day of TABLE_STORAGE_USAGE_TIMELINE, in MiB-seconds. A snapshot is billed as if its whole table had changed. */
export function storageUsageRelation(
  { datasets, tables, now }: Warehouse,
  projectId: string,
  location: string,
): Relation {
  const day = new Date(now() - USAGE_LAG_MS).toISOString().slice(0, 10);
  const rowsIn = ({ datasetId, tables: named }: Dataset): Row[] =>
    [...named.keys()].flatMap((tableId) => {
      const state = tables.history({ projectId, datasetId, tableId }).at(-1);
      if (!state || state.dropped || new Date(state.createdAt).toISOString().slice(0, 10) > day) return [];
      const usage = Math.round((totals(state.partitions).bytes * 86_400) / 2 ** 20);
      if (usage === 0) return [];
      return {
        usage_date: day,
        table_schema: datasetId,
        table_name: tableId,
        billable_active_logical_usage: String(usage),
        billable_long_term_logical_usage: "0",
        billable_active_physical_usage: "0",
        billable_long_term_physical_usage: "0",
      };
    });
  return {
    fields: Object.entries(USAGE_COLUMNS).map(([name, type]) => ({ name, type })),
    rows: () =>
      [...datasets.list(projectId)].filter(({ properties }) => properties.location === location).flatMap(rowsIn),
  };
}
