import { type BackupKey, type BackupRecord, type BackupSummary, isoTime, placeName, Refusal } from "@bqbm/core";
import { changeExpiry } from "@bqbm/gcp";
import { type Catalog, noteExpiry } from "@bqbm/repository";
import type { PruneContext } from "./context.ts";

/** Writes a snapshot's expiry into its record, and into its table's state if that names it. */
export async function recordExpiry(
  { store }: PruneContext,
  backup: BackupKey,
  expiry: number | undefined,
  catalog: Catalog = store.catalog,
): Promise<void> {
  const expiresAt = expiry === undefined ? undefined : isoTime(expiry);
  const change = (record: BackupRecord): BackupRecord =>
    record.place.method === "snapshot" ? { ...record, place: { ...record.place, expiresAt } } : record;
  const current = (await catalog.read(backup))?.value;
  if (!current) return;
  // State first: an interrupted change is found, and made again, by its record.
  await noteExpiry(store, change(current));
  await catalog.update(backup, change);
}

/**
 * Takes a snapshot's expiry off. Its record follows, so that it never promises more than BigQuery does.
 * @returns false when the snapshot is gone.
 */
export async function liftExpiry(context: PruneContext, backup: BackupSummary, catalog?: Catalog): Promise<boolean> {
  if (backup.place.method !== "snapshot") return true;
  const changed = await changeExpiry(context.cloud.bigquery, backup.place.table, () => undefined);
  if (!changed) return false;
  if (changed.expiresAt !== undefined) {
    const message = `${placeName(backup.place)} still expires at ${isoTime(changed.expiresAt)}. Move that with bq update.`;
    throw new Refusal("expiryStays", message);
  }
  await recordExpiry(context, backup, undefined, catalog);
  return true;
}
