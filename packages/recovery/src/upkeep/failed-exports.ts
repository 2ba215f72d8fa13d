// A failed export job leaves files that no record names, and that prune therefore never deletes.
import {
  DAY_MS,
  type FileSet,
  fileSetsOf,
  messageOf,
  parseGcsUri,
  placeName,
  runTimeOf,
  stagingKeyStart,
} from "@bqbm/core";
import { listExportFiles } from "@bqbm/gcp";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import { configuredPlaces, type DiscoveredExport, discoverIn, foundFolderOf, isOurs } from "../import/discover.ts";
import { didCount, hasTurn, type TaskResult, type UpkeepContext, type UpkeepTask } from "./task.ts";

/** No job runs this long, so nothing writes there any more. */
const ABANDONED_MS = DAY_MS;
/** An incremental export may go on for a week. */
const LONGEST_EXPORT_MS = 8 * DAY_MS;

export const failedExportsTask: UpkeepTask = {
  name: "failedExports",
  async run(context: UpkeepContext): Promise<TaskResult> {
    let files = 0;
    const problems: string[] = [];
    for (const place of configuredPlaces(context.settings).filter((each) => each.startsWith("gs://"))) {
      const clear = async (exports: DiscoveredExport[]): Promise<void> => {
        context.signal.throwIfAborted();
        const deleted = await clearTable(context, exports).catch((error) => void problems.push(messageOf(error)));
        files += deleted ?? 0;
      };
      await pMap(exportsByTable(context, place), clear, { concurrency: CALLS_AT_ONCE }).catch((error: unknown) => {
        context.signal.throwIfAborted();
        // A destination that is allowed may not have been made yet.
        if ((error as { status?: number }).status !== 404) problems.push(`${place}: ${messageOf(error)}`);
      });
    }
    return { counts: { files }, summary: didCount("cleared", files, "leftover file"), problems };
  },
};

async function* exportsByTable(context: UpkeepContext, place: string): AsyncGenerator<DiscoveredExport[]> {
  const tableFolder = (found: DiscoveredExport): string => found.root + found.tail.split("/", 3).join("/");
  let group: DiscoveredExport[] = [];
  for await (const found of discoverIn(context, place)) {
    if (found.method !== "export") continue;
    if (group[0] && tableFolder(group[0]) !== tableFolder(found)) {
      yield group;
      group = [];
    }
    group.push(found);
  }
  if (group.length > 0) yield group;
}

/** The folders of an export that a failed job may have written to. */
function suspectsOf({ round, now }: UpkeepContext, found: DiscoveredExport): FileSet[] {
  const runTime = runTimeOf(found.runId);
  if (!isOurs(found) || runTime > now() - ABANDONED_MS) return [];
  const whole = !found.manifest && found.files.size > 0 ? [{ folder: foundFolderOf(found) }] : [];
  // What prune has left for later exports to share looks the same, and telling them apart takes every record.
  const isWorthReading = runTime > round.since - LONGEST_EXPORT_MS || hasTurn(found.source, round);
  const wasRetried = [...found.partitionFolders].some((name) => name.includes("~"));
  const partitions = isWorthReading && (!found.manifest || wasRetried) ? [...found.partitionFolders] : [];
  return [...whole, ...partitions.map((partition) => ({ partition, folder: `${foundFolderOf(found)}${partition}/` }))];
}

/**
 * Deletes files only where this catalog knows every finished export in the table's folder, has a later one there, and
 * no export of the table is under way. Anywhere else they may be another installation's, or all that is left.
 * @returns How many it deleted.
 */
async function clearTable(context: UpkeepContext, exports: DiscoveredExport[]): Promise<number> {
  const { cloud, catalog, repository, settings, now } = context;
  const suspects = exports
    .map((found) => ({ found, sets: suspectsOf(context, found) }))
    .filter(({ sets }) => sets.length > 0);
  const source = suspects[0] && (await catalog.backupsOf(suspects[0].found.source))[0]?.source;
  // In this order: an export that ends is recorded before it is unstaged.
  if (!source || (await repository.staging.readAll(stagingKeyStart(settings, source, "export"))).length > 0) return 0;
  const records = await catalog.exportsOf(source);
  const isRecordOf = ({ root, tail }: DiscoveredExport, { place }: (typeof records)[number]): boolean =>
    placeName(place).startsWith(root + tail);
  const finished = exports.filter(({ manifest }) => manifest);
  if (finished.some((found) => !records.some((record) => isRecordOf(found, record)))) return 0;
  const whole = finished.filter((found) => records.some((record) => !record.lost && isRecordOf(found, record)));
  const newest = Math.max(...whole.map(({ runId }) => runTimeOf(runId)));

  const named = new Set(records.flatMap(fileSetsOf).map(({ folder }) => folder));
  const doomed = suspects
    .flatMap(({ found, sets }) => (runTimeOf(found.runId) <= newest ? sets : []))
    .filter(({ folder }) => !named.has(folder));
  const folders = new Set(doomed.map(({ folder }) => folder));
  const files = [...(await listExportFiles(cloud.storage, doomed))].filter(
    ([uri, { timeCreated }]) =>
      folders.has(uri.replace(/\d{12}$/, "")) && !folders.has(uri) && Date.parse(timeCreated) <= now() - ABANDONED_MS,
  );
  await pMap(files, ([uri, { generation }]) => cloud.storage.remove(parseGcsUri(uri), generation), {
    concurrency: CALLS_AT_ONCE,
  });
  return files.length;
}
