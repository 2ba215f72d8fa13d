type Json = Record<string, unknown>;

/** Two objects that differ in one of these are not the same backup, job, partition, failure, hold or loss. */
const IDENTITY_KEYS = ["id", "runId", "at", "replacedAt"];

const isObject = (value: unknown): value is Json =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const identityOf = (value: Json): string => JSON.stringify(IDENTITY_KEYS.map((key) => value[key]));

/** An item of a list is found again by its identity or, if it has none, by its content. */
const itemKey = (item: unknown): string =>
  isObject(item) && IDENTITY_KEYS.some((key) => key in item) ? identityOf(item) : JSON.stringify(item);

/**
 * Gives `next` the keys that a later release stored and this one does not know, at any depth. Each stays with the
 * object that it describes, and goes when that object is removed or another takes its place.
 * @param known What the schema left of `stored`.
 */
export function withUnknownKeys(stored: unknown, known: unknown, next: unknown): unknown {
  if (Array.isArray(stored) && Array.isArray(known) && Array.isArray(next)) {
    const places = new Map(known.map((item, index) => [itemKey(item), index]));
    return next.map((item) => {
      const index = places.get(itemKey(item));
      return index === undefined ? item : withUnknownKeys(stored[index], known[index], item);
    });
  }
  if (!isObject(stored) || !isObject(known) || !isObject(next) || identityOf(known) !== identityOf(next)) return next;
  return Object.fromEntries([
    ...Object.entries(next).map(([key, value]) => [key, withUnknownKeys(stored[key], known[key], value)]),
    ...Object.entries(stored).filter(([key]) => !Object.hasOwn(known, key) && !Object.hasOwn(next, key)),
  ]);
}
