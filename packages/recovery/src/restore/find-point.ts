// Finds the point that each table comes from, and checks that it is really there.
import {
  decorated,
  formatName,
  isPermanent,
  isSafetySnapshotOf,
  isSameLocation,
  parseTable,
  Refusal,
  type TableRef,
} from "@bqbm/core";
import { fromTableReference, recordOfSnapshot, unlessStatus } from "@bqbm/gcp";
import { HISTORY_MS } from "@bqbm/table-writer";
import { readErasures } from "../erase/erasures.ts";
import { rank } from "./choose.ts";
import { catalogBucket, catalogOf } from "./context.ts";
import type { TableToRestore } from "./facts.ts";
import { eligible } from "./find-tables.ts";
import { lastWholeAt } from "./losses.ts";
import { historyCandidate, historyPoint, lastRowPolicies, storedPoint } from "./probe.ts";
import { avoidsSource } from "./request.ts";
import {
  type Candidate,
  describePoint,
  isOfTable,
  lacksPartitionTimes,
  type RestorePoint,
  timeOf,
} from "./restore-point.ts";
import type { Search } from "./search.ts";
import type { LastState } from "./warehouse.ts";
import { valueChanges } from "./warnings.ts";

const isInPlace = ({ source, target }: TableToRestore): boolean => formatName(source) === formatName(target);

/** True when a table had not changed from a backup's instant to this state. */
const holds = (backup: Candidate, { createdAt, modifiedAt, rows }: Omit<LastState, "instant">): boolean =>
  isOfTable(backup, createdAt) !== false && modifiedAt <= timeOf(backup) && rows === backup.rows;

/** Adds to a table's facts its best point, and what stands in the way of taking that. */
export async function findPoint(search: Search, table: TableToRestore): Promise<void> {
  try {
    table.point = (await uncataloguedSnapshot(search, table)) ?? (await bestPoint(search, table));
    if (!table.point) return;
    table.point = await withLaterPolicies(search, table, table.point);
    await findRival(search, table, table.point);
    await findWhatIsReplaced(search, table, table.point);
  } catch (error) {
    if (!isPermanent(error)) throw error;
    table.error = new Refusal(error.reason, error.message);
  }
}

/** Rows that were backed up before their table got row access policies come back under those. A snapshot's own go first. */
async function withLaterPolicies(search: Search, table: TableToRestore, point: RestorePoint): Promise<RestorePoint> {
  const { context, warehouse, request } = search;
  if (point.rowPolicies?.length || (isInPlace(table) && table.targetExists)) return point;
  const isNewest = async (): Promise<boolean> =>
    (await catalogOf(context, "backups").backupsOf(table.source)).every(({ instant }) => instant <= point.instant);
  // The newest record of a dropped table has all that is known.
  const isOnRecord = context.vault || avoidsSource(request) || (isInPlace(table) && (await isNewest()));
  const later = isOnRecord
    ? point.laterRowPolicies
    : await lastRowPolicies(context, warehouse.tables, table.source, context.now());
  return later?.length ? { ...point, rowPolicies: later } : point;
}

/** A snapshot that was asked for by name, and that only BigQuery knows of. */
async function uncataloguedSnapshot(
  { warehouse }: Search,
  { source, backup, candidates }: TableToRestore,
): Promise<RestorePoint | undefined> {
  if (!backup?.includes(".") || backup.startsWith("gs://") || candidates.length > 0) return undefined;
  const ref = parseTable(backup);
  const snapshot = await warehouse.tables.findTable(ref);
  if (!snapshot?.snapshotDefinition) return undefined;
  const base = fromTableReference(snapshot.snapshotDefinition.baseTableReference);
  if (formatName(base) !== formatName(source) && !isSafetySnapshotOf(source, ref)) return undefined;
  const record = recordOfSnapshot(source, ref, snapshot);
  return { ...record, imported: { at: record.instant, unknown: ["options"] } };
}

async function bestPoint(search: Search, table: TableToRestore): Promise<RestorePoint | undefined> {
  const { context, request } = search;
  const { asOf, from } = request;
  table.candidates = rank(table.candidates, asOf);
  if (table.backup || context.vault || (from && from !== "time-travel")) return bestBackup(search, table);
  if (asOf !== undefined) {
    const isInReach = from !== undefined || asOf > context.now() - HISTORY_MS;
    return (isInReach ? await fromHistory(search, table, asOf) : undefined) ?? bestBackup(search, table);
  }
  const isDropped = await isSourceDropped(search, table);
  if (from && !isDropped) {
    throw new Refusal("noTime", `${formatName(table.source)} has not been dropped, so time travel needs --as-of.`);
  }
  const backup = await bestBackup(search, table);
  const last = isDropped
    ? await lastStateOf(search, table.source, seenAt(table))
    : await beforeEmptying(search, table, backup);
  if (typeof last === "string") {
    table.passedOver.push(`The table may have had later rows, but ${last}.`);
    return backup;
  }
  if (!last) {
    if (from)
      table.passedOver.push(
        "Time travel does not show the table. Give a time before the drop with --as-of to try anyway.",
      );
    return backup;
  }
  // A backup of the same rows is cheaper, and keeps more of the table.
  const isAsGood = backup && holds(backup, last) && valueChanges(backup).length === 0;
  const point = isAsGood ? backup : await fromHistory(search, table, last.instant);
  table.isLastState = point !== undefined;
  return point ?? backup;
}

