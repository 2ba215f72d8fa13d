// BigQuery refuses to read a materialized view whose base table has been made anew.
import { datasetName, formatName, groupBy, type TableRef } from "@bqbm/core";
import { unlessStatus } from "@bqbm/gcp";
import pMap from "p-map";
import { LOOKUPS_AT_ONCE } from "../context.ts";
import type { PlannedTable } from "../planned.ts";
import type { Search } from "../search.ts";
import { findPresent } from "./facts.ts";
import { keyOf, type PlannedDefinition } from "./planned.ts";
import { referencesOf } from "./resources.ts";

const AT_ONCE = { concurrency: LOOKUPS_AT_ONCE };

/**
 * Adds a line for each materialized view that these writes may break: those beside the tables, and those that the
 * backups of their projects know of.
 */
export async function withRebuilds(
  { saved, warehouse, edits }: Search,
  tables: PlannedTable[],
  lines: PlannedDefinition[],
): Promise<PlannedDefinition[]> {
  const isMade = new Set(
    lines.flatMap(({ kind, action, target }) =>
      kind === "dataset" && action !== "skip" && action !== "overwrite" ? datasetName(target) : [],
    ),
  );
  const written = tables
    .filter(({ action }) => action === "overwrite" || action === "create")
    .map(({ target }) => target);
  const names = new Set(written.map(formatName));
  const isOverWritten = (definition: PlannedDefinition["definition"], { project }: TableRef): boolean =>
    definition?.materializedView !== undefined &&
    referencesOf(definition, project).some(({ ref }) => names.has(formatName(ref)));

  const beside = await pMap(
    [...groupBy(written, datasetName)].filter(([name]) => !isMade.has(name)),
    async ([, [table]]) =>
      [...((await unlessStatus(403, warehouse.listing(table)))?.values() ?? [])].flatMap(({ ref, type }) =>
        type === "MATERIALIZED_VIEW" ? ref : [],
      ),
    AT_ONCE,
  );
  const datasets = await pMap(
    new Set(written.map(({ project }) => project)),
    (project) => saved.datasetsIn({ project }),
    AT_ONCE,
  );
  const known = await pMap(
    datasets.flat(),
    async (dataset) => {
      const [newest] = await saved.summaries(dataset);
      const views = (newest?.counts.views ? await saved.asOf(dataset) : undefined)?.definitions.views ?? [];
      return views.flatMap(({ name: table, resource }) =>
        isOverWritten(resource, { ...dataset, table }) ? { ...dataset, table } : [],
      );
    },
    AT_ONCE,
  );
  const planned = new Set(lines.filter(({ action }) => action === "create" || action === "overwrite").map(keyOf));
  const candidates = [...groupBy([...beside, ...known].flat(), formatName).values()].map(([target]) => target);
  const rebuilds = await pMap(
    candidates.filter((target) => !planned.has(keyOf({ kind: "view", target }))),
    async (target): Promise<PlannedDefinition[]> => {
      const { definition } = (await unlessStatus(403, findPresent(edits, { ...target, on: "table" }))) ?? {};
      return isOverWritten(definition, target)
        ? [{ kind: "view", source: target, target, action: "rebuild", definition, before: definition }]
        : [];
    },
    AT_ONCE,
  );
  const rebuilt = new Set(rebuilds.flat().map(keyOf));
  return [...lines.filter((line) => line.action !== "skip" || !rebuilt.has(keyOf(line))), ...rebuilds.flat()];
}
