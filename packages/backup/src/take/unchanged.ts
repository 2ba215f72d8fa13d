import {
  type BackupPlan,
  type BackupRecord,
  type BackupRequest,
  maySkipBackup,
  methodState,
  requirePolicy,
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
 * Skips a due backup if the table has not changed, and its last backup is still there. It needs no staging: it starts
 * no job, and doing it twice is the same as doing it once.
 */
export async function skipUnchanged(
  context: BackupContext,
  method: BackupMethod,
  request: BackupRequest,
  plan: BackupPlan,
): Promise<boolean> {
  const policy = requirePolicy(request.policy);
  const { backup: noted } = methodState(request.state.value, request.method);
  const isSame = noted?.fingerprint !== undefined && noted.fingerprint === plan.fingerprint?.table;
  if (request.isForceRun || !policy.onlyIfChanged || !isSame) return false;
  const backup = { source: request.table, instant: noted.instant, id: noted.id };
  const { findRecord, stored } = await context.listings(request.runId);
  const last = await findRecord(backup);
  const renewed =
    last &&
    maySkipBackup(last, plan.fingerprint, policy, request.runId) &&
    (await method.renew({ last, plan, policy, stored }));
  if (!renewed) return false;
  await context.queue.send("tagger", [{ kind: "unchanged", request, backup, instant: plan.instant, ...renewed }]);
  return true;
}

/** Before a backup that skips relied on is succeeded, its record is told for how long it was current. */
export async function supersede(context: BackupContext, method: BackupMethod, request: BackupRequest): Promise<void> {
  const { backup: noted } = methodState(request.state.value, request.method);
  if (!noted?.unchangedUntil) return;
  const { instant, id, unchangedUntil } = noted;
  const unused = method.unusedLife?.(request.state.value);
  const backup = { source: request.table, instant, id };
  // The record first, so that it never promises more than BigQuery does.
  await context.queue.send("tagger", [{ kind: "superseded", backup, unchangedUntil, expiry: unused?.expiry }]);
  await unused?.giveBack();
}
