import {
  type BackupRecord,
  type BackupRequest,
  type MethodState,
  methodState,
  requirePolicy,
  runTimeOf,
  type TableState,
  type TaggerMessage,
  withBackup,
  withPolicy,
  withRenewal,
} from "@bqbm/core";
import { CloudError, isLasting } from "@bqbm/gcp";
import type { Store } from "../store.ts";
import { unlessRefused } from "./failures.ts";
import type { Reporter } from "./reporter.ts";

/** Records a finished backup. Each step can be repeated. */
export async function recordBackup(
  store: Store,
  message: TaggerMessage & { kind: "record" },
  reporter: Reporter,
): Promise<void> {
  const { staged, record } = message;
  await store.catalog.addManifest(record).catch((error: unknown) => {
    // An export whose bucket is gone is no backup. One that only lacks its manifest is.
    if (!isLasting(error) || (error instanceof CloudError && error.status === 404)) throw error;
    reporter.exception(error);
  });
  await store.catalog.add(record);
  await noteSuccess(store, reporter, staged.request, (current) => withBackup(current, record, staged.turn));
}

/** Records that a due backup was skipped. @returns false when the backup that was to stand for it has gone since. */
export async function recordUnchanged(
  store: Store,
  message: TaggerMessage & { kind: "unchanged" },
  reporter: Reporter,
): Promise<boolean> {
  const { request, backup, instant, expiresAt } = message;
  const { runId } = request;
  const record = await store.catalog.update(backup, (current) => {
    const isNews = runTimeOf(runId) > runTimeOf(current.stands?.runId ?? current.runId);
    return withExpiry(isNews ? { ...current, stands: { runId, instant } } : current, expiresAt);
  });
  if (!record || record.lost) return false;
  await noteSuccess(store, reporter, request, (current) => withRenewal(current, record));
  return true;
}

/** Records the later expiry of a snapshot that is kept while its table's backups fail. */
export async function recordKept(store: Store, { backup, expiresAt }: TaggerMessage & { kind: "kept" }): Promise<void> {
  const record = await store.catalog.update(backup, (current) => withExpiry(current, expiresAt));
  if (record) await noteExpiry(store, record);
}

/** Brings the table's state in line with a snapshot's record, if the state names that snapshot. */
export async function noteExpiry(store: Store, record: BackupRecord): Promise<void> {
  await store.states.update(record.source, (state) => ({
    ...state,
    snapshot: state.snapshot && withRenewal(state.snapshot, record),
  }));
}

/** An expiry only moves later, whatever order messages come in, and one that has been lifted stays lifted. */
function withExpiry(record: BackupRecord, expiresAt: string | undefined): BackupRecord {
  const { place } = record;
  if (place.method !== "snapshot" || !place.expiresAt || (expiresAt && expiresAt <= place.expiresAt)) return record;
  return { ...record, place: { ...place, expiresAt } };
}

async function noteSuccess(
  store: Store,
  reporter: Reporter,
  request: BackupRequest,
  change: (current: MethodState) => MethodState,
): Promise<void> {
  const { table, method, policy, replacesPolicyFile, runId } = request;
  const generation =
    replacesPolicyFile === undefined
      ? policy.generation
      : await unlessRefused(reporter, store.policies.writeSystem(table, requirePolicy(policy), replacesPolicyFile));
  const changeTable = (state: TableState): TableState => ({
    ...withPolicy(state, { ...policy, generation }, runId),
    [method]: change(methodState(state, method)),
  });
  await store.states.update(table, changeTable, request.state);
}
