// Finds where SQL names a table or a routine, and not a column, an alias or a WITH clause. Pure.
import { type Token, tokenize } from "./sql-tokens.ts";

export interface Reference {
  /** A table function and a procedure are routines; a view and a model count as tables. */
  to: "table" | "routine";
  /** Absent when the text leaves it out. */
  project?: string;
  dataset: string;
  /** May end in `*`, or be a system view such as `INFORMATION_SCHEMA.TABLES`. */
  name: string;
  start: number;
  end: number;
  /** It looks like one of BigQuery's own functions, as `ml.score(x)` does, so it counts only if there is such a routine. */
  mayBeBuiltIn?: boolean;
}

export interface Names {
  /** In the order of the text. Names with no dataset, which are temporary or of a WITH clause, are left out. */
  references: Reference[];
  /** Dotted names where no table is known to stand. Most are columns, but a statement may be unknown here. */
  others: Pick<Reference, "dataset" | "name">[];
}

const words = (text: string): Set<string> => new Set(text.split(" "));
/** Besides FROM, JOIN and a comma in a FROM clause. */
const BEFORE_TABLE = words("INTO UPDATE TABLE VIEW MODEL MERGE USING INSERT DELETE CLONE COPY CALL OVERWRITE");
const BEFORE_ITS_NAME = words("IF NOT EXISTS FUNCTION");
const ENDS_FROM = words("SELECT WHERE GROUP HAVING QUALIFY WINDOW ORDER LIMIT UNION INTERSECT EXCEPT SET WHEN |> ;");
const NO_ALIAS = words("ON USING JOIN INNER LEFT RIGHT FULL CROSS FOR WITH TABLESAMPLE PIVOT UNPIVOT FROM");
const BUILT_IN = /^(AEAD|AI|BQ|D3A_COUNT|DLP|HLL_COUNT|KEYS|KLL_QUANTILES|ML|NET|OBJ|SAFE|VECTOR_INDEX)$/i;

/** The aliases of one query's FROM clause, each with where it is declared. */
interface Scope {
  aliases: Map<string, number>;
  outer?: Scope;
}

/** What holds between a pair of brackets. */
interface Frame {
  scope: Scope;
  isExtract?: boolean;
  isInFrom?: boolean;
  /** Only here does a table follow USING. After EXECUTE IMMEDIATE, it is a value. */
  isInMerge?: boolean;
  /** The CASE expressions that are open, whose WHEN ends no FROM clause. */
  cases?: number;
  expects?: "table" | "alias";
}

interface Path {
  parts: string[];
  /** The index of the token after it. */
  next: number;
}

const isName = (token: Token | undefined): token is Token => token?.kind === "word" || token?.kind === "quoted";
const unquoted = ({ kind, text }: Token): string => (kind === "quoted" ? text.slice(1, -1) : text);
const keywordOf = (token: Token | undefined): string =>
  token?.kind === "quoted" ? "" : (token?.text.toUpperCase() ?? "");

/** Only a table's name may have hyphens or a star outside backticks. */
function readPath(tokens: Token[], from: number, isTable: boolean): Path {
  let text = unquoted(tokens[from] as Token);
  let next = from + 1;
  for (;;) {
    const [last, joint, name] = tokens.slice(next - 1, next + 2);
    const isAttached = isTable && last?.end === joint?.start;
    if (isName(name) && (joint?.text === "." || (isAttached && joint?.text === "-"))) {
      text += joint.text + unquoted(name);
      next += 2;
    } else if (isAttached && joint?.text === "*") return { parts: `${text}*`.split("."), next: next + 1 };
    else return { parts: text.split("."), next };
  }
}

/** A project id may hold dots, so a name is split from the right. */
function nameIn(path: string[]): Pick<Reference, "project" | "dataset" | "name"> | undefined {
  const parts = [...path];
  const name = parts.splice(parts.at(-2)?.toUpperCase() === "INFORMATION_SCHEMA" ? -2 : -1).join(".");
  const dataset = parts.pop();
  if (!dataset || dataset.toUpperCase() === "_SESSION") return undefined;
  // What stands before a list of datasets is a project, unless it is a region.
  if (/^INFORMATION_SCHEMA\.SCHEMATA/i.test(name) && !/^region-/i.test(dataset)) return undefined;
  return { project: parts.join(".") || undefined, dataset, name };
}

/** In `FROM orders o, o.items`, the second name is a column. An outer query's alias may come later in the text. */
function isAlias(name: string, at: number, scope: Scope): boolean {
  if ((scope.aliases.get(name) ?? at) < at) return true;
  for (let { outer } = scope; outer; outer = outer.outer) if (outer.aliases.has(name)) return true;
  return false;
}

