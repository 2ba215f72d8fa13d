// The vault in the shape of a catalog, so that restore, backups and verify work on it as they are.
import {
  type BackupKey,
  type BackupRecord,
  type BackupSummary,
  type DatasetRef,
  type DefinitionsSummary,
  type DefinitionsVersion,
  datasetName,
  type ErasureMark,
  erasureOf,
  type FileSet,
  fileSetsOf,
  firstDamage,
  formatGcsUri,
  formatName,
  groupBy,
  type NameScope,
  type ResourceRef,
  timeText,
  type UnchangedUntil,
  withoutErased,
} from "@bqbm/core";
import type { Generation } from "@bqbm/gcp";
import { Catalog, type OnUnreadable } from "../catalog.ts";
import type { DatasetReader } from "../dataset-documents.ts";
import {
  type DefinitionsListeners,
  DefinitionVersions,
  type ListedDefinitions,
  parseVersion,
} from "../definitions/versions.ts";
import { type DatasetLosses, LossDocuments } from "../losses/documents.ts";
import { folderOf, namesUnder } from "../paths.ts";
import { type CopySummary, MANIFEST, SYNC_NOTE, type SyncNote, VAULT_ROOTS } from "./layout.ts";
import { bySource, type Vault, type VaultDocument } from "./vault.ts";

const MAX_MARKS_SHOWN = 10;

export const junkNote = (uri: string): string =>
  `${uri} is left out: it is junk, or a later release wrote it. If nobody has upgraded bqbm, the vault's writer may be in ` +
  "other hands. Give --as-of a time before that began.";

function erasedBecause({ markedAt, by, reason, unreadable }: ErasureMark, asOf: number): string {
  if (unreadable) {
    return (
      `marked as erased at ${timeText(markedAt)} by ${unreadable}, which is junk or from a later release. Upgrade bqbm; ` +
      "if nobody erased it, give --as-of an earlier time, with --ignore-later-erasures"
    );
  }
  return (
    `erased at ${timeText(markedAt)}${by ? ` by ${by}` : ""}, for "${reason.slice(0, 200)}"` +
    (Date.parse(markedAt) > asOf ? "; if a thief marked it so, add --ignore-later-erasures" : "")
  );
}

/** It only reads. */
export class VaultCatalog extends Catalog {
  override readonly losses: LossDocuments;
  override readonly definitions: DefinitionVersions;
  private readonly unchangedUntil: Map<string, UnchangedUntil>;

  private constructor(
    readonly vault: Vault,
    private readonly marks: ErasureMark[],
    private readonly junkMarks: string[],
    note: SyncNote | undefined,
  ) {
    super(vault.cloud, vault.bucket);
    this.losses = new NotedLosses(vault, note);
    this.definitions = new VaultDefinitions(vault, marks);
    this.unchangedUntil = new Map(note?.unchanged.flatMap(({ ids, ...until }) => ids.map((id) => [id, until])));
  }

  /**
   * @param ignoresLaterErasures Nothing tells a thief's mark from a true one. So by default one that is later than the
   * vault's `asOf` counts too, and the copies that it covers say how to get past it.
   */
  static async open(vault: Vault, ignoresLaterErasures = false): Promise<VaultCatalog> {
    const junk: string[] = [];
    const marks = (await vault.erasures((uri) => junk.push(uri))).filter(
      ({ markedAt }) => !ignoresLaterErasures || Date.parse(markedAt) <= vault.asOf,
    );
    for (const object of await vault.syncNotes()) {
      const note = await vault.read(SYNC_NOTE, object);
      if (note) return new VaultCatalog(vault, marks, junk, note);
    }
    return new VaultCatalog(vault, marks, junk, undefined);
  }

  /** What to say when it has nothing of some names. */
  noCopyNote(names?: string): string {
    const { bucket, asOf } = this.vault;
    const when = Number.isFinite(asOf) ? ` that was synced by ${timeText(asOf)}` : "";
    const what = names ? `of ${names}` : "of a table";
    return `The vault has no copy ${what}${when}. \`bqbm backups --vault gs://${bucket}\` lists all that it has.`;
  }

  /**
   * Definitions that a mark covers are in no listing, so a plan and a verify have to tell of each mark that may be a
   * thief's, and of each that cannot be read.
   */
  erasureNotes(): string[] {
    const doubtful = this.marks.filter((mark) => this.isDoubtful(mark));
    const notes = doubtful.slice(0, MAX_MARKS_SHOWN).map((mark) => {
      const part = Date.parse(mark.before) < this.vault.asOf ? ` from before ${timeText(mark.before)}` : "";
      return `${formatName(mark.scope)}${part} is left out, as ${erasedBecause(mark, this.vault.asOf)}.`;
    });
    return [...notes, ...this.junkMarks.slice(0, MAX_MARKS_SHOWN).map(junkNote)];
  }

  /** Why a table's copies are all barred. Undefined if one is not, or only by a doubtful mark. */
  erasureOfAll(copies: BackupSummary[]): string | undefined {
    const trusted = this.marks.filter((mark) => !this.isDoubtful(mark));
    const marks = copies.map((copy) => erasureOf(trusted, copy));
    const last = marks.at(-1);
    return last && marks.every(Boolean) ? erasedBecause(last, this.vault.asOf) : undefined;
  }

