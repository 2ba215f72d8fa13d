// Carries out one line for a dataset, a view or a routine. Each looks before it changes, so it can be repeated.
import { CloudError, formatName, isSameLocation, quoteIdentifier, Refusal } from "@bqbm/core";
import { type DefinitionEdits, type Securable, TableEdits } from "@bqbm/gcp";
import { bigQueryOf, type RestoreContext } from "../context.ts";
import { findPresent, type Present, presentOf, securableOf } from "./facts.ts";
import type { PlannedDefinition, Resource } from "./planned.ts";
import {
  bodyOf,
  columnNames,
  finishingPatch,
  isSame,
  listedColumns,
  referencesOf,
  withoutColumns,
} from "./resources.ts";
import { contentKeys } from "./undo-datasets.ts";

const changedSincePlan = (ref: Securable): Refusal =>
  new Refusal(
    "targetChanged",
    `${formatName(ref)} has changed since the plan was made, so it is left as it is. Start a new restore.`,
  );

/** @returns What to tell the user. */
export async function applyDataset(
  context: RestoreContext,
  edits: DefinitionEdits,
  line: PlannedDefinition,
): Promise<string[]> {
  const { action, definition = {}, before = {}, location = "" } = line;
  const ref = securableOf(line);
  if (action === "create") {
    await new TableEdits(bigQueryOf(context)).createDataset(line.target, location, definition);
    const found = String((await edits.find(ref))?.location);
    if (!isSameLocation(found, location)) throw changedSincePlan(ref);
    return [];
  }
  if (action === "undelete") {
    if (definition.resourceTags) await edits.patch(ref, { resourceTags: definition.resourceTags });
    return ["Refresh any materialized views in it. If it was shared in a listing, subscribers must subscribe again."];
  }
  const present = (await findPresent(edits, ref))?.definition;
  if (action === "drop") {
    const isAsPlanned =
      !present || (isSame(present, before) && (await contentKeys(bigQueryOf(context), line.target)).length === 0);
    if (!isAsPlanned) throw changedSincePlan(ref);
    // BigQuery refuses this if a table has come meanwhile.
    await edits.drop(ref);
    return [];
  }
  if (present && isSame(present, definition)) return [];
  if (!present || !isSame(present, before)) throw changedSincePlan(ref);
  await edits.patch(ref, patchFrom(before, definition));
  return [];
}

const isMap = (value: unknown): value is Resource =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A JSON merge patch: null removes. */
function patchFrom(before: Resource, after: Resource): Resource {
  return Object.fromEntries(
    Object.keys({ ...before, ...after }).map((key) => {
      const [old, wanted] = [before[key], after[key]];
      return [
        key,
        isMap(old) && (isMap(wanted) || key === "labels")
          ? patchFrom(old, isMap(wanted) ? wanted : {})
          : (wanted ?? null),
      ];
    }),
  );
}

/** @returns What to tell the user. */
export async function applyObject(edits: DefinitionEdits, line: PlannedDefinition): Promise<string[]> {
  const { action, definition = {}, before } = line;
  const ref = securableOf(line);
  const isOurs = (present: Present | undefined): boolean =>
    present?.definition !== undefined && isSame(withoutColumns(present.definition), withoutColumns(definition));
  const create = async (): Promise<Present | undefined> => {
    const created = await send(definition, (body) => edits.insert(ref, body));
    if (created) return presentOf(ref, created);
    const present = await findPresent(edits, ref);
    if (!isOurs(present)) throw changedSincePlan(ref);
    return present;
  };

  let present = action === "create" ? undefined : await findPresent(edits, ref);
  const isAsPlanned = present?.definition !== undefined && before !== undefined && isSame(present.definition, before);
  if (present && !isAsPlanned && !isOurs(present)) throw changedSincePlan(ref);
  if (action === "drop") {
    await edits.drop(ref);
    return [];
  }
  if (present && action === "rebuild" && !(await isBroken(edits, ref, present))) return ["It needed no rebuild."];
  if (present && isAsPlanned && canReplace(before, definition)) {
    const { etag } = present;
    present = presentOf(ref, await send(definition, (body) => edits.replace(ref, body, etag)));
  } else if (present && isAsPlanned) {
    await edits.drop(ref);
    present = await create().catch(async (error: unknown) => {
      // Better the old one than none.
      if (action === "overwrite") await send(before, (body) => edits.insert(ref, body));
      throw error;
    });
  }
  present ??= await create();
  const listed = listedColumns(definition);
  if (listed && `${listed}` !== `${columnNames(present?.definition ?? {})}`) {
    await (before ? send(before, (body) => edits.replace(ref, body, present?.etag)) : edits.drop(ref));
    const list = listed.map(quoteIdentifier).join(", ");
    const statement = `CREATE OR REPLACE VIEW ${quoteIdentifier(formatName(ref))} (${list}) AS ${bodyOf(definition)}`;
    throw new Refusal(
      "columnList",
      `It renames its query's columns, which BigQuery takes only in SQL. Run: ${statement}`,
    );
  }
  const patch = present?.definition && finishingPatch(present.definition, definition);
  if (patch) await edits.patch(ref, patch);
  return [];
}

/** Whether the API takes a view's own list of columns is not documented. So it is tried, and then left out. */
async function send<T>(resource: Resource, call: (body: Resource) => Promise<T>): Promise<T> {
  if (!listedColumns(resource)) return call(withoutColumns(resource));
  return call(resource).catch((error: unknown) => {
    if (!(error instanceof CloudError) || error.status !== 400) throw error;
    return call(withoutColumns(resource));
  });
}

/** BigQuery changes neither the type of a thing nor the query of a materialized view. */
const canReplace = (before: Resource, after: Resource): boolean =>
  after.routineType
    ? before.routineType === after.routineType
    : ["view", "externalDataConfiguration"].some((key) => before[key] && after[key]);

async function isBroken(edits: DefinitionEdits, { project }: Securable, view: Present): Promise<boolean> {
  const bases = referencesOf(view.definition ?? {}, project).filter(({ to }) => to === "table");
  const found = await Promise.all(bases.map(({ ref }) => findPresent(edits, { ...ref, on: "table" })));
  return found.every(Boolean) && found.some((base) => Number(base?.createdAt) > view.createdAt);
}
