import {
  type BackupChange,
  type BackupKey,
  type BackupRecord,
  type BackupSummary,
  backupRecordSchema,
  backupSummarySchema,
  CloudError,
  type DatasetRef,
  datasetName,
  type FileSet,
  formatGcsUri,
  formatName,
  type GcsPath,
  isDatasetId,
  isInScope,
  manifestUri,
  type NameScope,
  parseGcsUri,
  patternOf,
  Refusal,
  type ResourceRef,
  type StoredFiles,
  type TableRef,
  withChange,
} from "@bqbm/core";
import {
  ABSENT,
  type Cloud,
  eachItem,
  eachItemAhead,
  type ListedObject,
  type ListOptions,
  listExportFiles,
} from "@bqbm/gcp";
import type { DatasetReader } from "./dataset-documents.ts";
import { DefinitionVersions } from "./definitions/versions.ts";
import {
  asMetadata,
  type DocumentText,
  type DocumentType,
  formatDocument,
  metadataOf,
  parseDocument,
  unlessNewer,
  untilUncontested,
  type Versioned,
} from "./documents.ts";
import { IN_ORDER_BYTES, Listing } from "./listing.ts";
import { LossDocuments } from "./losses/documents.ts";
import { folderOf, namesUnder, prefixOf } from "./paths.ts";
import { backupKeys } from "./stored-keys.ts";
import { backupWithNotes, type Notes, UnchangedNotes } from "./unchanged-notes.ts";

const RECORD: DocumentType<BackupRecord> = {
  name: "catalog record",
  version: 1,
  schema: backupRecordSchema,
  keys: backupKeys,
};
const SUMMARY: DocumentType<BackupSummary> = { ...RECORD, schema: backupSummarySchema };

type StoredRecord = Versioned<BackupRecord> & { text: DocumentText };

/** A record that a listing leaves out, because it is damaged or a later release wrote it. */
export interface UnreadableRecord {
  uri: string;
  /** Names it, and says what to do. */
  message: string;
  isOf(table: TableRef): boolean;
}
export type OnUnreadable = (record: UnreadableRecord) => void;

/** The order of Cloud Storage's listings. */
const compareNames = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

export type SummaryReader = (key: BackupKey) => Promise<BackupSummary | undefined>;

/** One record per finished backup. The snapshots taken before an overwrite are kept apart, under `safety`. */
export class Catalog {
  /** Listings take these in. A record that is read alone may not have them yet. */
  readonly unchanged: UnchangedNotes;
  readonly losses: LossDocuments;
  readonly definitions: DefinitionVersions;

  constructor(
    private readonly cloud: Cloud,
    readonly bucket: string,
    private readonly root: "backups" | "safety" = "backups",
  ) {
    this.definitions = new DefinitionVersions(cloud, { bucket, path: "" });
    this.losses = new LossDocuments(cloud, bucket);
    this.unchanged = new UnchangedNotes(cloud, bucket);
  }

  location({ source, instant, id }: BackupKey): GcsPath {
    return { bucket: this.bucket, path: `${folderOf(this.root, source)}${Date.parse(instant)}_${id}.json` };
  }

  /** Adds a record, unless the backup has one already. */
  async add(record: BackupRecord): Promise<void> {
    await this.write(record, ABSENT);
  }

  /** As `add`, but also takes the place of a damaged record. */
  async adopt(record: BackupRecord): Promise<void> {
    if (await this.write(record, ABSENT)) return;
    const location = this.location(record);
    const stored = await this.cloud.storage.read(location);
    if (stored && parseDocument(RECORD, stored.bytes, formatGcsUri(location))) return;
    await this.write(record, stored?.generation ?? ABSENT);
  }

  /**
   * Notes what has happened to a backup, without losing anyone else's change. What the backup is cannot be changed.
   * @param change May run more than once, also on its own result.
   * @returns The record as it now stands, or undefined when there is none: a deleted record is never brought back.
   */
  async update(key: BackupKey, change: (record: BackupRecord) => BackupChange): Promise<BackupRecord | undefined> {
    const name = formatGcsUri(this.location(key));
    const { record } = await untilUncontested<{ record?: BackupRecord }>(
      name,
      this.cloud.connection.timing,
      async () => {
        const current = await this.read(key);
        if (!current) return {};
        const record = backupRecordSchema.parse(withChange(current.value, change(current.value)));
        const isSame = JSON.stringify(record) === JSON.stringify(current.value);
        return isSame || (await this.write(record, current.generation, current.text)) ? { record } : undefined;
      },
    );
    return record;
  }

