import {
  type DatasetRef,
  datasetName,
  EXPORT_OBJECT,
  formatListEntry,
  formatName,
  groupBy,
  InputError,
  isInScope,
  isoTime,
  isTableId,
  type Loss,
  type MethodState,
  type NameScope,
  pathSegment,
  Refusal,
  shellWord,
  snapshotAt,
  type TableRef,
  timeText,
} from "@bqbm/core";
import { checkReason, ListedTableFiles, type RepositoryContext } from "@bqbm/repository";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import { configuredPlaces } from "../import/discover.ts";
import { datasetsToExamine } from "../losses/finder.ts";
import { catalogOf } from "../restore/context.ts";
import { type DoomedVersion, doomedVersions, lossesClosedBy } from "./definitions.ts";
import { readErasures } from "./erasures.ts";
import { findLingering, type Lingering } from "./lingering.ts";
import { findScratch } from "./scratch.ts";
import { type DoomedCopy, findStrays, placeOfCopy, type StoredCopy } from "./strays.ts";

export interface EraseRequest {
  scope: NameScope;
  reason: string;
  /** Only backups of earlier moments. */
  before?: number;
}

export interface ErasedTable {
  table: TableRef;
  copies: DoomedCopy[];
}

export interface ErasePlan {
  scope: NameScope;
  reason: string;
  at: string;
  /** The request's, or else the time of the plan. */
  before: string;
  /** Also those of which only the state still names a backup. */
  tables: ErasedTable[];
  definitions: DoomedVersion[];
  /** The tables, views and routines whose open loss is left with no good backup, and so is closed. */
  losses: TableRef[];
  lingering: Lingering[];
  warnings: string[];
}

export function checkEraseReason(reason: string): void {
  if (reason.trim() === "") throw new InputError("The reason is empty. Say why, such as the request's number.");
  checkReason(reason);
}

/** Whether a table's state names a backup that an erasure takes. The original tool's has only the time of its run. */
export const namesBackupBefore = ({ backup, lastBackupAt }: MethodState, before: string): boolean =>
  lastBackupAt !== undefined && (backup?.instant ?? lastBackupAt) < before;

export const losesLastGood = ({ status, goodAt, lastGood }: Loss, before: string): boolean =>
  status === "open" && (lastGood.length > 0 ? lastGood.every(({ instant }) => instant < before) : goodAt < before);

/**
 * Finds what there is of a scope's tables, in the catalog and in every destination. It changes nothing.
 * @throws Refusal while any of it is on hold, or a record cannot be read.
 */
export async function planErase(context: RepositoryContext, request: EraseRequest): Promise<ErasePlan> {
  const { scope, reason } = request;
  const { repository, settings, now } = context;
  checkEraseReason(reason);
  const [at, before] = [isoTime(now()), isoTime(request.before ?? now() + 1)];
  const datasets = await datasetsToExamine(context, scope);
  const [recorded, states] = await Promise.all([recordedCopies(context, scope), statesIn(context, scope, datasets)]);

  // A destination may have been withdrawn since it was written to.
  const named = [
    ...recorded.flatMap(destinationOf),
    ...states.flatMap(({ methods }) => methods.flatMap(destinationIn)),
  ];
  const configured = configuredPlaces(settings);
  const isSearched = (place: string): boolean =>
    configured.some((outer) => `${place}.`.startsWith(outer.startsWith("gs://") ? outer : `${outer}.`));
  const places = [...configured, ...new Set(named.filter((place) => !isSearched(place)))];
  const strays = await findStrays(context, scope, places, new Set(recorded.map(placeOfCopy)));
  const stored = [...recorded, ...strays.copies];
  const scratch = await findScratch(context, {
    scope,
    tables: [...strays.living, ...states.map(({ table }) => table), ...stored.map(({ source }) => source)],
    beside: strays.scratch,
    projects: [
      ...[settings.project, scope.project, ...settings.operationProjects],
      ...stored.flatMap((copy) => (copy.kind === "snapshot" ? copy.snapshot.project : [])),
    ],
  });
  const copies: DoomedCopy[] = [...stored, ...scratch.copies].filter(({ instant }) => instant < before);
  refuseHolds(copies, scope);

  // A path has a long name cut, so the cut name is what a table's copies have in common.
  const keyOf = ({ project, dataset, table }: TableRef): string =>
    [project, dataset, table].map((part) => pathSegment(part)).join("/");
  const tables = new Map<string, ErasedTable>();
  for (const { table, methods } of states)
    if (methods.some((state) => namesBackupBefore(state, before))) tables.set(keyOf(table), { table, copies: [] });
  for (const [key, own] of groupBy(copies, ({ source }) => keyOf(source)))
    tables.set(key, { table: own[0].source, copies: own });

  const readLosses = repository.catalog.losses.fromNow();
  const closing = async (dataset: DatasetRef): Promise<ErasePlan["losses"]> =>
    (await readLosses(dataset)).losses
      .filter((loss) => isInScope(scope, { ...dataset, table: loss.table }) && losesLastGood(loss, before))
      .map((loss) => ({ ...dataset, table: loss.table }));
  const definitions = await doomedVersions([repository.definitions, ...strays.stores], scope, before);
  const losses = [
    ...(await pMap(datasets, closing, { concurrency: CALLS_AT_ONCE })).flat(),
    ...(await lossesClosedBy(context, definitions)),
  ];
  const plan = { scope, reason, at, before, tables: [...tables.values()], definitions, losses };
  const { unreadable: warnings } = await readErasures(context.cloud, repository.catalog.bucket);
  return { ...plan, warnings, lingering: await findLingering(context, { ...plan, copies, scratch }) };
}

