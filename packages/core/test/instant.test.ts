import { expect, test } from "vitest";
import { InputError, parseInstant } from "../src/index.ts";

const NOW = Date.parse("2024-05-02T12:00:00Z");

test.each([
  ["2024-05-01", "2024-05-01T00:00:00.000Z"],
  [" 2024/5/1  9:30 ", "2024-05-01T09:30:00.000Z"],
  ["2024-05-01 14:30:15.184708 UTC", "2024-05-01T14:30:15.184Z"],
  ["2024-05-01 14:30 (UTC)", "2024-05-01T14:30:00.000Z"],
  ["2024-05-01t14:30:00z", "2024-05-01T14:30:00.000Z"],
  ["2024-05-01T14:30+02:00", "2024-05-01T12:30:00.000Z"],
  ["2024-05-01 14:30:00 -0330", "2024-05-01T18:00:00.000Z"],
  ["1714543203512", "2024-05-01T06:00:03.512Z"],
  ["90 minutes ago", "2024-05-02T10:30:00.000Z"],
  ["1714543203", "2024-05-01T06:00:03.000Z"],
  ["an hour ago", "2024-05-02T11:00:00.000Z"],
  ["2 hrs ago", "2024-05-02T10:00:00.000Z"],
  ["a week ago", "2024-04-25T12:00:00.000Z"],
  ["5 seconds ago", "2024-05-02T11:59:55.000Z"],
  ["a second ago", "2024-05-02T11:59:59.000Z"],
  ["30s ago", "2024-05-02T11:59:30.000Z"],
  ["2d ago", "2024-04-30T12:00:00.000Z"],
])("reads %j as %s", (text, iso) => {
  expect(new Date(parseInstant(text, NOW)).toISOString()).toBe(iso);
});

test.each([
  ["01/05/2024", "ambiguous"],
  ["1.5.24 10:00", "ambiguous"],
  ["2024-05-01 14:30 CST", "one way only"],
  ["2024-05-01 2:30 pm", "one way only"],
  ["2024-05-01-03", "one way only"],
  ["2024050114", "in the future"],
  ["hours ago", "one way only"],
  ["yesterday", "one way only"],
  ["", "one way only"],
  ["2024-02-30", "not in the calendar"],
  ["2024-05-01 25:00", "not in the calendar"],
  ["2024-05-03", "in the future"],
])("refuses %j: %s", (text, why) => {
  expect(() => parseInstant(text, NOW)).toThrow(InputError);
  expect(() => parseInstant(text, NOW)).toThrow(why);
});
