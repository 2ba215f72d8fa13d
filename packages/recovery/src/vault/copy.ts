// Puts one backup into the vault, or locks its copy for longer.
import {
  type BackupRecord,
  type BackupSummary,
  countedFiles,
  digest,
  encryptionOf,
  exportFileUri,
  type FileSet,
  fileSetsOf,
  firstDamage,
  formatGcsUri,
  isoTime,
  parseGcsUri,
  Refusal,
  type StoredFile,
  sealOf,
} from "@bqbm/core";
import { type Generation, type ListedObject, listExportFiles, type ObjectLock } from "@bqbm/gcp";
import {
  COPY_SUMMARY,
  type CopySummary,
  formatDocument,
  MANIFEST,
  type Manifest,
  VAULT_ROOTS,
  type VaultDocument,
} from "@bqbm/repository";
import pMap from "p-map";
import type { SyncContext } from "./context.ts";

const FILES_AT_ONCE = { concurrency: 8 };

const isSameFile = (a: StoredFile, b: StoredFile | undefined): boolean => a.size === b?.size && a.crc32c === b.crc32c;
const bytesOf = (files: StoredFile[]): number => files.reduce((total, { size }) => total + Number(size), 0);

/** Rows that a customer-managed key guards must not be locked away where no such key does. */
function refuseUnguarded({ hasKey, vault }: SyncContext, key: string | undefined): void {
  if (!key || hasKey) return;
  throw new Refusal(
    "vaultHasNoKey",
    `Its rows are encrypted with ${key}, and the vault has no customer-managed key. ` +
      `Run \`bqbm vault init gs://${vault.bucket}\` again with --kms-key, or let the table opt out.`,
  );
}

export async function copyBackup(context: SyncContext, backup: BackupSummary): Promise<VaultDocument<CopySummary>> {
  const record = (await context.repository.catalog.read(backup))?.value;
  if (!record) throw new Refusal("recordGone", "Its record has just been deleted, or is damaged.");
  refuseUnguarded(context, encryptionOf(record.definition)?.kmsKeyName);
  const { place } = record;
  if (place.method === "export") return copyExport(context, record);
  return context.exporter.withExportOf(record, place, (exported) => copyExport(context, exported));
}

/** The manifest goes last. Files that a killed sync has copied, or that an earlier copy shares, are only locked anew. */
async function copyExport(context: SyncContext, record: BackupRecord): Promise<VaultDocument<CopySummary>> {
  const { cloud, vault } = context;
  const { place, source } = record;
  const sets = fileSetsOf(record);
  const listed = await listExportFiles(cloud.storage, sets);
  const damage = sets.some(({ files }) => !files) ? "its record has no count of files" : firstDamage(sets, listed);
  if (damage || place.method !== "export") {
    throw new Refusal(
      "damagedBackup",
      `The backup is not whole: ${damage}. \`bqbm verify\` makes the table due again.`,
    );
  }

  refuseUnguarded(context, [...listed.values()].find(({ kmsKeyName }) => kmsKeyName)?.kmsKeyName);
  const originals = await vault.withChecksums(listed);

  const lock = context.lockFromNow();
  const root = vault.filesFolderOf(source);
  const there = new Map<string, Generation>();
  for await (const file of vault.objects.list(parseGcsUri(root))) {
    if (!file.timeDeleted) there.set(formatGcsUri(vault.at(file.name)), file);
  }
  /** A folder in which something else has taken one of the names is passed over. */
  const folderFor = async (set: FileSet): Promise<string> => {
    for (let attempt = 0; ; attempt++) {
      const folder = `${root}${digest([set.folder, lock.mode, attempt], 16)}/`;
      const isFree = async (uri: string, index: number): Promise<boolean> => {
        const to = exportFileUri(folder, index);
        const taken = there.get(to);
        if (!taken) return true;
        const found = await vault.objects.withChecksum(vault.bucket, taken);
        there.set(to, found);
        return isSameFile(found, originals.get(uri));
      };
      if ((await pMap(countedFiles(set), isFree, FILES_AT_ONCE)).every(Boolean)) return folder;
    }
  };
  const folders = await pMap(sets, folderFor, FILES_AT_ONCE);
  const moves = sets.flatMap((set, at) =>
    countedFiles(set).map((from, index) => ({ from, to: exportFileUri(folders[at] as string, index) })),
  );
  const added: Generation[] = [];
  const move = async ({ from, to }: { from: string; to: string }): Promise<void> => {
    context.signal?.throwIfAborted();
    const original = originals.get(from) as ListedObject;
    const found = there.get(to);
    if (found) return vault.objects.extend(vault.bucket, found, lock);
    const file = { ...parseGcsUri(from), generation: original.generation };
    const copy = await vault.objects.copy(file, parseGcsUri(to), lock);
    if (!isSameFile(copy, original)) throw new Refusal("checksumDiffers", `${to} has another checksum than ${from}.`);
    there.set(to, copy);
    added.push(copy);
  };
  await pMap(moves, move, FILES_AT_ONCE);

  const files = moves.map(({ to }) => there.get(to) as Generation);
  const lastWrite = files.reduce((last, { timeCreated }) => Math.max(last, Date.parse(timeCreated)), 0);
  const copiedAt = isoTime(lastWrite || Date.parse(record.instant));
  const inVault = (at: number): Required<Pick<FileSet, "folder" | "files">> => {
    const set = { folder: folders[at] as string, files: { count: sets[at]?.files?.count ?? 0, finishedAt: copiedAt } };
    return { ...set, files: { ...set.files, seal: sealOf(set, there) } };
  };
  const { hold, accepted, lost, unchangedUntil, ...facts } = record;
  const manifest: Manifest = {
    ...facts,
    place: { ...place, ...(record.partitions ? { folder: `${root}${record.id}/` } : inVault(0)) },
    partitions: record.partitions?.map((partition, at) => ({ ...partition, ...inVault(at) })),
    ...{ copiedAt, storedBytes: bytesOf(files), addedBytes: bytesOf(record.partitions ? added : files) },
  };
  const object = await vault.add(VAULT_ROOTS.copies, COPY_SUMMARY, manifest, formatDocument(MANIFEST, manifest), lock);
  await vault.objects.extend(vault.bucket, object, lock);
  return { summary: manifest, object };
}

/** Files first, so that no manifest outlasts them. @returns Why not, when the copy is no longer whole. */
export async function extendCopy(
  { vault }: SyncContext,
  { object }: VaultDocument<CopySummary>,
  lock: ObjectLock,
): Promise<string | undefined> {
  const manifest = await vault.read(MANIFEST, object);
  if (!manifest) return "its manifest is damaged";
  const sets = fileSetsOf(manifest);
  const files = await vault.filesOf(sets);
  const damage = firstDamage(sets, files);
  if (damage) return damage;
  const extend = (each: Generation): Promise<void> =>
    vault.objects.extend(vault.bucket, each, { ...lock, mode: each.retention?.mode ?? lock.mode });
  await pMap(files.values(), extend, FILES_AT_ONCE);
  await extend(object);
  return undefined;
}
