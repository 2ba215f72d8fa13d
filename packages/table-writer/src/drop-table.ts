import { writeRefusal } from "@bqbm/core";
import { SafetySnapshots } from "./safety-snapshots.ts";
import type { TableWork } from "./table-work.ts";
import { existingTarget } from "./target.ts";
import { type Saving, unsettled, type Written, written } from "./write.ts";

/**
 * Saves the target, and drops it.
 * @throws Unsettled. After any other error the target is as it was.
 */
export async function dropTable(work: TableWork, saving: Saving): Promise<Written> {
  const { target } = work.options;
  const safety = new SafetySnapshots(work, saving);
  const existing = await existingTarget(work);
  if (existing) {
    const refusal = writeRefusal({ ...existing, target, mode: "overwrite" }, existing);
    if (refusal) throw refusal;
    await safety.savePresent(existing);
  }
  work.commit();
  try {
    if (existing) await work.edits.drop(target);
    if (safety.latest) await safety.saveDropped();
    return written(work, "0", safety.whole(), safety.notes);
  } catch (error) {
    throw unsettled(work, error, safety.whole());
  }
}
