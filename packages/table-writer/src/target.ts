import { type ExistingTable, storageOf, type TableDefinition } from "@bqbm/core";
import { ownPolicies } from "./row-guards.ts";
import { isPlaceholder, PLACEHOLDER_LABEL } from "./safety-snapshots.ts";
import type { TableWork } from "./table-work.ts";

/** The first job that changes the target. */
export const PUBLISH = "publish";

export async function existingTarget({ edits, options }: TableWork): Promise<ExistingTable | undefined> {
  const table = await edits.inspect(options.target);
  return table && !isPlaceholder(table) ? { ...table, rowPolicies: ownPolicies(table.rowPolicies) } : undefined;
}

/** A table that the job makes would inherit the dataset's partition expiry, and lose its old partitions at once. */
export async function makeRoom({ edits, options }: TableWork, definition: TableDefinition): Promise<void> {
  if (!options.datasetExpiresPartitions || !definition.timePartitioning) return;
  await edits.create(options.target, { ...storageOf(definition), labels: { [PLACEHOLDER_LABEL]: "true" } });
}
