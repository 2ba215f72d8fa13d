import { z } from "zod";

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

/** How times are stored and sent: RFC 3339 in UTC. */
export const isoTimeSchema = z.iso.datetime();

export const isoTime = (epochMs: number): string => new Date(epochMs).toISOString();

/** How people read a time, given in RFC 3339 or as epoch ms. JSON, and commands to copy, have the exact one. */
export const timeText = (time: string | number): string =>
  `${(typeof time === "number" ? isoTime(time) : time).slice(0, 19).replace("T", " ")} UTC`;

/** The last instant that a time from the user takes in: a whole second has its fractions, as in `timeText`. */
export const reachOf = (asOf = Number.POSITIVE_INFINITY): number => asOf + (asOf % 1000 === 0 ? 999 : 0);

/** Whether a backup of that instant counts at a time from the user. */
export const isTakenBy = (instant: string, asOf?: number): boolean => Date.parse(instant) <= reachOf(asOf);
