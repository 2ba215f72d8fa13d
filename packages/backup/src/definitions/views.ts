import { byName, type DatasetRef, type ViewDefinition, viewsSeal } from "@bqbm/core";
import { type DefinitionsReader, isCoveredByDigest, type ViewsDigest } from "@bqbm/gcp";

interface ViewsFacts {
  dataset: DatasetRef;
  runTime: number;
  /** Of all types, those that the scope leaves in. */
  names: string[];
  shown: ViewsDigest | undefined;
  /** The last version's views, and the last seal. */
  last: ViewDefinition[];
  seal: string | undefined;
}

/** Reads a dataset's views, but not those that BigQuery shows to be as the last version has them. */
export async function readViews(
  reader: DefinitionsReader,
  { dataset, runTime, names, shown, last, seal }: ViewsFacts,
): Promise<{ views: ViewDefinition[]; seal: string | undefined }> {
  if (!shown) return { views: await reader.views(names), seal };
  const sealOf = (views: ViewDefinition[]): string =>
    viewsSeal(dataset, views.filter(isCoveredByDigest), shown.digest, runTime);
  const unchanged = new Map(
    sealOf(last) === seal ? last.filter(isCoveredByDigest).map((view) => [view.name, view]) : [],
  );
  const read = await reader.views(names.filter((name) => !unchanged.has(name)));
  const views = [...read, ...names.flatMap((name) => unchanged.get(name) ?? [])].sort(byName);
  // A view that has changed since the query may be changed back, which the digest would not show.
  const isAsShown = read.filter(isCoveredByDigest).every(({ name }) => reader.modifiedAt(name) < shown.at);
  return { views, seal: isAsShown ? sealOf(views) : undefined };
}
