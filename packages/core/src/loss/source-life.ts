// What a backup notes of its table, so that what is bound to happen to it can later be told from an accident.
import { z } from "zod";
import { isoTime, isoTimeSchema } from "../time.ts";

/** The first of these are exact. The rest lie ever further apart, which can only make a loss of what is none. */
const EXACT_STEPS = 12;

export const sourceLifeSchema = z.object({
  createdAt: isoTimeSchema,
  /** The table's own expiration time. */
  expiresAt: isoTimeSchema.optional(),
  /** Under a partition expiry: how many of the rows will have expired by each of some times. */
  expiringRows: z.array(z.object({ by: isoTimeSchema, rows: z.string().regex(/^\d+$/) })).optional(),
  /** No scheduler covered the table, so it cannot have left their scope. */
  isUnscheduled: z.boolean().optional(),
});
export type SourceLife = z.infer<typeof sourceLifeSchema>;

export function rowsExpiredBy(life: SourceLife | undefined, time: number): bigint {
  return BigInt(life?.expiringRows?.findLast(({ by }) => Date.parse(by) <= time)?.rows ?? 0);
}

/** The end of a partition's hour, day, month or year. Undefined for `__NULL__` and its like, which never expire. */
function partitionEnd(id: string): number | undefined {
  const parts = /^(\d{4})(\d\d)?(\d\d)?(\d\d)?$/.exec(id)?.slice(1).filter(Boolean).map(Number);
  if (!parts) return undefined;
  const [year = 0, month = 1, day = 1, hour = 0] = parts.map(
    (part, index) => part + (index === parts.length - 1 ? 1 : 0),
  );
  return Date.UTC(year, month - 1, day, hour);
}

/** BigQuery counts a partition's life from the end of its period. */
export function expiringRows(partitions: { id: string; rows: string }[], lifeMs: number): SourceLife["expiringRows"] {
  const ends = partitions.flatMap(({ id, rows }) => {
    const end = partitionEnd(id);
    return end === undefined ? [] : { end, rows: BigInt(rows) };
  });
  let total = 0n;
  const steps = ends
    .toSorted((a, b) => a.end - b.end)
    .map(({ end, rows }) => {
      total += rows;
      return { by: isoTime(end + lifeMs), rows: String(total) };
    });
  const isKept = (index: number): boolean =>
    index < EXACT_STEPS || Number.isInteger(Math.log2(index / EXACT_STEPS)) || index === steps.length - 1;
  return steps.filter((_, index) => isKept(index));
}
