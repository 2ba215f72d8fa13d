import { isDeepStrictEqual } from "node:util";

/** One value that is added, removed or replaced. */
export interface Change {
  /** Such as `fallback_policy.default_policy.backup_cron`. A scheduler goes by its name. */
  path: string;
  before?: unknown;
  after?: unknown;
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const isNamedList = (value: unknown): value is { name: string }[] =>
  Array.isArray(value) && value.length > 0 && value.every((item) => isRecord(item) && typeof item.name === "string");

const byName = (value: unknown): unknown =>
  isNamedList(value) ? Object.fromEntries(value.map(({ name, ...rest }) => [name, rest])) : value;

/** What differs between two sets of variables. The order of keys and of list entries does not count. */
export function changesBetween(before: unknown, after: unknown, path = ""): Change[] {
  if (isDeepStrictEqual(before, after)) return [];
  const [left, right] = [byName(before), byName(after)];
  const both = (isKind: (value: unknown) => boolean): boolean =>
    [left, right].every((each) => each == null || isKind(each));
  if (both(isRecord)) {
    const [old, next] = [new Map(Object.entries(left ?? {})), new Map(Object.entries(right ?? {}))];
    return [...new Set([...old.keys(), ...next.keys()])].flatMap((key) =>
      changesBetween(old.get(key), next.get(key), path ? `${path}.${key}` : key),
    );
  }
  if (!both(Array.isArray)) return [{ path, before, after }];
  const [old, next] = [new Set((left ?? []) as unknown[]), new Set((right ?? []) as unknown[])];
  return [
    ...[...old].filter((item) => !next.has(item)).map((item) => ({ path, before: item })),
    ...[...next].filter((item) => !old.has(item)).map((item) => ({ path, after: item })),
  ];
}

export function changeLine({ path, before, after }: Change): string {
  const [old, next] = [JSON.stringify(before), JSON.stringify(after)];
  if (before === undefined) return `  + ${path}: ${next}`;
  return after === undefined ? `  - ${path}: ${old}` : `  ~ ${path}: ${old} -> ${next}`;
}
