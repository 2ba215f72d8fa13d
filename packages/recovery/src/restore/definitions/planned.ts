// The lines of a restore's plan that are not tables, as they are shown and as the journal stores them.
import { accessEntrySchema, formatName } from "@bqbm/core";
import { z } from "zod";

const refSchema = z.object({ project: z.string(), dataset: z.string(), table: z.string().optional() });
const resourceSchema = z.record(z.string(), z.unknown());

/** A dataset's settings, or a view or routine, in the shape of BigQuery's REST API. */
export type Resource = z.infer<typeof resourceSchema>;

export const plannedDefinitionSchema = z.object({
  /** `view` takes in materialized views and external tables. A `table` or `model` is only named as missing. */
  kind: z.enum([
    "dataset",
    "view",
    "routine",
    "tableGrants",
    "routineGrants",
    "authorizations",
    "access",
    "table",
    "model",
  ]),
  source: refSchema,
  target: refSchema,
  /** `rebuild` makes a materialized view anew if its base table has been. `drop` and `revoke` undo. */
  action: z.enum(["create", "undelete", "overwrite", "rebuild", "drop", "grant", "revoke", "skip", "refuse"]),
  /** A short code for why it is skipped or refused, and the same in words. */
  reason: z.string().optional(),
  why: z.string().optional(),
  /** When the definition was backed up. Of access, when a run last read it, unless the source still has it. */
  instant: z.string().optional(),
  location: z.string().optional(),
  definition: resourceSchema.optional(),
  /** What the line replaces or drops, which is its undo. */
  before: resourceSchema.optional(),
  /** Who gains access, or with `revoke` loses it. A grant on a table or routine has a `role` and an `iamMember`. */
  entries: z.array(accessEntrySchema).optional(),
  /** Access that is there now, and that BigQuery takes away when a view or routine is replaced. */
  kept: z.array(accessEntrySchema).optional(),
  /** The dataset is new, so the owners that creating it gave it make way for `entries`. */
  replacesOwners: z.boolean().optional(),
  /** The keys of the earlier lines without which this one cannot succeed. */
  needs: z.array(z.string()).optional(),
  warnings: z.array(z.string()).optional(),
});
export type PlannedDefinition = z.infer<typeof plannedDefinitionSchema>;

export const keyOf = ({ kind, target }: Pick<PlannedDefinition, "kind" | "target">): string =>
  `${kind} ${formatName(target)}`;

export const isAccess = ({ kind }: Pick<PlannedDefinition, "kind">): boolean =>
  ["tableGrants", "routineGrants", "authorizations", "access"].includes(kind);

/** In the words of BigQuery's console. */
export function labelOf({ kind, definition, before }: PlannedDefinition): string {
  const resource = definition ?? before;
  if (kind === "routine") return resource?.routineType === "PROCEDURE" ? "procedure" : "function";
  if (resource?.materializedView) return "materialized view";
  if (resource?.externalDataConfiguration) return "external table";
  return kind.endsWith("Grants") ? "grants" : kind;
}
