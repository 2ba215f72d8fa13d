// When a copy in the vault is locked for longer, when it counts as erased, and when the vault is overdue.
import { z } from "zod";
import { isInScope, type ResourceRef } from "../names.ts";
import { DAY_MS, isoTimeSchema } from "../time.ts";

/** Upkeep syncs once a day, so this allows for one sync that fails. */
export const VAULT_OVERDUE_MS = 2 * DAY_MS;

/** An order to restore no copy of a scope that is older than `before`. Its copies stay until their locks lapse. */
export const erasureMarkSchema = z.object({
  formatVersion: z.literal(1),
  scope: z.object({ project: z.string(), dataset: z.string().optional(), table: z.string().optional() }),
  before: isoTimeSchema,
  reason: z.string(),
  by: z.string().optional(),
});
/** `markedAt` is Cloud Storage's date, which no writer can choose. */
export type ErasureMark = z.infer<typeof erasureMarkSchema> & { markedAt: string };

/** The first mark that covers a copy. No mark reaches past its own date, so none can hide the copies still to come. */
export const erasureOf = (
  marks: ErasureMark[],
  { source, instant }: { source: ResourceRef; instant: string },
): ErasureMark | undefined =>
  marks.find(
    ({ scope, before, markedAt }) =>
      isInScope(scope, source) && Date.parse(instant) < Math.min(Date.parse(before), Date.parse(markedAt)),
  );
