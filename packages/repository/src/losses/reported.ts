// One process has no alerts: its report is all that tells of a loss. This notes how far reports have been delivered.
import { formatGcsUri, type GcsPath, isoTime, isoTimeSchema } from "@bqbm/core";
import { ABSENT } from "@bqbm/gcp";
import { z } from "zod";
import { type DocumentType, formatDocument, parseDocument } from "../documents.ts";
import type { RepositoryContext } from "../repository.ts";

const documentSchema = z.object({ formatVersion: z.literal(1), until: isoTimeSchema });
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

export async function reportedLosses({ cloud, repository }: RepositoryContext): Promise<ReportedLosses> {
  const location: GcsPath = { bucket: repository.catalog.bucket, path: "reports/losses.json" };
  const { bytes = "", generation = ABSENT } = (await cloud.storage.read(location)) ?? {};
  const stored = parseDocument(REPORTED, bytes, formatGcsUri(location));
  return {
    until: stored ? Date.parse(stored.until) : 0,
    async moveTo(time): Promise<void> {
      const json = formatDocument(REPORTED, { formatVersion: 1, until: isoTime(time) }, stored && bytes);
      await cloud.storage.writeJson(location, json, generation);
    },
  };
}
