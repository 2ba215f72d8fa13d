import { distance } from "fastest-levenshtein";
import { InputError } from "../errors.ts";

export interface Problem {
  /** The field at fault, or "" for the whole input. */
  path: string;
  /** The cause and the fix. */
  message: string;
}

/** @param whole What to call the input, in a problem that has no path. */
export function formatProblems(problems: readonly Problem[], whole = "it"): string {
  return problems.map(({ path, message }) => (path ? `${path}: ${message}` : `${whole} ${message}`)).join(" ");
}

const MAX_SHOWN_CHARACTERS = 120;

/** A user's value, short enough for a message. */
export function show(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (isRecord(value)) return "an object";
  if (typeof value !== "string") return String(value);
  return JSON.stringify(value.length > MAX_SHOWN_CHARACTERS ? `${value.slice(0, MAX_SHOWN_CHARACTERS)}...` : value);
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

const MAX_LISTED_NAMES = 10;

/** The known name that was meant, if one is near. A far guess would send a hurried user to the wrong table. */
export function nearestName(typed: string, names: readonly string[]): string | undefined {
  const shown = typed.slice(0, MAX_SHOWN_CHARACTERS);
  const word = shown.toLowerCase();
  const [nearest] = names
    .map((name) => ({ name, edits: distance(word, name.toLowerCase()) }))
    .filter(({ name, edits }) => edits <= Math.max(2, Math.max(word.length, name.length) / 3) && edits < word.length)
    .sort((a, b) => a.edits - b.edits || distance(shown, a.name) - distance(shown, b.name));
  return nearest?.name;
}

export function didYouMean(typed: string, known: readonly string[]): string {
  const names = [...new Set(known)];
  const nearest = nearestName(typed, names);
  if (nearest !== undefined) return `Did you mean ${nearest}?`;
  return names.length > 0 && names.length <= MAX_LISTED_NAMES
    ? `Known names: ${names.join(", ")}.`
    : "Check its spelling.";
}

/** Collects everything that is wrong with one input, so that a user sees it all at once. */
export class Findings {
  constructor(
    readonly problems: Problem[] = [],
    readonly warnings: Problem[] = [],
    private readonly path: string = "",
  ) {}

  /** The same collection, for a part of the input. */
  at(key: string | number): Findings {
    if (typeof key === "string" && /^[a-z_]\w{0,99}$/i.test(key)) {
      return new Findings(this.problems, this.warnings, this.path ? `${this.path}.${key}` : key);
    }
    return new Findings(this.problems, this.warnings, `${this.path}[${show(key)}]`);
  }

  refuse(message: string): undefined {
    this.problems.push({ path: this.path, message });
  }

  warn(message: string): undefined {
    this.warnings.push({ path: this.path, message });
  }

  /** Runs a reader, and turns its InputError into a problem here. */
  attempt<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return this.refuse(error.message);
    }
  }

  record(value: unknown, example: string): Record<string, unknown> | undefined {
    if (isRecord(value)) return value;
    return this.refuse(`${value === undefined ? "is missing" : `is ${show(value)}, not an object`}. Write ${example}.`);
  }

  /** A missing list is empty. */
  list(value: unknown): unknown[] {
    if (Array.isArray(value)) return value;
    if (value != null) this.refuse(`is ${show(value)}, not a list. Put the entries in square brackets.`);
    return [];
  }
}

/** Terraform converts freely between strings, numbers and booleans, and people write all three. */
export function readText(value: unknown): string {
  if (value == null) throw new InputError("is missing. Give it a value.");
  if (typeof value === "object") throw new InputError(`is ${show(value)}. Write one value, in quotes.`);
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new InputError("is too large a number to read exactly. Put it in quotes.");
  }
  return String(value).trim();
}

export function readBoolean(value: unknown): boolean {
  const text = readText(value).toLowerCase();
  if (text !== "true" && text !== "false") throw new InputError(`is ${show(value)}. Write true or false.`);
  return text === "true";
}
