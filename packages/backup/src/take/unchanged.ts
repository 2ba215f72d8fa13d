import {
  type BackupPlan,
  type BackupRecord,
  type BackupRequest,
  hasExpired,
  maySkipBackup,
  methodState,
  requirePolicy,
} from "@bqbm/core";
import type { Repository } from "@bqbm/repository";
import { EXPIRY_MARGIN_MS } from "@bqbm/repository";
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
  const stored = await context.listings(request.runId);
  const last = await stored.findRecord(backup);
  if (!last || !maySkipBackup(last, plan.fingerprint, policy, request.runId)) return false;
  const { gone, expiresAt } = await method.renew({ last, plan, policy, stored });
  if (gone) {
    const isSurprise = !hasExpired(last, context.now() + EXPIRY_MARGIN_MS);
    if (isSurprise) await context.queue.send("tagger", [{ kind: "vanished", request, backup, cause: gone }]);
    return false;
  }
  await context.queue.send("tagger", [{ kind: "unchanged", request, backup, instant: plan.instant, expiresAt }]);
  return true;
}

/** Before a backup that skips relied on is succeeded, its record is told for how long it was current. */
export async function supersede(
  context: BackupContext,
  method: BackupMethod,
  request: BackupRequest,
  plan: BackupPlan,
): Promise<void> {
  const { backup: noted } = methodState(request.state.value, request.method);
  if (noted?.unchangedUntil) {
    const backup = { source: request.table, instant: noted.instant, id: noted.id };
    await context.queue.send("tagger", [{ kind: "superseded", backup, unchangedUntil: noted.unchangedUntil }]);
  }
  await method.beforeNext?.(request, plan);
}
