import {
  type BackupChange,
  type BackupKey,
  type BackupNotes,
  type BackupRecord,
  type BackupSummary,
  formatNotes,
  notesInDescription,
  notesPrefix,
  notesUri,
  parseGcsUri,
  parseNotes,
  placeName,
  type TableRef,
  withNotes,
} from "@bqbm/core";
import { ABSENT, allItems, type Cloud, TableEdits, unlessStatus } from "@bqbm/gcp";
import type { Catalog } from "./catalog.ts";
import { untilUncontested } from "./documents.ts";

/** The notes that lie with a backup, and the way to replace them. */
interface Mirror {
  json: string;
  write(json: string): Promise<unknown>;
}

/**
 * Changes a record, and copies its notes (`backupNotesSchema`) to where the backup is stored. It can be repeated.
 * @returns The record as it now stands, or undefined when there is none.
 */
export async function annotateBackup(
  { cloud, catalog }: { cloud: Cloud; catalog: Catalog },
  key: BackupKey,
  change: (record: BackupRecord) => BackupChange,
): Promise<BackupRecord | undefined> {
  const record = await catalog.update(key, change);
  if (record) await mirrorNotes({ cloud, catalog }, record);
  return record;
}

/** Brings the notes beside a backup in line with its record. It looks again after writing, so the last change wins. */
export async function mirrorNotes(
  { cloud, catalog }: { cloud: Cloud; catalog: Catalog },
  backup: BackupSummary,
): Promise<void> {
  const { place, id } = backup;
  await untilUncontested(`the notes on ${placeName(place)}`, cloud.connection.timing, async () => {
    const mirror = await (place.method === "snapshot"
      ? snapshotMirror(cloud, place.table, id)
      : exportMirror(cloud, place.folder));
    const record = mirror && (await catalog.read(backup))?.value;
    if (!mirror || !record || record.lost?.isPruned || mirror.json === formatNotes(record)) return true;
    await mirror.write(formatNotes(record));
    return undefined;
  });
}

export async function readExportNotes(cloud: Cloud, folder: string): Promise<BackupNotes> {
  return parseNotes((await exportMirror(cloud, folder))?.json);
}

async function snapshotMirror(cloud: Cloud, table: TableRef, id: string): Promise<Mirror | undefined> {
  const found = await cloud.tables.findTable(table);
  // A table that has taken the name is not ours to change.
  if (!found?.snapshotDefinition) return undefined;
  const { description } = found;
  return {
    json: notesInDescription(description, id) ?? "{}",
    write: (json) =>
      new TableEdits(cloud.bigquery).patch(table, { description: withNotes(description, id, json) ?? null }),
  };
}

/** The notes are in each object's metadata too, so that an account that may list but not read exports sees them. */
async function exportMirror({ storage }: Cloud, folder: string): Promise<Mirror | undefined> {
  const prefix = parseGcsUri(notesPrefix(folder));
  const objects = await unlessStatus(
    404,
    allItems((pageToken) => storage.list(prefix, { pageToken })),
  );
  if (!objects) return undefined;
  const last = objects.at(-1);
  const next = parseGcsUri(
    notesUri(folder, (Number.parseInt(last?.name.slice(prefix.path.length) ?? "", 10) || 0) + 1),
  );
  const read = async (path: string): Promise<string | undefined> =>
    (await storage.read({ ...prefix, path }))?.bytes.toString();
  const listed = last?.metadata?.notes;
  return {
    json: (listed ? decodeURIComponent(listed) : last && (await read(last.name))) ?? "{}",
    write: (json) => storage.writeJson(next, json, ABSENT, { notes: encodeURIComponent(json) }),
  };
}
