// The load job of one generation of a file. Its id follows from the file, and its place from the file's claim.
import { CloudError, InputError, isProjectId, type JobRef } from "@bqbm/core";
import { ABSENT, attemptOf, type Cloud, type JobConfiguration, JobFailed, type JobResource, runJob } from "@bqbm/gcp";
import { z } from "zod";
import { readNote } from "./notes.ts";
import { type FileRef, loadIdOf, placesOf } from "./places.ts";

const LABELS = { app: "bqbm_load" };

/** A job's id is unique only within a project and a location, and a changed mapping could choose others. */
const claimSchema = z.object({ project: z.string().refine(isProjectId), location: z.string().regex(/^[\w-]{1,64}$/) });
export type Claim = z.infer<typeof claimSchema>;

interface JobContext {
  cloud: Cloud;
  signal?: AbortSignal;
}

export async function readClaim(cloud: Cloud, file: FileRef): Promise<Claim | undefined> {
  return (await readNote(cloud, placesOf(file).claim, claimSchema)).value;
}

/** @returns The claim that came first. */
export async function claimFile(cloud: Cloud, file: FileRef, claim: Claim): Promise<Claim> {
  const note = JSON.stringify({ ...claim, name: file.name, generation: file.generation });
  const written = await cloud.storage.writeJson(placesOf(file).claim, note, ABSENT);
  return (written ? undefined : await readClaim(cloud, file)) ?? claim;
}

const jobOf = (file: FileRef, claim: Claim, round: number): JobRef => ({
  ...claim,
  id: `bqbm_load_${loadIdOf(file)}_${round}`,
});

/**
 * Follows the job that an earlier call started. A round of attempts that failed for a cause outside the file is
 * followed by another.
 * @returns The job that succeeded, or the round that has yet to start.
 */
export async function adoptJob(
  context: JobContext,
  file: FileRef,
  claim: Claim,
  isCurable: (error: JobFailed) => boolean,
): Promise<{ job: JobResource } | { round: number }> {
  for (let round = 0; ; round++) {
    const first = await context.cloud.jobs.find(attemptOf(jobOf(file, claim, round), 0));
    if (!first) return { round };
    try {
      const { load, labels, jobTimeoutMs } = first.configuration ?? {};
      return { job: await startJob(context, file, claim, round, { load, labels, jobTimeoutMs }) };
    } catch (error) {
      if (!(error instanceof JobFailed && isCurable(error))) throw error;
    }
  }
}

/** @throws JobFailed, or InputError when BigQuery refuses the job outright. */
export function startJob(
  { cloud, signal }: JobContext,
  file: FileRef,
  claim: Claim,
  round: number,
  configuration: JobConfiguration,
): Promise<JobResource> {
  const labelled = { ...configuration, labels: { ...configuration.labels, ...LABELS } };
  const options = { signal, pauseMs: cloud.connection.timing.pauseMs };
  return runJob(cloud.jobs, jobOf(file, claim, round), labelled, options).catch((error: unknown) => {
    const isRefused = error instanceof CloudError && error.kind === "permanent" && [400, 501].includes(error.status);
    throw isRefused ? new InputError(error.message, { cause: error }) : error;
  });
}
