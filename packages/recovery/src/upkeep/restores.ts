// What restores leave in the catalog bucket.
import { type BackupSummary, DAY_MS, hasExpired, messageOf } from "@bqbm/core";
import { allItems } from "@bqbm/gcp";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import { restoreEntry } from "../report/restores.ts";
import { catalogOf } from "../restore/context.ts";
import { Journal, type RestoreHead } from "../restore/journal.ts";
import { readStatus } from "../restore/status.ts";
import { didCount, type TaskResult, type UpkeepContext, type UpkeepTask } from "./task.ts";

const JOURNAL_DAYS = 90;

/** When a restore ended for good. Undefined while resuming it could still restore a table. */
export async function settledAt(context: UpkeepContext, head: RestoreHead): Promise<number | undefined> {
  const { state, tables, definitions, updatedAt } = await readStatus(context, head);
  const hasFailures = [...tables, ...definitions.outcomes].some((line) => line.state === "failed");
  return state === "unfinished" || hasFailures ? undefined : Date.parse(updatedAt);
}

async function safetyRecords(context: UpkeepContext): Promise<BackupSummary[]> {
  const records: BackupSummary[] = [];
  for await (const record of catalogOf(context, "safety").list()) records.push(record);
  return records;
}

/** A journal stays while its restore can be resumed, or one of its tables has a held snapshot to undo it with. */
export const journalsTask: UpkeepTask = {
  name: "journals",
  async run(context: UpkeepContext): Promise<TaskResult> {
    const before = context.now() - JOURNAL_DAYS * DAY_MS;
    const old = (await Journal.heads(context)).filter(({ createdAt }) => Date.parse(createdAt) < before);
    const held = old.length > 0 ? (await safetyRecords(context)).filter(({ hold }) => hold) : [];
    const heldRuns = held.map(({ runId }) => runId.replaceAll("_", "-"));
    let journals = 0;
    for (const head of old) {
      context.signal.throwIfAborted();
      if (heldRuns.some((runId) => runId.includes(head.id)) || ((await settledAt(context, head)) ?? before) >= before)
        continue;
      const { uri: _, ...entry } = await restoreEntry(context, head);
      await context.repository.audit.add(entry, head.id);
      await removeAll(context, `restores/heads/${head.id}.json`);
      journals++;
    }
    await removeHeadless(context, before);
    return { counts: { journals }, summary: didCount("cleared", journals, "old restore journal"), problems: [] };
  },
};

/** The head is written last and deleted first, so a journal without one is of no restore. Its id tells its age. */
async function removeHeadless(context: UpkeepContext, before: number): Promise<void> {
  const { storage } = context.cloud;
  const { bucket } = context.catalog;
  for (const folder of await allItems((token) => storage.listFolders({ bucket, path: "restores/" }, token))) {
    const [, id, ...date] = /^restores\/((\d{4})(\d\d)(\d\d)-\d{6}-[0-9a-f]{6})\/$/.exec(folder) ?? [];
    const isOld = id !== undefined && Date.parse(date.join("-")) < before;
    if (isOld && !(await storage.read({ bucket, path: `restores/heads/${id}.json` }))) await removeAll(context, folder);
  }
}

async function removeAll({ cloud: { storage }, catalog: { bucket } }: UpkeepContext, path: string): Promise<void> {
  const objects = await allItems((pageToken) => storage.list({ bucket, path }, { pageToken }));
  await pMap(objects, ({ name, generation }) => storage.remove({ bucket, path: name }, generation), {
    concurrency: CALLS_AT_ONCE,
  });
}

/** Someone may have moved a snapshot's expiry by hand, so its record goes only once BigQuery says that it is gone. */
export const safetyRecordsTask: UpkeepTask = {
  name: "safetyRecords",
  async run(context: UpkeepContext): Promise<TaskResult> {
    const { cloud, now } = context;
    const isSpent = (record: BackupSummary): boolean => !record.hold && hasExpired(record, now());
    const notes: string[] = [];
    const clear = async (record: BackupSummary): Promise<boolean> => {
      const { place } = record;
      const lookUp =
        place.method === "snapshot" &&
        cloud.tables.findTable(place.table).then(
          (found) => !found,
          (error) => void notes.push(messageOf(error)),
        );
      return (await lookUp) === true && catalogOf(context, "safety").remove(record, isSpent);
    };
    const cleared = await pMap((await safetyRecords(context)).filter(isSpent), clear, { concurrency: CALLS_AT_ONCE });
    const records = cleared.filter(Boolean).length;
    return { counts: { records }, summary: didCount("cleared", records, "spent safety record"), problems: [], notes };
  },
};
