import { expect, test } from "vitest";
import { isCoveredByDigest } from "../src/bigquery/view-digests.ts";

test.each([
  [{}, true],
  [{ privacyPolicy: { aggregationThresholdPolicy: { threshold: "2" } } }, false],
])("a digest stands for a view with %j: %s", (more, isCovered) => {
  const view = { name: "v", resource: { view: { query: "SELECT 1", useLegacySql: false, ...more } } };
  expect(isCoveredByDigest(view as never)).toBe(isCovered);
});
