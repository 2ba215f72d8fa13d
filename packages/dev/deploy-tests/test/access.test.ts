import { STAGES } from "@bqbm/core";
import { expect, test } from "vitest";
import { access } from "./files.ts";

const permissions = { ...access.predefinedRoles, ...access.customRoles };
const grants = [...STAGES, "autoloader", "upkeep", "verify", "drill", "prune"].flatMap((account) =>
  access.grants[account].map((grant) => ({ account, ...grant })),
);

test("services' grants name known places and topics, and exactly the roles that are spelled out", () => {
  for (const { on, topics, prefix } of grants) {
    expect(Object.keys(access.places)).toEqual(expect.arrayContaining(on));
    expect(STAGES).toEqual(expect.arrayContaining(topics ?? []));
    expect(topics !== undefined).toBe(on.includes("topic"));
    if (prefix) expect(on.filter((place) => !place.endsWith("Bucket"))).toEqual([]);
  }
  expect(new Set(grants.map(({ role }) => role))).toEqual(new Set(Object.keys(permissions)));
});

test("no service can change or delete a source table, and only the snapshoters and drills can read one", () => {
  const holders = (pattern) =>
    grants
      .filter(({ on }) => on.includes("dataProject") || on.includes("dataFolder"))
      .filter(({ role }) => permissions[role].some((permission) => pattern.test(permission)))
      .map(({ account }) => account);
  expect(holders(/\.(create|update|updateData|delete|setIamPolicy)$(?<!(jobs|datasets)\.create)/)).toEqual([]);
  expect(holders(/getData$/)).toEqual(["snapshoter_bq", "snapshoter_gcs", "drill"]);
});

test("verifying cannot read or change a backup's contents", () => {
  const outside = access.grants.verify.filter(({ on }) => on.includes("storageProject"));
  expect(
    outside
      .flatMap(({ role }) => permissions[role])
      .filter((each) => !/(datasets|tables|buckets)\.get$|\.list$/.test(each)),
  ).toEqual([]);
  expect(outside).not.toEqual([]);
});
