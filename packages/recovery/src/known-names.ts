import {
  catalogBucketOf,
  type DatasetRef,
  didYouMean,
  formatName,
  InputError,
  isOneTable,
  type NameScope,
  patternOf,
  type ResourceRef,
} from "@bqbm/core";
import { allItems, type Cloud, unlessStatus } from "@bqbm/gcp";
import { Catalog } from "@bqbm/repository";
import { tableAt } from "@bqbm/table-writer";
import { listDefinitions } from "./definitions/list.ts";

/** Neither BigQuery nor the catalog knows the name. */
export class NoSuchName extends InputError {}

/** @returns undefined when the caller may not list them, and so cannot tell. */
async function namesIn(
  cloud: Cloud,
  catalog: Catalog,
  { project, dataset }: ResourceRef,
): Promise<string[] | undefined> {
  const list = async (): Promise<string[]> =>
    dataset === undefined
      ? (await allItems((token) => cloud.tables.listDatasets(project, token))).map(({ ref }) => ref.dataset)
      : (await allItems((token) => cloud.tables.listTables({ project, dataset }, token))).map(({ ref }) => ref.table);
  const live = await unlessStatus(
    403,
    unlessStatus(404, list()).then((names) => names ?? []),
  );
  const backedUp = await unlessStatus(
    403,
    unlessStatus(404, catalog.namesUnder({ project, dataset })).then((names) => names ?? []),
  );
  return live && backedUp && [...backedUp, ...live, ...(await savedNames(catalog, { project, dataset }))];
}

/** The datasets that have definitions, or the views and routines in a dataset's last two versions. */
async function savedNames({ definitions }: Catalog, scope: ResourceRef): Promise<string[]> {
  const list = async (): Promise<string[]> => {
    const names: string[] = [];
    for await (const versions of definitions.byDataset(scope, { onNewer: () => {} })) {
      if (scope.dataset === undefined) names.push(versions[0].source.dataset);
      for (const summary of scope.dataset === undefined ? [] : versions.slice(0, 2)) {
        const { views = [], routines = [] } = (await definitions.read(summary))?.definitions ?? {};
        names.push(...[...views, ...routines].map(({ name }) => name));
      }
    }
    return names;
  };
  return (await unlessStatus(403, unlessStatus(404, list()))) ?? [];
}

/**
 * Tells a misspelt name from one whose table or dataset is gone.
 * @param depth With `dataset`, any table in a known dataset passes.
 * @throws NoSuchName, with the closest name that there is.
 */
export async function requireKnownName(
  cloud: Cloud,
  scope: NameScope | undefined,
  depth: "dataset" | "table" = "dataset",
  catalog: Catalog = new Catalog(cloud, catalogBucketOf(cloud.connection.project)),
): Promise<void> {
  if (!scope) return;
  const { project, dataset, table } = patternOf(scope)?.parent ?? scope;
  const isThere = async (look: Promise<unknown>): Promise<boolean> =>
    (await unlessStatus(403, look.then(Boolean))) ?? true;
  // A loss on record tells of a table whose last backup has been pruned.
  const hasBackups = async (ref: DatasetRef & { table?: string }): Promise<boolean> =>
    (await isThere(unlessStatus(404, catalog.list(ref).next()).then((first) => first?.value))) ||
    (await isThere(
      unlessStatus(404, catalog.losses.read(ref)).then((stored) =>
        stored?.losses.some(({ table }) => table === (ref.table ?? table)),
      ),
    )) ||
    isThere(unlessStatus(404, listDefinitions({ catalog }, ref, { onNewer: () => {} })).then((all) => all?.length));
  const refuse = (kind: string, ref: ResourceRef, typed: string, known: string[]): NoSuchName => {
    const advice = known.length > 0 ? didYouMean(typed, known) : "`bqbm backups` lists what has been backed up.";
    // People type dataset.table, as they do in SQL.
    const form = kind === "project" && table === undefined ? " A table's name is project.dataset.table." : "";
    return new NoSuchName(`No such ${kind}: ${formatName(ref)} does not exist, and has no backup. ${advice}${form}`);
  };

  if (
    dataset === undefined ||
    !((await isThere(cloud.tables.findDataset({ project, dataset }))) || (await hasBackups({ project, dataset })))
  ) {
    const datasets = await namesIn(cloud, catalog, { project });
    if (!datasets || (dataset === undefined && datasets.length > 0)) return;
    if (dataset !== undefined && datasets.length > 0) throw refuse("dataset", { project, dataset }, dataset, datasets);
    throw refuse(
      "project",
      { project },
      project,
      (await unlessStatus(403, unlessStatus(404, catalog.namesUnder()))) ?? [],
    );
  }
  if (depth === "dataset" || table === undefined || !isOneTable(scope)) return;
  if (
    (await hasBackups(scope)) ||
    (await isThere(cloud.tables.findTable(scope))) ||
    (await isThere(tableAt(cloud.tables, scope, 0)))
  )
    return;
  throw refuse("table", scope, table, (await namesIn(cloud, catalog, { project, dataset })) ?? []);
}
