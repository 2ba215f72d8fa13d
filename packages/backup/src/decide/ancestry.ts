import { DAY_MS, messageOf, type Trace } from "@bqbm/core";
import type { FolderCache, ResourceManager } from "@bqbm/gcp";
import { perRun } from "../per-run.ts";

/** How long a project may go on under its old folder's override after it is moved. */
const CACHED_FOR_MS = DAY_MS / 4;

export interface AncestrySources {
  resources: ResourceManager;
  /** Shared between instances. One process needs none. */
  folderCache?: FolderCache;
}

export type FoldersOf = (runId: string, project: string, trace: Trace) => Promise<string[]>;

/** Finds a project's folders, nearest first: in memory, then in Firestore, then from Resource Manager. */
export function ancestry({ resources, folderCache }: AncestrySources, now: () => number): FoldersOf {
  const projects = perRun<string[]>();
  const parents = perRun<string | undefined>();

  return (runId, project, trace) =>
    projects(runId, project, async () => {
      // Firestore only saves calls, so backups go on without it.
      const goOn = (error: unknown): undefined => void trace.warn(messageOf(error));
      const cached = await folderCache?.get(project, now()).catch(goOn);
      if (cached) return cached;
      const folders = await resources.foldersOf(project, (folder) =>
        parents(runId, folder, () => resources.parentOfFolder(folder)),
      );
      await folderCache?.set(project, folders, now() + CACHED_FOR_MS).catch(goOn);
      return folders;
    });
}
