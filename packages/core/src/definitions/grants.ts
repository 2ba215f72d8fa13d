// Whose grants a capture reads. Each costs one call, of which IAM allows 1,500 a minute, and nothing tells that a grant
// has changed. So a capture reads those most likely to matter, and takes the others in turn.
import { z } from "zod";
import { DAY_MS, isoTimeSchema } from "../time.ts";
import type { Grantable } from "./format.ts";
import { objectKey } from "./losses.ts";

/** Every object has its turn within this time. */
export const GRANTS_ROUND_MS = 7 * DAY_MS;

export const grantsRoundSchema = z.object({
  /** When the turns were last up to date, and the key of the object that had the last one. */
  at: isoTimeSchema,
  after: z.string().optional(),
  /** Some objects have never had a turn. */
  isFirst: z.boolean().optional(),
});
export type GrantsRound = z.infer<typeof grantsRoundSchema>;

export interface GrantsFacts {
  objects: Grantable[];
  /** Whether it had grants, which may have been taken away, or is new. */
  isUrgent(object: Grantable): boolean;
  round: GrantsRound | undefined;
  runTime: number;
  /** How many may have a turn ahead of time. A scheduled capture uses that only if it is enough for all. */
  spare: number;
  isForced: boolean;
}

export function planGrants(facts: GrantsFacts): { turns: Grantable[]; urgent: Grantable[] } {
  const { objects, round, runTime, spare } = facts;
  const sorted = objects.toSorted((a, b) => (objectKey(a) < objectKey(b) ? -1 : 1));
  const passed = sorted.filter((object) => objectKey(object) <= (round?.after ?? "")).length;
  const inTurn = [...sorted.slice(passed), ...sorted.slice(0, passed)];
  const share = round ? Math.ceil((objects.length * (runTime - Date.parse(round.at))) / GRANTS_ROUND_MS) : 0;
  const isAhead = !round || facts.isForced || objects.length <= spare;
  const count = Math.max(share, isAhead ? spare : 0);
  return { turns: inTurn.slice(0, count), urgent: inTurn.slice(count).filter(facts.isUrgent) };
}

/** @param done The first of the planned turns, as far as they were taken. */
export function roundAfter(
  { objects, round }: Pick<GrantsFacts, "objects" | "round">,
  done: Grantable[],
  at: string,
): GrantsRound {
  const last = done.at(-1);
  const taken = new Set(done.map(objectKey));
  const isWaiting = (object: Grantable): boolean =>
    objectKey(object) > (round?.after ?? "") && !taken.has(objectKey(object));
  const isFirst = (round?.isFirst ?? !round) && objects.some(isWaiting);
  return { at, after: last ? objectKey(last) : round?.after, isFirst: isFirst || undefined };
}
