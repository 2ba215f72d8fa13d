import { formatName, isOpenLoss, type Loss, lossNews, messageOf } from "@bqbm/core";
import { type RepositoryContext, reportedLosses } from "@bqbm/repository";
import type { RunResult } from "./run-result.ts";

export interface PendingReport {
  result: RunResult;
  /** To be called once the report has reached those it is for. Until then, later runs report its losses too. */
  onDelivered?(): Promise<void>;
}

/** Adds to the result of a run in one process the open losses of runs that were killed, or whose webhook was down. */
export async function withUnreportedLosses(context: RepositoryContext, result: RunResult): Promise<PendingReport> {
  const { repository, settings } = context;
  const now = context.now();
  const losses = [...result.losses];
  const own = new Set(losses.map(({ scope, kind }) => `${kind} ${scope}`));
  try {
    const reported = await reportedLosses(context);
    for await (const { project, dataset, isGone = false, ...stored } of repository.catalog.losses.all()) {
      if (!project || !dataset || own.has(`droppedDataset ${formatName({ project, dataset })}`)) continue;
      const isUnreported = (loss: Loss): boolean =>
        isOpenLoss(loss, now) &&
        Date.parse(loss.noticedAt) > reported.until &&
        ![undefined, loss.table].some((table) => own.has(`${loss.kind} ${formatName({ project, dataset, table })}`));
      losses.push(...lossNews({ project, dataset }, stored.losses.filter(isUnreported), isGone, settings.project));
    }
    if (losses.length === 0) return { result };
    return { result: { ...result, losses, ok: false }, onDelivered: () => reported.moveTo(now) };
  } catch (error) {
    const warning = `Whether earlier runs left a loss unreported was not checked. ${messageOf(error)}`;
    return { result: { ...result, warnings: [...result.warnings, warning] } };
  }
}
