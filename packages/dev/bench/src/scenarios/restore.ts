import assert from "node:assert/strict";
import { type BackupSummary, formatName, HOUR_MS, isoTime, type Method, type TableRef } from "@bqbm/core";
import { backUpModel, EXPORT_POLICY, SNAPSHOT_POLICY } from "@bqbm/e2e";
import { meterCommand, timeCommand } from "../command.ts";
import { createEstate } from "../estate.ts";
import { Rig } from "../rig.ts";
import { count, type Figure, type Scenario, type Size } from "../scenario.ts";

const JOB_MS = 1000;
const TARGET_SECONDS = { snapshot: 40, export: 50 };

export const restore: Scenario = {
  title: "Restoring, at 1 s a job",
  measure: async (size) => [...(await measureIn(size, "snapshot")), ...(await measureIn(size, "export"))],
};

/** Each method has its own tables: dropping restored ones again would add a safety snapshot to each. */
const measureIn = (size: Size, method: Method): Promise<Figure[]> =>
  Rig.use({ policy: method === "snapshot" ? SNAPSHOT_POLICY : EXPORT_POLICY }, async (rig) => {
    const { bigquery } = rig.emulator;
    const tables = size === "quick" ? 100 : 1000;
    for (const [name, length] of Object.entries({ many: tables, one: 1 })) {
      const estate = createEstate(rig, name, { tables: length });
      for (const table of estate.tables) bigquery.appendRows(formatName(table), [{ id: "1" }]);
      await rig.run(estate.trigger);
    }
    bigquery.jobRules.add(() => ({ durationMs: JOB_MS }));
    return measureMethod(rig, method, tables);
  });

async function measureMethod(rig: Rig, method: Method, tables: number): Promise<Figure[]> {
  const one = await timeRestore(rig, "one", method);
  const many = await timeRestore(rig, "many", method);
  const key = `restore_${method}`;
  return [
    { key: `${key}_one_s`, label: `One table from its ${method}, s`, value: one },
    {
      key: `${key}_many_s`,
      label: `${count(tables)} tables from their ${method}s, s`,
      value: many,
      target: { atMost: TARGET_SECONDS[method] },
    },
    {
      key: `${key}_calls_per_table`,
      label: "API calls per table, polling included",
      value: rig.emulator.calls.count() / tables,
    },
  ];
}

/** Drops a dataset's tables, times the command that restores them, and checks that each has its row again. */
async function timeRestore({ emulator }: Rig, estate: string, method: Method): Promise<number> {
  const { bigquery } = emulator;
  const dataset = `${estate}-0.sales0`;
  const names = bigquery.listTables(dataset);
  for (const name of names) bigquery.deleteTable(`${dataset}.${name}`);
  const seconds = await timeCommand(emulator, ["restore", dataset, "--from", method, "--yes"]);
  assert.deepEqual(
    names.map((name) => bigquery.findTable(`${dataset}.${name}`)?.rows),
    names.map(() => 1),
  );
  return seconds;
}

export const catalog: Scenario = {
  title: "Reading the catalog",
  measure: (size) =>
    Rig.use({}, async (rig) => {
      const { emulator, repository } = rig;
      const [tables, records] = size === "quick" ? [300, 10_000] : [3000, 100_000];
      const estate = createEstate(rig, "estate", { tables });
      await backUpModel(rig);
      const model: BackupSummary = (await repository.catalog.list().next()).value;
      const { bucket, path } = repository.catalog.location(model);
      const { metadata } = emulator.storage.listObjects(bucket, path)[0] ?? {};
      for (let index = 0; index < records; index++) {
        const source = estate.tables[index % tables] as TableRef;
        const instant = isoTime(Date.parse(model.instant) - Math.floor(index / tables) * HOUR_MS);
        const json = JSON.stringify({ ...JSON.parse(metadata?.bqbm ?? ""), source, instant });
        emulator.storage.writeObject(bucket, repository.catalog.location({ ...model, source, instant }).path, json, {
          metadata: { bqbm: json },
        });
      }

      const listed = await meterCommand(emulator, ["backups", "estate-0"]);
      assert.equal(listed.stdout.trimEnd().split("\n").length, records + 1);
      const planned = await meterCommand(emulator, ["restore", "estate-0", "--dry-run"]);
      assert.match(planned.stdout, new RegExp(`Plan: skip ${count(tables)} tables`));
      return [
        {
          key: "backups_cpu_s",
          label: `CPU for \`bqbm backups\`, ${count(records)} records, s`,
          value: listed.cpuSeconds,
          target: { atMost: 5 },
        },
        {
          key: "restore_plan_calls",
          label: `API calls to plan the restore of ${count(tables)} tables that are there, with those records`,
          value: emulator.calls.count(),
          target: { atMost: 150 },
        },
      ];
    }),
};
