// From a point to a scratch table that holds its rows under their proper types and partitioning.
import {
  countedFiles,
  describePartitioning,
  type ExistingTable,
  type ExportPlace,
  type FileSet,
  fileSetsOf,
  insertStatement,
  isIngestionPartitioned,
  PARTITIONS_PER_JOB,
  partitionKey,
  policiesToKeep,
  Refusal,
  sliceBoundsQuery,
  sliceConditions,
  stagedColumns,
  storageOf,
  type TableDefinition,
  type TableRef,
  tableDefinitionSchema,
  withPolicyTags,
} from "@bqbm/core";
import { exportLoadOptions, JobFailed, toTableReference } from "@bqbm/gcp";
import { type Built, decorated, type TableWork, WORKER_POLICY } from "@bqbm/table-writer";
import pMap from "p-map";
import { describePoint, type RestorePoint } from "./restore-point.ts";

const MAX_URIS_PER_JOB = 10_000;
/** A partitioned table takes 50 writes in 10 seconds, and a job takes a second or more. */
const JOBS_PER_TABLE = 4;
const PICKING_POLICY = "bqbm_temporary_picking";

export interface BuildOptions {
  partitions?: string[];
  /** True when the partitions are to replace their namesakes one by one, so need no table of their own. */
  replacesPartitions?: boolean;
  dropRowPolicies?: boolean;
  /** The table that the rows are for. Its row access policies and policy tags guard the scratch tables too. */
  existing?: ExistingTable;
}

const sum = (counts: (string | undefined)[]): string =>
  String(counts.reduce((total, count) => total + BigInt(count ?? 0), 0n));

export async function build(work: TableWork, chosen: RestorePoint, options: BuildOptions): Promise<Built> {
  const { place, definition } = chosen;
  const fields = withPolicyTags(definition.schema.fields, options.existing?.definition.schema.fields ?? []);
  const point = { ...chosen, definition: { ...definition, schema: { ...definition.schema, fields } } };
  const whole = await (place.method === "export"
    ? loadExport(work, point, place, options)
    : copyTable(work, point, options));
  return options.partitions ? pickPartitions(work, whole, options.partitions, options) : whole;
}

/** A copy may come without its partitioning. Only then does it take a query to put that back. */
async function copyTable(
  work: TableWork,
  point: RestorePoint,
  { dropRowPolicies, existing }: BuildOptions,
): Promise<Built> {
  const { place, source, instant } = point;
  const scratch = await (place.method === "snapshot"
    ? work.copyToScratch("copy", place.table, "RESTORE")
    : work.copyToScratch("copy", decorated(source, `@${Date.parse(instant)}`), "COPY"));
  const [table, found] = await Promise.all([work.read(scratch), work.tables.rowPolicies(scratch)]);
  const carried = found.filter(({ id }) => id !== WORKER_POLICY);
  const had = carried.length > 0 ? carried : (point.rowPolicies ?? []);
  const rowPolicies = policiesToKeep(dropRowPolicies ? [] : had, existing);
  if (rowPolicies.length > 0) await work.guard(scratch, rowPolicies);
  else await work.edits.setRowPolicies(scratch, [], found);

  const copied = tableDefinitionSchema.parse(table);
  const schema = { fields: withPolicyTags(copied.schema.fields, point.definition.schema.fields) };
  const { timePartitioning, rangePartitioning } =
    copied.timePartitioning || copied.rangePartitioning ? copied : point.definition;
  const definition = { ...point.definition, schema, timePartitioning, rangePartitioning };
  const built = { scratch, definition, rowPolicies, rows: point.exact ? point.rows : table.numRows };
  return describePartitioning(definition) === describePartitioning(copied) ? built : rewrite(work, built, copied);
}

/** Only its load tells that an export of a whole table has more partitions than one job may write. */
async function loadExport(
  work: TableWork,
  point: RestorePoint,
  place: ExportPlace,
  options: BuildOptions,
): Promise<Built> {
  try {
    return await loadFiles(work, "load", point, place, options);
  } catch (error) {
    const isTooWide = error instanceof JobFailed && /partitions/i.test(error.failure.message);
    if (!isTooWide || point.partitions || stagedColumns(place.options, point.definition.schema.fields)) throw error;
    return loadFiles(work, "flat", point, place, options);
  }
}

