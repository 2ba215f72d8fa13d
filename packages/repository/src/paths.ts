import { type GcsPath, type NameScope, pathSegment, patternOf, type ResourceRef } from "@bqbm/core";
import { allItems, type StorageApi } from "@bqbm/gcp";

/** `<root>/project=P/dataset=D/table=T/`, as far as the reference goes. */
export function folderOf(root: string, { project, dataset, table }: ResourceRef): string {
  const datasetPart = dataset === undefined ? "" : `dataset=${pathSegment(dataset)}/`;
  const tablePart = table === undefined ? "" : `table=${pathSegment(table)}/`;
  return `${root}/project=${project}/${datasetPart}${tablePart}`;
}

/** The scope of the `folderOf` that an object lies in. A name that was cut becomes the pattern of all that start so. */
export function scopeInPath(path: string): NameScope | undefined {
  const [, project, dataset, table] = /\/project=([^/]+)\/(?:dataset=([^/]+)\/(?:table=([^/]+)\/)?)?/.exec(path) ?? [];
  const uncut = (segment?: string): string | undefined => segment?.replace(/~.*/, "*");
  return project === undefined ? undefined : { project, dataset: uncut(dataset), table: uncut(table) };
}

/** So many characters of a name are in its path segment, however long the name is. */
const UNCUT_CHARACTERS = 70;

/** How the names of a scope's objects start. A very long pattern's takes in more, so check with `isInScope`. */
export function prefixOf(root: string, scope: NameScope | undefined): string {
  if (!scope) return `${root}/`;
  const pattern = patternOf(scope);
  if (!pattern) return folderOf(root, scope);
  const start = [...pattern.prefix].slice(0, UNCUT_CHARACTERS).join("");
  return `${folderOf(root, pattern.parent)}${scope.table === undefined ? "dataset" : "table"}=${start}`;
}

/** The names of the folders that `folderOf` makes right under a root, a project or a dataset. */
export async function namesUnder(
  storage: StorageApi,
  root: GcsPath,
  parent?: Omit<ResourceRef, "table">,
): Promise<string[]> {
  const prefix = {
    ...root,
    path: parent ? folderOf(root.path, { project: parent.project, dataset: parent.dataset }) : `${root.path}/`,
  };
  const folders = await allItems((pageToken) => storage.listFolders(prefix, pageToken));
  return folders.map((folder) => folder.slice(folder.indexOf("=", prefix.path.length) + 1, -1));
}
