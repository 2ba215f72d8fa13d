import assert from "node:assert/strict";
import { DAY_MS, formatName, type Method } from "@bqbm/core";
import { EXPORT_POLICY, SNAPSHOT_POLICY } from "@bqbm/e2e";
import { createEstate, type Estate } from "../estate.ts";
import { Rig, type Run } from "../rig.ts";
import { count, type Figure, growth, type Scenario, type Usage } from "../scenario.ts";

const METHODS = {
  snapshot: { policy: SNAPSHOT_POLICY, stage: "snapshoter_bq", atMost: 9, original: "19" },
  export: { policy: EXPORT_POLICY, stage: "snapshoter_gcs", atMost: 12, original: "20" },
} as const;

export const due: Scenario = {
  title: "A heartbeat with every table due",
  isQuick: true,
  async measure(size): Promise<Figure[]> {
    const datasets = { quick: 2, normal: 10, full: 100 }[size];
    const figures: Figure[] = [];
    for (const method of ["snapshot", "export"] as const) {
      const large = await measureMethod(method, datasets);
      figures.push(...large.figures);
      if (size === "quick") continue;
      figures.push(...growth(method, `${method}s`, await measureMethod(method, datasets / 10), large));
    }
    return figures;
  },
};

function measureMethod(method: Method, datasets: number): Promise<Usage & { figures: Figure[] }> {
  const { policy, stage, atMost, original } = METHODS[method];
  return Rig.use({ policy, stages: ["dispatcher", "configurator", stage, "tagger"] }, async (rig) => {
    const estate = createEstate(rig, "estate", { datasets, tables: 100 });
    const first = await backUpOnDay(1, rig, estate);
    const second = await backUpOnDay(2, rig, estate);
    const tables = estate.tables.length;
    const figures: Figure[] = [
      {
        key: `${method}_calls_per_table`,
        label: `API calls per ${method}, catalog included, ${count(tables)} tables`,
        value: second.calls / tables,
        target: { atMost },
        original,
      },
      { key: `first_${method}_calls_per_table`, label: `The same for a first ${method}`, value: first.calls / tables },
      {
        key: `${method}_cpu_ms_per_table`,
        label: `CPU time of all services per ${method}, ms`,
        value: (second.cpuSeconds * 1000) / tables,
      },
      {
        key: `${method}_message_bytes_per_table`,
        label: `Bytes published per ${method}`,
        value: second.messageBytes / tables,
      },
      { key: `${method}_log_bytes_per_table`, label: `Bytes logged per ${method}`, value: second.log.bytes / tables },
    ];
    const megabytes = Math.max(rig.peakMegabytes(stage), rig.peakMegabytes("tagger"));
    return { figures, tables, seconds: second.seconds, megabytes };
  });
}

/** Changes every table, runs, and checks that each has one more job and one more record. */
async function backUpOnDay(day: number, rig: Rig, { tables, trigger }: Estate): Promise<Run> {
  const { bigquery, clock, storage } = rig.emulator;
  for (const table of tables) bigquery.appendRows(formatName(table), [{ id: String(day) }]);
  clock.advance(DAY_MS);
  const run = await rig.run(trigger);
  const { catalog, flags } = rig.config.buckets;
  assert.deepEqual(
    {
      recorded: run.log.recorded.size,
      jobs: bigquery.listJobs().length,
      records: storage.listObjects(catalog, "backups/").length,
      staged: storage.listObjects(flags).length,
    },
    { recorded: tables.length, jobs: tables.length * day, records: tables.length * day, staged: 0 },
  );
  return run;
}
