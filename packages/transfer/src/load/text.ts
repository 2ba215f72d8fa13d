// A file's bytes and text, a piece at a time, and what reading them finds.
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { type Column, InputError } from "@bqbm/core";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import type { JobOptions } from "./options.ts";
import type { InferredType } from "./types.ts";

/** How much is checked of a large file whose columns are known. */
export const SAMPLE_BYTES = 256 * 1024;
/** BigQuery's limit. */
export const MAX_ROW_BYTES = 100_000_000;
const RANGE_BYTES = 4 * 1024 * 1024;
const PIECE_BYTES = 64 * 1024;

export interface ReadRequest {
  source: SourceFile;
  options: JobOptions;
  /** The columns of a layer or of the existing table. */
  known?: Column[];
  /** Learns the types of the columns that are not known. */
  shape: InferredType;
  readsWhole: boolean;
}

export interface Reading {
  /** The job's schema. It is asked for once every file of the table has been read. */
  columns(): Column[] | undefined;
  /** The file's own columns, where the job does not state them. */
  names?: string[];
  /** What else the job needs to read the file as it is. */
  settings?: Parameters<JobOptions["set"]>[1];
  notes: string[];
  isSampled?: boolean;
  isGzip?: boolean;
  hasLineBreaks?: boolean;
  /** Why BigQuery cannot read the file as it is. Completes "It ...". */
  untidy?: string;
  /** The rows alone, in BigQuery's own dialect and with these columns. */
  tidy?(source: SourceFile, columns: Column[]): AsyncIterable<string>;
}

export class SourceFile {
  /** These two are known once some text has been read. */
  isGzip = false;
  byteOrderMark?: string | null;
  private start?: Promise<Buffer>;

  constructor(
    readonly size: number,
    readonly read: (start: number, length: number) => Promise<Buffer>,
    private readonly encoding = "UTF-8",
  ) {}

  first(): Promise<Buffer> {
    this.start ??= this.read(0, SAMPLE_BYTES);
    return this.start;
  }

  private async *bytes(): AsyncGenerator<Buffer> {
    for (let at = 0; at < this.size; ) {
      const range = await (at === 0 ? this.first() : this.read(at, Math.min(at, RANGE_BYTES)));
      for (let from = 0; from < range.length; from += PIECE_BYTES) yield range.subarray(from, from + PIECE_BYTES);
      at += range.length;
    }
  }

  /** Unzipped and decoded, without a byte order mark. @throws InputError */
  async *text(): AsyncGenerator<string> {
    this.isGzip = (await this.first()).toString("hex", 0, 2) === "1f8b";
    let decoder: InstanceType<typeof TextDecoder> | undefined;
    let [line, piece] = [1, Buffer.alloc(0)];
    try {
      for await (piece of this.isGzip ? pipeline(this.bytes(), createGunzip(), () => {}) : this.bytes()) {
        if (!decoder) this.byteOrderMark = getBOMEncoding(piece);
        decoder ??= new TextDecoder(this.byteOrderMark ?? this.encoding, { fatal: true });
        const text = decoder.decode(piece, { stream: true });
        line += text.split("\n").length - 1;
        yield text;
      }
      decoder?.decode();
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (/^Z_/.test(`${code}`))
        throw new InputError(`The file's gzip data is damaged (${message}). Compress it again.`);
      if (!(error instanceof TypeError)) throw error;
      line += (piece.toString().split(/(?<=[^\uFFFD])\uFFFD/)[0] ?? "").split("\n").length - 1;
      const advice = "Save the file as UTF-8 or, for CSV, set configuration.load.encoding to ISO-8859-1.";
      throw new InputError(`Line ${line} is not UTF-8. ${advice}`);
    }
  }
}
