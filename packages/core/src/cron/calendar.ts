import { DAY_MS } from "../time.ts";

/** Moves a time (epoch ms) to the next that one field allows; a time that it allows stays. Infinity means never. */
export type CalendarStep = (time: number) => number;

const [MONDAY, FRIDAY, SATURDAY, SUNDAY] = [1, 5, 6, 7];

const floorTo = (time: number, unit: number): number => Math.floor(time / unit) * unit;
const midnight = (time: number): number => floorTo(time, DAY_MS);
const dayOfMonth = (time: number): number => new Date(time).getUTCDate();
const weekday = (time: number): number => new Date(time).getUTCDay() || SUNDAY;

function monthStart(time: number, monthsAhead: number): number {
  const date = new Date(midnight(time));
  return date.setUTCMonth(date.getUTCMonth() + monthsAhead, 1);
}

const lastDay = (time: number): number => monthStart(time, 1) - DAY_MS;

/** Seconds, minutes or hours: `size` units of `unit` ms make the next larger unit. */
export function clockStep(values: number[], unit: number, size: number): CalendarStep {
  return (time) => {
    const start = floorTo(time, unit * size);
    const current = Math.floor((time - start) / unit);
    const next = values.find((value) => value >= current) ?? size + Math.min(...values);
    return next === current ? time : start + next * unit;
  };
}

export function monthStep(months: number[]): CalendarStep {
  return (time) => {
    const current = new Date(time).getUTCMonth() + 1;
    const next = months.find((month) => month >= current) ?? 12 + Math.min(...months);
    return next === current ? time : monthStart(time, next - current);
  };
}

/** Sunday is 0 or 7. */
export function weekdayStep(weekdays: number[]): CalendarStep {
  return (time) => {
    const current = weekday(time);
    const ahead = Math.min(...weekdays.map((day) => (day - current + 7) % 7));
    return ahead === 0 ? time : midnight(time) + ahead * DAY_MS;
  };
}

export function dayOfMonthStep(days: number[]): CalendarStep {
  const step: CalendarStep = (time) => {
    const current = dayOfMonth(time);
    const next = days.find((day) => day >= current) ?? Infinity;
    if (next === current) return time;
    const target = midnight(time) + (next - current) * DAY_MS;
    const nextMonth = monthStart(time, 1);
    return target < nextMonth ? target : step(nextMonth);
  };
  return step;
}

/** A rule that picks one day a month. Once this month's has passed, Spring asks it about the next month, once. */
function monthly(pick: CalendarStep): CalendarStep {
  return (time) => {
    const day = pick(time);
    return day >= time ? day : midnight(pick(monthStart(time, 1)));
  };
}

/** Spring compares only the day's number here, which matters when L-n reaches into the month before. */
const stayOrMove = (time: number, day: number): number => (dayOfMonth(day) === dayOfMonth(time) ? time : day);

/** `L` and `L-n`. */
export const lastDayStep = (daysBefore: number): CalendarStep =>
  monthly((time) => stayOrMove(time, lastDay(time) - daysBefore * DAY_MS));

/** `LW`. */
export const lastWorkdayStep: CalendarStep = monthly((time) => {
  const last = lastDay(time);
  return stayOrMove(time, last - Math.max(0, weekday(last) - FRIDAY) * DAY_MS);
});

/** `nW`. A month is skipped when it has no day n, or when day n is its last and a Sunday. */
export function nearestWorkdayStep(day: number): CalendarStep {
  const toDay = dayOfMonthStep([day]);
  return monthly((time) => {
    const [distance, today] = [dayOfMonth(time) - day, weekday(time)];
    if (distance === 0 && today <= FRIDAY) return time;
    if (distance === -1 && today === FRIDAY) return time;
    if (today === MONDAY && (distance === 1 || (distance === 2 && day === 1))) return time;
    const target = midnight(toDay(time));
    if (weekday(target) === SATURDAY) return target + (day === 1 ? 2 : -1) * DAY_MS;
    return weekday(target) === SUNDAY ? target + DAY_MS : target;
  });
}

/** `dL`. */
export const lastWeekdayStep = (day: number): CalendarStep =>
  monthly((time) => {
    const last = lastDay(time);
    return stayOrMove(time, last - ((weekday(last) - day + 7) % 7) * DAY_MS);
  });

/** `d#n`. Months without a fifth such day are skipped. */
export function nthWeekdayStep(day: number, nth: number): CalendarStep {
  if (nth > 5) return () => Infinity;
  const toWeekday = weekdayStep([day]);
  const pick: CalendarStep = (time) => {
    const target = toWeekday(monthStart(time, 0)) + (nth - 1) * 7 * DAY_MS;
    return target < monthStart(time, 1) ? stayOrMove(time, target) : pick(monthStart(time, 1));
  };
  return monthly(pick);
}
