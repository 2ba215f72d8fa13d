import { z } from "zod";
import { rowPolicySchema } from "../definition.ts";
import { runIdSchema } from "../ids.ts";
import { tableRefSchema } from "../names.ts";
import type { Method } from "../policy/policy.ts";
import { isoTimeSchema } from "../time.ts";
import {
  backupKeySchema,
  backupRecordSchema,
  contentsSchema,
  fingerprintSchema,
  jobRefSchema,
  methodSchema,
  partitionExportSchema,
  placeSchema,
  unchangedUntilSchema,
} from "./record.ts";
import { appliedPolicySchema, tableStateSchema, turnSchema } from "./state.ts";

const tableInRunSchema = z.object({
  runId: runIdSchema,
  trackingId: z.string().max(100),
  table: tableRefSchema,
  isForceRun: z.boolean(),
  isDryRun: z.boolean(),
});

/** Dispatcher to configurator. */
export const tableRequestSchema = tableInRunSchema.extend({
  /** True when the table came from a listing, so that its neighbours will be asked about too. */
  isListed: z.boolean().default(false),
});
export type TableRequest = z.infer<typeof tableRequestSchema>;

/** A table's state with the generation of its object, which is "0" when there is none. */
const knownStateSchema = z.object({
  value: tableStateSchema,
  generation: z.string(),
  /** Of the stored text. It tells whether `value` holds all of that, and so may be written back without a read. */
  checksum: z.string().optional(),
});
export type KnownState = z.infer<typeof knownStateSchema>;

/** Configurator to a snapshoter. */
export const backupRequestSchema = tableInRunSchema.extend({
  kind: z.literal("backup"),
  method: methodSchema,
  policy: appliedPolicySchema,
  /** No scheduler covers the table. */
  isUnscheduled: z.boolean().optional(),
  /** Set when the SYSTEM policy file needs writing: the one generation that may be replaced. */
  replacesPolicyFile: z.string().optional(),
  /** As the configurator saw it. It may be out of date: no job starts, and no write succeeds, on its word alone. */
  state: knownStateSchema,
});
export type BackupRequest = z.infer<typeof backupRequestSchema>;

export const snapshoterOf = (method: Method): "snapshoter_bq" | "snapshoter_gcs" =>
  method === "snapshot" ? "snapshoter_bq" : "snapshoter_gcs";

export const stagingKeySchema = z.string().regex(/^(snapshot|export)_[0-9a-f]{32}(_\d{13}-F)?$/);

/** Dispatcher or tagger to a snapshoter: take a staged request one step further. */
export const resumeRequestSchema = z.object({ kind: z.literal("resume"), key: stagingKeySchema });
export type ResumeRequest = z.infer<typeof resumeRequestSchema>;

export const snapshoterMessageSchema = z.discriminatedUnion("kind", [backupRequestSchema, resumeRequestSchema]);

/** Configurator to the BQ snapshoter: a table's backups fail in another service, and its last snapshot must last. */
const keepRequestSchema = z.object({ kind: z.literal("keep"), table: tableRefSchema, state: tableStateSchema });
export type KeepRequest = z.infer<typeof keepRequestSchema>;

/** To the BQ snapshoter: move a snapshot's expiry later; or, only if it is still `from`, earlier. */
const expiryRequestSchema = z.object({
  kind: z.literal("expiry"),
  /** The run that asks, under which a failure is logged. */
  runId: runIdSchema.optional(),
  backup: backupKeySchema,
  snapshot: tableRefSchema,
  to: isoTimeSchema,
  from: isoTimeSchema.optional(),
});
export type ExpiryRequest = z.infer<typeof expiryRequestSchema>;

export const snapshoterBqMessageSchema = z.discriminatedUnion("kind", [
  snapshoterMessageSchema,
  keepRequestSchema,
  expiryRequestSchema,
]);

export const backupPlanSchema = z.object({
  project: z.string(),
  location: z.string(),
  instant: isoTimeSchema,
  /** Set to read the table as it is when the job runs, without time travel. The backup then tells its own instant. */
  isLive: z.boolean().optional(),
  place: placeSchema,
  contents: contentsSchema,
  fingerprint: fingerprintSchema.optional(),
  /** For a partition-wise export: the job makes this clone, and further jobs export its partitions. */
  clone: tableRefSchema.optional(),
});
/** What a job will do: `project` runs it, in `location`. */
export type BackupPlan = z.infer<typeof backupPlanSchema>;

/** The intent to take one backup, stored before its job starts. */
export const stagedRequestSchema = z.object({
  formatVersion: z.literal(1),
  key: stagingKeySchema,
  request: backupRequestSchema,
  /** Absent in a forced run. */
  turn: turnSchema.optional(),
  /** How many jobs have failed for this request. */
  retry: z.number().int().nonnegative(),
  plan: backupPlanSchema,
  job: jobRefSchema,
  /** How far a partition-wise export has come, once its clone exists. Those without `files` are still to do. */
  partitions: z.array(partitionExportSchema.extend({ retry: z.number().int().optional() })).optional(),
});
export type StagedRequest = z.infer<typeof stagedRequestSchema>;

/** A snapshoter to the tagger. */
export const taggerMessageSchema = z.discriminatedUnion("kind", [
  z.object({
    kind: z.literal("record"),
    staged: stagedRequestSchema.omit({ plan: true, partitions: true }),
    stagedGeneration: z.string(),
    record: backupRecordSchema,
  }),
  z.object({
    kind: z.literal("unchanged"),
    request: backupRequestSchema,
    backup: backupKeySchema,
    /** The instant that a new backup would have had. */
    instant: isoTimeSchema,
    expiresAt: isoTimeSchema.optional(),
  }),
  z.object({
    kind: z.literal("kept"),
    backup: backupKeySchema,
    expiresAt: isoTimeSchema,
    from: isoTimeSchema.optional(),
  }),
  /** The last backup of an unchanged table is gone, so a new one is being taken. */
  z.object({ kind: z.literal("vanished"), request: backupRequestSchema, backup: backupKeySchema, cause: z.string() }),
  /** The original tool's last snapshot of a table that has lost rows since. */
  z.object({ kind: z.literal("adopt"), request: backupRequestSchema, record: backupRecordSchema }),
  z.object({
    kind: z.literal("superseded"),
    backup: backupKeySchema,
    unchangedUntil: unchangedUntilSchema,
  }),
  /** The last backup of a table that has row access policies, and whose next backup has failed. */
  z.object({ kind: z.literal("guarded"), backup: backupKeySchema, rowPolicies: z.array(rowPolicySchema) }),
  z.object({ kind: z.literal("dryRun"), request: backupRequestSchema }),
]);
export type TaggerMessage = z.infer<typeof taggerMessageSchema>;
