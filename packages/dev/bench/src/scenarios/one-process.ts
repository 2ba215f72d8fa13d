import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { DAY_MS, formatName, type RunCounts } from "@bqbm/core";
import { backUpModel, type Fields, SNAPSHOT_POLICY, SNAPSHOTS, shuffled } from "@bqbm/e2e";
import { build } from "esbuild";
import { type Metered, meterCommand } from "../command.ts";
import { createEstate } from "../estate.ts";
import { Rig } from "../rig.ts";
import { count, type Figure, growth, type Scenario, type Usage } from "../scenario.ts";

const JOB_MS = 2000;
const PROJECT = "estate-0";
const POLICY: Fields = { ...SNAPSHOT_POLICY, backup_only_if_changed: "true", retention_keep_daily: "7" };
export const ESTATE_SCHEDULER = {
  schedulers: [{ name: "daily", cron: "0 6 * * *", payload: { projects_include_list: [PROJECT] } }],
};

/** `bqbm run --here`, checked against the counts that it should give. */
export async function runHere({ emulator }: Rig, expected: Partial<RunCounts>): Promise<Metered> {
  const metered = await meterCommand(emulator, ["run", "--here", "--json"]);
  const { counts } = JSON.parse(metered.stdout);
  assert.deepEqual(counts, { ...counts, ...expected });
  return metered;
}

export const versusScript: Scenario = {
  title: "One process and a plain script",
  measure: (size) =>
    Rig.use({ policy: POLICY, variables: ESTATE_SCHEDULER, stages: [] }, async (rig) => {
      const { bigquery, clock } = rig.emulator;
      const { tables } = createEstate(rig, "estate", { datasets: size === "quick" ? 4 : 20, tables: 100 });
      bigquery.jobRules.add(() => ({ durationMs: JOB_MS }));
      const first = await runHere(rig, { backedUp: tables.length });
      const [order, share] = [shuffled(tables), tables.length / 20];
      const nextDay = (day: number): Promise<Metered> => {
        clock.advance(DAY_MS / 2);
        for (const table of order.slice(day * share, (day + 1) * share))
          bigquery.appendRows(formatName(table), [{ id: "1" }]);
        clock.advance(DAY_MS / 2);
        return runHere(rig, { backedUp: share, unchanged: tables.length - share });
      };
      const [second, usual] = [await nextDay(0), await nextDay(1)];
      const script = await runScript(rig);
      return [
        {
          key: "script_seconds",
          label: `Seconds for the script, ${count(tables.length)} tables`,
          value: script.seconds,
        },
        { key: "first_day_seconds", label: "Seconds for `bqbm run` on the first day", value: first.seconds },
        {
          key: "first_day_over_script",
          label: "The same, over the script's",
          value: first.seconds / script.seconds,
          target: { atMost: 1.15 },
        },
        {
          key: "second_day_seconds",
          label: "Seconds for `bqbm run` on the second day, with 5% changed",
          value: second.seconds,
        },
        {
          key: "script_over_second_day",
          label: "The script's, over the same",
          value: script.seconds / second.seconds,
          target: { atLeast: 2 },
        },
        {
          key: "usual_day_seconds",
          label: "Seconds on the third day, with another 5% changed",
          value: usual.seconds,
        },
        {
          key: "script_over_usual_day",
          label: "The script's, over the same",
          value: script.seconds / usual.seconds,
          target: { atLeast: 2 },
        },
      ];
    }),
};

/** Bundled, so that it starts as fast as the command. */
async function runScript({ emulator }: Rig): Promise<Metered> {
  const folder = mkdtempSync(join(tmpdir(), "bqbm-bench-"));
  const program = join(folder, "script.mjs");
  try {
    await build({
      entryPoints: [fileURLToPath(new URL("../plain-script.ts", import.meta.url))],
      outfile: program,
      bundle: true,
      platform: "node",
      format: "esm",
      banner: {
        js: 'import{createRequire as __cr}from"node:module";const require=__cr(import.meta.url),__dirname=".";',
      },
    });
    return await meterCommand(emulator, [PROJECT, SNAPSHOTS], { program });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export const idleProcess: Scenario = {
  title: "One process with nothing due",
  async measure(size): Promise<Figure[]> {
    const datasets = { quick: 20, normal: 200, full: 600 }[size];
    const large = await idleRun(datasets);
    const label = `${count(large.tables)} tables in ${count(datasets)} datasets`;
    const targets = size === "normal";
    return [
      {
        key: "process_idle_seconds",
        label: `Seconds, ${label}`,
        value: large.seconds,
        target: targets ? { atMost: 10 } : undefined,
      },
      { key: "process_idle_peak_rss_mb", label: "Peak memory, MB", value: large.megabytes, target: { atMost: 300 } },
      {
        key: "process_idle_calls_per_table",
        label: "API calls per table",
        value: large.calls / large.tables,
        target: { atMost: 0.03 },
      },
      {
        key: "process_first_seconds",
        label: "Seconds for a day's first, with its examination for losses and its upkeep",
        value: large.first.seconds,
      },
      { key: "process_first_peak_rss_mb", label: "Its peak memory, MB", value: large.first.megabytes },
      ...growth("process_idle", "a run", await idleRun(datasets / 10), large),
    ];
  },
};

function idleRun(datasets: number): Promise<Usage & { calls: number; first: Metered }> {
  return Rig.use({ policy: POLICY, variables: ESTATE_SCHEDULER }, async (rig) => {
    const { tables } = createEstate(rig, "estate", { datasets, tables: 500 });
    (await backUpModel(rig)).copyTo(tables);
    const first = await runHere(rig, { notDue: tables.length });
    const metered = await runHere(rig, { notDue: tables.length });
    return { ...metered, first, tables: tables.length, calls: rig.emulator.calls.count() };
  });
}
