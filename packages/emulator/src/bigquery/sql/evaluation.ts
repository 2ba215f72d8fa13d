// One statement's tables and parameters, in the form that the engine takes.
import { bigQueryError } from "../errors.ts";
import type { Row } from "../values/rows.ts";
import type { Field } from "../values/schema.ts";
import { costOf } from "./cost.ts";
import type { Session } from "./engine.ts";
import { filtersOn } from "./filters.ts";
import type { Parameter } from "./parameters.ts";
import { inPieces, type Piece, rowWiseLimit } from "./pieces.ts";
import type { Relation } from "./relations.ts";
import { findAll, type Node, unwrap } from "./syntax.ts";
import { decodeRow, type EngineType, type EngineValue, encodeValue, engineType, fieldOf } from "./values.ts";

/** A hidden column of every table: the row's position in `Relation.rows()`. */
export const ROW_INDEX = "_ROW_INDEX";
const INDEX_FIELD: Field = { name: ROW_INDEX, type: "INTEGER" };

export interface Change {
  /** The position of the row that is updated or deleted. */
  index?: number;
  /** Absent for a deletion. */
  row?: Row;
}

const columnsOf = ({ fields, pseudoColumns = [] }: Relation): Field[] => [...fields, ...pseudoColumns, INDEX_FIELD];

export class Evaluation {
  /** The resolved statement, once `analyze` has run. */
  statement: Node = {};
  readonly #relations = new Map<string, Relation>();
  #keyed: string | undefined;
  /** The first statement, which is the caller's own. */
  #billed: Node | undefined;

  constructor(
    private readonly session: Session,
    readonly parameters: Parameter[],
  ) {}

  /** @returns The name by which the statement can use it. */
  add(relation: Relation, options: { isChanged?: boolean } = {}): string {
    const name = `_table_${this.#relations.size}`;
    this.#relations.set(name, relation);
    if (options.isChanged) this.#keyed = name;
    return name;
  }

  /** Checks the statement, and returns the columns of its result. */
  async analyze(sql: string): Promise<Field[]> {
    const { options, simpleCatalog } = this.#request();
    const { resolvedStatement } = await this.session.call<{ resolvedStatement: Node }>("Analyze", {
      sqlStatement: sql,
      options: { ...options, pruneUnusedColumns: true },
      simpleCatalog,
    });
    [, this.statement] = unwrap(resolvedStatement);
    this.#billed ??= this.statement;
    for (const [name, { requiredFilter }] of this.#relations) {
      if (!requiredFilter || filtersOn(this.statement, name, requiredFilter.columns)) continue;
      const columns = requiredFilter.columns.map((column) => `'${column}'`).join(", ");
      throw bigQueryError(
        "invalidQuery",
        `Cannot query over table '${requiredFilter.table}' without a filter over column(s) ${columns} that can be used for partition elimination`,
      );
    }
    const output = (this.statement.outputColumnList ?? []) as { name: string; column: { type: EngineType } }[];
    let unnamed = 0;
    const fields = output.map(({ name, column }) => fieldOf(/^\$/.test(name) ? `f${unnamed++}_` : name, column.type));
    return this.statement.isValueTable ? (fields[0]?.fields ?? fields) : fields;
  }

  cost(): ReturnType<typeof costOf> {
    return costOf(this.#billed ?? {}, this.#relations, this.#keyed);
  }

  async select(sql: string): Promise<{ fields: Field[]; rows: Row[] }> {
    const fields = await this.analyze(sql);
    const limit = rowWiseLimit(this.statement);
    const [only, ...others] = this.#relations.values();
    const pieces = only && others.length === 0 && limit !== undefined ? inPieces(await only.rows()) : [undefined];
    const rows: Row[] = [];
    for (const piece of pieces) {
      type Result = { content?: { tableData?: { row?: { cell: EngineValue[] }[] } } };
      const { content } = await this.#evaluate<Result>("EvaluateQuery", sql, piece);
      for (const { cell } of content?.tableData?.row ?? []) {
        const struct = cell[0]?.structValue as { field?: EngineValue[] } | undefined;
        rows.push(decodeRow(fields, struct && this.statement.isValueTable ? struct.field : cell));
      }
      if (rows.length >= (limit ?? Infinity)) break;
    }
    return { fields, rows: rows.slice(0, limit) };
  }

  /** What an INSERT, UPDATE or DELETE would do to `target`. */
  async modify(sql: string, target: Relation): Promise<Change[]> {
    await this.analyze(sql);
    type Changed = { operation: string; cell?: EngineValue[]; oldPrimaryKey?: EngineValue[] };
    const { content = [] } = await this.#evaluate<{ content?: Changed[] }>("EvaluateModify", sql);
    return content.map(({ operation, cell, oldPrimaryKey }) => ({
      index: operation === "INSERT" ? undefined : Number(oldPrimaryKey?.[0]?.int64Value),
      row: operation === "DELETE" ? undefined : decodeRow(columnsOf(target), cell),
    }));
  }

  #request(): { options: object; simpleCatalog: object } {
    const { languageOptions } = this.session;
    const table = [...this.#relations].map(([name, relation]) => ({
      name,
      column: columnsOf(relation).map((field, index) => ({
        name: field.name,
        type: engineType(field),
        isPseudoColumn: index >= relation.fields.length,
        isWritableColumn: index < relation.fields.length || field.name === "_PARTITIONTIME",
      })),
      primaryKeyColumnIndex: name === this.#keyed ? [columnsOf(relation).length - 1] : [],
    }));
    return {
      options: { languageOptions, defaultTimezone: "UTC", queryParameters: this.parameters },
      simpleCatalog: { name: "bigquery", table, builtinFunctionOptions: { languageOptions } },
    };
  }

  /**
   * The engine takes 4 MB at most, so columns that the statement does not read are sent as NULL.
   * @param piece Stands for the rows of the statement's only table.
   */
  async #evaluate<Response>(method: string, sql: string, piece?: Piece): Promise<Response> {
    const scanned = findAll(this.statement, "resolvedTableScanNode").flatMap((scan) =>
      findAll(scan, "columnList").flat(),
    );
    const tableContent: Record<string, object> = {};
    for (const [name, relation] of this.#relations) {
      const read = new Set(scanned.filter(({ tableName }) => tableName === name).map((column) => column.name));
      for (const hidden of relation.maskedAmong?.(relation.fields.filter((field) => read.has(field.name))) ?? [])
        read.delete(hidden);
      const columns = columnsOf(relation).map((field) => (name === this.#keyed || read.has(field.name)) && field);
      const { rows, start } = piece ?? { rows: await relation.rows(), start: 0 };
      const row = rows.map((values, index) => ({
        cell: columns.map((field) =>
          field ? encodeValue(field, field === INDEX_FIELD ? String(start + index) : values[field.name]) : {},
        ),
      }));
      tableContent[name] = { tableData: { row } };
    }
    return this.session.call<Response>(method, { sql, ...this.#request(), tableContent, params: this.parameters });
  }
}
