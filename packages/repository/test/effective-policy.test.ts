import { parsePolicyFile, policyFields } from "@bqbm/core";
import { expect, test } from "vitest";
import { TABLE } from "../../core/test/backups.ts";
import { cleanFields, configWith, policyWith } from "../../core/test/samples.ts";
import { effectivePolicy, rememberedFile } from "../src/effective-policy.ts";

/** The fallback keeps snapshots for 15 days, so the days tell the policies apart. */
const days = (count: number) => ({ bq_snapshot_expiration_days: String(count) });
const FORBIDDEN = { ...days(3), gcs_snapshot_storage_location: "gs://mine/" };
const fileOf = (text: string) => ({ result: parsePolicyFile(Buffer.from(text)), generation: "7" });
const owners = (fields) => fileOf(JSON.stringify({ ...cleanFields, ...fields }));
const ours = (fields) => owners({ ...fields, config_source: "SYSTEM" });
const applied = (source, fields) => ({ policy: { source, fields: policyFields(policyWith(fields)), generation: "6" } });

test.each([
  ["no file", undefined, {}, ["fallback", 15, "0", false]],
  ["our note of the fallback", ours({}), {}, ["fallback", 15, undefined, false]],
  ["our note of an older fallback", ours(days(1)), {}, ["fallback", 15, "7", false]],
  ["an owner's file", owners(days(1)), applied("MANUAL", days(2)), ["owner", 1, undefined, false]],
  ["a deleted file", undefined, applied("MANUAL", days(2)), ["fallback", 15, "0", false]],
  ["a broken first file", fileOf("{"), applied("SYSTEM", days(2)), ["fallback", 15, undefined, true]],
  ["a broken later file", fileOf("{"), applied("MANUAL", days(2)), ["lastApplied", 2, undefined, true]],
  ["a forbidden destination", owners(FORBIDDEN), applied("MANUAL", days(2)), ["lastApplied", 2, undefined, true]],
  ["one that was allowed once", owners(FORBIDDEN), applied("MANUAL", FORBIDDEN), ["fallback", 15, undefined, true]],
])("the policy of a table with %s", async (_, file, state, expected) => {
  const facts = {
    settings: configWith(),
    table: TABLE,
    fallback: { policy: policyWith() },
    location: async () => "EU",
  };
  const { origin, policy, replacesPolicyFile, problems } = await effectivePolicy({ ...facts, file, state });
  expect([origin, policy.snapshot.expirationDays, replacesPolicyFile, problems.length > 0]).toEqual(expected);
});

test("state stands in for just the generation of the file that it has seen", () => {
  const state = applied("MANUAL", days(2));
  expect(rememberedFile(state, "6")?.result).toMatchObject({ source: "MANUAL", policy: policyWith(days(2)) });
  expect(rememberedFile(state, "7")).toBeUndefined();
});
