// From an export's files to a table.
import {
  countedFiles,
  type ExportPlace,
  type FileSet,
  fileSetsOf,
  isIngestionPartitioned,
  nullRowsStatement,
  PARTITIONS_PER_JOB,
  Refusal,
  type RowPolicy,
  stagedColumns,
  storageOf,
  type TableDefinition,
  type TableRef,
  tableDefinitionSchema,
  taggedColumns,
  withoutGuards,
  writesBlankLines,
} from "@bqbm/core";
import { exportLoadOptions, type JobConfiguration, JobFailed, type JobResource, toTableReference } from "@bqbm/gcp";
import type { Built, TableCreation, TableWork } from "@bqbm/table-writer";
import pMap from "p-map";
import { describePoint, type RestorePoint } from "./restore-point.ts";
import { rewrite } from "./rewrite.ts";

const MAX_URIS_PER_JOB = 10_000;
/** A partitioned table takes 50 writes in 10 seconds, and a job takes a second or more. */
export const JOBS_PER_TABLE = 4;
/** A table takes 1,500 loads a day, failed ones included. */
const LOADS_PER_TABLE = 1000;
const GATHERING_POLICY = "bqbm_temporary_access_gathering";

type ExportPoint = RestorePoint & { place: ExportPlace };

export const sum = (counts: (string | undefined)[]): string =>
  String(counts.reduce((total, count) => total + BigInt(count ?? 0), 0n));

/** Only its load tells that an export of a whole table has more partitions than one job may write. */
export const isTooWide = (error: unknown): boolean =>
  error instanceof JobFailed && /partitions/i.test(error.failure.message);

const loadsByPartition = ({ partitions, definition }: RestorePoint): boolean =>
  partitions !== undefined && isIngestionPartitioned(definition);

const filesOf = (point: ExportPoint, partitions?: string[]): FileSet[] =>
  fileSetsOf(point).filter(
    ({ partition, files }) =>
      files?.count !== 0 && (partition === undefined || (partitions?.includes(partition) ?? true)),
  );

function loadOptions({ place, isSchemaLater }: ExportPoint, definition: TableDefinition): JobConfiguration["load"] {
  return {
    ...exportLoadOptions(place.options, withoutGuards(definition.schema.fields)),
    // A column that was added after the instant is not in the files.
    allowJaggedRows: isSchemaLater && place.options.format.startsWith("CSV"),
    destinationEncryptionConfiguration: storageOf(definition).encryptionConfiguration,
  };
}

/** The one load that makes the target, if the table has no guards and one load brings all of it back. */
export function loadAsTable(point: ExportPoint, target: TableRef): TableCreation | undefined {
  const { place, definition, rowPolicies } = point;
  const { fields } = definition.schema;
  const [batch, ...more] = loadBatches(filesOf(point), loadsByPartition(point));
  const isGuarded = rowPolicies?.length || taggedColumns(definition).length > 0;
  const needsTable =
    fields.length === 0 ||
    stagedColumns(place.options, fields) ||
    writesBlankLines(place.options, fields) ||
    definition.defaultCollation ||
    definition.defaultRoundingMode;
  if (!batch || batch.decorator || more.length > 0 || isGuarded || needsTable) return undefined;
  const { timePartitioning, rangePartitioning, clustering } = storageOf(definition);
  const load = {
    ...loadOptions(point, definition),
    ...{ timePartitioning, rangePartitioning, clustering },
    sourceUris: batch.sourceUris,
    destinationTable: toTableReference(target),
    writeDisposition: "WRITE_EMPTY",
  };
  return { job: { load }, definition, rowsOf: (job) => loadedRows(point, [job]) };
}

export async function loadExport(
  work: TableWork,
  point: ExportPoint,
  rowPolicies: RowPolicy[],
  partitions?: string[],
): Promise<Built> {
  try {
    return await loadFiles(work, "load", point, rowPolicies, partitions);
  } catch (error) {
    if (!isTooWide(error) || point.partitions || stagedColumns(point.place.options, point.definition.schema.fields))
      throw error;
    return loadFiles(work, "flat", point, rowPolicies, partitions);
  }
}

