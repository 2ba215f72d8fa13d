// Files that create a table, or replace its rows, go one at a time. A turn needs no lease: whoever finds it taken
// finishes that file's load first.
import { digest, InputError } from "@bqbm/core";
import type { Cloud } from "@bqbm/gcp";
import { z } from "zod";
import { SHARD } from "./naming.ts";
import { fileSchema, readNote } from "./notes.ts";
import { byArrival, type Dropped, type FileRef, FOLDERS } from "./places.ts";
import type { LoadPlan } from "./plan.ts";

const SHARDS_WITHIN_MS = 3_600_000;
const exportOf = (name: string): string => name.replace(SHARD, "").replace(/[.-]c\d{3}\./, ".");

const entrySchema = fileSchema.extend({
  timeCreated: z.iso.datetime(),
  /** The shards of its export that are in the table once it has loaded. */
  shards: z.array(z.string()).optional(),
});
const turnSchema = z.object({
  holder: entrySchema.extend({ replacesRows: z.boolean() }),
  /** The newest file before the holder that replaced the rows. */
  replacedBy: entrySchema.optional(),
});

/**
 * Resolves once it is this file's turn, or once a newer file has replaced the rows that it would replace.
 * @param joinsShards Files come one by one, so a further shard of the export that replaced the rows is appended.
 * @param finish Takes another file's load to its end, and tells whether it loaded.
 */
export async function takeTurn(
  cloud: Cloud,
  { bucket, name, generation, facts }: Dropped,
  { table, destination, replacesRows }: LoadPlan,
  joinsShards: boolean,
  finish: (file: FileRef, appends: boolean) => Promise<boolean>,
): Promise<{ hasWaited: boolean; appends?: boolean; newer?: string }> {
  const place = { bucket, path: `${FOLDERS.work}tables/${digest(destination, 40)}` };
  const shard = joinsShards && replacesRows && SHARD.test(name) ? digest(name, 8) : undefined;
  const own = { name, generation, timeCreated: facts.timeCreated, replacesRows };
  for (;;) {
    const note = await readNote(cloud, place, turnSchema);
    let { holder, replacedBy } = note.value ?? {};
    const [hasWaited, appends] = [holder !== undefined, (holder?.shards?.length ?? 0) > 1];
    if (holder?.name === name && holder.generation === generation) return { hasWaited, appends };
    const isLoaded = holder && (await finish({ bucket, name: holder.name, generation: holder.generation }, appends));
    if (isLoaded && holder?.replacesRows) replacedBy = holder;
    const { shards = [], name: last = "", timeCreated = "" } = replacedBy ?? {};
    const joins = !!shard && shards.length > 0 && exportOf(last) === exportOf(name) && !shards.includes(shard);
    if (joins && Math.abs(Date.parse(own.timeCreated) - Date.parse(timeCreated)) > SHARDS_WITHIN_MS) {
      throw new InputError(`It may belong with ${last}, or begin a new export. Load all its shards with bqbm load.`);
    }
    if (replacesRows && !joins && replacedBy && byArrival(replacedBy, own) > 0) return { hasWaited, newer: last };
    // Once the table exists, appends need no order.
    if (!replacesRows && hasWaited && (await cloud.tables.findTable(table))) return { hasWaited };
    const next = { holder: { ...own, shards: shard && [...(joins ? shards : []), shard] }, replacedBy };
    if (await cloud.storage.writeJson(place, JSON.stringify(next), note.generation))
      return { hasWaited, appends: joins };
  }
}
