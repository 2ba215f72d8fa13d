// What a statement is billed for on demand: the columns that it names, in the partitions that its filters leave.
import { type Definition, fieldsOf } from "../definition.ts";
import type { Partitions } from "../partitions.ts";
import { type Row, rowBytes } from "../values/rows.ts";
import { type Field, findField } from "../values/schema.ts";
import { callOf } from "./filters.ts";
import { type Relation, rowsOf } from "./relations.ts";
import { findAll, type Node, unwrap } from "./syntax.ts";
import { decodeRow, type EngineValue } from "./values.ts";

/** For each table that a query reads. */
const MIN_BILLED_BYTES = 10 * 2 ** 20;

const PARTITION_TIME: Field = { name: "_PARTITIONTIME", type: "TIMESTAMP" };

const COMPARISONS: Record<string, (orders: number[]) => boolean> = {
  $equal: ([order]) => order === 0,
  $in: (orders) => orders.includes(0),
  $less: ([order = 0]) => order < 0,
  $less_or_equal: ([order = 0]) => order <= 0,
  $greater: ([order = 0]) => order > 0,
  $greater_or_equal: ([order = 0]) => order >= 0,
  $between: ([low = 0, high = 0]) => low >= 0 && high <= 0,
  $is_null: () => false,
};

function partitionField(definition: Definition): Field | undefined {
  const { timePartitioning, rangePartitioning } = definition;
  const name = timePartitioning?.field ?? rangePartitioning?.field;
  return name ? findField(fieldsOf(definition), name) : timePartitioning && PARTITION_TIME;
}

/** Only a comparison of the partitioning column with literals rules a row out. */
function mayPass(condition: Node | undefined, table: string, field: Field): (row: Row) => boolean {
  const { name, operands } = condition ? callOf(condition) : { name: "", operands: [] };
  if (name === "$and" || name === "$or") {
    const parts = operands.map((operand) => mayPass(operand, table, field));
    return (row) => parts[name === "$and" ? "every" : "some"]((part) => part(row));
  }
  const [first, ...others] = operands.map((operand) => unwrap(operand));
  const column = first?.[1].column as { tableName: string; name: string } | undefined;
  const holds = COMPARISONS[name];
  const isLiteral = others.every(([kind]) => kind === "resolvedLiteralNode");
  if (!holds || !isLiteral || column?.tableName !== table || column.name !== field.name) return () => true;
  const literals = others.map(([, node]) => decodeRow([field], [(node.value as { value: EngineValue }).value]));
  // Canonical times sort as text once the Z is gone.
  const rank = (row: Row): bigint | string =>
    field.type === "INTEGER" ? BigInt(String(row[field.name] ?? 0)) : String(row[field.name]).replace("Z", "");
  return (row) =>
    (row[field.name] ?? null) === null
      ? name === "$is_null"
      : holds(literals.map((literal) => Number(rank(row) > rank(literal)) - Number(rank(row) < rank(literal))));
}

type Stored = NonNullable<Relation["stored"]>;

function partitionsLeft({ definition, partitions }: Stored, table: string, condition: Node | undefined): Partitions {
  const field = partitionField(definition);
  if (!field) return partitions;
  const passes = mayPass(condition, table, field);
  return new Map([...partitions].filter((entry) => rowsOf(new Map([entry]), field === PARTITION_TIME).some(passes)));
}

/** @param changed The name of the table whose rows the statement updates or deletes, which is billed whole again. */
export function costOf(
  statement: Node,
  relations: Map<string, Relation>,
  changed?: string,
): { totalBytesProcessed: string; totalBytesBilled: string } {
  const filters = new Map(
    findAll(statement, "resolvedFilterScanNode").map((scan) => [unwrap(scan.inputScan)[1], scan.filterExpr as Node]),
  );
  const scans = findAll(statement, "resolvedTableScanNode");
  let [processed, billed] = [0, 0];
  for (const [name, { stored, fields }] of relations) {
    const own = scans.filter((scan) => (scan.table as { name: string }).name === name);
    if (!stored || (own.length === 0 && name !== changed)) continue;
    const read = new Map<string, Set<unknown>>();
    for (const scan of own) {
      const columns = findAll(scan, "columnList").flat();
      for (const id of partitionsLeft(stored, name, filters.get(scan)).keys())
        read.set(id, new Set([...(read.get(id) ?? []), ...columns.map((column) => column.name)]));
    }
    let bytes = 0;
    for (const [id, columns] of read) {
      const named = fields.filter((field) => columns.has(field.name));
      for (const row of stored.partitions.get(id)?.chunks.flat() ?? []) bytes += rowBytes(named, row);
    }
    const condition = (statement.whereExpr ?? statement.mergeExpr) as Node | undefined;
    for (const partition of name === changed ? partitionsLeft(stored, name, condition).values() : [])
      bytes += partition.bytes;
    processed += bytes;
    billed += Math.max(bytes, MIN_BILLED_BYTES);
  }
  return { totalBytesProcessed: String(processed), totalBytesBilled: String(billed) };
}
