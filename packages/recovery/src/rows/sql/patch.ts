// A row restore first works out a patch: a table of whole rows, each with how many copies of it the target has before
// and after. One MERGE applies it, and the same MERGE with the two counts swapped takes it back.
import {
  type Column,
  everyRow,
  isIngestionPartitioned,
  partitionColumn,
  partitionKey,
  quoteIdentifier,
  quoteTable,
  type TableDefinition,
  type TableRef,
} from "@bqbm/core";
import { namesake, sharedColumns } from "../columns.ts";
import { fieldOf, newerValues, reshape, rowHash, rowText, structOf } from "./values.ts";
import { fromVersion, ROW, type Version } from "./version.ts";

const BEFORE = "bqbm_copies_before";
const AFTER = "bqbm_copies_after";
/** Stands for _PARTITIONTIME, which no column may be called. */
const ARRIVAL: Column = { name: "bqbm_partition_time", type: "TIMESTAMP" };

export const isPatch = ({ schema }: TableDefinition): boolean => schema.fields.some(({ name }) => name === BEFORE);

/** No statement may write to a generated column. */
export const writableColumns = ({ schema }: TableDefinition): Column[] =>
  schema.fields.filter(({ generatedColumn }) => !generatedColumn);

const rowColumns = (target: TableDefinition): Column[] => [
  ...writableColumns(target),
  ...(isIngestionPartitioned(target) ? [ARRIVAL] : []),
];

export const patchColumns = (target: TableDefinition): Column[] => [
  ...rowColumns(target),
  ...[BEFORE, AFTER].map((name) => ({ name, type: "INTEGER" })),
];

const isArrival = ({ name }: Column): boolean => name === ARRIVAL.name;
const targetValue = (column: Column): string => (isArrival(column) ? "_PARTITIONTIME" : fieldOf(ROW, column));

/** Without a key, a row is known by all of its values. */
const identifying = (columns: Column[], key: string[]): Column[] =>
  key.length > 0 ? key.flatMap((name) => namesake(columns, name) ?? []) : columns;

/** A backup's rows, and the table that they are for. */
export interface Matching {
  backup: Version;
  target: Version;
  where: string;
  key: string[];
}

const sharedBy = ({ backup, target }: Matching): Column[] =>
  sharedColumns(backup.definition.schema.fields, writableColumns(target.definition), "later");

/** The columns that tell a row, as one side has them. */
const identityIn = (matching: Matching, side: "backup" | "target"): string =>
  reshape(ROW, matching[side].definition.schema.fields, identifying(sharedBy(matching), matching.key));

/**
 * Gives the keys of the target's partitions in which the backup's rows can be, or undefined if it has no partitions.
 * Where a row's identity does not tell its partition, the row may have moved, and is looked for by its key.
 */
export function locateQuery(matching: Matching): string | undefined {
  const { backup, target, where, key } = matching;
  const partition = partitionKey(target.definition, target.definition);
  if (!partition) return undefined;
  const ids = identifying(sharedBy(matching), key);
  const wanted = `(SELECT ${identityIn(matching, "backup")} AS r ${fromVersion(backup, where)})`;
  if (namesake(ids, partitionColumn(target.definition) ?? "")) {
    return `SELECT DISTINCT ${partition} FROM (SELECT r.* FROM ${wanted})`;
  }
  return `SELECT DISTINCT k FROM (SELECT ${partition} AS k, ${identityIn(matching, "target")} AS r ${fromVersion(target)})
    WHERE ${rowHash("r", ids)} IN (SELECT ${rowHash("r", ids)} FROM ${wanted})`;
}

/**
 * Subqueries for the backup's matching rows, for the target's rows, and for each of the former as it would be written,
 * beside what the target has under its identity. Use them sparingly: a statement may have only 1 MB.
 */
