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
import { AuditLog, scopeInPath } from "@bqbm/repository";
import type { AuditContext } from "../audit-context.ts";

interface Erasure {
  /** Undefined for everything. */
  scope?: NameScope;
  before: string;
  at: string;
  /** Who erased it and why, or what is wrong with the record and how to fix that. */
  text: string;
  /** Its record cannot be read, so it is taken to cover all that its name and its date allow. */
  isUnreadable?: boolean;
}

export interface Erasures {
  /** The erasure of the table as it was at an instant. Undefined if there is none. */
  of(source: ResourceRef, instant: string): Erasure | undefined;
  /** What to say of each record that cannot be read. */
  unreadable: string[];
}

function unreadableErasure(uri: string, at: string): Erasure {
  const scope = scopeInPath(uri);
  const text =
    `${scope ? formatName(scope) : "Anything"} from before ${timeText(at)} counts as erased, because the record of an ` +
    `erasure, ${uri}, is damaged, not yours to read, or from a later release. Upgrade bqbm; if that does not help, ` +
    "run that erase again and delete this record";
  return { scope, before: at, at, text, isUnreadable: true };
}

/** Those that can be read come first. */
async function listErasures(cloud: Cloud, bucket: string): Promise<Erasure[]> {
  const damaged: { uri: string; at: string }[] = [];
  const listing = new AuditLog(cloud, bucket).list("erase", (_, uri, at) => damaged.push({ uri, at }));
  // Time travel also serves those who have no catalog, or may not read it.
  const entries = (await unlessStatus(403, unlessStatus(404, listing))) ?? [];
  // An erasure's start and its outcome each say all that is needed.
  const unreadable = damaged.filter(({ uri }) => !entries.some(({ id }) => uri.includes(`/${id}.`)));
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
    unreadable.push({ uri, at });
    return [];
  });
  return [...erasures, ...unreadable.map(({ uri, at }) => unreadableErasure(uri, at))];
}

export async function readErasures(cloud: Cloud, catalogBucket: string): Promise<Erasures> {
  const erasures = await listErasures(cloud, catalogBucket);
  // No record reaches past its own date, so none can bar the backups still to come.
  const of: Erasures["of"] = (source, instant) =>
    erasures.find(({ scope, before, at }) => isInScope(scope, source) && instant < before && instant <= at);
  return { of, unreadable: erasures.filter(({ isUnreadable }) => isUnreadable).map(({ text }) => `${text}.`) };
}

/** An erasure of a dataset, or of anything in it, that takes in moments after `since`. */
export async function findErasureIn(
  cloud: Cloud,
  catalogBucket: string,
  dataset: DatasetRef,
  since: string,
): Promise<string | undefined> {
  const found = (await listErasures(cloud, catalogBucket)).findLast(
    ({ scope, before, at }) =>
      isInScope(scope && { ...scope, table: undefined }, dataset) && before > since && at > since,
  );
  return found && `${formatName(found.scope ?? dataset)}: ${found.text}`;
}

/** Whether an erasure explains why a scope has no backup: one of all of it, or one of a part within the last day. */
export async function isEmptiedByErasure({ cloud, catalog, now }: AuditContext, asked?: NameScope): Promise<boolean> {
  return (await listErasures(cloud, catalog.bucket)).some(
    ({ scope, at, isUnreadable }) =>
      scope &&
      !isUnreadable &&
      ((asked && isInScope(scope, asked)) || (at > isoTime(now() - DAY_MS) && isInScope(asked, scope))),
  );
}
