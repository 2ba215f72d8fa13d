import {
  type BackupPlan,
  type BackupRecord,
  type BackupRequest,
  methodState,
  requirePolicy,
  stillStands,
  type TaggerMessage,
} from "@bqbm/core";
import type { Store } from "../store.ts";
import type { BackupContext, BackupMethod } from "./method.ts";

/** The record of the backup that a request's state names. */
export async function lastBackup(
  store: Store,
  { table, method, state }: BackupRequest,
): Promise<BackupRecord | undefined> {
  const { backup } = methodState(state.value, method);
  return backup && (await store.catalog.read({ ...backup, source: table }))?.value;
}

/**
 * Lets the last backup stand for a due one, if the table has not changed. It needs no staging: it starts no job,
 * and doing it twice is the same as doing it once.
 */
export async function skipUnchanged(
  { store, cloud, config }: BackupContext,
  method: BackupMethod,
  request: BackupRequest,
  plan: BackupPlan,
): Promise<boolean> {
  const policy = requirePolicy(request.policy);
  const basis = methodState(request.state.value, request.method).backup?.basis;
  if (request.isForceRun || !policy.onlyIfChanged || basis === undefined || basis !== plan.basis?.table) return false;
  const last = await lastBackup(store, request);
  const renewed = last && stillStands(last, plan.basis, policy, request.runId) && (await method.renew(last, plan));
  if (!last || !renewed) return false;
  const backup = { source: last.source, instant: last.instant, id: last.id };
  const message: TaggerMessage = { kind: "unchanged", request, backup, instant: plan.instant, ...renewed };
  await cloud.publisher.publish(config.stages.tagger.topic, message);
  return true;
}
