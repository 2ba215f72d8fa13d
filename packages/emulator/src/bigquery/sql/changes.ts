// INSERT, UPDATE, DELETE, MERGE and DROP. Each works out its effect first, and applies it when the job ends.

import { notImplemented } from "../../host/errors.ts";
import { type Definition, fieldsOf, type TableRef, typeOf } from "../definition.ts";
import { bigQueryError } from "../errors.ts";
import type { JobContext, Work } from "../jobs/kind.ts";
import {
  appendPartitions,
  makePartition,
  NO_PARTITIONS,
  type Partition,
  type Partitions,
  partitionRows,
  withinJobLimit,
} from "../partitions.ts";
import { requireDelete, requireOnTable } from "../permissions.ts";
import { rowAccessDenied, seesAllRows } from "../row-access.ts";
import { tableName } from "../tables.ts";
import { parseRow, type Row } from "../values/rows.ts";
import type { Warehouse } from "../warehouse.ts";
import { type Binder, type Defaults, resolveName } from "./binder.ts";
import type { Session } from "./engine.ts";
import type { Change } from "./evaluation.ts";
import { mergeChanges } from "./merge.ts";
import { type Relation, storedRelation } from "./relations.ts";
import { namesOf, Syntax } from "./syntax.ts";

export interface Statement {
  context: JobContext;
  session: Session;
  syntax: Syntax;
  binder: Binder;
  defaults: Defaults;
}

type Dml = "INSERT" | "UPDATE" | "DELETE" | "MERGE";

const counterOf = ({ index, row }: Change): string =>
  index === undefined ? "insertedRowCount" : row ? "updatedRowCount" : "deletedRowCount";

export async function startDml(
  { context, session, syntax, binder, defaults }: Statement,
  statementType: Dml,
): Promise<Work> {
  const { warehouse, caller, isDryRun } = context;
  const { targetPath, alias } = syntax.statement;
  const source = binder.read(resolveName(namesOf(targetPath).join("."), defaults));
  const { ref } = source;
  requireOnTable(context, ref, "updateData");
  const { definition, partitions, createdAt } = warehouse.tables.writable(ref);
  if (!seesAllRows(warehouse, source.policies, caller)) throw rowAccessDenied(ref);
  const isInsert = statementType === "INSERT";
  const stored = storedRelation(source);
  const target: Relation = isInsert ? { ...stored, requiredFilter: undefined, rows: () => [] } : stored;
  const name = binder.evaluation.add(target, { isChanged: !isInsert });
  const sql = await binder.bind(syntax, defaults, [binder.rename(targetPath, name, !isInsert && !alias)]);
  if (isDryRun || statementType === "MERGE") await binder.evaluation.analyze(sql);
  if (isDryRun) return { estimate: { statementType }, finish: () => ({ statementType }) };
  const changes = await (statementType === "MERGE"
    ? mergeChanges(binder.evaluation, await Syntax.parse(session, sql), target)
    : binder.evaluation.modify(sql, target));
  return {
    finish: () => {
      const current = warehouse.tables.writable(ref);
      const isSame = current.createdAt === createdAt && current.definition.schema === definition.schema;
      const moved = isSame ? inPresentOrder(changes, partitions, current.partitions) : undefined;
      if (!moved) {
        throw bigQueryError(
          "invalidQuery",
          `Could not serialize access to table ${tableName(ref)} due to concurrent update`,
        );
      }
      if (changes.length > 0) apply(warehouse, ref, moved);
      const dmlStats: Record<string, string> = {};
      for (const counter of changes.map(counterOf)) dmlStats[counter] = String(Number(dmlStats[counter] ?? 0) + 1);
      return { statementType, numDmlAffectedRows: String(changes.length), dmlStats };
    },
  };
}

/**
 * Rows that were appended meanwhile are no conflict, and neither is a change to another partition.
 * @returns The changes by their rows' present positions, or undefined if a partition of theirs has been rewritten.
 */
