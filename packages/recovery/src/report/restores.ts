import { formatGcsUri, formatName } from "@bqbm/core";
import type { AuditEntry } from "@bqbm/repository";
import { catalogBucket, type RestoreContext } from "../restore/context.ts";
import { Journal, type RestoreHead } from "../restore/journal.ts";
import { statusOf } from "../restore/status.ts";

/** A restore's journal is its record. Upkeep stores this in the audit log before it clears the journal. */
export async function restoreEntry(context: RestoreContext, head: RestoreHead): Promise<AuditEntry> {
  const { id, createdAt, reason, undoes, startedOn = "an unknown machine" } = head;
  const { by, tables, state, restored, total } = statusOf(context, head, await new Journal(context, id).outcomes(), []);
  return {
    id,
    action: "restore",
    at: createdAt,
    by: by.join(", ") || `an account on ${startedOn}`,
    what: undoes ? `Restore ${id}, to undo ${undoes}` : `Restore ${id}`,
    reason,
    items: tables.map(({ source, target, state }) => `${formatName(source)} to ${formatName(target)}: ${state}`),
    itemCount: tables.length,
    outcome: state === "unfinished" ? undefined : `Restored ${restored} of ${total}.`,
    uri: formatGcsUri({ bucket: catalogBucket(context), path: `restores/${id}/` }),
  };
}
