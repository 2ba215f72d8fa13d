import { createContext, Script } from "node:vm";
import { InputError, messageOf } from "@bqbm/core";
import type { HelperOptions } from "handlebars";
import Handlebars from "handlebars/dist/cjs/handlebars.js";
import { COLLECTION, type Helper, plain } from "./helpers.ts";
import { markLines, Output } from "./output.ts";

const TIME_LIMIT_MS = 2000;
/** Helpers that change the text of their block, and so must see its values. */
const TEXT_BLOCKS = new Set(["lowercase", "downcase", "uppercase", "upcase", "assign"]);
const BUILT_IN = ["if", "unless", "each", "with", "lookup", "helperMissing"];

interface Variables {
  env: Record<string, string>;
  file: { name: string };
}

/** @throws InputError that names the file and the line. */
export type Template = (variables: Variables) => { value: unknown; lineOf(key: string): number };

const timed = { script: new Script("work()"), context: createContext({}) };

function failure(name: string, error: unknown, line: number): InputError {
  const { code, lineNumber } = error as { code?: string; lineNumber?: number };
  const message = messageOf(error);
  const syntaxLine = /^(?:Parse|Lexical) error on line (\d+)/.exec(message)?.[1];
  let cause = syntaxLine ? `The {{...}} syntax is broken. ${message.split("\n").at(-1)}` : message;
  if (code === "ERR_SCRIPT_EXECUTION_TIMEOUT") cause = `It runs for more than ${TIME_LIMIT_MS} ms. Simplify it`;
  return new InputError(`${name}, line ${syntaxLine ?? lineNumber ?? line}: ${cause.slice(0, 500)}.`, { cause: error });
}

/** @throws InputError that names the file and the line. */
export function compileTemplate(name: string, source: string): Template {
  const texts: string[] = [];
  const render = located(name, new Output(), () => {
    const program = Handlebars.parse(source);
    rewrite(program, texts);
    const engine = Handlebars.create();
    engine.unregisterHelper("log");
    return engine.compile(program, { noEscape: true, knownHelpers: { log: false } });
  });
  return (variables) => {
    const output = new Output();
    const root = plain(variables) as Variables;
    const helpers = helpersFor(output, root, texts);
    // Naming the two defaults keeps Handlebars from writing to the console.
    const options = { helpers, allowProtoMethodsByDefault: false, allowProtoPropertiesByDefault: false };
    const value = located(name, output, () => output.parse(render(root, options)));
    return { value, lineOf: (key) => output.lineOf(key) };
  };
}

/** The time limit stops even a regular expression in mid-match. */
function located<T>(name: string, output: Output, work: () => T): T {
  try {
    timed.context.work = work;
    return timed.script.runInContext(timed.context, { timeout: TIME_LIMIT_MS });
  } catch (error) {
    throw failure(name, error, output.line);
  }
}

const literal = (value: string, { loc }: hbs.AST.Node): hbs.AST.StringLiteral => ({
  type: "StringLiteral",
  value,
  original: value,
  loc,
});

function call(helper: string, parameter: hbs.AST.Expression): hbs.AST.Statement {
  const { loc } = parameter;
  const path = { type: "PathExpression", data: false, depth: 0, parts: [helper], original: helper, loc };
  return { type: "MustacheStatement", path, params: [parameter], strip: {}, loc } as hbs.AST.Statement;
}

const nameOf = (path: hbs.AST.Node): string => String((path as hbs.AST.PathExpression).original);

/** Sends the template's own text through `$text`, and whatever it inserts through `$value`. */
function rewrite(program: hbs.AST.Program | undefined, texts: string[]): void {
  if (!program) return;
  program.body = program.body.map((node) => {
    if (node.type === "CommentStatement") return node;
    if (node.type === "ContentStatement") {
      const { value, original } = node as unknown as { value: string; original: string };
      const firstLine = node.loc.start.line + original.slice(0, original.indexOf(value)).split("\n").length - 1;
      return call("$text", literal(String(texts.push(markLines(value, firstLine)) - 1), node));
    }
    if (node.type === "PartialStatement" && /^[\w-]+$/.test(nameOf((node as hbs.AST.PartialStatement).name))) {
      if ((node as hbs.AST.PartialStatement).name.type !== "SubExpression") return node;
    }
    const { path, params, hash, program: body, inverse } = node as hbs.AST.BlockStatement;
    if (node.type === "MustacheStatement") {
      const isCall = params.length > 0 || hash !== undefined;
      return call("$value", isCall ? ({ ...node, type: "SubExpression" } as hbs.AST.Expression) : path);
    }
    if (node.type !== "BlockStatement" && !(node.type === "DecoratorBlock" && nameOf(path) === "inline")) {
      const error = new Error("Only inline partials with a fixed name are supported, and no decorators");
      throw Object.assign(error, { lineNumber: node.loc.start.line });
    }
    if (nameOf(path) === "assign" && params[0]?.type === "PathExpression") params[0] = literal(nameOf(params[0]), node);
    rewrite(body, texts);
    rewrite(inverse, texts);
    return node;
  });
}

function helpersFor(output: Output, root: Variables, texts: string[]): Record<string, Helper> {
  const all: Record<string, Helper> = {
    ...COLLECTION,
    ...Object.fromEntries(BUILT_IN.map((name) => [name, Handlebars.helpers[name] as Helper])),
    "regex-match"(this: unknown, value: unknown, pattern: unknown, options?: HelperOptions): string {
      if (typeof pattern !== "string" || !options?.fn) throw new Error('Write {{#regex-match variable "pattern"}}');
      const expression = new RegExp(pattern);
      // Patterns begin a base name with a slash, which a file at the top of the bucket lacks.
      const match = expression.exec(String(value ?? "")) ?? (value === root.file.name && expression.exec(`/${value}`));
      return match ? options.fn({ ...match.groups }) : options.inverse(this);
    },
    assign(this: unknown, name: unknown, options?: HelperOptions): string {
      if (typeof name !== "string" || !options?.fn || ["file", "env", "__proto__"].includes(name)) {
        throw new Error("Write {{#assign name}}value{{/assign}}, with a name other than file and env");
      }
      const value = options.fn(this).trim();
      for (const context of [root, Object(this)]) Reflect.set(context, name, value);
      return "";
    },
  };
  return {
    ...Object.fromEntries(Object.entries(all).map(([name, helper]) => [name, watched(name, helper, output)])),
    $text: (index: string) => output.spend(texts[Number(index)] ?? ""),
    $value: (value: unknown) => output.token(value),
  };
}

/** A block may repeat or omit its text. Whatever else it returns is a value. */
function watched(name: string, helper: Helper, output: Output): Helper {
  return function (this: unknown, ...parameters: unknown[]): unknown {
    const options = parameters.pop() as HelperOptions & hbs.AST.Node;
    output.line = options.loc?.start.line ?? output.line;
    if (!options.fn) {
      const value = Reflect.apply(helper, this, [...parameters, options]);
      output.hold(value);
      return value;
    }
    let rendered = "";
    const block =
      (render: HelperOptions["fn"]): HelperOptions["fn"] =>
      (context, inner) => {
        const text = render(context, inner);
        rendered += text;
        return TEXT_BLOCKS.has(name) ? output.resolve(text) : text;
      };
    const own = { ...options, fn: block(options.fn), inverse: block(options.inverse) };
    const result = String(Reflect.apply(helper, this, [...parameters, own]) ?? "");
    return result === rendered || result === "" ? result : output.token(output.resolve(result));
  };
}
