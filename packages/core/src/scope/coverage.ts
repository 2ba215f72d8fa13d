import type { DatasetRef, TableRef } from "../names.ts";
import type { CompiledScope } from "./compile.ts";

export type Coverage = "covered" | "excluded" | "notIncluded";

/**
 * Whether a run over a scope would reach a table. An exclusion list counts only at or below the level of the roots.
 * @param ancestorFolders The numbers of the project's folders. Called only if the answer needs them.
 */
export async function coverageOf(
  scope: CompiledScope,
  table: TableRef,
  ancestorFolders: () => Promise<string[]>,
): Promise<Coverage> {
  const { folders } = scope.roots;
  const { project, dataset } = table;
  const inFolder = folders.length > 0 && (await ancestorFolders()).some((folder) => folders.includes(folder));
  const viaProject = inFolder || scope.startsAt({ project });
  const viaDataset = viaProject || scope.startsAt({ project, dataset });
  if (!viaDataset && !scope.startsAt(table)) return "notIncluded";
  const isExcluded =
    (viaProject && scope.excludesProject(table.project)) ||
    (viaDataset && scope.excludesDataset(table)) ||
    scope.excludesTable(table);
  return isExcluded ? "excluded" : "covered";
}

/** Whether a run over a scope would list a dataset, and so back up its definitions. */
export async function coversDataset(
  scope: CompiledScope,
  { project, dataset }: DatasetRef,
  ancestorFolders: () => Promise<string[]>,
): Promise<boolean> {
  const ofAllTables = { ...scope, excludesTable: () => false };
  return (await coverageOf(ofAllTables, { project, dataset, table: "" }, ancestorFolders)) === "covered";
}
