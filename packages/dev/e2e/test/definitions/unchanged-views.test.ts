import { memberOfAccount } from "@bqbm/cli/local/grants";
import { DAY_MS, MINUTE_MS } from "@bqbm/core";
import { DefinitionEdits, readDefinitions } from "@bqbm/gcp";
import { expect, it } from "vitest";
import { HOST, startProcess } from "../../src/index.ts";
import { deploy } from "../deploy.ts";

const VIEWS = 10;
const view = (query = "SELECT 1 AS one", more = {}) => ({ view: { query, useLegacySql: false, ...more } });
const columns = (one = {}, inner = {}) => ({
  schema: {
    fields: [
      { name: "one", type: "INTEGER", ...one },
      { name: "nest", type: "RECORD", fields: [{ name: "inner", type: "STRING", ...inner }] },
    ],
  },
});

/** Each is made in a dataset of its own, so that none hides behind another. */
const CHANGES = {
  query: view("SELECT 2 AS one"),
  dialect: { view: { useLegacySql: true } },
  privacy: { view: { privacyPolicy: { aggregationThresholdPolicy: { threshold: "2" } } } },
  description: { description: "new" },
  friendly: { friendlyName: "new" },
  labels: { labels: { team: "data" } },
  tags: { resourceTags: { "1/env": "prod" } },
  expiry: { expirationTime: "9000000000000" },
  column: columns({ description: "new" }),
  nested: columns({}, { description: "new" }),
  order: { schema: { fields: columns().schema.fields.toReversed() } },
};
const DATASETS = Object.keys(CHANGES);

async function estate({ isHere = false, ...options } = {}) {
  const deployment = await deploy({ ...options, emulator: { pageSize: undefined } });
  const { bigquery, calls, clock } = deployment.emulator;
  const names = Array.from({ length: VIEWS }, (_, index) => `view${index}`);
  for (const dataset of DATASETS) {
    bigquery.createDataset(`shop.${dataset}`);
    bigquery.createTables(`shop.${dataset}`, names, { ...view(), ...columns() });
  }
  const run = async (afterMs = DAY_MS, trigger = {}) => {
    clock.advance(afterMs);
    calls.reset();
    await (isHere ? startProcess(deployment, trigger).ended : deployment.run(trigger));
    expect(deployment.errors()).toEqual([]);
    const count = (method: string) => calls.count({ method: `bigquery.${method}` });
    return { reads: count("tables.get"), queries: count("jobs.insert") };
  };
  const expectStored = async (datasets = DATASETS) => {
    for (const dataset of datasets) {
      const ref = { project: "shop", dataset };
      const { definitions } = deployment.repository;
      const stored = await definitions.read((await definitions.versionsOf(ref))[0]);
      const live = await readDefinitions(deployment.cloud.bigquery, ref, { readsGrants: () => false });
      expect(stored.definitions.views, dataset).toEqual(live.views);
    }
  };
  return { deployment, run, expectStored, ...deployment.emulator };
}

it.each([
  ["the five services", false],
  ["one process", true],
])("in %s, an unchanged view is read once a week, and every change is stored by the next run", async (_, isHere) => {
  const { run, expectStored, bigquery } = await estate({ isHere });
  expect(await run()).toMatchObject({ reads: DATASETS.length * VIEWS, queries: 1 });
  expect(await run(MINUTE_MS)).toMatchObject({ reads: 0, queries: 0 });
  const week = [await run(3.5 * DAY_MS - MINUTE_MS), await run(3.5 * DAY_MS)];
  expect(week.map(({ queries }) => queries)).toEqual([1, 1]);
  expect(week[0].reads + week[1].reads).toBe(DATASETS.length * VIEWS);

  for (const [dataset, change] of Object.entries(CHANGES)) bigquery.patchTable(`shop.${dataset}.view3`, change);
  expect((await run()).reads).toBe(DATASETS.length * VIEWS);
  await expectStored();
});

