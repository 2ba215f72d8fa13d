// What a restore would do, and why, from facts that have been looked up. Pure.
import {
  type DatasetRef,
  formatName,
  groupBy,
  isIngestionPartitioned,
  isoTime,
  isSafetySnapshotOf,
  partitionExpiryNote,
  Refusal,
  SAFETY_SNAPSHOT_DAYS,
  type TableRef,
  targetExists,
  timeText,
  type Write,
  writeNotes,
  writeRefusal,
} from "@bqbm/core";
import { fromTableReference, type TableResource, toTableReference } from "@bqbm/gcp";
import { isPatch } from "../rows/sql/patch.ts";
import type { TableToRestore } from "./facts.ts";
import { chosenPartitions } from "./partitions.ts";
import { isWrite, type PlannedTable, type RestorePlan } from "./planned.ts";
import { datasetGone, needsChoice, noPoint } from "./refusals.ts";
import type { RestoreRequest } from "./request.ts";
import { describePoint, lacksPartitionTimes, type RestorePoint, timeOf } from "./restore-point.ts";
import { type Absence, absenceOf } from "./standing.ts";
import { pointWarnings } from "./warnings.ts";

/** What BigQuery lets one project run in a day. */
const DAILY_JOBS = { copy: 100_000, load: 100_000, snapshot: 50_000 };

export interface Circumstances {
  /** The datasets whose tables could not be taken from one run. */
  mixedRuns: string[];
  now: number;
  /** The host project, for the commands that the plan prints. */
  host: string;
}

export function makePlan(request: RestoreRequest, facts: TableToRestore[], circumstances: Circumstances): RestorePlan {
  const newDatasets = new Map<string, DatasetRef & { location: string }>();
  const tables = facts.map((table) => {
    const { project, dataset } = table.target;
    const name = formatName({ project, dataset });
    const planned = planTable(request, table, newDatasets.get(name)?.location, circumstances);
    if (isWrite(planned) && planned.destination && !table.dataset.found) {
      newDatasets.set(name, { project, dataset, location: planned.destination.location });
    }
    return planned;
  });
  const present = tables.filter((table, index) => isWrite(table) || facts[index]?.targetExists);
  const targets = new Map(present.map(({ source, target }) => [formatName(source), target]));
  const mixed = circumstances.mixedRuns.map(
    (name) => `The tables of ${name} do not come from one run, so they may not agree with each other. See their times.`,
  );
  return {
    asOf: request.asOf === undefined ? undefined : isoTime(request.asOf),
    newDatasets: [...newDatasets.values()],
    jobProject: request.jobProject,
    dropRowPolicies: request.dropRowPolicies,
    reason: request.reason,
    warnings: [...mixed, ...quotaWarnings(tables.filter(isWrite), request.jobProject)],
    definitions: [],
    tables: tables.map((table) => (table.point ? { ...table, point: withKeysTo(targets, table.point) } : table)),
  };
}

/** A foreign key follows the table that it refers to, where that is part of the restore. */
function withKeysTo(targets: Map<string, TableRef>, point: RestorePoint): RestorePoint {
  const constraints: TableResource["tableConstraints"] = point.definition.tableConstraints;
  if (!constraints?.foreignKeys) return point;
  const foreignKeys = constraints.foreignKeys.map((key) => {
    const target = targets.get(formatName(fromTableReference(key.referencedTable)));
    return target ? { ...key, referencedTable: toTableReference(target) } : key;
  });
  return { ...point, definition: { ...point.definition, tableConstraints: { ...constraints, foreignKeys } } };
}

/** Counts the fewest jobs that the tables can take. */
function quotaWarnings(tables: PlannedTable[], jobProject: string | undefined): string[] {
  return [...groupBy(tables, ({ target }) => jobProject ?? target.project)].flatMap(([project, group]) => {
    const needed = { copy: 0, load: 0, snapshot: 0 };
    for (const { action, point, partitions, droppedTarget } of group) {
      const saves = Number(action !== "create" || droppedTarget !== undefined);
      const isExport = point?.place.method === "export";
      needed.snapshot += saves;
      needed.copy += saves + Number(!isExport) + (partitions?.length ?? Number(action !== "create"));
      if (isExport) needed.load += (isIngestionPartitioned(point.definition) && point.partitions?.length) || 1;
    }
    return (["copy", "load", "snapshot"] as const)
      .filter((kind) => needed[kind] > DAILY_JOBS[kind])
      .map(
        (kind) =>
          `It takes at least ${needed[kind]} ${kind} jobs in ${project}, which may run ${DAILY_JOBS[kind]} a day. ` +
          "Restore it in parts, each with its own --job-project, or resume it tomorrow.",
      );
  });
}

