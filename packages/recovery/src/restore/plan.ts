// What a restore would do, and why, from facts that have been looked up. Pure.
import {
  type DatasetRef,
  datasetRefSchema,
  type ExistingTable,
  formatName,
  isoTime,
  partitionExpiryNote,
  quoteIdentifier,
  Refusal,
  SAFETY_SNAPSHOT_DAYS,
  type TableRef,
  tableRefSchema,
  targetExists,
  type Write,
  writeNotes,
  writeRefusal,
} from "@bqbm/core";
import { z } from "zod";
import { chosenPartitions } from "./partitions.ts";
import type { RestoreRequest } from "./request.ts";
import {
  type Candidate,
  describePoint,
  lacksPartitionTimes,
  type RestorePoint,
  restorePointSchema,
  timeOf,
} from "./restore-point.ts";
import { type Alternatives, pointWarnings } from "./warnings.ts";

/** The dataset that a table is restored into. */
const destinationSchema = z.object({ location: z.string(), expiresPartitions: z.boolean() });
export type Destination = z.infer<typeof destinationSchema>;

export const plannedTableSchema = z.object({
  source: tableRefSchema,
  target: tableRefSchema,
  action: z.enum(["create", "overwrite", "append", "skip", "refuse"]),
  /** A short code for why it is skipped or refused. */
  reason: z.string().optional(),
  /** Why this point was chosen, or why the table is skipped or refused. */
  why: z.string(),
  point: restorePointSchema.optional(),
  /** How long before `asOf`, or now, the point is. */
  ageMs: z.number().optional(),
  partitions: z.array(z.string()).optional(),
  /** The rows that the target has now. */
  targetRows: z.string().optional(),
  destination: destinationSchema.optional(),
  warnings: z.array(z.string()),
});
export type PlannedTable = z.infer<typeof plannedTableSchema>;

export const planHeadSchema = z.object({
  asOf: z.string().optional(),
  newDatasets: z.array(datasetRefSchema.extend({ location: z.string() })),
  jobProject: z.string().optional(),
  dropRowPolicies: z.boolean().optional(),
  warnings: z.array(z.string()),
});
export type RestorePlan = z.infer<typeof planHeadSchema> & { tables: PlannedTable[] };

export interface DatasetFacts {
  /** Absent when the dataset is. */
  found?: Destination & { expiresTables: boolean };
  /** True when a dataset of this name has been backed up, or is a source of this restore. */
  wasKnown: boolean;
}

export interface TableToRestore extends Alternatives {
  source: TableRef;
  target: TableRef;
  /** False when the table was reached through its dataset or project. */
  isNamed: boolean;
  point?: RestorePoint;
  /** The oldest of its backups that are too new. */
  tooNew?: Candidate;
  dataset: DatasetFacts;
  targetExists: boolean;
  /** Looked up only where it may be written to. */
  existing?: ExistingTable;
  /** Set when it could not be looked up. */
  error?: Refusal;
}

export const isWrite = ({ action }: Pick<PlannedTable, "action">): boolean => action !== "skip" && action !== "refuse";

/** @param mixedRuns The datasets whose tables could not be taken from one run. */
export function makePlan(
  request: RestoreRequest,
  facts: TableToRestore[],
  mixedRuns: string[],
  now: number,
): RestorePlan {
  const newDatasets = new Map<string, DatasetRef & { location: string }>();
  const tables = facts.map((table) => {
    const { project, dataset } = table.target;
    const name = formatName({ project, dataset });
    const planned = planTable(request, table, newDatasets.get(name)?.location, now);
    if (isWrite(planned) && planned.destination && !table.dataset.found) {
      newDatasets.set(name, { project, dataset, location: planned.destination.location });
    }
    return planned;
  });
  return {
    asOf: request.asOf === undefined ? undefined : isoTime(request.asOf),
    newDatasets: [...newDatasets.values()],
    jobProject: request.jobProject,
    dropRowPolicies: request.dropRowPolicies,
    warnings: mixedRuns.map(
      (name) =>
        `The tables of ${name} do not come from one run, so they may not agree with each other. See their times.`,
    ),
    tables,
  };
}

function planTable(
  request: RestoreRequest,
  facts: TableToRestore,
  newLocation: string | undefined,
  now: number,
): PlannedTable {
  const { source, target, point, existing } = facts;
  const ageMs = point && Math.max((request.asOf ?? now) - timeOf(point, request.asOf), 0);
  const base = { source, target, point, ageMs, targetRows: existing?.rows, warnings: [] };
  if (facts.targetExists && request.skipExisting) {
    return { ...base, action: "skip", reason: "targetExists", why: "The target exists." };
  }
  if (!point && !facts.error && !facts.isNamed && facts.passedOver.length === 0) {
    const why = `It has no ${request.from ?? "backup"}${facts.tooNew ? " that old" : ""}.`;
    return { ...base, action: "skip", reason: "noBackup", why };
  }
  try {
    if (facts.error) throw facts.error;
    if (!facts.dataset.found && facts.dataset.wasKnown && !request.createDataset) throw datasetGone(target);
    if (!point) throw noPoint(request, facts);
    const destination = facts.dataset.found ?? { location: newLocation ?? point.location, expiresPartitions: false };
    return { ...base, destination, why: reasonFor(request, facts, point), ...planWrite(request, facts, point, now) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { ...base, action: "refuse", reason: error.reason, why: error.message };
  }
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
  if (facts.targetExists && !facts.isNamed && (request.mode ?? "create") === "create") {
    const advice = "Add --skip-existing to restore only what is missing, or --overwrite to replace every table.";
    throw new Refusal("targetExists", `The target exists. ${advice}`);
  }
  if (facts.targetExists && !existing) throw targetExists(target);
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
  if (partitions && mode === "overwrite") {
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
  { backup, candidates: [best] }: TableToRestore,
  point: RestorePoint,
): string {
  if (backup) return "It is the backup that was asked for.";
  if (best?.id !== point.id) return "It is of the newest run that has all of the dataset's tables.";
  if (asOf !== undefined) return `It is the closest usable point at or before ${isoTime(asOf)}.`;
  return point.place.method === "time-travel" ? "It is the table's last moment." : "It is the newest usable backup.";
}

function datasetGone({ project, dataset }: DatasetRef): Refusal {
  const name = formatName({ project, dataset });
  return new Refusal(
    "datasetGone",
    `Dataset ${name} is gone. If it was deleted in the last 7 days, undelete it first, which brings back its tables, ` +
      `views and grants as they last were: UNDROP SCHEMA ${quoteIdentifier(name)}; ` +
      "Creating it anew gives that up: add --create-dataset to do so, or restore to another name with --to.",
  );
}

function noPoint({ asOf, from }: RestoreRequest, { source, backup, passedOver, tooNew }: TableToRestore): Refusal {
  const name = formatName(source);
  const list = `\`bqbm backups\` lists the backups of ${name}.`;
  const unusable = passedOver.slice(0, 3);
  if (tooNew && asOf !== undefined) {
    const next = `The oldest backup after it is ${describePoint(tooNew)}.`;
    return new Refusal("noBackup", [`There is nothing at or before ${isoTime(asOf)}.`, ...unusable, next].join(" "));
  }
  if (unusable.length > 0) return new Refusal("noBackup", `Nothing usable is left. ${unusable.join(" ")}`);
  if (backup) return new Refusal("noBackup", `${backup} is not a backup of this table. ${list}`);
  const advice = "Check the name, with its capitals. For a table dropped in the last days, try --from time-travel.";
  return new Refusal("noBackup", `${name} has no ${from ?? "backup"} in the catalog. ${advice}`);
}
