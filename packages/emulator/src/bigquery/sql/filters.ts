// What a resolved statement's conditions say about the columns of one table.
import { findAll, type Node, unwrap } from "./syntax.ts";

/** True if some condition could rule out partitions: each of its alternatives tests only `columns`. */
export function filtersOn(statement: Node, table: string, columns: string[]): boolean {
  const narrows = (condition: Node): boolean => {
    const { name, operands } = callOf(condition);
    if (name === "$and") return operands.some(narrows);
    if (name === "$or") return operands.every(narrows);
    const used = findAll(condition, "resolvedColumnRefNode");
    return used.length > 0 && used.every((reference) => isColumn(reference, table, columns));
  };
  return conditionsOf(statement).some(narrows);
}

/** The strings that `column = x` or `column IN (...)` leaves possible, or undefined if there is no such condition. */
export function allowedValues(
  statement: Node,
  table: string,
  column: string,
  parameter: (name: string) => unknown,
): string[] | undefined {
  const allowed = (condition: Node): string[] | undefined => {
    const { name, operands } = callOf(condition);
    if (name === "$and") return operands.map(allowed).find(Boolean);
    const others = operands.filter((operand) => !isColumn(unwrap(operand)[1], table, [column]));
    if (!["$equal", "$in", "$in_array"].includes(name) || others.length === operands.length) return undefined;
    const constants = others.map((operand) => {
      const [kind, node] = unwrap(operand);
      if (kind === "resolvedParameterNode") return parameter(String(node.name));
      return kind === "resolvedLiteralNode" ? node.value : undefined;
    });
    return constants.includes(undefined) ? undefined : findAll(constants, "stringValue").map(String);
  };
  return conditionsOf(statement).map(allowed).find(Boolean);
}

function conditionsOf(statement: Node): Node[] {
  return ["filterExpr", "whereExpr", "joinExpr", "mergeExpr"].flatMap((key) => findAll(statement, key));
}

export function callOf(expression: Node): { name: string; operands: Node[] } {
  const call = unwrap(expression)[1].parent as { function?: { name: string }; argumentList?: Node[] };
  return { name: call.function?.name.replace("ZetaSQL:", "") ?? "", operands: call.argumentList ?? [] };
}

function isColumn(reference: Node, table: string, columns: string[]): boolean {
  const column = reference.column as { tableName: string; name: string } | undefined;
  return column?.tableName === table && columns.some((name) => name.toLowerCase() === column.name.toLowerCase());
}
