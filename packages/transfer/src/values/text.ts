// Exact text for the values that are held as integers. Date does the calendar on whole seconds only.
import { DAY_MS } from "@bqbm/core";

const SECOND = 1_000_000n;
const DECIMAL = /^(-?\d+)(?:\.(\d*))?(?:E([+-]?\d{1,2}))?$/i;
const DATETIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:\.(\d{1,6}))?Z?$/;
const INTERVAL = /^(-?)(\d+)-(\d+) (-?\d+) (-?)(\d+):(\d+):([\d.]+)$/;

export function badValue(text: string): never {
  throw new RangeError(`${JSON.stringify(text.slice(0, 60))} is not valid here`);
}

/** The number times 10^scale. */
export function parseDecimal(text: string, scale: number): bigint {
  const [, whole, fraction = "", exponent = 0] = DECIMAL.exec(text) ?? badValue(text);
  const zeros = scale - fraction.length + Number(exponent);
  return zeros < 0 ? badValue(text) : BigInt(whole + fraction + "0".repeat(zeros));
}

export function formatDecimal(scaled: bigint, scale: number): string {
  if (scaled < 0n) return `-${formatDecimal(-scaled, scale)}`;
  const digits = String(scaled).padStart(scale + 1, "0");
  return `${digits.slice(0, -scale)}.${digits.slice(-scale)}`.replace(/\.?0*$/, "");
}

/** Days since 1970. */
export function parseDate(text: string): number {
  const days = Date.parse(`${text}T00:00:00Z`) / DAY_MS;
  return Number.isInteger(days) ? days : badValue(text);
}

export const formatDate = (days: number): string => new Date(days * DAY_MS).toISOString().slice(0, 10);

/** Microseconds since 1970. */
export function parseDatetime(text: string): bigint {
  const [, date, time, fraction = ""] = DATETIME.exec(text) ?? badValue(text);
  const ms = Date.parse(`${date}T${time}Z`);
  return Number.isNaN(ms) ? badValue(text) : BigInt(ms) * 1000n + BigInt(fraction.padEnd(6, "0"));
}

export function formatDatetime(micros: bigint): string {
  const fraction = ((micros % SECOND) + SECOND) % SECOND;
  const whole = new Date(Number((micros - fraction) / 1000n)).toISOString().slice(0, 19);
  return fraction ? `${whole}.${String(fraction).padStart(6, "0")}` : whole;
}

/** Months, days and nanoseconds in one 128-bit integer, from its low end, as Arrow lays them out. */
export function parseInterval(text: string): bigint {
  const [, monthSign, years = "", months = "", days = "", timeSign, hours = "", minutes = "", seconds = ""] =
    INTERVAL.exec(text) ?? badValue(text);
  const allMonths = (BigInt(years) * 12n + BigInt(months)) * BigInt(`${monthSign}1`);
  const nanos = (BigInt(hours) * 60n + BigInt(minutes)) * 60_000n * SECOND + parseDecimal(seconds, 9);
  const calendar = BigInt.asUintN(32, allMonths) + (BigInt.asUintN(32, BigInt(days)) << 32n);
  return calendar + ((timeSign ? -nanos : nanos) << 64n);
}

/** The one form that a JSON load takes, with a sign on each part. Text that is not `Y-M D H:M:S` is left alone. */
export function isoInterval(text: string): string {
  return text.replace(INTERVAL, "P$1$2Y$1$3M$4DT$5$6H$5$7M$5$8S").replace(/-0(?=[YMHS])/g, "0");
}

export function formatInterval(packed: bigint): string {
  const signed = (value: bigint, format: (size: bigint) => string): string =>
    value < 0n ? `-${format(-value)}` : format(value);
  const minute = 60_000n * SECOND;
  return [
    signed(BigInt.asIntN(32, packed), (months) => `${months / 12n}-${months % 12n}`),
    BigInt.asIntN(32, packed >> 32n),
    signed(packed >> 64n, (ns) => `${ns / minute / 60n}:${(ns / minute) % 60n}:${formatDecimal(ns % minute, 9)}`),
  ].join(" ");
}
