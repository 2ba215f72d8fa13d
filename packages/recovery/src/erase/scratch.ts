// The scratch tables that killed or failed commands have left with a table's rows in them.
import {
  type DatasetRef,
  datasetName,
  formatName,
  HOUR_MS,
  isInScope,
  isOneTable,
  isoTime,
  markIn,
  type NameScope,
  Refusal,
  SCRATCH_PREFIX,
  scratchMark,
  type TableRef,
} from "@bqbm/core";
import { allItems, existingTable, type ListedTable, unlessStatus } from "@bqbm/gcp";
import type { RepositoryContext } from "@bqbm/repository";
import { isPlaceholder, isScratchOfWork, listScratchTables, scratchPrefix, WORK_LABEL } from "@bqbm/table-writer";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import { Journal } from "../restore/journal.ts";
import { isWrite } from "../restore/planned.ts";
import { workOf } from "../restore/restore-table.ts";
import type { StoredCopy } from "./strays.ts";

const AT_ONCE = { concurrency: CALLS_AT_ONCE };
/** A write that began to change its target this lately may still be running. */
const WRITING_MS = HOUR_MS;

type ScratchCopy = StoredCopy & { kind: "scratchTable" };
type Owner = Pick<ScratchCopy, "source" | "target">;

export interface FoundScratch {
  copies: ScratchCopy[];
  /** Those beside the tables that may have their rows, or another table's. */
  unclaimed: ListedTable[];
  /** Datasets that may have some, and may not be listed. */
  closed: DatasetRef[];
}

export interface ScratchSearch {
  scope: NameScope;
  /** Every table in the scope that is there or has a backup. */
  tables: TableRef[];
  /** The scratch tables in the scope's datasets. */
  beside: ListedTable[];
  /** Where backups, drills and syncs run. */
  projects: string[];
}

/** What the names of one piece of work's scratch tables share. */
const prefixOf = ({ ref }: ListedTable): string =>
  formatName({ ...ref, table: ref.table.slice(0, ref.table.indexOf("_", SCRATCH_PREFIX.length) + 1) });
const prefixFor = (id: string, target: TableRef): string => formatName({ ...target, table: scratchPrefix(id, target) });

/** A scratch table's owner is told by the mark in its name, by a restore's journal, or by the label of a write. */
export async function findScratch(context: RepositoryContext, search: ScratchSearch): Promise<FoundScratch> {
  const { scope, beside } = search;
  const tables = isOneTable(scope) ? [scope, ...search.tables] : search.tables;
  const owners = await restoreOwners(context, scope);
  const targets = [...owners.values()].flatMap((owner) => owner?.target ?? []);
  const { listed, closed } = await listElsewhere(context, search, targets);
  const all = [...beside, ...listed];
  for (const id of new Set(all.flatMap(({ labels }) => labels?.[WORK_LABEL] ?? [])))
    for (const target of tables) owners.set(prefixFor(id, target), { source: target, target });
  const marked = new Map(all.length > 0 ? tables.map((source) => [scratchMark(source), { source }]) : []);
  const isInWholeDataset = ({ project, dataset }: DatasetRef): boolean =>
    scope.table === undefined && isInScope(scope, { project, dataset }) && !dataset.startsWith(SCRATCH_PREFIX);
  const ownerOf = (table: ListedTable): Owner | undefined =>
    marked.get(markIn(table.ref.table) ?? "") ??
    owners.get(prefixOf(table)) ??
    (isScratchOfWork(table) && isInWholeDataset(table.ref) ? { source: table.ref } : undefined);
  const isAnothers = (table: ListedTable): boolean =>
    markIn(table.ref.table) !== undefined || owners.has(prefixOf(table));
  return {
    copies: all.flatMap((table): ScratchCopy[] => {
      const owner = ownerOf(table);
      const { ref: scratch, createdAt, expiresAt } = table;
      const instant = isoTime(createdAt);
      return owner ? [{ kind: "scratchTable", ...owner, scratch, expiresAt, instant, isHeld: false }] : [];
    }),
    unclaimed: beside.filter((table) => !ownerOf(table) && !isAnothers(table)),
    closed,
  };
}

