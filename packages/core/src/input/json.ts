import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { evaluate, parse, type ValueNode } from "@humanwhocodes/momoa";
import { InputError } from "../errors.ts";
import { type Findings, show } from "./problems.ts";

const MAX_NESTING = 16;
/** The syntax tree of this many fits in 512 MB. */
const MAX_VALUES = 250_000;
const TOO_DEEP = `is nested more than ${MAX_NESTING} levels deep. Remove the extra brackets.`;

/** UTF-8, or the UTF-16 that Windows PowerShell writes. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes, "utf-8");

/**
 * Reads a JSON file that a person wrote. A syntax error throws an InputError that names the line and the likely
 * cause; a key given twice with different values goes to `findings`.
 */
export function readJson(text: string, mode: "json" | "json5", findings: Findings): unknown {
  if (text.trim() === "") throw new InputError('is empty. Write its fields as one JSON object: {"name": "value"}.');
  if (hasMoreValuesThan(text, MAX_VALUES)) {
    throw new InputError("has more than 250,000 values. Override datasets rather than tables.");
  }
  let body: ValueNode;
  try {
    body = parse(text, { mode }).body;
  } catch (error) {
    throw new InputError(error instanceof RangeError ? TOO_DEEP : explainSyntaxError(text, error), { cause: error });
  }
  findConflicts(body, findings, 0);
  return evaluate(body);
}

function findConflicts(node: ValueNode, findings: Findings, depth: number): void {
  if (depth > MAX_NESTING) throw new InputError(TOO_DEEP);
  if (node.type === "Array") {
    for (const [index, { value }] of node.elements.entries()) findConflicts(value, findings.at(index), depth + 1);
  }
  if (node.type !== "Object") return;
  const seen = new Map<string, ValueNode>();
  for (const { name, value } of node.members) {
    const key = name.type === "String" ? name.value : name.name;
    if (key === "__proto__") throw new InputError("has a key named __proto__. Remove it.");
    if (value.type === "Object" || value.type === "Array") findConflicts(value, findings.at(key), depth + 1);
    const earlier = seen.get(key);
    if (earlier && JSON.stringify(evaluate(earlier)) !== JSON.stringify(evaluate(value))) {
      const lines = `${earlier.loc.start.line} and ${value.loc.start.line}`;
      findings.at(key).refuse(`is given twice with different values (lines ${lines}). Keep one.`);
    }
    seen.set(key, value);
  }
}

function explainSyntaxError(text: string, error: unknown): string {
  const { line = 1, column = 1, offset = 0 } = error as { line?: number; column?: number; offset?: number };
  const before = text.slice(0, offset).trimEnd();
  const rest = text.slice(offset, offset + 40);
  const place = `line ${line}, column ${column}`;
  if (before.endsWith("}") && /^\s*\{/.test(rest)) {
    return `holds a second object at ${place}, as happens when >> appends to a file. Keep one, and write it with >.`;
  }
  if (text.includes("\0")) return "is not UTF-8 text. Save it as UTF-8.";
  if (/^[\u201c-\u201e\u2018\u2019]/.test(rest))
    return `has a curly quote at ${place}. Replace curly quotes with straight ones (").`;
  if (rest.startsWith("\uFFFD")) return `has a character at ${place} that is not UTF-8. Save the file as UTF-8.`;
  if (rest.startsWith("```")) return `has a Markdown code fence at ${place}. Keep only the JSON inside it.`;
  if (rest.startsWith("\\")) return `has a single backslash at ${place}. Write each backslash twice.`;
  if (rest.startsWith("#")) return `has a # comment at ${place}, which JSON does not allow. Remove it.`;
  const near = rest.trim() === "" ? "where it ends too early" : `near ${show(rest.split(/[\r\n]/)[0])}`;
  return `is not valid JSON at ${place}, ${near}. Check the quotes, commas and braces up to there.`;
}

/** Counts without parsing, which for a text of many small values takes a hundred times its size. */
export function hasMoreValuesThan(json: string, limit: number): boolean {
  if (json.length <= limit) return false;
  let [values, isInString] = [0, false];
  for (let at = 0; at < json.length && values <= limit; at++) {
    const character = json[at];
    if (character === "\\") at++;
    else if (character === '"') isInString = !isInString;
    else if (!isInString && (character === "," || character === "[" || character === "{")) values++;
  }
  return values > limit;
}
