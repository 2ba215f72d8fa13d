import {
  type DatasetRef,
  type DefinitionsState,
  datasetName,
  decideDefinitionsRetention,
  messageOf,
  type NameScope,
  Refusal,
  resolveFallback,
  type VersionDecision,
  withRule,
} from "@bqbm/core";
import type { ListedDefinitions, PolicyLookup, RepositoryContext } from "@bqbm/repository";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";

export interface PrunedDefinitions {
  dataset: DatasetRef;
  versions: { id: string; instant: string; action: "keep" | "delete"; reason: string }[];
}

type Context = RepositoryContext & { policies: PolicyLookup };
type OnProblem = (name: string, reason: string) => void;

async function decide(
  { cloud, settings, policies, now }: Context,
  versions: ListedDefinitions[],
  dataset: DatasetRef,
  { rule, goneAt, losses = [] }: DefinitionsState = {},
): Promise<VersionDecision<ListedDefinitions>[]> {
  const grace = { now: now(), graceDays: settings.retentionGraceDays };
  // A lone version of a living dataset stays under any rule, so its policy is not looked up.
  if (versions.length === 1 && !goneAt)
    return decideDefinitionsRetention({ ...grace, versions, history: undefined, losses });
  const { policy, problems } = await resolveFallback(settings.fallback, dataset, () =>
    policies.foldersOf(dataset.project),
  );
  const known = problems.length === 0 ? withRule(rule, policy, grace, true) : undefined;
  const mayLapse = goneAt && policy.retention?.deletedSourceDays !== undefined;
  const goneSince = mayLapse && !(await cloud.tables.findDataset(dataset)) ? goneAt : undefined;
  return decideDefinitionsRetention({ ...grace, versions, history: known && { ...known, goneSince }, losses });
}

/** A scope that names tables has none. @param all Lists the versions that stay, too. */
export async function planDefinitionsPrune(
  context: Context,
  scope: NameScope | undefined,
  all: boolean | undefined,
  onProblem: OnProblem,
): Promise<PrunedDefinitions[]> {
  if (scope?.table !== undefined) return [];
  const { catalog } = context.repository;
  const readLosses = catalog.losses.fromNow();
  const plan = async (versions: [ListedDefinitions, ...ListedDefinitions[]]): Promise<PrunedDefinitions[]> => {
    const { source: dataset } = versions[0];
    try {
      const decisions = await decide(context, versions, dataset, (await readLosses(dataset)).definitions);
      const shown = decisions
        .filter(({ action }) => all || action === "delete")
        .map(({ version: { id, instant }, ...decision }) => ({ id, instant, ...decision }));
      return shown.length > 0 ? [{ dataset, versions: shown }] : [];
    } catch (error) {
      onProblem(datasetName(dataset), messageOf(error));
      return [];
    }
  };
  const listed = catalog.definitions.byDataset(scope, { onNewer: (message) => onProblem("definitions", message) });
  return (await pMap(listed, plan, { concurrency: CALLS_AT_ONCE })).flat();
}

/** Judges the dataset again, and deletes only what both judgements let go. */
export async function pruneDefinitions(
  context: Context,
  { dataset, versions: planned }: PrunedDefinitions,
  onDeleted: () => void,
): Promise<void> {
  const shown = new Set(planned.flatMap(({ id, action }) => (action === "delete" ? id : [])));
  if (shown.size === 0) return;
  const { catalog } = context.repository;
  const versions = await catalog.definitions.versionsOf(dataset);
  const decisions = await decide(context, versions, dataset, (await catalog.losses.read(dataset)).definitions);
  const [newest] = decisions;
  if (newest?.action === "keep" && !(await catalog.definitions.read(newest.version)))
    throw new Refusal("backupLost", "The newest version of its definitions is damaged, so older ones stay.");
  for (const { version, action } of decisions.toReversed()) {
    if (action !== "delete" || !shown.has(version.id)) continue;
    await catalog.definitions.remove(version);
    onDeleted();
  }
}