function refuseUnreadable(message: string): never {
  throw new Refusal(
    "damagedRecord",
    `Nothing was erased, since a record that cannot be read may be on hold. ${message}`,
  );
}

function refuseHolds(copies: StoredCopy[], scope: NameScope): void {
  const [first, ...others] = copies.filter(({ isHeld }) => isHeld);
  if (!first) return;
  throw new Refusal(
    "onHold",
    `Nothing was erased: the backup of ${formatName(first.source)} as of ${timeText(first.instant)} is on hold` +
      `${others.length > 0 ? `, as are ${others.length} more` : ""}. If the hold may end, run ` +
      `${"record" in first ? "" : "`bqbm catalog import` and then "}\`bqbm release ${shellWord(formatListEntry(scope))}\`.`,
  );
}

async function recordedCopies(context: RepositoryContext, scope: NameScope): Promise<DoomedCopy[]> {
  const copies: DoomedCopy[] = [];
  for (const [catalog, kind] of [
    [context.repository.catalog, "snapshot"],
    [catalogOf(context, "safety"), "safetySnapshot"],
  ] as const) {
    for await (const backup of catalog.list(scope, ({ message }) => refuseUnreadable(message))) {
      const { source, instant, place, hold } = backup;
      const common = { source, instant, isHeld: hold !== undefined, record: { catalog, backup } };
      copies.push(
        place.method === "export"
          ? { ...common, kind: "export", folder: place.folder.replace(/[^/]+\/$/, "") }
          : { ...common, kind, snapshot: place.table },
      );
    }
  }
  return copies;
}

async function statesIn(
  { cloud, repository }: RepositoryContext,
  scope: NameScope,
  datasets: DatasetRef[],
): Promise<{ table: TableRef; methods: MethodState[] }[]> {
  const tablesOf = async (dataset: DatasetRef): Promise<TableRef[]> =>
    (await repository.states.namesUnder(dataset))
      .map((name) => ({ ...dataset, table: name === pathSegment(scope.table ?? "") ? (scope.table ?? name) : name }))
      .filter((ref) => isTableId(ref.table) && isInScope(scope, ref));
  const read = new ListedTableFiles(cloud.storage, repository).statesFromNow();
  return pMap(
    (await pMap(datasets, tablesOf, { concurrency: CALLS_AT_ONCE })).flat(),
    async (table) => {
      const { value } = await read(table);
      return { table, methods: [value.snapshot ?? [], value.export ?? []].flat() };
    },
    { concurrency: CALLS_AT_ONCE },
  );
}

const rootOf = (uri: string): string[] => [EXPORT_OBJECT.exec(uri)?.groups?.root ?? []].flat();

function destinationOf(copy: StoredCopy): string[] {
  if (copy.kind === "export") return rootOf(`${copy.folder}manifest.json`);
  return copy.kind === "snapshot" ? [datasetName(copy.snapshot)] : [];
}

function destinationIn({ uri = "" }: MethodState): string[] {
  const snapshot = snapshotAt(uri);
  return snapshot ? [datasetName(snapshot)] : rootOf(uri);
}
