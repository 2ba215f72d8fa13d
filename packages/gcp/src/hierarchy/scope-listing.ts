import { CloudError, type CompiledScope, folderTasks, Refusal, type ScopeTask } from "@bqbm/core";
import type { TablesApi } from "../bigquery/tables.ts";
import type { Page } from "../pages.ts";
import type { ResourceManager } from "./resource-manager.ts";

export interface ScopeApis {
  resources: ResourceManager;
  tables: TablesApi;
}

/** A task that finds further tasks, and no tables yet. */
export type BranchTask = Exclude<ScopeTask, { kind: "tables" | "table" }>;

/** Its reason is only "invalid", so the text has to tell. */
const hasBigQueryOff = (error: unknown): boolean =>
  error instanceof CloudError && error.status === 400 && error.message.includes("has not enabled BigQuery");

/** One page of what lies in a folder or project, less exclusions. `unreachable` names locations missing from it. */
export async function listBranch(
  { resources, tables }: ScopeApis,
  scope: CompiledScope,
  task: BranchTask,
): Promise<Page<ScopeTask> & { unreachable?: string[] }> {
  switch (task.kind) {
    case "subfolders": {
      const page = await resources.listFolders(task.folder, task.pageToken);
      return { ...page, items: page.items.flatMap(folderTasks) };
    }
    case "projects": {
      const page = await resources.listProjects(task.folder, task.pageToken);
      const projects = page.items.filter((project) => !scope.excludesProject(project));
      return { ...page, items: projects.map((project) => ({ kind: "datasets", project })) };
    }
    case "datasets": {
      const page = await tables.listDatasets(task.project, task.pageToken).catch((error: unknown) => {
        // A folder holds projects of all kinds. Only in one that the scope names is this a fault.
        if (!hasBigQueryOff(error) || scope.roots.projects.includes(task.project)) throw error;
      });
      if (!page) return { items: [] };
      const isEmpty = page.items.length + page.unreachable.length === 0 && !task.pageToken && !page.nextPageToken;
      if (isEmpty) await requireSight(resources, task.project);
      const datasets = page.items.filter(({ ref }) => !scope.excludesDataset(ref));
      return { ...page, items: datasets.map(({ ref, location }) => ({ kind: "tables", dataset: ref, location })) };
    }
  }
}

/** BigQuery lists a project whose datasets are all forbidden as one that has none. */
async function requireSight(resources: ResourceManager, project: string): Promise<void> {
  if (await resources.holds(project, "bigquery.datasets.get")) return;
  throw new Refusal(
    "accessDenied",
    `No dataset of ${project} can be seen, because the account lacks bigquery.datasets.get there. Grant it ` +
      "roles/bigquery.metadataViewer on the project, or take the project out of the scope.",
  );
}
