import {
  type BackupRecord,
  backupIdOf,
  type ExportOptions,
  exportOptionsSchema,
  fileSetsOf,
  isoTime,
  notesInDescription,
  type Place,
  parseGcsUri,
  parseNotes,
  pathSegment,
  placeName,
  Refusal,
  tableRefSchema,
  type Unknown,
  withSeals,
} from "@bqbm/core";
import {
  fromTableReference,
  isJobDone,
  type JobResource,
  jobFailure,
  listExportFiles,
  placeOfJob,
  placeOfSnapshot,
} from "@bqbm/gcp";
import { readExportNotes } from "@bqbm/repository";
import type { AuditContext } from "../audit-context.ts";
import { exportContents, snapshotContents } from "./definitions.ts";
import {
  type DiscoveredBackup,
  type DiscoveredExport,
  type DiscoveredSnapshot,
  foundFolderOf,
  isOurs,
} from "./discover.ts";
import { type ExportJob, judgeManifested, judgeOriginal, relocated } from "./evidence.ts";
import type { Witnesses } from "./witnesses.ts";

/** Something named like a backup that must not be taken for one. */
export class NotABackup extends Refusal {
  constructor(message: string) {
    super("notABackup", message);
  }
}

/** Works out the record of a backup in storage. @throws NotABackup */
export async function recordFor(
  context: AuditContext,
  witnesses: Witnesses,
  found: DiscoveredBackup,
): Promise<BackupRecord> {
  if (found.method === "snapshot") return snapshotRecord(context, witnesses, found);
  const record = await (found.manifest ? manifestRecord(context, found) : originalRecord(context, witnesses, found));
  return found.hasNotes ? { ...record, ...(await readExportNotes(context.cloud, placeName(record.place))) } : record;
}

const imported = ({ now }: AuditContext, unknown: Unknown[]): BackupRecord["imported"] => ({
  at: isoTime(now()),
  unknown,
});

async function snapshotRecord(
  context: AuditContext,
  witnesses: Witnesses,
  found: DiscoveredSnapshot,
): Promise<BackupRecord> {
  const { table, runId } = found;
  const snapshot = await context.cloud.tables.findTable(table);
  const { baseTableReference, snapshotTime } = snapshot?.snapshotDefinition ?? {};
  if (!snapshot || !snapshotTime) throw new NotABackup("It has just expired or been deleted.");
  const [source, instant] = [fromTableReference(baseTableReference), Date.parse(snapshotTime)];
  const { contents, unknown } = snapshotContents(snapshot, instant, await witnesses.source(source));
  const place = placeOfSnapshot(table, snapshot);
  const facts = { source, location: snapshot.location ?? "", runId, instant: isoTime(instant), place };
  const id = backupIdOf(place);
  const notes = parseNotes(notesInDescription(snapshot.description, id));
  return { formatVersion: 1, id, ...facts, ...contents, ...notes, imported: imported(context, unknown) };
}

async function manifestRecord(context: AuditContext, found: DiscoveredExport): Promise<BackupRecord> {
  const stated = await context.catalog.readAt(parseGcsUri(`${found.root}${found.tail}manifest.json`));
  if (!stated) throw new NotABackup("Its manifest.json is damaged.");
  const record = relocated(stated.value, found);
  const { project, dataset, table } = stated.value.source;
  if (!record || !found.tail.startsWith(`${project}/${pathSegment(dataset)}/${pathSegment(table)}/`)) {
    throw new NotABackup("Its manifest.json describes another export.");
  }
  const stored = record.partitions ? await listExportFiles(context.cloud.storage, fileSetsOf(record)) : found.files;
  const { kind, reason = "" } = judgeManifested(record, found, stored, record.id !== stated.value.id);
  if (kind === "partial") throw new NotABackup(reason);
  return { ...withSeals(record, stored), imported: imported(context, kind === "whole" ? [] : ["completeness"]) };
}

async function originalRecord(
  context: AuditContext,
  witnesses: Witnesses,
  found: DiscoveredExport,
): Promise<BackupRecord> {
  const { source, runId, instant, format = "CSV" } = found;
  if (isOurs(found)) throw new NotABackup("It has no manifest.json: its job failed, or has not been recorded yet.");
  if (!tableRefSchema.safeParse(source).success) throw new NotABackup("Its path does not name a table.");
  const folder = foundFolderOf(found);
  const [job, remembered, table] = await Promise.all([
    witnesses.job(found),
    witnesses.remembered(source),
    witnesses.source(source),
  ]);
  const written = job && placeOfJob(job);
  const byJob = written?.method === "export" ? written : undefined;
  const evidence = judgeOriginal(found, job && exportJob(job, byJob?.files), remembered?.lastUri === `${folder}*`);
  if (evidence.kind === "partial") throw new NotABackup(evidence.reason);

  const assumed: ExportOptions =
    remembered?.options?.format === format ? exportOptionsSchema.parse(remembered.options) : { format };
  const place: Place = { method: "export", folder, options: byJob?.options ?? assumed, files: evidence.files };
  const { contents, unknown } = exportContents(format, instant, table);
  const rowPolicies = table && (await witnesses.rowPolicies(source));
  if (!rowPolicies && !unknown.includes("options")) unknown.push("options");
  if (!byJob && /^(CSV|AVRO)/.test(format)) unknown.push("format");
  if (evidence.kind === "unproven") unknown.push("completeness");

  const { projectId = "", jobId = "", location: jobLocation } = job?.jobReference ?? {};
  const location = jobLocation ?? table?.location ?? (await locationOfBucket(witnesses, folder));
  const facts = {
    source,
    location,
    runId,
    instant: isoTime(instant),
    place,
    job: job && { project: projectId, location, id: jobId },
  };
  const record: BackupRecord = { formatVersion: 1, id: backupIdOf(place), ...facts, ...contents, rowPolicies };
  return { ...withSeals(record, found.files), imported: imported(context, unknown) };
}

function exportJob(job: JobResource, files: (ExportJob & { state: "done" })["files"]): ExportJob {
  const failure = jobFailure(job);
  if (failure) return { state: "failed", message: failure.message };
  return isJobDone(job) ? { state: "done", files } : { state: "running" };
}

/** Cloud Storage writes a region in capitals, and BigQuery in small letters. */
async function locationOfBucket(witnesses: Witnesses, folder: string): Promise<string> {
  const { bucket } = parseGcsUri(folder);
  const location = await witnesses.bucketLocation(bucket);
  if (!location)
    throw new Refusal("noLocation", `Its location is unknown. Grant storage.buckets.get on gs://${bucket}.`);
  return location.includes("-") ? location.toLowerCase() : location;
}
