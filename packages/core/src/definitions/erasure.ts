// A view's or a routine's backup is its part of each version of its dataset, so erasing it takes that part out.

import type { TableRef } from "../names.ts";
import { type DefinitionsVersion, definitionChecksum, type Grantable } from "./format.ts";
import { objectKey } from "./losses.ts";

type IsErased = (object: TableRef) => boolean;

/** The views, materialized views, external tables and routines of a version that an erasure takes. */
export function erasedObjects({ source, definitions }: DefinitionsVersion, isErased: IsErased): Grantable[] {
  return [
    ...definitions.views.map(({ name }): Grantable => ({ on: "table", name })),
    ...definitions.routines.map(({ name }): Grantable => ({ on: "routine", name })),
  ].filter(({ name }) => isErased({ ...source, table: name }));
}

/** The version without them and their grants. It keeps its id, by which losses and later versions name it. */
export function withoutErased(version: DefinitionsVersion, isErased: IsErased): DefinitionsVersion {
  const erased = new Set(erasedObjects(version, isErased).map(objectKey));
  if (erased.size === 0) return version;
  const stays = (on: Grantable["on"], name: string): boolean => !erased.has(objectKey({ on, name }));
  const all = version.definitions;
  const views = all.views.filter(({ name }) => stays("table", name));
  const routines = all.routines.filter(({ name }) => stays("routine", name));
  const grants = all.grants.filter(({ on, name }) => stays(on, name));
  const contents = all.contents.filter(({ type, name }) => stays(type === "ROUTINE" ? "routine" : "table", name));
  const definitions = { ...all, views, routines, grants, contents };
  const counts = { ...version.counts, views: views.length, routines: routines.length, grants: grants.length };
  return { ...version, definitions, counts, checksum: definitionChecksum(definitions) };
}
