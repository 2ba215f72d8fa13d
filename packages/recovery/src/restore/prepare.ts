import {
  datasetName,
  formatName,
  groupBy,
  InputError,
  isInScope,
  isOneTable,
  patternOf,
  Refusal,
  timeText,
} from "@bqbm/core";
import { unlessStatus } from "@bqbm/gcp";
import { HISTORY_MS } from "@bqbm/table-writer";
import pMap from "p-map";
import { NoSuchName, requireKnownName } from "../known-names.ts";
import { chooseTogether } from "./choose.ts";
import { damagedRecordNote, LOOKUPS_AT_ONCE, type RestoreContext } from "./context.ts";
import { findDefinitions } from "./definitions/find.ts";
import { planDatasets, type Undeletes } from "./definitions/plan-datasets.ts";
import { unreadWarnings } from "./definitions/plan-objects.ts";
import { noteDatasets, planDefinitions, withoutDefinitions } from "./definitions/prepare.ts";
import { unfinishedUndeletes } from "./definitions/undeletes.ts";
import type { TableToRestore } from "./facts.ts";
import { confirm, findPoint } from "./find-point.ts";
import { findTables, inspectTargets, placeSelections } from "./find-tables.ts";
import { noteDrops } from "./losses.ts";
import { isDecidedByTarget, leftOut, makePlan } from "./plan.ts";
import type { RestorePlan } from "./planned.ts";
import { avoidsSource, checkRequest, type RestoreRequest, type Selection } from "./request.ts";
import { newSearch, type Search } from "./search.ts";
import { missedRuns } from "./standing.ts";

const MAX_DAMAGED_SHOWN = 10;
/** Of a long list, only so many names without a backup are checked for a misspelling. */
const MAX_NAMES_CHECKED = 20;
const AT_ONCE = { concurrency: LOOKUPS_AT_ONCE };

export interface PlanProgress {
  checked: number;
  total: number;
}

/**
 * Looks up what a restore would do. Changes nothing.
 * @throws InputError for a request that contradicts itself or names nothing that is known, and Refusal when it covers
 * nothing.
 */
export async function planRestore(
  context: RestoreContext,
  given: RestoreRequest,
  onProgress?: (progress: PlanProgress) => void,
  tried: Undeletes = new Map(),
): Promise<RestorePlan> {
  checkRequest(given);
  const request: RestoreRequest = avoidsSource(given) ? { ...given, from: "export" } : given;
  const search = newSearch(context, request);
  const selections = await placeSelections(search);
  const tables = await findTables(search, selections);
  const found = await findDefinitions(search, selections, tables);
  const all = withoutDefinitions(tables, found);
  await checkNames(
    search,
    all,
    selections.filter((selection) => !found.matched.has(selection)),
  );
  const undeletes = new Map([...(await unfinishedUndeletes(context, request, found.datasets)), ...tried]);
  const datasets = planDatasets(request, found.datasets, undeletes);
  await inspectTargets(search, all);
  noteDatasets(all, datasets);
  await findPresence(search, all);

  const wanted = all.filter((table) => !leftOut(request, table) && !isDecidedByTarget(request, table));
  const mayBeDropped = wanted.flatMap(({ source, target, presence, targetExists, isNamed }) => [
    ...(targetExists ? [] : [target]),
    ...(isNamed ||
    avoidsSource(request) ||
    presence.createdAt !== undefined ||
    formatName(source) === formatName(target)
      ? []
      : [source]),
  ]);
  await search.warehouse.findDrops(mayBeDropped, request.jobProject);
  let checked = 0;
  await pMap(
    wanted,
    async (table) => {
      await findPoint(search, table);
      onProgress?.({ checked: ++checked, total: wanted.length });
    },
    AT_ONCE,
  );
  const mixedRuns: string[] = [];
  for (const [name, group] of groupBy(wanted.filter(mayMoveToAgree), ({ source }) => datasetName(source))) {
    if (!(await alignRuns(search, group))) mixedRuns.push(name);
  }
  const plan = makePlan(request, all, { mixedRuns, now: context.now(), host: context.cloud.connection.project });
  const definitions = await planDefinitions(search, found, datasets, plan.tables);
  const willUndelete = definitions.some(
    ({ action, target }) => action === "undelete" && !undeletes.has(formatName(target)),
  );
  return {
    ...plan,
    definitions,
    request: willUndelete ? given : undefined,
    warnings: [
      ...plan.warnings,
      ...unreadWarnings(found, request.asOf),
      ...(context.vault?.erasureNotes() ?? []),
      ...search.damaged.slice(0, MAX_DAMAGED_SHOWN).map(damagedRecordNote),
    ],
  };
}

