// The plan of a restore of some rows. It is stored, run, reported and undone as any other.
import {
  formatName,
  InputError,
  inPartitions,
  isOneTable,
  isoTime,
  Refusal,
  type TableRef,
  writeRefusal,
} from "@bqbm/core";
import { ownPolicies, type TableWork } from "@bqbm/table-writer";
import type { RestoreContext } from "../restore/context.ts";
import { isWrite, type PlannedTable, type RestorePlan } from "../restore/planned.ts";
import { planRestore } from "../restore/prepare.ts";
import type { RestoreRequest } from "../restore/request.ts";
import { describePoint, type RestorePoint, timeOf } from "../restore/restore-point.ts";
import { contentWarnings } from "../restore/warnings.ts";
import { columnChanges, keyColumnsOf, sharedColumns } from "./columns.ts";
import { explained, Meter, MIN_BILLED_BYTES, maxBytesOf } from "./meter.ts";
import { oneExpression } from "./sql/expression.ts";
import { countQuery, locateQuery, type Matching, patchQuery, writableColumns } from "./sql/patch.ts";
import { fromVersion, type Version } from "./sql/version.ts";
import {
  choosePoint,
  findSubject,
  type LiveVersion,
  openPoint,
  requirePartitionTimes,
  withScratch,
} from "./versions.ts";

export interface RowRestoreRequest extends RestoreRequest {
  /** Picks rows of the backup. */
  where: string;
  key?: string[];
  maxGib?: number;
}

export interface RowPlanOptions {
  signal?: AbortSignal;
  /** Is told what a query will be billed for at most, before it runs. */
  onRead?(purpose: string, bytes: number): void;
}

type Read = (purpose: string, sql: string, ...versions: Version[]) => Promise<(string | null)[][]>;

/** The keys that `locateQuery` or `touchedQuery` gave, as a condition. */
export const conditionFrom = ({ definition }: Version, keys: (string | null)[][]): string =>
  inPartitions(
    definition,
    keys.map(([key]) => (key ? BigInt(key) : null)),
  );

