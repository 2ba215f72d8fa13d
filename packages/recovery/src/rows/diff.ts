// Compares a restore point with its table, or with another point.
import {
  changedPartitions,
  describePartitioning,
  formatName,
  inPartitions,
  keyOfPartition,
  MAX_RANGES,
  type PartitionFacts,
  partitionColumn,
  Refusal,
  type TableDefinition,
  type TableRef,
} from "@bqbm/core";
import { listPartitions } from "@bqbm/gcp";
import { RECOVERY_LABELS, type TableWork } from "@bqbm/table-writer";
import type { RestoreContext } from "../restore/context.ts";
import { sum } from "../restore/load-export.ts";
import { isOfTable, lacksPartitionTimes, type RestorePoint, type SourceKind } from "../restore/restore-point.ts";
import { contentWarnings } from "../restore/warnings.ts";
import { type ColumnChange, columnChanges, keyColumnsOf, sharedColumns } from "./columns.ts";
import { billedFor, explained, Meter, maxBytesOf } from "./meter.ts";
import { type Comparison, diffQuery, type RowDifferences, readDifferences, sideQuery } from "./sql/diff.ts";
import { oneExpression } from "./sql/expression.ts";
import type { Version } from "./sql/version.ts";
import {
  type ComparedTable,
  choosePoint,
  findSubject,
  inPlace,
  liveVersion,
  openPoint,
  type PointChoice,
  requirePartitionTimes,
  withScratch,
} from "./versions.ts";

const DEFAULT_SAMPLES = 5;

export interface DiffRequest extends PointChoice {
  table: TableRef;
  /** The table as it is now by default. */
  against?: PointChoice;
  key?: string[];
  where?: string;
  /** Of each kind of difference. */
  samples?: number;
  maxGib?: number;
  jobProject?: string;
}

export interface DiffPlan {
  request: DiffRequest;
  subject: ComparedTable;
  before: RestorePoint;
  after?: RestorePoint;
  /** Empty when whole rows are compared. */
  key: string[];
  /** The most that it is billed for. */
  bytes: number;
  warnings: string[];
}

export interface PointName {
  from: SourceKind;
  backup: string;
  instant: string;
}

export interface TableDiff extends RowDifferences {
  table: string;
  isSame: boolean;
  before: PointName;
  /** Absent for the table as it is now. */
  after?: PointName;
  key: string[];
  columns: ColumnChange[];
  /** How many partitions were not read, because they have not changed since the backup. */
  skippedPartitions: number;
  billedBytes: number;
  warnings: string[];
}

export const nameOfPoint = ({ place, id, instant }: RestorePoint): PointName => ({
  from: place.method,
  backup: id,
  instant,
});

/** Finds both sides and what reading them costs, from metadata and dry runs. */
export async function planDiff(context: RestoreContext, request: DiffRequest): Promise<DiffPlan> {
  const { table, against } = request;
  const where = whereOf(request);
  const subject = await findSubject(context, table, request.jobProject);
  const choose = (choice: PointChoice): ReturnType<typeof choosePoint> =>
    choosePoint(context, table, { ...choice, newest: true });
  const chosen = await Promise.all([request, ...(against ? [against] : [])].map(choose));
  const [before, after] = chosen.map(({ point }) => point) as [RestorePoint, RestorePoint?];
  for (const { point } of chosen) requirePartitionTimes(point, where);
  const later = after ?? requireLive(subject.live, table);
  const warnings = chosen.flatMap(({ point, passedOver }) => [...passedOver.slice(0, 3), ...contentWarnings(point)]);

  return withScratch(context, subject, undefined, async (work) => {
    const meter = new Meter(work, maxBytesOf(request.maxGib));
    const changed = after ? undefined : await findChanged(work, subject, before);
    // An imported export may tell its columns only once it is loaded.
    const known = before.definition.schema.fields.length > 0 ? before.definition : later.definition;
    const comparison = comparisonOf(request, known, later.definition, changed);
    let bytes = 0;
    for (const side of [narrowed(before, changed), later]) {
      const version = "place" in side ? await inPlace(work, side, subject.live) : side;
      const estimate = version && meter.estimate(sideQuery(version, comparison, false), version);
      const checked =
        estimate && where ? explained(estimate, "--where", { table, definition: version.definition }) : estimate;
      bytes += (await checked)?.bytes ?? billedFor(Number(side.bytes ?? subject.live?.bytes ?? 0));
    }
    meter.require(bytes);
    return { request, subject, before, after, key: comparison.key, bytes, warnings: [...new Set(warnings)] };
  });
}

