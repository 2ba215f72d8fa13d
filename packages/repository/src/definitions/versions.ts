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
} from "@bqbm/core";
import { ABSENT, type Cloud, eachItem } from "@bqbm/gcp";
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
const MAX_VERSION_BYTES = 256 * 1024 * 1024;

const NAME = "version of a dataset's definitions";
const VERSION: DocumentType<DefinitionsVersion> = { name: NAME, version: 1, schema: definitionsVersionSchema };
const SUMMARY: DocumentType<DefinitionsSummary> = { name: NAME, version: 1, schema: definitionsSummarySchema };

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

  location({ source, instant, id }: DefinitionsSummary): GcsPath {
    const folder = folderOf(this.base.path + DEFINITIONS_ROOT, source);
    return { bucket: this.base.bucket, path: `${folder}${instant.replace(/[-:.]/g, "")}-${id}.json` };
  }

  /** Can be repeated. @param replaces The generation of a damaged object that is in its place. */
  async add(version: DefinitionsVersion, replaces: string = ABSENT): Promise<void> {
    const summary = asMetadata(formatDocument(SUMMARY, definitionsSummarySchema.parse(version)));
    await this.cloud.storage.writeJson(this.location(version), formatDocument(VERSION, version), replaces, summary);
  }

  /** @returns undefined for one that is gone, or damaged. */
  read(summary: DefinitionsSummary): Promise<DefinitionsVersion | undefined> {
    return this.readAt(this.location(summary));
  }

  async readAt(location: GcsPath): Promise<DefinitionsVersion | undefined> {
    const stored = await this.cloud.storage.read(location, MAX_VERSION_BYTES);
    const version = stored && parseDocument(VERSION, stored.bytes, formatGcsUri(location));
    if (!stored || !version) return undefined;
    // The checksum covers keys that a later release has added, which the schema leaves out.
    const { definitions } = JSON.parse(stored.bytes.toString());
    return definitionChecksum(definitions) === version.checksum ? version : undefined;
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

  async remove(version: ListedDefinitions): Promise<void> {
    await this.cloud.storage.remove(this.location(version), version.generation);
  }
}
