import type { Paged, Some } from "../api.ts";

export const firstOf = <Item>(items: Item[], limit: number): Some<Item> => ({
  items: items.slice(0, limit),
  total: items.length,
});

/** A page that does not exist gives the nearest that does. */
export function pageOf<Item>(all: Item[], asked: number, size: number): Paged<Item> {
  const pages = Math.max(Math.ceil(all.length / size), 1);
  const page = Math.min(Math.max(asked, 1), pages);
  return { items: all.slice((page - 1) * size, page * size), total: all.length, page, pages };
}

/** Without letter case and accents. A name may be pasted from SQL or from bq. */
export const searchKey = (text: string): string =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]|`/g, "")
    .replaceAll(":", ".");

/** @returns Whether a search key has every word of the search. */
export function matcherOf(search: string): (key: string) => boolean {
  const words = [...new Set(searchKey(search).split(/\s+/))];
  return (key) => words.every((word) => key.includes(word));
}
