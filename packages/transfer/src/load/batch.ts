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
import { readClaim } from "./job.ts";
import { eachFile, type LoadContext, type LoadResult, loadFile } from "./loader.ts";
import {
  byArrival,
  type Dropped,
  type FileRef,
  FOLDERS,
  findDropped,
  isLoadable,
  isLoaderFolder,
  loadIdOf,
  placesOf,
  uriOf,
} from "./places.ts";
import { findTarget, type LoadPlan, NoDataset, type PlanContext, planLoad, type Target } from "./plan.ts";

export const DAILY_LOADS_PER_TABLE = 1500;
const MAX_FILES = 100_000;

export interface Preview {
  file: FileRef;
  target?: Target;
  /** The files of a set share one. */
  plan?: Omit<LoadPlan, "tidy" | "checks">;
  /** Why there is no plan. */
  problem?: string;
  lacksDataset?: boolean;
}

/** `waiting`: the file is where it was, and can be loaded later. */
export type BatchResult = Omit<LoadResult, "outcome" | "others"> & { outcome: LoadResult["outcome"] | "waiting" };

/** The object at an address, or else those below it, oldest first. Before them come loads that were cut short. */
export async function findFiles(cloud: Cloud, address: GcsPath): Promise<FileRef[]> {
  const { bucket, path } = address;
  if (isLoaderFolder(path)) {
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
  const files = objects.sort(byArrival).map(({ name, generation }) => ({ bucket, name, generation }));
  const listed = new Set(files.map((file) => placesOf(file).claim.path));
  const claims = { bucket, path: `${FOLDERS.work}files/` };
  for await (const { name } of eachItem((pageToken) => cloud.storage.list(claims, { pageToken }))) {
    const claim = name.endsWith(".claim") && !listed.has(name) ? await readClaim(cloud, { bucket, path: name }) : null;
    if (claim && (exact ? claim.name === path : claim.name.startsWith(path)))
      files.unshift({ bucket, name: claim.name, generation: claim.generation });
  }
  return files;
}

export async function previewFiles(context: PlanContext, files: FileRef[], onEach: () => void): Promise<Preview[]> {
  const previews: Preview[] = files.map((file) => ({ file }));
  const found = new Map<Preview, Dropped>();
  const refuse = (error: unknown): Partial<Preview> => {
    if (!(error instanceof InputError || (error instanceof CloudError && error.reason === "moved"))) throw error;
    return { plan: undefined, problem: error.message, lacksDataset: error instanceof NoDataset };
  };
  const locate = async (preview: Preview): Promise<Partial<Preview>> => {
    const dropped = await findDropped(context.cloud.versions, preview.file);
    if (!dropped) return { problem: GONE };
    const [target] = await findTarget(context, dropped);
    found.set(preview, dropped);
    return { target };
  };
  const plan = async (set: Preview[]): Promise<void> => {
    const dropped = set.flatMap((preview) => found.get(preview) ?? []);
    const outcome = await planLoad(context, dropped).then(({ tidy: _, checks: __, ...plan }) => ({ plan }), refuse);
    for (const preview of set) Object.assign(preview, outcome);
  };
  await eachFile(previews, async (preview) => Object.assign(preview, await locate(preview).catch(refuse)));
  const sets = [...groupBy(previews, (preview) => (found.has(preview) ? setOf(preview) : undefined)).values()];
  await eachFile(sets, (set) => plan(set).then(() => set.forEach(onEach)));
  // The file that creates a table is planned again, with the types that all the table's files need.
  const typed = sets.filter(([{ plan }]) => plan?.isNewTable && plan.configuration.load?.schema);
  const creating = groupBy(typed, ([{ plan }]) => plan?.destination);
  await eachFile(creating.values(), ([first, second]) => second && plan(first));
  return previews;
}

export const GONE = "It is no longer there.";

/** Files that replace the same rows are one set. Any other file is its own. */
const setOf = ({ file, target }: Preview): string => (target?.replacesRows ? target.destination : loadIdOf(file));

/** Once a file has to wait, so do the later ones of its table: their order holds, and no more quota is spent. */
export async function loadFiles(context: LoadContext, previews: Preview[], onEach: () => void): Promise<BatchResult[]> {
  const results = new Map<string, BatchResult>();
  const isOpen = ({ file }: Preview): boolean => !results.has(loadIdOf(file));
  const queues = groupBy(previews, ({ file, target }) => (target ? formatName(target.table) : loadIdOf(file)));
  await eachFile(queues.values(), async (queue) => {
    const sets = groupBy(queue, setOf);
    let obstacle: string | undefined;
    for (const preview of queue) {
      const { file, plan } = preview;
      const waiting = (reason: string): BatchResult & { others?: undefined } => {
        obstacle = reason;
        return { file: uriOf(file), outcome: "waiting", table: plan?.destination, reason };
      };
      const isApproved = ({ destination, replacesRows }: LoadPlan): boolean =>
        destination === plan?.destination && replacesRows === plan.replacesRows;
      const stopped = "The command was stopped. A job that had started goes on.";
      if (!isOpen(preview)) continue;
      const set = obstacle ? [] : (sets.get(setOf(preview)) ?? []).filter(isOpen).map((each) => each.file);
      const { others = [], ...result } = obstacle
        ? waiting(obstacle)
        : await loadFile({ ...context, isApproved }, file, set.slice(1)).catch((error) =>
            waiting(context.signal?.aborted ? stopped : messageOf(error)),
          );
      results.set(loadIdOf(file), result);
      for (const other of others) {
        const movedTo = result.movedTo && formatGcsUri(placesOf(other)[result.reason ? "failed" : "archive"]);
        results.set(loadIdOf(other), { ...result, file: uriOf(other), rows: undefined, movedTo });
      }
      [file, ...others].forEach(onEach);
    }
  });
  return previews.flatMap(({ file }) => results.get(loadIdOf(file)) ?? []);
}
