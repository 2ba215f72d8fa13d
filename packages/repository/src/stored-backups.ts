import {
  type BackupSummary,
  countedFiles,
  type DatasetRef,
  datasetName,
  type FileSet,
  fileSetsOf,
  firstDamage,
  isPermanent,
  parseGcsUri,
  type StoredFile,
  type TableRef,
} from "@bqbm/core";
import { type Cloud, expiryOf, listExportFiles, type TablesApi, unlessStatus } from "@bqbm/gcp";
import { LRUCache } from "lru-cache";
import type { Catalog } from "./catalog.ts";
import { IN_ORDER_BYTES, Listing } from "./listing.ts";

/** An export of more files fills pages of its own anyway. */
const MAX_SHARING_FILES = 100;
/** A page of tables costs about as much as this many single looks. */
const LOOKUPS_PER_PAGE = 10;
const FREE_PAGES = 3;
const MAX_REMEMBERED_SNAPSHOTS = 300_000;

export interface FoundSnapshot {
  /** In epoch ms. Undefined is "never". */
  expiresAt: number | undefined;
}

/** Says whether backups are still in storage, from listings that many share. No answer is older than this object. */
export class StoredBackups {
  private readonly datasets = new Map<string, SnapshotListing>();
  private readonly buckets = new Map<string, Listing>();

  constructor(
    private readonly cloud: Cloud,
    private readonly catalog: Catalog,
  ) {}

  /** A listing may show that a snapshot is there. Only a look at it shows that it is not. */
  async findSnapshot(ref: TableRef): Promise<FoundSnapshot | undefined> {
    const { project, dataset } = ref;
    const listing = this.datasets.get(datasetName(ref)) ?? new SnapshotListing(this.cloud.tables, { project, dataset });
    this.datasets.set(datasetName(ref), listing);
    const listed = await listing.find(ref.table);
    if (listed) return listed;
    const table = await this.cloud.tables.findTable(ref);
    return table?.snapshotDefinition && { expiresAt: expiryOf(table) };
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
      return undefined;
    });
    for (const { ref, type, expiresAt } of page?.items ?? [])
      if (type === "SNAPSHOT") this.seen.set(ref.table, { expiresAt });
    this.next = page?.nextPageToken ? { pageToken: page.nextPageToken } : undefined;
  }
}
