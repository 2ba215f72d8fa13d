// What has been erased may linger in time travel or soft delete. Whoever would bring it back asks here first.
import {
  DAY_MS,
  type DatasetRef,
  formatName,
  isInScope,
  isoTime,
  type NameScope,
  parseScope,
  type ResourceRef,
} from "@bqbm/core";
import { type Cloud, unlessStatus } from "@bqbm/gcp";
import { AuditLog } from "@bqbm/repository";
import type { AuditContext } from "../audit-context.ts";

/** Says who erased the table as it was at an instant, and why. Undefined if nobody has. */
export type ErasureLookup = (source: ResourceRef, instant: string) => string | undefined;

interface Erasure {
  scope: NameScope;
  before: string;
  at: string;
  text: string;
}

async function listErasures(cloud: Cloud, catalogBucket: string): Promise<Erasure[]> {
  // Time travel also serves those who have no catalog, or may not read it.
  const entries = (await unlessStatus(403, unlessStatus(404, new AuditLog(cloud, catalogBucket).list("erase")))) ?? [];
  return entries.flatMap(({ erased, by, at, reason }) =>
    erased ? { ...erased, scope: parseScope(erased.scope), at, text: `${by} erased it at ${at} (${reason})` } : [],
  );
}

export async function readErasures(cloud: Cloud, catalogBucket: string): Promise<ErasureLookup> {
  const erasures = await listErasures(cloud, catalogBucket);
  // No record reaches past its own date, so none can bar the backups still to come.
  return (source, instant) =>
    erasures.find(({ scope, before, at }) => isInScope(scope, source) && instant < before && instant <= at)?.text;
}

/** An erasure of a dataset, or of anything in it, that takes in moments after `since`. */
export async function findErasureIn(
  cloud: Cloud,
  catalogBucket: string,
  dataset: DatasetRef,
  since: string,
): Promise<string | undefined> {
  const found = (await listErasures(cloud, catalogBucket)).findLast(
    ({ scope, before, at }) => isInScope({ ...scope, table: undefined }, dataset) && before > since && at > since,
  );
  return found && `${formatName(found.scope)}: ${found.text}`;
}

/** Whether an erasure explains why a scope has no backup: one of all of it, or one of a part within the last day. */
export async function isEmptiedByErasure({ cloud, catalog, now }: AuditContext, asked?: NameScope): Promise<boolean> {
  return (await listErasures(cloud, catalog.bucket)).some(
    ({ scope, at }) => (asked && isInScope(scope, asked)) || (at > isoTime(now() - DAY_MS) && isInScope(asked, scope)),
  );
}
