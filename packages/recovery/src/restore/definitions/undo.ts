// The lines that take back what a restore did to datasets, views, routines and access.
import { DefinitionEdits } from "@bqbm/gcp";
import pMap from "p-map";
import { bigQueryOf, LOOKUPS_AT_ONCE, type RestoreContext } from "../context.ts";
import type { DefinitionOutcome } from "../journal.ts";
import { isWrite } from "../planned.ts";
import { entriesNotIn } from "./entries.ts";
import { findPresent, securableOf } from "./facts.ts";
import { AccessSearch } from "./find-access.ts";
import { Moves } from "./moves.ts";
import { inDependencyOrder } from "./order.ts";
import { planAccess } from "./plan-access.ts";
import { isAccess, keyOf, type PlannedDefinition } from "./planned.ts";
import { isSame, withoutColumns } from "./resources.ts";
import { SavedDefinitions } from "./saved.ts";

const CHANGED_SINCE = "It has changed since the restore. Undoing this undo brings those changes back.";

export async function undoDefinitions(
  context: RestoreContext,
  done: PlannedDefinition[],
  outcomes: Map<number, DefinitionOutcome>,
): Promise<PlannedDefinition[]> {
  const edits = new DefinitionEdits(bigQueryOf(context));
  const undo = (line: PlannedDefinition, index: number): Promise<PlannedDefinition[]> =>
    isAccess(line) ? undoAccess(edits, line) : undoLine(edits, line, outcomes.get(index)?.state === "restored");
  const lines = (
    await pMap(done, (line, index) => (isWrite(line) ? undo(line, index) : []), { concurrency: LOOKUPS_AT_ONCE })
  ).flat();
  const objects = lines.filter((line) => !isAccess(line));
  const access = new AccessSearch({
    context,
    saved: new SavedDefinitions(context, []),
    edits,
    request: { selections: [] },
  });
  return [
    ...inDependencyOrder(objects),
    ...planAccess(await access.ofReplaced(objects), { moves: new Moves([], []), written: new Set(objects.map(keyOf)) }),
    ...lines.filter(isAccess),
  ];
}

async function undoAccess(
  edits: DefinitionEdits,
  { kind, target, action, entries = [] }: PlannedDefinition,
): Promise<PlannedDefinition[]> {
  if (entries.length === 0) return [];
  // What an undo has dropped is made again by the lines before this one, without its grants.
  const present = (await edits.access(securableOf({ kind, target })))?.entries ?? [];
  const missing = entriesNotIn(present, entries);
  const undone = action === "revoke" ? missing : entriesNotIn(missing, entries);
  return undone.length > 0
    ? [{ kind, source: target, target, action: action === "revoke" ? "grant" : "revoke", entries: undone }]
    : [];
}

/** @param isDone Otherwise it may have been interrupted, and what is there tells how far it got. */
async function undoLine(
  edits: DefinitionEdits,
  line: PlannedDefinition,
  isDone: boolean,
): Promise<PlannedDefinition[]> {
  const { kind, target, action, definition, before } = line;
  if (kind === "dataset" && action !== "overwrite" && action !== "drop") return [];
  const base = { kind, source: target, target };
  const present = await findPresent(edits, securableOf(line));
  const now = present?.definition;
  if (kind === "dataset" && action === "drop")
    return present ? [] : [{ ...base, action: "create", location: line.location, definition: before }];
  if (action === "rebuild") return now?.materializedView ? [{ ...base, action, definition: now, before: now }] : [];
  const isAsLeft =
    now && definition ? isSame(withoutColumns(now), withoutColumns(definition)) : !present && (!definition || !isDone);
  if (!isDone && !isAsLeft) return [];
  if (present && !now) return [{ ...base, action: "refuse", reason: "targetExists", why: "A table has its name now." }];
  if (!now) return before && kind !== "dataset" ? [{ ...base, action: "create", definition: before }] : [];
  if (before && isSame(now, before)) return [];
  const warnings = isAsLeft ? [] : [CHANGED_SINCE];
  return [{ ...base, action: before ? "overwrite" : "drop", definition: before, before: now, warnings }];
}
