// Dropped views and routines, as a run would find them now.
import {
  type DatasetRef,
  type DefinitionLoss,
  type DefinitionsState,
  type DefinitionsVersion,
  findDefinitionLosses,
  type Grantable,
  isInScope,
  lossDeadline,
  type NameScope,
  viewCensus,
} from "@bqbm/core";
import { DefinitionsReader, type ListedTable, unlessStatus } from "@bqbm/gcp";
import type { RepositoryContext } from "@bqbm/repository";

export interface PresentDefinitions {
  dataset: DatasetRef;
  isGone: boolean;
  /** Open, and in the scope. */
  losses: DefinitionLoss[];
  /** The last version, if it had to be read: `null` if it then was not there. Otherwise it has all listed views. */
  last?: DefinitionsVersion | null;
}

/**
 * Stores nothing. A dataset with the same views as at its last capture, which read them all, and no routines, costs no call.
 * @param given Its tables, if they have just been listed.
 */
export async function presentDefinitions(
  { cloud, repository, settings, now: clock }: RepositoryContext,
  dataset: DatasetRef,
  state: DefinitionsState,
  scope: NameScope | undefined,
  given?: ListedTable[] | "gone",
): Promise<PresentDefinitions> {
  const { version, losses: known = [] } = state;
  const now = clock();
  const openOf = (losses: DefinitionLoss[]): DefinitionLoss[] =>
    losses.filter(
      ({ status, until, name }) =>
        status === "open" && Date.parse(until) > now && isInScope(scope, { ...dataset, table: name }),
    );
  const reader = new DefinitionsReader(cloud.bigquery, dataset);
  const listed = given ?? (await unlessStatus(404, reader.listTables())) ?? "gone";
  const isGone = listed === "gone";
  const hasRoutines = (version?.counts.routines ?? 0) > 0 || openOf(known).some(({ on }) => on === "routine");
  const isAsCaptured = isGone
    ? state.goneAt !== undefined
    : viewCensus(listed) === state.census &&
      !state.problems &&
      !hasRoutines &&
      openOf(known).length === 0 &&
      !scope?.dataset;
  if (!version || isAsCaptured) return { dataset, isGone, losses: openOf(known) };

  const last = await repository.definitions.read(version);
  const listedRoutines = !isGone && hasRoutines ? await reader.listRoutines() : [];
  const routines = reader.isUnread("routines") ? (last?.definitions.routines ?? []) : listedRoutines;
  const present: Grantable[] = [
    ...(isGone ? [] : listed).map(({ ref }) => ({ on: "table" as const, name: ref.table })),
    ...routines.map(({ name }) => ({ on: "routine" as const, name })),
  ];
  const until = lossDeadline(settings, state.rule?.current, now);
  // What went with the dataset was noted then, and may have lapsed since.
  const facts = { known, last: state.goneAt ? undefined : last, goodAt: state.checkedAt ?? version.instant };
  return {
    dataset,
    isGone,
    last: last ?? null,
    losses: openOf(findDefinitionLosses({ ...facts, present, now, until })),
  };
}
