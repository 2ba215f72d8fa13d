import {
  datasetName,
  type Problem,
  type ResolvedFallback,
  resolveFallback,
  type Settings,
  type TableRef,
} from "@bqbm/core";
import { type Cloud, ResourceManager } from "@bqbm/gcp";
import { type EffectivePolicy, effectivePolicy } from "./effective-policy.ts";
import type { TableFiles } from "./table-files.ts";

export interface TablePolicy extends EffectivePolicy {
  /** Why the owner's file, or an override that inherits, is not used. */
  problems: Problem[];
  isFileBroken: boolean;
  /** The fallback that applies, or that would without the owner's file. */
  fallback: ResolvedFallback;
}

export const whatIsBroken = ({ isFileBroken }: Pick<TablePolicy, "isFileBroken">): string =>
  isFileBroken ? "Its policy file is broken" : "Its override is incomplete";

/**
 * The one way to find a table's policy.
 * @param folders The numbers of the project's folders, nearest first. Called only if the answer needs them.
 * @param location The table's, or undefined if its dataset is gone. Called only if the answer needs it.
 */
export async function lookUpPolicy(
  settings: Settings,
  table: TableRef,
  { state, file }: TableFiles,
  folders: () => Promise<string[]>,
  location: () => Promise<string | undefined>,
): Promise<TablePolicy> {
  const fallback = await resolveFallback(settings.fallback, table, folders);
  const effective = await effectivePolicy({ settings, table, file, state: state.value, fallback, location });
  const standsAlone = effective.origin === "owner" && file?.result.ok && file.result.policy;
  const problems = standsAlone ? [] : [...effective.problems, ...fallback.problems];
  return Object.assign(effective, { problems, isFileBroken: effective.problems.length > 0, fallback });
}

/** `lookUpPolicy` for a command, which asks for each project's folders and each dataset's location at most once. */
export class PolicyLookup {
  private readonly folders = new Map<string, Promise<string[]>>();
  private readonly locations = new Map<string, Promise<string | undefined>>();

  constructor(
    private readonly cloud: Cloud,
    private readonly settings: Settings,
    readonly resources: ResourceManager,
  ) {}

  foldersOf(project: string): Promise<string[]> {
    const folders = this.folders.get(project) ?? this.resources.foldersOf(project);
    this.folders.set(project, folders);
    return folders;
  }

  locationOf({ project, dataset }: TableRef): Promise<string | undefined> {
    const ref = { project, dataset };
    const location =
      this.locations.get(datasetName(ref)) ?? this.cloud.tables.findDataset(ref).then((found) => found?.location);
    this.locations.set(datasetName(ref), location);
    return location;
  }

  of(table: TableRef, files: TableFiles): Promise<TablePolicy> {
    return lookUpPolicy(
      this.settings,
      table,
      files,
      () => this.foldersOf(table.project),
      () => this.locationOf(table),
    );
  }
}

export async function withPolicies<T>(
  { cloud, settings }: { cloud: Cloud; settings: Settings },
  use: (policies: PolicyLookup) => Promise<T>,
): Promise<T> {
  const resources = new ResourceManager(cloud.connection);
  try {
    return await use(new PolicyLookup(cloud, settings, resources));
  } finally {
    await resources.close();
  }
}
