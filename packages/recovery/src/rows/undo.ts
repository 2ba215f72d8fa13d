import { Refusal, SAFETY_SNAPSHOT_DAYS } from "@bqbm/core";
import type { TableWork } from "@bqbm/table-writer";
import type { PlannedTable, RowChange, RowCounts } from "../restore/planned.ts";
import type { RestorePoint } from "../restore/restore-point.ts";
import { patchRefusal } from "./merge.ts";

/** The line of a plan that applies a row restore's patch the other way round. @throws Refusal */
export async function reversal(
  { tables, edits, options }: TableWork,
  { key, bytes, isReversed = false }: RowChange,
  done: RowCounts,
  patch: RestorePoint | undefined,
): Promise<Pick<PlannedTable, "action" | "why" | "point" | "rowChange">> {
  if (patch?.place.method !== "snapshot" || !(await tables.findTable(patch.place.table))) {
    throw new Refusal(
      "noBackup",
      `The rows that it replaced are gone. They are kept for ${SAFETY_SNAPSHOT_DAYS} days.`,
    );
  }
  const existing = await edits.inspect(options.target);
  if (!existing) throw new Refusal("tableGone", "The table is gone. Restore it first.");
  const refusal = patchRefusal({ table: patch.place.table, definition: patch.definition }, existing);
  if (refusal) throw refusal;
  const counts = { added: done.removed, changed: done.changed, removed: done.added };
  return {
    action: "merge",
    why: "Only the rows that the restore changed go back, unless they have changed again since.",
    point: patch,
    rowChange: { where: "TRUE", key, bytes, ...counts, isReversed: !isReversed },
  };
}
