// INSERT, UPDATE, DELETE and DROP. Each works out its effect first, and applies it when the job ends.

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
import type { Change } from "./evaluation.ts";
import { type Relation, storedRelation } from "./relations.ts";
import { namesOf, type Syntax } from "./syntax.ts";

export interface Statement {
  context: JobContext;
  syntax: Syntax;
  binder: Binder;
  defaults: Defaults;
}

type Dml = "INSERT" | "UPDATE" | "DELETE";

const COUNTERS = { INSERT: "insertedRowCount", UPDATE: "updatedRowCount", DELETE: "deletedRowCount" };

export async function startDml({ context, syntax, binder, defaults }: Statement, statementType: Dml): Promise<Work> {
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
  if (isDryRun) {
    await binder.evaluation.analyze(sql);
    return { estimate: { statementType }, finish: () => ({ statementType }) };
  }
  const changes = await binder.evaluation.modify(sql, target);
  return {
    finish: () => {
      const current = warehouse.tables.writable(ref);
      const isSame = current.createdAt === createdAt && current.definition.schema === definition.schema;
      if (!isSame || (!isInsert && current.partitions !== partitions)) {
        throw bigQueryError(
          "invalidQuery",
          `Could not serialize access to table ${tableName(ref)} due to concurrent update`,
        );
      }
      if (changes.length > 0) apply(warehouse, ref, changes);
      const count = String(changes.length);
      return { statementType, numDmlAffectedRows: count, dmlStats: { [COUNTERS[statementType]]: count } };
    },
  };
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
