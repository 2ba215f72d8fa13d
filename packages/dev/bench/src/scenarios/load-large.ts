import assert from "node:assert/strict";
import { type Emulator, startEmulator } from "@bqbm/emulator";
import { meterCommand } from "../command.ts";
import { count, type Figure, type Scenario } from "../scenario.ts";

const MEGABYTES = { quick: 20, normal: 100, full: 1000 };
const CHECKED_MEGABYTES = 20;
const HEADER = "id,customer,zip,total,due,note\n";
const TYPES = ["INTEGER", "STRING", "STRING", "FLOAT", "DATE", "STRING"];
const row = (id: number): string =>
  `${id},customer-${id % 997},${10_000 + id},${id}.99,2024-03-${10 + (id % 19)},"Leave it at door ${id}, ring twice and wait for an answer"\n`;

export const loadLarge: Scenario = {
  title: "Loading one large CSV file, up to the start of its job",
  async measure(size): Promise<Figure[]> {
    const emulator = await startEmulator({ hostProject: "bench" });
    try {
      emulator.storage.createBucket("drop");
      emulator.bigquery.createDataset("bench.Staging");
      // The job is BigQuery's work, and the emulator could not hold its rows.
      const denied = { fail: { status: 401, reason: "authError", message: "The job was asked for" } };
      let queriesLeft = 0;
      emulator.faults.add(({ method }) =>
        method === "bigquery.jobs.insert" && queriesLeft-- <= 0 ? denied : undefined,
      );
      const megabytes = MEGABYTES[size];
      const small = await timeLoad(emulator, "small", megabytes / 10);
      const large = await timeLoad(emulator, "large", megabytes);
      const fields = TYPES.map((type, at) => ({ name: HEADER.trim().split(",")[at] ?? "", type }));
      for (const name of ["large", "checked"])
        emulator.bigquery.createTable(`bench.Staging.${name}`, { schema: { fields } });
      const existing = await timeLoad(emulator, "large");
      writeFile(emulator, "checked", CHECKED_MEGABYTES);
      queriesLeft = 1;
      const checked = await timeLoad(emulator, "checked");
      assert.deepEqual(
        emulator.bigquery.listJobs().map(({ kind, error }) => error ?? kind),
        ["query"],
      );
      const label = `${count(megabytes)} MB into a new table`;
      return [
        { key: "load_scan_cpu_s", label: `${label}: CPU s`, value: large.cpuSeconds },
        { key: "load_scan_mb", label: `${label}: peak MB`, value: large.peak, target: { atMost: 300 } },
        {
          key: "load_scan_growth",
          label: "Its CPU time over that of a tenth of the size",
          value: large.cpuSeconds / small.cpuSeconds,
          target: { atMost: 11 },
        },
        {
          key: "load_existing_cpu_s",
          label: "The same file into an existing table: CPU s",
          value: existing.cpuSeconds,
        },
        {
          key: "load_checked_cpu_s",
          label: `${CHECKED_MEGABYTES} MB into an existing table, with its query: CPU s`,
          value: checked.cpuSeconds,
        },
      ];
    } finally {
      await emulator.close();
    }
  },
};

function writeFile(emulator: Emulator, name: string, megabytes: number): void {
  const block = Buffer.from(Array.from({ length: 1000 }, (_, id) => row(id)).join(""));
  const blocks = Array<Buffer>(Math.ceil((megabytes * 1e6) / block.length)).fill(block);
  const last = Buffer.from(row(1).replace("10001", "01234"));
  emulator.storage.writeObject("drop", `${name}.csv`, Buffer.concat([Buffer.from(HEADER), ...blocks, last]));
}

/** @param megabytes The size of the file to write first, for a new table. */
async function timeLoad(
  emulator: Emulator,
  name: string,
  megabytes = 0,
): Promise<Record<"cpuSeconds" | "peak", number>> {
  if (megabytes) writeFile(emulator, name, megabytes);
  const output = await meterCommand(emulator, ["load", `gs://drop/${name}.csv`, "--yes"]).then(
    () => assert.fail("The job was not refused."),
    ({ stdout, stderr }: Record<string, string>) => `${stdout}${stderr}`,
  );
  assert.match(output, /The job was asked for/);
  if (megabytes) assert.match(output, /zip is a STRING, to keep "01234"/);
  const [cpuSeconds = 0, peak = 0] = output.trim().split(/\s/).slice(-2).map(Number);
  return { cpuSeconds, peak };
}
