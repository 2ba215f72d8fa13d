import {
  byName,
  type DatasetDefinitions,
  type DatasetRef,
  type DefinitionsState,
  definitionsSeal,
  type RoutineDefinition,
  type ViewDefinition,
} from "@bqbm/core";
import { type DefinitionsReader, isCoveredByDigest, type ListedRoutine, type ViewsDigest } from "@bqbm/gcp";

/** Reads one dataset's views and routines, but not those that BigQuery shows to be as the last version has them. */
export class UnlessUnchanged {
  /** The last capture's, until this one has better. */
  readonly seals: NonNullable<DefinitionsState["seals"]>;

  constructor(
    private readonly dataset: DatasetRef,
    private readonly runTime: number,
    private readonly last: DatasetDefinitions | undefined,
    seals: DefinitionsState["seals"],
  ) {
    this.seals = { ...seals };
  }

  /** @param names Of all types, those that the scope leaves in. */
  async views(reader: DefinitionsReader, names: string[], shown: ViewsDigest | undefined): Promise<ViewDefinition[]> {
    if (!shown) return reader.views(names);
    const last = this.last?.views.filter(isCoveredByDigest) ?? [];
    const unchanged = new Map(
      this.sealOf(last, shown.digest) === this.seals.views ? last.map((view) => [view.name, view]) : [],
    );
    const read = await reader.views(names.filter((name) => !unchanged.has(name)));
    const views = [...read, ...names.flatMap((name) => unchanged.get(name) ?? [])].sort(byName);
    // A view that has changed since the query may be changed back, which the digest would not show.
    const isAsShown = read.filter(isCoveredByDigest).every(({ name }) => reader.modifiedAt(name) < shown.at);
    this.seals.views = isAsShown ? this.sealOf(views.filter(isCoveredByDigest), shown.digest) : undefined;
    return views;
  }

  async routines(reader: DefinitionsReader, listed: ListedRoutine[]): Promise<RoutineDefinition[]> {
    const sign = listed.toSorted(byName);
    const last = this.last?.routines ?? [];
    if (this.sealOf(last, sign) === this.seals.routines) return last;
    const routines = await reader.routines(listed.map(({ name }) => name));
    const isAsListed = routines.length === listed.length && listed.every(({ etag, modifiedAt }) => etag && modifiedAt);
    this.seals.routines = isAsListed && routines.length > 0 ? this.sealOf(routines, sign) : undefined;
    return routines;
  }

  private sealOf(definitions: unknown[], sign: unknown): string {
    return definitionsSeal(this.dataset, definitions, sign, this.runTime);
  }
}