/** Counts what would change, which takes queries. Changes nothing. @throws Refusal */
export async function planRowRestore(
  context: RestoreContext,
  request: RowRestoreRequest,
  { signal, onRead }: RowPlanOptions = {},
): Promise<RestorePlan> {
  const where = oneExpression(request.where, "--where");
  const source = onlyTable(request);
  const { backup, to } = request.selections[0] ?? {};
  const { point, rival, passedOver } = await choosePoint(context, source, { ...request, backup });
  if (rival?.cause === "loss") {
    throw new InputError(
      `The ${describePoint(point)} has lost rows, so it may hold the accident. ` +
        `Add --backup ${rival.point.id} for the last backup before that, or --newest.`,
    );
  }
  requirePartitionTimes(point, where);
  const whole = to === undefined ? undefined : await planRestore(context, pinnedTo(point, request));
  const [planned] = whole?.tables ?? [];
  const isCopy = whole && planned;
  if (isCopy && formatName(planned.target) === formatName(source))
    throw new InputError("--to names the table itself. Give a new name, or drop --to to change its rows in place.");
  if (isCopy && !isWrite(planned)) return whole;

  // A new dataset is not there yet to hold scratch tables.
  const home = isCopy && whole.newDatasets.length === 0 ? planned : undefined;
  const subject = home?.destination
    ? { table: home.target, destination: home.destination, jobProject: request.jobProject }
    : await findSubject(context, source, request.jobProject);
  return withScratch(context, subject, signal, async (work) => {
    const maxBytes = maxBytesOf(request.maxGib);
    const meter = new Meter(work, maxBytes);
    const read: Read = async (purpose, sql, ...versions) => {
      const { bytes } = await meter.estimate(sql, ...versions);
      meter.require(bytes);
      onRead?.(purpose, bytes);
      return meter.rows(sql);
    };
    const target = isCopy ? undefined : await writableTarget(work, request, point, subject.live);
    const version = await openPoint(context, work, point, subject.live?.existing);
    const picking = meter.estimate(`SELECT * ${fromVersion(version, where)}`, version);
    const { bytes } = await explained(picking, "--where", { ...version, table: source });
    const common = { where: request.where, maxBytes };

    if (!target) {
      const [[count] = []] = await read("Counting the rows", `SELECT COUNT(*) ${fromVersion(version, where)}`, version);
      meter.require(bytes);
      const matched = Number(count);
      const rowChange = { ...common, key: [], bytes, matched, added: matched, changed: 0, removed: 0 };
      return { ...(whole as RestorePlan), tables: [unlessIdle({ ...(planned as PlannedTable), rowChange })] };
    }
    const key = keyColumnsOf(
      request.key,
      point.definition.schema.fields.length > 0 ? point.definition : version.definition,
      {
        ...target.definition,
        schema: { fields: writableColumns(target.definition) },
      },
    );
    const counts = await countChanges(meter, read, { backup: version, target, where, key });
    const table: PlannedTable = {
      source,
      target: source,
      action: "merge",
      why: `The rows come from the ${describePoint(point)}.`,
      point,
      ageMs: Math.max((request.asOf ?? context.now()) - timeOf(point, request.asOf), 0),
      targetRows: target.existing.rows,
      destination: subject.destination,
      rowChange: { ...common, key, ...counts, removed: 0 },
      warnings: [...passedOver.slice(0, 3), ...contentWarnings(point), ...mergeWarnings(version, target, key)],
    };
    const { jobProject, dropRowPolicies, reason } = request;
    const asOf = request.asOf === undefined ? undefined : isoTime(request.asOf);
    const tables = [unlessIdle(table)];
    return { asOf, newDatasets: [], jobProject, dropRowPolicies, reason, warnings: [], tables, definitions: [] };
  });
}

function onlyTable({ selections, mode = "create", partitions, lastDays, skipExisting }: RowRestoreRequest): TableRef {
  const [first, ...others] = selections;
  if (!first || others.length > 0 || !isOneTable(first.source)) throw new InputError("--where takes one table.");
  if (mode !== "create" || skipExisting) {
    throw new InputError(
      "--where changes only the rows that it picks. Drop --overwrite, --append and --skip-existing.",
    );
  }
  if (partitions ?? lastDays)
    throw new InputError("Drop --partitions and --last-days, and name the partitions in --where.");
  return first.source;
}

function pinnedTo({ place, id, instant }: RestorePoint, request: RestoreRequest): RestoreRequest {
  if (place.method === "time-travel") return { ...request, from: "time-travel", asOf: Date.parse(instant) };
  const selections = request.selections.map((selection) => ({ ...selection, backup: selection.backup ?? id }));
  return { ...request, selections, from: undefined, asOf: undefined };
}

/** @throws Refusal when the table is gone, or the rows would be less guarded in it than they were. */
async function writableTarget(
  work: TableWork,
  { dropRowPolicies }: RestoreRequest,
  point: RestorePoint,
  live: LiveVersion | undefined,
): Promise<LiveVersion> {
  const { source: target, place } = point;
  if (!live) {
    const advice = "Restore all of it, without --where, or write the rows to a new table with --to.";
    throw new Refusal("tableGone", `${formatName(target)} is gone. ${advice}`);
  }
  const carried = place.method === "snapshot" ? ownPolicies(await work.tables.rowPolicies(place.table)) : [];
  const rowPolicies = dropRowPolicies ? [] : [...carried, ...(point.rowPolicies ?? [])];
  const fields = sharedColumns(live.definition.schema.fields, point.definition.schema.fields, "later");
  const write = {
    target,
    mode: "append",
    definition: { ...live.definition, schema: { fields } },
    rowPolicies,
  } as const;
  const refusal = writeRefusal(write, { ...live.existing, hasStreamingBuffer: false });
  if (refusal) throw refusal;
  return live;
}

