// What a downloaded file holds, whatever its format.
import {
  type Column,
  InputError,
  isoTimeSchema,
  rowPolicySchema,
  tableDefinitionSchema,
  tableRefSchema,
} from "@bqbm/core";
import { z } from "zod";
import type { ArrowCodec } from "../values/arrow.ts";
import { type Row, type Shape, shapeOf } from "../values/types.ts";

/** Names our part of a file. No column can have this name. */
export const MARK = "$bqbm";
export const PARTITION_TIME: Column = { name: "_PARTITIONTIME", type: "TIMESTAMP" };

const headerSchema = z.object({
  formatVersion: z.literal(1),
  source: tableRefSchema,
  instant: isoTimeSchema,
  definition: tableDefinitionSchema,
  /** Null when whoever downloaded the table could not read them. */
  rowPolicies: z.array(rowPolicySchema).nullable(),
  /** True when each row ends in the ingestion-time partition that it came from. */
  hasPartitionTime: z.boolean(),
});
export type Header = z.infer<typeof headerSchema>;

const trailerSchema = z.object({ rows: z.number(), sha256: z.string() });
export type Trailer = z.infer<typeof trailerSchema>;

/** Some rows, and the Arrow message that holds them if they came as one. */
export interface Batch {
  count: number;
  rows(): Iterable<Row>;
  message?: Uint8Array;
}

/** A table on its way into a file. */
export interface TableCopy {
  header: Header;
  codec: ArrowCodec;
  batches: AsyncIterable<Batch>;
}

/** A file that has been found whole. */
export interface CopyFile extends Trailer {
  header: Header;
  /** Reads it again. @throws InputError, at the latest after the last batch, if it has changed since. */
  batches(): AsyncIterable<Batch>;
}

export function columnsOf({ definition, hasPartitionTime }: Header): Shape[] {
  return [...definition.schema.fields, ...(hasPartitionTime ? [PARTITION_TIME] : [])].map(shapeOf);
}

const ADVICE =
  "Use the file as bqbm download wrote it. To load an edited NDJSON file, keep its first line and put it in a bucket for bqbm load.";

export const damaged = (path: string, problem: string, cause?: unknown): InputError =>
  new InputError(`${path} ${problem}. ${ADVICE}`, { cause });

const NOT_OURS = "does not start with a table definition: bqbm download did not write it, or it was saved anew";
export const CUT_SHORT = "does not end in its checksum: it was cut short, or written or saved anew by another program";

export function parseHeader(path: string, json: unknown): Header {
  const version = (json as Partial<Header> | undefined)?.formatVersion;
  if (Number(version) > 1) throw new InputError(`${path} has format version ${version}. Upgrade bqbm to read it.`);
  if (!json) throw damaged(path, NOT_OURS);
  try {
    const header = headerSchema.parse(json);
    columnsOf(header);
    return header;
  } catch (error) {
    throw damaged(path, "has a table definition that was edited or damaged", error);
  }
}

export function parseTrailer(path: string, json: unknown): Trailer {
  const { data } = trailerSchema.safeParse(json);
  if (!data) throw damaged(path, CUT_SHORT);
  return data;
}

export function requireSame(path: string, stated: Trailer, found: Trailer): void {
  if (found.rows !== stated.rows) throw damaged(path, `has ${found.rows} rows, but was written with ${stated.rows}`);
  if (found.sha256 !== stated.sha256) throw damaged(path, "does not match its checksum: it was edited or damaged");
}
