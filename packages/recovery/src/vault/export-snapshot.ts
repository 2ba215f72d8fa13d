// A snapshot can be neither locked nor exported, and BigQuery cannot export into a locked bucket. So it is restored to a
// scratch table, which is exported to a staging bucket, both in the snapshot's own project.
import {
  accountOf,
  allColumns,
  type BackupRecord,
  CloudError,
  countedFiles,
  DAY_MS,
  type DatasetRef,
  digest,
  type ExportOptions,
  encryptionOf,
  type FileSet,
  fileSetsOf,
  firstDamage,
  formatName,
  hiddenRowsRefusal,
  isIngestionPartitioned,
  isoTime,
  type JobRef,
  parseGcsUri,
  partitionFolder,
  Refusal,
  SCRATCH_PREFIX,
  type SnapshotPlace,
  scratchMark,
  stagingBucketPrefix,
  type TableRef,
  tableDefinitionSchema,
} from "@bqbm/core";
import {
  checkSeesAll,
  cloneDatasetName,
  ensureCloneDataset,
  extractJob,
  findCaller,
  type JobConfiguration,
  type JobResource,
  JobsApi,
  LockedObjects,
  listExportFiles,
  listPartitions,
  placeOfJob,
  runJob,
  TableEdits,
  toTableReference,
} from "@bqbm/gcp";
import type { RepositoryContext } from "@bqbm/repository";
import { ownPolicies } from "@bqbm/table-writer";
import pMap from "p-map";
import { CALLS_AT_ONCE } from "../audit-context.ts";
import { bigQueryOf } from "../restore/context.ts";
import { sum } from "../restore/load-export.ts";
import { judgeSnapshot } from "../verify/integrity.ts";

export const STAGING_DAYS = 3;
const MAX_EXPORTS_A_DAY = 5;
const PARTITIONS_AT_ONCE = 8;

interface StagingPlace {
  project: string;
  location: string;
  /** The customer-managed key of what passes through. Each has a bucket of its own. */
  key?: string;
}

/**
 * A private bucket in a project for files that are only on their way. It is made if the project has none of this name,
 * which fails if a stranger has taken the name.
 */
export async function stagingBucket(
  { cloud }: Pick<RepositoryContext, "cloud">,
  { project, location, key }: StagingPlace,
  member?: string,
): Promise<string> {
  const name = stagingBucketPrefix(project) + digest([project, location.toLowerCase(), key ?? ""], 8);
  const isOurs = async (): Promise<boolean> => (await cloud.storage.bucketNames(project, name)).includes(name);
  const settings = {
    lifecycle: { rule: [{ action: { type: "Delete" as const }, condition: { age: STAGING_DAYS } }] },
    softDeletePolicy: { retentionDurationSeconds: 0 },
    ...(key && { encryption: { defaultKmsKeyName: key } }),
  };
  if (!(await isOurs())) {
    await new LockedObjects(cloud.storage)
      .createBucket(project, { name, location, ...settings })
      .catch(async (error) => {
        if (!(error instanceof CloudError) || error.status !== 409 || !(await isOurs())) throw error;
      });
  }
  await cloud.storage.closeBucket(name, member ?? (await findCaller(cloud.bigquery, { project, location })));
  return name;
}

/** Avro keeps every value as it is, but has no RANGE. */
const optionsFor = ({ definition }: BackupRecord): ExportOptions =>
  allColumns(definition.schema.fields).some(({ column }) => column.type === "RANGE")
    ? { format: "JSON_GZIP" }
    : { format: "AVRO_SNAPPY", avroLogicalTypes: true };

/** Where the snapshots of one project, location and key pass through. */
interface Workplace {
  member: string;
  dataset: DatasetRef;
  bucket: string;
}

export class SnapshotExporter {
  private readonly workplaces = new Map<string, Promise<Workplace>>();

  constructor(
    private readonly context: RepositoryContext,
    private readonly signal?: AbortSignal,
  ) {}

