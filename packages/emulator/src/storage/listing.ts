import { notImplemented } from "../host/errors.ts";
import type { SortedMap } from "../host/paging.ts";
import type { StoredObject } from "./model.ts";

export interface ListOptions {
  prefix?: string | undefined;
  delimiter?: string | undefined;
  startOffset?: string | undefined;
  endOffset?: string | undefined;
}

/** One character per UTF-8 byte, so that comparing keys gives the order of Cloud Storage. */
export function keyOf(name: string): string {
  return Buffer.byteLength(name) === name.length ? name : Buffer.from(name).toString("latin1");
}

/** Yields objects and, given a delimiter, "folder" names, which are jumped over rather than read through. */
export function* listFrom(
  objects: SortedMap<StoredObject>,
  { prefix = "", delimiter, startOffset = "", endOffset }: ListOptions,
  fromKey = "",
): Generator<[string, StoredObject | string]> {
  const prefixKey = keyOf(prefix);
  const endKey = endOffset && keyOf(endOffset);
  let entries = objects.entries([prefixKey, keyOf(startOffset), fromKey].sort().at(-1));
  for (let next = entries.next(); !next.done; next = entries.next()) {
    const [key, object] = next.value;
    if (!key.startsWith(prefixKey) || (endKey && key >= endKey)) return;
    const cut = delimiter ? object.name.indexOf(delimiter, prefix.length) : -1;
    if (cut < 0) {
      yield [key, object];
    } else {
      const folder = object.name.slice(0, cut) + delimiter;
      yield [key, folder];
      // No UTF-8 byte is as high as 0xff.
      entries = objects.entries(`${keyOf(folder)}\xff`);
    }
  }
}

/** Sorts by name, then by generation. */
export const versionKeyOf = ({ name, generation }: Pick<StoredObject, "name" | "generation">): string =>
  `${keyOf(name)}\0${String(generation).padStart(20, "0")}`;

/** As `listFrom`, with each object's noncurrent generations before the live one. */
export function* listVersionsFrom(
  objects: SortedMap<StoredObject>,
  noncurrent: SortedMap<StoredObject>,
  options: ListOptions,
  fromKey = "",
): Generator<[string, StoredObject | string]> {
  if (options.delimiter) throw notImplemented("a listing of versions with a delimiter");
  const older = listFrom(noncurrent, options, fromKey);
  let next = older.next();
  for (const [, live] of listFrom(objects, options, fromKey.split("\0")[0])) {
    const key = versionKeyOf(live as StoredObject);
    for (; !next.done && next.value[0] < key; next = older.next()) yield next.value;
    if (key >= fromKey) yield [key, live];
  }
  for (; !next.done; next = older.next()) yield next.value;
}