/**
 * A misspelt name ends the command. In a list it is refused, and the others go on.
 * @param unmatched The selections that cover no definition.
 */
async function checkNames(
  { context: { cloud, vault }, request: { selections, asOf }, saved }: Search,
  all: TableToRestore[],
  unmatched: Selection[],
): Promise<void> {
  const unknown = all.filter(
    ({ isNamed, presence, backup }) => isNamed && !backup && !presence.cadence && !presence.hasLaterBackup,
  );
  for (const table of unknown.slice(0, MAX_NAMES_CHECKED)) {
    await requireKnownName(cloud, table.source, "table", vault).catch((error: unknown) => {
      if (!(error instanceof NoSuchName) || selections.length === 1) throw error;
      table.error = new Refusal("noSuchName", error.message);
    });
  }
  const datasets = [...groupBy(all, ({ source }) => datasetName(source)).values()].map((group) =>
    group.map(({ source }) => source),
  );
  for (const { source } of unmatched.filter((selection) => !isOneTable(selection.source))) {
    const holder = source.table === undefined ? source : { project: source.project, dataset: source.dataset };
    const isFound = datasets.some(
      (tables) => tables[0] && isInScope(holder, tables[0]) && tables.some((table) => isInScope(source, table)),
    );
    if (isFound) continue;
    await requireKnownName(cloud, source, "dataset", vault);
    if (patternOf(source))
      throw new InputError(`No table or backup matches ${formatName(source)}. Check its spelling and letter case.`);
  }
  if (all.length > 0 || unmatched.length < selections.length) return;
  const names = selections.slice(0, 3).map(({ source }) => formatName(source));
  if (vault) throw new Refusal("noBackup", vault.noCopyNote(names.join(", ")));
  const withVersions = await pMap(selections, ({ source }) => saved.datasetsIn(source), AT_ONCE);
  if (asOf !== undefined && withVersions.flat().length > 0) {
    throw new Refusal(
      "noBackup",
      `Nothing under ${names.join(", ")} has a backup of ${timeText(asOf)} or before. \`bqbm backups\` lists the later ones.`,
    );
  }
  throw new Refusal(
    "noBackup",
    `The catalog has no backup under ${names.join(", ")}. \`bqbm backups\` lists all that it has, and \`bqbm restore status\` the restores.`,
  );
}

/** Adds what tells whether each table was part of its dataset at the time asked for. */
export async function findPresence({ context, request, warehouse }: Search, all: TableToRestore[]): Promise<void> {
  const { asOf } = request;
  for (const group of groupBy(all, ({ source }) => datasetName(source)).values()) {
    noteDrops(group, context.now());
    const missed = missedRuns(group.map(({ presence }) => presence.cadence));
    for (const [index, { presence }] of group.entries()) {
      // A vault keeps too few backups to show a table's schedule, and has its drops on record.
      presence.hasMissedRun = context.vault ? presence.drop !== undefined : missed[index];
    }
  }
  if (avoidsSource(request) || asOf === undefined || asOf <= context.now() - HISTORY_MS) return;
  await pMap(
    all.filter(({ isNamed, presence }) => !isNamed && (presence.createdAt ?? Infinity) > asOf),
    async ({ source, presence }) => {
      if (await warehouse.isInHistory(source, asOf)) presence.existedThen = true;
      else if (presence.createdAt === undefined) {
        const last = await unlessStatus(403, warehouse.lastState(source, presence.cadence?.lastRunAt));
        if (last && last.instant < asOf) presence.existedThen = false;
      }
    },
    AT_ONCE,
  );
}

/** A table that is gone takes no other back with it, and one that is known as it last was gives up no row. */
const mayMoveToAgree = ({ backup, isLastState, rival, presence }: TableToRestore): boolean =>
  !backup && !isLastState && !rival && (presence.createdAt !== undefined || !presence.hasMissedRun);

/** Moves a dataset's tables to one run where it can. @returns Whether they are of one run. */
async function alignRuns(search: Search, group: TableToRestore[]): Promise<boolean> {
  const newest = group.map(({ point }) => point);
  for (;;) {
    const usable = group.map(({ point, candidates }) => {
      if (!point) return [];
      return point.place.method === "time-travel" || search.request.newest ? [point] : candidates;
    });
    const { points, isOneRun } = chooseTogether(usable);
    const confirmed = await pMap(
      group,
      (table, index) => {
        const chosen = points[index];
        return chosen && chosen.id !== newest[index]?.id ? confirm(search, table, chosen) : newest[index];
      },
      AT_ONCE,
    );
    if (points.some((chosen, index) => chosen && !confirmed[index])) continue;
    for (const [index, table] of group.entries()) table.point = confirmed[index];
    return isOneRun;
  }
}
