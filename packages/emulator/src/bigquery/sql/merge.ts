// The engine checks a MERGE but cannot run one. So each WHEN clause runs as a statement of its own, on the same rows.
import { notImplemented } from "../../host/errors.ts";
import { type Change, type Evaluation, ROW_INDEX } from "./evaluation.ts";
import type { Relation } from "./relations.ts";
import { findAll, type Node, type Syntax, spanOf } from "./syntax.ts";

/** @param merge The statement with its tables bound, and an alias for its target. */
export async function mergeChanges(evaluation: Evaluation, merge: Syntax, target: Relation): Promise<Change[]> {
  const text = (node: unknown): string => merge.render([], spanOf(node));
  const { targetPath, alias, tableExpression, mergeCondition } = merge.statement;
  const name = text((alias as Node).identifier);
  const [table, source, on] = [`${text(targetPath)} AS ${name}`, text(tableExpression), `(${text(mergeCondition)})`];
  const earlier: Record<string, string[]> = { MATCHED: [], NOT_MATCHED_BY_TARGET: [] };
  const changes: Change[] = [];
  for (const { matchType, searchCondition, action } of findAll(merge.statement.whenClauses, "clauseList").flat()) {
    const passed = earlier[String(matchType)];
    if (!passed) throw notImplemented("WHEN NOT MATCHED BY SOURCE");
    const own = searchCondition ? `(${text(searchCondition)})` : "TRUE";
    const applies = [own, ...passed.map((condition) => `${condition} IS NOT TRUE`)].join(" AND ");
    passed.push(own);
    const { actionType, updateItemList, insertColumnList, insertRow } = action as Node;
    if (actionType === "UPDATE") {
      const update = `UPDATE ${table} SET ${text(updateItemList)} FROM ${source} WHERE ${on} AND ${applies}`;
      changes.push(...(await evaluation.modify(update, target)));
    } else if (actionType === "DELETE") {
      const { rows } = await evaluation.select(
        `SELECT DISTINCT ${name}.${ROW_INDEX} FROM ${source} JOIN ${table} ON ${on} WHERE ${applies}`,
      );
      changes.push(...rows.map((row) => ({ index: Number(row[ROW_INDEX]) })));
    } else {
      const values = ((insertRow as Node).values ?? []) as Node[];
      const empty = evaluation.add({ ...target, requiredFilter: undefined, rows: () => [] });
      const insert = `INSERT ${empty} ${insertColumnList ? text(insertColumnList) : ""}
        SELECT ${values.map(text).join(", ") || "*"} FROM ${source}
        WHERE NOT EXISTS (SELECT 1 FROM ${table} WHERE ${on}) AND ${applies}`;
      changes.push(...(await evaluation.modify(insert, target)));
    }
  }
  return changes;
}
