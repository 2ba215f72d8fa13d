// The load job of one generation of a file. Its id follows from the file, and its place from the file's claim.
import { isDeepStrictEqual } from "node:util";
import { CloudError, type GcsPath, InputError, isProjectId, type JobRef } from "@bqbm/core";
import { ABSENT, attemptOf, type Cloud, type JobConfiguration, JobFailed, type JobResource, runJob } from "@bqbm/gcp";
import { z } from "zod";
import type { ReadContext } from "./contents.ts";
import { fileSchema, readNote } from "./notes.ts";
import { type FileRef, loadIdOf, placesOf } from "./places.ts";

export const LABELS = { app: "bqbm_load" };
/** Nothing is wrong with the file, so it stays for another try. */
export const isCurable = ({ failure }: JobFailed): boolean =>
  failure.isTransient || ["quotaExceeded", "accessDenied", "billingNotEnabled"].includes(failure.reason);

/** By BigQuery's reason for refusing a load. */
const FIXES: Record<string, string> = {
  duplicate: "Empty the table, or set configuration.load.writeDisposition to WRITE_APPEND or WRITE_TRUNCATE.",
  notFound: "If the table is missing, create it or set configuration.load.createDisposition to CREATE_IF_NEEDED.",
  stopped: "Drop the file again. If the job ran out of time, raise configuration.jobTimeoutMs first.",
};

export function withFix({ message, reason }: JobFailed | CloudError): string {
  const fix = /no such field|cannot add field|unknown (field|column)/i.test(message)
    ? "To add columns to the table, set configuration.load.schemaUpdateOptions to ALLOW_FIELD_ADDITION."
    : "Correct the file, the table's column or the option that this names.";
  return `${message} ${FIXES[reason] ?? fix}`;
}

const claimSchema = fileSchema.extend({
  // A job's id is unique only within a project and a location, and a changed mapping could choose others.
  project: z.string().refine(isProjectId),
  location: z.string().regex(/^[\w-]{1,64}$/),
  /** The files that load in the same job. */
  others: z.array(fileSchema).default([]),
});
export type LoadClaim = z.infer<typeof claimSchema>;

export async function readClaim(cloud: Cloud, place: GcsPath): Promise<LoadClaim | undefined> {
  return (await readNote(cloud, place, claimSchema)).value;
}

/** The first claim settles the job's place. A later one may only change the set. */
export async function claimFile(cloud: Cloud, file: FileRef, claim: LoadClaim, isFirst: boolean): Promise<LoadClaim> {
  const place = placesOf(file).claim;
  const note = isFirst ? { generation: ABSENT } : await readNote(cloud, place, claimSchema);
  const next = claimSchema.parse({ ...(note.value ?? claim), others: claim.others });
  if (isDeepStrictEqual(next, note.value)) return next;
  const written = await cloud.storage.writeJson(place, JSON.stringify(next), note.generation);
  return (written ? undefined : await readClaim(cloud, place)) ?? next;
}

export const jobOf = (file: FileRef, { project, location }: LoadClaim, round: number): JobRef => ({
  project,
  location,
  id: `bqbm_load_${loadIdOf(file)}_${round}`,
});

/**
 * Follows the job that an earlier call started. A round of attempts that failed for a cause outside the file is
 * followed by another.
 * @returns The job that succeeded, or the round that has yet to start.
 */
export async function adoptJob(context: ReadContext, file: FileRef, claim: LoadClaim): Promise<JobResource | number> {
  for (let round = 0; ; round++) {
    const job = jobOf(file, claim, round);
    const first = await context.cloud.jobs.find(attemptOf(job, 0));
    if (!first) return round;
    try {
      const { load, labels, jobTimeoutMs } = first.configuration ?? {};
      return await startJob(context, job, { load, labels, jobTimeoutMs });
    } catch (error) {
      if (!(error instanceof JobFailed && isCurable(error))) throw error;
    }
  }
}

/** @throws JobFailed, or InputError when BigQuery refuses the job outright. */
export function startJob(context: ReadContext, job: JobRef, configuration: JobConfiguration): Promise<JobResource> {
  const labelled = { ...configuration, labels: { ...configuration.labels, ...LABELS } };
  const options = { signal: context.signal, pauseMs: context.cloud.connection.timing.pauseMs };
  return runJob(context.cloud.jobs, job, labelled, options).catch((error: unknown) => {
    const isRefused = error instanceof CloudError && error.kind === "permanent" && [400, 501].includes(error.status);
    throw isRefused ? new InputError(withFix(error), { cause: error }) : error;
  });
}
