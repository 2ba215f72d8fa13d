// Turns bytes into text and lines, a piece at a time.
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";

export const GZIP_MAGIC = Buffer.from("1f8b", "hex");
const UNZIPPED_PIECE_BYTES = 64 * 1024;

export interface TextForm {
  isGzip: boolean;
  /** It holds unless a byte order mark names another. */
  encoding: string;
  /** Set once some text has been read. */
  byteOrderMark?: string | null;
  /** These make the errors for bytes that are not text. */
  badGzip(cause: string): Error;
  badLine(line: number): Error;
}

/** Unzipped and decoded, without a byte order mark. */
export async function* decode(bytes: AsyncIterable<Buffer>, form: TextForm): AsyncGenerator<string> {
  const pieces = form.isGzip ? pipeline(bytes, createGunzip({ chunkSize: UNZIPPED_PIECE_BYTES }), () => {}) : bytes;
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  let [line, piece]: [number, Buffer] = [1, Buffer.alloc(0)];
  try {
    for await (piece of pieces) {
      if (!decoder) form.byteOrderMark = getBOMEncoding(piece);
      decoder ??= new TextDecoder(form.byteOrderMark ?? form.encoding, { fatal: true });
      const text = decoder.decode(piece, { stream: true });
      line += text.split("\n").length - 1;
      yield text;
    }
    decoder?.decode();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (/^Z_/.test(`${code}`)) throw form.badGzip(message);
    if (!(error instanceof TypeError)) throw error;
    line += (piece.toString().split(/(?<=[^\uFFFD])\uFFFD/)[0] ?? "").split("\n").length - 1;
    throw form.badLine(line);
  }
}

/**
 * Many lines at a time. Newer versions of readline also split inside JSON strings.
 * @param tooLong Makes the error for the line that has more than `maxCharacters`.
 */
export async function* splitLines(
  text: AsyncIterable<string>,
  maxCharacters: number,
  tooLong: () => Error,
): AsyncGenerator<string[]> {
  let rest = "";
  for await (const piece of text) {
    const lines = piece.split("\n");
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    if (rest.length > maxCharacters) throw tooLong();
    yield lines;
  }
  yield [rest];
}
