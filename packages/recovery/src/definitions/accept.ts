import { type DefinitionLoss, definitionLossKey, type NameScope } from "@bqbm/core";
import { unlessStatus } from "@bqbm/gcp";
import type { RepositoryContext } from "@bqbm/repository";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import { type PresentDefinitions, presentDefinitions } from "./losses.ts";

/** The datasets that have open losses of views or routines in a scope, also those that no run has noticed yet. */
export async function droppedDefinitions(context: RepositoryContext, scope: NameScope): Promise<PresentDefinitions[]> {
  const all = await pMap(
    context.repository.catalog.losses.withDefinitions(scope),
    // Of a dataset that is out of reach, nothing can be said to be dropped.
    ([dataset, state]) => unlessStatus(403, presentDefinitions(context, dataset, state, scope)),
    { concurrency: CALLS_AT_ONCE },
  );
  return all.flatMap((found) => (found?.losses.length ? { ...found, last: undefined } : []));
}

export function acceptDefinitionLosses(
  { repository }: RepositoryContext,
  { dataset, losses }: PresentDefinitions,
  accepted: DefinitionLoss["accepted"],
): Promise<void> {
  const closing = new Set(losses.map(definitionLossKey));
  return repository.catalog.losses.updateDefinitions(dataset, (stored) => ({
    ...stored,
    losses: [
      ...(stored.losses ?? []).filter((loss) => !closing.has(definitionLossKey(loss))),
      ...losses.map((loss) => ({ ...loss, status: "accepted" as const, accepted })),
    ],
  }));
}
