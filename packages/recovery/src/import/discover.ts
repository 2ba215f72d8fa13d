import {
  backupIdOf,
  bucketPart,
  CloudError,
  type DatasetRef,
  EXPORT_FORMATS,
  EXPORT_OBJECT,
  type ExportFormat,
  formatGcsUri,
  formatName,
  hasPlaceholder,
  InputError,
  isGuessedPlace,
  LOCATION_PLACEHOLDER,
  locationNamedBy,
  messageOf,
  operatorPlaces,
  parseDataset,
  parseGcsUri,
  parseResource,
  placeIn,
  type Settings,
  SNAPSHOT_NAME,
  type StoredFile,
  storageProjectsOf,
  type TableRef,
} from "@bqbm/core";
import { type Cloud, eachItem, LockedObjects } from "@bqbm/gcp";
import type { AuditContext } from "../audit-context.ts";

export interface DiscoveredSnapshot {
  method: "snapshot";
  table: TableRef;
  runId: string;
}

/** One export's folder, with what its path says. */
export interface DiscoveredExport {
  method: "export";
  /** The policy's location, where the folder lies now. */
  root: string;
  /** From there to the format's folder. */
  tail: string;
  /** Long names are cut. */
  source: TableRef;
  runId: string;
  trackingId: string;
  instant: number;
  /** Absent when there are no files, as for an empty table. */
  format?: ExportFormat;
  manifest?: StoredFile;
  hasNotes?: boolean;
  /** The numbered files right in the format's folder. */
  files: Map<string, StoredFile>;
  /** The names of the folders in it, for a partition-wise export. */
  partitionFolders: Set<string>;
}

export type DiscoveredBackup = DiscoveredSnapshot | DiscoveredExport;

export const foundFolderOf = ({ root, tail, format }: DiscoveredExport): string =>
  `${root}${tail}${format ? `${format}/` : ""}`;
export const nameOf = (found: DiscoveredBackup): string =>
  found.method === "snapshot" ? formatName(found.table) : foundFolderOf(found);

export function isKnown(found: DiscoveredBackup, ids: ReadonlySet<string>): boolean {
  if (found.method === "snapshot") return ids.has(backupIdOf(found));
  const formats = found.format ? [found.format] : EXPORT_FORMATS;
  return formats.some((format) =>
    ids.has(backupIdOf({ method: "export", folder: foundFolderOf({ ...found, format }), options: { format } })),
  );
}

