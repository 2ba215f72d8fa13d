// What lies in storage, whether the catalog knows it or not: the original tool's backups, failed exports, the
// noncurrent versions of pruned ones, and the safety snapshots of loads and uploads.
import {
  type BackupSummary,
  backupIdOf,
  formatName,
  isDatasetId,
  isInScope,
  isoTime,
  isSafetySnapshotOf,
  type NameScope,
  notesInDescription,
  parseNotes,
  pathSegment,
  type TableRef,
} from "@bqbm/core";
import { allItems, eachItem, fromTableReference, type ListedTable, unlessStatus } from "@bqbm/gcp";
import { type Catalog, DefinitionVersions, type RepositoryContext, readExportNotes } from "@bqbm/repository";
import { isScratchTable } from "@bqbm/table-writer";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import { type DiscoveredExport, discoverIn, foundFolderOf } from "../import/discover.ts";

export type StoredCopy = { source: TableRef; instant: string; isHeld: boolean } & (
  | { kind: "snapshot" | "safetySnapshot"; snapshot: TableRef }
  /** Its instant is when it was made. `target` is the table that it was to be written to. */
  | { kind: "scratchTable"; scratch: TableRef; target?: TableRef; expiresAt?: number }
  /** The folder that holds an export's manifest and files. */
  | { kind: "export"; folder: string }
);

export type DoomedCopy = StoredCopy & { record?: { catalog: Catalog; backup: BackupSummary } };

export const placeOfCopy = (copy: StoredCopy): string =>
  copy.kind === "export" ? copy.folder : formatName(copy.kind === "scratchTable" ? copy.scratch : copy.snapshot);

const plain = (name: string): string => name.replace(/[.:]/g, "-");

/**
 * @param known The places that records name, which need no look.
 * @returns The copies of tables, where there are copies of definitions, the scratch tables in the scope's datasets, and the tables in the scope.
 */
export async function findStrays(
  context: RepositoryContext,
  scope: NameScope,
  places: string[],
  known: ReadonlySet<string>,
): Promise<{ copies: StoredCopy[]; stores: DefinitionVersions[]; scratch: ListedTable[]; living: TableRef[] }> {
  // With the underscore that follows a whole name, the snapshots of `sales10` cost `sales1` no look.
  const parts = [scope.project, scope.dataset, scope.table].filter((part) => part !== undefined);
  const start = plain(`${parts.join("_")}_`.replace(/\*_$/, "")).slice(0, 200);
  const inPaths = { ...scope, dataset: inPath(scope.dataset), table: inPath(scope.table) };
  const { safety, scratch, living } = await besideSources(context, scope);
  const snapshots = new Map(safety.map((ref) => [formatName(ref), ref]));
  const exports = new Map<string, DiscoveredExport>();
  const stores = new Map<string, DefinitionVersions>();
  const onOther = (uri: string): void => {
    const store = DefinitionVersions.around(context.cloud, uri);
    if (store) stores.set(uri.slice(0, uri.lastIndexOf("/project=")), store);
  };
  const search = async (place: string): Promise<void> => {
    const audit = { ...context, catalog: context.repository.catalog };
    for await (const found of discoverIn(audit, place, { onOther, withNoncurrent: true })) {
      if (found.method === "export" && isInScope(inPaths, found.source)) exports.set(found.root + found.tail, found);
      if (found.method === "snapshot" && plain(found.table.table).startsWith(start))
        snapshots.set(formatName(found.table), found.table);
    }
  };
  // A destination that is allowed may not have been made yet.
  await pMap(places, (place) => unlessStatus(404, search(place)), { concurrency: CALLS_AT_ONCE });
  const look = ([, found]: [string, TableRef | DiscoveredExport]): Promise<StoredCopy[]> =>
    "method" in found ? exportCopy(context, found) : snapshotCopy(context, found, scope);
  const unknown = [...snapshots, ...exports].filter(([place]) => !known.has(place));
  return {
    copies: (await pMap(unknown, look, { concurrency: CALLS_AT_ONCE })).flat(),
    stores: [...stores.values()],
    scratch,
    living,
  };
}

const inPath = (name: string | undefined): string | undefined =>
  !name || name.endsWith("*") ? name : pathSegment(name);

async function exportCopy({ cloud }: RepositoryContext, found: DiscoveredExport): Promise<StoredCopy[]> {
  const { source, root, tail, instant, hasNotes, format = "JSON" } = found;
  const { hold } = hasNotes ? await readExportNotes(cloud, foundFolderOf({ ...found, format })) : {};
  return [{ kind: "export", source, folder: root + tail, instant: isoTime(instant), isHeld: hold !== undefined }];
}

/** Two tables' snapshots can have names that start alike, so only the snapshot itself tells whose it is. */
async function snapshotCopy({ cloud }: RepositoryContext, snapshot: TableRef, scope: NameScope): Promise<StoredCopy[]> {
  const found = await cloud.tables.findTable(snapshot);
  const { baseTableReference, snapshotTime } = found?.snapshotDefinition ?? {};
  if (!snapshotTime) return [];
  const saved = savedTable(snapshot);
  const source = saved ?? fromTableReference(baseTableReference);
  const id = backupIdOf({ method: "snapshot", table: snapshot });
  const isHeld = parseNotes(notesInDescription(found?.description, id)).hold !== undefined;
  const instant = isoTime(Date.parse(snapshotTime));
  const kind = saved ? "safetySnapshot" : "snapshot";
  return isInScope(scope, source) ? [{ kind, source, snapshot, instant, isHeld }] : [];
}

/** The table that a safety snapshot is of. Its base may be a scratch table, so its name has to tell. */
function savedTable(snapshot: TableRef): TableRef | undefined {
  const table = { ...snapshot, table: snapshot.table.replace(/^bqbm_before_(.+)_[0-9a-f]{12}$/, "$1") };
  return isSafetySnapshotOf(table, snapshot) ? table : undefined;
}

/** What writes have left in the tables' own datasets. */
async function besideSources(
  { cloud: { tables } }: RepositoryContext,
  scope: NameScope,
): Promise<{ safety: TableRef[]; scratch: ListedTable[]; living: TableRef[] }> {
  const { project, dataset = "*" } = scope;
  const listed = isDatasetId(dataset)
    ? [{ ref: { project, dataset } }]
    : await unlessStatus(
        404,
        allItems((pageToken) => tables.listDatasets(project, pageToken)),
      );
  const safety: TableRef[] = [];
  const scratch: ListedTable[] = [];
  const living: TableRef[] = [];
  const search = async (dataset: string): Promise<void> => {
    for await (const table of eachItem((pageToken) => tables.listTables({ project, dataset }, pageToken))) {
      const { ref, type } = table;
      const saved = type === "SNAPSHOT" && savedTable(ref);
      if (saved && isInScope(scope, saved)) safety.push(ref);
      else if (isScratchTable(table)) scratch.push(table);
      else if (type === "TABLE" && isInScope(scope, ref)) living.push(ref);
    }
  };
  const wanted = (listed ?? []).filter(({ ref }) => isInScope({ project, dataset }, ref));
  await pMap(wanted, ({ ref }) => unlessStatus(404, search(ref.dataset)), { concurrency: CALLS_AT_ONCE });
  return { safety, scratch, living };
}
