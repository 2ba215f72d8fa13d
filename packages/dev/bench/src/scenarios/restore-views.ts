import assert from "node:assert/strict";
import { meterCommand } from "../command.ts";
import { Rig } from "../rig.ts";
import { count, type Scenario } from "../scenario.ts";

const DEPTH = 10;
/** BigQuery's limit on tables.insert, which is how a view is made. */
const VIEWS_PER_SECOND = 10;

/** A dataset for each level. Each view reads one of the level below, and no two the same. */
export const restoreViews: Scenario = {
  title: "Restoring views",
  measure: (size) =>
    Rig.use({}, async (rig) => {
      const { emulator } = rig;
      const { bigquery } = emulator;
      const views = size === "quick" ? 100 : 1000;
      const width = views / DEPTH;
      const datasets = Array.from({ length: DEPTH }, (_, level) => `shop.level${DEPTH - level}`);
      for (const [level, dataset] of datasets.entries()) {
        bigquery.createDataset(dataset);
        for (let index = 0; index < width; index++) {
          const below = `\`${datasets[level - 1]}.v${(index + 1) % width}\``;
          const query = level === 0 ? "SELECT 1 AS n" : `SELECT n + 1 AS n FROM ${below}`;
          bigquery.createTable(`${dataset}.v${index}`, { view: { query, useLegacySql: false } });
        }
      }
      await rig.run();
      for (const dataset of datasets) bigquery.deleteDataset(dataset);

      const { seconds } = await meterCommand(emulator, ["restore", "shop", "--create-dataset", "--yes"]);
      assert.equal(datasets.flatMap((dataset) => bigquery.listTables(dataset)).length, views);
      const floor = views / VIEWS_PER_SECOND;
      return [
        { key: "restore_views_s", label: `${count(views)} views, ${DEPTH} deep, s`, value: seconds },
        {
          key: "restore_views_over_floor",
          label: `That time over the ${floor} s that ${VIEWS_PER_SECOND} new views a second take`,
          value: seconds / floor,
          ...(size !== "quick" && { target: { atMost: 1.2 } }),
        },
        { key: "restore_views_calls", label: "API calls per view", value: emulator.calls.count() / views },
      ];
    }),
};
