import { InputError } from "../errors.ts";
import { DAY_MS, HOUR_MS, isoTimeSchema, MINUTE_MS, timeText } from "../time.ts";

const ABSOLUTE =
  /^(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[T ](\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?(?: ?([+-])([01]\d)(?::?([0-5]\d))?$)?)?(?: ?(?:Z|UTC|GMT|\(UTC\)))?$/i;
const RELATIVE = /^(?:(\d{1,6}) ?|an? )(s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?) ago$/i;
const UNITS: Record<string, number> = { s: 1000, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS };
/** In seconds or milliseconds, which the number of digits tells apart. */
const EPOCH = /^\d{10}(\d{3})?$/;
const FORMS = 'Write 2024-05-01, "2024-05-01 14:30" (both UTC), 2024-05-01T14:30:00+02:00 or "2 hours ago".';

/**
 * Reads a moment in the past as a person types it. Without a zone it is UTC; a bare date is that day's start.
 * @throws InputError for anything that could be read in two ways.
 */
export function parseInstant(input: string, now: number): number {
  const text = input.trim().replace(/\s+/g, " ");
  const refuse = (problem: string): InputError => new InputError(`"${text.slice(0, 100)}" ${problem} ${FORMS}`);
  const [, amount = "1", unit] = RELATIVE.exec(text) ?? [];
  if (unit) return Math.floor(now) - Number(amount) * (UNITS[unit.charAt(0).toLowerCase()] ?? 0);
  const parts = ABSOLUTE.exec(text);
  if (!parts && !EPOCH.test(text)) {
    const isAmbiguous = /^\d\d?[-/.]\d\d?[-/.]\d{2,4}\b/.test(text);
    throw refuse(
      isAmbiguous
        ? "is ambiguous: the day or the month may come first."
        : "is not a time that can be read in one way only.",
    );
  }
  const time = parts ? timeOf(parts) : Number(text.padEnd(13, "0"));
  if (Number.isNaN(time)) throw refuse("is not in the calendar.");
  if (time > now) throw refuse(`is ${timeText(time)}, which is in the future: it is now ${timeText(now)}.`);
  return time;
}

function timeOf([, year, month, day, hour, minute, second, fraction = "", sign, hours, minutes]: string[]): number {
  const two = (digits = "0"): string => digits.padStart(2, "0");
  const utc = `${year}-${two(month)}-${two(day)}T${two(hour)}:${two(minute)}:${two(second)}.${fraction.padEnd(3, "0").slice(0, 3)}Z`;
  const offset = Number(hours ?? 0) * HOUR_MS + Number(minutes ?? 0) * MINUTE_MS;
  return isoTimeSchema.safeParse(utc).success ? Date.parse(utc) + (sign === "-" ? offset : -offset) : Number.NaN;
}
