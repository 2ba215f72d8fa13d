import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { getHeapStatistics } from "node:v8";
import { hasMoreValuesThan, InputError } from "@bqbm/core";
import { damaged } from "./copy.ts";
import { decode, GZIP_MAGIC, splitLines } from "./text.ts";

/** How many things of this size fit in the memory that Node.js may use. */
const roomFor = (bytesEach: number): number => Math.floor(getHeapStatistics().heap_size_limit / bytesEach);

const PIECE_BYTES = 256 * 1024;
/** BigQuery's rows end at 100 MB, and text can be twice their size. A row is in memory several times on its way. */
const MAX_LINE_CHARACTERS = Math.min(250_000_000, roomFor(12));
const MAX_LINE_VALUES = roomFor(500);

export async function startsWith(path: string, magic: Buffer): Promise<boolean> {
  return magic.equals(await buffer(createReadStream(path, { end: magic.length - 1 })));
}

/** A line for each item, in pieces of a size that suits a stream. */
export function* joinLines<T>(items: Iterable<T>, write: (item: T) => string): Generator<Buffer> {
  let text = "";
  for (const item of items) {
    text += `${write(item)}\n`;
    if (text.length < PIECE_BYTES) continue;
    yield Buffer.from(text);
    text = "";
  }
  if (text) yield Buffer.from(text);
}

/** The lines of a plain or gzipped file, many at a time. */
export async function* readLines(path: string): AsyncGenerator<string[]> {
  const isGzip = await startsWith(path, GZIP_MAGIC);
  const text = decode(createReadStream(path, { highWaterMark: PIECE_BYTES }), {
    isGzip,
    encoding: "UTF-8",
    badGzip: (cause) => damaged(path, `was cut short or damaged (gzip: ${cause})`),
    badLine: (line) => damaged(path, `is not UTF-8 at line ${line}`),
  });
  const tooLong = (): Error => tooLarge(path, `${MAX_LINE_CHARACTERS} characters`);
  for await (const lines of splitLines(text, MAX_LINE_CHARACTERS, tooLong)) {
    requireRoom(path, lines[0] ?? "");
    yield lines;
  }
}

const tooLarge = (path: string, limit: string): InputError =>
  new InputError(
    `${path} has a line of over ${limit}. Download the table as .arrow, or give Node.js more memory, as with NODE_OPTIONS=--max-old-space-size=8192.`,
  );

function requireRoom(path: string, line: string): void {
  if (hasMoreValuesThan(line, MAX_LINE_VALUES)) throw tooLarge(path, `${MAX_LINE_VALUES} values`);
}
