import { z } from "zod";
import { InputError } from "./errors.ts";

export interface DatasetRef {
  project: string;
  dataset: string;
}

export interface TableRef extends DatasetRef {
  table: string;
}

/** A project, a dataset or a table. */
export interface ResourceRef {
  project: string;
  dataset?: string;
  table?: string;
}

export const MAX_NAME_BYTES = 1024;

export const PROJECT_ID = /^(?:[a-z0-9][a-z0-9.-]{0,250}\.[a-z]{2,}:)?[a-z][a-z0-9-]{0,28}[a-z0-9]$/;
export const DATASET_ID = /^\w{1,1024}$/;
const TABLE_ID = /^[\p{L}\p{M}\p{N}\p{Pc}\p{Pd}\p{Zs}]+$/u;
const DOMAIN_PREFIX = /^[a-z0-9.-]+\.[a-z]{2,}:/;

export const isProjectId = (text: string): boolean => PROJECT_ID.test(text);
export const isDatasetId = (text: string): boolean => DATASET_ID.test(text);
export const isTableId = (text: string): boolean => Buffer.byteLength(text) <= MAX_NAME_BYTES && TABLE_ID.test(text);

export const datasetRefSchema = z.object({
  project: z.string().refine(isProjectId, "is not a project id"),
  dataset: z.string().refine(isDatasetId, "is not a dataset name"),
});
export const tableRefSchema = datasetRefSchema.extend({ table: z.string().refine(isTableId, "is not a table name") });

/**
 * Reads `project`, `project.dataset` or `project.dataset.table`. The project may be domain-scoped
 * (`example.com:proj`), and the name may be pasted from SQL (backticks) or from bq (`project:dataset.table`).
 * White space around it is dropped, except spaces that end a table's name: see `withoutPadding`.
 */
export function parseResource(text: string): ResourceRef {
  const ref = parseScope(text);
  if (!patternOf(ref)) return ref;
  throw new InputError(`"${text.slice(0, 200)}" is a pattern. Write one whole name here, without *.`);
}

/**
 * A project, dataset or table; or all the datasets or tables whose names start alike: `shop.stg_*`,
 * `shop.ga4.events_*`. The star stays in the name, so `formatName` prints it, and code that takes a pattern for a
 * name finds nothing. Match with `isInScope`, list with `patternOf`. `Catalog.list` takes one as it is.
 */
export type NameScope = ResourceRef;

/** As `parseResource`, but a dataset or table that is the last part may end in `*`. */
export function parseScope(text: string): NameScope {
  const refuse = (problem: string): InputError => new InputError(`"${text.slice(0, 200)}" ${problem}`);
  const name = unquoted(text);
  if (name === undefined) throw refuse("has a stray backtick. Put backticks around the whole name, or whole parts.");
  const domain = DOMAIN_PREFIX.exec(name)?.[0] ?? "";
  const parts = name
    .slice(domain.length)
    .replace(/^([^.]*):/, "$1.")
    .split(".");
  const [id = "", dataset, table] = parts;
  const project = domain + id;
  if (parts.length > 3) throw refuse("has too many dots. Write project.dataset.table.");
  if (name.slice(0, dataset === undefined ? undefined : -1).includes("*")) {
    throw refuse("has a * in the wrong place. It may only end the name, as in shop.stg_* or shop.ga4.events_*.");
  }
  if (!isProjectId(project)) {
    throw refuse("does not start with a project id: up to 30 lower-case letters, digits and hyphens.");
  }
  if (dataset === undefined) return { project };
  if (!isDatasetId(dataset.replace("*", "_"))) {
    throw refuse("has a bad dataset name. Use letters, digits and underscores.");
  }
  if (table === undefined) return { project, dataset };
  if (!isTableId(table.replace("*", "_"))) {
    throw refuse("has a bad table name. Use up to 1,024 bytes of letters, digits, underscores, dashes and spaces.");
  }
  return { project, dataset, table };
}