/** By the prefix of each piece of work. Undefined where that restores another table. */
async function restoreOwners(context: RepositoryContext, scope: NameScope): Promise<Map<string, Owner | undefined>> {
  const owners = new Map<string, Owner | undefined>();
  await pMap(
    await Journal.heads(context, () => {}),
    async (head) => {
      const journal = new Journal(context, head.id);
      const [lines, outcomes] = await Promise.all([journal.tables(head), journal.outcomes()]).catch(
        (error: unknown) => {
          // The scratch tables of a journal that cannot be read stay unclaimed.
          if (!(error instanceof Refusal)) throw error;
          return [[], undefined] as const;
        },
      );
      for (const [index, line] of lines.entries()) {
        const { target } = line;
        const source = [line.source, target].find((table) => isInScope(scope, table));
        for (let round = isWrite(line) ? (outcomes?.get(index)?.round ?? 0) : -1; round >= 0; round--)
          owners.set(
            prefixFor(workOf(context, head, index, line, round).options.id, target),
            source && { source, target },
          );
      }
    },
    AT_ONCE,
  );
  return owners;
}

/** In the datasets that the tables were being restored to, and in those that exist only for scratch tables. */
async function listElsewhere(
  { cloud: { tables }, settings }: RepositoryContext,
  { scope, projects }: ScratchSearch,
  targets: DatasetRef[],
): Promise<{ listed: ListedTable[]; closed: DatasetRef[] }> {
  const scratchDatasets = async (project: string): Promise<DatasetRef[]> => {
    const listing = allItems((pageToken) => tables.listDatasets(project, pageToken));
    return ((await unlessStatus(403, unlessStatus(404, listing))) ?? [])
      .map(({ ref }) => ref)
      .filter(({ dataset }) => dataset.startsWith(SCRATCH_PREFIX) || dataset === settings.cloneDataset);
  };
  const datasets = [...targets, ...(await pMap(new Set(projects), scratchDatasets, AT_ONCE)).flat()]
    .map(({ project, dataset }) => ({ project, dataset }))
    .filter((dataset) => !isInScope({ ...scope, table: undefined }, dataset));
  const closed: DatasetRef[] = [];
  const list = async (dataset: DatasetRef): Promise<ListedTable[]> => {
    const listing = unlessStatus(404, listScratchTables(tables, dataset)).then((found) => found ?? []);
    const found = await unlessStatus(403, listing);
    if (!found) closed.push(dataset);
    return found ?? [];
  };
  const listed = await pMap(new Map(datasets.map((each) => [datasetName(each), each])).values(), list, AT_ONCE);
  return { listed: listed.flat(), closed };
}

/** In the middle of a write, the scratch table and the safety snapshot may be all that there is of a table. */
export async function refuseWhileWritten(
  { cloud: { tables }, now }: RepositoryContext,
  { scratch, target }: ScratchCopy,
): Promise<void> {
  const found = await tables.findTable(scratch);
  if (!found?.labels?.[WORK_LABEL]) return;
  const written = target && (await tables.findTable(target));
  const isTargetWhole = written !== undefined && !isPlaceholder(existingTable(written, []));
  // Work that marks its tables, as a drill does, replaces nobody's.
  const isSpare = isTargetWhole || markIn(scratch.table) !== undefined;
  if (isSpare && Number(found.lastModifiedTime) < now() - WRITING_MS) return;
  throw new Refusal(
    "underWay",
    `A restore or upload is writing ${target ? formatName(target) : "a table"} from ${formatName(scratch)}, or was killed ` +
      "while it did. Let it end, resume it, or drop that scratch table. Then erase again.",
  );
}
