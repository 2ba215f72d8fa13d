import { setMaxListeners } from "node:events";
import { MINUTE_MS, type RunEvent, type RunTally, type Trigger } from "@bqbm/core";
import { Cloud, PacedBigQueryRest, ResourceManager } from "@bqbm/gcp";
import type { RepositoryContext } from "@bqbm/repository";
import { createConfigurator } from "../decide/configurator.ts";
import type { Engine } from "../engine.ts";
import { createExporter } from "../export/exporter.ts";
import { createTagger } from "../record/tagger.ts";
import { createDispatcher } from "../scope/dispatcher.ts";
import { createSnapshoter } from "../snapshot/snapshoter.ts";
import { backupContext } from "../take/context.ts";
import { Forecast } from "./forecast.ts";
import { MemoryQueue } from "./memory-queue.ts";

export interface LocalRun {
  runId: string;
  triggers: [Trigger, ...Trigger[]];
  /** Gets this run's events, and so says how it stands at any moment. */
  tally: RunTally;
  /** Also gets those of earlier runs, whose staged requests this one finishes. */
  onEvent(event: RunEvent): void;
  /** Called if, for a while, all that is left is looks at tables that have probably not changed. */
  onQuiet?(): void;
  /** Starts no further job, and stops waiting for those that run. The next run records them. */
  stopping: AbortSignal;
  patienceMs?: number;
}

/** Does a whole run in this process: the services' own steps, with no Pub/Sub, log sink or Firestore between them. */
export async function runInThisProcess(context: RepositoryContext, run: LocalRun): Promise<void> {
  const { runId, triggers, tally, onEvent, stopping, patienceMs = 2 * MINUTE_MS } = run;
  const { connection } = context.cloud;
  setMaxListeners(0, stopping);
  const cloud = new Cloud(connection, PacedBigQueryRest);
  const forecast = new Forecast({ cloud, settings: context.settings });
  const queue: MemoryQueue = new MemoryQueue({
    steps: () => steps,
    emit: (event) => {
      if (event.subject.runId === runId) tally.add(event);
      onEvent(event);
    },
    onTableDone: ({ table }) => {
      tally.close(table);
      forecast.onTableDone(table);
    },
    pauseMs: connection.timing.pauseMs * 2.5,
    stopping,
  });
  const expectsChange = forecast.expectsChange.bind(forecast);
  const engine: Engine = { ...context, cloud, queue, patienceMs, stopping, awaitsExports: true, expectsChange };
  const resources = new ResourceManager(connection);
  const backups = backupContext(engine);
  const steps = {
    dispatcher: createDispatcher({ ...engine, resources }, Number.POSITIVE_INFINITY),
    configurator: createConfigurator(engine, { resources, isInOrder: true }),
    snapshoter_bq: createSnapshoter(backups),
    snapshoter_gcs: createExporter(backups),
    tagger: createTagger(engine),
  };
  try {
    await queue.deliver("dispatcher", steps.dispatcher, { kind: "start", runId, triggers });
    forecast.onListed(queue.waiting);
    await queue.atMost(() => forecast.quietCount);
    if (forecast.quietCount > 0 && !stopping.aborted) run.onQuiet?.();
    await queue.atMost(() => 0);
  } finally {
    forecast.close();
    await resources.close();
  }
}
