import { expect, test } from "vitest";
import { firstNotes } from "../src/page/notes.ts";

test("a long plan still shows its first refusal, and everyone who gains access", () => {
  const some = (start: string) => [1, 2, 3].map((count) => `${start} ${count}`);
  const notes = ["  +SELECT", "gains access:", "skipped:", "refused:"].flatMap(some);
  expect(firstNotes(notes, 1)).toEqual(["  +SELECT 1", ...some("gains access:"), "skipped: 1", "refused: 1"]);
});
