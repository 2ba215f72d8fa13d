import {
  type BackupPlan,
  basisOf,
  DAY_MS,
  datasetFault,
  ENDLESS_MS,
  InputError,
  isIngestionPartitioned,
  isoTime,
  partitionExpiryFault,
  requirePolicy,
  runTimeOf,
  snapshotName,
  thins,
} from "@bqbm/core";
import { planSource } from "@bqbm/gcp";
import type { BackupMethod } from "@bqbm/repository";
import { datasetsPerRun, type ServiceContext } from "@bqbm/runtime";

export function snapshotPlanner({ cloud: { tables }, now }: ServiceContext): BackupMethod["plan"] {
  const datasetsOf = datasetsPerRun(tables);

  return async (request, { asOfNow }): Promise<BackupPlan> => {
    const { runId, table } = request;
    const policy = requirePolicy(request.policy);
    if (!policy.snapshot) throw new InputError("The message asks for a snapshot, but its policy has none.");
    const findDataset = datasetsOf(runId);

    const target = { project: policy.storageProject, dataset: policy.snapshot.dataset };
    const [{ times, ...source }, dataset] = await Promise.all([
      planSource({ tables, findDataset, now }, request, policy, asOfNow),
      findDataset(target),
    ]);
    const fault =
      datasetFault(target, dataset, source.location) ??
      (source.contents.definition.timePartitioning && partitionExpiryFault(target, dataset));
    if (fault) throw fault;

    const name = snapshotName(table, runId, Date.parse(source.instant), dataset?.isCaseInsensitive);
    // Under a retention rule only pruning ends a snapshot, so none is lost if pruning stops.
    const isRuled = thins(policy.retention);
    const lifeMs = isRuled ? ENDLESS_MS : Math.round(policy.snapshot.expirationDays * DAY_MS);
    // A request that arrives very late must not make a snapshot that has expired already.
    const start = runTimeOf(runId) + lifeMs / 2 > now() ? runTimeOf(runId) : now();
    const expiresAt = isRuled && !Number(dataset?.defaultTableExpirationMs) ? undefined : isoTime(start + lifeMs);
    // Time travel may lose a table's partitioning, and with it the partition times, which no column holds.
    const isLive =
      isIngestionPartitioned(source.contents.definition) && (policy.offsetDays === 0 || source.contents.exact);
    return {
      ...source,
      isLive,
      basis: basisOf(policy, "snapshot", times, source.contents),
      place: { method: "snapshot", table: { ...target, table: name }, expiresAt },
    };
  };
}