async function countChanges(
  meter: Meter,
  read: Read,
  matching: Matching & { target: LiveVersion },
): Promise<Record<"matched" | "added" | "changed" | "bytes", number>> {
  const { backup, target, key } = matching;
  if (sharedColumns(backup.definition.schema.fields, target.definition.schema.fields, "later").length === 0) {
    throw new Refusal(
      "noSharedColumns",
      "The backup has none of the table's columns. Write its rows to a new table with --to.",
    );
  }
  const locate = locateQuery(matching);
  const partitions =
    locate && conditionFrom(target, await read("Finding the rows' partitions", locate, backup, target));
  const locating = meter.billedBytes;
  const [counts = []] = await read("Counting the rows", countQuery(matching, partitions), backup, target);
  const [matched = 0, added = 0, changed = 0, inBackup = 0, inTarget = 0] = counts.map(Number);
  if (key.length > 0 && inBackup + inTarget > 0) {
    throw new Refusal(
      "duplicateKeys",
      `${key.join(", ")} does not tell these rows apart: ${inBackup} of their keys are in the backup more than once, and ${inTarget} in the table. ` +
        "Give a --key that is unique, or write the rows to a new table with --to." +
        (inBackup === 0
          ? " If a restore without --key added the copies, undo that first: `bqbm restore status` gives its id."
          : ""),
    );
  }
  if (added + changed === 0) return { matched, added, changed, bytes: 0 };
  const [staging, scan] = await Promise.all([
    meter.estimate(patchQuery(matching, partitions), backup, target),
    meter.estimate(`SELECT * ${fromVersion(target, partitions)}`, target),
  ]);
  // A MERGE is billed for what it reads, and again for the partitions that it changes. Three queries read the patch.
  const patch = Math.max(
    MIN_BILLED_BYTES,
    Math.ceil((staging.bytes * (added + 2 * changed)) / Math.max(matched, Number(target.existing.rows ?? 0))),
  );
  // One more looks whether someone else has added the same rows.
  const checking = added > 0 ? Math.max(locating, scan.bytes) + patch : 0;
  const bytes = locating + staging.bytes + 2 * scan.bytes + 3 * patch + checking;
  meter.require(bytes);
  return { matched, added, changed, bytes };
}

function unlessIdle(table: PlannedTable): PlannedTable {
  const { matched = 0, added = 0, changed = 0 } = table.rowChange ?? {};
  if (added + changed > 0) return table;
  const point = describePoint(table.point as RestorePoint);
  if (matched === 0)
    return {
      ...table,
      action: "refuse",
      reason: "noRows",
      why: `No row of the ${point} matches --where, which picks rows by the values that they had then.`,
    };
  const why = `The table has every matching row as the ${point} has it. If they are damaged in both, \`bqbm bisect\` finds an earlier point.`;
  return { ...table, action: "skip", reason: "unchanged", why, warnings: [] };
}

function mergeWarnings(backup: Version, target: Version, key: string[]): string[] {
  const [before, after] = [backup.definition.schema.fields, target.definition.schema.fields];
  const columns = columnChanges(before, after).map(({ column, change, before: was, after: is, isCast }) => {
    if (change === "added")
      return `Column ${column} is not in the backup. It keeps its values, and is NULL in rows that are added.`;
    if (change === "removed") return `Column ${column} is no longer in the table, and does not come back.`;
    return `Column ${column} was ${was} and is now ${is}. ${isCast ? "The backup's values are cast." : "It keeps its values."}`;
  });
  return [
    ...columns,
    key.length === 0 &&
      "Without --key or a primary key, a row that has changed counts as missing: it is added, and the changed row stays.",
    target.definition.timePartitioning?.expirationMs &&
      "Rows that are older than the table's partition expiry are deleted again at once.",
  ].flatMap((warning) => warning || []);
}
