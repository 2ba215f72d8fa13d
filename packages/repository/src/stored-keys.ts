// Two keys are stored under other names than the code uses. The monitoring views read the stored ones.
const STORED_KEYS = new Map([
  ["fingerprint", "basis"],
  ["unchangedUntil", "stands"],
]);
const CODE_KEYS = new Map([...STORED_KEYS].map(([key, stored]) => [stored, key]));
/** Users choose the keys inside these. */
const VERBATIM = new Set(["definition", "labels"]);

/** Copies only the objects that change, since listings pass every document through here. */
function renamed(value: unknown, names: Map<string, string>): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => renamed(item, names));
  const object = value as Record<string, unknown>;
  let changed: Map<string, unknown> | undefined;
  for (const key in object) {
    const given = object[key];
    const item = typeof given !== "object" || VERBATIM.has(key) ? given : renamed(given, names);
    if (item !== given || names.has(key)) changed = (changed ?? new Map()).set(key, item);
  }
  if (!changed) return value;
  const copy: Record<string, unknown> = {};
  for (const key in object) copy[names.get(key) ?? key] = changed.get(key) ?? object[key];
  return copy;
}

/** Turns the code's keys into the stored ones, and back. */
export interface KeyCodec {
  toStored(value: unknown): unknown;
  fromStored(json: unknown): unknown;
}

/** For the documents that hold a record, a plan or a state, or a part of one. */
export const backupKeys: KeyCodec = {
  toStored: (value) => renamed(value, STORED_KEYS),
  fromStored: (json) => renamed(json, CODE_KEYS),
};
