import { formatName, type TableRef } from "@bqbm/core";
import { backUpModel, reorder, SNAPSHOT_POLICY, shuffled } from "@bqbm/e2e";
import { createEstate, examineEstate, expectIdle, type Shape } from "../estate.ts";
import { Rig, type Run, sum } from "../rig.ts";
import { count, type Figure, type Scenario, type Size } from "../scenario.ts";

const ORIGINAL = { target: { atMost: 9 }, original: "9" };
const OWN_POLICY = { ...SNAPSHOT_POLICY, bq_snapshot_expiration_days: "30" };

interface Case {
  key: string;
  label: string;
  shape: Shape;
  hasOwners?: boolean;
  instances?: number;
  isShuffled?: boolean;
}

const scaleOf = (size: Size): number => (size === "quick" ? 0.1 : 1);

function cases(size: Size): Case[] {
  const scale = scaleOf(size);
  const shuffledTables = size === "full" ? 100_000 : 10_000 * scale;
  const [large, many] = [100_000 * scale, 10_000 * scale];
  const plain = { datasets: 100 * scale, tables: 100 };
  const tables = `${count(plain.datasets * plain.tables)} tables`;
  return [
    { key: "one_dataset", label: `One dataset of ${count(large)} tables`, shape: { tables: large } },
    {
      key: "shuffled",
      label: `${count(shuffledTables)} tables delivered in random order`,
      shape: { tables: shuffledTables },
      isShuffled: true,
    },
    { key: "small_datasets", label: `${count(many)} datasets of 3`, shape: { datasets: many, tables: 3 } },
    {
      key: "projects",
      label: `${count(500 * scale)} projects of 2 datasets of 20`,
      shape: { projects: 500 * scale, datasets: 2, tables: 20 },
    },
    { key: "manual", label: `${tables}, a third with manual policies`, shape: plain, hasOwners: true },
    { key: "ten_configurators", label: `${tables}, ten configurators`, shape: plain, instances: 10 },
  ];
}

export const shapes: Scenario = {
  title: "Other shapes, with nothing due",
  async measure(size): Promise<Figure[]> {
    const figures: Figure[] = [];
    for (const each of cases(size)) figures.push(...(await measureCase(each)));
    return [...figures, await measureOneTable(100_000 * scaleOf(size))];
  },
};

function measureCase({ key, label, shape, hasOwners, instances, isShuffled }: Case): Promise<Figure[]> {
  return Rig.use({}, async (rig) => {
    const { tables, trigger } = createEstate(rig, "estate", shape);
    const isOwned = (_: TableRef, index: number): boolean => hasOwners === true && index % 3 === 0;
    (await backUpModel(rig)).copyTo(tables.filter((table, index) => !isOwned(table, index)));
    if (hasOwners) (await backUpModel(rig, OWN_POLICY)).copyTo(tables.filter(isOwned));
    await examineEstate(rig, trigger);
    if (instances) await rig.restart("configurator", instances);

    const held = rig.subscription("configurator");
    const runs: Run[] = [];
    if (isShuffled) held.pause();
    runs.push(await rig.run(trigger));
    if (isShuffled) runs.push(await rig.measure(() => reorder(held, shuffled)));
    expectIdle(runs.at(-1) as Run, tables.length);
    const total = (part: "calls" | "seconds"): number => sum(runs.map((run) => run[part]));
    return [
      {
        key: `${key}_calls_per_table`,
        label: `${label}: API calls per table`,
        value: total("calls") / tables.length,
        ...ORIGINAL,
      },
      { key: `${key}_s`, label: "Seconds for that run", value: total("seconds") },
      { key: `${key}_peak_rss_mb`, label: "Configurator's peak memory, MB", value: rig.peakMegabytes("configurator") },
    ];
  });
}

function measureOneTable(neighbours: number): Promise<Figure> {
  return Rig.use({}, async (rig) => {
    const { tables } = createEstate(rig, "estate", { tables: neighbours });
    (await backUpModel(rig)).copyTo(tables);
    const run = await rig.run({ scope: { tableIncludeList: tables.slice(-1).map(formatName) } });
    expectIdle(run, 1);
    const label = `A run of one table in a project of ${count(neighbours)}: API calls in all`;
    return { key: "one_table_calls", label, value: run.calls, ...ORIGINAL };
  });
}
