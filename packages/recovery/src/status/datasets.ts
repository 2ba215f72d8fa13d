import {
  byKey,
  type CompiledScope,
  type DatasetRef,
  entityOfTask,
  firstTasks,
  formatName,
  isDatasetId,
  messageOf,
  type ScopeTask,
} from "@bqbm/core";
import { type BranchTask, listBranch, type ScopeApis } from "@bqbm/gcp";
import type { Catalog } from "@bqbm/repository";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import type { Unlisted } from "./report.ts";

/** A dataset, and the part of it that is asked about. */
export interface DatasetWork {
  dataset: DatasetRef;
  /** Known if a listing showed the dataset. */
  location?: string;
  /** The scopes that take in the whole dataset, less their exclusions. */
  scopes: Set<CompiledScope>;
  /** Tables that a scope names. */
  named: Set<string>;
}

/** Follows scopes down to their datasets, each of which comes once, however many scopes hold it. */
export async function findDatasets(
  apis: ScopeApis,
  catalog: Pick<Catalog, "namesUnder">,
  scopes: CompiledScope[],
  onUnlisted?: (scope: string, error: unknown) => void,
): Promise<{ datasets: DatasetWork[]; unlisted: Unlisted[] }> {
  const datasets = new Map<string, DatasetWork>();
  const unlisted = new Map<string, Unlisted>();
  const workOn = ({ project, dataset }: DatasetRef): DatasetWork => {
    const name = formatName({ project, dataset });
    const work = datasets.get(name) ?? { dataset: { project, dataset }, scopes: new Set(), named: new Set() };
    datasets.set(name, work);
    return work;
  };
  const report = (task: ScopeTask, reason: string): void => {
    const scope = entityOfTask(task);
    unlisted.set(scope, { scope, reason });
  };

  const giveUp = (task: ScopeTask, error: unknown): ScopeTask[] => {
    report(task, messageOf(error));
    onUnlisted?.(entityOfTask(task), error);
    return [];
  };

  const list = async (scope: CompiledScope, task: BranchTask): Promise<ScopeTask[]> => {
    const { items, nextPageToken, unreachable } = await listBranch(apis, scope, task);
    if (unreachable?.length) report(task, `BigQuery could not list its datasets in ${unreachable.join(", ")}.`);
    if (nextPageToken) return [...items, { ...task, pageToken: nextPageToken }];
    if (task.kind !== "datasets") return items;
    // BigQuery leaves out a deleted dataset and a forbidden one alike. Listing its tables tells them apart.
    const { project } = task;
    for (const dataset of (await catalog.namesUnder({ project })).filter(isDatasetId)) {
      if (!scope.excludesDataset({ project, dataset })) workOn({ project, dataset }).scopes.add(scope);
    }
    return items;
  };

  for (const scope of scopes) {
    const perform = async (task: ScopeTask): Promise<ScopeTask[]> => {
      if (task.kind === "tables" && task.location) workOn(task.dataset).location = task.location;
      if (task.kind === "tables") workOn(task.dataset).scopes.add(scope);
      else if (task.kind === "table") workOn(task.table).named.add(task.table.table);
      else return list(scope, task).catch((error: unknown) => giveUp(task, error));
      return [];
    };
    for (let tasks = firstTasks(scope); tasks.length > 0; ) {
      tasks = (await pMap(tasks, perform, { concurrency: CALLS_AT_ONCE })).flat();
    }
  }
  // In order, so that neighbours share the pages of the state listing.
  const sorted = [...datasets].sort(byKey);
  return { datasets: sorted.map(([, work]) => work), unlisted: [...unlisted.values()] };
}
