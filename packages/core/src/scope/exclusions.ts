import { RE2JS } from "re2js";
import { InputError, messageOf } from "../errors.ts";
import { show } from "../input/problems.ts";

export const MAX_PATTERNS = 200;
const MAX_PATTERN_LENGTH = 1000;
/** Counted repeats multiply: a short pattern can compile to a large program. */
const MAX_PATTERN_INSTRUCTIONS = 5000;

const PREFIX = /^regex:/i;

export const isPattern = (entry: string): boolean => PREFIX.test(entry);

/** @throws InputError if the `regex:` entry is empty, too large or not RE2. */
export function compilePattern(entry: string): RE2JS {
  const pattern = entry.replace(PREFIX, "").trim();
  if (pattern === "") throw new InputError(`${show(entry)} would exclude everything. Add a pattern, or remove it.`);
  if (pattern.length > MAX_PATTERN_LENGTH) {
    throw new InputError(`${show(entry)} is longer than ${MAX_PATTERN_LENGTH} characters. Split it into several.`);
  }
  let compiled: RE2JS;
  try {
    compiled = RE2JS.compile(pattern);
  } catch (error) {
    const advice = "Use RE2 syntax, which has no look-around or back-references, and write .* for any text.";
    throw new InputError(`${show(entry)} is not a valid pattern (${messageOf(error)}). ${advice}`, { cause: error });
  }
  if (compiled.programSize() > MAX_PATTERN_INSTRUCTIONS) {
    throw new InputError(`${show(entry)} repeats too much. Use + or * instead of large counts.`);
  }
  return compiled;
}

/** Literal entries match a whole name in any letter case; patterns match anywhere in it. */
export function compileExclusions(entries: string[]): (name: string) => boolean {
  const literals = new Set(
    entries.filter((entry) => !isPattern(entry)).map((entry) => entry.replaceAll("`", "").toLowerCase()),
  );
  const patterns = entries.filter(isPattern).map(compilePattern);
  return (name) => literals.has(name.toLowerCase()) || patterns.some((pattern) => pattern.test(name));
}
