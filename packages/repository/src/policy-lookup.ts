import { type ResolvedFallback, resolveFallback, type Settings, type TableRef } from "@bqbm/core";
import { type Cloud, ResourceManager } from "@bqbm/gcp";
import { type EffectivePolicy, effectivePolicy } from "./effective-policy.ts";
import type { TableFiles } from "./table-files.ts";

export interface TablePolicy extends EffectivePolicy {
  /** The fallback that applies, or that would without the owner's file. */
  fallback: ResolvedFallback;
}

/**
 * The one way to find a table's policy.
 * @param folders The numbers of the project's folders, nearest first. Called only if the answer needs them.
 */
export async function lookUpPolicy(
  settings: Settings,
  table: TableRef,
  { state, file }: TableFiles,
  folders: () => Promise<string[]>,
): Promise<TablePolicy> {
  const fallback = await resolveFallback(settings.fallback, table, folders);
  return { ...effectivePolicy({ settings, table, file, state: state.value, fallback: fallback.policy }), fallback };
}

/** `lookUpPolicy` for a command, which asks for each project's folders at most once. */
export class PolicyLookup {
  private readonly folders = new Map<string, Promise<string[]>>();

  constructor(
    private readonly settings: Settings,
    readonly resources: ResourceManager,
  ) {}

  foldersOf(project: string): Promise<string[]> {
    const folders = this.folders.get(project) ?? this.resources.foldersOf(project);
    this.folders.set(project, folders);
    return folders;
  }

  of(table: TableRef, files: TableFiles): Promise<TablePolicy> {
    return lookUpPolicy(this.settings, table, files, () => this.foldersOf(table.project));
  }
}

export async function withPolicies<T>(
  { cloud, settings }: { cloud: Cloud; settings: Settings },
  use: (policies: PolicyLookup) => Promise<T>,
): Promise<T> {
  const resources = new ResourceManager(cloud.connection);
  try {
    return await use(new PolicyLookup(settings, resources));
  } finally {
    await resources.close();
  }
}
