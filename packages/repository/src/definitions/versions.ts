import {
  type DatasetRef,
  type DefinitionsSummary,
  type DefinitionsVersion,
  definitionChecksum,
  definitionsSummarySchema,
  definitionsVersionSchema,
  formatGcsUri,
  type GcsPath,
  isInScope,
  type NameScope,
  parseGcsUri,
  Refusal,
} from "@bqbm/core";
import { ABSENT, type Cloud, eachItem, type ListedObject, LockedObjects, unlessStatus } from "@bqbm/gcp";
import {
  asMetadata,
  type DocumentType,
  formatDocument,
  metadataOf,
  type OnNewer,
  parseDocument,
  unlessNewer,
} from "../documents.ts";
import { folderOf, prefixOf } from "../paths.ts";

/** The folder of the versions, in the catalog bucket and in an export destination. */
export const DEFINITIONS_ROOT = "definitions";
const COPY = new RegExp(String.raw`^(gs://.+/)${DEFINITIONS_ROOT}/project=[^/]+/dataset=[^/]+/\d{8}T\d{9}Z-\w+\.json$`);
const MAX_VERSION_BYTES = 256 * 1024 * 1024;

const NAME = "version of a dataset's definitions";
const VERSION: DocumentType<DefinitionsVersion> = { name: NAME, version: 1, schema: definitionsVersionSchema };
const SUMMARY: DocumentType<DefinitionsSummary> = { name: NAME, version: 1, schema: definitionsSummarySchema };

/** @returns undefined for one that is damaged. */
export function parseVersion(bytes: Buffer, uri: string): DefinitionsVersion | undefined {
  const version = parseDocument(VERSION, bytes, uri);
  // The checksum covers keys that a later release has added, which the schema leaves out.
  return version && definitionChecksum(JSON.parse(bytes.toString()).definitions) === version.checksum
    ? version
    : undefined;
}

export interface ListedDefinitions extends DefinitionsSummary {
  generation: string;
}

export interface DefinitionsListeners {
  /** Without it, a version that a later release wrote ends the listing. */
  onNewer?: OnNewer;
  onDamaged?(uri: string): void;
}

/** The versions of datasets' definitions under one root: in the catalog bucket, or their copies somewhere else. */
export class DefinitionVersions {
  /** @param base What their folder is in. Its path is empty or ends in a slash. */
  constructor(
    private readonly cloud: Cloud,
    private readonly base: GcsPath,
  ) {}

  /** Those that a copy lies among, or undefined if this is not the address of one. */
  static around(cloud: Cloud, uri: string): DefinitionVersions | undefined {
    const base = COPY.exec(uri)?.[1];
    return base === undefined ? undefined : new DefinitionVersions(cloud, parseGcsUri(base));
  }

  location({ source, instant, id }: DefinitionsSummary): GcsPath {
    const folder = folderOf(this.base.path + DEFINITIONS_ROOT, source);
    return { bucket: this.base.bucket, path: `${folder}${instant.replace(/[-:.]/g, "")}-${id}.json` };
  }

  /** Can be repeated. */
  async add(version: DefinitionsVersion): Promise<void> {
    await this.write(version, formatDocument(VERSION, version), ABSENT);
  }

  /** Adds a whole version byte for byte, also in place of a damaged one. It reads nothing here but a listing. */
  async adopt(version: DefinitionsSummary, from: GcsPath): Promise<void> {
    const source = await this.cloud.storage.read(from, MAX_VERSION_BYTES);
    if (!source) throw new Refusal("notFound", `${formatGcsUri(from)} is gone.`);
    const present = await this.find(version);
    if (!present || !(await this.isIntact(version, present, from)))
      await this.write(version, source.bytes.toString(), present?.generation ?? ABSENT);
  }

  /** Whether a version is there as it was written. It takes only the right to list. @param original Of this copy. */
  async has(version: DefinitionsSummary, original: GcsPath): Promise<boolean> {
    const object = await this.find(version);
    return object !== undefined && (await this.isIntact(version, object, original));
  }

  /** @returns undefined for one that is gone, or damaged. */
  read(summary: DefinitionsSummary): Promise<DefinitionsVersion | undefined> {
    return this.readAt(this.location(summary));
  }

  async readAt(location: GcsPath): Promise<DefinitionsVersion | undefined> {
    const stored = await this.cloud.storage.read(location, MAX_VERSION_BYTES);
    return stored && parseVersion(stored.bytes, formatGcsUri(location));
  }

