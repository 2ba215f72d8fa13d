import {
  type BackupChange,
  type BackupRecord,
  type BackupRequest,
  CloudError,
  isPermanent,
  laterFinding,
  type MethodState,
  methodState,
  placeExpiry,
  requirePolicy,
  type TableState,
  type TaggerMessage,
  type Trace,
  withBackup,
  withPolicy,
  withRenewal,
} from "@bqbm/core";
import type { Repository } from "@bqbm/repository";
import { noteExpiry } from "@bqbm/repository";
import { unlessRefused } from "../take/failures.ts";

/** Records a finished backup. Each step can be repeated. */
export async function recordBackup(
  repository: Repository,
  message: TaggerMessage & { kind: "record" },
  trace: Trace,
): Promise<void> {
  const { staged, record } = message;
  await repository.catalog.addManifest(record).catch((error: unknown) => {
    // An export whose bucket is gone is no backup. One that only lacks its manifest is.
    if (!isPermanent(error) || (error instanceof CloudError && error.status === 404)) throw error;
    trace.exception(error);
  });
  await repository.catalog.add(record);
  await noteSuccess(repository, trace, staged.request, (current) => withBackup(current, record, staged.turn));
}

/** Records that a due backup was skipped. @returns false when the backup that was to stand for it has gone since. */
export async function recordUnchanged(
  repository: Repository,
  message: TaggerMessage & { kind: "unchanged" },
  trace: Trace,
): Promise<boolean> {
  const { request, backup, instant, expiresAt } = message;
  const { runId } = request;
  const record = await repository.catalog.update(backup, (current) => ({
    ...laterFinding(current, { runId, instant }),
    ...laterExpiry(current, expiresAt),
  }));
  if (!record || record.lost) return false;
  await noteSuccess(repository, trace, request, (current) => withRenewal(current, record));
  return true;
}

/** Records a snapshot's new expiry: a later one, or an earlier one in place of `from`. */
export async function recordKept(
  repository: Repository,
  { backup, expiresAt, from }: TaggerMessage & { kind: "kept" },
): Promise<void> {
  const record = await repository.catalog.update(backup, (current) =>
    from === undefined ? laterExpiry(current, expiresAt) : placeExpiry(current.place) === from ? { expiresAt } : {},
  );
  if (record) await noteExpiry(repository.states, record);
}

/** An expiry only moves later, whatever order messages come in, and one that has been lifted stays lifted. */
function laterExpiry({ place }: BackupRecord, expiresAt: string | undefined): BackupChange {
  if (place.method !== "snapshot" || !place.expiresAt || (expiresAt && expiresAt <= place.expiresAt)) return {};
  return { expiresAt };
}

async function noteSuccess(
  repository: Repository,
  trace: Trace,
  request: BackupRequest,
  change: (current: MethodState) => MethodState,
): Promise<void> {
  const { table, method, policy, replacesPolicyFile, runId } = request;
  const generation =
    replacesPolicyFile === undefined
      ? policy.generation
      : await unlessRefused(trace, repository.policies.writeSystem(table, requirePolicy(policy), replacesPolicyFile));
  const changeTable = (state: TableState): TableState => ({
    ...withPolicy(state, { ...policy, generation }, runId),
    [method]: change(methodState(state, method)),
  });
  await repository.states.update(table, changeTable, request.state);
}
