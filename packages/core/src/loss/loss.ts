import { z } from "zod";
import { acceptanceSchema, type BackupSummary, lossKindSchema, methodSchema, placeExpiry } from "../backup/record.ts";
import { isoTimeSchema } from "../time.ts";

export const DEFAULT_LOSS_KEEP_DAYS = 90;

const rowsSchema = z.string().regex(/^\d+$/);

/** Something that happened to a table, or to its backups, and that may be an accident. */
export const lossSchema = z.object({
  table: z.string(),
  kind: lossKindSchema,
  /** `routine` was never a loss. `lapsed` was open until its deadline. */
  status: z.enum(["open", "routine", "recovered", "accepted", "lapsed"]),
  /** The last moment at which the table is known to have been whole, and the first at which it is known not to. */
  goodAt: isoTimeSchema,
  badAt: isoTimeSchema,
  noticedAt: isoTimeSchema,
  /** The last good backups are kept until then, unless the loss is closed. */
  until: isoTimeSchema,
  rows: rowsSchema.optional(),
  rowsAfter: rowsSchema.optional(),
  /** One for each method that has any left. `expiresAt` is what a snapshot had before it was kept for a loss. */
  lastGood: z.array(
    z.object({ id: z.string(), instant: isoTimeSchema, method: methodSchema, expiresAt: isoTimeSchema.optional() }),
  ),
  /** Why it is routine, how the backup vanished, or why the table cannot be reached. */
  why: z.string().optional(),
  /** The most rows that the table was seen to have again. */
  back: z.object({ at: isoTimeSchema, rows: rowsSchema }).optional(),
  /** Set for a dropped table that was only a few days old. */
  wasShortLived: z.boolean().optional(),
  /** The original tool took an export of the table that is not in the catalog. */
  needsImport: z.boolean().optional(),
  accepted: acceptanceSchema.optional(),
});
export type Loss = z.infer<typeof lossSchema>;
export type LossKind = Loss["kind"];

export const isAbsence = ({ kind }: Loss): boolean => kind === "dropped" || kind === "leftScope";
export const isShrinkage = ({ kind }: Loss): boolean => kind === "emptied" || kind === "halved";

export const isOpenLoss = ({ status, until }: Loss, now: number): boolean =>
  status === "open" && Date.parse(until) > now;

/** A table that empties as a habit has its rows kept too, quietly, until it fills again or is late to. */
export const keepsLastGood = (loss: Loss, now: number): boolean =>
  (loss.status === "open" || loss.status === "routine") && Date.parse(loss.until) > now;

/** True of a loss that `findLosses` has found at this very time. Under `loss_keep_days = 0` it has lapsed at once. */
export const isNewLoss = ({ status, noticedAt, until }: Loss, now: number): boolean =>
  Date.parse(noticedAt) === now && (status === "open" || (status === "lapsed" && until === noticedAt));

export const noteOfLastGood = ({ id, instant, place }: BackupSummary): Loss["lastGood"][number] => ({
  id,
  instant,
  method: place.method,
  expiresAt: placeExpiry(place),
});