it("reads what the query does not cover, and everything when forced or when it may not query", async () => {
  const { deployment, run, expectStored, bigquery, iam } = await estate();
  const others = {
    legacy: { view: { query: "SELECT 1", useLegacySql: true } },
    foreign: view("SELECT 1 AS one", { foreignDefinitions: [{ dialect: "spark", query: "SELECT 1" }] }),
    sheet: { externalDataConfiguration: { sourceFormat: "CSV", sourceUris: ["gs://files/a.csv"] } },
  };
  for (const dataset of DATASETS) {
    for (const [name, definition] of Object.entries(others))
      bigquery.createTable(`shop.${dataset}.${name}`, definition);
  }
  await run();
  for (const dataset of DATASETS) {
    const patch = (name: string, change: object) => bigquery.patchTable(`shop.${dataset}.${name}`, change);
    patch("legacy", { view: { userDefinedFunctionResources: [{ inlineCode: "1" }] } });
    patch("foreign", { view: { foreignDefinitions: [{ dialect: "spark", query: "SELECT 2" }] } });
    patch("sheet", { externalDataConfiguration: { sourceUris: ["gs://files/b.csv"] } });
  }
  const all = DATASETS.length * (VIEWS + 3);
  expect((await run()).reads).toBeLessThan(all);
  await expectStored();

  expect(await run(MINUTE_MS, { isForceRun: true })).toMatchObject({ reads: all, queries: 0 });
  iam.revoke(memberOfAccount(deployment.config, "dispatcher"), "roles/bigquery.jobUser", `projects/${HOST}`);
  bigquery.patchTable("shop.query.view3", CHANGES.query);
  expect(await run()).toMatchObject({ reads: all, queries: 1 });
  await expectStored(["query"]);
});

it("does not miss a view that changed between the query and its read, and then changed back", async () => {
  const { run, expectStored, bigquery, faults } = await estate();
  const setAll = (change: object) => DATASETS.map((dataset) => bigquery.patchTable(`shop.${dataset}.view3`, change));
  const remove = faults.add(({ method }) => {
    if (method !== "bigquery.tables.get") return undefined;
    remove();
    setAll(CHANGES.query);
    return undefined;
  });
  await run();
  await expectStored();
  setAll(view());
  await run();
  await expectStored();
});

it("shares one query among the captures that a dispatcher has handed over", async () => {
  const { run, bigquery, clock, faults } = await estate({ variables: { dispatcher_service_timeout_seconds: 100 } });
  bigquery.deleteDataset("shop.sales");
  let listed = 0;
  faults.add(({ method }) =>
    method === "bigquery.tables.list" && ++listed === DATASETS.length
      ? { after: () => clock.advance(MINUTE_MS) }
      : undefined,
  );
  // One for the capture that the first step still makes. None of the others has enough views for a query of its own.
  expect((await run()).queries).toBe(2);
});

it("reads routines once a week, when forced, and when their listing shows a change", async () => {
  const deployment = await deploy();
  const { bigquery, calls, clock } = deployment.emulator;
  const ref = { project: "shop", dataset: "sales" };
  const routine = (definitionBody: string) => ({ routineType: "SCALAR_FUNCTION", language: "SQL", definitionBody });
  bigquery.createRoutine("shop.sales.one", routine("1"));
  const reads = async (days: number, trigger = {}) => {
    clock.advance(days * DAY_MS);
    calls.reset();
    await deployment.run(trigger);
    return calls.count({ method: "bigquery.routines.get" });
  };
  await reads(0);
  expect([await reads(3.5), await reads(3.5)].sort()).toEqual([0, 1]);
  expect(await reads(0, { isForceRun: true })).toBe(1);

  const edits = new DefinitionEdits(deployment.cloud.bigquery);
  await edits.replace({ ...ref, on: "routine", table: "one" }, routine("2"), undefined);
  await reads(1);
  const { definitions } = deployment.repository;
  const [newest] = await definitions.versionsOf(ref);
  expect((await definitions.read(newest)).definitions.routines).toMatchObject([{ resource: routine("2") }]);
});
