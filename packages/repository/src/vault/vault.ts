import {
  type DefinitionsSummary,
  digest,
  type ErasureMark,
  erasureMarkSchema,
  type FileSet,
  formatGcsUri,
  formatName,
  type GcsPath,
  groupBy,
  isInScope,
  isoTime,
  type NameScope,
  parseGcsUri,
  type ResourceRef,
} from "@bqbm/core";
import { type Cloud, type Generation, type ListedObject, LockedObjects, type ObjectLock } from "@bqbm/gcp";
import pMap, { pMapIterable } from "p-map";
import { asMetadata, type DocumentType, formatDocument, metadataOf, parseDocument, unlessNewer } from "../documents.ts";
import { folderOf, prefixOf, scopeInPath } from "../paths.ts";
import {
  COPY_SUMMARY,
  type CopySummary,
  DEFINITIONS_SUMMARY,
  nameEnding,
  SYNC_NOTE,
  type SyncNote,
  VAULT_ROOTS,
} from "./layout.ts";

const MAX_DOCUMENT_BYTES = 256 * 1024 * 1024;
const READS_AT_ONCE = 16;

const ERASURE: DocumentType<Omit<ErasureMark, "markedAt">> = {
  name: "mark of an erasure",
  version: 1,
  schema: erasureMarkSchema,
};

/** A document that the vault holds: its summary, and the generation that counts. */
export interface VaultDocument<T> {
  summary: T;
  object: Generation;
}

interface Dated {
  source: ResourceRef;
  instant: string;
  id: string;
}

export type OnJunk = (uri: string) => void;

export const lockedUntil = ({ retention, retentionExpirationTime, timeCreated }: Generation): string =>
  isoTime(Date.parse(retentionExpirationTime ?? retention?.retainUntilTime ?? timeCreated));

const stemOf = (root: string, { source, instant, id }: Dated): string =>
  `${folderOf(root, source)}${Date.parse(instant)}_${id}`;

/** The locked bucket. Nothing that is added to it, or edited in it, can hide or change what was there before. */
export class Vault {
  readonly objects: LockedObjects;

  /** @param asOf What Cloud Storage dates later than this is left out. */
  constructor(
    readonly cloud: Cloud,
    readonly bucket: string,
    readonly asOf: number = Number.POSITIVE_INFINITY,
  ) {
    this.objects = new LockedObjects(cloud.storage);
  }

  at = (path: string): GcsPath => ({ bucket: this.bucket, path });

  /** The manifests in a scope: table by table, oldest first. */
  copies(scope?: NameScope, onJunk?: OnJunk): AsyncGenerator<VaultDocument<CopySummary>> {
    return this.held(VAULT_ROOTS.copies, COPY_SUMMARY, scope, onJunk);
  }

  /** The versions of the datasets that a scope reaches into: dataset by dataset, oldest first. */
  definitions(scope?: NameScope, onJunk?: OnJunk): AsyncGenerator<VaultDocument<DefinitionsSummary>> {
    const datasets = scope && { project: scope.project, dataset: scope.dataset };
    return this.held(VAULT_ROOTS.definitions, DEFINITIONS_SUMMARY, datasets, onJunk);
  }

  /** Adds a manifest or a version of definitions. It can be repeated. */
  add<T extends Dated>(
    root: string,
    type: DocumentType<T>,
    document: T,
    text: string,
    lock: ObjectLock,
  ): Promise<Generation> {
    const summary = formatDocument(type, type.schema.parse(document));
    // The copies of a trial can never be locked, so those that follow them need names of their own.
    const name = stemOf(root, document) + (lock.mode === "Locked" ? "" : "_trial") + nameEnding(summary);
    return this.objects.add(this.at(name), text, lock, asMetadata(summary));
  }

  /** Newest first. */
  async syncNotes(): Promise<Generation[]> {
    const notes: Generation[] = [];
    for await (const object of this.originals(`${VAULT_ROOTS.syncs}/`)) notes.push(object);
    return notes.sort((a, b) => Date.parse(b.timeCreated) - Date.parse(a.timeCreated));
  }

  /** One that says the same as the last is not added again. */
  async addSyncNote(note: SyncNote, lock: ObjectLock, needsExtension: (last: Generation) => boolean): Promise<void> {
    const json = formatDocument(SYNC_NOTE, note);
    const [last] = await this.syncNotes();
    const isSame = last?.retention?.mode === lock.mode && (await this.bytesOf(last))?.toString() === json;
    if (isSame && !needsExtension(last)) return;
    await this.objects.add(this.at(`${VAULT_ROOTS.syncs}/${lock.retainUntilTime}${nameEnding(json)}`), json, lock);
  }

  /** The `gs://` folder of the files of all of a table's copies. */
  filesFolderOf(table: ResourceRef): string {
    return formatGcsUri(this.at(folderOf(VAULT_ROOTS.files, table)));
  }

  /** By address, the generations that were live when some copies' files had been written. */
  async filesOf(sets: FileSet[]): Promise<Map<string, Generation>> {
    const files = new Map<string, Generation>();
    const ours = sets.filter(({ folder }) => folder.startsWith(formatGcsUri(this.at(`${VAULT_ROOTS.files}/`))));
    const listTable = async ([tableFolder, group]: [string, FileSet[]]): Promise<void> => {
      const until = new Map(group.map(({ folder, files }) => [folder, Date.parse(files?.finishedAt ?? "")]));
      const prefix = parseGcsUri(until.size === 1 ? (group[0]?.folder ?? "") : tableFolder);
      for await (const file of this.objects.list(prefix)) {
        const uri = formatGcsUri(this.at(file.name));
        if (Date.parse(file.timeCreated) <= (until.get(uri.replace(/[^/]*$/, "")) ?? 0)) files.set(uri, file);
      }
    };
    await pMap(
      groupBy(ours, ({ folder }) => folder.replace(/[^/]+\/$/, "")),
      listTable,
      { concurrency: READS_AT_ONCE },
    );
    return this.withChecksums(files);
  }

