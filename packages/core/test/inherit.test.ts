import { describe, expect, it } from "vitest";
import {
  isGuessedPlace,
  layerOfEachField,
  operatorPlaces,
  parseConfig,
  parsePolicyFile,
  parseTable,
  policyFields,
  resolveFallback,
} from "../src/index.ts";
import { cleanFields, configWith, pathsOf, variables } from "./samples.ts";

const base = {
  ...cleanFields,
  backup_method: "Both",
  backup_time_travel_offset_days: 0,
  backup_operation_project: "jobs",
  retention_keep_daily: 7,
};
const inherit = (fields = {}) => ({ inherit: true, ...fields });
const fallbackOf = (overrides) => ({ fallback_policy: { default_policy: base, ...overrides } });
const notNeeded = () => Promise.reject(new Error("ancestry was looked up"));
const resolve = (overrides, table, folders?) =>
  resolveFallback(
    configWith(fallbackOf(overrides)).fallback,
    parseTable(table),
    folders ? async () => folders : notNeeded,
  );

it.each([
  ["shop.ga4.events_1", "shop.ga4.events_1"],
  ["shop.ga4.events_intraday_1", "shop.ga4.events_intraday_*"],
  ["shop.ga4.events_2", "shop.ga4.events_*"],
  ["shop.ga4.Events_2", "shop.ga4"],
  ["shop.ga44.events_2", "shop.ga*"],
  ["shop.other.events_2", "shop.*"],
  ["shop-2.ga4.events_2", undefined],
])("puts %s under the override %s", async (table, key) => {
  const whole = (...keys) => Object.fromEntries(keys.map((each) => [each, base]));
  const overrides = {
    table_overrides: whole("shop.ga4.events_*", "shop.ga4.events_1", "shop.ga4.events_intraday_*"),
    dataset_overrides: whole("shop.*", "shop.ga*", "shop.ga4"),
  };
  expect((await resolve(overrides, table)).key).toBe(key);
});

describe("an override that inherits", () => {
  it("takes each field from the narrowest policy that has it", async () => {
    const overrides = {
      table_overrides: {
        "shop.a.b": inherit({ retention_keep_last: 1 }),
        "shop.a.*": inherit({ retention_keep_last: 2, retention_weekly: 2 }),
      },
      dataset_overrides: { "shop.a": inherit({ retention_keep_monthly: 3, retention_keep_weekly: null }) },
      project_overrides: { shop: inherit({ retention_keep_yearly: 4 }) },
      folder_overrides: {
        5: inherit({ retention_max_age_days: 5 }),
        6: inherit({ retention_max_age_days: 6, retention_deleted_source_days: 6 }),
      },
    };
    const { policy, layers } = await resolve(overrides, "shop.a.b", ["5", "6"]);
    expect(policy.retention).toEqual({
      last: 1,
      weekly: 2,
      monthly: 3,
      yearly: 4,
      maxAgeDays: 5,
      deletedSourceDays: 6,
      daily: 7,
    });
    const sources = layerOfEachField(policy, layers);
    expect([sources.get("retention_keep_weekly").key, sources.get("backup_cron").level]).toEqual([
      "shop.a.*",
      "default",
    ]);
  });

  it("stops at the first whole policy, without looking for folders", async () => {
    const overrides = {
      table_overrides: { "shop.a.b": inherit() },
      project_overrides: { shop: cleanFields },
      folder_overrides: { 5: base },
    };
    expect((await resolve(overrides, "shop.a.b")).policy.retention).toBeUndefined();
  });

  it("drops what its method does not use and what it sets to none, and a narrower one gets them back", async () => {
    const overrides = {
      project_overrides: {
        shop: inherit({
          backup_method: "BigQuery Snapshot",
          retention_keep_daily: "None",
          backup_operation_project: "none",
        }),
      },
      dataset_overrides: { "shop.a": inherit({ backup_method: "Both" }) },
    };
    const names = Object.keys(policyFields((await resolve(overrides, "shop.z.b")).policy));
    expect(names.filter((name) => /^gcs|^retention|operation/.test(name))).toEqual([]);
    expect((await resolve(overrides, "shop.a.b")).policy.export).toBeDefined();
    expect(configWith(fallbackOf(overrides)).operationProjects).toEqual(["jobs"]);
  });

  const csv = { project_overrides: { shop: inherit({ gcs_snapshot_format: "CSV", gcs_csv_export_header: true }) } };
  const delimiter = "fallback_policy.project_overrides.shop.gcs_csv_delimiter";

  it("is refused when the whole is incomplete", () => {
    expect(pathsOf(parseConfig({ ...variables, ...fallbackOf(csv) }).problems)).toEqual([delimiter]);
  });

  it("is passed over, with the cause, where no folder completes it", async () => {
    const overrides = { ...csv, folder_overrides: { 5: inherit({ gcs_csv_delimiter: ";" }) } };
    expect(pathsOf(parseConfig({ ...variables, ...fallbackOf(overrides) }).warnings)).toContain(delimiter);
    expect(await resolve(overrides, "shop.a.b", ["5"])).toMatchObject({ level: "project", problems: [] });
    expect(await resolve(overrides, "shop.a.b", [])).toMatchObject({
      level: "default",
      problems: [{ path: delimiter }],
    });
  });

  it("warns of a field that what it inherits leaves idle", () => {
    const overrides = {
      project_overrides: { shop: inherit({ bq_snapshot_expiration_days: 365, gcs_csv_delimiter: ";" }) },
    };
    expect(parseConfig({ ...variables, ...fallbackOf(overrides) }).warnings.map(({ message }) => message)).toEqual([
      expect.stringContaining("no effect under a retention rule"),
      expect.stringContaining("no effect with Both"),
    ]);
  });

  it("names the places that it may have under any folder", () => {
    const config = configWith(
      fallbackOf({
        project_overrides: { shop: inherit({ bq_snapshot_storage_dataset: "shop" }) },
        folder_overrides: { 5: inherit({ backup_storage_project: "other" }) },
      }),
    );
    expect(operatorPlaces(config).filter((place) => isGuessedPlace(config, place))).toEqual([
      "acme-backups.shop",
      "other.shop",
    ]);
  });
});

it("lets the default policy inherit nothing", () => {
  const { problems } = parseConfig({ ...variables, fallback_policy: { default_policy: inherit(base) } });
  expect(pathsOf(problems)).toEqual(["fallback_policy.default_policy.inherit"]);
});

it.each([
  [{ INHERIT: " True " }, undefined],
  [{ inherit: "yes" }, ["inherit"]],
  [inherit({ backup_cron: "none", gcs_snapshot_format: "XML" }), ["backup_cron", "gcs_snapshot_format"]],
  [inherit({ retention_keep_montly: 12 }), ["retention_keep_montly"]],
])("checks the fields of the file %j on their own", (fields, paths) => {
  expect(pathsOf(parsePolicyFile(Buffer.from(JSON.stringify(fields))).problems)).toEqual(paths);
});
