import {
  type BackupRecord,
  DAY_MS,
  datasetName,
  formatName,
  groupBy,
  isIngestionPartitioned,
  isPermanent,
  isSameLocation,
  parseTable,
  Refusal,
  type TableRef,
  tableDefinitionSchema,
} from "@bqbm/core";
import { fromTableReference, recordOfSnapshot, TableEdits, type TablesApi } from "@bqbm/gcp";
import { lastMoment } from "@bqbm/table-writer";
import pMap from "p-map";
import { chooseTogether, rank } from "./choose.ts";
import { bigQueryOf, catalogOf, damagedRecordNote, LOOKUPS_AT_ONCE, type RestoreContext } from "./context.ts";
import { findTables, inspectTargets } from "./find-tables.ts";
import { makePlan, type RestorePlan, type TableToRestore } from "./plan.ts";
import { historyCandidate, isInHistory, lastRowPolicies, pointInHistory, storedPoint } from "./probe.ts";
import { checkRequest, type RestoreRequest } from "./request.ts";
import { type Candidate, describePoint, type RestorePoint } from "./restore-point.ts";

/** BigQuery's longest time-travel window. */
const HISTORY_MS = 7 * DAY_MS;
const MAX_DAMAGED_SHOWN = 10;

export interface PlanProgress {
  checked: number;
  total: number;
}

interface Search {
  context: RestoreContext;
  tables: TablesApi;
  request: RestoreRequest;
}

/**
 * Looks up what a restore would do. Changes nothing.
 * @throws InputError for a request that contradicts itself, and Refusal when it covers no table.
 */
export async function planRestore(
  context: RestoreContext,
  request: RestoreRequest,
  onProgress?: (progress: PlanProgress) => void,
): Promise<RestorePlan> {
  checkRequest(request);
  const edits = new TableEdits(bigQueryOf(context));
  const search = { context, tables: edits.tables, request };
  const damaged: string[] = [];
  const all = await findTables(context, edits.tables, request, (uri) => damaged.push(uri));
  if (all.length === 0) {
    const names = request.selections.slice(0, 3).map(({ source }) => formatName(source));
    throw new Refusal(
      "noBackup",
      `The catalog has no backup under ${names.join(", ")}. \`bqbm backups\` lists all that it has, and \`bqbm restore status\` the restores.`,
    );
  }
  await inspectTargets(context, edits, request, all);

  const wanted = all.filter(({ targetExists }) => !(targetExists && request.skipExisting));
  let checked = 0;
  await pMap(
    wanted,
    async (table) => {
      await findPoint(search, table);
      onProgress?.({ checked: ++checked, total: wanted.length });
    },
    { concurrency: LOOKUPS_AT_ONCE },
  );
  const mixedRuns: string[] = [];
  const writable = wanted.filter(
    (table) => !table.backup && (!table.targetExists || (request.mode ?? "create") !== "create"),
  );
  for (const [name, group] of groupBy(writable, ({ source }) => datasetName(source))) {
    if (!(await alignRuns(search, group))) mixedRuns.push(name);
  }
  const plan = makePlan(request, all, mixedRuns, context.now());
  return { ...plan, warnings: [...plan.warnings, ...damaged.slice(0, MAX_DAMAGED_SHOWN).map(damagedRecordNote)] };
}

/** Takes the table's best candidate that is really there. */
async function findPoint(search: Search, table: TableToRestore): Promise<void> {
  const { tables, request } = search;
  try {
    table.point = await uncataloguedSnapshot(tables, table);
    if (table.point) return;
    const history = await historyToTry(search, table);
    table.candidates = rank([...table.candidates, ...history], request.asOf);
    while (!table.point && table.candidates[0]) table.point = await confirm(search, table, table.candidates[0]);
    if (table.isNamed && !table.targetExists && formatName(table.source) === formatName(table.target)) {
      table.isSourceGone =
        request.selections.length === 1 && (await isInHistory(tables, table.source).catch(() => false));
    }
  } catch (error) {
    if (!isPermanent(error)) throw error;
    table.error = new Refusal(error.reason, error.message);
  }
}

/** A snapshot that was asked for by name, and that only BigQuery knows of. */
async function uncataloguedSnapshot(
  tables: TablesApi,
  { source, backup, candidates }: TableToRestore,
): Promise<RestorePoint | undefined> {
  if (!backup?.includes(".") || backup.startsWith("gs://") || candidates.length > 0) return undefined;
  const ref = parseTable(backup);
  const snapshot = await tables.findTable(ref);
  const base: TableRef = fromTableReference(snapshot?.snapshotDefinition?.baseTableReference);
  if (!snapshot || formatName(base) !== formatName(source)) return undefined;
  const record = recordOfSnapshot(source, ref, snapshot);
  return { ...record, imported: { at: record.instant, unknown: ["options"] } };
}

