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
import { readClaim } from "./job.ts";
import { FILES_AT_ONCE, type LoadContext, type LoadResult, loadFile } from "./loader.ts";
import {
  byArrival,
  type Dropped,
  type FileRef,
  FOLDERS,
  findDropped,
  isLoadable,
  isLoaderFolder,
  loadIdOf,
  pathOf,
  placesOf,
} from "./places.ts";
import { findTarget, type LoadPlan, NoDataset, type PlanContext, planLoad, type Target } from "./plan.ts";

export const DAILY_LOADS_PER_TABLE = 1500;
const MAX_FILES = 100_000;

export interface Preview {
  file: FileRef;
  target?: Target;
  /** The files of a set share one. */
  plan?: Omit<LoadPlan, "tidy">;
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
  const attempt = (set: Preview[], work: () => Promise<Partial<Preview>>): Promise<unknown> =>
    work()
      .catch((error: unknown) => {
        if (!(error instanceof InputError || (error instanceof CloudError && error.reason === "moved"))) throw error;
        return { plan: undefined, problem: error.message, lacksDataset: error instanceof NoDataset };
      })
      .then((outcome) => set.map((preview) => Object.assign(preview, outcome)));
  const locate = async (preview: Preview): Promise<Partial<Preview>> => {
    const dropped = await findDropped(context.cloud.versions, preview.file);
    if (!dropped) return { problem: GONE };
    const [target] = await findTarget(context, dropped);
    found.set(preview, dropped);
    return { target };
  };
  const plan = (set: Preview[]): Promise<unknown> =>
    attempt(set, async () => {
      const { tidy: _, ...plan } = await planLoad(
        context,
        set.flatMap((preview) => found.get(preview) ?? []),
      );
      return { plan };
    });
  const options = { concurrency: FILES_AT_ONCE };
  await pMap(previews, (preview) => attempt([preview], () => locate(preview)), options);
  const sets = [...groupBy(found.keys(), setOf).values()];
  await pMap(sets, (set) => plan(set).then(() => set.forEach(onEach)), options);
  // The file that creates a table is planned again, with the types that all the table's files need.
  const creating = groupBy(
    sets.filter(([first]) => first?.plan?.isNewTable),
    ([first]) => first?.target?.destination,
  );
  await pMap(creating.values(), ([first, second]) => first && second && plan(first), options);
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
  const work = async (queue: Preview[]): Promise<void> => {
    const sets = groupBy(queue, setOf);
    let obstacle: string | undefined;
    for (const preview of queue) {
      const { file, plan } = preview;
      const waiting = (reason: string): BatchResult & { others?: undefined } => {
        obstacle = reason;
        return { file: formatGcsUri(pathOf(file)), outcome: "waiting", table: plan?.destination, reason };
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
        results.set(loadIdOf(other), { ...result, file: formatGcsUri(pathOf(other)), rows: undefined, movedTo });
      }
      [file, ...others].forEach(onEach);
    }
  };
  await pMap(queues.values(), work, { concurrency: FILES_AT_ONCE });
  return previews.flatMap(({ file }) => results.get(loadIdOf(file)) ?? []);
}
