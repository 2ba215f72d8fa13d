// Two keys are stored under other names than the code uses. The monitoring views read the stored ones.
const STORED_KEYS = new Map([
  ["fingerprint", "basis"],
  ["unchangedUntil", "stands"],
]);
const CODE_KEYS = new Map([...STORED_KEYS].map(([key, stored]) => [stored, key]));
/** Users choose the keys inside these. */
const VERBATIM = new Set(["definition", "labels"]);

function renamed(value: unknown, names: Map<string, string>): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => renamed(item, names));
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      names.get(key) ?? key,
      VERBATIM.has(key) ? item : renamed(item, names),
    ]),
  );
}

export const toStoredKeys = (value: unknown): unknown => renamed(value, STORED_KEYS);
export const fromStoredKeys = (value: unknown): unknown => renamed(value, CODE_KEYS);
