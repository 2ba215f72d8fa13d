import {
  type BackupPlan,
  DAY_MS,
  datasetFault,
  ENDLESS_MS,
  fingerprintOf,
  hasCountOrAgeRule,
  InputError,
  isIngestionPartitioned,
  isoTime,
  partitionExpiryFault,
  policyIn,
  requirePolicy,
  runTimeOf,
  snapshotName,
  withInitAdvice,
} from "@bqbm/core";
import type { BackupContext, BackupMethod } from "../take/method.ts";
import { planSource } from "../take/source.ts";

export function snapshotPlanner({ sources, findRowPolicies, now, settings }: BackupContext): BackupMethod["plan"] {
  return async (request, { asOfNow }): Promise<BackupPlan> => {
    const { runId, table } = request;
    const typed = requirePolicy(request.policy);
    const { times, ...source } = await planSource(sources, request, typed, asOfNow);
    const policy = policyIn(typed, source.location);
    if (!policy.snapshot) throw new InputError("The message asks for a snapshot, but its policy has none.");

    const target = { project: policy.storageProject, dataset: policy.snapshot.dataset };
    const dataset = await sources.findDataset(runId, target);
    const fault =
      withInitAdvice(datasetFault(target, dataset, source.location), settings, policy) ??
      (source.contents.definition.timePartitioning && partitionExpiryFault(target, dataset));
    if (fault) throw fault;

    const name = snapshotName(table, runId, Date.parse(source.instant), dataset?.isCaseInsensitive);
    // Under a retention rule only pruning ends a snapshot, so none is lost if pruning stops.
    const isRuled = hasCountOrAgeRule(policy.retention);
    const lifeMs = isRuled ? ENDLESS_MS : Math.round(policy.snapshot.expirationDays * DAY_MS);
    // A request that arrives very late must not make a snapshot that has expired already.
    const start = runTimeOf(runId) + lifeMs / 2 > now() ? runTimeOf(runId) : now();
    const expiresAt = isRuled && !Number(dataset?.defaultTableExpirationMs) ? undefined : isoTime(start + lifeMs);
    // Time travel may lose a table's partitioning, and with it the partition times, which no column holds.
    const isLive =
      isIngestionPartitioned(source.contents.definition) && (policy.offsetDays === 0 || source.contents.exact);
    // A snapshot holds its table's row access policies, so it stands for a later one only while those stay the same.
    const found = policy.onlyIfChanged && (await findRowPolicies(source, { table, ...source.contents }));
    const rowPolicies = found?.length ? found : undefined;
    return {
      ...source,
      isLive,
      fingerprint: fingerprintOf(policy, "snapshot", times, { ...source.contents, rowPolicies }),
      place: { method: "snapshot", table: { ...target, table: name }, expiresAt },
    };
  };
}