function subqueries(
  matching: Matching,
  partitions: string | undefined,
): Record<"wanted" | "present" | "pairs", string> {
  const { backup, target, where, key } = matching;
  const [shared, writable] = [sharedBy(matching), writableColumns(target.definition)];
  const id = `${rowHash("r", identifying(shared, key))} AS id`;
  const unit = target.definition.timePartitioning?.type ?? "DAY";
  const arrival = isIngestionPartitioned(backup.definition) ? "_PARTITIONTIME" : "CAST(NULL AS TIMESTAMP)";
  const time = isIngestionPartitioned(target.definition)
    ? `TIMESTAMP_TRUNC(IFNULL(${arrival}, CURRENT_TIMESTAMP()), ${unit})`
    : "NULL";
  // Without a key, a further copy of a row takes nothing from the copies that are there.
  const [kept, isChanged] =
    key.length > 0
      ? ["whole", `copies > 0 AND ${rowHash("restored", writable)} != ${rowHash("kept", writable)}`]
      : ["IF(FALSE, whole, NULL)", "FALSE"];
  const wanted = `(SELECT r, arrival, ${id}
    FROM (SELECT ${reshape(ROW, backup.definition.schema.fields, shared)} AS r, ${time} AS arrival ${fromVersion(backup, where)}))`;
  const present = `(SELECT whole, ${id}
    FROM (SELECT ${identityIn(matching, "target")} AS r, ${structOf(rowColumns(target.definition), targetValue)} AS whole
      ${fromVersion(target, partitions)}))`;
  const joined = `(SELECT id, r, arrival, copy, IFNULL(copies, 0) AS copies, ${kept} AS kept
    FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id) AS copy FROM ${wanted})
    LEFT JOIN (SELECT id, COUNT(*) AS copies, ANY_VALUE(whole) AS whole FROM ${present} GROUP BY id) USING (id))`;
  const pairs = `(SELECT *, copy > copies AS is_missing, ${isChanged} AS is_changed
    FROM (SELECT *, ${reshape("r", shared, writable, "kept")} AS restored FROM ${joined}))`;
  return { wanted, present, pairs };
}

/** Gives how many rows match, are missing and have changed, and how many keys the backup and the target have twice. */
export const countQuery = (matching: Matching, partitions: string | undefined): string =>
  `SELECT COUNT(*), COUNTIF(is_missing), COUNTIF(is_changed), COUNTIF(copy = 2), COUNTIF(copy = 1 AND copies > 1)
    FROM ${subqueries(matching, partitions).pairs}`;

/** Gives the rows of the patch. */
export function patchQuery(matching: Matching, partitions: string | undefined): string {
  const { target, key } = matching;
  const columns = rowColumns(target.definition);
  const { wanted, present, pairs } = subqueries(matching, partitions);
  const withArrival = structOf(columns, (column) =>
    isArrival(column) ? `IFNULL(${fieldOf("kept", column)}, arrival)` : fieldOf("restored", column),
  );
  const entries =
    key.length > 0
      ? `(SELECT IF(had = 1, kept, ${withArrival}) AS r, had, 1 - had AS has FROM ${pairs} CROSS JOIN UNNEST([0, 1]) AS had
        WHERE IF(copy > 1 OR copies > 1, ERROR('A key has more than one row. Plan the restore again.'), is_changed OR (is_missing AND had = 0)))`
      : `(SELECT ${withArrival} AS r, 0 AS had, 1 AS has FROM ${pairs} WHERE is_missing
        UNION ALL SELECT whole, 1, 1 FROM ${present} WHERE id IN (SELECT id FROM ${wanted}))`;
  return `SELECT r.*, had, has FROM (
      SELECT ANY_VALUE(r) AS r, SUM(had) AS had, SUM(has) AS has
      FROM (SELECT *, ${rowHash("r", columns)} AS content FROM ${entries}) GROUP BY content)
    WHERE had != has`;
}

export interface Patch {
  table: TableRef;
  definition: TableDefinition;
  key: string[];
  /** True to take the patch back. */
  isReversed: boolean;
}

/** The columns of the target that a patch holds. */
export const patchedColumns = ({ schema }: TableDefinition): Column[] =>
  schema.fields.filter((column) => column.name !== BEFORE && column.name !== AFTER && !isArrival(column));

/** Gives the key of each partition that a patch touches, or undefined if it cannot tell. */
export function touchedQuery({ table, definition }: Patch, target: TableDefinition): string | undefined {
  const arrival = namesake(definition.schema.fields, ARRIVAL.name);
  const column = isIngestionPartitioned(target) ? arrival?.name : partitionColumn(target);
  if (!column || !namesake(definition.schema.fields, column)) return undefined;
  const layout = {
    ...target,
    timePartitioning: target.timePartitioning && { ...target.timePartitioning, field: column },
  };
  return `SELECT DISTINCT ${partitionKey(layout, layout)} FROM ${quoteTable(table)}`;
}

/** The columns of a patch that its target has too. */
const appliedColumns = ({ definition }: Patch, target: Version): Column[] => [
  ...patchedColumns(definition),
  ...(isIngestionPartitioned(target.definition) && definition.schema.fields.some(isArrival) ? [ARRIVAL] : []),
];

const inTarget = (some: Column[]): string => `SHA256(${rowText(some, targetValue)})`;

