import type { JobRef } from "@bqbm/core";
import { type JobResource, stillRunning, untilDone } from "@bqbm/gcp";
import { type Engine, withPatience } from "../engine.ts";

/** @throws A transient error if the step's time is up first. */
export function awaitJob(engine: Engine, ref: JobRef, job: JobResource, expectedMs?: number): Promise<JobResource> {
  return withPatience(engine, (signal) =>
    untilDone(engine.cloud.jobs, ref, job, signal, expectedMs).catch((error: unknown) => {
      throw signal.aborted ? stillRunning(ref) : error;
    }),
  );
}
