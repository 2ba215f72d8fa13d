import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { InputError, messageOf } from "@bqbm/core";

const CAUSES: Record<string, string> = {
  ENOENT: "does not exist. Check the path.",
  EISDIR: "is a folder. Name the files in it.",
  EACCES: "may not be read. Check its permissions.",
};

/** Reads at most one byte more than `limit`, which is enough to tell that a file is too large. */
export async function readUpTo(path: string, limit: number): Promise<Buffer> {
  try {
    return await buffer(createReadStream(path, { end: limit }));
  } catch (error) {
    const cause = CAUSES[(error as NodeJS.ErrnoException).code ?? ""] ?? `cannot be read: ${messageOf(error)}`;
    throw new InputError(cause, { cause: error });
  }
}