  /** A whole version as it is stored, to be copied. */
  async textOf(summary: DefinitionsSummary): Promise<string | undefined> {
    const location = this.location(summary);
    const stored = await this.cloud.storage.read(location, MAX_VERSION_BYTES);
    return stored && parseVersion(stored.bytes, formatGcsUri(location)) && stored.bytes.toString();
  }

  /** One dataset's versions, newest first. */
  async versionsOf({ project, dataset }: DatasetRef, listeners?: DefinitionsListeners): Promise<ListedDefinitions[]> {
    for await (const versions of this.byDataset({ project, dataset }, listeners)) return versions;
    return [];
  }

  /** The versions of each dataset that a scope reaches into, newest first, at one call for a thousand versions. */
  async *byDataset(
    scope?: NameScope,
    listeners: DefinitionsListeners = {},
  ): AsyncGenerator<[ListedDefinitions, ...ListedDefinitions[]]> {
    const datasets = scope && { project: scope.project, dataset: scope.dataset };
    const prefix = { bucket: this.base.bucket, path: prefixOf(this.base.path + DEFINITIONS_ROOT, datasets) };
    let group: [ListedDefinitions, ...ListedDefinitions[]] | undefined;
    for await (const object of eachItem((pageToken) => this.cloud.storage.list(prefix, { pageToken }))) {
      const location = { bucket: prefix.bucket, path: object.name };
      const uri = formatGcsUri(location);
      const summary = await unlessNewer(async () => {
        const found = parseDocument(SUMMARY, metadataOf(object) ?? "", uri) ?? (await this.readAt(location));
        if (found && this.location(found).path === object.name) return definitionsSummarySchema.parse(found);
        listeners.onDamaged?.(uri);
        return undefined;
      }, listeners.onNewer);
      if (!summary || !isInScope(datasets, summary.source)) continue;
      const listed = { ...summary, generation: object.generation };
      if (group && isInScope(group[0].source, summary.source)) {
        group.unshift(listed);
      } else {
        if (group) yield group;
        group = [listed];
      }
    }
    if (group) yield group;
  }

  /** The copy goes first, since nothing else knows where it is. */
  async remove(version: ListedDefinitions): Promise<void> {
    const copies = DefinitionVersions.around(this.cloud, version.copy ?? "");
    const copy = copies && (await unlessStatus(404, copies.find(version)));
    if (copy) await this.cloud.storage.remove(copies.location(version), copy.generation);
    await this.cloud.storage.remove(this.location(version), version.generation);
  }

  /**
   * Deletes a version and its copy, and leaves no noncurrent generation of either.
   * @param keep Gives what is to take their place.
   */
  async erase(version: DefinitionsSummary, keep?: (whole: DefinitionsVersion) => DefinitionsVersion): Promise<void> {
    const { storage, versions } = this.cloud;
    const location = this.location(version);
    const copies = DefinitionVersions.around(this.cloud, version.copy ?? "");
    if (copies && version.copy !== formatGcsUri(location))
      await unlessStatus(404, copies.erase({ ...version, copy: undefined }, keep));
    const stored = keep && (await storage.read(location, MAX_VERSION_BYTES));
    // Not through the schema, so that the keys of a later release stay. A damaged one cannot be edited, and goes.
    const kept: DefinitionsVersion | undefined =
      stored && parseVersion(stored.bytes, formatGcsUri(location)) && keep(JSON.parse(stored.bytes.toString()));
    if (stored && kept) await this.write(kept, JSON.stringify(kept), stored.generation);
    for await (const { name, generation, timeDeleted } of new LockedObjects(storage).list(location)) {
      if (name !== location.path || (kept && !timeDeleted && generation !== stored?.generation)) continue;
      await versions.remove({ ...location, generation });
    }
  }

  /** Writing over an object takes its metadata away, but so may copying its bucket. */
  private async isIntact({ id }: DefinitionsSummary, object: ListedObject, original: GcsPath): Promise<boolean> {
    if (parseDocument(SUMMARY, metadataOf(object) ?? "", object.name)?.id === id) return true;
    return object.crc32c === (await this.findAt(original))?.crc32c;
  }

  private find(version: DefinitionsSummary): Promise<ListedObject | undefined> {
    return this.findAt(this.location(version));
  }

  private async findAt(location: GcsPath): Promise<ListedObject | undefined> {
    return (await this.cloud.storage.list(location)).items.find(({ name }) => name === location.path);
  }

  private async write(version: DefinitionsSummary, json: string, replaces: string): Promise<void> {
    const summary = asMetadata(formatDocument(SUMMARY, definitionsSummarySchema.parse(version)));
    await this.cloud.storage.writeJson(this.location(version), json, replaces, summary);
  }
}