/** Changes only rows that are still as the patch found them, so whatever it replaces is in the patch. */
export function mergeStatement(patch: Patch, target: Version, partitions: string | undefined): string {
  const { table, definition, key, isReversed } = patch;
  const [from, to] = isReversed ? [AFTER, BEFORE] : [BEFORE, AFTER];
  const values = patchedColumns(definition);
  const columns = appliedColumns(patch, target);
  const ids = identifying(columns, key);
  // Deleting a row would lose what it has got in a column that is newer than the patch.
  const hasNewerValue = newerValues(ROW, values, writableColumns(target.definition));
  const entries = `(SELECT ${structOf(columns, (column) => fieldOf(ROW, column))} AS r, ${rowHash(ROW, ids)} AS id,
        ${rowHash(ROW, columns)} AS content, ${from} AS had, ${to} AS has
      FROM ${quoteTable(table)} AS ${ROW})`;
  const changes = `SELECT IF(copy = 0, id, NULL) AS bqbm_id, had = has AS bqbm_is_update, r AS bqbm_new
    FROM (SELECT id, SUM(had) AS had, SUM(has) AS has, MAX(IF(had > 0, content, NULL)) AS expected FROM ${entries} GROUP BY id)
    LEFT JOIN (SELECT id, r FROM ${entries} WHERE has > 0) USING (id)
    LEFT JOIN (SELECT ${inTarget(ids)} AS id, COUNT(*) AS copies, MAX(${inTarget(columns)}) AS found,
        LOGICAL_OR(${hasNewerValue.join(" OR ") || "FALSE"}) AS has_newer_value
      ${fromVersion(target, partitions)} GROUP BY 1) USING (id)
    CROSS JOIN UNNEST(GENERATE_ARRAY(IF(had < has, had + 1, 0), IF(had = has, 0, has))) AS copy
    WHERE IFNULL(copies, 0) = had AND (had = 0 OR found = expected) AND (had <= has OR has_newer_value IS NOT TRUE)`;
  const nameOf = (column: Column): string => (isArrival(column) ? "_PARTITIONTIME" : quoteIdentifier(column.name));
  const newValue = (column: Column): string => fieldOf("bqbm_new", column);
  const assignments = values.map((column) => `${nameOf(column)} = ${newValue(column)}`);
  // No clause can delete only some of several equal rows. So all of them go, and those that stay are inserted again.
  return [
    `MERGE ${quoteTable(target.table)} AS ${ROW} USING (${changes}) AS bqbm_change`,
    `ON ${inTarget(ids)} = bqbm_id AND ${partitions ?? everyRow(target.definition)}`,
    ...(key.length > 0 ? [`WHEN MATCHED AND bqbm_is_update THEN UPDATE SET ${assignments.join(", ")}`] : []),
    ...(isReversed ? ["WHEN MATCHED THEN DELETE"] : []),
    `WHEN NOT MATCHED AND bqbm_id IS NULL THEN INSERT (${columns.map(nameOf).join(", ")}) VALUES (${columns.map(newValue).join(", ")})`,
  ].join("\n");
}

/**
 * Gives how many of the rows that a patch adds the target has more often than the patch meant, and the least of their
 * keys. A key's second row may be in any partition, unless the key tells which.
 */
export function doubledQuery(patch: Patch, target: Version, partitions: string | undefined): string {
  const { table, key, isReversed } = patch;
  const [from, to] = isReversed ? [AFTER, BEFORE] : [BEFORE, AFTER];
  const ids = identifying(appliedColumns(patch, target), key);
  const isConfined = key.length === 0 || namesake(ids, partitionColumn(target.definition) ?? "") !== undefined;
  const example =
    key.length > 0 ? `TO_JSON_STRING(${structOf(ids, (column) => fieldOf(ROW, column))})` : "CAST(NULL AS STRING)";
  return `SELECT COUNT(*), MIN(example)
    FROM (SELECT ${rowHash(ROW, ids)} AS id, SUM(${from}) AS had, SUM(${to}) AS has, MIN(${example}) AS example
      FROM ${quoteTable(table)} AS ${ROW} GROUP BY 1)
    JOIN (SELECT ${inTarget(ids)} AS id, COUNT(*) AS copies ${fromVersion(target, isConfined ? partitions : undefined)} GROUP BY 1) USING (id)
    WHERE had < has AND copies > has`;
}

/** Gives how many rows a patch is meant to add, change or remove. */
export const sizeQuery = ({ table, definition, key }: Patch): string =>
  key.length > 0
    ? `SELECT COUNT(DISTINCT ${rowHash(ROW, identifying(definition.schema.fields, key))}) FROM ${quoteTable(table)} AS ${ROW}`
    : `SELECT SUM(${AFTER} - ${BEFORE}) FROM ${quoteTable(table)}`;
