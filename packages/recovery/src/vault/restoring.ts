// What a restore from the vault needs besides the vault: a place for its journal, and files that BigQuery can load.
import {
  catalogBucketOf,
  countedFiles,
  exportFileUri,
  type FileSet,
  fileSetsOf,
  formatName,
  parseGcsUri,
  Refusal,
} from "@bqbm/core";
import { LockedObjects, unlessStatus } from "@bqbm/gcp";
import type { VaultCatalog } from "@bqbm/repository";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import type { RestoreContext } from "../restore/context.ts";
import { isWrite, linesOf, type PlannedTable, type RestorePlan } from "../restore/planned.ts";
import { stagingBucket } from "./export-snapshot.ts";

const AT_ONCE = { concurrency: CALLS_AT_ONCE };

export interface JournalPlace {
  project: string;
  /** Where its catalog bucket is to be made, if it has none. */
  newBucketIn?: string;
}

/** The host project while its catalog bucket is there, and else the project that is restored to. */
export async function journalPlace({ cloud }: RestoreContext, plan: RestorePlan): Promise<JournalPlace> {
  const host = cloud.connection.project;
  const target = linesOf(plan).find(isWrite)?.target.project ?? host;
  for (const project of new Set([host, target])) {
    const name = catalogBucketOf(project);
    // Anyone can take the name of a bucket that is gone, and would then read and write the plan.
    const names = await unlessStatus(
      400,
      unlessStatus(403, unlessStatus(404, cloud.storage.bucketNames(project, name))),
    );
    if (names?.includes(name)) return { project };
  }
  const locations = [
    ...plan.tables.map(({ destination }) => destination?.location),
    ...plan.definitions.map(({ location }) => location),
  ];
  return { project: target, newBucketIn: locations.find(Boolean) ?? "US" };
}

export async function makeJournalPlace(
  { cloud }: RestoreContext,
  { project, newBucketIn }: JournalPlace,
): Promise<void> {
  if (!newBucketIn) return;
  await new LockedObjects(cloud.storage).createBucket(project, {
    name: catalogBucketOf(project),
    location: newBucketIn,
  });
}

/**
 * BigQuery loads only an object's live generation, and heeds its metadata. Where either has been tampered with, or
 * could be since the bucket keeps versions, the plan is pointed at a copy of the true generations in the target's project.
 */
export async function withTrueFiles(
  context: RestoreContext,
  catalog: VaultCatalog,
  plan: RestorePlan,
): Promise<RestorePlan> {
  const { vault } = catalog;
  const bucket = await unlessStatus(403, context.cloud.storage.findBucket(vault.bucket));
  const secure = async (table: PlannedTable): Promise<PlannedTable> => {
    const { point, target } = table;
    if (!isWrite(table) || point?.place.method !== "export") return table;
    const sets = fileSetsOf({ place: point.place, partitions: point.partitions });
    const files = await catalog.storedFiles(sets);
    const isTamperedWith = [...files.values()].some(
      ({ timeDeleted, contentEncoding }) => timeDeleted || contentEncoding,
    );
    if (!isTamperedWith && !bucket?.versioning?.enabled) return table;
    if (table.rowChange) {
      throw new Refusal(
        "tamperedFiles",
        `The rows were counted in files that may have been tampered with. Restore ${formatName(table.source)} whole, with --to another table.`,
      );
    }
    // A key serves only buckets in its own location.
    const key = bucket?.encryption?.defaultKmsKeyName;
    const location = (key && bucket?.location) || (table.destination?.location ?? point.location);
    const staging = await stagingBucket(context, { project: target.project, location, key });
    const moved = <Set extends FileSet>(set: Set): Set => ({
      ...set,
      folder: `gs://${staging}/${parseGcsUri(set.folder).path}`,
    });
    for (const set of sets) {
      const copy = async (uri: string, index: number): Promise<void> => {
        const { generation = "", crc32c } = files.get(uri) ?? {};
        const to = exportFileUri(moved(set).folder, index);
        const copied = generation && (await vault.objects.copy({ ...parseGcsUri(uri), generation }, parseGcsUri(to)));
        if (!copied || copied.crc32c !== crc32c)
          throw new Refusal("damagedBackup", `${uri} could not be copied to ${to}.`);
      };
      await pMap(countedFiles(set), copy, AT_ONCE);
    }
    return { ...table, point: { ...point, place: moved(point.place), partitions: point.partitions?.map(moved) } };
  };
  return { ...plan, tables: await pMap(plan.tables, secure, AT_ONCE) };
}
