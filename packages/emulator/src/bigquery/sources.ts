import { bigQueryPath } from "../iam/names.ts";
import { type Dataset, timeTravelMs } from "./datasets.ts";
import { type TableRef, typeOf } from "./definition.ts";
import { bigQueryError } from "./errors.ts";
import {
  appendPartitions,
  filterPartitions,
  type Partitions,
  requirePartitionId,
  withoutExpired,
} from "./partitions.ts";
import type { RowAccessPolicy } from "./row-access.ts";
import { type TableState, tableName } from "./tables.ts";
import type { Warehouse } from "./warehouse.ts";

export interface DecoratedRef {
  ref: TableRef;
  partition?: string;
  /** The text after `@`. */
  time?: string;
}

/** What a reader of `table$partition@time` sees. */
export interface Source extends DecoratedRef {
  dataset: Dataset;
  instant: number;
  state: TableState;
  /** Without the streaming buffer. */
  partitions: Partitions;
  /** Today's policies, which also govern the past. */
  policies?: readonly RowAccessPolicy[];
}

function splitDecorators({ projectId, datasetId, tableId: decorated }: TableRef): DecoratedRef {
  const [, tableId, partition, time] = /^([^$@]+)(?:\$([^$@]+))?(?:@(-?\d+))?$/.exec(decorated) ?? [];
  if (!tableId) throw bigQueryError("invalid", `Invalid table ID "${decorated}".`);
  return { ref: { projectId, datasetId, tableId }, partition, time };
}

/** A table to write to: it may name a partition, but not a time. */
export function splitDestination(decorated: TableRef): DecoratedRef {
  const destination = splitDecorators(decorated);
  if (destination.time) throw bigQueryError("invalid", `Cannot write to a snapshot decorator: ${tableName(decorated)}`);
  return destination;
}

export function readSource(warehouse: Warehouse, decorated: TableRef, caller = ""): Source {
  const { ref, partition, time } = splitDecorators(decorated);
  const dataset = warehouse.datasets.get(ref);
  const { instant, state } = time
    ? travel(warehouse, dataset, ref, time)
    : { instant: warehouse.now(), state: warehouse.tables.get(ref) };
  const policies = warehouse.tables.history(ref).findLast(({ createdAt }) => createdAt === state.createdAt)?.policies;
  if (time && policies)
    warehouse.iam.require(caller, bigQueryPath(ref), "bigquery.rowAccessPolicies.overrideTimeTravelRestrictions");
  if (partition !== undefined) requirePartitionId(state.definition, partition);
  const partitions = select(withoutExpired(state.definition, state.partitions, instant), partition);
  return { ref, partition, time, dataset, instant, state, partitions, policies };
}

/** A plain copy and FOR SYSTEM_TIME AS OF are documented to reach a table that has since been replaced. */
export function readAcrossReplacement(warehouse: Warehouse, decorated: TableRef, caller: string): Source {
  const quirks = { ...warehouse.settings.quirks, timeTravelCrossesReplacement: true };
  return readSource({ ...warehouse, settings: { ...warehouse.settings, quirks } }, decorated, caller);
}

export function withBufferedRows({ state, partitions, partition }: Source): Partitions {
  return state.buffer ? appendPartitions(partitions, select(state.buffer.partitions, partition)) : partitions;
}

/** Copies, snapshots and extracts work only on tables that BigQuery itself stores. */
export function requireStored({ ref, state, dataset }: Source): void {
  const type = state.definition.biglakeConfiguration ? "managed Iceberg table" : typeOf(state.definition);
  if (type !== "TABLE" && type !== "SNAPSHOT") {
    throw bigQueryError(
      "invalid",
      `${tableName(ref)} is not allowed for this operation because it is currently a ${type}.`,
    );
  }
  if (!["DEFAULT", "PUBLIC", "LINKED"].includes(dataset.properties.type)) {
    throw bigQueryError(
      "invalid",
      `${tableName(ref)} is not allowed for this operation because its dataset is external.`,
    );
  }
}

function select(partitions: Partitions, partition: string | undefined): Partitions {
  return partition === undefined ? partitions : filterPartitions(partitions, (id) => id === partition);
}

function travel(
  warehouse: Warehouse,
  dataset: Dataset,
  ref: TableRef,
  time: string,
): Pick<Source, "instant" | "state"> {
  const { quirks } = warehouse.settings;
  const history = warehouse.tables.history(ref);
  const now = warehouse.now();
  const latest = history.at(-1);
  const windowStart = now - timeTravelMs(dataset);
  if (!latest || (latest.dropped && latest.at <= windowStart))
    throw bigQueryError("notFound", `Not found: Table ${tableName(ref)}`);
  const { createdAt } = (quirks.timeTravelCrossesReplacement && history[0]) || latest;
  const earliest = Math.max(createdAt, windowStart);
  const instant = time === "0" ? earliest : Number(time) + (time.startsWith("-") ? now : 0);
  const table = `${tableName(ref)}@${time}`;
  if (instant < windowStart) {
    throw bigQueryError(
      "invalid",
      `Invalid time travel timestamp ${instant} for table ${table}. Cannot read before ${earliest}`,
    );
  }
  if (instant < createdAt) {
    throw bigQueryError(
      "invalid",
      `Invalid snapshot time ${instant} for table ${table}. Cannot read before ${earliest}`,
    );
  }
  if (instant > now && !quirks.timeTravelAcceptsFuture) {
    throw bigQueryError(
      "invalid",
      `Table ${table} is outside its allowed time travel interval: ${instant} is in the future.`,
    );
  }
  const state = history.findLast(({ at }) => at <= instant);
  if (!state || state.dropped) throw bigQueryError("notFound", `Not found: Table ${table}`);
  return { instant: Math.min(instant, now), state };
}
