import { formatGcsUri, formatName } from "@bqbm/core";
import type { AuditEntry } from "@bqbm/repository";
import { catalogBucket, type RestoreContext } from "../restore/context.ts";
import type { DefinitionOutcome, RestoreHead } from "../restore/journal.ts";
import { outcomeWord, readStatus } from "../restore/status.ts";

/** A restore's journal is its record. Upkeep stores this in the audit log before it clears the journal. */
export async function restoreEntry(context: RestoreContext, head: RestoreHead): Promise<AuditEntry> {
  const { id, createdAt, reason, undoes, startedOn = "an unknown machine" } = head;
  const { by, tables, definitions, state, restored, total } = await readStatus(context, head);
  const moved = ({ source, target }: Pick<DefinitionOutcome, "source" | "target">): string =>
    `${formatName(source)} to ${formatName(target)}`;
  const items = [
    ...tables.map((table) => `${moved(table)}: ${outcomeWord(table)}`),
    ...definitions.outcomes.map((line) => `${line.label} ${moved(line)}: ${outcomeWord(line)}`),
  ];
  return {
    id,
    action: "restore",
    at: createdAt,
    by: by.join(", ") || `an account on ${startedOn}`,
    what: undoes ? `Restore ${id}, to undo ${undoes}` : `Restore ${id}`,
    reason,
    items,
    itemCount: items.length,
    outcome:
      state === "unfinished"
        ? undefined
        : `${undoes ? "Undid" : "Restored"} ${restored + definitions.restored} of ${total + definitions.total}.`,
    uri: formatGcsUri({ bucket: catalogBucket(context), path: `restores/${id}/` }),
  };
}