/** @returns Whether the word is a keyword that says what follows. */
function follow(frame: Frame, word: string, previous: string): boolean {
  if (word === "CASE" || (word === "END" && frame.cases)) frame.cases = (frame.cases ?? 0) + (word === "CASE" ? 1 : -1);
  if (word === "SELECT" || word === ";") frame.scope = { aliases: new Map(), outer: frame.scope.outer };
  if (word === "MERGE" || word === ";") frame.isInMerge = word === "MERGE";
  if (word === "USING" && !frame.isInMerge) return false;
  if (
    word === "JOIN" ||
    (word === "FROM" && !frame.isExtract && previous !== "DISTINCT") ||
    (word === "," && frame.isInFrom)
  ) {
    Object.assign(frame, { isInFrom: true, expects: "table" });
  } else if (BEFORE_TABLE.has(word) && previous !== "AS" && !(frame.isInFrom && frame.expects)) frame.expects = "table";
  else if (
    (ENDS_FROM.has(word) && !(word === "WHEN" && frame.cases)) ||
    (word === "WITH" && frame.expects === "table")
  ) {
    Object.assign(frame, { isInFrom: false, expects: undefined });
  } else
    return (frame.expects === "alias" && word === "AS") || (frame.expects === "table" && BEFORE_ITS_NAME.has(word));
  return true;
}

/** A subquery in FROM, or in WITH, does not see the aliases of the query that it is in. */
function opened(frame: Frame, previous: string): Frame {
  const isSource = frame.expects === "table" && previous !== "USING";
  const scope = { aliases: new Map(), outer: isSource || previous === "AS" ? frame.scope.outer : frame.scope };
  const isAliased = frame.expects !== undefined && previous !== "USING";
  frame.expects = isAliased ? "alias" : undefined;
  return {
    scope,
    isExtract: previous === "EXTRACT",
    ...(isSource && frame.isInFrom && { expects: "table", isInFrom: true }),
  };
}

export function findNames(sql: string): Names {
  const tokens = tokenize(sql);
  const frames: Frame[] = [{ scope: { aliases: new Map() } }];
  const found: { reference: Reference; first: string; scope: Scope }[] = [];
  const others: { name: Names["others"][number]; first: string; scope: Scope }[] = [];
  for (let index = 0; index < tokens.length; ) {
    const token = tokens[index] as Token;
    const frame = frames.at(-1) as Frame;
    const [word, previous] = [keywordOf(token), keywordOf(tokens[index - 1])];
    // Some keywords are not reserved, so `model.scores` is a name.
    const isDotted = isName(token) && (tokens[index + 1]?.text === "." || previous === ".");
    if (word === "(" || word === "[") frames.push(opened(frame, previous));
    else if ((word === ")" || word === "]") && frames.length > 1) frames.pop();
    else if (isDotted || !follow(frame, word, previous)) {
      const { expects, scope } = frame;
      frame.expects = undefined;
      if (isName(token) && previous !== ".") {
        const isSafe = word === "SAFE" && isDotted && isName(tokens[index + 2]);
        const head = isSafe ? index + 2 : index;
        const { parts, next } = readPath(tokens, head, expects === "table");
        const isCall =
          tokens[next]?.text === "(" && (expects !== "table" || frame.isInFrom || /^(CALL|FUNCTION)$/.test(previous));
        const name = nameIn(parts);
        const span = { start: (tokens[head] as Token).start, end: (tokens[next - 1] as Token).end };
        const first = (token.kind === "quoted" ? unquoted(token) : (parts[0] ?? "")).toLowerCase();
        if (name && isCall) {
          const mayBeBuiltIn = parts.length === 2 && BUILT_IN.test(name.dataset);
          found.push({ reference: { to: "routine", ...name, ...span, mayBeBuiltIn }, first: "", scope });
        } else if (name && expects === "table")
          found.push({ reference: { to: "table", ...name, ...span }, first, scope });
        else if (name) others.push({ name, first, scope });
        const isRenamed = expects === "table" && declaresAlias(tokens[next]);
        if (expects && !isRenamed && !NO_ALIAS.has(word))
          scope.aliases.set(parts.at(-1)?.toLowerCase() ?? "", span.end);
        if (expects === "table") frame.expects = "alias";
        index = next;
        continue;
      }
    }
    index++;
  }
  return {
    references: found.flatMap(({ reference, first, scope }) =>
      isAlias(first, reference.start, scope) ? [] : reference,
    ),
    others: others.flatMap(({ name, first, scope }) => (isAlias(first, sql.length + 1, scope) ? [] : name)),
  };
}

const declaresAlias = (token: Token | undefined): boolean =>
  isName(token) && !NO_ALIAS.has(keywordOf(token)) && !ENDS_FROM.has(keywordOf(token));
