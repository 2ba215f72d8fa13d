// biome-ignore-all lint/suspicious/noTemplateCurlyInString: a placeholder as people mistype it
import { describe, expect, it } from "vitest";
import {
  checkDestinations,
  locationNamedBy,
  needsLocation,
  parseConfig,
  parsePolicyFields,
  parseTable,
  policyIn,
  projectsThatMustHold,
} from "../src/index.ts";
import { cleanFields, configWith, pathsOf, policyWith, variables } from "./samples.ts";

const into = (bq_snapshot_storage_dataset) => ({ bq_snapshot_storage_dataset });
const to = (gcs_snapshot_storage_location) => ({ gcs_snapshot_storage_location });
const everywhere = { ...into("snapshots_{location}"), ...to("gs://acme-{location}/bq/") };

it("names each destination after the table's location", () => {
  const policy = policyWith({ ...everywhere, ...to("GS://acme-{location}//{location}") });
  expect(policyIn(policy, "EU")).toMatchObject({ snapshot: { dataset: "snapshots_eu" } });
  expect(policyIn(policy, "us-east4")).toMatchObject({
    snapshot: { dataset: "snapshots_us_east4" },
    export: { location: "gs://acme-us-east4/us-east4/" },
  });
  expect(policyIn(policyWith(), "EU")).toEqual(policyWith());
});

it.each([
  "{Location}",
  "{region}",
  "${location}",
  "{{location}}",
  "{ location }",
  "<location>",
  "$LOCATION",
  "{location",
])("refuses %s, and names the placeholder", (typo) => {
  for (const fields of [into(`s_${typo}`), to(`gs://acme-${typo}/`), to(`gs://acme/${typo}/`)]) {
    const { problems } = parsePolicyFields({ ...cleanFields, ...fields });
    expect(problems?.[0].message).toContain("The only placeholder is {location}");
  }
});

it("takes no placeholder in a project's name", () => {
  const granting = (place) => parseConfig({ ...variables, additional_backup_destinations: { "*": [place] } }).ok;
  expect(["v-{location}", "v-{location}.d", "vault:d_{location}"].map(granting)).toEqual([false, false, true]);
});

it.each([
  ["v.s_us_east4", "us-east4"],
  ["v.s_eu", "eu"],
  ["v.s_secret", undefined],
  ["w.s_eu", undefined],
])("finds the location in %s", (name, location) => {
  expect(locationNamedBy("v.s_{location}", name)).toBe(location);
});

describe("the allow-list", () => {
  const config = configWith({
    fallback_policy: { default_policy: { ...cleanFields, ...everywhere } },
    additional_backup_destinations: { shop: ["gs://shop-eu/", "gs://archive/"] },
  });
  const judged = (fields) => [
    config,
    parseTable("shop.a.b"),
    policyWith({ ...everywhere, ...fields }),
    config.fallback.default,
  ];

  it.each([{}, to("gs://acme-{location}/bq/mine/"), to("gs://archive/{location}/")])("allows %j anywhere", (fields) => {
    expect(checkDestinations(...judged(fields))).toEqual([]);
    expect(needsLocation(...judged(fields))).toBe(false);
  });

  it.each([into("snapshots_eu"), to("gs://acme-eu/bq/"), to("gs://shop-{location}/")])(
    "allows %j in EU alone",
    (fields) => {
      expect(needsLocation(...judged(fields))).toBe(true);
      expect(checkDestinations(...judged(fields), "EU")).toEqual([]);
      for (const location of ["US", undefined]) {
        expect(pathsOf(checkDestinations(...judged(fields), location))).toEqual(Object.keys(fields));
      }
    },
  );

  it.each([
    into("snapshots_{location}_2"),
    to("gs://acme-{location}-x/bq/"),
    to("gs://acme-{location}/"),
    to("gs://archive{location}/"),
  ])("allows %j nowhere", (fields) =>
    expect(pathsOf(checkDestinations(...judged(fields), "EU"))).toEqual(Object.keys(fields)),
  );

  it("trusts a bucket that a placeholder names only in the operator's projects", () => {
    const owners = policyWith({ ...to("gs://acme-asia-east1/bq/"), backup_storage_project: "stranger" });
    expect(projectsThatMustHold(config, owners, "acme-asia-east1")).toEqual(["acme-backups"]);
    expect(projectsThatMustHold(config, policyWith(to("gs://shop-{location}/")), "shop-eu")).toBeUndefined();
  });
});
