import {
  type BackupSummary,
  CloudError,
  countedFiles,
  type DatasetRef,
  datasetName,
  type FileSet,
  fileSetsOf,
  firstDamage,
  formatName,
  isoTime,
  isPermanent,
  type Method,
  type MethodState,
  MINUTE_MS,
  parseGcsUri,
  type StoredFile,
  snapshotAt,
  type TableRef,
} from "@bqbm/core";
import { type Cloud, expiryOf, listExportFiles, type TablesApi, unlessStatus } from "@bqbm/gcp";
import { LRUCache } from "lru-cache";
import type { Catalog, SummaryReader } from "./catalog.ts";
import { IN_ORDER_BYTES, Listing } from "./listing.ts";

/** An export of more files fills pages of its own anyway. */
const MAX_SHARING_FILES = 100;
/** A page of tables costs about as much as this many single looks. */
const LOOKUPS_PER_PAGE = 10;
const FREE_PAGES = 3;
const MAX_OVERLOOKED = 30;
const MAX_REMEMBERED_SNAPSHOTS = 300_000;

/** A snapshot that is missing this close to its expiry has only expired. */
export const EXPIRY_MARGIN_MS = 10 * MINUTE_MS;

export interface FoundSnapshot {
  /** In epoch ms. Undefined is "never". */
  expiresAt: number | undefined;
}

/** Says whether backups are still in storage, from listings that many share. No answer is older than this object. */
export class StoredBackups {
  readonly findRecord: SummaryReader;
  private readonly datasets = new Map<string, SnapshotListing>();
  private readonly buckets = new Map<string, Listing>();

  constructor(
    private readonly cloud: Cloud,
    private readonly catalog: Catalog,
  ) {
    this.findRecord = catalog.fromNow();
  }

  /** A listing may show that a snapshot is there. Only a look at it shows that it is not. */
  async findSnapshot(ref: TableRef): Promise<FoundSnapshot | undefined> {
    const { project, dataset } = ref;
    const listing = this.datasets.get(datasetName(ref)) ?? new SnapshotListing(this.cloud.tables, { project, dataset });
    this.datasets.set(datasetName(ref), listing);
    const listed = await listing.find(ref.table);
    if (listed || listing.isGone) return listed;
    const table = await this.cloud.tables.findTable(ref);
    if (table) listing.overlooked++;
    return table?.snapshotDefinition && { expiresAt: expiryOf(table) };
  }

  /** True when a snapshot lies among so many that the listing does not get to it, so that finding it takes a call. */
  isHardToFind({ uri }: MethodState): boolean {
    const snapshot = snapshotAt(uri);
    return !!snapshot && (this.datasets.get(datasetName(snapshot))?.overlooked ?? 0) >= MAX_OVERLOOKED;
  }

  /** @returns The backup as it is found: with its snapshot's true expiry, or lost. */
  async check(backup: BackupSummary, now: number): Promise<BackupSummary> {
    const { place } = backup;
    const lost = (cause: string): BackupSummary => ({ ...backup, lost: { at: isoTime(now), cause } });
    if (place.method === "export") {
      const damage = await this.exportDamage(backup);
      return damage ? lost(damage) : backup;
    }
    const found = await this.findSnapshot(place.table);
    if (!found) return lost(`the snapshot ${formatName(place.table)} is gone`);
    return {
      ...backup,
      place: { ...place, expiresAt: found.expiresAt === undefined ? undefined : isoTime(found.expiresAt) },
    };
  }

  /** False when the last backup that a table's state names may have vanished. Only `check` settles that. */
  async seemsThere(source: TableRef, method: Method, { backup, uri }: MethodState, now: number): Promise<boolean> {
    if (!backup || !uri || (backup.expiresAt && Date.parse(backup.expiresAt) <= now + EXPIRY_MARGIN_MS)) return true;
    const snapshot = method === "snapshot" && snapshotAt(uri);
    if (snapshot) return (await this.findSnapshot(snapshot)) !== undefined;
    const { fileCount: count } = backup;
    if (
      count !== undefined &&
      (await this.listedFiles([{ folder: uri.slice(0, -1), files: { count, finishedAt: backup.instant } }]))
    )
      return true;
    const record = await this.findRecord({ ...backup, source });
    return record !== undefined && !record.lost && !(await this.exportDamage(record));
  }

  /** Why an export's files are no longer as they were written, or undefined when they are. */
  async exportDamage(backup: BackupSummary): Promise<string | undefined> {
    const isIncremental = backup.place.method === "export" && backup.place.partitionCount !== undefined;
    const record = isIncremental ? (await this.catalog.read(backup))?.value : backup;
    if (!record) return "its record is gone";
    const sets = fileSetsOf(record);
    const listed = isIncremental ? undefined : await this.listedFiles(sets);
    if (listed && !firstDamage(sets, listed)) return undefined;
    // The shared listing may be older than the export.
    return firstDamage(sets, await listExportFiles(this.cloud.storage, sets));
  }

  private async listedFiles(sets: FileSet[]): Promise<Map<string, StoredFile> | undefined> {
    const uris = sets.flatMap(countedFiles);
    if (uris.length > MAX_SHARING_FILES) return undefined;
    const files = new Map<string, StoredFile>();
    for (const uri of uris) {
      const { bucket, path } = parseGcsUri(uri);
      const listing = this.buckets.get(bucket) ?? new Listing(this.cloud.storage, { bucket, path: "" }, IN_ORDER_BYTES);
      this.buckets.set(bucket, listing);
      // Less table, tracking id, instant, format and file, the path is the dataset's folder.
      const file = await unlessStatus(404, listing.find(path, path.replace(/([^/]+\/){4}[^/]+$/, "")));
      if (!file) return undefined;
      files.set(uri, file);
    }
    return files;
  }
}

/** BigQuery lists a dataset only from its start, so this goes no further than the lookups so far pay for. */
class SnapshotListing {
  private readonly seen = new LRUCache<string, FoundSnapshot>({
    maxSize: MAX_REMEMBERED_SNAPSHOTS,
    sizeCalculation: () => 1,
  });
  private next: { pageToken?: string } | undefined = {};
  private fetching: Promise<void> | undefined;
  /** The dataset itself does not exist. */
  isGone = false;
  /** How many snapshots were there, although it had not shown them. */
  overlooked = 0;
  private lookups = 0;
  private pages = 0;

  constructor(
    private readonly tables: TablesApi,
    private readonly dataset: DatasetRef,
  ) {}

  async find(table: string): Promise<FoundSnapshot | undefined> {
    this.lookups++;
    while (
      !this.seen.has(table) &&
      (this.fetching || (this.next && this.pages < FREE_PAGES + this.lookups / LOOKUPS_PER_PAGE))
    ) {
      this.fetching ??= this.fetch().finally(() => {
        this.fetching = undefined;
      });
      await this.fetching;
    }
    return this.seen.peek(table);
  }

  private async fetch(): Promise<void> {
    this.pages++;
    const page = await this.tables.listTables(this.dataset, this.next?.pageToken).catch((error: unknown) => {
      if (!isPermanent(error)) throw error;
      this.isGone = error instanceof CloudError && error.status === 404;
      return undefined;
    });
    for (const { ref, type, expiresAt } of page?.items ?? [])
      if (type === "SNAPSHOT") this.seen.set(ref.table, { expiresAt });
    this.next = page?.nextPageToken ? { pageToken: page.nextPageToken } : undefined;
  }
}
