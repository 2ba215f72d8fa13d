// Puts together the lines of a plan that are not tables.
import { datasetName, formatName } from "@bqbm/core";
import type { TableToRestore } from "../facts.ts";
import { isWrite, type PlannedTable } from "../planned.ts";
import type { Search } from "../search.ts";
import type { DefinitionsToRestore } from "./facts.ts";
import { AccessSearch } from "./find-access.ts";
import { withRebuilds } from "./materialized.ts";
import { type Move, Moves } from "./moves.ts";
import { inDependencyOrder } from "./order.ts";
import { planAccess } from "./plan-access.ts";
import { absenceOfObject, planObject, planUnsaved, withDatasetNeeds } from "./plan-objects.ts";
import { keyOf, type PlannedDefinition } from "./planned.ts";

/** Leaves out the tables that were views or routines at the time asked for. */
export function withoutDefinitions(tables: TableToRestore[], { objects }: DefinitionsToRestore): TableToRestore[] {
  const keys = new Set(
    objects.filter(({ wasDropped }) => !wasDropped).map(({ kind, source }) => keyOf({ kind, target: source })),
  );
  return tables.filter(({ source: target, candidates, presence }) => {
    const isTable = candidates.length > 0 || presence.createdAt !== undefined;
    return !keys.has(keyOf({ kind: "view", target })) && (isTable || !keys.has(keyOf({ kind: "routine", target })));
  });
}

/** Tells each table what its missing dataset is going to be. */
export function noteDatasets(tables: TableToRestore[], datasets: PlannedDefinition[]): void {
  const lines = new Map(datasets.map((line) => [datasetName(line.target), line]));
  for (const table of tables) if (!table.dataset.found) table.dataset.planned = lines.get(datasetName(table.target));
}

/** In the order in which they run, but for the tables, which come after the datasets. */
export async function planDefinitions(
  search: Search,
  found: DefinitionsToRestore,
  datasetLines: PlannedDefinition[],
  tables: PlannedTable[],
): Promise<PlannedDefinition[]> {
  const { request, context } = search;
  const now = context.now();
  const moving: Move[] = [
    ...tables.flatMap(({ action, reason, source, target }) =>
      action !== "skip" || reason === "targetExists" ? { to: "table" as const, source, target } : [],
    ),
    ...found.objects
      .filter((object) => !absenceOfObject(request, object, now))
      .map(({ kind, source, target }): Move => ({ to: kind === "view" ? "table" : kind, source, target })),
  ];
  const whole = found.datasets
    .filter(({ isWhole, isLeftOut }) => isWhole && !isLeftOut)
    .map((dataset) => ({
      ...dataset,
      isCaseInsensitive: dataset.version?.definitions.settings.isCaseInsensitive === true,
    }));
  const moves = new Moves(moving, whole);
  const surroundings = { moves, datasets: new Map(datasetLines.map((line) => [datasetName(line.target), line])), now };
  const objects = found.objects.map((object) => planObject(request, object, surroundings));

  const used = new Set([...whole, ...[...tables, ...objects].filter(isWrite)].map(({ target }) => datasetName(target)));
  const wholeNames = new Set(found.datasets.filter(({ isWhole }) => isWhole).map(({ target }) => formatName(target)));
  const datasets = datasetLines.filter((line) => (isWrite(line) ? used : wholeNames).has(datasetName(line.target)));
  const lines = await withRebuilds(search, tables, [...datasets, ...objects]);
  const writes = lines.filter((line) => line.kind !== "dataset" && isWrite(line));

  const access = new AccessSearch(search);
  const facts = await Promise.all([
    access.ofDatasets(found.datasets, new Map(datasets.map((line) => [datasetName(line.target), line]))),
    access.ofObjects(tables, lines),
    access.ofAuthorized(lines, moves),
    access.ofReplaced(lines),
  ]);
  return withDatasetNeeds([
    ...datasets,
    ...inDependencyOrder(writes),
    ...lines.filter((line) => line.kind !== "dataset" && !isWrite(line)),
    ...planUnsaved(found, surroundings),
    ...planAccess(facts.flat(), { withAccess: request.withAccess, moves, written: new Set(writes.map(keyOf)) }),
  ]);
}