/** @param step With `flat`, the files go through an unpartitioned table even if no column needs a cast. */
async function loadFiles(
  work: TableWork,
  step: "load" | "flat",
  point: ExportPoint,
  rowPolicies: RowPolicy[],
  partitions?: string[],
): Promise<Built> {
  const batches = loadBatches(filesOf(point, partitions), loadsByPartition(point));
  const { fields } = point.definition.schema;
  const cast = batches.length > 0 ? stagedColumns(point.place.options, fields) : undefined;
  const columns = step === "flat" ? fields : cast;
  const { encryptionConfiguration, timePartitioning } = storageOf(point.definition);
  const loaded: TableDefinition = columns
    ? {
        schema: { fields: columns },
        encryptionConfiguration,
        timePartitioning: loadsByPartition(point) ? timePartitioning : undefined,
      }
    : point.definition;
  const common = { ...loadOptions(point, loaded), createDisposition: "CREATE_NEVER", writeDisposition: "WRITE_APPEND" };
  const loadInto = (table: TableRef, first: number): Promise<JobResource[]> =>
    pMap(
      batches.slice(first, first + LOADS_PER_TABLE),
      ({ sourceUris, decorator }, index) =>
        work.run(`${step}${first + index}`, {
          load: { ...common, sourceUris, destinationTable: toTableReference(table, decorator) },
        }),
      { concurrency: JOBS_PER_TABLE },
    );
  const scratch = await work.createScratch(step, loaded, rowPolicies);
  const jobs = await loadInto(scratch, 0);
  for (let first = LOADS_PER_TABLE; first < batches.length; first += LOADS_PER_TABLE) {
    const part = await work.createScratch(`${step}${first}`, loaded, rowPolicies);
    jobs.push(...(await loadInto(part, first)));
    if (rowPolicies.length > 0) await work.seal(part, `${GATHERING_POLICY}_${first}`);
    const copy = { writeDisposition: "WRITE_APPEND", destinationEncryptionConfiguration: encryptionConfiguration };
    await work.copy(`gather_${first}_p`, part, scratch, copy);
  }
  const blanks = blankLines(point, jobs, partitions);
  if (blanks > 0n && fields[0]) {
    await work.guard(scratch, rowPolicies);
    await work.run(`${step}_nulls`, {
      query: { query: nullRowsStatement(scratch, fields[0], blanks), useLegacySql: false },
    });
  }
  const rows = loadedRows(point, jobs, partitions, blanks);

  const { schema } = fields.length > 0 ? point.definition : tableDefinitionSchema.parse(await work.read(scratch));
  const built = { scratch, definition: { ...point.definition, schema }, rowPolicies, rows };
  if (!columns) return built;
  await work.guard(scratch, rowPolicies);
  return rewrite(work, built, loaded);
}

interface LoadBatch {
  sourceUris: string[];
  decorator: string;
  partitions: number;
}

/** As few load jobs as BigQuery's limits allow. Ingestion-time rows need a job per partition: no column says theirs. */
function loadBatches(sets: FileSet[], byPartition: boolean): LoadBatch[] {
  const batches: LoadBatch[] = [];
  for (const set of sets) {
    const decorator = byPartition ? `$${set.partition}` : "";
    const uris = set.files ? countedFiles(set) : [`${set.folder}*`];
    for (const [index, uri] of uris.entries()) {
      const last = batches.at(-1);
      const fits =
        last?.decorator === decorator &&
        last.sourceUris.length < MAX_URIS_PER_JOB &&
        last.partitions < PARTITIONS_PER_JOB;
      if (fits) {
        last.sourceUris.push(uri);
        if (index === 0) last.partitions++;
      } else batches.push({ sourceUris: [uri], decorator, partitions: 1 });
    }
  }
  return batches;
}

const outputRows = (jobs: JobResource[]): string => sum(jobs.map((job) => job.statistics?.load?.outputRows));

function recordedRows(point: RestorePoint, partitions?: string[]): string | undefined {
  const chosen = point.partitions?.filter(({ id }) => partitions?.includes(id) ?? true);
  return chosen ? sum(chosen.map(({ rows }) => rows)) : point.rows;
}

/** How many NULL rows of a one-column CSV export the loads have skipped. */
function blankLines(point: ExportPoint, jobs: JobResource[], partitions?: string[]): bigint {
  const mayHaveAny =
    point.exact && !loadsByPartition(point) && writesBlankLines(point.place.options, point.definition.schema.fields);
  const missing = BigInt(recordedRows(point, partitions) ?? 0) - BigInt(outputRows(jobs));
  return mayHaveAny && missing > 0n ? missing : 0n;
}

/**
 * The count was taken beside the export, so rows that were being flushed or were expiring can make the files hold more.
 * @throws Refusal when the jobs loaded another number of rows than the table had.
 */
function loadedRows(point: RestorePoint, jobs: JobResource[], partitions?: string[], added = 0n): string {
  const [loaded, recorded] = [sum([outputRows(jobs), String(added)]), recordedRows(point, partitions)];
  const mayHaveMore = point.bufferedRows !== undefined || point.definition.timePartitioning?.expirationMs !== undefined;
  if (!point.exact || recorded === undefined || loaded === recorded) return loaded;
  if (mayHaveMore && BigInt(loaded) > BigInt(recorded)) return loaded;
  throw new Refusal(
    "rowCountDiffers",
    `The ${describePoint(point)} gave ${loaded} rows, but the table had ${recorded}. Choose another with --backup or --from.`,
  );
}