  override async *list(scope?: NameScope, onUnreadable?: OnUnreadable): AsyncGenerator<BackupSummary> {
    const onJunk = (uri: string): void =>
      onUnreadable?.({ uri, message: junkNote(uri), isOf: (table) => uri.includes(folderOf("", table)) });
    for await (const copies of bySource(this.vault.copies(scope, onJunk))) {
      for (const rivals of groupBy(copies, ({ summary }) => summary.id).values()) {
        yield this.withLaterNews((await this.firstWhole(rivals)).summary);
      }
    }
  }

  override async *listSome(
    dataset: DatasetRef,
    tables: string[],
    onUnreadable?: OnUnreadable,
  ): AsyncGenerator<BackupSummary> {
    const wanted = new Set(tables);
    for await (const backup of this.list(dataset, onUnreadable)) if (wanted.has(backup.source.table)) yield backup;
  }

  override async read({ source, id }: BackupKey): ReturnType<Catalog["read"]> {
    const rivals: VaultDocument<CopySummary>[] = [];
    for await (const copy of this.vault.copies(source)) if (copy.summary.id === id) rivals.push(copy);
    const [first, ...others] = rivals;
    if (!first) return undefined;
    const { object } = await this.firstWhole([first, ...others]);
    const manifest = await this.vault.read(MANIFEST, object);
    return manifest && { value: this.withLaterNews(manifest), generation: object.generation, text: "" };
  }

  override storedFiles(sets: FileSet[]): Promise<ReadonlyMap<string, Generation>> {
    return this.vault.filesOf(sets);
  }

  override namesUnder(parent?: Omit<ResourceRef, "table">): Promise<string[]> {
    return namesUnder(this.vault.cloud.storage, this.vault.at(VAULT_ROOTS.copies), parent);
  }

  private isDoubtful({ markedAt, unreadable }: ErasureMark): boolean {
    return unreadable !== undefined || Date.parse(markedAt) > this.vault.asOf;
  }

  /** Of several manifests for one backup, a later one counts only where the earlier ones have lost their files. */
  private async firstWhole(
    rivals: [VaultDocument<CopySummary>, ...VaultDocument<CopySummary>[]],
  ): Promise<VaultDocument<CopySummary>> {
    if (rivals.length === 1) return rivals[0];
    rivals.sort((a, b) => Date.parse(a.object.timeCreated) - Date.parse(b.object.timeCreated));
    for (const rival of rivals) {
      const manifest = await this.vault.read(MANIFEST, rival.object);
      const sets = manifest && fileSetsOf(manifest);
      if (sets && !firstDamage(sets, await this.storedFiles(sets))) return rival;
    }
    return rivals[0];
  }

  private withLaterNews<T extends BackupSummary | BackupRecord>(backup: T): T {
    const mark = erasureOf(this.marks, backup);
    const lost = mark && { at: mark.markedAt, cause: erasedBecause(mark, this.vault.asOf), isPruned: true };
    return { ...backup, lost, unchangedUntil: this.unchangedUntil.get(backup.id) };
  }
}

/** The losses as the last sync found them. */
class NotedLosses extends LossDocuments {
  constructor(
    { cloud, bucket }: Vault,
    private readonly note: SyncNote | undefined,
  ) {
    super(cloud, bucket);
  }

  override async read(dataset: DatasetRef): Promise<DatasetLosses> {
    const name = datasetName(dataset);
    return { formatVersion: 1, losses: this.note?.losses[name] ?? [], definitions: this.note?.definitions[name] };
  }

  /** A vault has no such documents. */
  override async *all(): AsyncGenerator<DatasetLosses> {}

  override fromNow(): DatasetReader<DatasetLosses> {
    return (dataset) => this.read(dataset);
  }
}

class VaultDefinitions extends DefinitionVersions {
  constructor(
    private readonly vault: Vault,
    private readonly marks: ErasureMark[],
  ) {
    super(vault.cloud, vault.at(""));
  }

  override async *byDataset(
    scope?: NameScope,
    { onDamaged }: DefinitionsListeners = {},
  ): AsyncGenerator<[ListedDefinitions, ...ListedDefinitions[]]> {
    for await (const versions of bySource(this.vault.definitions(scope, onDamaged))) {
      // A version from which a view was erased is here twice, until the first lapses.
      const [newest, ...older] = [...groupBy(versions, ({ summary }) => `${summary.instant} ${summary.id}`).values()]
        .map(([first]) => first)
        .filter(({ summary }) => !erasureOf(this.marks, summary))
        .map(({ summary, object }) => ({ ...summary, copy: undefined, generation: object.generation }))
        .reverse();
      if (newest) yield [newest, ...older];
    }
  }

  override async read({ source, id }: DefinitionsSummary): Promise<DefinitionsVersion | undefined> {
    const rivals: Generation[] = [];
    for await (const { summary, object } of this.vault.definitions(source)) if (summary.id === id) rivals.push(object);
    const [first] = rivals.sort((a, b) => Date.parse(a.timeCreated) - Date.parse(b.timeCreated));
    const bytes = first && (await this.vault.bytesOf(first));
    const version = bytes && parseVersion(bytes, formatGcsUri(this.vault.at(first.name)));
    return version && withoutErased(version, (object) => !!erasureOf(this.marks, { ...version, source: object }));
  }
}
