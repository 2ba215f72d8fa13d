import { expect, test } from "vitest";
import { Listing } from "../src/listing.ts";

const inBucketOrder = (a: string, b: string) => Buffer.compare(Buffer.from(a), Buffer.from(b));
// JavaScript puts 𠮷 before Ａ, and Cloud Storage after.
const NAMES = ["t", "t ", "T", "größe", "Ａ", "𠮷"]
  .flatMap((stem) => Array.from({ length: 100 }, (_, n) => `state/${stem}${n}/x`))
  .sort(inBucketOrder);
const STORED = new Set(NAMES.filter((_, index) => index % 3 > 0));

/** A listing over pages of a size, with a count of the pages that it has asked for. */
function listingOf(pageSize: number, failsAt?: number) {
  const asked = { pages: 0 };
  const list = async (_, { startOffset }) => {
    if (++asked.pages === failsAt) throw new Error("Refused.");
    const rest = [...STORED].filter((name) => inBucketOrder(name, startOffset) >= 0);
    const items = rest.slice(0, pageSize).map((name) => ({ name }));
    return { items, nextPageToken: rest.length > pageSize ? "more" : undefined };
  };
  const listing = new Listing({ list }, { bucket: "b", path: "state/" });
  return { asked, find: (name: string) => listing.find(name, "state/") };
}

const truthOf = (name: string) => (STORED.has(name) ? { name } : null);
const SCATTERED = NAMES.map((_, index) => NAMES[(index * 277) % NAMES.length]);

test.each([
  ["in order", NAMES, 9],
  ["backwards", NAMES.toReversed(), 20],
  ["scattered", SCATTERED, 20],
])("names that come %s get the right answers from few pages", async (_, names, mostPages) => {
  const { asked, find } = listingOf(50);
  for (const name of names) expect(await find(name)).toEqual(truthOf(name));
  expect(asked.pages).toBeLessThanOrEqual(mostPages);
});

test("names that are asked for at once share a page", async () => {
  const { asked, find } = listingOf(1000);
  expect(await Promise.all(SCATTERED.map(find))).toEqual(SCATTERED.map(truthOf));
  expect(asked.pages).toBe(1);
});

test("where pages do not pay, the caller is told to read for itself", async () => {
  const { asked, find } = listingOf(2);
  const answers = [];
  for (const name of SCATTERED) answers.push(await find(name));
  expect(answers).toContain(undefined);
  expect(asked.pages).toBeLessThanOrEqual(50 + NAMES.length / 20);
});

test("a page that fails is not taken for an empty one", async () => {
  const { find } = listingOf(1000, 1);
  await expect(find(NAMES[1])).rejects.toThrow("Refused.");
  expect(await find(NAMES[1])).toEqual({ name: NAMES[1] });
});
