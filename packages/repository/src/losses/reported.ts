// One process has no alerts: its report is all that tells of a loss. This notes how far reports have been delivered.
import { formatGcsUri, type GcsPath, isoTime, isoTimeSchema } from "@bqbm/core";
import { ABSENT } from "@bqbm/gcp";
import { z } from "zod";
import { type DocumentType, formatDocument, parseDocument } from "../documents.ts";
import type { RepositoryContext } from "../repository.ts";

const documentSchema = z.object({
  formatVersion: z.literal(1),
  until: isoTimeSchema,
  /** The execution of a Cloud Run job that moved it last, and where that found it. */
  execution: z.object({ name: z.string(), from: isoTimeSchema }).optional(),
});
const REPORTED: DocumentType<z.infer<typeof documentSchema>> = {
  name: "note of reported losses",
  version: 1,
  schema: documentSchema,
};

export interface ReportedLosses {
  /** Every loss that was noticed by this time has been in a report. */
  until: number;
  /** It does nothing if another run has moved it meanwhile, and a loss may then be reported twice. */
  moveTo(time: number): Promise<void>;
}

/** @param execution Names all tries of one job. Each reports what the first did, so that no retry turns the job green. */
export async function reportedLosses(
  { cloud, repository }: RepositoryContext,
  execution?: string,
): Promise<ReportedLosses> {
  const location: GcsPath = { bucket: repository.catalog.bucket, path: "reports/losses.json" };
  const { bytes = "", generation = ABSENT } = (await cloud.storage.read(location)) ?? {};
  const stored = parseDocument(REPORTED, bytes, formatGcsUri(location));
  const from =
    (execution && stored?.execution?.name === execution ? stored.execution.from : stored?.until) ?? isoTime(0);
  return {
    until: Date.parse(from),
    async moveTo(time): Promise<void> {
      const note = { until: isoTime(time), execution: execution ? { name: execution, from } : undefined };
      const json = formatDocument(REPORTED, { formatVersion: 1, ...note }, stored && bytes);
      await cloud.storage.writeJson(location, json, generation);
    },
  };
}