  /** @param files By address, as listed from any bucket. */
  async withChecksums<T extends ListedObject>(files: Iterable<[string, T]>): Promise<Map<string, T>> {
    const complete = async ([uri, file]: [string, T]): Promise<[string, T]> => [
      uri,
      await this.objects.withChecksum(parseGcsUri(uri).bucket, file),
    ];
    return new Map(await pMap(files, complete, { concurrency: READS_AT_ONCE }));
  }

  /** The first generation of each name under a prefix. */
  async *originals(prefix: string, asOf: number = this.asOf): AsyncGenerator<Generation> {
    let last: string | undefined;
    for await (const object of this.objects.list(this.at(prefix))) {
      if (object.name !== last && Date.parse(object.timeCreated) <= asOf) yield object;
      last = object.name;
    }
  }

  /** The bytes as they are stored, whatever their metadata says of their encoding. */
  async bytesOf({ name, generation, size }: Generation): Promise<Buffer | undefined> {
    if (Number(size) === 0 || Number(size) > MAX_DOCUMENT_BYTES) return undefined;
    return this.cloud.versions.readRange({ ...this.at(name), generation }, 0, Number(size));
  }

  /** @returns undefined for junk. A document that claims a later format is junk too: it must not end a listing. */
  async read<T>(type: DocumentType<T>, object: Generation): Promise<T | undefined> {
    return this.parse(type, (await this.bytesOf(object)) ?? "", object);
  }

  /**
   * Every mark, also those later than `asOf`, oldest first. One that cannot be read covers all that its name and its date
   * allow. Names never change here, so an object whose name has no scope was never a mark.
   */
  async erasures(onJunk?: OnJunk): Promise<ErasureMark[]> {
    const read = async (object: Generation): Promise<ErasureMark[]> => {
      const [uri, markedAt] = [formatGcsUri(this.at(object.name)), isoTime(Date.parse(object.timeCreated))];
      const mark = await this.read(ERASURE, object);
      if (mark) return [{ ...mark, markedAt }];
      const scope = scopeInPath(object.name);
      if (scope) return [{ formatVersion: 1, scope, before: markedAt, reason: "", markedAt, unreadable: uri }];
      onJunk?.(uri);
      return [];
    };
    const objects = this.originals(`${VAULT_ROOTS.erasures}/`, Number.POSITIVE_INFINITY);
    const marks: ErasureMark[] = [];
    for await (const found of pMapIterable(objects, read, { concurrency: READS_AT_ONCE })) marks.push(...found);
    return marks.sort((a, b) => a.markedAt.localeCompare(b.markedAt));
  }

  /**
   * Stops a scope's copies from being restored: those of an instant earlier than `before`, and a whole dataset's
   * definitions too, or the views and routines in them that it names. It can be repeated. Syncs go on locking their copies
   * unless the erasure is also on record in the catalog.
   */
  async markErased(mark: Omit<ErasureMark, "markedAt" | "formatVersion">): Promise<void> {
    const json = formatDocument(ERASURE, erasureMarkSchema.parse({ formatVersion: 1, ...mark }));
    await this.objects.add(this.at(`${folderOf(VAULT_ROOTS.erasures, mark.scope)}${digest(json, 32)}.json`), json);
  }

  private parse<T>(type: DocumentType<T>, text: string | Buffer, { name }: Generation): Promise<T | undefined> {
    return unlessNewer(
      () => parseDocument(type, text, formatGcsUri(this.at(name))),
      () => {},
    );
  }

  private async *held<T extends Dated>(
    root: string,
    type: DocumentType<T>,
    scope: NameScope | undefined,
    onJunk?: OnJunk,
  ): AsyncGenerator<VaultDocument<T>> {
    const summaryOf = async (object: Generation): Promise<VaultDocument<T> | undefined> => {
      const listed = await this.parse(type, metadataOf(object) ?? "", object);
      const isAsNamed = listed && object.name.endsWith(nameEnding(formatDocument(type, listed)));
      const summary = isAsNamed ? listed : await this.read(type, object);
      const isInPlace = summary && object.name.startsWith(`${stemOf(root, summary)}_`);
      // A copy of a time to come would pass for the newest for as long as it liked.
      if (isInPlace && Date.parse(summary.instant) <= Date.parse(object.timeCreated)) return { summary, object };
      onJunk?.(formatGcsUri(this.at(object.name)));
      return undefined;
    };
    const objects = this.originals(prefixOf(root, scope));
    for await (const held of pMapIterable(objects, summaryOf, { concurrency: READS_AT_ONCE })) {
      if (held && isInScope(scope, held.summary.source)) yield held;
    }
  }
}

/** Gathers a listing into one list for each table or dataset. */
export async function* bySource<T extends Dated>(
  listing: AsyncIterable<VaultDocument<T>>,
): AsyncGenerator<VaultDocument<T>[]> {
  let group: VaultDocument<T>[] = [];
  for await (const held of listing) {
    if (group[0] && formatName(group[0].summary.source) !== formatName(held.summary.source)) {
      yield group;
      group = [];
    }
    group.push(held);
  }
  if (group.length > 0) yield group;
}
