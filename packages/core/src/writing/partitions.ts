// Conditions that let BigQuery skip partitions. They hold only literals, since it prunes by nothing else.
import type { PartitionFacts } from "../backup/partitions.ts";
import { partitionColumn, type TableDefinition } from "../definition.ts";
import { quoteIdentifier } from "../names.ts";
import { isoTime } from "../time.ts";

/** More would make a long statement, so the last range takes in the rest, and what lies between. */
export const MAX_RANGES = 500;

/** As `partitionKey` gives it: a partition's start in epoch seconds, or its number in a range. Null is all other rows. */
export type PartitionKey = bigint | null;

function endOf(start: bigint, unit = "DAY"): bigint {
  if (unit === "HOUR" || unit === "DAY") return start + (unit === "HOUR" ? 3600n : 86_400n);
  const date = new Date(Number(start) * 1000);
  return BigInt(date.setUTCMonth(date.getUTCMonth() + (unit === "MONTH" ? 1 : 12)) / 1000);
}

/** A condition that every row of these partitions meets. */
export function inPartitions(definition: TableDefinition, keys: PartitionKey[]): string {
  const name = partitionColumn(definition) ?? "";
  const column = quoteIdentifier(name);
  const { range } = definition.rangePartitioning ?? {};
  const type = definition.schema.fields.find((field) => field.name.toLowerCase() === name.toLowerCase())?.type;
  const literal = (key: bigint): string | undefined => {
    if (range) {
      const value = BigInt(range.start) + key * BigInt(range.interval);
      return String(value < BigInt(range.end) ? value : range.end);
    }
    const iso = isoTime(Number(key) * 1000);
    // The year 10000 cannot be written.
    return iso.startsWith("+") ? undefined : `${type ?? "TIMESTAMP"} '${iso.slice(0, type === "DATE" ? 10 : 19)}'`;
  };
  const ranges: { from: bigint; to: bigint }[] = [];
  const starts = keys.filter((key) => key !== null).sort((a, b) => Number(a - b));
  for (const from of starts) {
    const [last, to] = [ranges.at(-1), range ? from + 1n : endOf(from, definition.timePartitioning?.type)];
    if (last && (last.to === from || ranges.length === MAX_RANGES)) last.to = to;
    else ranges.push({ from, to });
  }
  const conditions = ranges.map(({ from, to }) =>
    [`${column} >= ${literal(from)}`, ...(literal(to) ? [`${column} < ${literal(to)}`] : [])].join(" AND "),
  );
  if (keys.includes(null)) conditions.push(`${column} IS NULL`);
  if (keys.includes(null) && range) conditions.push(`${column} < ${range.start}`, `${column} >= ${range.end}`);
  return `(${conditions.join(" OR ") || `${column} IS NULL AND ${column} IS NOT NULL`})`;
}

/** @returns undefined for the dates that lie outside all partitions, which no short condition picks. */
export function keyOfPartition({ rangePartitioning }: TableDefinition, id: string): PartitionKey | undefined {
  const { range } = rangePartitioning ?? {};
  if (id.startsWith("__")) return range || id === "__NULL__" ? null : undefined;
  if (range) return (BigInt(id) - BigInt(range.start)) / BigInt(range.interval);
  const part = (from: number, to: number, absent: number): number => Number(id.slice(from, to) || absent);
  return BigInt(Date.UTC(part(0, 4, 0), part(4, 6, 1) - 1, part(6, 8, 1), part(8, 10, 0)) / 1000);
}

/** The partitions that may differ between a backup and its table. A partition's time can miss a delete, so sizes count too. */
export function changedPartitions(
  backup: Omit<PartitionFacts, "modifiedAt">[],
  live: PartitionFacts[],
  instant: number,
): string[] {
  const before = new Map(backup.map((partition) => [partition.id, partition]));
  const changed = new Set([...before.keys(), ...live.map(({ id }) => id)]);
  for (const { id, rows, bytes, modifiedAt } of live) {
    const then = before.get(id);
    if (then?.rows === rows && then.bytes === bytes && BigInt(modifiedAt) < BigInt(instant) * 1000n) changed.delete(id);
  }
  return [...changed];
}
