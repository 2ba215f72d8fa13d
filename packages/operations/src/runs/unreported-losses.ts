import {
  DAY_MS,
  formatName,
  isOpenLoss,
  type Loss,
  messageOf,
  newsOf,
  reportDefinitionLosses,
  reportLosses,
  togetherByScope,
} from "@bqbm/core";
import { type RepositoryContext, reportedLosses } from "@bqbm/repository";
import type { RunResult } from "./run-result.ts";

/** A run that fails for another reason too is likely to be tried again, so its losses stay new for this long. */
const RETRIED_WITHIN_MS = DAY_MS;

export interface PendingReport {
  result: RunResult;
  /** To be called once the report has reached those it is for. Until then, later runs report its losses too. */
  onDelivered?(): Promise<void>;
}

/** Under `loss_keep_days = 0` a loss lapses as it is noticed. A vanished backup is replaced by the run that misses it. */
const isWorthTelling = (loss: Loss, now: number): boolean =>
  isOpenLoss(loss, now) ||
  (loss.status === "lapsed" && loss.until === loss.noticedAt) ||
  (loss.status === "recovered" && loss.kind === "vanished");

const hasOtherTrouble = ({ isComplete, failures, brokenPolicies, notListed, upkeep }: RunResult): boolean =>
  !isComplete || failures.length + brokenPolicies.length + notListed.length > 0 || upkeep?.ok === false;

/** Adds to the result of a run in this process the losses of runs that were killed or failed, or whose webhook was down. */
export async function withUnreportedLosses(context: RepositoryContext, result: RunResult): Promise<PendingReport> {
  const { repository, settings } = context;
  const now = context.now();
  const losses = [...result.losses];
  const own = new Set(losses.map(({ scope, kind }) => `${kind} ${scope}`));
  try {
    const reported = await reportedLosses(context, process.env.CLOUD_RUN_EXECUTION);
    for await (const { project, dataset, isGone = false, definitions, ...stored } of repository.catalog.losses.all()) {
      if (!project || !dataset || own.has(`droppedDataset ${formatName({ project, dataset })}`)) continue;
      const ref = { project, dataset };
      const isUnreported = (kind: string, name: string, noticedAt: string): boolean =>
        Date.parse(noticedAt) > reported.until &&
        ![undefined, name].some((table) => own.has(`${kind} ${formatName({ ...ref, table })}`));
      const ofTables = stored.losses.filter(
        (loss) => isWorthTelling(loss, now) && isUnreported(loss.kind, loss.table, loss.noticedAt),
      );
      const ofViews = (definitions?.losses ?? []).filter(
        ({ status, name, noticedAt }) => status === "open" && isUnreported("dropped", name, noticedAt),
      );
      const reports = togetherByScope([
        ...reportLosses(ref, ofTables, isGone),
        ...reportDefinitionLosses(ref, ofViews, definitions?.goneAt !== undefined),
      ]);
      losses.push(...reports.map((report) => newsOf(report, settings.project)));
    }
    if (losses.length === 0) return { result };
    const until = hasOtherTrouble(result) ? Math.max(reported.until, now - RETRIED_WITHIN_MS) : now;
    return { result: { ...result, losses, ok: false }, onDelivered: () => reported.moveTo(until) };
  } catch (error) {
    const warning = `Whether earlier runs left a loss unreported was not checked. ${messageOf(error)}`;
    return { result: { ...result, warnings: [...result.warnings, warning] } };
  }
}
