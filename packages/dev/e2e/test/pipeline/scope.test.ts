import { MINUTE_MS } from "@bqbm/core";
import { describe, expect, it } from "vitest";
import { deploy, PLAIN } from "../deploy.ts";

/** Folder 1 holds three projects and folder 2, which holds `deep`. Only the dispatcher's messages matter here. */
async function company(variables = {}, timing = {}) {
  const deployment = await deploy({ variables, timing });
  const { resourceManager, bigquery, pubsub } = deployment.emulator;
  pubsub.subscription(deployment.config.stages.configurator.subscription).pause();
  resourceManager.createFolder({ id: 1 });
  resourceManager.createFolder({ id: 2, parent: "folders/1" });
  for (const [project, folder] of Object.entries({ one: 1, two: 1, test3: 1, deep: 2 })) {
    resourceManager.placeProject(project, `folders/${folder}`);
    for (const dataset of ["main", "raw_landing", "_hidden"]) {
      bigquery.createDataset(`${project}.${dataset}`);
      bigquery.createTables(`${project}.${dataset}`, ["a", "b", "c_test", "d2024", "dd"], PLAIN);
    }
  }
  return deployment;
}

const dispatched = (deployment, runId) =>
  deployment.entries
    .filter((entry) => entry.global_run_id === runId)
    .flatMap((entry) => entry.dispatched_tablespec ?? [])
    .sort();
const dispatcherOutputs = (deployment) =>
  deployment.entries
    .filter((entry) => entry.unified_component === "1" && entry.unified_output_json)
    .map((entry) => JSON.parse(entry.unified_output_json));
const WHOLE = { folderIncludeList: [1] };

describe("the dispatcher", () => {
  it("walks sub-folders and every page of every list, and sends one message per table", async () => {
    const deployment = await company();
    deployment.emulator.bigquery.createTable("one.main.view", {
      view: { query: "SELECT 1 AS x", useLegacySql: false },
    });
    deployment.emulator.bigquery.createDataset(`one._${"ab".repeat(20)}`);
    deployment.emulator.bigquery.createTable(`one._${"ab".repeat(20)}.anon`, PLAIN);
    const tables = dispatched(deployment, await deployment.run({ scope: WHOLE }));
    expect(new Set(tables).size).toBe(4 * 3 * 5);
    expect(deployment.emulator.pubsub.subscription("configurator_push_sub").stats.received).toBe(60);
    expect(dispatcherOutputs(deployment)).toMatchObject([{ dispatched: 60, skipped: 1, handedOver: [] }]);
  });

  it("gets its own message ids back from publishes that overlap", async () => {
    const { cloud } = await deploy();
    const batches = await Promise.all(
      [1, 2, 3].map((size) => cloud.publisher.publishAll("dead_letter_topic", Array(size).fill({}))),
    );
    expect(batches.map((ids) => ids.length)).toEqual([1, 2, 3]);
  });

  it("applies every exclude list, and keeps the backslashes in patterns", async () => {
    const deployment = await company();
    const scope = {
      ...WHOLE,
      projectExcludeList: ["TWO", "regex:^test", "deep"],
      datasetExcludeList: ["regex:.*\\_landing$", "one._hidden"],
      tableExcludeList: ["One.Main.A", "REGEX:\\.d\\d+$", "regex:.*\\_(test|tst)"],
    };
    expect(dispatched(deployment, await deployment.run({ scope }))).toEqual(["one.main.b", "one.main.dd"]);
  });

  it("uses the broadest include list, and names those that it ignored", async () => {
    const deployment = await company();
    const runId = await deployment.run({
      scope: { datasetIncludeList: ["one.main"], tableIncludeList: ["two.main.a"] },
    });
    expect(dispatched(deployment, runId)).toHaveLength(5);
    expect(deployment.entries.map(({ message }) => message)).toContainEqual(
      expect.stringContaining("Ignored: tables_include_list"),
    );
  });

  it("reports a dataset or table that it cannot list, and goes on with the rest", async () => {
    const deployment = await company();
    deployment.emulator.faults.add(({ method, resource }) =>
      method === "bigquery.tables.list" && resource === "two.main"
        ? { fail: { status: 403, reason: "accessDenied" } }
        : undefined,
    );
    expect(dispatched(deployment, await deployment.run({ scope: WHOLE }))).toHaveLength(55);
    const named = await deployment.run({ scope: { tableIncludeList: ["one.main.a", "one.main.typo"] } });
    expect(dispatched(deployment, named)).toEqual(["one.main.a"]);
    expect(deployment.entries.flatMap((entry) => entry.failed_dispatcher_entity_id ?? [])).toEqual([
      "two.main",
      "one.main.typo",
    ]);
  });

  it("reports locations that BigQuery left out of a listing", async () => {
    const deployment = await company();
    deployment.emulator.bigquery.createDataset("one.far", { location: "asia-east1" });
    deployment.emulator.bigquery.settings.unreachableLocations = ["asia-east1"];
    const runId = await deployment.run({ scope: { projectIncludeList: ["one"] } });
    expect(dispatched(deployment, runId)).toHaveLength(15);
    expect(deployment.errors(runId)).toContainEqual(expect.stringContaining("asia-east1"));
  });

  it("hands the remainder to its own topic, under the same run, when time runs short", async () => {
    const deployment = await company({ dispatcher_service_timeout_seconds: 100 });
    const { faults, clock } = deployment.emulator;
    faults.add(({ method }) =>
      method === "bigquery.tables.list" ? { after: () => clock.advance(MINUTE_MS) } : undefined,
    );
    const runId = await deployment.run({ scope: { datasetIncludeList: ["one.main"] } });
    expect(dispatched(deployment, runId)).toHaveLength(5);
    const outputs = dispatcherOutputs(deployment);
    expect(outputs.map(({ part }) => part).sort()).toEqual(
      ["first", ...outputs.flatMap(({ handedOver }) => handedOver)].sort(),
    );
    expect(outputs).toHaveLength(4);
  });

  it.each(["bigquery.tables.list", "resourcemanager.projects.list", "pubsub.topics.publish"])(
    "loses no table when %s fails for a while",
    async (failing) => {
      const deployment = await company();
      let failures = 0;
      deployment.emulator.faults.add(({ method }) =>
        method === failing && failures++ < 9 ? { fail: { status: 503, reason: "backendError" } } : undefined,
      );
      const runId = await deployment.run({ scope: WHOLE });
      expect(new Set(dispatched(deployment, runId)).size).toBe(60);
      expect(deployment.errors()).toEqual([]);
    },
  );

  it("outwaits a quota that takes many times the pauses of one call to refill", async () => {
    const deployment = await company({}, { pauseMs: 10 });
    let spentUntil: number;
    deployment.emulator.faults.add(({ method }) => {
      if (method !== "resourcemanager.projects.list") return undefined;
      spentUntil ??= deployment.now() + 1400;
      return deployment.now() < spentUntil ? { fail: { status: 429, reason: "rateLimitExceeded" } } : undefined;
    });
    const runId = await deployment.run({ scope: WHOLE });
    expect(deployment.errors()).toEqual([]);
    expect(dispatched(deployment, runId)).toHaveLength(60);
  });
});