/** @returns A text when time travel is denied. That does not show that it has nothing. */
const lastStateOf = ({ warehouse }: Search, table: TableRef, seen?: number): Promise<LastState | string | undefined> =>
  warehouse.lastState(table, seen).catch((error: unknown) => {
    if (!isPermanent(error) || error.reason !== "accessDenied") throw error;
    return `you may not time travel on ${formatName(table)}, which takes roles/bigquery.admin if it had row access policies`;
  });

/** Like a dropped table, one that has been emptied since its backup has its last rows in time travel. */
async function beforeEmptying(
  { warehouse, request }: Search,
  table: TableToRestore,
  backup: RestorePoint | undefined,
): Promise<LastState | undefined> {
  const { existing, isNamed, source } = table;
  const isEmpty = isInPlace(table) && existing?.rows === "0" && !existing.hasStreamingBuffer;
  if (!isEmpty || !isNamed || request.mode !== "overwrite" || request.newest || backup?.rows === "0") return undefined;
  const last = await unlessStatus(403, warehouse.lastFilled(source, existing.modifiedAt));
  return last && !(backup && holds(backup, last)) ? last : undefined;
}

const seenAt = ({ candidates: [newest] }: TableToRestore): number | undefined => newest && timeOf(newest);

async function isSourceDropped({ warehouse }: Search, table: TableToRestore): Promise<boolean> {
  if (isInPlace(table) && table.targetExists) return false;
  if (!(await unlessStatus(403, warehouse.dataset(table.source)))) return false;
  if (isInPlace(table) || !table.isNamed) return table.presence.createdAt === undefined;
  return (
    (await unlessStatus(
      403,
      warehouse.tables.findTable(table.source).then((found) => !found),
    )) ?? false
  );
}

/** The first of the table's backups that can be used. */
async function bestBackup(search: Search, table: TableToRestore): Promise<RestorePoint | undefined> {
  const tried = new Set<string>();
  for (;;) {
    const [best] = table.candidates;
    if (best) {
      tried.add(best.id);
      const point = await confirm(search, table, best);
      if (point) return point;
    } else if (table.isTrimmed) {
      const { candidates } = eligible(
        await catalogOf(search.context, "backups").backupsOf(table.source),
        search.request,
      );
      table.candidates = rank(
        candidates.filter(({ id }) => !tried.has(id)),
        search.request.asOf,
      );
      table.isTrimmed = false;
    } else return undefined;
  }
}

/** Time travel to an instant, or a backup that holds the same rows with their partition times. */
async function fromHistory(search: Search, table: TableToRestore, instant: number): Promise<RestorePoint | undefined> {
  const point = await confirm(search, table, historyCandidate(table.source, instant));
  if (!point || !lacksPartitionTimes(point)) return point;
  const backup = await bestBackup(search, table);
  if (!backup || lacksPartitionTimes(backup)) return point;
  if (holds(backup, { modifiedAt: point.modifiedAt ?? instant, rows: point.rows })) return backup;
  table.rival = { point: backup, cause: "partitionTimes" };
  return point;
}

/** The newest point may hold the very accident that is to be undone. */
async function findRival(search: Search, table: TableToRestore, point: RestorePoint): Promise<void> {
  const { asOf, from, newest } = search.request;
  if (table.rival || table.backup || asOf !== undefined || newest || from === "time-travel") return;
  const fewer = (rows: string | undefined): boolean => BigInt(point.rows ?? 0) < BigInt(rows ?? 0);
  const hasShrunkSince = point.place.method === "time-travel" && fewer(table.candidates[0]?.rows);
  if (!table.lastWholeAt && !hasShrunkSince) return;
  const { context, losses, request } = search;
  const backups = await catalogOf(context, "backups").backupsOf(table.source);
  const liveRows = point.place.method === "time-travel" ? BigInt(point.rows ?? 0) : undefined;
  const wholeAt = lastWholeAt(await losses.of(table.source, backups, { liveRows }), context.now());
  const good = eligible(backups, request).candidates.filter(
    ({ instant, rows }) => instant <= (wholeAt ?? "") && fewer(rows),
  );
  if (Date.parse(point.instant) <= Date.parse(wholeAt ?? "")) return;
  const earlier = await bestBackup(search, { ...table, candidates: rank(good), isTrimmed: false, passedOver: [] });
  if (!earlier) return;
  const last = point.rows === "0" ? await beforeEmptying(search, table, earlier) : undefined;
  const isFuller = last && BigInt(last.rows ?? 0) >= BigInt(earlier.rows ?? 0);
  const fuller = isFuller ? await confirm(search, table, historyCandidate(table.source, last.instant)) : undefined;
  table.rival = { point: fuller && !lacksPartitionTimes(fuller) ? fuller : earlier, cause: "loss" };
}

