import assert from "node:assert/strict";
import { HOUR_MS } from "@bqbm/core";
import { createEstate } from "../estate.ts";
import { Rig, type Run } from "../rig.ts";
import { count, type Figure, growth, type Scenario, type Usage } from "../scenario.ts";

const TABLES_PER_DATASET = 1000;

export const dispatch: Scenario = {
  title: "Dispatch",
  isQuick: true,
  async measure(size): Promise<Figure[]> {
    if (size === "quick") return figuresOf(await dispatchOnce(30_000));
    const tenth = await dispatchOnce(100_000);
    const whole = await dispatchOnce(1_000_000);
    return [...figuresOf(whole), ...growth("dispatch", "dispatch", tenth, whole)];
  },
};

type Dispatch = Usage & { cpuSeconds: number; dispatchSeconds: number; later: Run };

/** A fresh dispatcher, whose messages are counted and dropped. Its first run also examines and captures each dataset. */
function dispatchOnce(tables: number): Promise<Dispatch> {
  return Rig.use({ stages: ["dispatcher"] }, async (rig) => {
    const shape = { projects: 10, datasets: tables / TABLES_PER_DATASET / 10, tables: TABLES_PER_DATASET };
    const { trigger } = createEstate(rig, "estate", shape);
    const { options, stats } = rig.subscription("configurator");
    options.countOnly = true;
    const { seconds, cpuSeconds, log } = await rig.run(trigger);
    assert.deepEqual({ published: stats.received, logged: log.dispatched.size }, { published: tables, logged: tables });
    rig.emulator.clock.advance(HOUR_MS);
    const later = await rig.run(trigger);
    assert.equal(later.log.dispatched.size, tables);
    const { dispatchSeconds } = log;
    return { tables, seconds, cpuSeconds, dispatchSeconds, later, megabytes: rig.peakMegabytes("dispatcher") };
  });
}

function figuresOf({ tables, seconds, cpuSeconds, dispatchSeconds, later, megabytes }: Dispatch): Figure[] {
  return [
    {
      key: "dispatch_tables_per_s",
      label: `Tables a second, ${count(tables)} tables in datasets of ${count(TABLES_PER_DATASET)}`,
      value: tables / dispatchSeconds,
      target: { atLeast: 5000 },
      original: "50 at most",
    },
    {
      key: "dispatch_whole_tables_per_s",
      label: "The same, counting the first backup of the datasets' definitions, which follows",
      value: tables / seconds,
    },
    { key: "dispatcher_cpu_us_per_table", label: "CPU time per table, µs", value: (cpuSeconds * 1e6) / tables },
    {
      key: "dispatch_later_tables_per_s",
      label: "Tables a second in the next run, which has no dataset to examine or capture",
      value: tables / later.seconds,
    },
    {
      key: "dispatcher_later_cpu_us_per_table",
      label: "CPU time per table in that run, µs",
      value: (later.cpuSeconds * 1e6) / tables,
    },
    {
      key: "dispatcher_peak_rss_mb",
      label: "Peak memory, MB",
      value: megabytes,
      target: { atMost: 300 },
      original: "grows with the estate",
    },
  ];
}
