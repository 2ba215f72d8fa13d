import {
  DAY_MS,
  type ExistingTable,
  formatName,
  isoTime,
  Refusal,
  SAFETY_SNAPSHOT_DAYS,
  safetySnapshotName,
} from "@bqbm/core";
import { recordOfSnapshot, type SnapshotRecord } from "@bqbm/gcp";
import type { TableWork } from "./table-work.ts";

/**
 * Snapshots the target in its own dataset, where the same people may read it. A target that has changed since an
 * earlier try gets a new snapshot.
 * @throws Refusal when the snapshot lacks rows.
 */
export async function takeSafetySnapshot(work: TableWork, existing: ExistingTable): Promise<SnapshotRecord> {
  const { id, target, now } = work.options;
  const { modifiedAt, rows, definition, rowPolicies } = existing;
  const step = `save_${modifiedAt}_${rows}`;
  const table = { ...target, table: safetySnapshotName(target.table, [id, step]) };
  await work.copy(step, target, table, {
    operationType: "SNAPSHOT",
    writeDisposition: "WRITE_EMPTY",
    destinationExpirationTime: isoTime(now() + SAFETY_SNAPSHOT_DAYS * DAY_MS),
  });
  const record = recordOfSnapshot(target, table, await work.read(table));
  if (BigInt(record.rows ?? 0) < BigInt(rows ?? 0)) {
    throw new Refusal(
      "safetySnapshotShort",
      `The safety snapshot ${formatName(table)} has ${record.rows} of the target's ${rows} rows. ` +
        "Stop the table's writers, remove its dataset's default partition expiry, or choose another name.",
    );
  }
  return { ...record, runId: id, definition: { ...definition, schema: record.definition.schema }, rowPolicies };
}
