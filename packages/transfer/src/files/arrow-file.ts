// Arrow's IPC file format. The header is schema metadata. The row count and the checksum pad the footer, at a fixed
// distance from the end, so that nothing is decoded before it is checked: damaged metadata can make the library spin.
// Messages are framed here because the library would decode and copy each one that passes through.
import { createHash } from "node:crypto";
import { type FileHandle, open } from "node:fs/promises";
import { Message, MetadataVersion, Schema } from "apache-arrow";
import { FileBlock, Footer } from "apache-arrow/ipc/metadata/file";
import { ArrowCodec, END_OF_STREAM, readSchema, serialize } from "../values/arrow.ts";
import * as copy from "./copy.ts";

export const ARROW_MAGIC = Buffer.from("ARROW1");
const START = Buffer.from("ARROW1\0\0");
/** A continuation mark, then the length of the message's metadata. */
const PREFIX_BYTES = 8;
const COUNT_DIGITS = 16;
/** The checksum, the footer's length and the magic. The checksum covers all that comes before. */
const UNHASHED_BYTES = 74;
const ENDING = /^(\d{16})([0-9a-f]{64}).{4}ARROW1$/s;
const READ_BYTES = 1024 ** 2;

const metadataBytes = (message: Uint8Array): number =>
  PREFIX_BYTES + new DataView(message.buffer, message.byteOffset).getInt32(4, true);

export async function* writeArrow(
  { header, codec, batches }: copy.TableCopy,
  onEnd: (trailer: copy.Trailer) => void,
): AsyncGenerator<Uint8Array> {
  const schema = new Schema(codec.schema.fields, new Map([[copy.MARK, JSON.stringify(header)]]));
  const hash = createHash("sha256");
  const blocks: FileBlock[] = [];
  let [position, rows] = [0, 0];
  const counted = (bytes: Uint8Array): Uint8Array => {
    hash.update(bytes);
    position += bytes.length;
    return bytes;
  };
  yield counted(Buffer.concat([START, serialize(schema)]));
  for await (const batch of batches) {
    const message = batch.message ?? codec.encode([...batch.rows()]);
    blocks.push(new FileBlock(metadataBytes(message), message.length - metadataBytes(message), position));
    rows += batch.count;
    yield counted(message);
  }
  const footer = Footer.encode(new Footer(schema, MetadataVersion.V5, blocks, []));
  yield counted(Buffer.concat([END_OF_STREAM, footer, Buffer.from(String(rows).padStart(COUNT_DIGITS, "0"))]));
  const sha256 = hash.digest("hex");
  const footerLength = Int32Array.of(footer.length + COUNT_DIGITS + sha256.length);
  yield Buffer.concat([Buffer.from(sha256), Buffer.from(footerLength.buffer), ARROW_MAGIC]);
  onEnd({ rows, sha256 });
}

export async function openArrow(path: string, signal?: AbortSignal): Promise<copy.CopyFile> {
  const stated = await using(path, async (reader) => {
    const trailer = await reader.trailer();
    copy.requireSame(path, trailer, { ...trailer, sha256: await reader.checksum(signal) });
    return trailer;
  });
  const schema = await using(path, async (reader) => readSchema(await reader.head()));
  const header = copy.parseHeader(path, JSON.parse(schema.metadata.get(copy.MARK) ?? "null"));
  const codec = new ArrowCodec(copy.columnsOf(header), new Schema(schema.fields));
  if (!codec.isFit) throw copy.damaged(path, "has other columns than its table definition");

  async function* batches(): AsyncGenerator<copy.Batch> {
    const reader = await Reader.open(path);
    try {
      await reader.head();
      let rows = 0;
      for (let next = await reader.message(); next; next = await reader.message()) {
        const { bytes, count } = next;
        rows += count;
        yield { count, rows: () => codec.decode(bytes) };
      }
      copy.requireSame(path, stated, { rows, sha256: await reader.checksum() });
    } finally {
      await reader.file.close();
    }
  }
  return { ...stated, header, batches };
}

async function using<T>(path: string, use: (reader: Reader) => Promise<T>): Promise<T> {
  const reader = await Reader.open(path);
  return use(reader).finally(() => reader.file.close());
}

/** Goes through a file once, and hashes what it reads. */
class Reader {
  private readonly hash = createHash("sha256");
  private position = 0;

  private constructor(
    private readonly path: string,
    readonly file: FileHandle,
    private readonly size: number,
  ) {}

  static async open(path: string): Promise<Reader> {
    const file = await open(path);
    return new Reader(path, file, (await file.stat()).size);
  }

  async trailer(): Promise<copy.Trailer> {
    const length = COUNT_DIGITS + UNHASHED_BYTES;
    const [, rows, sha256] = ENDING.exec((await this.readAt(this.size - length, length)).toString("latin1")) ?? [];
    return copy.parseTrailer(this.path, { rows: Number(rows), sha256 });
  }

  /** The schema's message. */
  async head(): Promise<Buffer> {
    await this.take(START.length);
    return (await this.message())?.bytes ?? Buffer.alloc(0);
  }

  async message(): Promise<{ bytes: Buffer; count: number } | undefined> {
    const length = metadataBytes(await this.readAt(this.position, PREFIX_BYTES));
    if (length === PREFIX_BYTES) return undefined;
    const message = Message.decode(await this.readAt(this.position + PREFIX_BYTES, length - PREFIX_BYTES));
    const bytes = await this.take(length + message.bodyLength);
    return { bytes, count: message.isRecordBatch() ? message.header().length : 0 };
  }

  /** Reads what is left. */
  async checksum(signal?: AbortSignal): Promise<string> {
    const end = this.size - UNHASHED_BYTES;
    while (this.position < end) {
      signal?.throwIfAborted();
      await this.take(Math.min(READ_BYTES, end - this.position));
    }
    return this.hash.digest("hex");
  }

  private async take(length: number): Promise<Buffer> {
    const bytes = await this.readAt(this.position, length);
    this.hash.update(bytes);
    this.position += length;
    return bytes;
  }

  private async readAt(from: number, length: number): Promise<Buffer> {
    const isThere = from >= 0 && length > 0 && from + length <= this.size;
    const result = isThere && (await this.file.read(Buffer.allocUnsafeSlow(length), 0, length, from));
    if (!result || result.bytesRead < length) throw copy.damaged(this.path, copy.CUT_SHORT);
    return result.buffer;
  }
}
