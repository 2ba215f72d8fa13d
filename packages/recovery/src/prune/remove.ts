// Deleting backups. A record is marked first and removed last, so whatever is interrupted is finished by the next
// prune, and no record meanwhile claims a backup that is not whole.

import {
  type BackupRecord,
  type BackupSummary,
  backupIdOf,
  countedFiles,
  fileSetsOf,
  formatGcsUri,
  hasExpired,
  isInExport,
  isoTime,
  type Method,
  manifestUri,
  parseGcsUri,
  stagingKeyStart,
  type TableRef,
} from "@bqbm/core";
import { allItems, expiryOf, listExportFiles, TableEdits, unlessStatus } from "@bqbm/gcp";
import type { RepositoryContext } from "@bqbm/repository";
import { makeDue } from "@bqbm/repository";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import { judgeSnapshot } from "../verify/integrity.ts";
import { recordExpiry } from "./expiry.ts";

/** Removes the record of a snapshot that has expired, unless its expiry has been moved without the record. */
export async function forget(context: RepositoryContext, backup: BackupSummary): Promise<boolean> {
  const { cloud, repository, now } = context;
  const found =
    backup.place.method === "snapshot" && !backup.lost && (await cloud.tables.findTable(backup.place.table));
  if (!found) return repository.catalog.remove(backup, (record) => !record.hold && hasExpired(record, now()));
  await recordExpiry(context, backup, expiryOf(found));
  return false;
}

/**
 * Deletes backups of one table and method, except those that have been held or renewed since they were listed.
 * @param onDeleted Called for each, since a later one may fail.
 */
export async function deleteBackups(
  context: RepositoryContext,
  { table, method, backups }: { table: TableRef; method: Method; backups: BackupSummary[] },
  onDeleted: () => void,
): Promise<void> {
  const { settings, repository } = context;
  const marked: BackupRecord[] = [];
  for (const backup of backups) marked.push(...(await mark(context, backup)));
  if (marked.length === 0) return;

  // In this order: an export that starts after the marks builds on none of them, and one that ends is recorded
  // before it is unstaged.
  const staged = await repository.staging.readAll(stagingKeyStart(settings, table, method));
  if (staged.some(({ plan, partitions }) => plan.clone && !partitions)) return;
  const remaining = method === "export" ? await repository.catalog.exportsOf(table) : [];
  const named = [
    ...staged.flatMap(({ partitions = [] }) => partitions),
    ...remaining.filter(({ lost }) => !lost?.isPruned).flatMap(fileSetsOf),
  ];
  const shared = new Set(named.map(({ folder }) => folder));

  for (const record of marked) {
    // The tagger would write its record again.
    if (staged.some(({ plan }) => backupIdOf(plan.place) === record.id)) continue;
    await makeDue(repository.states, record);
    await deleteSnapshot(context, record);
    await deleteFiles(context, record, shared);
    if (await repository.catalog.remove(record, ({ lost }) => lost?.isPruned === true)) onDeleted();
  }
}

/** A hold changes the same record, so either it comes first and wins, or it is refused. */
async function mark({ repository, now }: RepositoryContext, backup: BackupSummary): Promise<BackupRecord[]> {
  const lost = { at: isoTime(now()), cause: "it is being pruned", isPruned: true };
  const record = await repository.catalog.update(backup, (current) =>
    current.hold ||
    current.lost?.isPruned ||
    (current.unchangedUntil?.runId ?? "") > (backup.unchangedUntil?.runId ?? "")
      ? {}
      : { lost },
  );
  return record?.lost?.isPruned ? [record] : [];
}

/** Whatever else has taken the snapshot's name is not ours to delete. */
async function deleteSnapshot({ cloud, now }: RepositoryContext, record: BackupRecord): Promise<void> {
  const { place } = record;
  if (place.method !== "snapshot") return;
  const { outcome } = judgeSnapshot(record, place, await cloud.tables.findTable(place.table), now());
  if (outcome === "whole") await new TableEdits(cloud.bigquery).drop(place.table);
}

/** Deletes the manifest with its notes, so that no import adopts the rest, and then just the files that the jobs counted. */
async function deleteFiles({ cloud }: RepositoryContext, record: BackupRecord, shared: Set<string>): Promise<void> {
  const { storage } = cloud;
  if (record.place.method !== "export") return;
  const { bucket, path } = parseGcsUri(manifestUri(record.place.folder).replace(/json$/, ""));
  const listing = allItems((pageToken) => storage.list({ bucket, path }, { pageToken }));
  for (const { name, generation } of (await unlessStatus(404, listing)) ?? []) {
    const object = { bucket, path: name };
    if (isInExport({ bucket, name }) && !(await storage.remove(object, generation))) {
      throw new Error(`${formatGcsUri(object)} changed while it was being deleted. The next prune goes on.`);
    }
  }

  const sets = fileSetsOf(record).filter(({ folder }) => !shared.has(folder));
  const stored = await listExportFiles(storage, sets);
  const remove = async (uri: string): Promise<unknown> => {
    const file = stored.get(uri);
    return file && storage.remove(parseGcsUri(uri), file.generation);
  };
  await pMap(sets.flatMap(countedFiles), remove, { concurrency: CALLS_AT_ONCE });
}
