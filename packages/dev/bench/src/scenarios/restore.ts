import assert from "node:assert/strict";
import { formatName, type Method } from "@bqbm/core";
import { BOTH_POLICY } from "@bqbm/e2e";
import { timeCommand } from "../command.ts";
import { createEstate } from "../estate.ts";
import { Rig } from "../rig.ts";
import { count, type Figure, type Scenario } from "../scenario.ts";

const JOB_MS = 1000;
/** A thousand in turn would take most of an hour, so their time is worked out from this many. */
const SERIAL_SAMPLE = 6;

export const restore: Scenario = {
  title: "Restoring, at 1 s a job",
  measure: (size) =>
    Rig.use({ policy: BOTH_POLICY }, async (rig) => {
      const { bigquery } = rig.emulator;
      const tables = size === "quick" ? 100 : 1000;
      for (const [name, length] of Object.entries({ many: tables, few: SERIAL_SAMPLE, one: 1 })) {
        const estate = createEstate(rig, name, { tables: length });
        for (const table of estate.tables) bigquery.appendRows(formatName(table), [{ id: "1" }]);
        await rig.run(estate.trigger);
      }
      bigquery.jobRules.add(() => ({ durationMs: JOB_MS }));
      return [...(await measureMethod(rig, "snapshot", tables)), ...(await measureMethod(rig, "export", tables))];
    }),
};

async function measureMethod(rig: Rig, method: Method, tables: number): Promise<Figure[]> {
  const one = await timeRestore(rig, "one", method);
  const few = await timeRestore(rig, "few", method, "--concurrency", "1");
  const serial = one + ((few - one) / (SERIAL_SAMPLE - 1)) * (tables - 1);
  const many = await timeRestore(rig, "many", method);
  const key = `restore_${method}`;
  return [
    { key: `${key}_one_s`, label: `One table from its ${method}, s`, value: one },
    { key: `${key}_many_s`, label: `${count(tables)} tables from their ${method}s, s`, value: many },
    {
      key: `${key}_speedup`,
      label: `Times faster than one at a time (worked out from ${SERIAL_SAMPLE})`,
      value: serial / many,
      target: tables >= 1000 ? { atLeast: 20 } : undefined,
    },
    {
      key: `${key}_calls_per_table`,
      label: "API calls per table, polling included",
      value: rig.emulator.calls.count() / tables,
    },
  ];
}

/** Drops a dataset's tables, times the command that restores them, and checks that each has its row again. */
async function timeRestore({ emulator }: Rig, estate: string, method: Method, ...args: string[]): Promise<number> {
  const { bigquery } = emulator;
  const dataset = `${estate}-0.sales0`;
  const names = bigquery.listTables(dataset);
  for (const name of names) bigquery.deleteTable(`${dataset}.${name}`);
  const seconds = await timeCommand(emulator, ["restore", dataset, "--from", method, "--yes", ...args]);
  assert.deepEqual(
    bigquery.listTables(dataset).map((name) => [name, bigquery.findTable(`${dataset}.${name}`)?.rows]),
    names.map((name) => [name, 1]),
  );
  return seconds;
}