/** The name without its backticks and padding. Undefined if a backtick is not around whole parts. */
function unquoted(text: string): string | undefined {
  const trimmed = text.trim();
  const isTable = trimmed.replaceAll("`", "").replace(DOMAIN_PREFIX, "").split(/[.:]/).length > 2;
  const mayEndInSpaces = isTable && !/[`*]$/.test(trimmed);
  const spaces = mayEndInSpaces ? (/^\p{Zs}*/u.exec(text.slice(text.trimEnd().length))?.[0] ?? "") : "";
  const name = trimmed.replace(/(?<=^|[.:])`([^`]*)`(?=$|[.:])/g, "$1");
  return name.includes("`") ? undefined : name + spaces;
}

/**
 * A table's name may end in spaces, so `orders ` is read as typed. Where nothing has that name, the spaces were
 * pasted by mistake, and this is the table that was meant. Undefined for any other name.
 */
export function withoutPadding(ref: ResourceRef): TableRef | undefined {
  const table = ref.table?.trimEnd();
  return table && table !== ref.table && isTableRef(ref) ? { ...ref, table } : undefined;
}

/** For a scope that ends in `*`: the project or dataset to list, and how the wanted names in it start. */
export function patternOf({ project, dataset, table }: NameScope): { parent: ResourceRef; prefix: string } | undefined {
  const last = table ?? dataset;
  if (!last?.endsWith("*")) return undefined;
  return { parent: table === undefined ? { project } : { project, dataset }, prefix: last.slice(0, -1) };
}

/** Whether a scope names exactly one table. */
export const isOneTable = (scope: NameScope): scope is TableRef => isTableRef(scope) && !patternOf(scope);

/** Whether all of a project, dataset or table lies in a scope. Letter case counts. No scope takes in everything. */
export function isInScope(scope: NameScope | undefined, ref: ResourceRef): boolean {
  const fits = (wanted: string | undefined, name: string | undefined): boolean =>
    wanted === undefined || (wanted.endsWith("*") ? name?.startsWith(wanted.slice(0, -1)) === true : name === wanted);
  return fits(scope?.project, ref.project) && fits(scope?.dataset, ref.dataset) && fits(scope?.table, ref.table);
}

export function parseProject(text: string): string {
  const { project, dataset } = parseResource(text);
  if (dataset !== undefined) throw new InputError(`"${text}" is not a project. Write only the project id.`);
  return project;
}

export function parseDataset(text: string): DatasetRef {
  const { project, dataset, table } = parseResource(text);
  if (dataset === undefined || table !== undefined) {
    throw new InputError(`"${text}" is not a dataset. Write project.dataset.`);
  }
  return { project, dataset };
}

export function parseTable(text: string): TableRef {
  const { project, dataset, table } = parseResource(text);
  if (dataset === undefined || table === undefined) {
    throw new InputError(`"${text}" is not a table. Write project.dataset.table.`);
  }
  return { project, dataset, table };
}

/** The dotted name, which `parseResource` reads back. */
export function formatName({ project, dataset, table }: ResourceRef): string {
  if (dataset === undefined) return project;
  return table === undefined ? `${project}.${dataset}` : `${project}.${dataset}.${table}`;
}

/** As `formatName`, for a list whose entries are trimmed: backticks keep the spaces that end a table's name. */
export const formatListEntry = (ref: ResourceRef): string =>
  ref.table === ref.table?.trimEnd() ? formatName(ref) : `\`${formatName(ref)}\``;

/** Given a table, the name of its dataset. */
export const datasetName = ({ project, dataset }: DatasetRef): string => formatName({ project, dataset });

export function isTableRef(ref: ResourceRef): ref is TableRef {
  return ref.dataset !== undefined && ref.table !== undefined;
}

/** Quotes a column name, or a dotted table name, for GoogleSQL. */
export function quoteIdentifier(name: string): string {
  return `\`${name.replace(/[\\`]/g, "\\$&").replaceAll("\n", "\\n").replaceAll("\r", "\\r")}\``;
}

export const quoteTable = (table: TableRef): string => quoteIdentifier(formatName(table));

export interface GcsPath {
  bucket: string;
  /** An object name or a prefix, with no leading slash. */
  path: string;
}

export function parseGcsUri(uri: string): GcsPath {
  const [, bucket, path = ""] = /^gs:\/\/([a-z0-9][a-z0-9._-]{1,220}[a-z0-9])(?:\/(.*))?$/.exec(uri) ?? [];
  if (!bucket) throw new InputError(`"${uri.slice(0, 200)}" is not a Cloud Storage address. Write gs://bucket/path/.`);
  return { bucket, path };
}

export const formatGcsUri = ({ bucket, path }: GcsPath): string => `gs://${bucket}/${path}`;

/** Any text as one word of a shell command. */
export const shellWord = (text: string): string =>
  /^[\w.:/=@-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

/** A table, a partition (`$id`) or a moment (`@ms`) by the name that the API knows it by. */
export const decorated = (ref: TableRef, decorator: string): TableRef => ({ ...ref, table: ref.table + decorator });
