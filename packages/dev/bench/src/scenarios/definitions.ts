import assert from "node:assert/strict";
import { DAY_MS, MINUTE_MS } from "@bqbm/core";
import { createEstate } from "../estate.ts";
import { Rig } from "../rig.ts";
import { count, type Figure, type Scenario } from "../scenario.ts";

const VIEWS = 20;
const IAM = "bigquery.tables.getIamPolicy";
/** The dispatcher does all the capturing. */
const DISPATCHER_ONLY = { stages: ["dispatcher"] } as const;

export const definitions: Scenario = {
  title: "Definitions",
  async measure(size): Promise<Figure[]> {
    const [datasets, tables] = { quick: [20, 10_000], normal: [100, 20_000], full: [1000, 100_000] }[size];
    return (await Promise.all([views(datasets ?? 0), grants(tables ?? 0)])).flat();
  },
};

function views(datasets: number): Promise<Figure[]> {
  return Rig.use(DISPATCHER_ONLY, async (rig) => {
    const { bigquery, calls, clock } = rig.emulator;
    const names = Array.from({ length: VIEWS }, (_, index) => `view${index}`);
    for (let index = 0; index < datasets; index++) {
      bigquery.createDataset(`shop.marts${index}`);
      bigquery.createTables(`shop.marts${index}`, names, { view: { query: "SELECT 1 AS one", useLegacySql: false } });
    }
    await rig.run();
    const idle = await rig.run();
    clock.advance(DAY_MS);
    const day = await rig.run();
    assert.equal((await rig.repository.definitions.versionsOf({ project: "shop", dataset: "marts0" })).length, 1);
    const [reads, grantReads] = [calls.count({ method: "bigquery.tables.get" }), calls.count({ method: IAM })];
    return [
      {
        key: "definitions_idle_calls",
        label: `A heartbeat with nothing due, ${count(datasets)} datasets of ${VIEWS} views: API calls per dataset`,
        value: idle.calls / datasets,
      },
      {
        key: "definitions_reads_per_view",
        label: "A day's capture, nothing changed: reads per view",
        value: reads / datasets / VIEWS,
        target: { atMost: 1 },
      },
      {
        key: "definitions_calls_per_view",
        label: "All calls of that run per view, with listings, grants and the search for losses",
        value: day.calls / datasets / VIEWS,
        target: { atMost: 1 },
      },
      { key: "definitions_iam_per_view", label: "Of them, reads of grants", value: grantReads / datasets / VIEWS },
      { key: "definitions_seconds", label: "Seconds for that run", value: day.seconds },
    ];
  });
}

function grants(tables: number): Promise<Figure[]> {
  return Rig.use(DISPATCHER_ONLY, async (rig) => {
    const { calls, clock } = rig.emulator;
    const { trigger } = createEstate(rig, "estate", { datasets: tables / 1000, tables: 1000 });
    await rig.run(trigger);
    const times: number[] = [];
    calls.observe(({ method }) => method === IAM && times.push(performance.now()));
    clock.advance(DAY_MS);
    await rig.run(trigger);
    const busiest = Math.max(...times.map((from) => times.filter((at) => at >= from && at < from + MINUTE_MS).length));
    return [
      {
        key: "grant_reads_per_table",
        label: `Reads of grants in a day, per table, ${count(tables)} tables`,
        value: times.length / tables,
      },
      { key: "grant_reads_per_minute", label: "In the busiest minute", value: busiest, target: { atMost: 1500 } },
    ];
  });
}
