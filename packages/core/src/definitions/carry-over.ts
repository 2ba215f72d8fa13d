import type { DatasetDefinitions, Grantable, ObjectGrants, Unread } from "./format.ts";
import { objectKey } from "./losses.ts";

type Contents = DatasetDefinitions["contents"];

export const byName = (a: { name: string }, b: { name: string }): number =>
  Number(a.name > b.name) - Number(a.name < b.name);

/** Those of a dataset's contents that can have grants: all but models. */
export const grantablesOf = (contents: Contents): Grantable[] =>
  contents
    .filter(({ type }) => type !== "MODEL")
    .map(({ name, type }) => ({ on: type === "ROUTINE" ? "routine" : "table", name }));

/**
 * Completes what a capture has read with the last version's word on what it has not. Otherwise a missing permission
 * would look like a deletion.
 * @param read Its `grants` has every object whose grants were read, also if there were none.
 */
export function withCarriedOver(read: DatasetDefinitions, last: DatasetDefinitions | undefined): DatasetDefinitions {
  const isUnread = (part: Unread["part"]): boolean => read.unread.some((each) => each.part === part);
  const unlisted = (part: Unread["part"], type: string): Contents =>
    isUnread(part) && !read.contents.some((each) => each.type === type)
      ? (last?.contents.filter((each) => each.type === type) ?? [])
      : [];
  const contents = [...read.contents, ...unlisted("routines", "ROUTINE"), ...unlisted("models", "MODEL")].sort(byName);
  const inScope = contents.filter(({ isExcluded }) => !isExcluded);
  const complete = <T extends { name: string }>(
    fresh: T[],
    earlier: T[] | undefined,
    keyOf: (item: T) => string,
    there: string[],
  ): T[] => {
    const wanted = new Set(there);
    for (const item of fresh) wanted.delete(keyOf(item));
    return [...fresh, ...(earlier ?? []).filter((item) => wanted.has(keyOf(item)))].sort(
      (a, b) => byName(a, b) || (keyOf(a) < keyOf(b) ? -1 : 1),
    );
  };
  const typed = inScope.map(({ type, name }) => `${type} ${name}`);
  const grants = complete<ObjectGrants>(read.grants, last?.grants, objectKey, grantablesOf(inScope).map(objectKey));
  return {
    ...read,
    contents,
    access: isUnread("access") ? (last?.access ?? []) : read.access,
    views: complete(read.views, last?.views, ({ type, name }) => `${type} ${name}`, typed),
    routines: complete(read.routines, last?.routines, ({ name }) => `ROUTINE ${name}`, typed),
    grants: grants.filter(({ bindings }) => bindings.length > 0),
  };
}
