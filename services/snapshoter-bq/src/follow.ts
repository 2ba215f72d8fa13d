import { setTimeout as sleep } from "node:timers/promises";
import {
  type BackupRecord,
  formatName,
  isoTime,
  type JobFacts,
  recordOf,
  type StagedRequest,
  type TableRef,
} from "@bqbm/core";
import {
  backupJobFacts,
  contentsOf,
  formatJob,
  fromTableReference,
  isJobDone,
  type JobFailure,
  jobFailure,
  placeOfSnapshot,
  stillRunning,
  type TableResource,
} from "@bqbm/gcp";
import type { BackupMethod } from "@bqbm/repository";
import type { ServiceContext } from "@bqbm/runtime";

const MIN_PAUSE_MS = 20;
const MAX_PAUSE_MS = 5000;

/** Waits for a snapshot by asking for the snapshot itself: one call then says that it is done, and what it holds. */
export function snapshotFollower({ cloud, patienceMs }: ServiceContext): BackupMethod["follow"] {
  // Settles where about one first look in twenty comes too early.
  let firstPauseMs = MIN_PAUSE_MS;

  return async ({ value: staged }, startedJob) => {
    const facts = backupJobFacts(startedJob);
    if (facts.place.method !== "snapshot") throw new Error(`${formatJob(staged.job)} is not a snapshot job.`);
    const deadline = performance.now() + patienceMs;
    let job = startedJob;
    for (let look = 0, pause = firstPauseMs; ; look++, pause = Math.min(pause * 1.5, MAX_PAUSE_MS)) {
      if (!isJobDone(job)) await sleep(Math.min(pause, patienceMs));
      const snapshot = await cloud.tables.findTable(facts.place.table);
      if (look === 0 && !isJobDone(job)) {
        firstPauseMs = snapshot
          ? Math.max(firstPauseMs * 0.99, MIN_PAUSE_MS)
          : Math.min(Math.max(firstPauseMs, pause * 1.5), MAX_PAUSE_MS);
      }
      if (snapshot && isSnapshotOf(snapshot, staged.request.table)) {
        return { status: "finished", record: snapshotRecord(staged, facts, facts.place.table, snapshot) };
      }
      if (isJobDone(job)) return { status: "failed", failure: gone(facts.place.table) };

      job = (await cloud.jobs.find(staged.job)) ?? job;
      const failure = jobFailure(job);
      if (failure) return { status: "failed", failure };
      if (!isJobDone(job) && performance.now() > deadline) throw stillRunning(staged.job);
    }
  };
}

function isSnapshotOf({ snapshotDefinition }: TableResource, source: TableRef): boolean {
  return (
    !!snapshotDefinition && formatName(fromTableReference(snapshotDefinition.baseTableReference)) === formatName(source)
  );
}

function gone(snapshot: TableRef): JobFailure {
  return { reason: "notFound", message: `${formatName(snapshot)} was made, but is gone.`, isPassing: true };
}

/** Rows and columns are the snapshot's own. The table's options come from the source: a snapshot may not keep them. */
function snapshotRecord(
  staged: StagedRequest,
  facts: JobFacts,
  table: TableRef,
  snapshot: TableResource,
): BackupRecord {
  const { rows, bytes, definition } = contentsOf(snapshot, true);
  const { snapshotTime } = snapshot.snapshotDefinition ?? {};
  const instant = snapshotTime ? isoTime(Date.parse(snapshotTime)) : facts.instant;
  return recordOf(
    staged,
    { ...facts, instant, place: placeOfSnapshot(table, snapshot) },
    { rows, bytes, exact: true, definition: { ...staged.plan.contents.definition, schema: definition.schema } },
  );
}
