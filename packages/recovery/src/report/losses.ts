import { DAY_MS, digest, fateOf, formatName, isOpenLoss, isoTimeSchema, isShrinkage, type Loss } from "@bqbm/core";
import type { RepositoryContext } from "@bqbm/repository";
import { z } from "zod";

export const lossEventSchema = z.object({
  key: z.string(),
  name: z.string(),
  kind: z.string(),
  status: z.enum(["open", "recovered", "accepted", "lapsed"]),
  noticedAt: isoTimeSchema,
  /** When it lapses, unless it is closed. */
  until: isoTimeSchema,
  /** Absent while it is open, and where nobody noted when the data came back. */
  endedAt: isoTimeSchema.optional(),
  /** What happened, and how it ended. */
  story: z.string(),
});
export type LossEvent = z.infer<typeof lossEventSchema>;

/** A table that empties and fills as a habit is "recovered" every day, and has never had a loss's deadline. */
const wasOnlyHabit = (loss: Loss, keepDays: number): boolean =>
  loss.status === "recovered" &&
  isShrinkage(loss) &&
  Date.parse(loss.until) - Date.parse(loss.noticedAt) !== Math.round(keepDays * DAY_MS);

/** The losses that runs have on record, open or closed. Routine events are none. */
export async function recordedLosses({ repository, settings, now }: RepositoryContext): Promise<LossEvent[]> {
  const events: LossEvent[] = [];
  for await (const { project = "", dataset, losses, definitions } of repository.catalog.losses.all(() => false)) {
    for (const loss of losses) {
      if (loss.status === "routine" || wasOnlyHabit(loss, settings.lossKeepDays)) continue;
      const { table, kind, noticedAt, accepted, back, until } = loss;
      const status = loss.status === "open" && !isOpenLoss(loss, now()) ? "lapsed" : loss.status;
      const name = formatName({ project, dataset, table });
      const endedAt = { open: undefined, recovered: back?.at, accepted: accepted?.at, lapsed: until }[status];
      const story = fateOf({ ...loss, status });
      events.push({ key: digest([name, kind, noticedAt], 12), name, kind, status, noticedAt, until, endedAt, story });
    }
    for (const loss of definitions?.losses ?? []) {
      const { status, noticedAt, until, accepted } = loss;
      const name = formatName({ project, dataset, table: loss.name });
      const ending = accepted ? ` ${accepted.by} accepted that${accepted.reason ? `: ${accepted.reason}` : "."}` : "";
      const story = `The ${loss.on === "routine" ? "routine" : "view or external table"} was dropped.${ending}`;
      const key = digest([name, loss.on, noticedAt], 12);
      events.push({ key, name, kind: "dropped", status, noticedAt, until, endedAt: accepted?.at, story });
    }
  }
  return events;
}

/**
 * The last word on each loss, oldest first. Runs forget a closed loss after a while, so history knows more than they do.
 * @param past What upkeep has noted, in order.
 */
export function mergeLosses(past: LossEvent[], recorded: LossEvent[], now: string): LossEvent[] {
  const merged = new Map<string, LossEvent>();
  for (const loss of [...past, ...recorded])
    merged.set(loss.key, { ...loss, endedAt: loss.endedAt ?? merged.get(loss.key)?.endedAt });
  const isRecorded = new Set(recorded.map(({ key }) => key));
  return [...merged.values()]
    .flatMap((loss): LossEvent[] => {
      if (loss.status !== "open") return [loss];
      if (loss.until <= now) return [{ ...loss, status: "lapsed", endedAt: loss.until }];
      // Otherwise it has turned out to be routine, or is on record as another kind.
      return isRecorded.has(loss.key) ? [loss] : [];
    })
    .sort((a, b) => a.noticedAt.localeCompare(b.noticedAt));
}
