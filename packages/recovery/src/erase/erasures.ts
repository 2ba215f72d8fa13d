// What has been erased may linger in time travel or soft delete. Whoever would bring it back asks here first.
import {
  DAY_MS,
  type DatasetRef,
  formatName,
  InputError,
  isInScope,
  isoTime,
  type NameScope,
  parseScope,
  type ResourceRef,
  timeText,
} from "@bqbm/core";
import { type Cloud, unlessStatus } from "@bqbm/gcp";
import { AuditLog } from "@bqbm/repository";
import type { AuditContext } from "../audit-context.ts";

export interface Erasures {
  /** Says who erased the table as it was at an instant, and why. Undefined if nobody has. */
  of(source: ResourceRef, instant: string): string | undefined;
  /** What to say of each record that cannot be read, and so bars nothing. */
  unreadable: string[];
}

interface Erasure {
  scope: NameScope;
  before: string;
  at: string;
  text: string;
}

const unreadableNote = (uri: string): string =>
  `The record of an erasure, ${uri}, is damaged or from a later release, so what it erased could come back. ` +
  "Upgrade bqbm; if that does not help, run that erase again and delete this record.";

async function listErasures(cloud: Cloud, bucket: string): Promise<{ erasures: Erasure[]; unreadable: string[] }> {
  const damaged: string[] = [];
  const listing = new AuditLog(cloud, bucket).list("erase", (_, uri) => damaged.push(uri));
  // Time travel also serves those who have no catalog, or may not read it.
  const entries = (await unlessStatus(403, unlessStatus(404, listing))) ?? [];
  // An erasure's start and its outcome each say all that is needed.
  const unreadable = damaged.filter((uri) => !entries.some(({ id }) => uri.includes(`/${id}.`)));
  const erasures = entries.flatMap(({ erased, by, at, reason, uri }) => {
    try {
      if (erased)
        return {
          ...erased,
          scope: parseScope(erased.scope),
          at,
          text: `${by} erased it at ${timeText(at)} (${reason})`,
        };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
    }
    unreadable.push(uri);
    return [];
  });
  return { erasures, unreadable: unreadable.map(unreadableNote) };
}

export async function readErasures(cloud: Cloud, catalogBucket: string): Promise<Erasures> {
  const { erasures, unreadable } = await listErasures(cloud, catalogBucket);
  // No record reaches past its own date, so none can bar the backups still to come.
  const of: Erasures["of"] = (source, instant) =>
    erasures.find(({ scope, before, at }) => isInScope(scope, source) && instant < before && instant <= at)?.text;
  return { of, unreadable };
}

/** An erasure of a dataset, or of anything in it, that takes in moments after `since`. */
export async function findErasureIn(
  cloud: Cloud,
  catalogBucket: string,
  dataset: DatasetRef,
  since: string,
): Promise<string | undefined> {
  const found = (await listErasures(cloud, catalogBucket)).erasures.findLast(
    ({ scope, before, at }) => isInScope({ ...scope, table: undefined }, dataset) && before > since && at > since,
  );
  return found && `${formatName(found.scope)}: ${found.text}`;
}

/** Whether an erasure explains why a scope has no backup: one of all of it, or one of a part within the last day. */
export async function isEmptiedByErasure({ cloud, catalog, now }: AuditContext, asked?: NameScope): Promise<boolean> {
  return (await listErasures(cloud, catalog.bucket)).erasures.some(
    ({ scope, at }) => (asked && isInScope(scope, asked)) || (at > isoTime(now() - DAY_MS) && isInScope(asked, scope)),
  );
}
