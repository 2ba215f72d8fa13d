// Tables that are made to be dropped again.
import { groupBy } from "../collections.ts";
import { DAY_MS } from "../time.ts";
import type { Loss } from "./loss.ts";

const SHORT_LIFE_MS = 3 * DAY_MS;
/** dbt's temporary tables, and GA4's intraday shards. */
export const KNOWN_TO_COME_AND_GO = /__dbt_(tmp|backup)|^events_intraday_\d{8}$/;
/** Any other family shows what it is by losing short-lived members on so many days. */
const DAYS_TO_LEARN = 3;

/** A name without its dates, numbers and random parts: `events_20240501` is of the family `events_#`. */
export const familyOf = (table: string): string => table.replace(/[0-9a-f]*\d[0-9a-f]*(?:[_-]\d+)*/gi, "#");

/**
 * A table that is rebuilt each night is always young, so its age counts from when its name was first seen. Only a
 * name that is known to be temporary starts anew each time.
 * @param createdAt Of the table that each backup was taken of, since the name was last away.
 */
export function isShortLived(table: string, createdAt: number[], lastSeen: number): boolean {
  const isYoung = (time: number): boolean => lastSeen - time <= SHORT_LIFE_MS;
  return KNOWN_TO_COME_AND_GO.test(table) ? createdAt.some(isYoung) : createdAt.length > 0 && createdAt.every(isYoung);
}

/**
 * Makes routine the drops of short-lived tables whose family comes and goes.
 * @param living When each table of the dataset was created. A family with an old member is one that stays.
 */
export function withFamilies(losses: Loss[], living: ReadonlyMap<string, number>, now: number): Loss[] {
  const isCandidate = ({ kind, wasShortLived }: Loss): boolean => kind === "dropped" && wasShortLived === true;
  if (!losses.some((loss) => isCandidate(loss) && loss.status === "open")) return losses;
  const staying = new Set(
    [...living].filter(([, createdAt]) => createdAt < now - 2 * SHORT_LIFE_MS).map(([table]) => familyOf(table)),
  );
  const families = groupBy(losses.filter(isCandidate), ({ table }) => familyOf(table));
  const daysOf = (members: Loss[]): number => new Set(members.map(({ badAt }) => badAt.slice(0, 10))).size;
  const learned = new Set(
    [...families]
      .filter(([family, members]) => !staying.has(family) && daysOf(members) >= DAYS_TO_LEARN)
      .map(([family]) => family),
  );
  const isRoutine = (loss: Loss): boolean =>
    isCandidate(loss) &&
    loss.status === "open" &&
    (KNOWN_TO_COME_AND_GO.test(loss.table) || learned.has(familyOf(loss.table)));
  return losses.map((loss) =>
    isRoutine(loss)
      ? { ...loss, status: "routine", until: loss.badAt, why: "it was one of a family of tables that come and go" }
      : loss,
  );
}
