import { type BackupKey, type BackupSummary, isoTime, placeName, Refusal, timeText, withChange } from "@bqbm/core";
import { changeExpiry } from "@bqbm/gcp";
import type { RepositoryContext } from "@bqbm/repository";
import { type Catalog, noteExpiry } from "@bqbm/repository";

/** Writes a snapshot's expiry into its record, and into its table's state if that names it. */
export async function recordExpiry(
  { repository }: RepositoryContext,
  backup: BackupKey,
  expiry: number | undefined,
  catalog: Catalog = repository.catalog,
): Promise<void> {
  const expiresAt = expiry === undefined ? undefined : isoTime(expiry);
  const current = (await catalog.read(backup))?.value;
  if (!current) return;
  // State first: an interrupted change is found, and made again, by its record.
  await noteExpiry(repository.states, withChange(current, { expiresAt }));
  await catalog.update(backup, () => ({ expiresAt }));
}

/**
 * Takes a snapshot's expiry off. Its record follows, so that it never promises more than BigQuery does.
 * @returns false when the snapshot is gone.
 */
export async function liftExpiry(
  context: RepositoryContext,
  backup: BackupSummary,
  catalog?: Catalog,
): Promise<boolean> {
  if (backup.place.method !== "snapshot") return true;
  const changed = await changeExpiry(context.cloud.bigquery, backup.place.table, () => undefined);
  if (!changed) return false;
  if (changed.expiresAt !== undefined) {
    const message = `${placeName(backup.place)} still expires at ${timeText(changed.expiresAt)}. Move that with bq update.`;
    throw new Refusal("expiryStays", message);
  }
  await recordExpiry(context, backup, undefined, catalog);
  return true;
}