/** What the restore replaces must be saved first: the target, or the dropped table whose name it takes. */
async function findWhatIsReplaced(search: Search, table: TableToRestore, point: RestorePoint): Promise<void> {
  const { warehouse, context, request } = search;
  const { target, existing } = table;
  if (existing?.type === "TABLE") table.unsavable = await warehouse.whyUnreadable(target);
  if (table.targetExists || !table.dataset.found) return;
  const isSame = isInPlace(table);
  const last = await lastStateOf(search, target, isSame ? seenAt(table) : undefined);
  if (typeof last === "string") table.unsavable = last;
  if (typeof last !== "object" || last.rows === "0") return;
  const isWhole = !request.partitions && !request.lastDays;
  const isKept =
    point.place.method === "time-travel"
      ? isWhole && timeOf(point) >= last.modifiedAt && point.rows === last.rows
      : holds(point, last);
  table.isLastState ||= isSame && isKept;
  if (isSame && isKept) return;
  table.droppedTarget = {
    ...last,
    rowPolicies: await lastRowPolicies(context, warehouse.tables, target, last.instant),
  };
  table.unsavable = await warehouse.whyUnreadable(decorated(target, `@${last.instant}`));
}

/** Reads a candidate in full. One that cannot be used is struck off, with the reason. */
export async function confirm(
  search: Search,
  table: TableToRestore,
  candidate: Candidate,
): Promise<RestorePoint | undefined> {
  if (table.confirmed?.id === candidate.id) return table.confirmed;
  const found = await read(search, table, candidate).catch((error: unknown) => {
    if (!isPermanent(error)) throw error;
    return error.message.replace(/\.$/, "");
  });
  if (typeof found !== "string") {
    if (found.place.method !== "time-travel") table.confirmed = found;
    return found;
  }
  table.candidates = table.candidates.filter((other) => other !== candidate);
  table.passedOver.push(`The ${describePoint(candidate)} cannot be used: ${found}.`);
  return undefined;
}

/** @returns The point, or why it cannot be used. */
async function read(search: Search, table: TableToRestore, candidate: Candidate): Promise<RestorePoint | string> {
  const { context, warehouse, request } = search;
  const { place, lost, source, instant } = candidate;
  const here = (table.dataset.found ?? table.dataset.planned)?.location;
  const elsewhere = ({ location }: Candidate): string | undefined =>
    here && !isSameLocation(here, location)
      ? `it is in ${location}, but the target's dataset is in ${here}`
      : undefined;
  if (place.method === "time-travel") {
    const isInsisted = request.from !== undefined && table.isNamed && Date.parse(instant) > context.now() - HISTORY_MS;
    const point = await historyPoint(search, source, Date.parse(instant), isInsisted);
    if (!point) return "the table did not exist then, or that is beyond its time-travel window";
    search.erasures ??= readErasures(context.cloud, catalogBucket(context));
    const erasure = request.from ? undefined : (await search.erasures).of(source, instant);
    if (erasure) return `${erasure.text}. Only --from time-travel brings that back`;
    return elsewhere(point) ?? (await warehouse.whyUnreadable(decorated(source, `@${Date.parse(instant)}`))) ?? point;
  }
  if (lost) return `it is lost (${lost.cause})`;
  if (place.method === "snapshot" && elsewhere(candidate)) return elsewhere(candidate) as string;
  const stored =
    (await catalogOf(context, "backups").read(candidate)) ??
    (context.vault ? undefined : await catalogOf(context, "safety").read(candidate));
  if (!stored) return "its record is gone or damaged";
  // Only a listing has all the runs that found the table unchanged.
  const { unchangedUntil } = candidate;
  const point = await storedPoint(context, warehouse.tables, { ...stored.value, unchangedUntil });
  const denied =
    typeof point !== "string" && place.method === "snapshot" && (await warehouse.whyUnreadable(place.table));
  return denied
    ? `${denied}. A snapshot's policies cannot be changed: restore as an account that they name, such as the one that took it`
    : point;
}
