// How the scopes that `init` is given become schedulers. A scheduler heeds only its broadest include list, so each
// kind of scope has its own.
import {
  compileScope,
  formatListEntry,
  formatName,
  parseFolder,
  parseScope,
  parseTrigger,
  patternOf,
  type ResourceRef,
  type Scheduler,
  type Scope,
} from "@bqbm/core";
import { DAILY_RUN_BY, SNAPSHOT_DATASET_PREFIX } from "./defaults.ts";

/** With `prefix`, only those of the resource's datasets or tables whose names start with it. */
export type NamedScope = { folder: string } | (ResourceRef & { prefix?: string });

export function parseNamedScope(text: string): NamedScope {
  if (/^(folders\/|\d+$)/.test(text.trim())) return { folder: parseFolder(text) };
  const scope = parseScope(text);
  const pattern = patternOf(scope);
  return pattern ? { ...pattern.parent, ...(pattern.prefix && { prefix: pattern.prefix }) } : scope;
}

/** The folder, project, dataset or table at which listing starts. */
export const rootOf = (scope: NamedScope): string =>
  "folder" in scope ? `folders/${scope.folder}` : formatName(scope);

export const scopeName = (scope: NamedScope): string =>
  "prefix" in scope ? `${rootOf(scope)}.${scope.prefix}*` : rootOf(scope);

const literal = (text: string): string => text.replace(/[.-]/g, "\\$&");
const DIFFERS_FROM = "(?:$|[^";

/** Include lists take no patterns and RE2 has no look-ahead, so this matches each way of not starting with the prefix. */
function allBut(parent: string, prefix: string): string {
  const differing = [...prefix]
    .map(literal)
    .reduceRight((rest, char) => `${DIFFERS_FROM}${char}]${rest && `|${char}${rest}`})`, "");
  return `regex:^${literal(parent)}\\.${differing}`;
}

const isOrdinary = ({ trigger }: Scheduler): boolean => !trigger.isDryRun && !trigger.isForceRun;

const isForPrefix = ({ trigger: { scope } }: Scheduler): boolean =>
  [...scope.datasetExcludeList, ...scope.tableExcludeList].some((entry) => entry.includes(DIFFERS_FROM));

/** Whether a scheduler names the scope, or takes it in as part of a broader one. */
function takesIn(scheduler: Scheduler, named: NamedScope): boolean {
  const scope = compileScope(scheduler.trigger.scope);
  if ("folder" in named) return scope.roots.folders.includes(named.folder);
  const { project, dataset, table, prefix } = named;
  if (isForPrefix(scheduler) && table === undefined) {
    const { datasetExcludeList, tableExcludeList } = scheduler.trigger.scope;
    return !!prefix && [...datasetExcludeList, ...tableExcludeList].includes(allBut(rootOf(named), prefix));
  }
  if (scope.startsAt(named)) return true;
  if (dataset === undefined || scope.excludesDataset({ project, dataset })) return false;
  if (table !== undefined && scope.excludesTable({ project, dataset, table })) return false;
  return scope.startsAt({ project }) || scope.startsAt({ project, dataset });
}

/** A scheduler with further entries in its lists. */
export function withEntries(scheduler: Scheduler, entries: Partial<Scope>): Scheduler {
  const scope = { ...scheduler.trigger.scope };
  for (const list of Object.keys(entries) as (keyof Scope)[]) {
    scope[list] = [...new Set([...scope[list], ...(entries[list] ?? [])])];
  }
  return { ...scheduler, trigger: { ...scheduler.trigger, scope } };
}

function listsFor(named: NamedScope, host: string): { name: string; list: keyof Scope; lists: Partial<Scope> } {
  const ownDatasets = [`regex:^${literal(host)}\\.${SNAPSHOT_DATASET_PREFIX}`];
  if ("folder" in named) {
    const lists = { folderIncludeList: [named.folder], datasetExcludeList: ownDatasets };
    return { name: "folders", list: "folderIncludeList", lists };
  }
  const root = [formatListEntry(named)];
  const others = named.prefix ? [allBut(rootOf(named), named.prefix)] : [];
  if (named.dataset === undefined) {
    const lists = {
      projectIncludeList: root,
      datasetExcludeList: [...others, ...(named.project === host ? ownDatasets : [])],
    };
    return { name: "projects", list: "projectIncludeList", lists };
  }
  return named.table === undefined
    ? { name: "datasets", list: "datasetIncludeList", lists: { datasetIncludeList: root, tableExcludeList: others } }
    : { name: "tables", list: "tableIncludeList", lists: { tableIncludeList: root } };
}

/** The schedulers with one more scope. Those that need no change are handed back as they are. */
export function withScope(schedulers: Scheduler[], named: NamedScope, host: string): Scheduler[] {
  if (schedulers.some((each) => isOrdinary(each) && takesIn(each, named))) return schedulers;
  const { name, list, lists } = listsFor(named, host);
  const hasPrefix = "prefix" in named;
  const sharesList = (each: Scheduler): boolean =>
    each.name === name && isOrdinary(each) && !isForPrefix(each) && each.trigger.scope[list].length > 0;
  const shared = hasPrefix ? undefined : schedulers.find(sharesList);
  if (shared) return schedulers.map((each) => (each === shared ? withEntries(each, lists) : each));

  const base = hasPrefix
    ? scopeName(named)
        .replace("*", "star")
        .replace(/[^\w-]/g, "_")
        .slice(0, 100)
    : name;
  let unique = base;
  for (let count = 2; schedulers.some((each) => each.name === unique); count++) unique = `${base}_${count}`;
  return [...schedulers, { name: unique, cron: DAILY_RUN_BY, trigger: parseTrigger(lists) }];
}
