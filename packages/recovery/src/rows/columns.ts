// How the columns of two versions of a table match up. Pure.
import { apiType, type Column, InputError, type TableDefinition } from "@bqbm/core";

export interface ColumnChange {
  /** Dotted, for a nested column. */
  column: string;
  change: "added" | "removed" | "retyped";
  before?: string;
  after?: string;
  /** For `retyped`: false when the values cannot be compared, since only one side is an array or a record. */
  isCast?: boolean;
}

export const namesake = (columns: Column[] | undefined, name: string): Column | undefined =>
  columns?.find((column) => column.name.toLowerCase() === name.toLowerCase());

export const isRepeated = ({ mode }: Column): boolean => mode === "REPEATED";

export function elementType(column: Column): string {
  const bound = (column.rangeElementType as { type: string } | undefined)?.type;
  return bound ? `RANGE<${bound}>` : apiType(column);
}

const typeOf = (column: Column): string => (isRepeated(column) ? `ARRAY<${elementType(column)}>` : elementType(column));

/** False when one is an array or a record and the other is not, so that no value of one is a value of the other. */
export const isSameShape = (a: Column, b: Column): boolean =>
  isRepeated(a) === isRepeated(b) && !a.fields === !b.fields;

export function columnChanges(before: Column[], after: Column[], parent = ""): ColumnChange[] {
  const changed = after.flatMap((now): ColumnChange[] => {
    const [column, then] = [parent + now.name, namesake(before, now.name)];
    if (!then) return [{ column, change: "added", after: typeOf(now) }];
    if (typeOf(then) !== typeOf(now))
      return [{ column, change: "retyped", before: typeOf(then), after: typeOf(now), isCast: isSameShape(then, now) }];
    return columnChanges(then.fields ?? [], now.fields ?? [], `${column}.`);
  });
  const removed = before.filter(({ name }) => !namesake(after, name));
  return [
    ...changed,
    ...removed.map((then): ColumnChange => ({ column: parent + then.name, change: "removed", before: typeOf(then) })),
  ];
}

/** ALTER COLUMN turns each into any later one. As text, 0.00001 and 1e-05 would differ. */
const NUMBERS = ["INTEGER", "NUMERIC", "BIGNUMERIC", "FLOAT"];

function isWidened(before: Column, after: Column): boolean {
  const from = NUMBERS.indexOf(apiType(before));
  return from >= 0 && NUMBERS.indexOf(apiType(after)) > from;
}

/**
 * The columns, at any depth, that both versions have, in the later one's order.
 * @param retyped Whether a column whose type has changed gets its later type, or STRING. A widened number keeps its type.
 */
export function sharedColumns(before: Column[], after: Column[], retyped: "later" | "text"): Column[] {
  return after.flatMap((now): Column[] => {
    const then = namesake(before, now.name);
    if (!then || !isSameShape(then, now)) return [];
    if (now.fields) {
      const fields = sharedColumns(then.fields ?? [], now.fields, retyped);
      return fields.length > 0 ? [{ ...now, fields }] : [];
    }
    const isText = retyped === "text" && elementType(then) !== elementType(now) && !isWidened(then, now);
    return [isText ? { name: now.name, mode: now.mode, type: "STRING" } : now];
  });
}

export const primaryKeyOf = ({ tableConstraints }: TableDefinition): string[] | undefined =>
  (tableConstraints?.primaryKey as { columns?: string[] } | undefined)?.columns;

/**
 * The columns that tell one row from another: those asked for, or else the primary key, or else none.
 * @throws InputError when one is not in both versions.
 */
export function keyColumnsOf(asked: string[] | undefined, before: TableDefinition, after: TableDefinition): string[] {
  const shared = sharedColumns(before.schema.fields, after.schema.fields, "later");
  const names = asked?.flatMap((each) => each.split(",")) ?? primaryKeyOf(after) ?? primaryKeyOf(before) ?? [];
  const found = names.map((name) => {
    const column = namesake(shared, name) ?? namesake(shared, name.trim().replaceAll("`", ""));
    if (column) return column.name;
    throw new InputError(
      `The ${asked ? "key" : "primary key's"} column "${name}" is not in both versions of the table. ` +
        `Choose --key from: ${shared.map((each) => each.name).join(", ")}.`,
    );
  });
  return [...new Set(found)];
}
