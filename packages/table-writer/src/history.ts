// What BigQuery's time travel says of a table.
import { DAY_MS, decorated, MINUTE_MS, type TableRef } from "@bqbm/core";
import { type TableResource, type TablesApi, unlessStatus } from "@bqbm/gcp";

/** BigQuery's longest time-travel window. */
export const HISTORY_MS = 7 * DAY_MS;

export interface Moment {
  instant: number;
  table: TableResource;
}

/** A time before the table's creation or the window is a bad request; one after its deletion is not found. */
export const tableAt = (tables: TablesApi, table: TableRef, instant: number): Promise<TableResource | undefined> =>
  unlessStatus(400, tables.findTable(decorated(table, `@${instant}`)));

/**
 * The last instant at which a dropped table existed. It steps back from now before it halves, because earlier tables
 * may have had the name.
 * @param seenAt When the table is known to have existed.
 */
export async function lastMoment(
  tables: TablesApi,
  ref: TableRef,
  now: number,
  seenAt = 0,
): Promise<Moment | undefined> {
  const at = async (instant: number): Promise<Moment | undefined> => {
    const table = await tableAt(tables, ref, instant);
    return table && { instant, table };
  };
  let last = seenAt > now - HISTORY_MS ? await at(seenAt) : undefined;
  if (!last) {
    const oldest = await tableAt(tables, ref, 0);
    if (!oldest) return undefined;
    const hours = (await tables.findDataset(ref))?.maxTimeTravelHours;
    const windowStart = now - (hours ? Number(hours) * 60 * MINUTE_MS : HISTORY_MS) + MINUTE_MS;
    last = { instant: Math.ceil(Math.max(Number(oldest.creationTime), windowStart)), table: oldest };
  }
  // BigQuery's clock may be ahead of this machine's.
  let gone = Math.ceil(now) + 10 * MINUTE_MS;
  for (let back = 1000; now - back > last.instant; back *= 2) {
    const instant = Math.floor(now - back);
    const found = await at(instant);
    if (found) last = found;
    else gone = instant;
  }
  while (gone - last.instant > 1) {
    const middle = Math.floor((last.instant + gone) / 2);
    const found = await at(middle);
    if (found) last = found;
    else gone = middle;
  }
  return last;
}
