// The datasets that a restore with --to has created, which its undo removes if it leaves them empty.
import { type DatasetRef, datasetName, groupBy, MINUTE_MS } from "@bqbm/core";
import { type BigQueryRest, DefinitionEdits, DefinitionsReader, datasetSettingsOf } from "@bqbm/gcp";
import pMap from "p-map";
import { bigQueryOf, LOOKUPS_AT_ONCE, type RestoreContext } from "../context.ts";
import { isWrite, type RestorePlan } from "../planned.ts";
import { keyOf, type PlannedDefinition } from "./planned.ts";

/** How far this machine's clock may be from BigQuery's. */
const CLOCK_SLACK_MS = MINUTE_MS;

type Lines = Pick<RestorePlan, "tables" | "definitions">;

interface Done extends Lines, Pick<RestorePlan, "newDatasets"> {
  startedAt: number;
  endedAt: number;
}

/** The keys of all that is in a dataset, as lines would have them. A part that may not be listed counts as something. */
export async function contentKeys(rest: BigQueryRest, dataset: DatasetRef): Promise<string[]> {
  const reader = new DefinitionsReader(rest, dataset);
  const [tables, routines, models] = await Promise.all([
    reader.listTables(),
    reader.listRoutines(),
    reader.listModels(),
  ]);
  return [
    ...tables.map(({ ref }) => keyOf({ kind: "view", target: ref })),
    ...routines.map(({ name }) => keyOf({ kind: "routine", target: { ...dataset, table: name } })),
    ...models.map((name) => keyOf({ kind: "model", target: { ...dataset, table: name } })),
    ...reader.unread.map(({ part }) => part),
  ];
}

/** @param undo The undo's other lines. */
export async function undoDatasets(
  context: RestoreContext,
  done: Done,
  undo: Lines,
): Promise<{ lines: PlannedDefinition[]; warnings: string[] }> {
  const rest = bigQueryOf(context);
  const creations = done.definitions.filter(({ kind, action }) => kind === "dataset" && action === "create");
  const created = groupBy([...done.newDatasets, ...creations.map(({ target }) => target)], datasetName);
  const sources = new Set([...done.tables, ...creations].map(({ source }) => datasetName(source)));
  const withSnapshots = new Set(undo.tables.filter(isWrite).map(({ target }) => datasetName(target)));
  const dropped = new Set(undo.definitions.filter(({ action }) => action === "drop").map(keyOf));

  /** @returns Its line, or why it stays. */
  const decide = async ({ project, dataset }: DatasetRef): Promise<PlannedDefinition | string | undefined> => {
    const target = { project, dataset };
    const name = datasetName(target);
    const found = await new DefinitionEdits(rest).find({ ...target, on: "dataset" });
    if (!found) return undefined;
    const createdAt = Number(found.creationTime);
    if (!(createdAt >= done.startedAt - CLOCK_SLACK_MS && createdAt <= done.endedAt + CLOCK_SLACK_MS))
      return `Dataset ${name} stays: someone else has created it.`;
    // Dropped again, it is this empty one that a later restore would undelete.
    if (sources.has(name)) return `Dataset ${name} stays: it is back in its own place.`;
    if (withSnapshots.has(name)) {
      return `Dataset ${name} stays: the safety snapshots of its tables lie there. Once they have expired, the same undo removes it.`;
    }
    if ((await contentKeys(rest, target)).some((key) => !dropped.has(key)))
      return `Dataset ${name} stays: it is not empty.`;
    const [location, before] = [String(found.location), datasetSettingsOf(found)];
    return { kind: "dataset", source: target, target, action: "drop", location, before };
  };
  const decided = await pMap(created.values(), ([dataset]) => decide(dataset), { concurrency: LOOKUPS_AT_ONCE });
  const undeleted = done.definitions
    .filter(({ action }) => action === "undelete")
    .map(({ target }) => `Dataset ${datasetName(target)} stays, with all that its undelete brought back.`);
  return {
    lines: decided.filter((each) => typeof each === "object"),
    warnings: [...undeleted, ...decided.filter((each) => typeof each === "string")],
  };
}
