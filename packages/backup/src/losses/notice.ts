import {
  type DatasetRef,
  type ExpiryRequest,
  isNewLoss,
  type Loss,
  newsOf,
  reportLosses,
  type Trace,
} from "@bqbm/core";
import { type DatasetLosses, type Examination, examineDataset, markLost } from "@bqbm/repository";
import pMap from "p-map";
import type { Engine } from "../engine.ts";

/**
 * Examines a dataset, and acts on what it finds. The list is stored last, so whatever is cut short is done again, and a
 * loss is told at least once.
 */
export async function noticeLosses(
  engine: Engine,
  examination: Examination,
  trace: Trace,
  head: Partial<DatasetLosses> = {},
): Promise<void> {
  const {
    repository: { catalog },
    queue,
  } = engine;
  const { dataset, known, living } = examination;
  const now = engine.now();
  const { losses, expiries, vanished, adopted } = await examineDataset({ ...engine, now: () => now }, examination);

  await pMap(adopted, (record) => catalog.add(record), { concurrency: 16 });
  const requests = expiries.flatMap(({ backup: { source, instant, id, place }, from, to }): ExpiryRequest[] =>
    place.method === "snapshot"
      ? [{ kind: "expiry", runId: trace.runId, backup: { source, instant, id }, snapshot: place.table, from, to }]
      : [],
  );
  await queue.send("snapshoter_bq", requests);
  tell(
    engine,
    dataset,
    losses.filter((loss) => isNewLoss(loss, now)),
    living === "gone",
    trace,
  );
  await pMap(vanished, (backup) => markLost(engine.repository, backup), { concurrency: 16 });
  if (known.length + losses.length > 0 || Object.keys(head).length > 0)
    await catalog.losses.record(dataset, known, losses, head);
}

export function tell({ settings }: Engine, dataset: DatasetRef, losses: Loss[], isGone: boolean, trace: Trace): void {
  for (const report of reportLosses(dataset, losses, isGone)) trace.loss(newsOf(report, settings.project));
}
