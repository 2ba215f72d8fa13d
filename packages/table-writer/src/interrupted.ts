// Just before the target changes, the scratch table gets labels that say whose it is. Whoever writes to that target next
// can so find work that was killed, with no journal: save what it replaced, keep its guards, and clear up after it.
import { type DatasetRef, SCRATCH_PREFIX, type TableRef } from "@bqbm/core";
import { eachItem, JobFailed, type ListedTable, type SnapshotRecord, type TablesApi } from "@bqbm/gcp";
import { SafetySnapshots } from "./safety-snapshots.ts";
import { scratchPrefix, TableWork } from "./table-work.ts";
import { PUBLISH } from "./target.ts";
import type { Saving } from "./write.ts";

export const WORK_LABEL = "bqbm_work";
const SAVED_LABEL = "bqbm_saved";

export interface InterruptedWrite {
  /** That of its `TableWork`. */
  id: string;
  /** Holds the rows that it was about to write. */
  scratch: TableRef;
  savedStep?: string;
  /** All of its scratch tables. */
  leftovers: TableRef[];
}

export const workLabels = (id: string, savedStep?: string): Record<string, string> => ({
  [WORK_LABEL]: id,
  ...(savedStep && { [SAVED_LABEL]: savedStep }),
});

export const isScratchTable = ({ ref }: ListedTable): boolean => ref.table.startsWith(SCRATCH_PREFIX);

const NAME_OF_WORK = new RegExp(`^${SCRATCH_PREFIX}[0-9a-f]{16}_\\w+$`);

/** Whether a `TableWork` has made it. Someone's own table may begin like ours, and must not be deleted. */
export const isScratchOfWork = ({ ref, type }: ListedTable): boolean =>
  type === "TABLE" && NAME_OF_WORK.test(ref.table);

export async function listScratchTables(tables: TablesApi, dataset: DatasetRef): Promise<ListedTable[]> {
  const found: ListedTable[] = [];
  for await (const table of eachItem((pageToken) => tables.listTables(dataset, pageToken))) {
    if (isScratchTable(table)) found.push(table);
  }
  return found;
}

/** The writes to a target that began to change it and have not cleared up, oldest first. */
export function interruptedWrites(scratchTables: ListedTable[], target: TableRef): InterruptedWrite[] {
  return scratchTables
    .filter(({ labels }) => labels?.[WORK_LABEL])
    .sort((a, b) => a.createdAt - b.createdAt)
    .flatMap(({ ref, labels = {} }) => {
      const id = labels[WORK_LABEL] ?? "";
      const prefix = scratchPrefix(id, target);
      if (!ref.table.startsWith(prefix)) return [];
      const leftovers = scratchTables.flatMap((each) => (each.ref.table.startsWith(prefix) ? [each.ref] : []));
      return [{ id, scratch: ref, savedStep: labels[SAVED_LABEL], leftovers }];
    });
}

/** The safety snapshot that an interrupted write had taken, as its `resumed`. */
export async function savedBy(work: TableWork, { savedStep }: InterruptedWrite): Promise<SnapshotRecord[]> {
  const record = savedStep && (await SafetySnapshots.find(work, savedStep));
  return record ? [record] : [];
}

/** Saves what another piece of work replaced before it was killed. @returns The snapshot that holds that. */
export async function saveForInterrupted(
  { rest, options }: TableWork,
  interrupted: InterruptedWrite,
  isTargetGone: boolean,
  onSaved: Saving["onSaved"],
): Promise<SnapshotRecord | undefined> {
  const work = new TableWork(rest, { ...options, id: interrupted.id });
  const safety = new SafetySnapshots(work, { onSaved, resumed: { saved: await savedBy(work, interrupted) } });
  const started = await work.findJob(PUBLISH);
  try {
    if (started) await safety.saveReplaced(await work.run(PUBLISH, { copy: started.configuration?.copy }));
    else if (isTargetGone && safety.latest) await safety.saveDropped();
  } catch (error) {
    if (!(error instanceof JobFailed && error.job.id.includes(PUBLISH))) throw error;
  }
  await work.cleanUp();
  return safety.latest;
}
