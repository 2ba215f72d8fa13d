// Rewrites a statement for the engine, which knows nothing of projects, views, time travel, callers or our clock.

import { notImplemented } from "../../host/errors.ts";
import { authorizedIn } from "../access.ts";
import { maskedAmong } from "../column-access.ts";
import { fieldsOf, type TableRef } from "../definition.ts";
import { bigQueryError } from "../errors.ts";
import { type JobContext, requireLocation } from "../jobs/kind.ts";
import { requireOnTable } from "../permissions.ts";
import { findRoutine, type RoutineDefinition, routineName } from "../routines.ts";
import { callerEmail, grantedPolicies, seesAllRows } from "../row-access.ts";
import { readAcrossReplacement, readSource, type Source } from "../sources.ts";
import { tableName } from "../tables.ts";
import type { Session } from "./engine.ts";
import { Evaluation, ROW_INDEX } from "./evaluation.ts";
import { externalRelation, temporaryRelation } from "./external.ts";
import { allowedValues } from "./filters.ts";
import { aroundArguments, calledRoutine } from "./functions.ts";
import { type Parameter, positionalName } from "./parameters.ts";
import {
  partitionsRelation,
  type Relation,
  storageUsageRelation,
  storedRelation,
  tableStorageRelation,
} from "./relations.ts";
import { type Edit, findAll, type Node, namesOf, Syntax, spanOf, unwrap } from "./syntax.ts";
import { METADATA_VIEWS, metadataRelation } from "./table-metadata.ts";
import { WKT_FIELD } from "./values.ts";

const MAX_VIEW_DEPTH = 16;
const INFORMATION_SCHEMA = ".INFORMATION_SCHEMA.";
const REGIONAL_VIEWS = new Map([
  ["INFORMATION_SCHEMA.TABLE_STORAGE", tableStorageRelation],
  ["INFORMATION_SCHEMA.TABLE_STORAGE_USAGE_TIMELINE", storageUsageRelation],
]);

/** A table's definition is never changed, only replaced. */
const parsedViews = new WeakMap<object, Syntax>();

/** What a partial table name is completed with. */
export interface Defaults {
  projectId: string;
  datasetId?: string;
  /** The view or routine whose body this is. */
  inside?: { projectId: string; datasetId: string; tableId?: string; routineId?: string };
  /** A routine's body must name other routines with their project. */
  isRoutine?: boolean;
  /** The configurations of the query's temporary external tables, by name. */
  temporary?: Map<string, unknown>;
}

/** A project id may hold dots, so names are split from the right. A system view counts as a table of its dataset. */
export function resolveName(name: string, defaults: Defaults): TableRef {
  const parts = name.split(".");
  const tableId = parts.splice(parts.at(-2) === "INFORMATION_SCHEMA" ? -2 : -1).join(".");
  const datasetId = parts.pop() ?? defaults.datasetId;
  if (!datasetId) {
    throw bigQueryError("invalid", `Table "${name}" must be qualified with a dataset (e.g. dataset.table).`);
  }
  return { projectId: parts.join(".") || defaults.projectId, datasetId, tableId };
}

export class Binder {
  readonly evaluation: Evaluation;
  readonly referencedTables = new Map<string, TableRef>();
  readonly #shared = new Map<string, string>();
  readonly #instants = new Map<string, string | undefined>();
  readonly #sampledTables = new Set<string>();
  readonly #now: number;

  constructor(
    private readonly context: JobContext,
    private readonly session: Session,
    parameters: Parameter[],
    /** A definition is only checked, so it needs no partition filter, and the views in it count by their schemas. */
    private readonly purpose: "query" | "definition" = "query",
  ) {
    this.evaluation = new Evaluation(session, parameters);
    this.#now = context.warehouse.now();
  }

