import { datasetName, methodState, type TaggerMessage, withPolicy } from "@bqbm/core";
import type { UnchangedNote } from "@bqbm/repository";
import type { Engine } from "../engine.ts";
import { gatherer } from "../gather.ts";

export type Unchanged = TaggerMessage & { kind: "unchanged" };

/** True when a skip has nothing to say but that it happened, so that the table's own files can stay as they are. */
export function isPlainSkip({ request, expiresAt }: Unchanged): boolean {
  const { state, method, policy, runId, replacesPolicyFile } = request;
  const { backup, failure } = methodState(state.value, method);
  const isSamePolicy =
    JSON.stringify(withPolicy(state.value, policy, runId).policy) === JSON.stringify(state.value.policy);
  return isSamePolicy && replacesPolicyFile === undefined && !failure && backup?.expiresAt === expiresAt;
}

/** Notes skips, many of a dataset in one write. */
export function skipNoter(engine: Engine): (message: Unchanged) => Promise<void> {
  const note = gatherer<UnchangedNote>(
    engine,
    (notes) => engine.repository.catalog.unchanged.add(notes[0].table, notes),
    { isEager: true },
  );
  return ({ request: { table, method, runId }, backup, instant }) =>
    note(datasetName(table), { table, method, backupId: backup.id, runId, instant });
}
