// A file's bytes and text, a piece at a time, and what reading them finds.
import { constants, gunzipSync } from "node:zlib";
import { type Column, InputError } from "@bqbm/core";
import { decode, GZIP_MAGIC, type TextForm } from "../files/text.ts";
import type { JobOptions, LoadValues } from "./options.ts";
import type { InferredType } from "./types.ts";

export const SAMPLE_BYTES = 256 * 1024;
/** BigQuery's limit. */
export const MAX_ROW_BYTES = 100_000_000;
const RANGE_BYTES = 4 * 1024 * 1024;
const PIECE_BYTES = 64 * 1024;
const SAVE_AGAIN = "Save the file as UTF-8 or, for CSV, set configuration.load.encoding to ISO-8859-1.";

export interface ReadRequest {
  source: SourceFile;
  options: JobOptions;
  /** The columns of a layer or of the existing table. */
  known?: Column[];
  /** Learns the types of the columns that are not known. */
  shape: InferredType;
}

export interface Reading {
  /** The job's schema. It is asked for once every file of the table has been read. */
  columns(): Column[] | undefined;
  /** The file's own columns, where the job does not state them. */
  names?: string[];
  /** What else the job needs to read the file as it is. */
  settings?: LoadValues;
  notes: string[];
  hasLineBreaks?: boolean;
  /** BigQuery itself refuses a row that is laid out unlike these, so a sample will do. */
  isSelfChecking?: boolean;
  /** The job adds a column whose type follows from its values, so no sample will do. Asked like `columns`. */
  infersTypes?(): boolean;
  /** Why BigQuery cannot read the file as it is. Completes "It ...". */
  untidy?: string | null | false;
  /** The rows alone, in BigQuery's own dialect and with these columns. */
  tidy?(source: SourceFile, columns: Column[]): AsyncIterable<string>;
}

export class SourceFile implements TextForm {
  /** Known once some text or a sample has been read. */
  isGzip = false;
  byteOrderMark?: string | null;
  readonly badGzip = (cause: string): Error =>
    new InputError(`Its gzip data is damaged (${cause}). Compress it again.`);
  readonly badLine = (line: number): Error => new InputError(`Line ${line} is not UTF-8. ${SAVE_AGAIN}`);
  private start?: Promise<Buffer>;

  constructor(
    readonly size: number,
    readonly read: (start: number, length: number) => Promise<Buffer>,
    readonly encoding = "UTF-8",
  ) {}

  private async first(): Promise<Buffer> {
    this.start ??= this.read(0, SAMPLE_BYTES);
    this.isGzip = GZIP_MAGIC.equals((await this.start).subarray(0, 2));
    return this.start;
  }

  private async *bytes(): AsyncGenerator<Buffer> {
    for (let at = 0; at < this.size; ) {
      const range = await (at === 0 ? this.first() : this.read(at, Math.min(at, RANGE_BYTES)));
      for (let from = 0; from < range.length; from += PIECE_BYTES) yield range.subarray(from, from + PIECE_BYTES);
      at += range.length;
    }
  }

  /** A large file's first rows and, unless it is gzipped, its last. No cut falls inside quotes. */
  async sample(): Promise<SourceFile> {
    let start = await this.first();
    if (this.isGzip) start = gunzipSync(start.subarray(0, PIECE_BYTES), { finishFlush: constants.Z_SYNC_FLUSH });
    const [head] = /^(?:[^"]|"[^"]*")*[\r\n]/.exec(start.toString("latin1", 0, SAMPLE_BYTES)) ?? [""];
    // Too little of the start would let a later row pass for the header.
    if (head.length < PIECE_BYTES / 2) throw new InputError("The file has no sample.");
    const end = this.isGzip ? Buffer.alloc(0) : await this.read(this.size - SAMPLE_BYTES, SAMPLE_BYTES);
    const lines = end.toString("latin1").split(/(?<=[\r\n])/);
    const cut = lines.findLastIndex((line, at) => at === 0 || line.split('"').length % 2 === 0);
    const bytes = Buffer.from(head + lines.slice(cut + 1).join(""), "latin1");
    return new SourceFile(bytes.length, async (from, length) => bytes.subarray(from, from + length), this.encoding);
  }

  async *text(): AsyncGenerator<string> {
    await this.first();
    yield* decode(this.bytes(), this);
  }

  /** The first piece of text that is more than spaces. @throws InputError */
  async opening(): Promise<string> {
    for await (const piece of this.text()) if (piece.trim()) return piece;
    throw new InputError("The file is empty.");
  }
}
