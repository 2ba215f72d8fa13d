// Erasing stored definitions. A dataset's versions are deleted whole. Views and routines are taken out of them.
import {
  type DatasetRef,
  type DefinitionLoss,
  type DefinitionsState,
  datasetName,
  erasedObjects,
  formatGcsUri,
  groupBy,
  isInScope,
  type Loss,
  type NameScope,
  Refusal,
  withoutErased,
} from "@bqbm/core";
import type { DefinitionVersions, ListedDefinitions, RepositoryContext } from "@bqbm/repository";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";

export interface DoomedVersion extends ListedDefinitions {
  store: DefinitionVersions;
  /** The views and routines that are to go. Absent where the whole version is. */
  objects?: string[];
}

function refuseDamaged(uri: string): never {
  throw new Refusal("damagedRecord", `Nothing was erased: ${uri} is damaged. Delete it, and erase again.`);
}

/** Newest first in each dataset. @param stores The catalog's first. */
export async function doomedVersions(
  stores: DefinitionVersions[],
  scope: NameScope,
  before: string,
): Promise<DoomedVersion[]> {
  const found = new Map<string, DoomedVersion>();
  for (const store of stores) {
    // The copy that a version names is erased with it.
    const keyOf = (version: ListedDefinitions): string =>
      (store === stores[0] && version.copy) || formatGcsUri(store.location(version));
    for await (const versions of store.byDataset(scope, { onDamaged: refuseDamaged })) {
      for (const version of versions)
        if (version.instant < before && !found.has(keyOf(version))) found.set(keyOf(version), { ...version, store });
    }
  }
  if (scope.table === undefined) return [...found.values()];
  const ifHolding = async (version: DoomedVersion): Promise<DoomedVersion[]> => {
    const { store, counts } = version;
    if (counts.views + counts.routines === 0) return [];
    const whole = (await store.read(version)) ?? refuseDamaged(formatGcsUri(store.location(version)));
    const objects = erasedObjects(whole, (object) => isInScope(scope, object)).map(({ name }) => name);
    return objects.length > 0 ? [{ ...version, objects }] : [];
  };
  return (await pMap(found.values(), ifHolding, { concurrency: CALLS_AT_ONCE })).flat();
}

export const byDataset = (versions: DoomedVersion[]): [DoomedVersion, ...DoomedVersion[]][] => [
  ...groupBy(versions, ({ source }) => datasetName(source)).values(),
];

const losesDefinition = ({ status, version, name }: DefinitionLoss, doomed: DoomedVersion[]): boolean =>
  status === "open" && doomed.some(({ id, objects }) => id === version && objects?.includes(name) !== false);

/** The dropped views and routines whose last good definition is among these. */
export async function lossesClosedBy(
  { repository }: RepositoryContext,
  versions: DoomedVersion[],
): Promise<(DatasetRef & { table: string })[]> {
  const read = repository.catalog.losses.fromNow();
  const closed = await pMap(
    byDataset(versions),
    async (own) =>
      ((await read(own[0].source)).definitions?.losses ?? [])
        .filter((loss) => losesDefinition(loss, own))
        .map(({ name }) => ({ ...own[0].source, table: name })),
    { concurrency: CALLS_AT_ONCE },
  );
  return closed.flat();
}

/** The state goes first, so that the next run reads the dataset again whatever is cut off. */
export async function eraseVersions(
  { repository }: RepositoryContext,
  versions: [DoomedVersion, ...DoomedVersion[]],
  { scope, accepted }: { scope: NameScope; accepted: NonNullable<Loss["accepted"]> },
  onErased: (version: DoomedVersion) => void,
): Promise<void> {
  await repository.catalog.losses.updateDefinitions(versions[0].source, (state): DefinitionsState => {
    const losses = state.losses?.map((loss) =>
      losesDefinition(loss, versions) ? { ...loss, status: "accepted" as const, accepted } : loss,
    );
    const last = versions.find(({ id }) => id === state.version?.id);
    if (!last) return { ...state, losses };
    const rest = last.objects ? { ...state, settings: undefined, census: undefined } : { rule: state.rule };
    return { ...rest, losses, erasedAt: accepted.at };
  });
  for (const version of versions.toReversed()) {
    await version.store.erase(
      version,
      version.objects && ((whole) => withoutErased(whole, (object) => isInScope(scope, object))),
    );
    onErased(version);
  }
}
