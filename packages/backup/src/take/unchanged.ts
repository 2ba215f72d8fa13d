import {
  type BackupPlan,
  type BackupRecord,
  type BackupRequest,
  maySkipBackup,
  methodState,
  requirePolicy,
  type TaggerMessage,
} from "@bqbm/core";
import type { Repository } from "@bqbm/repository";
import type { BackupContext, BackupMethod } from "./method.ts";

/** The record of the backup that a request's state names. */
export async function lastBackup(
  repository: Repository,
  { table, method, state }: BackupRequest,
): Promise<BackupRecord | undefined> {
  const { backup } = methodState(state.value, method);
  return backup && (await repository.catalog.read({ ...backup, source: table }))?.value;
}

/**
 * Lets the last backup stand for a due one, if the table has not changed. It needs no staging: it starts no job,
 * and doing it twice is the same as doing it once.
 */
export async function skipUnchanged(
  { repository, queue }: BackupContext,
  method: BackupMethod,
  request: BackupRequest,
  plan: BackupPlan,
): Promise<boolean> {
  const policy = requirePolicy(request.policy);
  const fingerprint = methodState(request.state.value, request.method).backup?.fingerprint;
  if (
    request.isForceRun ||
    !policy.onlyIfChanged ||
    fingerprint === undefined ||
    fingerprint !== plan.fingerprint?.table
  )
    return false;
  const last = await lastBackup(repository, request);
  const renewed =
    last && maySkipBackup(last, plan.fingerprint, policy, request.runId) && (await method.renew(last, plan));
  if (!last || !renewed) return false;
  const backup = { source: last.source, instant: last.instant, id: last.id };
  const message: TaggerMessage = { kind: "unchanged", request, backup, instant: plan.instant, ...renewed };
  await queue.send("tagger", [message]);
  return true;
}