/** @param step With `flat`, the files go through an unpartitioned table even if no column needs a cast. */
async function loadFiles(
  work: TableWork,
  step: "load" | "flat",
  point: RestorePoint,
  place: ExportPlace,
  options: BuildOptions,
): Promise<Built> {
  const isChosen = (id?: string): boolean => id === undefined || (options.partitions?.includes(id) ?? true);
  const sets = fileSetsOf({ ...point, place }).filter((set) => isChosen(set.partition) && set.files?.count !== 0);
  const rowPolicies = policiesToKeep(options.dropRowPolicies ? [] : (point.rowPolicies ?? []), options.existing);
  const { fields } = point.definition.schema;
  const cast = sets.length > 0 ? stagedColumns(place.options, fields) : undefined;
  const columns = step === "flat" ? fields : cast;
  const byPartition = point.partitions !== undefined && isIngestionPartitioned(point.definition);
  const { encryptionConfiguration, timePartitioning } = storageOf(point.definition);
  const loaded: TableDefinition = columns
    ? {
        schema: { fields: columns },
        encryptionConfiguration,
        timePartitioning: byPartition ? timePartitioning : undefined,
      }
    : point.definition;
  const scratch = await work.createScratch(step, loaded, sets.length > 0 ? rowPolicies : []);

  const common = {
    ...exportLoadOptions(place.options, loaded.schema.fields),
    // A column that was added after the instant is not in the files.
    allowJaggedRows: point.isSchemaLater && place.options.format.startsWith("CSV"),
    createDisposition: "CREATE_NEVER",
    writeDisposition: "WRITE_APPEND",
    destinationEncryptionConfiguration: encryptionConfiguration,
  };
  const jobs = await pMap(
    loadBatches(sets, byPartition),
    ({ sourceUris, decorator }, index) =>
      work.run(`${step}${index}`, {
        load: { ...common, sourceUris, destinationTable: toTableReference(scratch, decorator) },
      }),
    { concurrency: JOBS_PER_TABLE },
  );
  const rows = sum(jobs.map((job) => job.statistics?.load?.outputRows));
  const chosen = point.partitions?.filter(({ id }) => isChosen(id));
  if (point.exact) requireRecordedRows(point, rows, chosen ? sum(chosen.map((each) => each.rows)) : point.rows);

  const isKnown = point.definition.schema.fields.length > 0;
  const { schema } = isKnown ? point.definition : tableDefinitionSchema.parse(await work.read(scratch));
  const built = { scratch, definition: { ...point.definition, schema }, rowPolicies, rows };
  return columns ? rewrite(work, built, loaded) : built;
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

/** The count was taken beside the export, so rows that were being flushed or were expiring can make the files hold more. */
function requireRecordedRows(point: RestorePoint, loaded: string, recorded: string | undefined): void {
  const mayHaveMore = point.bufferedRows !== undefined || point.definition.timePartitioning?.expirationMs !== undefined;
  if (recorded === undefined || loaded === recorded || (mayHaveMore && BigInt(loaded) > BigInt(recorded))) return;
  throw new Refusal(
    "rowCountDiffers",
    `The ${describePoint(point)} gave ${loaded} rows, but the table had ${recorded}. Choose another with --backup or --from.`,
  );
}

/** Moves staged rows into a table of the wanted definition. */
async function rewrite(work: TableWork, built: Built, staged: TableDefinition): Promise<Built> {
  const { definition, rowPolicies } = built;
  const [scratch] = await Promise.all([
    work.createScratch("table", definition, rowPolicies),
    work.guard(built.scratch, rowPolicies),
  ]);
  await work.guard(scratch, rowPolicies);
  const insert = insertStatement(scratch, definition, built.scratch, staged);
  for (const [index, where] of (await slicesOf(work, built, staged)).entries()) {
    await work.run(`insert${index}`, { query: { query: insert + where, useLegacySql: false } });
  }
  return { ...built, scratch };
}

/** The WHERE clause of each statement that it takes to move the rows. */
async function slicesOf(
  work: TableWork,
  { definition, scratch, rows }: Built,
  staged: TableDefinition,
): Promise<string[]> {
  if (rows === "0") return [];
  const key = partitionKey(definition, staged);
  if (!key || Number(rows) <= PARTITIONS_PER_JOB) return [""];
  const bounds = (await work.query(sliceBoundsQuery(key, scratch))).map(([bound]) => BigInt(bound ?? 0));
  return sliceConditions(key, bounds).map((condition) => ` WHERE ${condition}`);
}

/** A partition that the point has no rows for is left alone: today's, above all, must not be emptied. */
async function pickPartitions(
  work: TableWork,
  whole: Built,
  wanted: string[],
  { replacesPartitions }: BuildOptions,
): Promise<Built> {
  const { definition, rowPolicies } = whole;
  const partitionOf = (table: TableRef, id: string): TableRef => decorated(table, `$${id}`);
  const { numRows = "0", clustering } = await work.read(whole.scratch);
  if (BigInt(numRows) < BigInt(whole.rows ?? 0)) {
    throw new Refusal("rowsMissing", `Only ${numRows} of ${whole.rows} rows arrived in the scratch table.`);
  }
  const rowsOf = async (id: string): Promise<string> =>
    (await work.tables.findTable(partitionOf(whole.scratch, id)))?.numRows ?? "0";
  const counts = await pMap(wanted, rowsOf, { concurrency: 8 });
  const partitions = wanted.filter((_, index) => counts[index] !== "0");
  if (partitions.length === 0)
    throw new Refusal("noSuchPartition", "The backup has no rows in any of these partitions.");
  const rows = sum(counts);
  if (replacesPartitions) return { ...whole, partitions, rows };

  const stored = tableDefinitionSchema.parse({ ...definition, clustering });
  const scratch = await work.createScratch("picked", stored, rowPolicies);
  await work.guard(whole.scratch, rowPolicies);
  const isGuarded = rowPolicies.length > 0;
  await pMap(
    partitions,
    async (id) => {
      if (isGuarded) await work.seal(scratch, PICKING_POLICY);
      await work.copy(`pick_${id}_p`, partitionOf(whole.scratch, id), partitionOf(scratch, id), {
        writeDisposition: "WRITE_APPEND",
      });
    },
    { concurrency: isGuarded ? 1 : JOBS_PER_TABLE },
  );
  return { ...whole, scratch, rows };
}
