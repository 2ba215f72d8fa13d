// What the page's forms send. Each is strict, because the command line has options that read a file.
import { z } from "zod";

export const text = z.string().max(4096);

const amount = (most: number, advice: string): z.ZodCoercedNumber =>
  z.coerce.number({ error: advice }).min(0, advice).max(most, advice);

const DAYS = "Write a whole number of days, from 1 to 4000.";
const optional = text.optional();
const flag = z.boolean().optional();

const point = { asOf: optional, from: z.enum(["snapshot", "export", "time-travel"]).optional(), backup: optional };
const reading = {
  source: text,
  where: optional,
  jobProject: optional,
  maxGib: amount(10_000_000, "Write a number of GiB, such as 500 or 0.5.").optional(),
};
const list = text.transform((items) => items.split(",").flatMap((item) => item.trim() || [])).optional();

export const restoreForm = z.strictObject({
  ...reading,
  ...point,
  key: list,
  to: optional,
  existing: z.enum(["skipExisting", "overwrite", "append"]).optional(),
  partitions: z.string().optional(),
  lastDays: amount(4000, DAYS).int(DAYS).min(1, DAYS).optional(),
  location: optional,
  reason: optional,
  includeDropped: flag,
  newest: flag,
  createDataset: flag,
  withAccess: flag,
  dropRowPolicies: flag,
});

export const diffForm = z.strictObject({ ...reading, ...point, key: list, against: optional });

export const bisectForm = z.strictObject({ ...reading, good: text });

export const eraseForm = z.strictObject({ source: text, reason: text.default(""), before: optional });

export const reportForm = z.strictObject({ since: text.default("30 days ago"), prices: list });
