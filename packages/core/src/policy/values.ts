// The kinds of value in a policy.
import { z } from "zod";
import { nextFireTime } from "../cron/next.ts";
import { InputError } from "../errors.ts";
import { type Findings, readBoolean, readText, show } from "../input/problems.ts";
import { isDatasetId, isProjectId, PROJECT_ID, parseGcsUri } from "../names.ts";

import { sampleOf } from "./location.ts";

const MAX_OFFSET_DAYS = 7;
const MIN_EXPIRATION_DAYS = 0.001;
const MAX_EXPIRATION_DAYS = 1_000_000;
const MAX_KEEP_COUNT = 99_999;
const MAX_LOCATION_BYTES = 512;

/** Schedules are judged from a fixed day, so that a policy is valid or not whenever it is read. */
export const CALENDAR_START = new Date("2024-01-01T00:00:00Z");

export interface ValueKind<T> {
  /** The documented spellings, for editors. `read` also forgives others, and checks what a pattern cannot. */
  schema: z.ZodType;
  /** @throws InputError that says what to write instead. */
  read: (value: unknown, findings: Findings) => T;
}

export const BOOLEAN: ValueKind<boolean> = {
  schema: z.union([z.boolean(), z.enum(["true", "false", "TRUE", "FALSE", "True", "False"])]),
  read: readBoolean,
};
export const CRON: ValueKind<string> = { schema: z.string().regex(/^(?:@[a-z]+|\S+(?: +\S+){5})$/), read: readCron };
export const PROJECT: ValueKind<string> = { schema: z.string().regex(PROJECT_ID), read: readProject };
export const DATASET: ValueKind<string> = {
  schema: z.string().regex(/^(?:\w|\{location\}){1,1024}$/),
  read: readDataset,
};
export const LOCATION: ValueKind<string> = {
  schema: z
    .string()
    .max(MAX_LOCATION_BYTES)
    .regex(
      /^gs:\/\/(?:[a-z0-9]|\{location\})(?:[a-z0-9._-]|\{location\})+(?:[a-z0-9]|\{location\})(?:\/[^*?#[\]\\]*)?$/,
    ),
  read: readLocation,
};
export const DELIMITER: ValueKind<string> = {
  schema: z.string().regex(/^(?:[\t !#-\xff]|\\t|tab)$/),
  read: readDelimiter,
};
export const OFFSET_DAYS = decimal(
  z.int().min(0).max(MAX_OFFSET_DAYS),
  new RegExp(`^[0-${MAX_OFFSET_DAYS}]$`),
  `a whole number of days from 0 to ${MAX_OFFSET_DAYS}`,
);
export const DAYS = decimal(
  z.number().min(MIN_EXPIRATION_DAYS).max(MAX_EXPIRATION_DAYS),
  /^(?:[1-9]\d{0,6}(?:\.\d+)?|0\.0{0,2}[1-9]\d*)$/,
  `a number of days greater than 0, such as 15 or 0.5 (from ${MIN_EXPIRATION_DAYS} to ${MAX_EXPIRATION_DAYS})`,
);
export const KEEP_COUNT = decimal(
  z.int().min(1).max(MAX_KEEP_COUNT),
  /^[1-9]\d{0,4}$/,
  `a whole number from 1 to ${MAX_KEEP_COUNT}, or leave the field out`,
);

export function choice<T extends string>(choices: readonly T[]): ValueKind<T> {
  return { schema: z.enum(choices), read: (value) => readChoice(value, choices) };
}

/** @param quoted What such a number looks like in quotes. */
function decimal(range: z.ZodNumber, quoted: RegExp, advice: string): ValueKind<number> {
  const read = (value: unknown): number => {
    const text = readText(value);
    if (/^(?:\d+(?:\.\d*)?|\.\d+)$/.test(text) && range.safeParse(Number(text)).success) return Number(text);
    throw new InputError(`is ${show(value)}. Write ${advice}.`);
  };
  return { schema: z.union([range, z.string().regex(quoted)]), read };
}

function readCron(value: unknown): string {
  const cron = readText(value).split(/\s+/).join(" ");
  if (nextFireTime(cron, CALENDAR_START)) return cron;
  throw new InputError(
    `${show(cron)} never fires. Choose a day that exists: day of month, month and day of week must all match.`,
  );
}

/** Ignores letter case, and whether words are joined by spaces, dashes or underscores. */
function readChoice<T extends string>(value: unknown, choices: readonly T[]): T {
  const squash = (text: string): string => text.toLowerCase().replace(/[\s_-]/g, "");
  const typed = squash(readText(value));
  const choice = choices.find((each) => squash(each) === typed);
  if (choice === undefined) throw new InputError(`is ${show(value)}. Write one of ${choices.join(", ")}.`);
  return choice;
}

export function readProject(value: unknown, findings: Findings): string {
  const project = readText(value);
  if (isProjectId(project)) return project;
  if (!isProjectId(project.replaceAll("_", "-"))) {
    throw new InputError(`is ${show(value)}. Write a project id: up to 30 lower-case letters, digits and hyphens.`);
  }
  // The Java tool's manual prints such a name in its example.
  findings.warn(`${show(project)} looks like a placeholder: project ids have no underscores. Write the project's id.`);
  return project;
}

function readDataset(value: unknown): string {
  const dataset = readText(value);
  if (isDatasetId(sampleOf(dataset))) return dataset;
  throw new InputError(
    `is ${show(value)}. Write the dataset's name without its project: letters, digits and underscores.`,
  );
}

/** A folder in a bucket, ending in one slash, and spelled so that comparing prefixes compares places. */
export function readLocation(value: unknown): string {
  const uri = readText(value).replace(/^gs:/i, "gs:");
  if (Buffer.byteLength(uri) > MAX_LOCATION_BYTES) {
    throw new InputError(`is longer than ${MAX_LOCATION_BYTES} bytes. Choose a shorter path.`);
  }
  const { path } = parseGcsUri(sampleOf(uri));
  const segments = path.split("/").filter(Boolean);
  if (path.includes("\uFFFD")) throw new InputError("has a character that is not UTF-8. Save the file as UTF-8.");
  if (/[*?#[\]\\\p{C}]/u.test(path) || segments.some((segment) => segment === "." || segment === "..")) {
    throw new InputError(
      `is ${show(value)}. Write a plain folder such as gs://bucket/path/, ` +
        'without "." or ".." parts, invisible characters or any of * ? # [ ] \\.',
    );
  }
  return `gs://${uri.split("/").slice(2).filter(Boolean).join("/")}/`;
}

function readDelimiter(value: unknown): string {
  // A tab or a space is a delimiter, not padding.
  const text = readText(value) || String(value);
  const delimiter = /^(?:\\t|tab)$/i.test(text) ? "\t" : text;
  if (delimiter.length === 1 && delimiter <= "\xff" && !'"\r\n\0'.includes(delimiter)) return delimiter;
  throw new InputError(`is ${show(value)}. Write one Latin-1 character other than a quote, such as "," ";" or "\\t".`);
}
