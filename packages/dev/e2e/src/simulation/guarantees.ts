import {
  type BackupRecord,
  eventOfLogEntry,
  fileSetsOf,
  formatName,
  nextFireTime,
  placeName,
  RunTally,
  runTimeOf,
} from "@bqbm/core";
import { EXPORT_BUCKET, SNAPSHOTS } from "../estate.ts";
import { catalogRecords, idsInBackup, idsInTable, type SeenJob, seenJobs } from "./evidence.ts";
import { CRONS, OPERATION_PROJECTS, type World } from "./world.ts";

/** Checks a world that has come to rest. Each violation starts with the number of its guarantee. */
export function checkGuarantees(world: World, runIds: string[], pruned: BackupRecord[]): string[] {
  const { emulator, config } = world.deployment;
  const jobs = seenJobs(emulator);
  const records = catalogRecords(emulator, config.buckets.catalog);
  return [
    ...runIds.flatMap((runId) => [...everyTableAccountedFor(world, runId)]),
    ...oneBackupPerDueTime(jobs, records),
    ...catalogMatchesJobs(jobs, [...pruned, ...records]),
    ...onlyAllowedPlaces(jobs),
    ...everyTableProtected(world, records),
  ];
}

function* everyTableAccountedFor({ deployment, tables, everDropped }: World, runId: string): Generator<string> {
  const entries = deployment.entries.filter((entry) => entry.global_run_id === runId);
  const tally = new RunTally();
  for (const event of entries.flatMap((entry) => eventOfLogEntry(entry) ?? [])) tally.add(event);
  const { unfinished, notListed } = tally.report();
  if (!tally.isListed) yield `1: the listing of run ${runId} never ended`;
  for (const { table, method, cause } of unfinished) yield `1: run ${runId} left ${table} ${method} open: ${cause}`;
  for (const table of tables.filter((each) => !everDropped.has(each))) {
    const isDecided = entries.some((entry) => entry.unified_target_table === table);
    const isReported = notListed.some(({ scope }) => scope.startsWith("folders/") || table.startsWith(`${scope}.`));
    if (!isDecided && !isReported) yield `1: run ${runId} says nothing of ${table}`;
  }
}

function* oneBackupPerDueTime(jobs: SeenJob[], records: BackupRecord[]): Generator<string> {
  const finished = jobs.filter(({ isFinished }) => isFinished);
  const backups = [
    ...finished.filter(({ kind }) => kind === "snapshot" || kind === "export"),
    ...records
      .filter(({ partitions }) => partitions)
      .map(({ source, runId }) => ({ source: formatName(source), kind: "export", runId })),
  ];
  const dueTime = (runId: string): unknown =>
    runId.endsWith("-F") ? runId : nextFireTime(CRONS[0], new Date(runTimeOf(runId)))?.toISOString();
  const keys = [
    ...backups.map(({ source, kind, runId }) => `${kind} of ${source} before ${dueTime(runId)}`),
    ...finished.filter(({ kind }) => kind === "partition").map(({ place }) => `export to ${place.replace(/~\d+/, "")}`),
  ];
  for (const [index, key] of keys.entries()) if (keys.indexOf(key) < index) yield `2: a second ${key}`;
}

function* catalogMatchesJobs(jobs: SeenJob[], records: BackupRecord[]): Generator<string> {
  const finished = new Map(jobs.filter(({ isFinished }) => isFinished).map((job) => [job.place, job]));
  for (const record of records) {
    const places =
      record.place.method === "snapshot" ? [placeName(record.place)] : fileSetsOf(record).map(({ folder }) => folder);
    for (const place of places) if (!finished.has(place)) yield `3: the catalog names ${place}, which no job finished`;
  }
  const recorded = new Set(records.map(({ place }) => placeName(place)));
  for (const { kind, place } of finished.values()) {
    if ((kind === "snapshot" || kind === "export") && !recorded.has(place)) yield `3: ${place} is not in the catalog`;
  }
}

function* onlyAllowedPlaces(jobs: SeenJob[]): Generator<string> {
  for (const { id, project, kind, place } of jobs) {
    const allowed =
      { snapshot: `${SNAPSHOTS}.`, clone: `${project}.bqbm_scratch_` }[kind as string] ?? `gs://${EXPORT_BUCKET}/`;
    if (!place.startsWith(allowed) || !OPERATION_PROJECTS.includes(project))
      yield `5: job ${id} in ${project} wrote to ${place}`;
  }
}

/** After quiet heartbeats, the newest backup by each method holds just the rows that its table has. */
function* everyTableProtected(world: World, records: BackupRecord[]): Generator<string> {
  const { emulator, config } = world.deployment;
  for (const table of world.tables.filter((each) => world.exists(each))) {
    for (const method of world.methodsOf(table)) {
      const newest = records.findLast(({ source, place }) => formatName(source) === table && place.method === method);
      if (!newest || idsInBackup(emulator, newest) !== idsInTable(emulator, table))
        yield `1: ${table} has no ${method} of its present rows`;
    }
  }
  for (const record of records.filter(({ exact }) => exact)) {
    const rows = idsInBackup(emulator, record).split(",").filter(Boolean).length;
    if (String(rows) !== record.rows)
      yield `3: ${placeName(record.place)} holds ${rows} rows, but is recorded with ${record.rows}`;
  }
  for (const { name } of emulator.storage.listObjects(config.buckets.flags)) yield `3: ${name} is still staged`;
}
