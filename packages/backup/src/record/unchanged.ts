import { datasetName, methodState, type TaggerMessage, withPolicy } from "@bqbm/core";
import type { UnchangedNote } from "@bqbm/repository";
import DataLoader from "dataloader";
import type { Engine } from "../engine.ts";

export type Unchanged = TaggerMessage & { kind: "unchanged" };

/** True when a skip has nothing to say but that it happened, so that the table's own files can stay as they are. */
export function isPlainSkip({ request, expiresAt }: Unchanged): boolean {
  const { state, method, policy, runId, replacesPolicyFile } = request;
  const { backup, failure } = methodState(state.value, method);
  const isSamePolicy =
    JSON.stringify(withPolicy(state.value, policy, runId).policy) === JSON.stringify(state.value.policy);
  return isSamePolicy && replacesPolicyFile === undefined && !failure && backup?.expiresAt === expiresAt;
}

/** Notes skips, those of one dataset and second in one write: Cloud Storage takes no more for one object. */
export function skipNoter({ repository, cloud }: Engine): (message: Unchanged) => Promise<void> {
  const gathering = new Map<string, DataLoader<UnchangedNote, void>>();
  return ({ request: { table, method, runId }, backup, instant }) => {
    const name = datasetName(table);
    const write = async (notes: readonly UnchangedNote[]): Promise<undefined[]> => {
      gathering.delete(name);
      await repository.catalog.unchanged.add(table, notes);
      return notes.map(() => undefined);
    };
    const gatherer =
      gathering.get(name) ??
      new DataLoader(write, {
        cache: false,
        batchScheduleFn: (flush) => setTimeout(flush, cloud.connection.timing.pauseMs * 2.5),
      });
    gathering.set(name, gatherer);
    return gatherer.load({ table, method, backupId: backup.id, runId, instant });
  };
}
