// What accept, hold and release say.
import { formatName, type NameScope, timeText } from "@bqbm/core";
import type { AcceptPlan, HoldTarget } from "@bqbm/recovery";
import { counted, numberText } from "./wording.ts";

export const acceptPlanLines = ({ losses }: AcceptPlan): string[] =>
  losses.length === 0
    ? []
    : [
        ...losses.map(({ what }) => `Accept that ${what}`),
        "The last good backups then expire, or are pruned, as any others.",
      ];

export const acceptedText = ({ losses: { length } }: AcceptPlan, by: string): string =>
  `Accepted ${length === 1 ? "1 loss" : `${numberText(length)} losses`} as ${by}.`;

export const noLossText = (scope: NameScope): string => `No loss is open in ${formatName(scope)}.`;

export const HOLD_VERBS = { hold: ["Hold", "Held"], release: ["Release", "Released"] } as const;

export const holdTargetText = ({ backup }: HoldTarget): string =>
  `${backup.place.method} ${backup.id} of ${formatName(backup.source)} as of ${timeText(backup.instant)}`;

export const holdLine = (target: HoldTarget): string => `Hold ${holdTargetText(target)}.`;

export function releaseLine(target: HoldTarget): string {
  const { expiresAt } = target;
  const fate = expiresAt === undefined ? "The next prune may delete it." : `It will expire at ${timeText(expiresAt)}.`;
  return `Release ${holdTargetText(target)}. ${fate}`;
}

export const holdCountText = (action: keyof typeof HOLD_VERBS, count: number): string =>
  `${HOLD_VERBS[action][1]} ${counted(count, "backup")}.`;