/** Checks and tidies places as a user types them. One that lies within another is dropped. */
export function parsePlaces(texts: string[]): string[] {
  const places = texts.map((text) => {
    if (/^\s*gs:/i.test(text)) return formatGcsUri(parseGcsUri(text.trim().replace(/\/*\**$/, "/")));
    const ref = parseResource(text);
    if (ref.table === undefined) return formatName(ref);
    throw new InputError(`"${text}" is a table. Name a place: gs://bucket/folder/, project.dataset or project.`);
  });
  return outermost(places);
}

const holds = (outer: string, inner: string): boolean =>
  outer !== inner && inner.startsWith(outer.startsWith("gs://") ? outer : `${outer}.`);

const outermost = (places: string[]): string[] =>
  [...new Set(places)].filter((place) => !places.some((outer) => holds(outer, place)));

/** Every place that a policy may send backups to. A bucket's or a dataset's name may hold `{location}`. */
export function configuredPlaces(settings: Settings): string[] {
  // The folders of all locations lie in the folder above them.
  const above = (place: string): string => place.replace(/^(gs:\/\/[^/]+\/(?:[^/]+\/)*?)[^/]*\{location\}.*/, "$1");
  return outermost(operatorPlaces(settings).map(above));
}

interface Discovery {
  /** Gets the address of each object that is no part of an export. */
  onOther?: (uri: string) => void;
  /** Also finds the exports of which a bucket has only old versions. */
  withNoncurrent?: boolean;
}

/** As `discover`. A configured place with `{location}` stands for each of the operator's that has such a name. */
export async function* discoverIn(
  { cloud, settings }: AuditContext,
  place: string,
  options: Discovery = {},
): AsyncGenerator<DiscoveredBackup> {
  const isDataset = !place.startsWith("gs://") && !hasPlaceholder(place);
  if (
    settings &&
    isDataset &&
    isGuessedPlace(settings, place) &&
    !(await cloud.tables.findDataset(parseDataset(place)))
  )
    return;
  if (!settings || !hasPlaceholder(place.startsWith("gs://") ? bucketPart(place) : place))
    return yield* discover(cloud, place, options);
  const others = configuredPlaces(settings);
  for (const real of await placesNamedLike(cloud, settings, place)) {
    if (!others.some((other) => other === real || holds(other, real))) yield* discover(cloud, real, options);
  }
}

async function placesNamedLike(cloud: Cloud, settings: Settings, place: string): Promise<string[]> {
  const names: string[] = [];
  const isFolder = place.startsWith("gs://");
  if (isFolder) {
    const prefix = place.slice("gs://".length, place.indexOf(LOCATION_PLACEHOLDER));
    for (const project of storageProjectsOf(settings)) {
      names.push(...(await cloud.storage.bucketNames(project, prefix)).map((bucket) => `gs://${bucket}`));
    }
  } else {
    for await (const ref of datasetsOf(cloud, place.slice(0, place.lastIndexOf(".")))) names.push(formatName(ref));
  }
  const locations = names.flatMap((name) => locationNamedBy(isFolder ? bucketPart(place) : place, name) ?? []);
  return locations.map((location) => placeIn(place, location));
}

/** What is named like a backup in a place. Other tables and files are passed over. */
async function* discover(cloud: Cloud, place: string, options: Discovery): AsyncGenerator<DiscoveredBackup> {
  if (place.startsWith("gs://")) return yield* exportsIn(cloud, place, options);
  const { project, dataset } = parseResource(place);
  if (dataset !== undefined) return yield* snapshotsIn(cloud, { project, dataset });
  for await (const ref of datasetsOf(cloud, project)) yield* snapshotsIn(cloud, ref);
}

async function* datasetsOf(cloud: Cloud, project: string): AsyncGenerator<DatasetRef> {
  const unreachable = new Set<string>();
  const datasets = eachItem(async (pageToken) => {
    const page = await cloud.tables.listDatasets(project, pageToken);
    for (const location of page.unreachable) unreachable.add(location);
    return page;
  });
  for await (const { ref } of datasets) yield ref;
  if (unreachable.size > 0) {
    throw new CloudError(`BigQuery could not list its datasets in ${[...unreachable].join(", ")}.`, "transient");
  }
}

async function* snapshotsIn({ tables }: Cloud, dataset: DatasetRef): AsyncGenerator<DiscoveredSnapshot> {
  for await (const { ref, type } of eachItem((pageToken) => tables.listTables(dataset, pageToken))) {
    const [, time, kind] = SNAPSHOT_NAME.exec(ref.table) ?? [];
    if (type === "SNAPSHOT" && time) yield { method: "snapshot", table: ref, runId: `${time}-${kind}` };
  }
}

/** An export's objects come one after another in a listing, so only one export is held at a time. */
async function* exportsIn({ storage }: Cloud, place: string, options: Discovery): AsyncGenerator<DiscoveredExport> {
  const prefix = parseGcsUri(place);
  let current: DiscoveredExport | undefined;
  const objects = options.withNoncurrent
    ? new LockedObjects(storage).list(prefix)
    : eachItem((pageToken) => storage.list(prefix, { pageToken }));
  for await (const object of objects) {
    const uri = formatGcsUri({ bucket: prefix.bucket, path: object.name });
    const parts = EXPORT_OBJECT.exec(uri)?.groups;
    if (!parts) {
      options.onOther?.(uri);
      continue;
    }
    const { root = "", tail = "", project = "", dataset = "", table = "", runId = "", trackingId = "" } = parts;
    const format = parts.format as ExportFormat | undefined;
    if (current?.root !== root || current.tail !== tail || (format && format !== current.format)) {
      if (current) yield current;
      const [source, instant] = [{ project, dataset, table }, Number(parts.instant)];
      current = {
        method: "export",
        root,
        tail,
        source,
        runId,
        trackingId,
        instant,
        format,
        files: new Map(),
        partitionFolders: new Set(),
      };
    }
    if (parts.notes) current.hasNotes = true;
    else if (!format) current.manifest = object;
    else if (/^\d{12}$/.test(parts.file ?? "")) current.files.set(uri, object);
    else if (/^[^/]+\/\d{12}$/.test(parts.file ?? "")) current.partitionFolders.add(parts.file?.split("/")[0] ?? "");
  }
  if (current) yield current;
}

/** Our tracking ids are name-based UUIDs, and the original's random ones. */
export const isOurs = ({ trackingId }: DiscoveredExport): boolean =>
  /^\d{13}-[HF]_[0-9a-f]{8}-[0-9a-f]{4}-5/.test(trackingId);

export interface Uncatalogued {
  place: string;
  backups: number;
  /** Why the place could not be listed to its end. */
  error?: string;
}

/** Counts, in each configured place, the backups that have none of these ids. Some may be under way. */
export async function findUncatalogued(context: AuditContext, ids: ReadonlySet<string>): Promise<Uncatalogued[]> {
  const { settings } = context;
  const counted: Uncatalogued[] = [];
  for (const place of settings ? configuredPlaces(settings) : []) {
    const entry: Uncatalogued = { place, backups: 0 };
    try {
      for await (const found of discoverIn(context, place)) {
        const isLeftover = found.method === "export" && !found.manifest && isOurs(found);
        if (!isLeftover && !isKnown(found, ids)) entry.backups++;
      }
    } catch (error) {
      entry.error = messageOf(error);
    }
    if (entry.backups > 0 || entry.error) counted.push(entry);
  }
  return counted;
}
