// What a restore needs to know of a view's or a routine's resource. Pure.
import { definitionChecksum, type TableRef, withoutUndefined } from "@bqbm/core";
import { datasetsNamedIn, type Moves, type Namespace, resolved, rewriteSql } from "./moves.ts";
import type { Resource } from "./planned.ts";
import { findNames } from "./sql-references.ts";

interface Query {
  query?: string;
  useLegacySql?: boolean;
  useExplicitColumnNames?: boolean;
}

const queryOf = ({ view, materializedView }: Resource): Query | undefined =>
  (view ?? materializedView) as Query | undefined;

/** A view's query or a routine's body. */
export const bodyOf = (resource: Resource): string => String(queryOf(resource)?.query ?? resource.definitionBody ?? "");

export function withBody(resource: Resource, body: string | undefined): Resource {
  if (queryOf(resource))
    return { ...resource, [resource.view ? "view" : "materializedView"]: { ...queryOf(resource), query: body } };
  return resource.definitionBody === undefined ? resource : { ...resource, definitionBody: body };
}

const languageOf = (resource: Resource): string =>
  queryOf(resource)?.useLegacySql ? "legacy SQL" : String(resource.language ?? "SQL");

export function referencesOf(resource: Resource, project: string): { to: Namespace; ref: TableRef }[] {
  const language = languageOf(resource);
  if (!language.endsWith("SQL")) return [];
  const body = bodyOf(resource);
  const sql = language === "SQL" ? body : body.replace(/\[([^[\]:]+):([^[\]]+)\]/g, "[$1.$2]").replace(/[[\]]/g, "`");
  return findNames(sql).references.map((reference) => ({ to: reference.to, ref: resolved(reference, project) }));
}

export function moved(
  resource: Resource,
  source: TableRef,
  target: TableRef,
  moves: Moves,
): { definition: Resource; warnings: string[] } {
  const language = languageOf(resource);
  if (language === "SQL") {
    const { sql, warnings } = rewriteSql(bodyOf(resource), { from: source.project, to: target.project }, moves);
    return { definition: withBody(resource, sql), warnings };
  }
  const warnings = datasetsNamedIn(bodyOf(resource), moves).map(
    (dataset) => `It names the dataset ${dataset} in ${language}, which is not rewritten.`,
  );
  return { definition: resource, warnings };
}

interface Field {
  name?: string;
  description?: string;
  fields?: Field[];
}

/** By the column's dotted path. */
function descriptionsIn(fields: Field[] = [], path = ""): [string, string][] {
  return fields.flatMap(({ name, description, fields }): [string, string][] => [
    ...(description ? [[path + name, description] as [string, string]] : []),
    ...descriptionsIn(fields, `${path}${name}.`),
  ]);
}

const fieldsOf = ({ schema }: Resource): Field[] | undefined => (schema as { fields?: Field[] } | undefined)?.fields;

function withoutListMark(resource: Resource): Resource {
  const { useExplicitColumnNames, ...view } = (resource.view ?? {}) as Query;
  return resource.view ? { ...resource, view } : resource;
}

/** A view's columns follow from its query, so only their descriptions are its own. Its expiry is no part of it. */
export function comparable({ expirationTime: _, ...resource }: Resource): Resource {
  if (!queryOf(resource)) return resource;
  const described = descriptionsIn(fieldsOf(resource));
  return withoutUndefined({
    ...withoutListMark(resource),
    schema: undefined,
    columnDescriptions: described.length > 0 ? Object.fromEntries(described) : undefined,
  });
}

export const isSame = (a: Resource, b: Resource): boolean =>
  definitionChecksum(comparable(a)) === definitionChecksum(comparable(b));

/** BigQuery takes no schema with a view's query. */
export const withoutColumns = (resource: Resource): Resource =>
  queryOf(resource) ? withoutUndefined({ ...withoutListMark(resource), schema: undefined }) : resource;

/** The names in `CREATE VIEW v (a, b)`, which only the view's schema has. */
export const listedColumns = (resource: Resource): string[] | undefined =>
  queryOf(resource)?.useExplicitColumnNames ? columnNames(resource) : undefined;

export const columnNames = (resource: Resource): string[] => fieldsOf(resource)?.map(({ name = "" }) => name) ?? [];

/** The patch that gives a stored view what creating it could not, if there is any such thing. */
export function finishingPatch(stored: Resource, wanted: Resource): Resource | undefined {
  const descriptions = new Map(queryOf(wanted) ? descriptionsIn(fieldsOf(wanted)) : []);
  const described = (fields: Field[] | undefined, path = ""): Field[] | undefined =>
    fields?.map((field) => ({
      ...field,
      description: descriptions.get(path + field.name),
      fields: described(field.fields, `${path}${field.name}.`),
    }));
  const patch = {
    ...(descriptions.size > 0 && !isSame(stored, wanted) && { schema: { fields: described(fieldsOf(stored)) } }),
    // Inherited from the dataset.
    ...(stored.expirationTime !== undefined && !wanted.expirationTime && { expirationTime: null }),
  };
  return Object.keys(patch).length > 0 ? patch : undefined;
}
