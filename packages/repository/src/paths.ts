import { pathSegment, type ResourceRef } from "@bqbm/core";

/** `<root>/project=P/dataset=D/table=T/`, as far as the reference goes. */
export function folderOf(root: string, { project, dataset, table }: ResourceRef): string {
  const datasetPart = dataset === undefined ? "" : `dataset=${pathSegment(dataset)}/`;
  const tablePart = table === undefined ? "" : `table=${pathSegment(table)}/`;
  return `${root}/project=${project}/${datasetPart}${tablePart}`;
}
