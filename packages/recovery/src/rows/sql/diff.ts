// The one query that compares two versions of a table. It reads each once, for counts and samples alike.
import type { Column } from "@bqbm/core";
import { fieldOf, reshape, rowText } from "./values.ts";
import { fromVersion, ROW, type Version } from "./version.ts";

/** A sample's values are cut to this many characters. */
const MAX_VALUE_LENGTH = 200;

export interface Comparison {
  /** Those that both versions have. */
  columns: Column[];
  /** Empty to compare whole rows. */
  key: string[];
  conditions: (string | undefined)[];
  samples: number;
}

/** Each value is JSON text, or `NULL`. */
export type SampleRow = Record<string, string>;

export interface RowDifferences {
  /** How many rows were read on each side. */
  compared: { before: number; after: number };
  added: number;
  removed: number;
  changed: number;
  changedColumns: { column: string; rows: number }[];
  /** How many keys have more than one row. Their rows count as added or removed, never as changed. */
  duplicateKeys: { before: number; after: number };
  samples: { added: SampleRow[]; removed: SampleRow[]; changed: { before: SampleRow; after: SampleRow }[] };
}

export function sideQuery(version: Version, { columns, key, conditions }: Comparison, isAfter: boolean): string {
  const textOf = (some: Column[]): string => rowText(some, (column) => fieldOf("r", column));
  const id =
    key.length > 0 ? textOf(columns.filter(({ name }) => key.includes(name))) : `TO_HEX(SHA256(${textOf(columns)}))`;
  const row = columns.length > 0 ? reshape(ROW, version.definition.schema.fields, columns) : "1";
  return `SELECT ${isAfter} AS is_after, ${id} AS id, ${textOf(columns)} AS cells
    FROM (SELECT ${row} AS r ${fromVersion(version, ...conditions)})`;
}

export function diffQuery(before: Version, after: Version, comparison: Comparison): string {
  const { columns, key, samples } = comparison;
  const sample = (condition: string, value: string): string =>
    samples === 0
      ? "'[]'"
      : `TO_JSON_STRING(ARRAY_AGG(IF(${condition}, ${value}, NULL) IGNORE NULLS ORDER BY LENGTH(id), id LIMIT ${samples}))`;
  const cut = (cells: string): string =>
    `ARRAY_TO_STRING(ARRAY(SELECT SUBSTR(cell, 1, ${MAX_VALUE_LENGTH + 1}) FROM UNNEST(${cells}) AS cell WITH OFFSET AS n ORDER BY n), '\\n')`;
  const results = [
    "SUM(had)",
    "SUM(has)",
    "SUM(IF(is_changed, 0, gained))",
    "SUM(IF(is_changed, 0, lost))",
    "COUNTIF(is_changed)",
    `COUNTIF(${key.length > 0} AND had > 1)`,
    `COUNTIF(${key.length > 0} AND has > 1)`,
    sample("gained > 0 AND NOT is_changed", cut("later")),
    sample("lost > 0 AND NOT is_changed", cut("earlier")),
    sample("is_changed", `CONCAT(${cut("earlier")}, '\\r', ${cut("later")})`),
    ...columns.map((_, n) => `COUNTIF(is_changed AND earlier[SAFE_OFFSET(${n})] != later[SAFE_OFFSET(${n})])`),
  ];
  return `WITH bqbm_copies AS (
      SELECT id, cells, COUNTIF(NOT is_after) AS had, COUNTIF(is_after) AS has
      FROM (${sideQuery(before, comparison, false)} UNION ALL ${sideQuery(after, comparison, true)})
      GROUP BY id, cells),
    bqbm_keys AS (
      SELECT id, SUM(had) AS had, SUM(has) AS has, SUM(GREATEST(had - has, 0)) AS lost, SUM(GREATEST(has - had, 0)) AS gained,
        SPLIT(MAX(IF(had > has, cells, NULL)), '\\n') AS earlier, SPLIT(MAX(IF(has > had, cells, NULL)), '\\n') AS later
      FROM bqbm_copies GROUP BY id)
    SELECT ${results.join(", ")} FROM (SELECT *, had = 1 AND has = 1 AND lost = 1 AS is_changed FROM bqbm_keys)`;
}

/** Reads the one row that `diffQuery` gives. */
export function readDifferences(result: (string | null)[], { columns }: Comparison): RowDifferences {
  const count = (index: number): number => Number(result[index] ?? 0);
  const texts = (index: number): string[] => JSON.parse(result[index] ?? "null") ?? [];
  const rowOf = (text = ""): SampleRow => {
    const cells = text.split("\n").map((cell) => {
      const characters = [...cell];
      return characters.length > MAX_VALUE_LENGTH ? `${characters.slice(0, MAX_VALUE_LENGTH).join("")}…` : cell;
    });
    return Object.fromEntries(columns.map(({ name }, n) => [name, cells[n] ?? ""]));
  };
  const changed = texts(9).map((text) => text.split("\r"));
  return {
    compared: { before: count(0), after: count(1) },
    added: count(2),
    removed: count(3),
    changed: count(4),
    changedColumns: columns
      .map(({ name }, n) => ({ column: name, rows: count(10 + n) }))
      .filter(({ rows }) => rows > 0),
    duplicateKeys: { before: count(5), after: count(6) },
    samples: {
      added: texts(7).map(rowOf),
      removed: texts(8).map(rowOf),
      changed: changed.map(([before, after]) => ({ before: rowOf(before), after: rowOf(after) })),
    },
  };
}
