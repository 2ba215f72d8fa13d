import {
  type DatasetRef,
  type DefinitionsState,
  type DefinitionsSummary,
  type DefinitionsVersion,
  datasetName,
  formatGcsUri,
  formatName,
  type Grantable,
  grantablesOf,
  isDatasetId,
  type NameScope,
  objectKey,
  type Unread,
} from "@bqbm/core";
import type { Catalog } from "@bqbm/repository";
import { catalogOf, type RestoreContext } from "../context.ts";
import { once } from "../warehouse.ts";

/** What the catalog holds of datasets' definitions. Each thing is read once for a plan. */
export class SavedDefinitions {
  private readonly catalog: Catalog;
  private readonly scopes = new Map<string, Promise<DatasetRef[]>>();
  private readonly listings = new Map<string, Promise<DefinitionsSummary[]>>();
  private readonly versions = new Map<string, Promise<DefinitionsVersion | undefined>>();
  private readonly states = new Map<string, Promise<DefinitionsState>>();

  /** @param damaged Gets the address of each version that cannot be read. */
  constructor(
    context: RestoreContext,
    private readonly damaged: string[],
  ) {
    this.catalog = catalogOf(context, "backups");
  }

  /** The datasets that a scope reaches into, and that have a version. */
  datasetsIn({ project, dataset }: NameScope): Promise<DatasetRef[]> {
    return once(this.scopes, formatName({ project, dataset }), async () => {
      const note = (text: string): void => void this.damaged.push(/gs:\/\/\S+/.exec(text)?.[0] ?? text);
      const found: DatasetRef[] = [];
      for await (const versions of this.catalog.definitions.byDataset(
        { project, dataset },
        { onDamaged: note, onNewer: note },
      )) {
        found.push(versions[0].source);
        this.listings.set(datasetName(versions[0].source), Promise.resolve(versions));
      }
      return found;
    });
  }

  /** Newest first. */
  async summaries(dataset: DatasetRef): Promise<DefinitionsSummary[]> {
    const isListed = this.listings.has(datasetName(dataset)) || !isDatasetId(dataset.dataset);
    if (!isListed) await (this.scopes.get(dataset.project) ?? this.datasetsIn(dataset));
    return (await this.listings.get(datasetName(dataset))) ?? [];
  }

  /** The version that held at a time, then the earlier ones. A damaged one is passed over. */
  async *upTo(dataset: DatasetRef, asOf = Infinity): AsyncGenerator<DefinitionsVersion, undefined> {
    for (const summary of await this.summaries(dataset)) {
      const version = Date.parse(summary.instant) <= asOf ? await this.read(summary) : undefined;
      if (version) yield version;
    }
  }

  async asOf(dataset: DatasetRef, asOf?: number): Promise<DefinitionsVersion | undefined> {
    return (await this.upTo(dataset, asOf).next()).value;
  }

  /** The newest version, up to a time, in which the dataset had this. Without `on`, a table or a routine. */
  async lastWith(
    dataset: DatasetRef,
    { on, name }: Pick<Grantable, "name"> & Partial<Grantable>,
    asOf?: number,
  ): Promise<DefinitionsVersion | undefined> {
    const keys = (on ? [on] : (["table", "routine"] as const)).map((each) => objectKey({ on: each, name }));
    for await (const version of this.upTo(dataset, asOf))
      if (keys.some((key) => keysIn(version).has(key))) return version;
    return undefined;
  }

  /** When a run first found the dataset to be no longer as this version has it. A damaged one tells nothing. */
  async supersededAt({ source, instant }: DefinitionsSummary): Promise<number> {
    for (const next of (await this.summaries(source)).toReversed())
      if (next.instant > instant && (await this.read(next))) return Date.parse(next.instant);
    return Infinity;
  }

  /** The last time that a run is known to have read a part as this version has it. */
  async seenAt(version: DefinitionsVersion, part: Unread["part"]): Promise<string> {
    const { version: newest, checkedAt, losses = [] } = await this.state(version.source);
    for await (const each of this.upTo(version.source, Date.parse(version.instant))) {
      if (wasRefused(each, part)) continue;
      const held = losses.filter((loss) => loss.version === each.id).map(({ goodAt }) => goodAt);
      return (newest?.id === each.id && checkedAt) || held.sort().at(-1) || each.instant;
    }
    return version.instant;
  }

  /** What runs have noticed of the dataset. */
  state({ project, dataset }: DatasetRef): Promise<DefinitionsState> {
    const ref = { project, dataset };
    return once(this.states, datasetName(ref), async () => (await this.catalog.losses.read(ref)).definitions ?? {});
  }

  read(summary: DefinitionsSummary): Promise<DefinitionsVersion | undefined> {
    return once(this.versions, summary.id, async () => {
      const version = await this.catalog.definitions.read(summary);
      if (!version) this.damaged.push(formatGcsUri(this.catalog.definitions.location(summary)));
      return version;
    });
  }
}

/** What runs were refused is carried over from version to version. */
export const wasRefused = (version: DefinitionsVersion, part: Unread["part"]): boolean =>
  version.definitions.unread.some((each) => each.part === part && each.permission);

const keys = new WeakMap<DefinitionsVersion, Set<string>>();

/** The `objectKey` of all that it held, since a routine may have the name of a table or view. */
export function keysIn(version: DefinitionsVersion): Set<string> {
  const known = keys.get(version) ?? new Set(grantablesOf(version.definitions.contents).map(objectKey));
  keys.set(version, known);
  return known;
}
