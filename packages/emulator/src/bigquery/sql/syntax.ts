// The engine's syntax trees, and edits to the text that they point into.
import { notImplemented } from "../../host/errors.ts";
import type { Session } from "./engine.ts";

/** A node of a parsed or resolved tree. It keeps what it inherits under `parent`. */
export type Node = { [key: string]: unknown };

/** In bytes of UTF-8. */
export interface Span {
  start: number;
  end: number;
}

export interface Edit extends Span {
  text: string;
}

/** The values of `key` at any depth, outermost first. */
export function findAll(tree: unknown, key: string, found: Node[] = []): Node[] {
  if (typeof tree !== "object" || !tree || Buffer.isBuffer(tree)) return found;
  for (const [name, child] of Object.entries(tree)) {
    if (name === key) found.push(child);
    findAll(child, key, found);
  }
  return found;
}

/** A node of an abstract class is wrapped once for each class below it. Returns the concrete class and the node. */
export function unwrap(wrapped: unknown, kind = ""): [kind: string, node: Node] {
  const [key = "", child] = Object.entries(wrapped as Node)[0] ?? [];
  return key.endsWith("Node") ? unwrap(child, key) : [kind, wrapped as Node];
}

export function spanOf(wrapped: unknown): Span {
  const [, node] = unwrap(wrapped);
  return (node.parseLocationRange as Span | undefined) ?? spanOf(node.parent);
}

export class Syntax {
  private constructor(
    private readonly bytes: Buffer,
    readonly kind: string,
    readonly statement: Node,
    /** The dotted names that stand for tables, not for a WITH clause or an array. */
    readonly tableNames: string[],
  ) {}

  static async parse({ call, languageOptions: options }: Session, sql: string): Promise<Syntax> {
    const request = { sqlStatement: sql, options };
    const { parsedStatement } = await call<{ parsedStatement: Node }>("Parse", request).catch(async (error: Error) => {
      // Only a script parses here and not above.
      await call("Parse", { ...request, allowScript: true });
      throw notImplemented(`scripts and several statements in one query (${error.message})`);
    });
    type Names = { tableName?: { tableNameSegment: string[] }[] };
    const { tableName = [] } = await call<Names>("ExtractTableNamesFromStatement", request);
    const names = tableName.map(({ tableNameSegment }) => tableNameSegment.join("."));
    return new Syntax(Buffer.from(sql), ...unwrap(parsedStatement), names);
  }

  /** The position after the last closing parenthesis before `end`. */
  endOfParentheses(end: number): number {
    return this.bytes.lastIndexOf(")", end - 1) + 1;
  }

  /** A stretch of the text. An edit inside another one is left out. */
  render(edits: readonly Edit[], { start, end }: Span = spanOf(this.statement)): string {
    let [text, position] = ["", start];
    for (const edit of edits.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
      if (edit.start < position || edit.end > end) continue;
      text += this.bytes.toString("utf8", position, edit.start) + edit.text;
      position = edit.end;
    }
    return text + this.bytes.toString("utf8", position, end);
  }
}

/** The identifiers of a path. One in backticks may hold dots. */
export function namesOf(path: unknown): string[] {
  return ((unwrap(path)[1].names ?? []) as { idString: string }[]).map(({ idString }) => idString);
}
