import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { DAY_MS, MINUTE_MS } from "@bqbm/core";
import { Deployment, publishTrigger, startProcess } from "@bqbm/e2e";
import { createEstate } from "../estate.ts";
import { Rig } from "../rig.ts";
import { count, type Figure, type Scenario } from "../scenario.ts";

const VIEWS = 20;
const IAM = "bigquery.tables.getIamPolicy";
/** The dispatcher does all the capturing. */
const DISPATCHER_ONLY = { stages: ["dispatcher"] } as const;
/** The first capture is not measured. Each instance keeps its own pace, so several get through it sooner. */
const FIRST_CAPTURE_INSTANCES = 4;
const MAX_DATASETS_IN_ONE_PROCESS = 100;
/** The grants on more tables than this take over three minutes, so only the beginning is watched. */
const MAX_TABLES_WATCHED_WHOLE = 20_000;
const WATCHED_MINUTES = 3;

export const definitions: Scenario = {
  title: "Definitions",
  async measure(size): Promise<Figure[]> {
    const [datasets = 0, tables = 0] = { quick: [20, 10_000], normal: [100, 20_000], full: [1000, 100_000] }[size];
    const parts = [views(datasets), inOneProcess(Math.min(datasets, MAX_DATASETS_IN_ONE_PROCESS)), grants(tables)];
    return (await Promise.all(parts)).flat();
  },
};

/** @returns The datasets' names. */
function createViews({ emulator: { bigquery } }: Pick<Rig, "emulator">, datasets: number): string[] {
  const views = Array.from({ length: VIEWS }, (_, index) => `view${index}`);
  const schema = { fields: [{ name: "one", type: "INTEGER" }] };
  const names = Array.from({ length: datasets }, (_, index) => `shop.marts${index}`);
  for (const name of names) {
    bigquery.createDataset(name);
    bigquery.createTables(name, views, { view: { query: "SELECT 1 AS one", useLegacySql: false }, schema });
  }
  return names;
}

/** Checks that a capture since `time` has found each dataset's newest version to hold, with all its views. */
async function expectCaptured({ repository }: Pick<Rig, "repository">, datasets: number, time: number): Promise<void> {
  let captured = 0;
  for await (const [, { version, checkedAt = "" }] of repository.catalog.losses.withDefinitions())
    if (version?.counts.views === VIEWS && Date.parse(checkedAt) >= time) captured++;
  assert.equal(captured, datasets);
}

function views(datasets: number): Promise<Figure[]> {
  return Rig.use(DISPATCHER_ONLY, async (rig) => {
    const { calls, clock } = rig.emulator;
    const names = createViews(rig, datasets);
    await rig.restart("dispatcher", FIRST_CAPTURE_INSTANCES);
    await rig.measure(() => {
      const share = datasets / FIRST_CAPTURE_INSTANCES;
      for (let from = 0; from < datasets; from += share)
        publishTrigger(rig.emulator, rig.config, { scope: { datasetIncludeList: names.slice(from, from + share) } });
    });
    await rig.restart("dispatcher");
    const idle = await rig.run();
    clock.advance(DAY_MS);
    const start = clock.now();
    const day = await rig.run();
    const perView = (method: string): number => calls.count({ method }) / datasets / VIEWS;
    const figures: Figure[] = [
      {
        key: "definitions_idle_calls",
        label: `A heartbeat with nothing due, ${count(datasets)} datasets of ${VIEWS} views: API calls per dataset`,
        value: idle.calls / datasets,
      },
      {
        key: "definitions_calls_per_view",
        label: "A day's capture, nothing changed: all calls of that run per view",
        value: day.calls / datasets / VIEWS,
        target: { atMost: 1 },
      },
      { key: "definitions_reads_per_view", label: "Of them, reads of views", value: perView("bigquery.tables.get") },
      { key: "definitions_iam_per_view", label: "Of them, reads of grants", value: perView(IAM) },
      {
        key: "definitions_queries",
        label: "Queries in that run",
        value: calls.count({ method: "bigquery.jobs.insert" }),
      },
      { key: "definitions_seconds", label: "Seconds for that run", value: day.seconds },
    ];
    await expectCaptured(rig, datasets, start);
    return figures;
  });
}

async function inOneProcess(datasets: number): Promise<Figure[]> {
  const deployment = await Deployment.start({ emulator: { pageSize: undefined } });
  try {
    const { calls, clock } = deployment.emulator;
    createViews(deployment, datasets);
    await startProcess(deployment).ended;
    clock.advance(DAY_MS);
    calls.reset();
    const start = clock.now();
    await startProcess(deployment).ended;
    const value = calls.count() / datasets / VIEWS;
    await expectCaptured(deployment, datasets, start);
    const label = `All calls per view in one process, ${count(datasets)} datasets`;
    return [{ key: "definitions_calls_per_view_here", label, value, target: { atMost: 1 } }];
  } finally {
    await deployment.close();
  }
}

function grants(tables: number): Promise<Figure[]> {
  return Rig.use(DISPATCHER_ONLY, async (rig) => {
    const { calls, clock } = rig.emulator;
    const { trigger } = createEstate(rig, "estate", { datasets: tables / 1000, tables: 1000 });
    await rig.run(trigger);
    const times: number[] = [];
    calls.observe(({ method }) => method === IAM && times.push(performance.now()));
    clock.advance(DAY_MS);
    const isWhole = tables <= MAX_TABLES_WATCHED_WHOLE;
    if (isWhole) {
      await rig.run(trigger);
    } else {
      publishTrigger(rig.emulator, rig.config, trigger);
      await sleep(WATCHED_MINUTES * MINUTE_MS);
      assert((times.at(-1) ?? 0) - (times[0] ?? 0) > MINUTE_MS, "Grants were not read for a whole minute.");
    }
    const busiest = Math.max(...times.map((from) => times.filter((at) => at >= from && at < from + MINUTE_MS).length));
    const span = isWhole ? "a day's run" : `the first ${WATCHED_MINUTES} minutes of a day's run`;
    return [
      { key: "grant_reads", label: `Reads of grants in ${span}, ${count(tables)} tables`, value: times.length },
      { key: "grant_reads_per_minute", label: "In the busiest minute", value: busiest, target: { atMost: 1500 } },
    ];
  });
}
