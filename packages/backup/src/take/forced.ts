import { type BackupRequest, DAY_MS, lastBackupTime, type MethodState, runTimeOf } from "@bqbm/core";
import type { BackupContext } from "./method.ts";

/**
 * Whether a forced run has its backup already. Once a later run has moved the state on, only the catalog knows, and
 * only until the backup could have been pruned: after that the later backup has to do.
 */
export async function hasForcedBackup(
  { repository, settings, now }: BackupContext,
  { table, method, runId }: BackupRequest,
  current: MethodState,
): Promise<boolean> {
  const runTime = runTimeOf(runId);
  if (lastBackupTime(current) <= runTime) return lastBackupTime(current) === runTime;
  const backups = await repository.catalog.backupsOf(table);
  const isRecorded = backups.some((backup) => backup.runId === runId && backup.place.method === method);
  return isRecorded || now() - runTime > settings.retentionGraceDays * DAY_MS;
}
