import { type FileSet, formatGcsUri, type GcsPath, groupBy, parseGcsUri } from "@bqbm/core";
import pMap from "p-map";
import { unlessStatus } from "../errors.ts";
import type { ListedObject, ListOptions, StorageApi } from "../storage/storage.ts";

/** One listing walks through this many folders, page by page. Several such walks run at once. */
const FOLDERS_PER_WALK = 500;

/** The order of Cloud Storage's listings. */
const compareNames = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

/** The partitions of one export lie side by side, so one folder holds them all. */
function exportFolderOf({ folder, partition }: FileSet): string {
  return partition === undefined ? folder : folder.replace(/[^/]+\/$/, "");
}

/**
 * Lists what is in the folders of some file sets. Folders that lie close share a call, and what lies between distant
 * ones is jumped over. A bucket that is gone holds nothing.
 */
export async function listExportFiles(
  storage: StorageApi,
  sets: FileSet[],
): Promise<ReadonlyMap<string, ListedObject>> {
  const stored = new Map<string, ListedObject>();
  const folders = [...new Set(sets.map(exportFolderOf))].sort(compareNames).map(parseGcsUri);
  const walks = [...groupBy(folders, ({ bucket }) => bucket).values()].flatMap((inBucket) => [
    ...groupBy(inBucket.entries(), ([index]) => Math.floor(index / FOLDERS_PER_WALK)).values(),
  ]);
  await pMap(
    walks,
    (walk) =>
      unlessStatus(
        404,
        listFolders(
          storage,
          walk.map(([, folder]) => folder),
          stored,
        ),
      ),
    {
      concurrency: 16,
    },
  );
  return stored;
}

/** @param folders Of one bucket, in order. Each ends in a slash. */
async function listFolders(storage: StorageApi, folders: GcsPath[], stored: Map<string, ListedObject>): Promise<void> {
  const waiting = folders.map(({ path }) => path).reverse();
  const [bucket = "", last = ""] = [folders[0]?.bucket, waiting[0]];
  let path = waiting.at(-1) ?? "";
  while (!last.startsWith(path)) path = path.replace(/[^/]*\/?$/, "");
  const endOffset = last.replace(/\/$/, "0");
  for (let options: ListOptions = { startOffset: waiting.at(-1), endOffset }; options.startOffset; ) {
    const { items, nextPageToken } = await storage.list({ bucket, path }, options);
    let isInFolder = true;
    for (const object of items) {
      const isPast = (folder?: string): boolean =>
        folder !== undefined && !object.name.startsWith(folder) && compareNames(folder, object.name) < 0;
      while (isPast(waiting.at(-1))) waiting.pop();
      isInFolder = object.name.startsWith(waiting.at(-1) ?? endOffset);
      if (isInFolder) stored.set(formatGcsUri({ bucket, path: object.name }), object);
    }
    if (!nextPageToken) return;
    options = isInFolder ? { ...options, pageToken: nextPageToken } : { startOffset: waiting.at(-1), endOffset };
  }
}