  /** Deletes a record, unless it has changed so that `isToGo` no longer holds. @returns Whether it is gone. */
  async remove(key: BackupKey, isToGo: (record: BackupRecord) => boolean): Promise<boolean> {
    const current = await this.read(key);
    if (!current || !isToGo(current.value)) return !current;
    return this.cloud.storage.remove(this.location(key), current.generation);
  }

  /** Stores an export's record beside its files, from where it can be restored without the catalog. */
  async addManifest(record: BackupRecord): Promise<void> {
    if (record.place.method !== "export") return;
    const { storage } = this.cloud;
    const manifest = parseGcsUri(manifestUri(record.place.folder));
    try {
      await storage.writeJson(manifest, formatDocument(RECORD, record), ABSENT);
    } catch (error) {
      // An account that may not delete can be refused a name that is taken, before the precondition is looked at.
      const isRefused = error instanceof CloudError && error.status === 403;
      if (!isRefused || (await storage.list(manifest)).items.length === 0) throw error;
    }
  }

  read(key: BackupKey): Promise<StoredRecord | undefined> {
    return this.readAt(this.location(key));
  }

  /**
   * The records in a scope, which may end in `*`, or all: table by table, oldest first.
   * @param onUnreadable Is told of each record that is left out, before any record of a later table is given.
   * @param readNotes Lets the listings of many datasets share one of their notes.
   */
  async *list(
    scope?: NameScope,
    onUnreadable?: OnUnreadable,
    readNotes?: DatasetReader<Notes>,
  ): AsyncGenerator<BackupSummary> {
    const prefix = { bucket: this.bucket, path: prefixOf(this.root, scope) };
    const withNotes = this.noteTaker(scope, onUnreadable, readNotes);
    for await (const object of eachItemAhead((pageToken) => this.cloud.storage.list(prefix, { pageToken }))) {
      const summary = await this.summaryOf(object, onUnreadable);
      if (summary && scope && patternOf(scope) && !isInScope(scope, summary.source)) continue;
      if (summary) yield await withNotes(summary);
    }
  }

  async backupsOf(table: TableRef, onUnreadable?: OnUnreadable): Promise<BackupSummary[]> {
    const backups: BackupSummary[] = [];
    for await (const backup of this.list(table, onUnreadable)) backups.push(backup);
    return backups;
  }

  /** Every export of a table, with its partitions. @throws Refusal for a damaged record, which may be one. */
  async exportsOf(table: TableRef): Promise<Omit<BackupRecord, "definition">[]> {
    const prefix = { bucket: this.bucket, path: folderOf(this.root, table) };
    const exports: Omit<BackupRecord, "definition">[] = [];
    for await (const object of eachItem((pageToken) => this.cloud.storage.list(prefix, { pageToken }))) {
      const location = { bucket: this.bucket, path: object.name };
      const summary = await this.summaryOf(object);
      if (summary?.place.method === "snapshot") continue;
      const isComplete = summary && summary.place.partitionCount === undefined;
      const record = isComplete ? summary : (await this.readAt(location))?.value;
      if (record) exports.push(record);
      else if (await this.cloud.storage.read(location)) {
        throw new Refusal("damagedRecord", `${formatGcsUri(location)} is damaged. Run \`bqbm catalog import\`.`);
      }
    }
    return exports;
  }

  /** What is stored of some exports' files, by address. */
  storedFiles(sets: FileSet[]): Promise<StoredFiles> {
    return listExportFiles(this.cloud.storage, sets);
  }

  /** The projects, the datasets of a project, or the tables of a dataset, that have records, each as its `pathSegment`. */
  namesUnder(parent?: Omit<ResourceRef, "table">): Promise<string[]> {
    return namesUnder(this.cloud.storage, { bucket: this.bucket, path: this.root }, parent);
  }

  /** As `list`, for some tables of a dataset. It jumps over the others, and tables that lie close share a call. */
  async *listSome(dataset: DatasetRef, tables: string[], onUnreadable?: OnUnreadable): AsyncGenerator<BackupSummary> {
    const prefix = { bucket: this.bucket, path: folderOf(this.root, dataset) };
    const wanted = new Set(tables.map((table) => folderOf(this.root, { ...dataset, table })));
    const folderOfObject = ({ name }: ListedObject): string => name.slice(0, name.lastIndexOf("/") + 1);
    const waiting = [...wanted].sort((a, b) => compareNames(b, a));
    const withNotes = this.noteTaker(dataset, onUnreadable);
    const endOffset = `${waiting[0]}~`;
    for (let options: ListOptions = { startOffset: waiting.at(-1), endOffset }; options.startOffset; ) {
      const { items, nextPageToken } = await this.cloud.storage.list(prefix, options);
      for (const object of items) {
        const summary = wanted.has(folderOfObject(object)) && (await this.summaryOf(object, onUnreadable));
        if (summary) yield await withNotes(summary);
      }
      if (!nextPageToken) return;
      const reached = items.map(folderOfObject).at(-1);
      while (reached && compareNames(waiting.at(-1) ?? reached, reached) < 0) waiting.pop();
      const isUnfinished = !reached || reached === waiting.at(-1);
      options = isUnfinished ? { ...options, pageToken: nextPageToken } : { startOffset: waiting.at(-1), endOffset };
    }
  }

