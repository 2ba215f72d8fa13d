// Policy tags and data policies. The one masking rule is "always NULL", and it takes in a whole top-level column.
import { isDeepStrictEqual } from "node:util";
import { bigQueryPath } from "../iam/names.ts";
import { fieldsOf, type TableRef } from "./definition.ts";
import { bigQueryError } from "./errors.ts";
import { type Requester, requireOnTable } from "./permissions.ts";
import type { Source } from "./sources.ts";
import { tableName } from "./tables.ts";
import type { Row } from "./values/rows.ts";
import { allFields, type Field } from "./values/schema.ts";

const tagsOf = (fields: Field[]): string[] => allFields(fields).flatMap(({ policyTags }) => policyTags?.names ?? []);
const dataPoliciesOf = (fields: Field[]): string[] =>
  allFields(fields).flatMap(({ dataPolicies = [] }) => dataPolicies.map(({ name }) => name));

/** The tags and data policies of a column that keep its true values from the caller. */
function guardsAgainst({ warehouse: { iam }, caller }: Requester, field: Field): string[] {
  return [
    ...tagsOf([field]).filter((tag) => !iam.allows(caller, tag, "datacatalog.categories.fineGrainedGet")),
    ...dataPoliciesOf([field]).filter((policy) => !iam.allows(caller, policy, "bigquery.dataPolicies.getRawData")),
  ];
}

const denied = (ref: TableRef, guard: string, { name }: Field): Error =>
  bigQueryError(
    "accessDenied",
    `Access Denied: BigQuery BigQuery: User does not have permission to access policy tag or data policy "${guard}" on column ${tableName(ref)}.${name}.`,
  );

/** For copies and tabledata.list, which refuse a masked reader. */
export function requireTrueValues(requester: Requester, { ref, state }: Source): void {
  for (const field of fieldsOf(state.definition)) {
    const [guard] = guardsAgainst(requester, field);
    if (guard) throw denied(ref, guard, field);
  }
}

/** For queries, extracts and read sessions, which mask without a word. @throws For a column that is closed to the caller. */
export function maskedAmong(requester: Requester, ref: TableRef, read: Field[]): string[] {
  const { warehouse, caller } = requester;
  return read.flatMap((field) => {
    const guards = guardsAgainst(requester, field);
    const closed = guards.find((guard) => !warehouse.iam.allows(caller, guard, "bigquery.dataPolicies.maskedGet"));
    if (closed) throw denied(ref, closed, field);
    return guards.length > 0 ? [field.name] : [];
  });
}

export const masked = (row: Row, columns: string[]): Row =>
  columns.length === 0 ? row : { ...row, ...Object.fromEntries(columns.map((name) => [name, null])) };

/** What it takes to send a schema whose guards differ from the table's. A load is held to differ from none. */
export function authorizeGuards(requester: Requester, ref: TableRef, sent: Field[], present: Field[] = []): void {
  const { iam } = requester.warehouse;
  if (!isDeepStrictEqual(tagsOf(sent), tagsOf(present))) {
    requireOnTable(requester, ref, "setCategory");
    for (const tag of tagsOf(sent))
      iam.require(requester.caller, tag.replace(/\/policyTags\/.*/, ""), "datacatalog.taxonomies.get");
  }
  if (!isDeepStrictEqual(dataPoliciesOf(sent), dataPoliciesOf(present)))
    iam.require(requester.caller, bigQueryPath(ref), "bigquery.tables.setColumnDataPolicy");
}

export function authorizeLoadSchema(requester: Requester, ref: TableRef, fields: Field[]): void {
  if (dataPoliciesOf(fields).length > 0)
    throw bigQueryError("invalid", "Data policies are not supported in the schema of a load job.");
  authorizeGuards(requester, ref, fields);
}
