// What runs remember of a dataset's definitions, and when they read them again.
import { z } from "zod";
import { isDue } from "../backup/state.ts";
import type { Settings } from "../config/settings.ts";
import { digest } from "../ids.ts";
import { fallbackPolicies } from "../policy/fallback.ts";
import type { Policy } from "../policy/policy.ts";
import { ruleHistorySchema } from "../retention/history.ts";
import { DAY_MS, isoTime, isoTimeSchema } from "../time.ts";
import { definitionsSummarySchema, isViewType } from "./format.ts";
import { grantsRoundSchema } from "./grants.ts";
import { definitionLossSchema } from "./losses.ts";

export const definitionsStateSchema = z.object({
  /** The newest, and the time of the last run that found the dataset to be as it has it. */
  version: definitionsSummarySchema.optional(),
  checkedAt: isoTimeSchema.optional(),
  /** The schedule of the dataset's policy. It stands while the digest of the settings does. */
  cron: z.string().optional(),
  settings: z.string().optional(),
  /** A digest of the views' names. */
  census: z.string().optional(),
  /** See `definitionsSeal`. */
  seals: z.object({ views: z.string().optional(), routines: z.string().optional() }).optional(),
  grants: grantsRoundSchema.optional(),
  rule: ruleHistorySchema.optional(),
  /** What the last capture could not do, each with its cure. */
  problems: z.array(z.string()).optional(),
  goneAt: isoTimeSchema.optional(),
  /** The time of the run that found it gone. Other datasets' versions of that run have this instant. */
  missedAt: isoTimeSchema.optional(),
  /** When its last version, or a part of that, was erased. It counts only until the next capture. */
  erasedAt: isoTimeSchema.optional(),
  losses: z.array(definitionLossSchema).optional(),
});
export type DefinitionsState = z.infer<typeof definitionsStateSchema>;

export const viewCensus = (tables: { ref: { table: string }; type: string }[]): string =>
  digest(tables.flatMap(({ ref, type }) => (isViewType(type) ? ref.table : [])).sort(), 12);

/** Changes with anything that may change a dataset's policy, or what the scope leaves out. */
export const captureSettingsDigest = ({ fallback, schedulers }: Settings): string =>
  digest([fallbackPolicies(fallback), schedulers.map(({ trigger }) => trigger)], 12);

export interface CaptureFacts {
  runTime: number;
  isForced: boolean;
  settings: string;
  /** Undefined if the views have not all been listed. */
  census?: string;
}

export type CaptureReason = "first" | "forced" | "retry" | "settings" | "views" | "schedule";

/** Why a run has to read a dataset's definitions, if it has to. */
export function captureReason(state: DefinitionsState, facts: CaptureFacts): CaptureReason | undefined {
  const { checkedAt, cron } = state;
  if (!checkedAt || !cron) return "first";
  // This run has been here, or a later one has.
  if (facts.runTime <= Date.parse(checkedAt)) return undefined;
  if (facts.isForced) return "forced";
  if (state.goneAt) return "first";
  if (state.problems?.length) return "retry";
  if (state.settings !== facts.settings) return "settings";
  if (facts.census !== undefined && facts.census !== state.census) return "views";
  return isDue(cron, { lastBackupAt: checkedAt }, facts.runTime).due ? "schedule" : undefined;
}

/** Until when the last version that held something which is found dropped now has to be kept. */
export const lossDeadline = (
  { lossKeepDays }: Settings,
  rule: Pick<Policy, "retention"> | undefined,
  now: number,
): string => isoTime(now + Math.round((rule?.retention?.deletedSourceDays ?? lossKeepDays) * DAY_MS));
