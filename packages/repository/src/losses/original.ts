import {
  type BackupRecord,
  formatName,
  isoTime,
  lastBackupTime,
  snapshotAt,
  type TableRef,
  type TableState,
} from "@bqbm/core";
import { type Cloud, fromTableReference, recordOfSnapshot } from "@bqbm/gcp";

/** A record of the snapshot that the original tool's state names, so that it can be kept for a loss, and restored. */
export async function originalSnapshot(
  { tables }: Cloud,
  source: TableRef,
  { snapshot: last }: TableState,
  now: number,
): Promise<BackupRecord | undefined> {
  const ref = last && !last.backup ? snapshotAt(last.uri) : undefined;
  const snapshot = ref && (await tables.findTable(ref));
  const base = snapshot?.snapshotDefinition?.baseTableReference;
  if (!last || !ref || !snapshot || !base || formatName(fromTableReference(base)) !== formatName(source))
    return undefined;
  const runId = /_(\d{13}-[HF])_/.exec(ref.table)?.[1] ?? `${lastBackupTime(last)}-H`;
  return { ...recordOfSnapshot(source, ref, snapshot), runId, imported: { at: isoTime(now), unknown: ["options"] } };
}
