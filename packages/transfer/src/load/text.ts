// A file's bytes and text, a piece at a time, and what reading them finds.
import { type Column, InputError } from "@bqbm/core";
import type { RowCheck } from "@bqbm/gcp";
import { decode, GZIP_MAGIC, type TextForm } from "../files/text.ts";
import type { JobOptions, LoadValues } from "./options.ts";
import type { InferredType } from "./types.ts";

/** How much of a file settles its layout. */
export const START_BYTES = 256 * 1024;
/** BigQuery's limit. */
export const MAX_ROW_BYTES = 100_000_000;
const RANGE_BYTES = 4 * 1024 * 1024;
const PIECE_BYTES = 64 * 1024;
export const EMPTY = "The file is empty. Export it again or, to empty a table, use TRUNCATE TABLE.";
const SAVE_AGAIN = "Save the file as UTF-8 or, for CSV, set configuration.load.encoding to ISO-8859-1.";

export interface ReadRequest {
  source: SourceFile;
  options: JobOptions;
  /** The columns of a layer or of the existing table. */
  known?: Column[];
  /** Learns the types of the columns that are not known. */
  shape: InferredType;
  /** If its start is plain, the rest may be left to a query. */
  mayStop?: boolean;
}

export interface Reading {
  /** The job's schema. It is asked for once every file of the table has been read. */
  columns(): Column[] | undefined;
  /** The file's own columns, where all files of a set must have the same. */
  names?: string[];
  /** What else the job needs to read the file as it is. */
  settings?: LoadValues;
  notes: string[];
  hasLineBreaks?: boolean;
  isGzip?: boolean;
  /** Set if only the start was read: what a query must look for in the rest. */
  check?: RowCheck;
  /** BigQuery would misread the file as it is. */
  isUntidy?: boolean;
  /** The rows alone, in BigQuery's own dialect and with these columns. */
  tidy?(source: SourceFile, columns: Column[]): AsyncIterable<string>;
}

export class SourceFile implements TextForm {
  /** Known once some text has been read. */
  isGzip = false;
  byteOrderMark?: string | null;
  readonly badGzip = (cause: string): Error =>
    new InputError(`Its gzip data is damaged (${cause}). Compress it again.`);
  readonly badLine = (line: number): Error => new InputError(`Line ${line} is not UTF-8. ${SAVE_AGAIN}`);
  private start?: Buffer;

  constructor(
    readonly size: number,
    readonly read: (start: number, length: number) => Promise<Buffer>,
    readonly encoding = "UTF-8",
    private readonly onUnzipped?: (length: number) => void,
  ) {}

  private async *bytes(start: Buffer): AsyncGenerator<Buffer> {
    for (let at = 0; at < this.size; ) {
      const range = at === 0 ? start : await this.read(at, Math.min(at, RANGE_BYTES));
      for (let from = 0; from < range.length; from += PIECE_BYTES) yield range.subarray(from, from + PIECE_BYTES);
      at += range.length;
    }
  }

  async *text(): AsyncGenerator<string> {
    this.start ??= await this.read(0, START_BYTES);
    this.isGzip = GZIP_MAGIC.equals(this.start.subarray(0, 2));
    for await (const piece of decode(this.bytes(this.start), this)) {
      if (this.isGzip) this.onUnzipped?.(piece.length);
      yield piece;
    }
  }

  /** The first piece of text that is more than spaces. @throws InputError */
  async opening(): Promise<string> {
    for await (const piece of this.text()) if (piece.trim()) return piece;
    throw new InputError(EMPTY);
  }
}
