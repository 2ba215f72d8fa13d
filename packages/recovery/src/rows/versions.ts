// From a table, or one of its restore points, to rows that a query can read.
import { randomBytes } from "node:crypto";
import { type ExistingTable, formatName, InputError, Refusal, type TableRef, tableDefinitionSchema } from "@bqbm/core";
import { existingTable } from "@bqbm/gcp";
import { ownPolicies, TableWork } from "@bqbm/table-writer";
import { requireKnownName } from "../known-names.ts";
import { build } from "../restore/build.ts";
import { bigQueryOf, type RestoreContext } from "../restore/context.ts";
import type { Destination, TableToRestore } from "../restore/facts.ts";
import { findPoint } from "../restore/find-point.ts";
import { findTables, inspectTargets, targetDatasetOf } from "../restore/find-tables.ts";
import { noPoint } from "../restore/refusals.ts";
import { checkRequest, type RestoreRequest } from "../restore/request.ts";
import { describePoint, lacksPartitionTimes, type RestorePoint } from "../restore/restore-point.ts";
import { newSearch } from "../restore/search.ts";
import { Warehouse } from "../restore/warehouse.ts";
import { isPatch } from "./sql/patch.ts";
import type { Version } from "./sql/version.ts";

export type LiveVersion = Version & { existing: ExistingTable; createdAt: number };

/** A table whose versions are read. Jobs run in its location, and scratch tables lie beside it. */
export interface ComparedTable {
  table: TableRef;
  destination: Destination;
  jobProject?: string;
  /** Absent when the table is gone. */
  live?: LiveVersion;
}

/** @throws Refusal when the caller would see only some of the rows, or masked values. */
export async function requireWhole(warehouse: Warehouse, table: TableRef): Promise<void> {
  const why = await warehouse.whyUnreadable(table);
  if (why) throw new Refusal("accessDenied", `The answer could be wrong: ${why}. Use an account that has this access.`);
}

export async function liveVersion(context: RestoreContext, table: TableRef): Promise<LiveVersion | undefined> {
  const warehouse = new Warehouse(context);
  const found = await warehouse.tables.findTable(table);
  if (!found) return undefined;
  if (found.type !== "TABLE") throw new InputError(`${formatName(table)} is of type ${found.type}, not a table.`);
  await requireWhole(warehouse, table);
  const existing = existingTable(found, ownPolicies(await warehouse.tables.rowPolicies(table)));
  const bytes = Number(found.numBytes ?? 0) + Number(found.streamingBuffer?.estimatedBytes ?? 0);
  return { table, definition: existing.definition, bytes, existing, createdAt: Number(found.creationTime) };
}

export async function findSubject(
  context: RestoreContext,
  table: TableRef,
  jobProject?: string,
): Promise<ComparedTable> {
  const [dataset, live] = await Promise.all([new Warehouse(context).dataset(table), liveVersion(context, table)]);
  if (!live) await requireKnownName(context.cloud, table, "table");
  if (!dataset) {
    throw new Refusal(
      "datasetGone",
      `The dataset of ${formatName(table)} is gone. Bring it back with \`bqbm restore\`.`,
    );
  }
  return { table, destination: targetDatasetOf(dataset), jobProject, live };
}

export type PointChoice = Pick<RestoreRequest, "asOf" | "from" | "newest"> & { backup?: string };

/** The point that `restore` would take. @throws Refusal when there is none. */
export async function choosePoint(
  context: RestoreContext,
  source: TableRef,
  { backup, asOf, from, newest }: PointChoice,
): Promise<TableToRestore & { point: RestorePoint }> {
  const request: RestoreRequest = { selections: [{ source, backup }], asOf, from, newest };
  checkRequest(request);
  const search = newSearch(context, request);
  const [facts] = (await findTables(search)) as [TableToRestore];
  await inspectTargets(search, [facts]);
  await findPoint(search, facts);
  if (!facts.point) await requireKnownName(context.cloud, source, "table");
  if (facts.error || !facts.point) throw facts.error ?? noPoint(request, facts);
  if (isPatch(facts.point.definition))
    throw new InputError(`${backup} is the undo of a row restore. Use \`bqbm restore undo\`.`);
  return { ...facts, point: facts.point };
}

/** True when users' SQL asks for partition times that the point does not have. */
export const needsPartitionTimes = (point: RestorePoint, sql: string | undefined): boolean =>
  lacksPartitionTimes(point) && /\b_PARTITION(TIME|DATE)\b/i.test(sql ?? "");

/** @throws Refusal */
export function requirePartitionTimes(point: RestorePoint, sql: string | undefined): void {
  if (!needsPartitionTimes(point, sql)) return;
  const advice = "Use a column in its place, or another backup.";
  throw new Refusal("noPartitionTimes", `The ${describePoint(point)} has no _PARTITIONTIME. ${advice}`);
}

/** Lends work whose scratch tables are dropped however it ends. */
export async function withScratch<T>(
  context: RestoreContext,
  { table, destination, jobProject }: ComparedTable,
  signal: AbortSignal | undefined,
  use: (work: TableWork) => Promise<T>,
): Promise<T> {
  const work = new TableWork(bigQueryOf(context), {
    id: `rows_${randomBytes(8).toString("hex")}`,
    target: table,
    holds: table,
    location: destination.location,
    datasetExpiresPartitions: destination.expiresPartitions,
    now: context.now,
    jobProject,
    signal,
  });
  try {
    return await use(work);
  } finally {
    await work.cleanUp();
  }
}

async function storedVersion(work: TableWork, table: TableRef): Promise<Version> {
  const found = await work.read(table);
  return { table, definition: tableDefinitionSchema.parse(found), bytes: Number(found.numBytes ?? 0) };
}

/** A point where it lies, or undefined if no query reaches it there. */
export async function inPlace(work: TableWork, point: RestorePoint, live?: Version): Promise<Version | undefined> {
  const { place, source, instant, definition, bytes } = point;
  if (place.method === "snapshot") return storedVersion(work, place.table);
  if (place.method === "export" || !live) return undefined;
  const requirePartitionFilter = definition.requirePartitionFilter || live.definition.requirePartitionFilter;
  const then = { ...definition, requirePartitionFilter };
  return { table: source, instant: Date.parse(instant), definition: then, bytes: Number(bytes ?? live.bytes) };
}

/**
 * A point's rows, to be read in one query with the table's. An export is loaded into a scratch table. Time travel is
 * copied to one, since no query may read a table at two times.
 */
export async function openPoint(
  context: RestoreContext,
  work: TableWork,
  point: RestorePoint,
  existing: ExistingTable | undefined,
): Promise<Version> {
  if (point.place.method === "snapshot") return storedVersion(work, point.place.table);
  const { scratch, rowPolicies } = await build(work, point, { existing });
  await work.guard(scratch, rowPolicies);
  await requireWhole(new Warehouse(context), scratch);
  const version = await storedVersion(work, scratch);
  // Such a table has put every row in today's partition, which must not pass for the row's own.
  return lacksPartitionTimes(point)
    ? { ...version, definition: { ...version.definition, timePartitioning: undefined } }
    : version;
}
