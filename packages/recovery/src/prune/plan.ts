import { isDeepStrictEqual } from "node:util";
import {
  type BackupSummary,
  type Decision,
  formatName,
  groupBy,
  InputError,
  isOneTable,
  isoTime,
  type Method,
  messageOf,
  needsLifting,
  placeName,
  type ResourceRef,
  type RuleHistory,
  shorteningNote,
  type TableRef,
} from "@bqbm/core";
import { allItems, type TablesApi, unlessStatus } from "@bqbm/gcp";
import {
  byTable,
  IN_ORDER_BYTES,
  ListedTableFiles,
  type RepositoryContext,
  type UnreadableRecord,
  withPolicies,
} from "@bqbm/repository";
import { LRUCache } from "lru-cache";
import { pMapIterable } from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import { type PrunedDefinitions, planDefinitionsPrune } from "../definitions/prune.ts";
import { assess } from "./assess.ts";

export interface PruneOptions {
  scope?: ResourceRef;
  /** List the backups that stay, too. */
  all?: boolean;
  acceptsShrinkage?: boolean;
  onProgress?(tables: number): void;
}

/** `lift` keeps a snapshot and takes its expiry off. */
export type PruneAction = Decision["action"] | "lift";

export interface PlannedBackup {
  id: string;
  method: Method;
  instant: string;
  place: string;
  action: PruneAction;
  reason: string;
}

export interface PrunedTable {
  table: TableRef;
  backups: PlannedBackup[];
  /** A rule that is waiting. */
  note?: string;
  history?: RuleHistory;
  /** `history` is not yet what is stored. */
  isHistoryNew: boolean;
}

export interface PruneProblem {
  table: string;
  reason: string;
}

export interface PrunePlan {
  at: string;
  acceptsShrinkage?: boolean;
  counts: Record<PruneAction | "tables", number>;
  /** Only those with something to do or to say. */
  tables: PrunedTable[];
  definitions: PrunedDefinitions[];
  problems: PruneProblem[];
}

/** Works out what pruning would do, from listings: of the catalog, of state and policy files, and of datasets. */
export function planPrune(context: RepositoryContext, options: PruneOptions = {}): Promise<PrunePlan> {
  const { cloud, settings, repository } = context;
  const { scope, all, acceptsShrinkage } = options;
  if (acceptsShrinkage && !(scope && isOneTable(scope))) {
    throw new InputError("--accept-shrinkage is for one table. Name it: bqbm prune PROJECT.DATASET.TABLE");
  }
  const grace = { now: context.now(), graceDays: settings.retentionGraceDays };
  const readFiles = new ListedTableFiles(cloud.storage, repository).fromNow(IN_ORDER_BYTES);
  const readHistory = repository.rules.ofTablesFromNow();
  const readLosses = repository.catalog.losses.ofTablesFromNow();
  const isListed = scope && isOneTable(scope) ? undefined : datasetListings(cloud.tables);
  const counts = { tables: 0, keep: 0, lift: 0, delete: 0, forget: 0 };
  const plan: PrunePlan = {
    at: isoTime(grace.now),
    acceptsShrinkage,
    counts,
    tables: [],
    definitions: [],
    problems: [],
  };
  const unreadable: UnreadableRecord[] = [];
  const listed = repository.catalog.list(scope, (record) => {
    unreadable.push(record);
    plan.problems.push({ table: record.uri, reason: `${record.message} Until then, nothing of its table is deleted.` });
  });

  return withPolicies(context, async (policies) => {
    const planTable = async (table: TableRef, backups: BackupSummary[]): Promise<PrunedTable> => {
      const [effective, known] = [await policies.of(table, await readFiles(table)), await readHistory(table)];
      const hasUnreadable = unreadable.some(({ isOf }) => isOf(table));
      const facts = {
        table,
        backups,
        effective,
        known,
        knownLosses: await readLosses(table),
        grace,
        acceptsShrinkage,
        isListed,
        hasUnreadable,
      };
      const { history, decisions, problem } = await assess(context, facts);
      if (problem) plan.problems.push({ table: formatName(table), reason: problem });
      const planned = decisions.map((decision) => plannedBackup(decision, history, grace.now));
      for (const { action } of planned) counts[action]++;
      return {
        table,
        backups: planned.filter(({ action }) => all || action !== "keep"),
        note: shorteningNote(history, grace),
        history,
        isHistoryNew: !isDeepStrictEqual(history, known && { goneSince: undefined, ...known }),
      };
    };
    const tryTable = (backups: BackupSummary[]): Promise<PrunedTable | undefined> => {
      const { source } = backups[0] as BackupSummary;
      return planTable(source, backups).catch((error: unknown) => {
        counts.keep += backups.length;
        return void plan.problems.push({ table: formatName(source), reason: messageOf(error) });
      });
    };
    const each = pMapIterable(byTable(listed), tryTable, { concurrency: CALLS_AT_ONCE });
    for await (const table of each) {
      if (table && (table.backups.length > 0 || table.note || table.isHistoryNew)) plan.tables.push(table);
      counts.tables++;
      options.onProgress?.(counts.tables);
    }
    const onProblem = (table: string, reason: string): unknown => plan.problems.push({ table, reason });
    return { ...plan, definitions: await planDefinitionsPrune({ ...context, policies }, scope, all, onProblem) };
  });
}

/** A sentence for each rule that is waiting, however many tables it is for. */
export function waitingRules(tables: PrunedTable[]): string[] {
  return [...groupBy(tables, ({ note }) => note)].map(([note, [{ table }, ...others]]) => {
    const more = others.length > 0 ? ` and ${others.length} more` : "";
    return `${formatName(table)}${more}: ${note}`;
  });
}

function plannedBackup(decision: Decision, history: RuleHistory | undefined, now: number): PlannedBackup {
  const { id, place, instant } = decision.backup;
  const action = needsLifting(decision, history, now) ? "lift" : decision.action;
  return { id, method: place.method, instant, place: placeName(place), action, reason: decision.reason };
}

/** Lists each dataset once, and only if one of its tables is asked about. */
function datasetListings(api: TablesApi): (table: TableRef) => Promise<boolean> {
  // Tables come dataset by dataset.
  const datasets = new LRUCache<string, Promise<Set<string>>>({ max: 2 * CALLS_AT_ONCE });
  return async ({ project, dataset, table }) => {
    const list = async (): Promise<Set<string>> => {
      const listing = allItems((pageToken) => api.listTables({ project, dataset }, pageToken));
      return new Set((await unlessStatus(404, listing))?.map(({ ref }) => ref.table));
    };
    const name = formatName({ project, dataset });
    const tables = datasets.get(name) ?? list();
    datasets.set(name, tables);
    return (await tables).has(table);
  };
}
