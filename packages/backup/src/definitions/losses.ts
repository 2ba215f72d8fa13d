import {
  type DatasetRef,
  type DefinitionLoss,
  type DefinitionsState,
  definitionLossKey,
  newsOf,
  reportDefinitionLosses,
  type Trace,
} from "@bqbm/core";
import type { Engine } from "../engine.ts";

interface Found {
  dataset: DatasetRef;
  /** As it was when the losses were worked out. */
  state: DefinitionsState;
  losses: DefinitionLoss[];
  change: DefinitionsState;
}

/** Tells of the new losses, and only then stores them with the rest of the state, so each is told at least once. */
export async function storeLosses(
  { repository, settings }: Engine,
  trace: Trace | undefined,
  { dataset, state, losses, change }: Found,
): Promise<void> {
  const known = new Set(state.losses?.map(definitionLossKey));
  const news = losses.filter((loss) => !known.has(definitionLossKey(loss)));
  for (const report of reportDefinitionLosses(dataset, news, change.goneAt !== undefined)) {
    trace?.loss(newsOf(report, settings.project));
  }
  await repository.catalog.losses.updateDefinitions(dataset, (stored) => {
    if ((stored.checkedAt ?? "") > (change.checkedAt ?? state.checkedAt ?? "")) return stored;
    // What someone has accepted, or another run has noticed, meanwhile stays so.
    const theirs = (stored.losses ?? []).filter(
      (loss) => !known.has(definitionLossKey(loss)) || loss.status === "accepted",
    );
    const merged = new Map([...losses, ...theirs].map((loss) => [definitionLossKey(loss), loss]));
    const found = new Set(losses.map(definitionLossKey));
    const kept = [...merged].flatMap(([key, loss]) => (found.has(key) || !known.has(key) ? loss : []));
    return { ...stored, ...change, losses: kept.length > 0 ? kept : undefined };
  });
}