  /** Hands `use` the record of an export with the snapshot's rows, and clears up once that has succeeded. */
  async withExportOf<T>(
    record: BackupRecord,
    place: SnapshotPlace,
    use: (exported: BackupRecord) => Promise<T>,
  ): Promise<T> {
    const { cloud, settings, now } = this.context;
    const { table } = place;
    const where = { project: table.project, location: record.location };
    const found = await cloud.tables.findTable(table);
    const { outcome, reason } = judgeSnapshot(
      { ...record, rows: record.exact ? record.rows : undefined },
      place,
      found,
      now(),
    );
    if (outcome !== "whole") throw new Refusal("damagedBackup", reason ?? `${formatName(table)} has expired.`);
    const { member, dataset, bucket } = await this.workplace({
      ...where,
      key: encryptionOf(record.definition)?.kmsKeyName,
    });
    const policies = await cloud.tables.rowPolicies(table);
    // The grant belongs on the source, from which each later snapshot takes it.
    const hiddenRows = hiddenRowsRefusal(record.source, policies, member);
    if (hiddenRows) throw hiddenRows;
    await checkSeesAll({ cloud, caller: async () => member }, table, { ...where, contents: record }, []);

    // A sync that was killed meets its own jobs again. One whose files have been cleared since takes the next.
    for (let attempt = 0; attempt < MAX_EXPORTS_A_DAY; attempt++) {
      const id = digest([record.id, settings.vault?.bucket, member, Math.floor(now() / DAY_MS), attempt], 24);
      const scratch = { ...dataset, table: SCRATCH_PREFIX + id + scratchMark(record.source) };
      const copy = {
        operationType: "RESTORE",
        writeDisposition: "WRITE_EMPTY",
        sourceTable: toTableReference(table),
        destinationTable: toTableReference(scratch),
        destinationExpirationTime: isoTime(now() + STAGING_DAYS * DAY_MS),
        destinationEncryptionConfiguration: encryptionOf(record.definition),
      } as const;
      await this.run({ ...where, id: `bqbm_vault_${id}_restore` }, { copy });
      const snapshot = { ...record, rows: found?.numRows, rowPolicies: ownPolicies(policies) };
      // No column holds _PARTITIONTIME, so only an export of each partition keeps it.
      const byPartition = isIngestionPartitioned(tableDefinitionSchema.parse(found));
      const exported = await this.exportOf(snapshot, scratch, byPartition, `gs://${bucket}/${id}/`);
      const sets = exported && fileSetsOf(exported);
      if (!exported || !sets || firstDamage(sets, await listExportFiles(cloud.storage, sets))) continue;
      const result = await use(exported);
      await new TableEdits(bigQueryOf(this.context)).drop(scratch);
      const remove = (uri: string): Promise<void> => cloud.versions.remove(parseGcsUri(uri));
      await pMap(sets.flatMap(countedFiles), remove, { concurrency: CALLS_AT_ONCE });
      return result;
    }
    throw new Refusal(
      "filesGone",
      `Each export of ${formatName(table)} to gs://${bucket} lacks files or rows. The sync tries again tomorrow.`,
    );
  }

  /** @returns undefined when the scratch table lacks rows, as it does once an earlier sync has dropped it. */
  private async exportOf(
    snapshot: BackupRecord,
    scratch: TableRef,
    byPartition: boolean,
    folder: string,
  ): Promise<BackupRecord | undefined> {
    const where = { project: scratch.project, location: snapshot.location };
    const options = optionsFor(snapshot);
    const extract = async (table: TableRef, to: string): Promise<FileSet> => {
      const job = { ...where, id: `bqbm_vault_${digest(to, 32)}` };
      const place = placeOfJob(await this.run(job, extractJob(table, to, options)));
      return { folder: to, files: place?.method === "export" ? place.files : undefined };
    };
    if (!byPartition) return { ...snapshot, place: { method: "export", options, ...(await extract(scratch, folder)) } };
    const listed = await listPartitions(bigQueryOf(this.context), scratch, where, { signal: this.signal });
    if (sum(listed.map(({ rows }) => rows)) !== snapshot.rows) return undefined;
    const partitions = await pMap(
      listed,
      async ({ id, rows, bytes }) => ({
        ...{ id, rows, bytes },
        ...(await extract({ ...scratch, table: `${scratch.table}$${id}` }, partitionFolder(folder, id, 0))),
      }),
      { concurrency: PARTITIONS_AT_ONCE },
    );
    return { ...snapshot, partitions, place: { method: "export", options, folder, partitionCount: partitions.length } };
  }

  private run(job: JobRef, configuration: JobConfiguration): Promise<JobResource> {
    const { cloud, settings } = this.context;
    const labelled = { labels: { app: settings.applicationName }, ...configuration };
    const pace = { pauseMs: cloud.connection.timing.pauseMs, signal: this.signal };
    return runJob(new JobsApi(bigQueryOf(this.context)), job, labelled, pace);
  }

  private workplace(place: StagingPlace): Promise<Workplace> {
    const { project, location } = place;
    const { cloud } = this.context;
    const prepare = async (): Promise<Workplace> => {
      const member = await findCaller(cloud.bigquery, { project, location });
      const dataset = { project, dataset: cloneDatasetName(location, accountOf(member)) };
      await ensureCloneDataset(cloud, dataset, location, accountOf(member));
      return { member, dataset, bucket: await stagingBucket(this.context, place, member) };
    };
    const key = `${project} ${location} ${place.key}`;
    const workplace = this.workplaces.get(key) ?? prepare();
    this.workplaces.set(key, workplace);
    return workplace;
  }
}
