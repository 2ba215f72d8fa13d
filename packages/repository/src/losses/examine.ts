// Gathers what `findLosses` needs to know of a dataset's tables. It changes nothing.
import {
  type BackupRecord,
  type BackupSummary,
  type DatasetRef,
  type ExpiryChange,
  expiryChanges,
  formatName,
  groupBy,
  isAbsence,
  isDatasetId,
  isProjectId,
  isTableId,
  keepsLastGood,
  type Loss,
  pathSegment,
  SCRATCH_PREFIX,
  withFamilies,
} from "@bqbm/core";
import { allItems, type ListedTable, unlessStatus } from "@bqbm/gcp";
import pMap, { pMapIterable } from "p-map";
import { byTable } from "../catalog.ts";
import type { DatasetReader } from "../dataset-documents.ts";
import type { RepositoryContext } from "../repository.ts";
import type { Notes } from "../unchanged-notes.ts";
import { examineTable, type Lookups, type TableFindings } from "./examine-table.ts";

const TABLES_AT_ONCE = 16;

export interface Examination extends Lookups {
  dataset: DatasetRef;
  /** As stored. */
  known: Loss[];
  /**
   * Without this, every record of the dataset is gone through. With it, only those of these tables and, where `living`
   * is given, of tables that are missing, out of scope or have a loss that may have closed.
   */
  suspects?: string[];
  /** The tables with records, each as its `pathSegment`, if the caller has listed them. */
  catalogued?: Iterable<string>;
  readNotes?: DatasetReader<Notes>;
}

export interface DatasetFindings {
  /** All of the dataset's, with those of tables that were not examined as they were. */
  losses: Loss[];
  expiries: ExpiryChange[];
  /** Last backups that were just found to be gone, each with `lost` set. */
  vanished: BackupSummary[];
  /** The original tool's snapshots that are last good ones, and not in the catalog yet. */
  adopted: BackupRecord[];
}

export async function examineDataset(context: RepositoryContext, examination: Examination): Promise<DatasetFindings> {
  const { dataset, known, living } = examination;
  const now = context.now();
  const byName = groupBy(known, ({ table }) => table);
  const found = new Map<string, TableFindings>();
  const budget = { confirmations: 50 };
  const examine = async ([table, backups]: [string, BackupSummary[]]): Promise<void> => {
    const history = { ref: { ...dataset, table }, backups, known: byName.get(table) ?? [] };
    const findings = await examineTable({ ...context, now: () => now }, history, examination, budget);
    if (findings.losses.length + history.known.length + findings.vanished.length > 0) found.set(table, findings);
  };
  for await (const _ of pMapIterable(histories(context, examination, byName, now), examine, {
    concurrency: TABLES_AT_ONCE,
  }));

  const all = [...found.values()];
  const losses = [...known.filter(({ table }) => !found.has(table)), ...all.flatMap((each) => each.losses)];
  const settled = living instanceof Map ? withFamilies(losses, living, now) : losses;
  const after = groupBy(settled, ({ table }) => table);
  const grace = { now, graceDays: context.settings.retentionGraceDays };
  return {
    losses: settled,
    expiries: [...found].flatMap(([table, { kept }]) =>
      expiryChanges(byName.get(table) ?? [], after.get(table) ?? [], kept, grace),
    ),
    vanished: all.flatMap((each) => each.vanished),
    adopted: all.flatMap((each) => each.adopted),
  };
}

/** Each table to examine, with its records. One table's are in memory at a time. */
async function* histories(
  context: RepositoryContext,
  examination: Examination,
  known: Map<string, Loss[]>,
  now: number,
): AsyncGenerator<[string, BackupSummary[]]> {
  const { catalog, states } = context.repository;
  const { dataset, suspects, living, isCovered } = examination;
  const left = new Set(suspects);
  if (living !== undefined) {
    const listed =
      examination.catalogued ??
      (await Promise.all([suspects ? catalog.namesUnder(dataset) : [], states.namesUnder(dataset)])).flat();
    const present = new Map(
      living instanceof Map ? [...living.keys()].map((table) => [pathSegment(table), table]) : [],
    );
    for (const segment of new Set(listed)) {
      const table = present.get(segment);
      const isAway = table === undefined || !(await isCovered({ ...dataset, table }));
      if (isAway && !(suspects && isSettledAbsence(known.get(table ?? segment)))) left.add(table ?? segment);
    }
    for (const [table, losses] of known) {
      const mayHaveClosed = losses.some((loss) => loss.status === "open" || keepsLastGood(loss, now));
      if (mayHaveClosed || (!suspects && !isSettledAbsence(losses))) left.add(table);
    }
  }
  if (suspects && left.size === 0) return;
  for await (const backups of byTable(
    suspects ? catalog.listSome(dataset, [...left]) : catalog.list(dataset, undefined, examination.readNotes),
  )) {
    const table = backups[0]?.source.table ?? "";
    for (const name of [table, pathSegment(table)]) left.delete(name);
    yield [table, backups];
  }
  for (const table of left)
    if (isTableId(table) && !(isSettledAbsence(known.get(table)) && !isLiving(living, table))) yield [table, []];
}

const isLiving = (living: Lookups["living"], table: string): boolean => living instanceof Map && living.has(table);

/** The table's latest event is that it went, and that has been closed. If it came back and went again, the daily examination tells. */
function isSettledAbsence(losses: Loss[] | undefined): boolean {
  const last = losses?.at(-1);
  return (
    last !== undefined &&
    isAbsence(last) &&
    last.status !== "recovered" &&
    losses?.every(({ status }) => status !== "open") === true
  );
}

/** Every dataset that a backup has been recorded or noted of, the original tool's included. */
export async function backedUpDatasets(
  { repository: { catalog, states } }: RepositoryContext,
  isWanted: (project: string) => boolean = () => true,
): Promise<DatasetRef[]> {
  const found = new Map<string, DatasetRef>();
  for (const source of [catalog, states]) {
    const projects = (await source.namesUnder()).filter((project) => isProjectId(project) && isWanted(project));
    const add = async (project: string): Promise<void> => {
      for (const dataset of (await source.namesUnder({ project })).filter(isDatasetId))
        found.set(formatName({ project, dataset }), { project, dataset });
    };
    await pMap(projects, add, { concurrency: TABLES_AT_ONCE });
  }
  return [...found.values()];
}

/** A dataset's tables as `Examination.living` takes them. @throws CloudError unless it is there, or is known not to be. */
export async function listLiving(
  { cloud }: RepositoryContext,
  dataset: DatasetRef,
): Promise<Map<string, number> | "gone"> {
  const listed = await unlessStatus(
    404,
    allItems((pageToken) => cloud.tables.listTables(dataset, pageToken)),
  );
  return listed ? livingOf(listed) : "gone";
}

export const livingOf = (listed: ListedTable[]): Map<string, number> =>
  new Map(
    listed
      .filter(({ type, ref }) => type === "TABLE" && !ref.table.startsWith(SCRATCH_PREFIX))
      .map(({ ref, createdAt }) => [ref.table, createdAt]),
  );
