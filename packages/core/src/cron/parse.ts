import { CronExpressionParser } from "cron-parser";
import { InputError } from "../errors.ts";
import { show } from "../input/problems.ts";
import { HOUR_MS, MINUTE_MS } from "../time.ts";
import {
  type CalendarStep,
  clockStep,
  dayOfMonthStep,
  lastDayStep,
  lastWeekdayStep,
  lastWorkdayStep,
  monthStep,
  nearestWorkdayStep,
  nthWeekdayStep,
  weekdayStep,
} from "./calendar.ts";

const MAX_CRON_LENGTH = 1000;
const MAX_JAVA_INT = 2 ** 31 - 1;

const MACROS = new Set(["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"]);
const MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"];
const WEEKDAYS = ["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"];

/** In the order that they are written, with what each accepts. */
const FIELDS = {
  second: "seconds are 0-59",
  minute: "minutes are 0-59",
  hour: "hours are 0-23",
  dayOfMonth: "days of the month are 1-31, ?, L, L-3, LW or 15W",
  month: "months are 1-12 or JAN-DEC",
  dayOfWeek: "days of the week are 0-7, MON-SUN, ?, FRIL or MON#2",
};
type Field = keyof typeof FIELDS;

/** The steps of a Spring expression, in the order that Spring applies them. */
export function parseCron(cron: string): CalendarStep[] {
  const [second = "", minute = "", hour = "", day = "", month = "", weekday = ""] = splitFields(cron);
  try {
    return [
      dayStep("dayOfWeek", numberNames(weekday, WEEKDAYS), weekdayStep, specialWeekday),
      monthStep(expand("month", numberNames(month, MONTHS))),
      dayStep("dayOfMonth", day, dayOfMonthStep, specialDayOfMonth),
      clockStep(expand("hour", hour), HOUR_MS, 24),
      clockStep(expand("minute", minute), MINUTE_MS, 60),
      clockStep(expand("second", second), 1000, 60),
    ];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${show(cron)} is not a valid schedule: ${error.message}`, { cause: error });
  }
}

function splitFields(cron: string): string[] {
  if (cron.length > MAX_CRON_LENGTH) {
    throw new InputError(`${show(cron)} is longer than ${MAX_CRON_LENGTH} characters. Use ranges and steps.`);
  }
  const macro = cron.trim().toLowerCase();
  if (MACROS.has(macro)) {
    return CronExpressionParser.parse(macro).stringify(true).split(" ");
  }
  // Only spaces separate fields in Spring; a tab does not.
  const fields = cron
    .split(" ")
    .map((field) => field.trim())
    .filter(Boolean);
  if (fields.length === 6) return fields;
  if (fields.length === 5) {
    throw new InputError(`${show(cron)} has five fields, but seconds come first. Write "0 ${fields.join(" ")}".`);
  }
  throw new InputError(
    `${show(cron)} is not a schedule. Write six fields separated by spaces (second minute hour day month weekday), ` +
      `such as "0 0 2 * * *", or one of ${[...MACROS].join(", ")}.`,
  );
}

const numberNames = (text: string, names: string[]): string =>
  names.reduce((result, name, index) => result.replaceAll(name, String(index + 1)), text.toUpperCase());

const badItem = (field: Field, item: string): InputError =>
  new InputError(`it cannot use ${show(item)}, since ${FIELDS[field]}. Ranges run upwards, and steps are 1 or more.`);

/** The sorted values of a list. Items go to cron-parser one by one, because it refuses a list that overlaps. */
function expand(field: Field, list: string): number[] {
  const values = [...new Set(list.split(","))].flatMap((item) => expandItem(field, item));
  return [...new Set(values)].sort((a, b) => a - b);
}

function expandItem(field: Field, item: string): number[] {
  const match = /^(?:\*|\+?(\d+)(?:-\+?(\d+))?)(?:\/\+?(\d+))?$/.exec(item);
  if (!match || Number(match[3]) > MAX_JAVA_INT) throw badItem(field, item);
  const [, from, to, step] = match;
  let range = from === undefined ? "*" : [from, to].filter(Boolean).join("-");
  // Spring's week runs from Monday (1) to Sunday (7), but a Sunday that opens a range is 0.
  if (field === "dayOfWeek" && from === undefined) range = "1-7";
  if (field === "dayOfWeek" && Number(from) === 7 && to) range = `0-${to}`;
  const alone = Object.keys(FIELDS).map((name) => (name !== field ? "*" : step ? `${range}/${step}` : range));
  try {
    return CronExpressionParser.parse(alone.join(" ")).fields[field].values.map(Number);
  } catch {
    throw badItem(field, item);
  }
}

function dayStep(
  field: Field,
  list: string,
  plain: (values: number[]) => CalendarStep,
  special: (item: string) => CalendarStep | undefined,
): CalendarStep {
  const items = [...new Set(list.split(","))];
  const specials = items.map(special);
  // `?` stands alone, or in a list that has a special item.
  if (!specials.some(Boolean)) return plain(expand(field, list === "?" ? "*" : list));
  const steps = items.map((item, index) => specials[index] ?? plain(expand(field, item === "?" ? "*" : item)));
  return (time) => Math.min(...steps.map((step) => step(time)));
}

function specialDayOfMonth(item: string): CalendarStep | undefined {
  if (item === "L") return lastDayStep(0);
  if (item === "LW") return lastWorkdayStep;
  const before = Number(/^L-(\d{1,7})$/.exec(item)?.[1]);
  if (before > 0) return lastDayStep(before);
  const day = Number(/^\+?(\d+)W$/.exec(item)?.[1]);
  return day >= 1 && day <= 31 ? nearestWorkdayStep(day) : undefined;
}

function specialWeekday(item: string): CalendarStep | undefined {
  const [, day, nth] = /^\+?0*([0-7])(?:L|#\+?(\d+))$/.exec(item) ?? [];
  if (day === undefined) return undefined;
  if (nth === undefined) return lastWeekdayStep(Number(day));
  return Number(nth) >= 1 && Number(nth) <= MAX_JAVA_INT ? nthWeekdayStep(Number(day), Number(nth)) : undefined;
}