/** Why a table that a dataset, a project or a pattern took in is not part of the restore. */
export function leftOut(
  { asOf, includeDropped }: RestoreRequest,
  { isNamed, presence, dataset, erasure }: TableToRestore,
): Absence | undefined {
  if (!isNamed && erasure) return { reason: "erased", why: `It was ${erasure}.` };
  if (!isNamed && dataset.planned?.action === "skip") return { reason: "dropped", why: dataset.planned.why ?? "" };
  const absence = isNamed ? undefined : absenceOf(presence, asOf);
  return absence?.reason === "dropped" && includeDropped ? undefined : absence;
}

/** True when the target is there and may not be written to, so that its backups do not matter. */
export const isDecidedByTarget = ({ mode = "create" }: RestoreRequest, { targetExists }: TableToRestore): boolean =>
  targetExists && mode === "create";

function planTable(
  request: RestoreRequest,
  facts: TableToRestore,
  newLocation: string | undefined,
  { now, host }: Circumstances,
): PlannedTable {
  const { source, target, point, existing, rival, droppedTarget } = facts;
  const ageMs = point && Math.max((request.asOf ?? now) - timeOf(point, request.asOf), 0);
  const base = { source, target, point, ageMs, targetRows: existing?.rows, warnings: [] };
  const absence = leftOut(request, facts);
  if (absence) return { ...base, action: "skip", ...absence };
  try {
    if (isDecidedByTarget(request, facts))
      return { ...base, action: "skip", reason: "targetExists", why: alreadyThere(request, facts) };
    if (facts.error) throw facts.error;
    const { found, wasKnown, planned } = facts.dataset;
    if (planned?.action === "refuse") throw new Refusal(planned.reason ?? "", planned.why ?? "");
    if (!found && !planned && wasKnown && !request.createDataset) throw datasetGone(target, request);
    if (!point) throw noPoint(request, facts);
    if (rival) throw needsChoice(request, facts, point, rival, host);
    if (facts.unsavable) {
      const what = existing ? "The target" : "The dropped table of this name may have other rows, and";
      throw new Refusal(
        "accessDenied",
        `${what} cannot be saved first: ${facts.unsavable}. Get that access, or choose another name with --to.`,
      );
    }
    const destination = found ?? {
      location: planned?.location ?? newLocation ?? point.location,
      expiresPartitions: Boolean(planned?.definition?.defaultPartitionExpirationMs),
    };
    const why = reasonFor(request, facts, point);
    return {
      ...base,
      destination,
      droppedTarget,
      why,
      ...planWrite(
        request,
        {
          ...facts,
          dataset: {
            ...facts.dataset,
            found: { expiresTables: Boolean(planned?.definition?.defaultTableExpirationMs), ...destination },
          },
        },
        point,
        now,
      ),
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { ...base, action: "refuse", reason: error.reason, why: error.message };
  }
}

/** @throws Refusal when the table that is there may not be the one that was asked for. */
function alreadyThere({ skipExisting, asOf }: RestoreRequest, facts: TableToRestore): string {
  const { source, target, isNamed, lastWholeAt } = facts;
  if (skipExisting) return "It is already there.";
  if (isNamed && asOf === undefined && !facts.backup && formatName(source) === formatName(target)) {
    const advice =
      'Add --overwrite and a time before the damage, such as --as-of "2 hours ago". Without a time an empty table ' +
      "gets its last rows back, and any other the newest backup, which lacks the rows written since. " +
      "To look first, use --to NAME in place of --overwrite.";
    throw new Refusal("targetExists", `${formatName(target)} exists. ${advice}`);
  }
  if (isNamed) throw targetExists(target);
  if (lastWholeAt && formatName(source) === formatName(target)) {
    const advice = "Restore it by its own name with --overwrite, or close the loss with `bqbm accept`.";
    throw new Refusal("targetExists", `It is there, but has lost rows since ${timeText(lastWholeAt)}. ${advice}`);
  }
  if (asOf === undefined && formatName(source) === formatName(target)) return "It is already there.";
  const advice = "Add --skip-existing to restore only what is missing, or --overwrite to replace every table.";
  throw new Refusal("targetExists", `The target exists. ${advice}`);
}

/** @throws Refusal */
function planWrite(
  request: RestoreRequest,
  facts: TableToRestore,
  point: RestorePoint,
  now: number,
): Pick<PlannedTable, "action" | "partitions" | "warnings"> {
  const { target, existing } = facts;
  const { definition } = point;
  if (facts.targetExists && !existing) throw targetExists(target);
  if (isPatch(definition) && formatName(target) === formatName(point.source)) {
    throw new Refusal(
      "onlySomeRows",
      "It holds only the rows that a restore with --where changed. Use `bqbm restore undo`, or look at them with --to.",
    );
  }
  const partitions = chosenPartitions(definition, request, now);
  if (partitions && lacksPartitionTimes(point)) {
    throw new Refusal(
      "noPartitionTimes",
      `The ${describePoint(point)} does not say which rows were in which partition. ${point.isFlat ? "Take another backup" : "Use --from snapshot"}, or restore the whole table.`,
    );
  }
  const mode = existing ? (request.mode ?? "create") : "create";
  const rowPolicies = request.dropRowPolicies ? [] : (point.rowPolicies ?? []);
  const write: Write = {
    target,
    mode,
    definition,
    rowPolicies,
    partitions: mode === "overwrite" ? partitions : undefined,
  };
  const refusal = existing && writeRefusal(write, existing);
  if (refusal) throw refusal;

  const warnings = [...pointWarnings(request, facts, point), ...(existing ? writeNotes(write, existing, now) : [])];
  if (request.lastDays && !partitions) {
    warnings.push("It is not partitioned by time, so --last-days does not apply: the whole table is restored.");
  }
  const isUndo = point.place.method === "snapshot" && isSafetySnapshotOf(target, point.place.table);
  if (partitions && mode === "overwrite" && !isUndo) {
    warnings.push("A chosen partition that has no rows in this point is not emptied, but left as it is.");
  }
  if (mode === "append") {
    warnings.push(
      `Rows that the target still has will be in it twice. It is first saved in a snapshot, for ${SAFETY_SNAPSHOT_DAYS} days.`,
    );
  }
  const expiry = definition.timePartitioning?.expirationMs;
  if (
    expiry &&
    !existing?.definition.timePartitioning?.expirationMs &&
    !(existing && (partitions || mode === "append"))
  ) {
    warnings.push(partitionExpiryNote(target, expiry));
  }
  const { expiresTables, expiresPartitions } = facts.dataset.found ?? {};
  if (!existing && (expiresTables || (expiresPartitions && definition.timePartitioning))) {
    warnings.push("The dataset's default expiry is not applied to the restored table.");
  }
  if (mode !== "create" && expiresPartitions && existing?.definition.timePartitioning) {
    warnings.push(
      "The dataset's default partition expiry also applies to the safety snapshot, so do not put off an undo.",
    );
  }
  return { action: mode, partitions, warnings };
}

function reasonFor(
  { asOf }: RestoreRequest,
  { source, target, backup, existing, isLastState, candidates: [best] }: TableToRestore,
  point: RestorePoint,
): string {
  const isHistory = point.place.method === "time-travel";
  const isInPlace = formatName(source) === formatName(target);
  if (backup) return "It is the backup that was asked for.";
  if (best && !isHistory && best.id !== point.id)
    return "It is of the newest run that has all of the dataset's tables.";
  if (asOf !== undefined) return `It is the closest usable point at or before ${timeText(asOf)}.`;
  if (isHistory)
    return `It is the table's last moment${existing?.rows === "0" && isInPlace ? " before it was emptied" : ""}.`;
  return `It is the newest usable backup${isLastState ? ", and the table had not changed since" : ""}.`;
}
