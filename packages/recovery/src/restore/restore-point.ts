import { backupRecordSchema, isIngestionPartitioned, placeName, placeSchema, timeText } from "@bqbm/core";
import { z } from "zod";

export type SourceKind = "snapshot" | "export" | "time-travel";

/** A table as it was at one moment: a backup, or BigQuery's own history in the same shape. */
export const restorePointSchema = backupRecordSchema.extend({
  place: z.union([placeSchema, z.object({ method: z.literal("time-travel"), isUnconfirmed: z.boolean().optional() })]),
  /** Set for a snapshot that has lost its table's partitioning. */
  isFlat: z.boolean().optional(),
  /** For time travel: when the table had last changed by then. */
  modifiedAt: z.number().optional(),
  /** For a snapshot with exactly the columns of `definition`: how it is partitioned. */
  storedAs: z.string().optional(),
});
export type RestorePoint = z.infer<typeof restorePointSchema>;

/** What the catalog's listing says of a point. */
export type Candidate = Omit<RestorePoint, "definition" | "rowPolicies" | "partitions">;

/** The last moment, up to `asOf`, at which the table is known to have been as in this point. */
export const timeOf = ({ instant, unchangedUntil }: Candidate, asOf = Infinity): number =>
  Math.min(Date.parse(unchangedUntil?.instant ?? instant), asOf);

/**
 * Whether a point is of the table that was created at that time, or undefined if either does not tell. A table that is
 * renamed into another's place keeps its own times, so its age alone does not show that it is new there.
 */
export const isOfTable = ({ sourceLife }: Candidate, createdAt: number | undefined): boolean | undefined =>
  sourceLife && createdAt !== undefined ? Date.parse(sourceLife.createdAt) === createdAt : undefined;

/** True when the point does not say in which ingestion-time partition each row was. */
export const lacksPartitionTimes = ({ place, definition, partitions, isFlat }: RestorePoint): boolean =>
  isIngestionPartitioned(definition) && (place.method === "snapshot" ? isFlat === true : !partitions);

export const placeOf = ({ place }: Candidate): string | undefined =>
  place.method === "time-travel" ? undefined : placeName(place);

export const describePoint = ({ id, instant, place }: Candidate): string =>
  place.method === "time-travel"
    ? `time travel to ${timeText(instant)}`
    : `${place.method} ${id} of ${timeText(instant)}`;
