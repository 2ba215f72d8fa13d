// Many files at once: those of one table in the order of their arrival, several tables side by side.
import {
  CloudError,
  formatGcsUri,
  formatName,
  type GcsPath,
  groupBy,
  InputError,
  isInExport,
  messageOf,
} from "@bqbm/core";
import { type Cloud, eachItem, type ListedObject } from "@bqbm/gcp";
import pMap from "p-map";
import { type LoadContext, type LoadResult, loadFile } from "./loader.ts";
import { byArrival, type FileRef, FOLDERS, isLoadable, pathOf } from "./places.ts";
import { type LoadPlan, type PlanContext, planLoad } from "./plan.ts";

export const DAILY_LOADS_PER_TABLE = 1500;
const MAX_FILES = 100_000;
const FILES_AT_ONCE = 16;
const TABLES_AT_ONCE = 8;

export interface Preview {
  file: FileRef;
  plan?: Omit<LoadPlan, "tidied">;
  /** Why there is no plan. */
  problem?: string;
}

/** `waiting`: the file is where it was, and can be loaded later. */
export type BatchResult = Omit<LoadResult, "outcome"> & { outcome: LoadResult["outcome"] | "waiting" };

/** The object at an address, or else those below it, oldest first. */
export async function findFiles(cloud: Cloud, address: GcsPath): Promise<FileRef[]> {
  const { bucket, path } = address;
  if (!isLoadable(`${path}x`)) {
    const folders = Object.values(FOLDERS).join(", ");
    throw new InputError(`Nothing in ${folders} is ever loaded. To load such a file again, copy it out of there.`);
  }
  const exact = path && isLoadable(path) ? await cloud.versions.find(address) : undefined;
  const objects: ListedObject[] = exact ? [exact] : [];
  if (!exact) {
    for await (const object of eachItem((pageToken) => cloud.storage.list(address, { pageToken }))) {
      if (isLoadable(object.name) && objects.push(object) > MAX_FILES) {
        throw new InputError(`${formatGcsUri(address)} holds more than ${MAX_FILES} files. Give a longer prefix.`);
      }
    }
  }
  const backup = objects.find(({ name }) => isInExport({ bucket, name }));
  if (backup) {
    throw new InputError(
      `${formatGcsUri({ bucket, path: backup.name })} is part of a backup, and loading would move it. ` +
        "Use bqbm restore, or load a copy of it from another folder.",
    );
  }
  return objects.sort(byArrival).map(({ name, generation }) => ({ bucket, name, generation }));
}

export function previewFiles(context: PlanContext, files: FileRef[], onEach: () => void): Promise<Preview[]> {
  const preview = async (file: FileRef): Promise<Preview> => {
    try {
      const bytesAt = { ...pathOf(file), generation: file.generation };
      const facts = await context.cloud.versions.find(bytesAt);
      if (!facts) return { file, problem: "It has just been replaced or moved." };
      const { tidied: _, ...plan } = await planLoad(context, { ...file, facts, bytesAt });
      return { file, plan };
    } catch (error) {
      if (error instanceof InputError || (error instanceof CloudError && error.reason === "moved")) {
        return { file, problem: error.message };
      }
      throw error;
    } finally {
      onEach();
    }
  };
  return pMap(files, preview, { concurrency: FILES_AT_ONCE });
}

/** Once a file has to wait, so do the later ones of its table: their order holds, and no more quota is spent. */
export async function loadFiles(context: LoadContext, previews: Preview[], onEach: () => void): Promise<BatchResult[]> {
  const results: BatchResult[] = [];
  const queues = groupBy(previews.entries(), ([index, { plan }]) => (plan ? formatName(plan.table) : index));
  const work = async (queue: [number, Preview][]): Promise<void> => {
    let obstacle: string | undefined;
    for (const [index, { file, plan }] of queue) {
      const waiting = (reason: string): BatchResult => {
        obstacle = reason;
        return { file: formatGcsUri(pathOf(file)), outcome: "waiting", table: plan?.destination, reason };
      };
      const isApproved = ({ destination, replacesRows }: LoadPlan): boolean =>
        destination === plan?.destination && replacesRows === plan.replacesRows;
      const stopped = "The command was stopped. A job that had started goes on.";
      results[index] = obstacle
        ? waiting(obstacle)
        : await loadFile({ ...context, isApproved }, file).catch((error) =>
            waiting(context.signal?.aborted ? stopped : messageOf(error)),
          );
      onEach();
    }
  };
  await pMap(queues.values(), work, { concurrency: TABLES_AT_ONCE });
  return results;
}
