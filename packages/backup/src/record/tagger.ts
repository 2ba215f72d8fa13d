import {
  type BackupOutput,
  formatName,
  HOUR_MS,
  isPartitionJob,
  laterFinding,
  placeName,
  Refusal,
  recordOf,
  runTimeOf,
  stagingKeyOfJob,
  type TaggerMessage,
  type Trace,
} from "@bqbm/core";
import { backupJobFacts, isJobDone, jobFailure, stillRunning } from "@bqbm/gcp";
import type { Engine, Step } from "../engine.ts";
import { checkExport, metUnknownPolicies } from "../export/follow.ts";
import { afterBackup, examiner, onAdopted, onVanished, type TaggerContext } from "../losses/after-backup.ts";
import { unlessRefused } from "../take/failures.ts";
import { identifyBackup } from "../take/identify.ts";
import { recordMessage } from "../take/method.ts";
import { recordBackup, recordKept, recordUnchanged } from "./record.ts";
import { isPlainSkip, skipNoter, type Unchanged } from "./unchanged.ts";

/** The log sink's word that a job has ended. */
export interface JobEnded {
  kind: "jobEnded";
  jobId: string;
}

/** Records what the snapshoters have done. */
export function createTagger(given: Engine): Step<TaggerMessage | JobEnded> {
  const engine = { ...given, examine: examiner(given) };
  const noteSkip = skipNoter(engine);
  return (message, trace) => {
    if (message.kind === "jobEnded") return onJobEnded(engine, message, trace);
    return message.kind === "unchanged"
      ? onUnchanged(engine, noteSkip, message, trace)
      : onMessage(engine, message, trace);
  };
}

async function onMessage(
  engine: TaggerContext,
  message: Exclude<TaggerMessage, Unchanged>,
  trace: Trace,
): Promise<BackupOutput> {
  const { repository, now } = engine;
  if (message.kind === "kept") {
    await recordKept(repository, message);
    return { outcome: "kept", table: formatName(message.backup.source), expiresAt: message.expiresAt };
  }
  if (message.kind === "guarded") {
    await repository.catalog.update(message.backup, () => ({ laterRowPolicies: message.rowPolicies }));
    return { outcome: "kept", table: formatName(message.backup.source) };
  }
  if (message.kind === "superseded") {
    await repository.catalog.update(message.backup, (current) => laterFinding(current, message.unchangedUntil));
    return { outcome: "superseded", table: formatName(message.backup.source) };
  }
  identifyBackup(trace, message.kind === "record" ? message.staged.request : message.request, "snapshoter");
  if (message.kind === "dryRun") return { outcome: "dryRun" };
  if (message.kind === "vanished" || message.kind === "adopt") {
    await (message.kind === "adopt" ? onAdopted(engine, message, trace) : onVanished(engine, message, trace));
    return { outcome: "examined" };
  }
  // A duplicate from an old run must not bring back the record of a backup that has been deleted since.
  if (now() - runTimeOf(message.record.runId) > HOUR_MS) {
    const staged = await repository.staging.read(message.staged.key);
    if (staged?.generation !== message.stagedGeneration) return { outcome: "nothingStaged" };
  }
  return record(engine, message, trace);
}

async function onUnchanged(
  { repository }: Engine,
  noteSkip: (message: Unchanged) => Promise<void>,
  message: Unchanged,
  trace: Trace,
): Promise<BackupOutput> {
  identifyBackup(trace, message.request, "snapshoter");
  if (isPlainSkip(message)) await noteSkip(message);
  else if (!(await recordUnchanged(repository, message, trace))) {
    const name = formatName(message.request.table);
    throw new Refusal("backupLost", `The last backup of ${name} is gone. The next run takes a new one.`);
  }
  return { outcome: "unchanged", backupId: message.backup.id, expiresAt: message.expiresAt };
}

/** The event is only a hint that a job has ended: it may be doubled, and says too little. */
async function onJobEnded(context: TaggerContext, { jobId }: JobEnded, trace: Trace): Promise<BackupOutput> {
  const { repository, cloud } = context;
  const key = stagingKeyOfJob(jobId);
  const ignored: BackupOutput = { outcome: "nothingStaged", jobId };
  if (key === undefined) return ignored;
  if (isPartitionJob(jobId))
    return (await repository.staging.awaitedJob(key)) === jobId ? handBack(context, key, jobId) : ignored;
  const staged = await repository.staging.read(key);
  if (staged?.value.job.id !== jobId) return ignored;
  identifyBackup(trace, staged.value.request, "sink");

  const job = await cloud.jobs.find(staged.value.job);
  if (!job) return ignored;
  if (!isJobDone(job)) throw stillRunning(staged.value.job);
  if (jobFailure(job) || metUnknownPolicies(staged.value, job)) return handBack(context, key, jobId);
  const finished = recordOf(staged.value, backupJobFacts(job));
  const checked = await unlessRefused(trace, checkExport(context, finished));
  if (checked?.damage) return handBack(context, key, jobId);
  return record(context, recordMessage(staged, checked?.sealed ?? finished), trace);
}

/** The snapshoter decides what comes next: another try, further partitions, or a failure. */
async function handBack({ queue }: Engine, key: string, jobId: string): Promise<BackupOutput> {
  await queue.send("snapshoter_gcs", [{ kind: "resume", key }]);
  return { outcome: "handedBack", jobId };
}

async function record(
  engine: TaggerContext,
  message: TaggerMessage & { kind: "record" },
  trace: Trace,
): Promise<BackupOutput> {
  const { repository } = engine;
  await recordBackup(repository, message, trace);
  await unlessRefused(trace, afterBackup(engine, message, trace));
  const { id, runId, instant, place, rows, bytes, bufferedRows } = message.record;
  const output: BackupOutput = {
    outcome: "recorded",
    backupId: id,
    runId,
    instant,
    place: placeName(place),
    rows,
    bytes,
    bufferedRows,
  };
  // Unstaging comes last, so that a sweep finishes whatever a crash leaves undone, this log entry included.
  trace.succeeded(output);
  await repository.staging.remove(message.staged.key, message.stagedGeneration);
  return output;
}
