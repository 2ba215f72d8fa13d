// Has BigQuery look through a text file where it lies in Cloud Storage, for any row that matches a pattern.
import { CloudError, digest } from "@bqbm/core";
import { type ExternalTable, type Query, queryRows } from "./query.ts";
import type { BigQueryRest } from "./rest.ts";
import { JobFailed, type RunOptions } from "./run-job.ts";

type Dialect = NonNullable<ExternalTable["csvOptions"]>;

/** What to look for. Its patterns are RE2's, ignore case, and see a NUL between cells. */
export interface RowCheck {
  /** If it leaves `allowQuotedNewlines` open, a file that fails without it is tried with it. */
  dialect: Dialect;
  /** For each cell, a pattern of what it must not begin with, if any. */
  cells: (string | undefined)[];
  /** Patterns that no row may hold. */
  rows: string[];
  /** Each row must be a JSON object with no name twice, and hold this pattern. */
  json?: string;
  isUtf8: boolean;
  isGzip: boolean;
}

/** What JavaScript's `trim` removes. */
export const RE2_SPACES = String.raw`[\s\v\pZ\x{FEFF}]*`;

export const re2Literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|-]/g, "\\$&");

/** A decoded file would hide its bad bytes, so the query reads bytes, and this is NULL where they are not UTF-8. */
const DECODED = String.raw`IF(REGEXP_CONTAINS(bytes, r'[^\x00-\x7F]'), SAFE_CAST(CODE_POINTS_TO_BYTES(TO_CODE_POINTS(bytes)) AS STRING), bytes)`;
const parsed = (text: string): string => `SAFE.PARSE_JSON(${text}, wide_number_mode => 'round')`;
const colonsIn = (text: string): string => `LENGTH(${text}) - LENGTH(REPLACE(${text}, ':', ''))`;
/** Parsing drops a member whose name comes again, and its colon with it. */
const IS_ODD_JSON = `${parsed("text")} IS NULL OR ${colonsIn("text")} != ${colonsIn("members")}`;

function queryOf({ cells, rows, json, isUtf8 }: RowCheck): { sql: string; parameters: Record<string, string> } {
  const parameters: Record<string, string> = {};
  const holds = (text: string, pattern: string): string => {
    const name = `pattern${Object.keys(parameters).length}`;
    parameters[name] = `(?i)${pattern}`;
    return `REGEXP_CONTAINS(${text}, @${name})`;
  };
  const joined = (takes: (pattern?: string) => boolean): string =>
    `ARRAY_TO_STRING([${cells.flatMap((pattern, at) => (takes(pattern) ? `c${at}` : []))}], '\\x00', '')`;
  const faults = ["text IS NULL", holds("text", rows.join("|"))];
  for (const pattern of new Set(cells)) {
    const alike = joined((other) => other === pattern);
    if (pattern) faults.push(holds(alike, `(^|\\x00)(${pattern})`));
  }
  let table = `(SELECT *, ${isUtf8 ? DECODED : "bytes"} AS text FROM (SELECT *, ${joined(() => true)} AS bytes FROM file))`;
  if (json) {
    table = `(SELECT *, TO_JSON_STRING(${parsed("LOWER(text)")}) AS members FROM ${table})`;
    faults.push(IS_ODD_JSON, `NOT ${holds("text", json)}`);
  }
  return { sql: `SELECT 1 FROM ${table} WHERE ${faults.join(" OR ")} LIMIT 1`, parameters };
}

/**
 * The file must not change: a repeated call takes up the first call's job.
 * @returns The dialect in which every row is plain. None if a row is not, or if the query cannot run.
 */
export async function findPlainDialect(
  rest: BigQueryRest,
  job: Pick<Query, "project" | "location" | "labels">,
  uri: string,
  check: RowCheck,
  options?: RunOptions,
): Promise<Dialect | undefined> {
  const { allowQuotedNewlines: stated } = check.dialect;
  // Without it, BigQuery reads a file in parallel.
  for (const allowQuotedNewlines of stated === undefined ? [false, true] : [stated]) {
    const dialect = { ...check.dialect, allowQuotedNewlines };
    const file: ExternalTable = {
      sourceUris: [uri],
      sourceFormat: "CSV",
      compression: check.isGzip ? "GZIP" : "NONE",
      csvOptions: { ...dialect, encoding: "ISO-8859-1" },
      schema: { fields: check.cells.map((_, at) => ({ name: `c${at}`, type: "STRING" })) },
    };
    const query = { ...job, ...queryOf(check), tableDefinitions: { file } };
    try {
      const jobId = `bqbm_check_${digest(query, 40)}`;
      return (await queryRows(rest, { ...query, jobId }, options)).length === 0 ? dialect : undefined;
    } catch (error) {
      if (!(error instanceof JobFailed || (error instanceof CloudError && error.kind === "permanent"))) throw error;
    }
  }
  return undefined;
}
