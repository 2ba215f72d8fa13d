// Looking back at restores: which there were, what each set out to do, and how long it can be undone.
import { isoTime } from "@bqbm/core";
import type { OnNewer } from "@bqbm/repository";
import pMap from "p-map";
import { LOOKUPS_AT_ONCE, type RestoreContext } from "./context.ts";
import { Journal, type Outcome } from "./journal.ts";
import type { RestorePlan } from "./planned.ts";

/** Every restore on record, newest first. */
export async function restoreIds(
  context: RestoreContext,
  onNewer?: OnNewer,
): Promise<{ id: string; undoes?: string }[]> {
  return (await Journal.heads(context, onNewer)).sort((a, b) => b.createdAt.localeCompare(a.createdAt));
}

/** The plan that was confirmed, without what it skipped. @throws Refusal when there is no such restore. */
export async function storedPlan(context: RestoreContext, id: string): Promise<RestorePlan> {
  const journal = new Journal(context, id);
  const head = await journal.head();
  return { ...head, tables: await journal.tables(head), definitions: await journal.definitions(head) };
}

/** How the safety snapshots of one table's restore stand. Without `until`, they do not expire. */
export interface UndoLife {
  isGone: boolean;
  until?: string;
}

/** Asks BigQuery, since a snapshot can be held or deleted. Undefined for an outcome that names no snapshot. */
export function undoLives({ cloud }: RestoreContext, outcomes: Outcome[]): Promise<(UndoLife | undefined)[]> {
  const lifeOf = async ({ saved = [] }: Outcome): Promise<UndoLife | undefined> => {
    if (saved.length === 0) return undefined;
    const found = await pMap(saved, ({ snapshot }) => cloud.tables.findTable(snapshot), { concurrency: 1 });
    const ends = found.flatMap((table) => (table?.expirationTime ? isoTime(Number(table.expirationTime)) : []));
    return { isGone: found.includes(undefined), until: ends.sort()[0] };
  };
  return pMap(outcomes, lifeOf, { concurrency: LOOKUPS_AT_ONCE });
}
