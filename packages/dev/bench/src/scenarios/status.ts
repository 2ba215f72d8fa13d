import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { backUpModel } from "@bqbm/e2e";
import { CLI, commandEnv } from "../command.ts";
import { createEstate, type Estate, examineEstate } from "../estate.ts";
import { Rig } from "../rig.ts";
import { count, type Scenario, type Size } from "../scenario.ts";

const TABLES_PER_DATASET = 100;

export const status: Scenario = {
  title: "Status",
  measure: (size) =>
    Rig.use({}, async (rig) => {
      const { tables } = await createProtectedEstate(rig, size);
      const datasets = tables.length / TABLES_PER_DATASET;

      const { calls } = rig.emulator;
      const options = { env: commandEnv(rig.emulator), maxBuffer: 2 ** 30 };
      const command = [CLI, "status", "--json"];
      calls.reset();
      const start = performance.now();
      const { stdout } = await promisify(execFile)(process.execPath, command, options);
      const seconds = (performance.now() - start) / 1000;
      assert.equal(JSON.parse(stdout).counts.protected, tables.length);
      return [
        {
          key: "status_seconds",
          label: `Seconds for \`bqbm status --json\`, ${count(tables.length)} tables in ${count(datasets)} datasets`,
          value: seconds,
          target: { atMost: 15 },
        },
        {
          key: "status_calls_per_table",
          label: "API calls per table",
          value: calls.count() / tables.length,
          target: { atMost: 0.05 },
        },
      ];
    }),
};

export async function createProtectedEstate(rig: Rig, size: Size): Promise<Estate> {
  const datasets = { quick: 100, normal: 1000, full: 1000 }[size];
  const { tables, trigger } = createEstate(rig, "estate", { datasets, tables: TABLES_PER_DATASET });
  (await backUpModel(rig)).copyTo(tables);
  await examineEstate(rig, trigger);
  return { tables, trigger };
}