function inPresentOrder(changes: Change[], read: Partitions, present: Partitions): Change[] | undefined {
  const starts = new Map<string, number>();
  let total = 0;
  for (const [id, { rows }] of present) {
    starts.set(id, total);
    total += rows;
  }
  const positions = [...read].flatMap(([id, { chunks, rows }]) => {
    const isIntact = chunks.every((chunk, index) => present.get(id)?.chunks[index] === chunk);
    return Array.from({ length: rows }, (_, index) => (isIntact ? (starts.get(id) ?? 0) + index : -1));
  });
  // A row of the streaming buffer stays beyond the stored ones.
  const moved = changes.map(({ index, row }) => ({
    row,
    index: index === undefined ? index : (positions[index] ?? total),
  }));
  return moved.some(({ index }) => index === -1) ? undefined : moved;
}

function apply({ tables, settings, now }: Warehouse, ref: TableRef, changes: Change[]): void {
  const { definition, partitions } = tables.get(ref);
  const added = intoPartitions(
    definition,
    changes.flatMap(({ row }) => (row ? [row] : [])),
    now(),
  );
  const removed = new Set(changes.flatMap(({ index }) => index ?? []));
  let index = 0;
  const kept = [...partitions].flatMap(([id, partition]): [string, Partition][] => {
    const rows = partition.chunks.flat().filter(() => !removed.delete(index++));
    if (rows.length === partition.rows) return [[id, partition]];
    const modifiedAt = settings.quirks.deleteMovesPartitionTime ? now() : partition.modifiedAt;
    return rows.length > 0 ? [[id, makePartition(definition, rows, modifiedAt)]] : [];
  });
  if (removed.size > 0) {
    throw bigQueryError(
      "invalidQuery",
      `UPDATE or DELETE statement over table ${tableName(ref)} would affect rows in the streaming buffer, which is not supported`,
    );
  }
  tables.commit(ref, { partitions: appendPartitions(new Map(kept), added, now()) });
}

/** A row that has a _PARTITIONTIME goes to that partition. */
function intoPartitions(definition: Definition, rows: Row[], now: number): Partitions {
  const groups = new Map<unknown, Row[]>();
  for (const row of rows) {
    const group = groups.get(row._PARTITIONTIME) ?? [];
    group.push(parseRow(fieldsOf(definition), row, { ignoreUnknownValues: true }));
    groups.set(row._PARTITIONTIME, group);
  }
  const parts = [...groups].flatMap(([time, group]) => [
    ...partitionRows(definition, group, typeof time === "string" ? Date.parse(time) : now),
  ]);
  return withinJobLimit(appendPartitions(NO_PARTITIONS, parts));
}

export function startDrop({ context, syntax, defaults }: Statement): Work {
  const { tables } = context.warehouse;
  const { name, isIfExists, schemaObjectKind = "kSnapshotTable" } = syntax.statement;
  const type = { kTable: "TABLE", kView: "VIEW", kSnapshotTable: "SNAPSHOT" }[String(schemaObjectKind)];
  if (!type) throw notImplemented("DROP of anything but a table, snapshot or view");
  const ref = resolveName(namesOf(name).join("."), defaults);
  requireDelete(context, ref);
  const statistics = { statementType: `DROP_${type.replace("SNAPSHOT", "SNAPSHOT_TABLE")}`, ddlTargetTable: ref };
  return {
    estimate: statistics,
    finish: () => {
      if (isIfExists && !tables.find(ref)) return { ...statistics, ddlOperationPerformed: "SKIP" };
      const actual = typeOf(tables.get(ref).definition);
      if (actual !== type) throw bigQueryError("invalid", `Cannot drop ${tableName(ref)} which has type ${actual}.`);
      tables.delete(ref);
      return { ...statistics, ddlOperationPerformed: "DROP" };
    },
  };
}