  /** The statement's text, with each table added to `evaluation` and each view written out. */
  async bind(syntax: Syntax, defaults: Defaults, given: Edit[] = [], depth = 0): Promise<string> {
    if (depth > MAX_VIEW_DEPTH)
      throw bigQueryError("invalidQuery", "Too many nested views, or a view that uses itself.");
    const edits = [...given, ...this.#expressionEdits(syntax), ...(await this.#routineEdits(syntax, defaults, depth))];
    for (const { pathExpr, alias, forSystemTime, sampleClause } of findAll(
      syntax.statement,
      "astTablePathExpressionNode",
    )) {
      const names = pathExpr ? namesOf(pathExpr) : [];
      if (!syntax.tableNames.some((name) => name.toLowerCase() === names.join(".").toLowerCase())) continue;
      const instant = forSystemTime
        ? await this.#instant(syntax.render(edits, spanOf((forSystemTime as Node).expression)))
        : undefined;
      const name = names.join(".");
      const temporary = defaults.temporary?.get(name);
      if (temporary && instant)
        throw bigQueryError("invalidQuery", `FOR SYSTEM_TIME AS OF is not supported for ${name}.`);
      const table = temporary
        ? this.evaluation.add(temporaryRelation(this.context, name, temporary))
        : await this.#table(resolveName(name, defaults), instant, depth, defaults.inside);
      if (sampleClause) edits.push(this.#sampled(resolveName(name, defaults), sampleClause));
      edits.push(this.rename(pathExpr, table, !alias));
      if (forSystemTime) edits.push({ ...spanOf(forSystemTime), text: "" });
    }
    return syntax.render(edits);
  }

  /** BigQuery samples whole blocks, and a table here is one. */
  #sampled(ref: TableRef, clause: unknown): Edit {
    const { definition, policies } = this.context.warehouse.tables.get(ref);
    const isRepeated = this.#sampledTables.has(tableName(ref));
    if (isRepeated || policies?.length || definition.view || definition.materializedView) {
      const reasons = "It is a view, has row access policies, or appears more than once";
      throw bigQueryError("invalidQuery", `Sampling of table ${tableName(ref)} is not supported. ${reasons}.`);
    }
    this.#sampledTables.add(tableName(ref));
    return { ...spanOf(clause), text: "" };
  }

  /** Puts `replacement` in a path's place, under the alias that the path implied. */
  rename(path: unknown, replacement: string, needsAlias: boolean): Edit {
    const alias = namesOf(path).join(".").split(".").at(-1);
    return { ...spanOf(path), text: ` ${replacement}${needsAlias ? ` AS \`${alias}\`` : ""} ` };
  }

  /** A function's body as an expression, or a table function's as a query. */
  async bindRoutine(routine: RoutineDefinition, defaults: Defaults, depth: number): Promise<string> {
    const { routineType, language, definitionBody } = routine;
    if (language !== "SQL") return `ERROR("The emulator does not implement functions in ${language}.")`;
    if (routineType === "AGGREGATE_FUNCTION") throw notImplemented("calls to an aggregate function of your own");
    const prefix = routineType === "TABLE_VALUED_FUNCTION" ? "" : "SELECT ";
    const body = await Syntax.parse(this.session, prefix ? `${prefix}(${definitionBody}\n) AS _` : definitionBody);
    const sql = await this.bind(body, { ...defaults, isRoutine: true }, [], depth + 1);
    return prefix ? sql.slice(prefix.length, -" AS _".length) : sql;
  }

  async #routineEdits(syntax: Syntax, defaults: Defaults, depth: number): Promise<Edit[]> {
    const edits: Edit[] = [];
    for (const call of ["astFunctionCallNode", "astTvfNode"].flatMap((kind) => findAll(syntax.statement, kind))) {
      const path = call.function ?? call.name;
      const name = calledRoutine(namesOf(path));
      if (!name) continue;
      const { tableId: routineId, ...dataset } = resolveName(name, {
        projectId: defaults.isRoutine ? "" : defaults.projectId,
      });
      const ref = { ...dataset, routineId };
      const routine = findRoutine(this.context.warehouse, ref)?.definition;
      if (!routine || routine.routineType === "PROCEDURE") {
        throw bigQueryError("invalidQuery", `Function not found: ${ref.projectId ? routineName(ref) : name}`);
      }
      requireLocation(this.context.warehouse, { ...dataset, tableId: "" }, this.context.location);
      const body = await this.bindRoutine(routine, { projectId: ref.projectId, inside: ref }, depth);
      const [before, after] = aroundArguments(routine, body);
      const end = syntax.endOfParentheses(call.alias ? spanOf(call.alias).start : spanOf(call).end);
      edits.push({ ...spanOf(path), text: before }, { start: end - 1, end, text: `)${after}` });
    }
    return edits;
  }

  read(ref: TableRef, instant?: string, inside?: Defaults["inside"]): Source {
    const { warehouse, caller, location } = this.context;
    if (/[*$@]/.test(ref.tableId)) throw notImplemented(`wildcards and decorators in SQL (${ref.tableId})`);
    requireLocation(warehouse, ref, location);
    if (!inside || !this.#authorizes(ref, inside)) requireOnTable(this.context, ref, "getData");
    warehouse.tables.get(ref);
    if (this.#instants.has(tableName(ref)) && this.#instants.get(tableName(ref)) !== instant) {
      throw bigQueryError("invalidQuery", `A query cannot read ${tableName(ref)} at more than one point in time.`);
    }
    this.#instants.set(tableName(ref), instant);
    this.referencedTables.set(tableName(ref), ref);
    if (!instant) return readSource(warehouse, ref, caller);
    return readAcrossReplacement(warehouse, { ...ref, tableId: `${ref.tableId}@${instant}` }, caller);
  }

  #authorizes(ref: TableRef, reader: NonNullable<Defaults["inside"]>): boolean {
    return this.context.warehouse.datasets.get(ref).properties.access.some((entry) => {
      const authorized = Object.entries(authorizedIn(entry) ?? { projectId: "" });
      return (reader.tableId || !entry.dataset) && authorized.every(([key, id]) => reader[key as "tableId"] === id);
    });
  }

  async #table(ref: TableRef, instant: string | undefined, depth: number, inside: Defaults["inside"]): Promise<string> {
    if (`.${ref.tableId}`.startsWith(INFORMATION_SCHEMA)) return this.#systemView(ref);
    const source = this.read(ref, instant, inside);
    const { definition } = source.state;
    const { materializedView, externalDataConfiguration, view = materializedView } = definition;
    const owner = inside?.tableId ? this.context.warehouse.tables.get(inside as TableRef) : undefined;
    if (owner?.definition.materializedView && owner.createdAt < source.state.createdAt) {
      const name = tableName(inside as TableRef);
      throw bigQueryError(
        "invalid",
        `Materialized view ${name} references table ${tableName(ref)}, which was deleted and recreated. The view must be deleted and recreated as well.`,
      );
    }
    const shape = (): string => this.evaluation.add({ fields: fieldsOf(definition), rows: () => [] });
    const isShapeEnough = this.purpose === "definition" && definition.schema;
    if (externalDataConfiguration && isShapeEnough) return shape();
    if (instant && (view || externalDataConfiguration)) {
      throw bigQueryError("invalidQuery", `FOR SYSTEM_TIME AS OF is not supported for ${tableName(ref)}.`);
    }
    if (externalDataConfiguration) {
      const { storage } = this.context;
      return this.evaluation.add(
        externalRelation(storage, tableName(ref), externalDataConfiguration, definition.schema?.fields),
      );
    }
    if (!view) return this.#stored(source);
    if (!materializedView && view.useLegacySql !== false) {
      throw bigQueryError("invalidQuery", `Cannot reference a legacy SQL view in a GoogleSQL query: ${tableName(ref)}`);
    }
    const body = parsedViews.get(view) ?? (await Syntax.parse(this.session, String(view.query)));
    parsedViews.set(view, body);
    const sql = await this.bind(body, { projectId: ref.projectId, inside: ref }, [], depth + 1);
    return isShapeEnough ? shape() : `(${sql})`;
  }

  /** Rows are sent to the engine once for all mentions of a table, unless each mention must have its own filter. */
  #stored(source: Source): string {
    const key = `${tableName(source.ref)}@${source.time}`;
    const relation = { ...this.#visible(source), ...(this.purpose === "definition" && { requiredFilter: undefined }) };
    const name = this.#shared.get(key) ?? this.evaluation.add(relation);
    if (!relation.requiredFilter) this.#shared.set(key, name);
    return name;
  }

  #systemView(ref: TableRef): string {
    const { warehouse, location, caller } = this.context;
    const { projectId } = ref;
    if (ref.datasetId === `region-${location.toLowerCase()}`) {
      requireOnTable(this.context, { ...ref, datasetId: "" }, "get", "list");
      const regional = REGIONAL_VIEWS.get(ref.tableId);
      if (regional) return this.evaluation.add(regional(warehouse, projectId, location));
      const view = METADATA_VIEWS.get(ref.tableId);
      if (!view) throw notImplemented(ref.tableId);
      for (const permission of view.permissions ?? [])
        warehouse.iam.require(caller, `projects/${projectId}`, permission);
      return this.#narrowed("table_schema", (select) =>
        metadataRelation(warehouse, view, { projectId, location }, select),
      );
    }
    if (ref.tableId !== "INFORMATION_SCHEMA.PARTITIONS") throw notImplemented(ref.tableId);
    requireLocation(warehouse, ref, location);
    requireOnTable(this.context, { ...ref, tableId: "" }, "get", "list");
    return this.#narrowed("table_name", (select) => partitionsRelation(warehouse, ref, select));
  }

  /** Adds a relation that makes rows only for the values of `column` that the query's conditions leave. */
  #narrowed(column: string, relation: (select: (values: string[]) => string[]) => Relation): string {
    const { evaluation } = this;
    const parameter = (name: string): unknown => evaluation.parameters.find((given) => given.name === name)?.value;
    const table: string = evaluation.add(
      relation((values) => {
        const allowed = new Set(allowedValues(evaluation.statement, table, column, parameter) ?? values);
        return values.filter((value) => allowed.has(value));
      }),
    );
    return table;
  }

  /** Row access policies filter silently, and data policies mask. */
  #visible(source: Source): Relation {
    const { warehouse, caller } = this.context;
    const relation: Relation = {
      ...storedRelation(source),
      maskedAmong: (read) => maskedAmong(this.context, source.ref, read),
    };
    if (seesAllRows(warehouse, source.policies, caller)) return relation;
    const predicates = grantedPolicies(warehouse, source.policies, caller).map((policy) => policy.filterPredicate);
    const rows: Relation["rows"] = async () => {
      const evaluation = new Evaluation(this.session, []);
      const table = evaluation.add({ ...relation, requiredFilter: undefined, maskedAmong: undefined });
      const condition = ["FALSE", ...predicates].map((predicate) => `(${predicate}\n)`).join(" OR ");
      const syntax = await Syntax.parse(this.session, `SELECT ${ROW_INDEX} FROM ${table} WHERE ${condition}`);
      const { rows: matches } = await evaluation.select(syntax.render(this.#expressionEdits(syntax)));
      const kept = new Set(matches.map((match) => Number(match[ROW_INDEX])));
      return (await relation.rows()).filter((_, index) => kept.has(index));
    };
    return { ...relation, rows };
  }

  async #instant(expression: string): Promise<string> {
    const evaluation = new Evaluation(this.session, this.evaluation.parameters);
    const { rows } = await evaluation.select(`SELECT UNIX_MILLIS(${expression}) AS ms`);
    const instant = Number(rows[0]?.ms);
    if (instant > 0) return String(instant);
    throw bigQueryError("invalidQuery", "FOR SYSTEM_TIME AS OF needs a timestamp within the time travel window.");
  }

  #expressionEdits({ statement }: Syntax): Edit[] {
    const positional = findAll(statement, "astParameterExprNode")
      .filter(({ name }) => !name)
      .map((node) => ({ ...spanOf(node), text: ` @${positionalName(Number(node.position))} ` }));
    return [...positional, ...findAll(statement, "astFunctionCallNode").flatMap((call) => this.#callEdits(call))];
  }

  /** The engine compiles a regular expression again for each row, unless it is a literal. */
  #patternEdits(call: Node): Edit[] {
    const [, pattern] = (call.arguments ?? []) as Node[];
    const [kind, node] = unwrap(pattern ?? {});
    const name = kind === "astParameterExprNode" && (node.name as { idString: string } | undefined)?.idString;
    const text =
      name && this.evaluation.parameters.find((given) => given.name === name.toLowerCase())?.value.stringValue;
    return typeof text === "string" ? [{ ...spanOf(pattern), text: ` ${JSON.stringify(text)} ` }] : [];
  }

  #callEdits(call: Node): Edit[] {
    const { warehouse, caller } = this.context;
    const now = `TIMESTAMP_MILLIS(${this.#now})`;
    const name = namesOf(call.function).join(".").toUpperCase();
    if (name.startsWith("REGEXP_")) return this.#patternEdits(call);
    const span = spanOf(call);
    const [argument, ...others] = ((call.arguments ?? []) as Node[]).map(spanOf);
    const whole = (text: string): Edit[] => [{ ...span, text }];
    // The argument's own span leaves out its parentheses, so the call's are kept.
    const around = (before: string, after: string): Edit[] => [
      { ...spanOf(call.function), text: before },
      { start: span.end - 1, end: span.end, text: `)${after}` },
    ];
    if (/^CURRENT_(DATE|TIME|DATETIME)$/.test(name)) {
      const convert = `${name.replace("CURRENT_", "")}(${now}`;
      return argument ? around(`${convert}, `, ")") : whole(`${convert})`);
    }
    if (name === "CURRENT_TIMESTAMP" && !argument) return whole(now);
    if (name === "SESSION_USER" && !argument) return whole(JSON.stringify(callerEmail(warehouse, caller)));
    if (others.length > 0) return [];
    if (name === "ST_ASTEXT") return around("(", `.\`${WKT_FIELD}\`)`);
    if (name !== "ST_GEOGFROMTEXT" && name !== "ST_GEOGFROM") return [];
    return around("WITH(_wkt AS CAST(", ` AS STRING), IF(_wkt IS NULL, NULL, STRUCT(_wkt AS \`${WKT_FIELD}\`)))`);
  }
}
