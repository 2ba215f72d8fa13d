import {
  allColumns,
  type BackupPlan,
  basisOf,
  bucketFault,
  type Contents,
  checkFormatFits,
  digest,
  exportFolder,
  hiddenRowsRefusal,
  InputError,
  parseGcsUri,
  partitionColumn,
  quoteIdentifier,
  quoteTable,
  Refusal,
  requirePolicy,
  SCRATCH_PREFIX,
  type TableRef,
  tableDefinitionSchema,
  withColumnOptions,
} from "@bqbm/core";
import { CloudError, isLasting, type JobsApi, listRows, planSource, type SourcePlan, unlessStatus } from "@bqbm/gcp";
import type { BackupMethod } from "@bqbm/repository";
import { datasetsPerRun, perRun, type ServiceContext } from "@bqbm/runtime";
import { scratchDatasets } from "./partitions/scratch.ts";

export function exportPlanner(context: ServiceContext): BackupMethod["plan"] {
  const { cloud, config, now } = context;
  const scratchFor = scratchDatasets(context);
  const { tables, storage, jobs } = cloud;
  const datasetsOf = datasetsPerRun(tables);
  const bucketLocations = perRun<string | undefined>();

  return async (request, { asOfNow, retry }): Promise<BackupPlan> => {
    const { runId, table } = request;
    const policy = requirePolicy(request.policy);
    if (!policy.export) throw new InputError("The message asks for an export, but its policy has none.");
    const { location, ...options } = policy.export;
    const { bucket } = parseGcsUri(location);
    const findDataset = datasetsOf(runId);

    const [source, bucketLocation, rowPolicies = []] = await Promise.all([
      planSource({ tables, findDataset, now }, request, policy, asOfNow),
      bucketLocations(runId, bucket, async () => (await storage.findBucket(bucket))?.location),
      unlessStatus(404, tables.rowPolicies(table)),
    ]);
    const fault = bucketFault({ bucket, project: policy.storageProject }, bucketLocation, source.location);
    if (fault) throw fault;
    const hiddenRows = hiddenRowsRefusal(table, rowPolicies, config.stages.snapshoter_gcs.accountEmail);
    if (hiddenRows) throw hiddenRows;
    await checkNotMasked(context, table, source.contents);
    const isPartitionWise = policy.incremental && partitionColumn(source.contents.definition) !== undefined;
    const atInstant =
      source.contents.exact || isPartitionWise ? source.contents : await contentsAtInstant(jobs, table, source);
    const contents = { ...atInstant, rowPolicies };
    checkFormatFits(options.format, contents.definition);

    const instant = Date.parse(source.instant);
    const folder = exportFolder({ location, source: table, runId, instant, format: options.format, retry });
    const { times, ...rest } = source;
    const plan: BackupPlan = {
      ...rest,
      contents,
      basis: basisOf(policy, "export", times, contents),
      place: { method: "export", folder, options },
    };
    if (!isPartitionWise) return plan;
    const scratch = await scratchFor(request, source);
    return { ...plan, isLive: true, clone: { ...scratch, table: SCRATCH_PREFIX + digest(folder, 24) } };
  };
}

/** An export by a masked reader succeeds, with masked values. Listing a row is refused to such a reader. */
async function checkNotMasked(
  { cloud, config }: ServiceContext,
  table: TableRef,
  { definition }: Contents,
): Promise<void> {
  const guarded = allColumns(definition.schema.fields).find(({ column }) => column.policyTags ?? column.dataPolicies);
  if (!guarded) return;
  await listRows(cloud.bigquery, table, 1).catch((error: unknown) => {
    if (!(error instanceof CloudError) || error.reason !== "accessDenied") throw error;
    throw new Refusal(
      "maskedColumn",
      `${config.stages.snapshoter_gcs.accountEmail} may not read the true values of guarded columns such as "${guarded.path}". ` +
        "Grant it roles/datacatalog.categoryFineGrainedReader on their taxonomy.",
    );
  });
}

/** A table that has changed since the instant may have had other columns then. A dry run, which is free, tells. */
async function contentsAtInstant(jobs: JobsApi, table: TableRef, source: SourcePlan): Promise<Contents> {
  const { contents, project, location, instant } = source;
  const { definition } = contents;
  const column = partitionColumn(definition);
  // The condition satisfies a table that requires a partition filter.
  const condition = column ? ` WHERE ${quoteIdentifier(column)} IS NULL` : "";
  const query = `SELECT * FROM ${quoteTable(table)} FOR SYSTEM_TIME AS OF TIMESTAMP_MILLIS(${Date.parse(instant)})${condition}`;
  try {
    const job = await jobs.dryRun({ project, location }, { query: { query, useLegacySql: false } });
    const seen = tableDefinitionSchema.parse({ schema: job.statistics?.query?.schema }).schema.fields;
    if (seen.length > 0) {
      return {
        ...contents,
        definition: { ...definition, schema: { fields: withColumnOptions(seen, definition.schema.fields) } },
      };
    }
  } catch (error) {
    if (!isLasting(error)) throw error;
  }
  // A backup with a doubt on record is better than none.
  return { ...contents, isSchemaLater: true };
}
