import { z } from "zod";

export const DEFAULT_GRACE_DAYS = 7;

/** A policy's `retention_*` fields. */
export const retentionSchema = z.object({
  last: z.number().optional(),
  daily: z.number().optional(),
  weekly: z.number().optional(),
  monthly: z.number().optional(),
  yearly: z.number().optional(),
  maxAgeDays: z.number().optional(),
  deletedSourceDays: z.number().optional(),
});
export type Retention = z.infer<typeof retentionSchema>;

export const COUNTS = ["last", "daily", "weekly", "monthly", "yearly"] as const;
export type Count = (typeof COUNTS)[number];

export const hasCounts = (retention: Retention | undefined): boolean => COUNTS.some((count) => retention?.[count]);

/** True when the rule, and not an expiry, decides how long a living table's backups last. */
export const hasCountOrAgeRule = (retention: Retention | undefined): boolean =>
  hasCounts(retention) || retention?.maxAgeDays !== undefined;

/** True when `next` may delete a backup that `earlier` keeps. */
export function isShorter(next: Retention, earlier: Retention): boolean {
  const isSooner = (days: "maxAgeDays" | "deletedSourceDays"): boolean =>
    (next[days] ?? Infinity) < (earlier[days] ?? Infinity);
  if (isSooner("maxAgeDays") || isSooner("deletedSourceDays")) return true;
  if (!hasCounts(next)) return false;
  // Another maximum age also lets go of the one backup that is kept beyond it.
  if (!hasCounts(earlier) || next.maxAgeDays !== earlier.maxAgeDays) return true;
  return COUNTS.some((count) => (next[count] ?? 0) < (earlier[count] ?? 0));
}

export function describeRetention(retention: Retention): string {
  const { maxAgeDays, deletedSourceDays } = retention;
  const parts = [
    ...COUNTS.map((count) => retention[count] && `${count} ${retention[count]}`),
    maxAgeDays && `at most ${maxAgeDays} days`,
    deletedSourceDays && `${deletedSourceDays} days after the table is deleted`,
  ];
  return parts.filter(Boolean).join(", ") || "everything";
}