export async function runDiff(context: RestoreContext, plan: DiffPlan, signal?: AbortSignal): Promise<TableDiff> {
  const { request, before, after, warnings } = plan;
  const { table } = request;
  const subject = { ...plan.subject, live: await liveVersion(context, table) };
  const existing = subject.live?.existing;
  const compare = async (work: TableWork, later: Version): Promise<TableDiff> => {
    const meter = new Meter(work, maxBytesOf(request.maxGib));
    const listed = after ? undefined : await findChanged(work, subject, before);
    const earlier = await openPoint(context, work, narrowed(before, listed), existing);
    const isLoadedWhole = before.place.method !== "snapshot" && !before.partitions;
    const changed = isLoadedWhole && !after ? await findChanged(work, subject, before, earlier.table) : listed;
    const comparison = comparisonOf(request, earlier.definition, later.definition, changed, plan.key);
    const query = meter.rows(diffQuery(earlier, later, comparison));
    const [result = []] = await (request.where ? explained(query, "--where", { ...earlier, table }) : query);
    const rows = readDifferences(result, comparison);
    const columns = columnChanges(earlier.definition.schema.fields, later.definition.schema.fields);
    return {
      table: formatName(table),
      isSame: columns.length + rows.added + rows.removed + rows.changed === 0,
      before: nameOfPoint(before),
      after: after && nameOfPoint(after),
      key: comparison.key,
      columns,
      ...rows,
      skippedPartitions: changed?.skipped ?? 0,
      billedBytes: meter.billedBytes,
      warnings,
    };
  };
  return withScratch(context, subject, signal, (work) =>
    after
      ? withScratch(context, subject, signal, async (other) =>
          compare(work, await openPoint(context, other, after, existing)),
        )
      : compare(work, requireLive(subject.live, table)),
  );
}

const whereOf = ({ where }: DiffRequest): string | undefined =>
  where === undefined ? undefined : oneExpression(where, "--where");

function requireLive(live: Version | undefined, table: TableRef): Version {
  if (live) return live;
  const advice = "Bring it back with `bqbm restore`, or compare two of its backups with --against.";
  throw new Refusal("tableGone", `${formatName(table)} is gone. ${advice}`);
}

function comparisonOf(
  request: DiffRequest,
  before: TableDefinition,
  after: TableDefinition,
  changed: Changed | undefined,
  plannedKey: string[] = [],
): Comparison {
  return {
    columns: sharedColumns(before.schema.fields, after.schema.fields, "text"),
    key: keyColumnsOf(plannedKey.length > 0 ? plannedKey : request.key, before, after),
    conditions: [changed?.condition, whereOf(request)],
    samples: request.samples ?? DEFAULT_SAMPLES,
  };
}

interface Changed {
  ids: string[];
  condition: string;
  skipped: number;
}

/**
 * The partitions in which a point and its table can differ, or undefined if metadata cannot rule any out.
 * @param copy A scratch table that holds the point.
 */
async function findChanged(
  { rest, options }: TableWork,
  { table, live }: ComparedTable,
  point: RestorePoint,
  copy?: TableRef,
): Promise<Changed | undefined> {
  const instant = Date.parse(point.instant);
  const stored = point.place.method === "snapshot" ? point.place.table : copy;
  const isComparable =
    live &&
    partitionColumn(live.definition) &&
    describePartitioning(live.definition) === describePartitioning(point.definition) &&
    live.createdAt <= instant &&
    isOfTable(point, live.createdAt) &&
    !live.existing.hasStreamingBuffer &&
    !lacksPartitionTimes(point) &&
    columnChanges(point.definition.schema.fields, live.definition.schema.fields).every(
      ({ change }) => change === "added",
    );
  if (!isComparable || !(stored ?? point.partitions)) return undefined;
  const where = { project: options.jobProject ?? table.project, location: options.location, labels: RECOVERY_LABELS };
  const list = (ref: TableRef): Promise<PartitionFacts[]> => listPartitions(rest, ref, where);
  const [then, now] = await Promise.all([stored ? list(stored) : (point.partitions ?? []), list(table)]);
  // A listing that lacks rows would hide their partitions.
  const addsUp = (partitions: { rows: string }[], rows?: string): boolean =>
    sum(partitions.map((each) => each.rows)) === rows;
  if (!addsUp(then, point.rows) || !addsUp(now, live.existing.rows)) return undefined;
  const ids = changedPartitions(then, now, instant);
  const keys = ids.map((id) => keyOfPartition(live.definition, id));
  const changedIds = new Set(ids);
  const skipped = now.filter(({ id }) => !changedIds.has(id)).length;
  if (skipped === 0 || !keys.every((key) => key !== undefined)) return undefined;
  // One condition picks both of these partitions, so neither may be left out of a load.
  const odd = keys.includes(null) ? ["__NULL__", "__UNPARTITIONED__"] : [];
  return { ids: [...ids, ...odd], condition: inPartitions(live.definition, keys), skipped };
}

/** Of an export of each partition, only those that are compared need loading. */
function narrowed(point: RestorePoint, changed: Changed | undefined): RestorePoint {
  const { place } = point;
  if (!changed || place.method !== "export" || !point.partitions || changed.ids.length > MAX_RANGES) return point;
  const partitions = point.partitions.filter(({ id }) => changed.ids.includes(id));
  const [rows, bytes] = [sum(partitions.map((each) => each.rows)), sum(partitions.map((each) => each.bytes))];
  return { ...point, partitions, rows, bytes, place: { ...place, partitionCount: partitions.length } };
}
