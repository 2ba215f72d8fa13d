// Date does the calendar arithmetic on whole seconds only; microseconds stay in a bigint.
import { DAY_MS } from "../../host/clock.ts";
import { floorDivide, fromUnscaled, toUnscaled } from "./decimal.ts";
import { ValueError } from "./value-error.ts";

const SECOND = 1_000_000n;
const DAY = 86_400n * SECOND;
const FIRST_MICROS = -62_135_596_800n * SECOND;
const LAST_MICROS = 253_402_300_800n * SECOND - 1n;

const DATE = /^(\d{4})[-/](\d{1,2})[-/](\d{1,2})$/;
const TIME = /^([01]?\d|2[0-3]):([0-5]?\d)(?::([0-5]?\d)(?:\.(\d{1,6})0*)?)?$/;
const DATETIME = /^([\d/-]+)(?:[T ]([\d:.]+))?$/i;
const ZONED = /^([\d/-]+[T ][\d:.]+) ?(?:Z|UTC|([+-])(\d\d?)(?::?(\d\d))?)$/i;
const INTERVAL = /^([+-]?)(\d+)-(\d+) ([+-]?\d+) ([+-]?)(\d+):(\d+):(\d+(?:\.\d{1,6})?)$/;
const ISO_INTERVAL = /^P(-?\d+)Y(-?\d+)M(-?\d+)DT(-?\d+)H(-?\d+)M(-?\d+(?:\.\d{1,6})?)S$/;

export function dateToDays(text: string): number {
  const [, year, month = "", day = ""] = DATE.exec(text) ?? [];
  const date = new Date(`${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}T00:00:00Z`);
  if (date.getUTCDate() !== Number(day)) throw new ValueError(`Invalid date: ${text}`);
  return date.getTime() / DAY_MS;
}

export function daysToDate(days: number): string {
  return microsToDatetime(BigInt(days) * DAY).slice(0, 10);
}

export function timeToMicros(text: string): bigint {
  const match = TIME.exec(text);
  if (!match) throw new ValueError(`Invalid time: ${text}`);
  const [, hours, minutes, seconds = "0", fraction = ""] = match;
  const wholeSeconds = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
  return BigInt(wholeSeconds) * SECOND + BigInt(fraction.padEnd(6, "0"));
}

export function microsToTime(micros: bigint): string {
  return microsToDatetime(micros).slice(11);
}

export function datetimeToMicros(text: string): bigint {
  const [, date, time = "0:0"] = DATETIME.exec(text) ?? [];
  if (!date) throw new ValueError(`Invalid date and time: ${text}`);
  return BigInt(dateToDays(date)) * DAY + timeToMicros(time);
}

export function microsToDatetime(micros: bigint): string {
  if (micros < FIRST_MICROS || micros > LAST_MICROS) throw new ValueError("Date is outside the years 1 to 9999");
  const seconds = floorDivide(micros, SECOND);
  const fraction = micros - seconds * SECOND;
  const whole = new Date(Number(seconds) * 1000).toISOString().slice(0, 19);
  return fraction ? `${whole}.${fraction.toString().padStart(6, "0")}` : whole;
}

/** Reads a date and time with an optional UTC offset, or seconds since 1970. */
export function timestampToMicros(text: string): bigint {
  if (/^-?[\d.]+(e[+-]?\d+)?$/i.test(text)) return toUnscaled(text, 6);
  const [, local = text, sign, hours = "0", minutes = "0"] = ZONED.exec(text) ?? [];
  const offset = BigInt(Number(hours) * 3600 + Number(minutes) * 60) * SECOND;
  return datetimeToMicros(local) - (sign === "-" ? -offset : offset);
}

export function microsToTimestamp(micros: bigint): string {
  return `${microsToDatetime(micros)}Z`;
}

/** From `PYMDTHMS`, in which each part has its own sign. */
export function intervalFromIso(text: string): string {
  const match = ISO_INTERVAL.exec(text);
  if (!match) throw new ValueError(`Invalid ISO 8601 interval: ${text}`);
  const [, years = "", months = "", days = "", hours = "", minutes = "", seconds = ""] = match;
  const calendar = String(BigInt(years) * 12n + BigInt(months));
  const clock = fromUnscaled((BigInt(hours) * 60n + BigInt(minutes)) * 60n * SECOND + toUnscaled(seconds, 6), 6);
  return normalizeInterval(`${calendar.replace(/^-?/, "$&0-")} ${days} ${clock.replace(/^-?/, "$&0:0:")}`);
}

export function intervalToIso(text: string): string {
  const [, monthSign, years, months, days, timeSign, hours, minutes, seconds] = INTERVAL.exec(text) ?? [];
  return `P${monthSign}${years}Y${monthSign}${months}M${days}DT${timeSign}${hours}H${timeSign}${minutes}M${timeSign}${seconds}S`;
}

/** `Y-M D H:M:S[.F]`, with months carried into years and seconds into hours. */
export function normalizeInterval(text: string): string {
  const match = INTERVAL.exec(text);
  if (!match) throw new ValueError(`Invalid interval: ${text}`);
  const [, monthSign, years = "", months = "", days = "", timeSign, hours = "", minutes = "", seconds = ""] = match;
  const allMonths = BigInt(years) * 12n + BigInt(months);
  const micros = (BigInt(hours) * 3600n + BigInt(minutes) * 60n) * SECOND + toUnscaled(seconds, 6);
  const allSeconds = micros / SECOND;
  const fraction = (micros % SECOND)
    .toString()
    .padStart(6, "0")
    .replace(/(000)+$/, "");
  const calendar = `${monthSign === "-" && allMonths ? "-" : ""}${allMonths / 12n}-${allMonths % 12n}`;
  const clock = `${timeSign === "-" && micros ? "-" : ""}${allSeconds / 3600n}:${(allSeconds / 60n) % 60n}:${allSeconds % 60n}`;
  return `${calendar} ${BigInt(days)} ${clock}${fraction && `.${fraction}`}`;
}
