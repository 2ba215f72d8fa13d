import { type DefinitionsSummary, datasetName, isInScope, type NameScope } from "@bqbm/core";
import type { Catalog, DefinitionsListeners } from "@bqbm/repository";

export interface ListedVersion extends Pick<DefinitionsSummary, "id" | "instant" | "counts" | "copy"> {
  dataset: string;
}

/** Newest first in each dataset. For a scope that names tables, the versions that hold such a view or routine. */
export async function listDefinitions(
  { catalog }: { catalog: Catalog },
  scope: NameScope | undefined,
  listeners?: DefinitionsListeners,
): Promise<ListedVersion[]> {
  const holdsOne = async (summary: DefinitionsSummary): Promise<boolean> => {
    if (summary.counts.views + summary.counts.routines === 0) return false;
    const { views = [], routines = [] } = (await catalog.definitions.read(summary))?.definitions ?? {};
    return [...views, ...routines].some(({ name }) => isInScope(scope, { ...summary.source, table: name }));
  };
  const listed: ListedVersion[] = [];
  for await (const versions of catalog.definitions.byDataset(scope, listeners)) {
    for (const version of versions) {
      const { source, id, instant, counts, copy } = version;
      if (scope?.table === undefined || (await holdsOne(version)))
        listed.push({ dataset: datasetName(source), id, instant, counts, copy });
    }
  }
  return listed;
}
