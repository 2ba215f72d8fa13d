import { type Config, resolveFallback, type TableRef } from "@bqbm/core";
import type { ResourceManager } from "@bqbm/gcp";
import { type EffectivePolicy, effectivePolicy, type TableFiles } from "@bqbm/repository";

/** Finds tables' policies as the configurator does, asking for each project's folders at most once. */
export class PolicyLookup {
  private readonly folders = new Map<string, Promise<string[]>>();

  constructor(
    private readonly config: Config,
    private readonly resources: ResourceManager,
  ) {}

  foldersOf(project: string): Promise<string[]> {
    const folders = this.folders.get(project) ?? this.resources.foldersOf(project);
    this.folders.set(project, folders);
    return folders;
  }

  async of(table: TableRef, { state, file }: TableFiles): Promise<EffectivePolicy> {
    const { config } = this;
    const fallback = await resolveFallback(config.fallback, table, () => this.foldersOf(table.project));
    return effectivePolicy({ config, table, file, state: state.value, fallback: fallback.policy });
  }
}
