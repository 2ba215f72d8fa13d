// One JSON object a line: the header, the rows, the trailer. The checksum covers every line before the trailer.
import { createHash } from "node:crypto";
import { byKey, messageOf } from "@bqbm/core";
import { lineReader, lineWriter } from "../values/json.ts";
import type { Row } from "../values/types.ts";
import * as copy from "./copy.ts";
import { joinLines, readLines } from "./lines.ts";

const IS_MARKED = /^\{\s*"\$bqbm"/;

/** With its keys in order, so that the line is the same however it was saved. */
function markedLine(value: object): string {
  const sorted = (_: string, part: unknown): unknown =>
    part instanceof Object && !Array.isArray(part) ? Object.fromEntries(Object.entries(part).sort(byKey)) : part;
  return `${JSON.stringify({ [copy.MARK]: value }, sorted)}\n`;
}

export async function* writeNdjson(
  { header, batches }: copy.TableCopy,
  onEnd: (trailer: copy.Trailer) => void,
): AsyncGenerator<Uint8Array> {
  const write = lineWriter(copy.columnsOf(header));
  const head = Buffer.from(markedLine(header));
  const hash = createHash("sha256").update(head);
  yield head;
  let rows = 0;
  for await (const batch of batches) {
    rows += batch.count;
    for (const bytes of joinLines(batch.rows(), write)) {
      hash.update(bytes);
      yield bytes;
    }
  }
  const trailer = { rows, sha256: hash.digest("hex") };
  yield Buffer.from(markedLine(trailer));
  onEnd(trailer);
}

/** A file whose JSON was reformatted still matches its checksum, once each row is written our way again. */
export async function openNdjson(path: string, signal?: AbortSignal): Promise<copy.CopyFile> {
  const asItIs = await drain(scan(path, false), signal);
  const isReformatted = asItIs.found.sha256 !== asItIs.stated.sha256;
  const { header, stated, found } = isReformatted ? await drain(scan(path, true), signal) : asItIs;
  copy.requireSame(path, stated, found);
  return {
    ...stated,
    header,
    async *batches(): AsyncGenerator<copy.Batch> {
      copy.requireSame(path, asItIs.found, (yield* scan(path, false)).found);
    },
  };
}

interface Scanned {
  header: copy.Header;
  stated: copy.Trailer;
  found: copy.Trailer;
}

async function* scan(path: string, rewrites: boolean): AsyncGenerator<copy.Batch, Scanned> {
  const hash = createHash("sha256");
  let table: { header: copy.Header; read(json: unknown): Row; write(row: Row): string } | undefined;
  let stated: copy.Trailer | undefined;
  let [lineNumber, rows] = [0, 0];
  for await (const lines of readLines(path)) {
    const numbered: [text: string, number: number][] = [];
    for (const line of lines) {
      const text = line.trim();
      lineNumber++;
      if (!text) continue;
      if (stated) throw copy.damaged(path, `goes on after its checksum, at line ${lineNumber}`);
      if (!table) {
        const header = copy.parseHeader(path, markIn(text));
        const columns = copy.columnsOf(header);
        table = { header, read: lineReader(columns), write: lineWriter(columns) };
        hash.update(markedLine(header));
      } else if (IS_MARKED.test(text)) stated = copy.parseTrailer(path, markIn(text));
      else numbered.push([text, lineNumber]);
    }
    if (!table) continue;
    const { read, write } = table;
    const parse = ([text, number]: [string, number]): Row => {
      try {
        return read(JSON.parse(text));
      } catch (error) {
        throw copy.damaged(path, `was edited or damaged at line ${number}: ${messageOf(error)}`, error);
      }
    };
    for (const bytes of joinLines(numbered, (line) => (rewrites ? write(parse(line)) : line[0]))) hash.update(bytes);
    rows += numbered.length;
    yield { count: numbered.length, rows: () => numbered.map(parse) };
  }
  if (!table) throw copy.damaged(path, "is empty");
  if (!stated) throw copy.damaged(path, copy.CUT_SHORT);
  return { header: table.header, stated, found: { rows, sha256: hash.digest("hex") } };
}

function markIn(line: string): unknown {
  try {
    return JSON.parse(line)[copy.MARK];
  } catch {
    return undefined;
  }
}

/** Reads a file to its end, for what the scan then returns. */
async function drain<T>(scan: AsyncGenerator<copy.Batch, T>, signal?: AbortSignal): Promise<T> {
  let result: T | undefined;
  const keepResult = async function* (): AsyncGenerator<copy.Batch> {
    result = yield* scan;
  };
  for await (const _ of keepResult()) signal?.throwIfAborted();
  return result as T;
}
