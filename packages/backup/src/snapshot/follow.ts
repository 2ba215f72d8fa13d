import {
  type BackupPlan,
  type BackupRecord,
  formatName,
  isoTime,
  type JobFacts,
  placeName,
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
  type JobResource,
  jobFailure,
  placeOfSnapshot,
  type TableResource,
} from "@bqbm/gcp";
import { awaitJob } from "../take/await-job.ts";
import type { BackupContext, BackupMethod } from "../take/method.ts";

const REMEMBERED_JOBS = 40;

/** Waits for a snapshot's job, most often with one call, and works out what the snapshot holds. */
export function snapshotFollower(context: BackupContext): BackupMethod["follow"] {
  const durations: number[] = [];
  /** Nine in ten of the latest jobs were done by then. */
  const expectedMs = (): number => durations.toSorted((a, b) => a - b)[Math.floor(durations.length * 0.9)] ?? 0;

  return async ({ value: staged }, startedJob) => {
    const facts = backupJobFacts(startedJob);
    if (facts.place.method !== "snapshot") throw new Error(`${formatJob(staged.job)} is not a snapshot job.`);
    const job = await awaitJob(context, staged.job, startedJob, expectedMs());
    const failure = jobFailure(job);
    if (failure) return { status: "failed", failure };
    if (!isJobDone(startedJob)) {
      const { creationTime, endTime } = job.statistics ?? {};
      if (durations.push(Number(endTime) - Number(creationTime) || 0) > REMEMBERED_JOBS) durations.shift();
      if (isAsPlanned(staged.plan, facts, job)) {
        return { status: "finished", record: recordOf(staged, { ...facts, place: staged.plan.place }) };
      }
    }
    const snapshot = await context.cloud.tables.findTable(facts.place.table);
    return snapshot && isSnapshotOf(snapshot, staged.request.table)
      ? { status: "finished", record: snapshotRecord(staged, facts, facts.place.table, snapshot) }
      : { status: "failed", failure: gone(facts.place.table) };
  };
}

/** True when the table was at rest, and the job copied as many rows as it had: a look at the snapshot tells no more. */
function isAsPlanned({ fingerprint, isLive, place, contents }: BackupPlan, facts: JobFacts, job: JobResource): boolean {
  const isAtRest = fingerprint?.table !== undefined && !isLive;
  return isAtRest && placeName(place) === placeName(facts.place) && job.statistics?.copy?.copiedRows === contents.rows;
}

function isSnapshotOf({ snapshotDefinition }: TableResource, source: TableRef): boolean {
  return (
    !!snapshotDefinition && formatName(fromTableReference(snapshotDefinition.baseTableReference)) === formatName(source)
  );
}

function gone(snapshot: TableRef): JobFailure {
  return { reason: "notFound", message: `${formatName(snapshot)} was made, but is gone.`, isTransient: true };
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
