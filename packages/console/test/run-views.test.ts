import { expect, test } from "vitest";
import { runSummary } from "../src/server/run-views.ts";

test.each([
  ["message-17", "Waiting for the dispatcher"],
  ["1714543203512-H", "Waiting for its progress"],
])("of run %s, before any progress, it says: %s", (id, text) =>
  expect(runSummary(id, { startedAt: 0, isFollowed: true }).text).toBe(text),
);
