import {
  type CompiledScope,
  compileScope,
  type DatasetRef,
  datasetName,
  formatListEntry,
  isInScope,
  isOneTable,
  isoTime,
  messageOf,
  type NameScope,
  parseFolder,
  parseScope,
  parseTrigger,
  patternOf,
  type TableRef,
  togetherByScope,
} from "@bqbm/core";
import { type RepositoryContext, vaultState, withPolicies } from "@bqbm/repository";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import { datasetsToExamine } from "../losses/finder.ts";
import { StatusCheck } from "./check.ts";
import { type DatasetWork, findDatasets } from "./datasets.ts";
import { type StatusReport, summarize } from "./report.ts";

export interface StatusOptions {
  /** `folders/NUMBER`, a project, a dataset, a table or a pattern. By default, all that the schedulers cover. */
  scope?: string;
  /** Tells the loss of each table apart. */
  all?: boolean;
  /** Says of a protected table only what the totals need, to save memory. */
  isBrief?: boolean;
  onProgress?(tables: number, datasets: { done: number; total: number }): void;
  /** Gives up once the datasets in hand are done. */
  signal?: AbortSignal;
}

/**
 * Compares what is in BigQuery with what has been backed up. It works from listings: of tables, of their state and
 * policy files, of the catalog's folders, and of the backups themselves. Records are listed only for tables in doubt.
 */
export async function protectionStatus(context: RepositoryContext, options: StatusOptions = {}): Promise<StatusReport> {
  const { cloud, repository } = context;
  const { asked, named } = options.scope === undefined ? {} : scopeOf(options.scope);
  return withPolicies(context, async (policies) => {
    const { resources } = policies;
    const check = new StatusCheck(context, policies, named, options.all, options.isBrief);
    const scopes = asked ? [asked] : check.schedulers.map(({ scope }) => scope);
    const { datasets, unlisted } = await findDatasets({ resources, tables: cloud.tables }, repository.catalog, scopes);
    if (scopes.length === 0) unlisted.push({ scope: "schedulers", reason: "Every scheduler makes dry runs only." });
    else if (datasets.length + unlisted.length === 0) {
      const reason = "No dataset was found. Check the spelling, and that you have bigquery.datasets.get there.";
      unlisted.push({ scope: options.scope?.trim() ?? "schedulers", reason });
    }
    let done = 0;
    options.onProgress?.(0, { done, total: datasets.length });
    const visit = async (work: DatasetWork): Promise<void> => {
      if (options.signal?.aborted) return;
      await check.visit(work).catch((error: unknown) => check.giveUp(work.dataset, error));
      options.onProgress?.(check.tables.length, { done: ++done, total: datasets.length });
    };
    // A dataset that has left the scope is in none of its listings.
    const findBackedUp = (): Promise<DatasetRef[]> =>
      datasetsToExamine(context, named).catch((error: unknown) => {
        unlisted.push({ scope: "the catalog", reason: messageOf(error) });
        return [];
      });
    const [backedUp] = await Promise.all([
      asked && !named ? [] : findBackedUp(),
      pMap(datasets, visit, { concurrency: CALLS_AT_ONCE }),
    ]);
    const isVisited = new Set(datasets.map(({ dataset }) => datasetName(dataset)));
    const others = backedUp.filter((each) => !isVisited.has(datasetName(each)));
    await pMap(others, async (dataset) => options.signal?.aborted || check.examine(dataset), {
      concurrency: CALLS_AT_ONCE,
    });
    const { tables, snapshots, definitions, now } = check;
    if (!asked || named) await definitions.examineOthers();
    options.signal?.throwIfAborted();
    const losses = togetherByScope([...check.losses, ...definitions.losses]);
    return summarize({
      at: isoTime(now),
      vault: await vaultState(context),
      tables,
      snapshots,
      areRowsCounted: named !== undefined && isOneTable(named),
      losses,
      definitions: definitions.datasets,
      unlisted: [...unlisted, ...check.unlisted, ...check.unchecked, ...definitions.unlisted],
    });
  });
}

export const isFolderName = (text: string): boolean => /^\s*(folders\/|\d+\s*$)/.test(text);

function scopeOf(text: string): { asked: CompiledScope; named?: NameScope } {
  const including = (list: string, name: string): CompiledScope => compileScope(parseTrigger({ [list]: [name] }).scope);
  if (isFolderName(text)) return { asked: including("folderIncludeList", parseFolder(text.trim())) };
  const named = parseScope(text);
  const root = patternOf(named)?.parent ?? named;
  const level = root.table ? "table" : root.dataset ? "dataset" : "project";
  const asked = {
    ...including(`${level}IncludeList`, formatListEntry(root)),
    excludesDataset: (ref: DatasetRef): boolean => !isInScope({ ...named, table: undefined }, ref),
    excludesTable: (ref: TableRef): boolean => !isInScope(named, ref),
  };
  return { asked, named };
}
