import {
  type BackupPlan,
  bucketFault,
  type Contents,
  checkFormatFits,
  digest,
  exportFolder,
  exportsByPartition,
  fingerprintOf,
  InputError,
  isPermanent,
  parseGcsUri,
  partitionColumn,
  policyIn,
  quoteIdentifier,
  quoteTable,
  requirePolicy,
  SCRATCH_PREFIX,
  scratchMark,
  type TableRef,
  tableDefinitionSchema,
  withColumnOptions,
  withInitAdvice,
} from "@bqbm/core";
import type { JobsApi } from "@bqbm/gcp";
import { checkSeesAll, rowPoliciesOf } from "@bqbm/gcp";
import { perRun } from "../per-run.ts";
import type { BackupContext, BackupMethod } from "../take/method.ts";
import { planSource, type SourcePlan } from "../take/source.ts";
import { bucketOwnerGuard } from "./bucket-owner.ts";
import { withExactRows } from "./one-column.ts";
import { scratchDatasets } from "./partitions/scratch.ts";

export function exportPlanner(context: BackupContext): BackupMethod["plan"] {
  const { cloud, sources, settings } = context;
  const scratchFor = scratchDatasets(context);
  const { storage, jobs } = cloud;
  const checkBucketOwner = bucketOwnerGuard(context);
  const bucketLocations = perRun<string | undefined>();

  return async (request, { asOfNow, retry }): Promise<BackupPlan> => {
    const { runId, table } = request;
    const typed = requirePolicy(request.policy);
    const source = await planSource(sources, request, typed, asOfNow);
    const policy = policyIn(typed, source.location);
    if (!policy.export) throw new InputError("The message asks for an export, but its policy has none.");
    const { location, ...options } = policy.export;
    const { bucket } = parseGcsUri(location);

    const lookUp = async (): Promise<string | undefined> => (await storage.findBucket(bucket))?.location;
    const bucketLocation = await bucketLocations(runId, bucket, lookUp).catch(async (error: unknown) => {
      // A stranger's bucket refuses the look, and then no grant is the fix.
      if (isPermanent(error)) await checkBucketOwner(runId, typed, bucket);
      throw error;
    });
    const fault = bucketFault({ bucket, project: policy.storageProject }, bucketLocation, source.location);
    if (fault) throw withInitAdvice(fault, settings, policy);
    await checkBucketOwner(runId, typed, bucket);
    const isPartitionWise = exportsByPartition(policy, source.contents.definition);
    // The quick answer will do only where `followExport` checks it against the job.
    const rowPolicies = await (retry > 0 || isPartitionWise
      ? rowPoliciesOf(context, table)
      : context.findRowPolicies(source, { table, ...source.contents }));
    await checkSeesAll(context, table, source, rowPolicies);
    const atInstant =
      source.contents.exact || isPartitionWise ? source.contents : await contentsAtInstant(jobs, table, source);
    const contents = { ...atInstant, rowPolicies };
    checkFormatFits(
      options.format,
      contents.definition,
      settings.keptBy === "bqbm" && policy.snapshot ? table : undefined,
    );

    const instant = Date.parse(source.instant);
    const folder = exportFolder({ location, source: table, runId, instant, format: options.format, retry });
    const { times, ...rest } = source;
    const plan: BackupPlan = {
      ...rest,
      contents: await withExactRows(context, request, { ...source, contents, options, isPartitionWise }),
      fingerprint: fingerprintOf(policy, "export", times, contents),
      place: { method: "export", folder, options },
    };
    if (!isPartitionWise) return plan;
    const scratch = await scratchFor(request, source);
    return {
      ...plan,
      isLive: true,
      clone: { ...scratch, table: SCRATCH_PREFIX + digest(folder, 24) + scratchMark(request.table) },
    };
  };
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
    if (!isPermanent(error)) throw error;
  }
  // A backup with a doubt on record is better than none.
  return { ...contents, isSchemaLater: true };
}
