// Scratch tables expire by themselves, except one whose process was killed just as it became its target.
import {
  DAY_MS,
  type DatasetRef,
  datasetName,
  formatName,
  isPermanent,
  messageOf,
  SCRATCH_PREFIX,
  type TableRef,
} from "@bqbm/core";
import { allItems, eachItem, TableEdits } from "@bqbm/gcp";
import { isScratchOfWork } from "@bqbm/table-writer";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import { Journal } from "../restore/journal.ts";
import { settledAt } from "./restores.ts";
import { didCount, hasTurn, type TaskResult, type UpkeepContext, type UpkeepTask } from "./task.ts";

/** Until then, the same command run again finishes with it. */
const ABANDONED_MS = 14 * DAY_MS;
const DRILL_DATASET = new RegExp(`^${SCRATCH_PREFIX}drill_[0-9a-f]{12}_\\w+$`);

/** What may not be listed is passed over, and what may not be deleted is named: no service may delete a source table. */
export const scratchTask: UpkeepTask = {
  name: "scratch",
  async run(context: UpkeepContext): Promise<TaskResult> {
    const edits = new TableEdits(context.cloud.bigquery);
    const notes: string[] = [];
    let deleted = 0;
    const drop = (ref: DatasetRef | TableRef): Promise<unknown> =>
      ("table" in ref ? edits.drop(ref) : edits.dropDataset(ref)).then(
        () => deleted++,
        (error: unknown) => {
          if (!isPermanent(error)) throw error;
          notes.push(`${formatName(ref)} was left by a killed command, and can be deleted. ${messageOf(error)}`);
        },
      );
    await pMap([...(await abandonedTables(context)), ...(await abandonedDrills(context))], drop, {
      concurrency: CALLS_AT_ONCE,
    });
    return { counts: { deleted }, summary: didCount("cleared", deleted, "scratch leftover"), problems: [], notes };
  },
};

const unlessRefused = <T>(listing: Promise<T[]>): Promise<T[]> =>
  listing.catch((error: unknown) => {
    if (!isPermanent(error)) throw error;
    return [];
  });

/** In the datasets that have backups, a share at a time, and in those that restores have lately written to. */
async function abandonedTables(context: UpkeepContext): Promise<TableRef[]> {
  const { cloud, catalog, round, now, signal } = context;
  const datasets = new Map<string, DatasetRef>();
  const add = ({ project, dataset }: DatasetRef): unknown =>
    datasets.set(datasetName({ project, dataset }), { project, dataset });
  const isAfterPause = round.startedAt - round.since > ABANDONED_MS / 2;
  const folders = await allItems((token) =>
    cloud.storage.listFolders({ bucket: catalog.bucket, path: "backups/" }, token),
  );
  for (const project of folders.flatMap((folder) => /=(.+)\/$/.exec(folder)?.[1] ?? [])) {
    for (const dataset of await catalog.namesUnder({ project }))
      if (isAfterPause || hasTurn({ project, dataset }, round)) add({ project, dataset });
  }
  const heads = await Journal.heads(context);
  const targetsOf = async (head: (typeof heads)[number]): Promise<TableRef[]> =>
    (await new Journal(context, head.id).tables(head)).map(({ target }) => target);
  for (const head of heads.filter(({ createdAt }) => Date.parse(createdAt) > round.since - ABANDONED_MS - DAY_MS)) {
    if (Date.parse(head.createdAt) < now() - ABANDONED_MS) for (const target of await targetsOf(head)) add(target);
  }

  const search = async (dataset: DatasetRef): Promise<TableRef[]> => {
    signal.throwIfAborted();
    const found: TableRef[] = [];
    for await (const table of eachItem((token) => cloud.tables.listTables(dataset, token))) {
      if (isScratchOfWork(table) && !table.expiresAt && table.createdAt < now() - ABANDONED_MS) found.push(table.ref);
    }
    return found;
  };
  const found = (
    await pMap(datasets.values(), (dataset) => unlessRefused(search(dataset)), { concurrency: CALLS_AT_ONCE })
  ).flat();
  const inUse = new Set<string>();
  for (const head of found.length > 0 ? heads : []) {
    if ((await settledAt(context, head)) === undefined)
      for (const target of await targetsOf(head)) inUse.add(datasetName(target));
  }
  return found.filter((table) => !inUse.has(datasetName(table)));
}

/** A killed drill's tables expire in a day, and leave their dataset empty. */
async function abandonedDrills({ cloud, settings, now }: UpkeepContext): Promise<DatasetRef[]> {
  const listed = await unlessRefused(allItems((token) => cloud.tables.listDatasets(settings.project, token)));
  const ifAbandoned = async (ref: DatasetRef): Promise<DatasetRef[]> => {
    const isOld = Number((await cloud.tables.findDataset(ref))?.creationTime) < now() - 2 * DAY_MS;
    return isOld && (await cloud.tables.listTables(ref)).items.length === 0 ? [ref] : [];
  };
  const drills = listed.filter(({ ref }) => DRILL_DATASET.test(ref.dataset));
  return (await pMap(drills, ({ ref }) => unlessRefused(ifAbandoned(ref)), { concurrency: CALLS_AT_ONCE })).flat();
}
