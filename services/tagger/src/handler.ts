import {
  formatName,
  HOUR_MS,
  isPartitionJob,
  placeName,
  Refusal,
  type ResumeRequest,
  recordOf,
  runTimeOf,
  shrinkage,
  stagingKeyOfJob,
  type TaggerMessage,
  taggerMessageSchema,
} from "@bqbm/core";
import { backupJobFacts, isJobDone, jobFailure, stillRunning } from "@bqbm/gcp";
import { identifyBackup, recordBackup, recordKept, recordMessage, recordUnchanged, Store } from "@bqbm/repository";
import {
  type Delivery,
  type Handler,
  parseMessage,
  type Service,
  type ServiceContext,
  type Trace,
} from "@bqbm/runtime";
import { isSinkEvent, sinkEventSchema } from "./sink-event.ts";

interface TaggerContext extends ServiceContext {
  store: Store;
}

export const tagger: Service = {
  name: "tagger",
  component: "4",
  createHandler(service: ServiceContext): Handler {
    const context = { ...service, store: new Store(service.cloud, service.config, service.now) };
    return (delivery, trace) => (isSinkEvent(delivery.data) ? onSinkEvent : onMessage)(context, delivery, trace);
  },
};

async function onMessage({ store, now }: TaggerContext, { data }: Delivery, trace: Trace): Promise<object> {
  const message = parseMessage(taggerMessageSchema, data);
  if (message.kind === "kept") {
    await recordKept(store, message);
    return { outcome: "kept", table: formatName(message.backup.source), expiresAt: message.expiresAt };
  }
  identifyBackup(trace, message.kind === "record" ? message.staged.request : message.request, "snapshoter");
  if (message.kind === "dryRun") return { outcome: "dryRun" };
  if (message.kind === "unchanged") {
    if (await recordUnchanged(store, message, trace))
      return { outcome: "unchanged", backupId: message.backup.id, expiresAt: message.expiresAt };
    throw new Refusal(
      "backupLost",
      `The last backup of ${formatName(message.request.table)} is gone. The next heartbeat takes a new one.`,
    );
  }
  // A duplicate from an old run must not bring back the record of a backup that has been deleted since.
  if (now() - runTimeOf(message.record.runId) > HOUR_MS) {
    const staged = await store.staging.read(message.staged.key);
    if (staged?.generation !== message.stagedGeneration) return { outcome: "nothingStaged" };
  }
  return record(store, message, trace);
}

/** The event is only a hint that a job has ended: it may be doubled, and says too little. */
async function onSinkEvent(context: TaggerContext, { data }: Delivery, trace: Trace): Promise<object> {
  const { store, cloud } = context;
  const jobId = parseMessage(sinkEventSchema, data, "The log sink's event");
  const key = stagingKeyOfJob(jobId);
  const ignored = { outcome: "nothingStaged", jobId };
  if (key === undefined) return ignored;
  if (isPartitionJob(jobId))
    return (await store.staging.awaitedJob(key)) === jobId ? handBack(context, key, jobId) : ignored;
  const staged = await store.staging.read(key);
  if (staged?.value.job.id !== jobId) return ignored;
  identifyBackup(trace, staged.value.request, "sink");

  const job = await cloud.jobs.find(staged.value.job);
  if (!job) return ignored;
  if (!isJobDone(job)) throw stillRunning(staged.value.job);
  if (jobFailure(job)) return handBack(context, key, jobId);
  return record(store, recordMessage(staged, recordOf(staged.value, backupJobFacts(job))), trace);
}

/** The snapshoter decides what comes next: another try, further partitions, or a failure. */
async function handBack({ cloud, config }: TaggerContext, key: string, jobId: string): Promise<object> {
  const resume: ResumeRequest = { kind: "resume", key };
  await cloud.publisher.publish(config.stages.snapshoter_gcs.topic, resume);
  return { outcome: "handedBack", jobId };
}

async function record(store: Store, message: TaggerMessage & { kind: "record" }, trace: Trace): Promise<object> {
  await recordBackup(store, message, trace);
  const { id, runId, instant, place, rows, bytes, bufferedRows, exact } = message.record;
  const shrunk = exact && shrinkage(message.staged.request.state.value[place.method]?.backup?.rows, rows);
  if (shrunk)
    trace.warn(`${placeName(place)} ${shrunk}. If that is an accident, restore the table or hold the earlier backup.`);
  const output = {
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
  await store.staging.remove(message.staged.key, message.stagedGeneration);
  return output;
}