async function historyToTry(
  { context, tables, request: { asOf, from } }: Search,
  table: TableToRestore,
): Promise<Candidate[]> {
  const { source } = table;
  if (from !== "time-travel") {
    return !from && asOf !== undefined && asOf > context.now() - HISTORY_MS ? [historyCandidate(source, asOf)] : [];
  }
  if (asOf === undefined && (await tables.findTable(source))) {
    throw new Refusal("noTime", `${formatName(source)} has not been dropped, so time travel needs --as-of.`);
  }
  const instant = asOf ?? (await lastMoment(tables, source, context.now()))?.instant;
  if (instant === undefined)
    table.passedOver.push(
      "Time travel does not show the table. Give a time before the drop with --as-of to try anyway.",
    );
  return instant === undefined ? [] : [historyCandidate(source, instant)];
}

/** Reads a candidate in full. One that cannot be used is struck off, with the reason. */
async function confirm(search: Search, table: TableToRestore, candidate: Candidate): Promise<RestorePoint | undefined> {
  const found = await read(search, table, candidate).catch((error: unknown) => {
    if (!isPermanent(error)) throw error;
    return error.message.replace(/\.$/, "");
  });
  if (typeof found !== "string") return found;
  table.candidates = table.candidates.filter((other) => other !== candidate);
  // A table that a dataset gained since, and that has no backup, is not a failure.
  const isExpected = candidate.place.method === "time-travel" && !table.isNamed && table.candidates.length === 0;
  if (!isExpected) table.passedOver.push(`The ${describePoint(candidate)} cannot be used: ${found}.`);
  return undefined;
}

/** @returns The point, or why it cannot be used. */
async function read(
  { context, tables, request }: Search,
  table: TableToRestore,
  candidate: Candidate,
): Promise<RestorePoint | string> {
  const { place, lost, source, instant } = candidate;
  const here = table.dataset.found?.location;
  const elsewhere = ({ location }: Candidate): string | undefined =>
    here && !isSameLocation(here, location)
      ? `it is in ${location}, but the target's dataset is in ${here}`
      : undefined;
  if (place.method === "time-travel") {
    const isInsisted = request.from !== undefined && table.isNamed && Date.parse(instant) > context.now() - HISTORY_MS;
    const point =
      (await pointInHistory(tables, source, Date.parse(instant))) ??
      (isInsisted ? await unconfirmedPoint(context, tables, candidate, here) : undefined);
    if (!point)
      return "the table did not exist then, has been replaced since, or that is beyond its time-travel window";
    const hasBackup = !request.from && table.candidates.length > 1;
    if (hasBackup && isIngestionPartitioned(point.definition))
      return "it keeps no _PARTITIONTIME (--from time-travel accepts that)";
    return elsewhere(point) ?? { ...point, rowPolicies: await lastRowPolicies(context, tables, source) };
  }
  if (lost) return `it is lost (${lost.cause})`;
  if (place.method === "snapshot" && elsewhere(candidate)) return elsewhere(candidate) as string;
  const stored =
    (await catalogOf(context, "backups").read(candidate)) ?? (await catalogOf(context, "safety").read(candidate));
  const record: BackupRecord | undefined = stored?.value;
  if (!record) return "its record is gone or damaged";
  return storedPoint(context, tables, record);
}

/** Google documents `@ms` for the copy, not for the look-up. So the copy may try, with the last known definition. */
async function unconfirmedPoint(
  context: RestoreContext,
  tables: TablesApi,
  candidate: Candidate,
  here = "",
): Promise<RestorePoint> {
  const catalog = catalogOf(context, "backups");
  const live = await tables.findTable(candidate.source);
  const newest = live ? undefined : (await catalog.backupsOf(candidate.source)).at(-1);
  const known = live ?? (newest && (await catalog.read(newest))?.value.definition) ?? {};
  const place = { method: "time-travel", isUnconfirmed: true } as const;
  const location = live?.location ?? newest?.location ?? here;
  return { ...candidate, place, location, definition: tableDefinitionSchema.parse(known) };
}

/** Moves a dataset's tables to one run where it can. @returns Whether they are of one run. */
async function alignRuns(search: Search, group: TableToRestore[]): Promise<boolean> {
  const newest = group.map(({ point }) => point);
  for (;;) {
    const usable = group.map(({ point, candidates }) =>
      point ? candidates.slice(0, search.request.newest ? 1 : undefined) : [],
    );
    const { points, isOneRun } = chooseTogether(usable);
    const confirmed = await pMap(
      group,
      (table, index) => {
        const chosen = points[index];
        return chosen && chosen.id !== newest[index]?.id ? confirm(search, table, chosen) : newest[index];
      },
      { concurrency: LOOKUPS_AT_ONCE },
    );
    if (points.some((chosen, index) => chosen && !confirmed[index])) continue;
    for (const [index, table] of group.entries()) table.point = confirmed[index];
    return isOneRun;
  }
}
