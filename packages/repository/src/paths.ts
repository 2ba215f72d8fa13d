import { type NameScope, pathSegment, patternOf, type ResourceRef } from "@bqbm/core";

/** `<root>/project=P/dataset=D/table=T/`, as far as the reference goes. */
export function folderOf(root: string, { project, dataset, table }: ResourceRef): string {
  const datasetPart = dataset === undefined ? "" : `dataset=${pathSegment(dataset)}/`;
  const tablePart = table === undefined ? "" : `table=${pathSegment(table)}/`;
  return `${root}/project=${project}/${datasetPart}${tablePart}`;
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