  /** A reader for the records of many tables, whose answers are no older than this call. */
  fromNow(): SummaryReader {
    const listing = new Listing(this.cloud.storage, { bucket: this.bucket, path: `${this.root}/` }, IN_ORDER_BYTES);
    return async (key) => {
      const { project, dataset } = key.source;
      const listed = await listing.find(this.location(key).path, folderOf(this.root, { project, dataset }));
      // The listing may be older than the record.
      return listed ? this.summaryOf(listed) : (await this.read(key))?.value;
    };
  }

  /** Past a note that a later release wrote, its dataset's records go as they are stored. */
  private noteTaker(
    scope: NameScope | undefined,
    onUnreadable?: OnUnreadable,
    readNotes?: DatasetReader<Notes>,
  ): (backup: BackupSummary) => Promise<BackupSummary> {
    const isOneDataset = scope?.dataset !== undefined && isDatasetId(scope.dataset);
    let only: Promise<Notes> | undefined;
    const read: DatasetReader<Notes> =
      readNotes ?? (isOneDataset ? (dataset) => (only ??= this.unchanged.read(dataset)) : this.unchanged.fromNow());
    const unreadable = new Set<string>();
    return async (backup) => {
      const name = datasetName(backup.source);
      if (!backup.fingerprint?.table || unreadable.has(name)) return backup;
      const leaveOut = (message: string): void => {
        unreadable.add(name);
        const uri = formatGcsUri(this.unchanged.location(backup.source));
        onUnreadable?.({ uri, message, isOf: (table) => datasetName(table) === name });
      };
      const notes = await unlessNewer(() => read(backup.source), leaveOut);
      return notes ? backupWithNotes(backup, notes) : backup;
    };
  }

  private async summaryOf(object: ListedObject, onUnreadable?: OnUnreadable): Promise<BackupSummary | undefined> {
    const location = { bucket: this.bucket, path: object.name };
    const uri = formatGcsUri(location);
    const leaveOut = (message: string): void =>
      onUnreadable?.({ uri, message, isOf: (table) => object.name.startsWith(folderOf(this.root, table)) });
    const readWhole = async (): Promise<BackupSummary | undefined> => {
      const stored = await this.cloud.storage.read(location);
      const record = stored && parseDocument(RECORD, stored.bytes, uri);
      if (stored && !record && object.name.endsWith(".json")) {
        leaveOut(
          `The record ${uri} is damaged. \`bqbm catalog import\` writes it anew; if its backup is gone, delete it.`,
        );
      }
      return record;
    };
    return unlessNewer(() => parseDocument(SUMMARY, metadataOf(object) ?? "", uri) ?? readWhole(), leaveOut);
  }

  private write(record: BackupRecord, generation: string, replaces?: DocumentText): Promise<string | undefined> {
    const summary = asMetadata(formatDocument(RECORD, backupSummarySchema.parse(record), replaces));
    const json = formatDocument(RECORD, record, replaces);
    return this.cloud.storage.writeJson(this.location(record), json, generation, summary);
  }

  /** Reads a record or a manifest. @returns undefined for one that is missing or damaged. */
  async readAt(location: GcsPath): Promise<StoredRecord | undefined> {
    const stored = await this.cloud.storage.read(location);
    const value = stored && parseDocument(RECORD, stored.bytes, formatGcsUri(location));
    return value && stored && { value, generation: stored.generation, text: stored.bytes };
  }
}

/** Gathers what `Catalog.list` gives into one list for each table. */
export async function* byTable(backups: AsyncIterable<BackupSummary>): AsyncGenerator<BackupSummary[]> {
  let group: BackupSummary[] = [];
  for await (const backup of backups) {
    if (group[0] && formatName(group[0].source) !== formatName(backup.source)) {
      yield group;
      group = [];
    }
    group.push(backup);
  }
  if (group.length > 0) yield group;
}
