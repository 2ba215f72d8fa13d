import { formatGcsUri, type GcsPath, Refusal } from "@bqbm/core";
import { ABSENT, type Cloud } from "@bqbm/gcp";
import { z } from "zod";

const MAX_NOTE_BYTES = 16 * 1024 * 1024;

type Note<T> = { value?: T; generation: string };

export const fileSchema = z.object({ name: z.string(), generation: z.string().regex(/^\d+$/) });

/** Reads one of the loader's notes to itself. Whoever can drop a file can write these too, so they are checked. */
export async function readNote<T>(cloud: Cloud, place: GcsPath, schema: z.ZodType<T>): Promise<Note<T>> {
  const stored = await cloud.storage.read(place, MAX_NOTE_BYTES);
  if (!stored) return { generation: ABSENT };
  try {
    return { value: schema.parse(JSON.parse(stored.bytes.toString())), generation: stored.generation };
  } catch (error) {
    const problem = `${formatGcsUri(place)} was not written by the loader. Delete it.`;
    throw new Refusal("damagedNote", problem, { cause: error });
  }
}
