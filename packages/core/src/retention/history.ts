// What pruning remembers of a table, so that a change to its policy cannot take effect at once.

import { z } from "zod";
import type { Policy } from "../policy/policy.ts";
import { DAY_MS, isoTime, isoTimeSchema, timeText } from "../time.ts";
import { describeRetention, hasCounts, isShorter, type Retention, retentionSchema } from "./rule.ts";

/** The schedule is part of the rule: ten hourly backups reach less far back than ten weekly ones. */
const ruleSchema = z.object({ retention: retentionSchema, cron: z.string() });
export type Rule = z.infer<typeof ruleSchema>;

export const ruleHistorySchema = z.object({
  current: ruleSchema,
  /** Each goes on keeping backups for the grace period after it was seen to be replaced. */
  earlier: z.array(
    ruleSchema.extend({
      replacedAt: isoTimeSchema,
      /** The table has had its rule from the start. That waits like any first rule, but nothing was shortened. */
      isNewTable: z.boolean().optional(),
    }),
  ),
  /** When the table was first found not to exist. */
  goneSince: isoTimeSchema.optional(),
});
export type RuleHistory = z.infer<typeof ruleHistorySchema>;

export interface Grace {
  now: number;
  graceDays: number;
}

const keyOf = ({ retention, cron }: Rule): string => `${describeRetention(retention)} ${cron}`;

export const endOfGrace = (from: string, { graceDays }: Grace): number => Date.parse(from) + graceDays * DAY_MS;

/**
 * Takes in the policy that applies now. A table without a rule has no history; before its first rule, it had one
 * that keeps everything.
 * @param hasOldBackups Whether it was backed up before its first rule. Who cannot tell leaves that to prune.
 */
export function withRule(
  known: RuleHistory | undefined,
  { retention, cron }: Pick<Policy, "retention" | "cron">,
  grace: Grace,
  hasOldBackups = false,
): RuleHistory | undefined {
  if (!retention) return undefined;
  const current = { retention, cron };
  const key = keyOf(current);
  const last = known?.current ?? { retention: {}, cron, ...(!hasOldBackups && { isNewTable: true }) };
  const replaced = keyOf(last) === key ? [] : [{ ...last, replacedAt: isoTime(grace.now) }];
  const earlier = [...(known?.earlier ?? []), ...replaced].filter(
    (rule) => endOfGrace(rule.replacedAt, grace) > grace.now && keyOf(rule) !== key,
  );
  return { current, earlier, goneSince: known?.goneSince };
}

/** Says so while a rule that keeps less than an earlier one is waiting. */
export function shorteningNote(history: RuleHistory | undefined, grace: Grace): string | undefined {
  if (!history) return undefined;
  const { retention, cron } = history.current;
  const isLonger = (earlier: Retention): boolean => isShorter(retention, earlier);
  const longer = history.earlier.findLast(
    (rule) => !rule.isNewTable && (isLonger(rule.retention) || (rule.cron !== cron && hasCounts(retention))),
  );
  if (!longer) return undefined;
  const change = isLonger(longer.retention)
    ? `Retention was shortened from "${describeRetention(longer.retention)}" to "${describeRetention(retention)}".`
    : `The schedule changed from "${longer.cron}" to "${cron}", so "${describeRetention(retention)}" may reach less far back.`;
  return `${change} That takes effect no sooner than ${timeText(endOfGrace(longer.replacedAt, grace))}.`;
}
