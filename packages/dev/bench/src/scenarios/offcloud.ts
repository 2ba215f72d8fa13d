import assert from "node:assert/strict";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Emulator, type RowInput, startEmulator, type TableInput } from "@bqbm/emulator";
import { Cloud, runJob } from "@bqbm/gcp";
import { meterCommand } from "../command.ts";
import { count, type Figure, type Scenario } from "../scenario.ts";

const ROWS = { quick: 20_000, normal: 100_000, full: 1_000_000 };
/** Tables are copies of one block of rows, which the emulator then holds only once. */
const BLOCK_ROWS = 10_000;
const READ_API = ["--min-rows", "0", "--page-size", "1", "--page-ratio", "0"];

const COLUMNS = "id:INT64 customer:STRING note:STRING total:NUMERIC weight:FLOAT64 paid:BOOL due:DATE at:TIMESTAMP";
const fields = COLUMNS.split(" ").map((column) => ({
  name: column.replace(/:.*/, ""),
  type: column.replace(/.*:/, ""),
}));

const order = (id: number): RowInput => ({
  id: 9_007_199_254_740_993n + BigInt(id),
  customer: `customer-${id % 997}`,
  note: id % 5 ? `Leave it at door ${id}` : null,
  total: `${id}.99`,
  weight: id / 7,
  paid: id % 2 === 0,
  due: new Date(id * 3_600_000).toISOString().slice(0, 10),
  at: `${new Date(1.7e12 + id * 61_001).toISOString().slice(0, -1)}708Z`,
});

interface Run {
  seconds: number;
  cpuSeconds: number;
  megabytes: number;
}

export const offcloud: Scenario = {
  title: "Download and upload",
  async measure(size): Promise<Figure[]> {
    const emulator = await startEmulator({ hostProject: "bench" });
    const folder = await mkdtemp(join(tmpdir(), "bqbm-bench-"));
    try {
      return await measure(emulator, folder, ROWS[size]);
    } finally {
      await Promise.all([emulator.close(), rm(folder, { recursive: true })]);
    }
  },
};

async function measure(emulator: Emulator, folder: string, rows: number): Promise<Figure[]> {
  emulator.bigquery.createDataset("bench.data");
  // These dates are too old for the Write API.
  const old = { timePartitioning: { type: "MONTH", field: "due" } } as const;
  await createTables(emulator, { orders: [rows], large: [10 * rows], old: [rows, old] });
  emulator.bigquery.createTable("bench.data.tiny", { schema: { fields } }, [order(1), order(2)]);

  const run = async (path: string, expected: number, ...args: string[]): Promise<Run> => {
    const { stdout, ...used } = await meterCommand(emulator, [...args, "--json", "--yes"], { cwd: folder });
    const result = JSON.parse(stdout);
    assert.deepEqual([result.path, result.rows], [path, expected]);
    return used;
  };
  const download = (path: string, table: string, expected: number, file: string): Promise<Run> =>
    run(path, expected, "download", `bench.data.${table}`, file, ...(path === "rest" ? ["--no-read-api"] : READ_API));
  const upload = async (path: string, file: string): Promise<Run> => {
    const used = await run(path, rows, "upload", file, "bench.data.back");
    assert.equal(
      emulator.bigquery.findTable("bench.data.back")?.bytes,
      emulator.bigquery.findTable("bench.data.orders")?.bytes,
    );
    emulator.bigquery.deleteTable("bench.data.back");
    return used;
  };

  const fast = await download("readApi", "orders", rows, "read.arrow");
  const slow = await download("rest", "orders", rows, "rest.arrow");
  const fastStart = await download("readApi", "tiny", 2, "read-tiny.arrow");
  const slowStart = await download("rest", "tiny", 2, "rest-tiny.arrow");
  const large = await download("readApi", "large", 10 * rows, "large.arrow");
  await download("readApi", "old", rows, "old.arrow");
  const runs: Record<string, Run> = {
    "Read API to Arrow": fast,
    "Read API to NDJSON": await download("readApi", "orders", rows, "read.ndjson"),
    "REST to Arrow": slow,
    "REST to NDJSON": await download("rest", "orders", rows, "rest.ndjson"),
    "Arrow to Write API": await upload("writeApi", "read.arrow"),
    "NDJSON to Write API": await upload("writeApi", "read.ndjson"),
    "Arrow to load job": await upload("loadJob", "old.arrow"),
  };
  const perRow = (used: Run, start: Run, total: number): number => (used.cpuSeconds - start.cpuSeconds) / total;
  return [
    ...Object.entries(runs).flatMap(([name, { seconds, cpuSeconds }]) => {
      const [key, label] = [name.toLowerCase().replaceAll(" ", "_"), `${name}, ${count(rows)} rows`];
      return [
        { key: `${key}_rows_per_s`, label: `${label}: rows/s`, value: rows / seconds },
        { key: `${key}_cpu_s`, label: `${label}: CPU s`, value: cpuSeconds },
      ];
    }),
    { key: "read_api_start_cpu_s", label: "Read API to Arrow, 2 rows: CPU s", value: fastStart.cpuSeconds },
    { key: "rest_start_cpu_s", label: "REST to Arrow, 2 rows: CPU s", value: slowStart.cpuSeconds },
    {
      key: "read_api_cpu_share",
      label: `CPU per row into Arrow, Read API as a share of REST, ${count(rows)} rows`,
      value: perRow(fast, fastStart, rows) / perRow(slow, slowStart, rows),
      // Fewer rows cost less than the start-up varies.
      target: rows === ROWS.full ? { atMost: 0.1 } : undefined,
    },
    {
      key: "download_peak_mb",
      label: `Read API to Arrow, ${count(10 * rows)} rows: peak MB`,
      value: large.megabytes,
      target: { atMost: 300 },
    },
    {
      key: "transfer_peak_mb",
      label: `The hungriest path, ${count(rows)} rows: peak MB`,
      value: Math.max(...Object.values(runs).map(({ megabytes }) => megabytes)),
    },
  ];
}

async function createTables(emulator: Emulator, tables: Record<string, [number, TableInput?]>): Promise<void> {
  const cloud = new Cloud({ project: "bench", caller: "bench", emulator: emulator.address });
  const block = Array.from({ length: BLOCK_ROWS }, (_, id) => order(id));
  const reference = (tableId: string): object => ({ projectId: "bench", datasetId: "data", tableId });
  for (const [name, [rows, layout]] of Object.entries(tables)) {
    emulator.bigquery.createTable(`bench.data.${name}_block`, { schema: { fields }, ...layout }, block);
    const sourceTables = Array.from({ length: rows / BLOCK_ROWS }, () => reference(`${name}_block`));
    const copy = { sourceTables, destinationTable: reference(name) };
    await runJob(cloud.jobs, { project: "bench", location: "US", id: name }, { copy });
  }
}
