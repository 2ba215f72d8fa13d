// A restore's plan, as it is shown and as the journal stores it.
import { datasetRefSchema, rowPolicySchema, tableRefSchema } from "@bqbm/core";
import { z } from "zod";
import type { PlannedDefinition } from "./definitions/planned.ts";
import { destinationSchema } from "./facts.ts";
import type { RestoreRequest } from "./request.ts";
import { restorePointSchema } from "./restore-point.ts";

export const rowCountsSchema = z.object({ added: z.number(), changed: z.number(), removed: z.number() });
export type RowCounts = z.infer<typeof rowCountsSchema>;

/** A restore of only some rows, with the counts that were found when it was planned. */
const rowChangeSchema = rowCountsSchema.extend({
  where: z.string(),
  /** Empty when a row is known by all of its values. */
  key: z.array(z.string()),
  /** The rows of the point that meet `where`. */
  matched: z.number().optional(),
  /** About what carrying it out is billed for, and the most that it may be. */
  bytes: z.number(),
  maxBytes: z.number().optional(),
  /** Set by an undo, whose point is the patch of a row restore: true takes that back, and false applies it again. */
  isReversed: z.boolean().optional(),
});
export type RowChange = z.infer<typeof rowChangeSchema>;

export const plannedTableSchema = z.object({
  source: tableRefSchema,
  target: tableRefSchema,
  /** `drop` undoes a `create`. `merge` changes only some rows. */
  action: z.enum(["create", "overwrite", "append", "merge", "drop", "skip", "refuse"]),
  /** A short code for why it is skipped or refused. */
  reason: z.string().optional(),
  /** Why this point was chosen, or why the table is skipped or refused. */
  why: z.string(),
  point: restorePointSchema.optional(),
  /** How long before `asOf`, or now, the point is. */
  ageMs: z.number().optional(),
  partitions: z.array(z.string()).optional(),
  rowChange: rowChangeSchema.optional(),
  /** The rows that the target has now. */
  targetRows: z.string().optional(),
  /** The dropped table that had the target's name, which is saved from time travel first. */
  droppedTarget: z.object({ instant: z.number(), rowPolicies: z.array(rowPolicySchema).optional() }).optional(),
  destination: destinationSchema.optional(),
  warnings: z.array(z.string()),
});
export type PlannedTable = z.infer<typeof plannedTableSchema>;

export const planHeadSchema = z.object({
  asOf: z.string().optional(),
  newDatasets: z.array(datasetRefSchema.extend({ location: z.string() })),
  jobProject: z.string().optional(),
  dropRowPolicies: z.boolean().optional(),
  /** Why it is run, in the user's words. */
  reason: z.string().optional(),
  /** The restore that this one takes back. */
  undoes: z.string().optional(),
  warnings: z.array(z.string()),
});
export type RestorePlan = z.infer<typeof planHeadSchema> & {
  tables: PlannedTable[];
  /** Datasets, views, routines and access. */
  definitions: PlannedDefinition[];
  /** Set while the plan has a dataset to undelete, after which it is made again. It is not stored. */
  request?: RestoreRequest;
};

export const isWrite = ({ action }: { action: string }): boolean => action !== "skip" && action !== "refuse";

export const linesOf = ({ tables, definitions }: RestorePlan): (PlannedTable | PlannedDefinition)[] => [
  ...tables,
  ...definitions,
];
