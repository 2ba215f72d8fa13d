import assert from "node:assert/strict";
import { HOST } from "@bqbm/e2e";
import { timeCommand } from "../command.ts";
import { Rig, sum } from "../rig.ts";
import { count, type Scenario } from "../scenario.ts";

const FILES_PER_TABLE = 10;
const MAPPING = `{{#regex-match file.name "/(?<TABLE>t\\d+)_"}}
configuration.load.destinationTable.tableId: {{TABLE}}
{{/regex-match}}`;

export const load: Scenario = {
  title: "Loading CSV files through a mapping, ten to a table",
  measure: (size) =>
    Rig.use({ stages: [] }, async (rig) => {
      const files = { quick: 50, normal: 160, full: 2000 }[size];
      const one = await timeLoad(rig, "one", 1, 10);
      const large = await timeLoad(rig, "large", 1, 100_000);
      const many = await timeLoad(rig, "many", files, 10);
      return [
        { key: "load_one_s", label: "One file of 10 rows, s", value: one },
        { key: "load_large_s", label: "One of 100,000 rows, with the emulator's work, s", value: large },
        { key: "load_many_s", label: `${count(files)} files of 10 rows, s`, value: many },
        { key: "load_calls_per_file", label: "API calls per file", value: rig.emulator.calls.count() / files },
      ];
    }),
};

async function timeLoad({ emulator }: Rig, name: string, files: number, rows: number): Promise<number> {
  const { storage, bigquery } = emulator;
  const dataset = `${HOST}.${name}`;
  storage.createBucket(name);
  bigquery.createDataset(dataset);
  storage.writeObject(name, "mappings/tables.hbs", MAPPING);
  const csv = `id,note\n${Array.from({ length: rows }, (_, id) => `${id},some text\n`).join("")}`;
  for (let file = 0; file < files; file++) {
    storage.writeObject(name, `t${Math.floor(file / FILES_PER_TABLE)}_${file}.csv`, csv);
  }
  const seconds = await timeCommand(emulator, ["load", `gs://${name}`, "--dataset", name, "--yes"]);
  const loaded = bigquery.listTables(dataset).map((table) => bigquery.findTable(`${dataset}.${table}`)?.rows ?? 0);
  assert.equal(sum(loaded), files * rows);
  return seconds;
}
