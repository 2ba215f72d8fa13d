import assert from "node:assert/strict";
import { DAY_MS, formatName, isoTime } from "@bqbm/core";
import { EXPORT_BUCKET, EXPORT_POLICY, SNAPSHOT_POLICY } from "@bqbm/e2e";
import { Rig, sum } from "../rig.ts";
import { count, type Figure, type Scenario } from "../scenario.ts";

const DAYS = 30;
const PARTITIONS = 365;
const ROWS_PER_PARTITION = 10;
const CHANGING_SHARE = 0.05;
const EVENTS = "shop.sales.events";
const FIELDS = [
  { name: "id", type: "INTEGER" },
  { name: "day", type: "DATE" },
];

interface Day {
  /** The jobs of the unpartitioned tables. */
  snapshots: number;
  /** The jobs of the partitioned table, with its clone and its queries. */
  partitionedJobs: number;
  exportedBytes: number;
}

export const month: Scenario = {
  title: "Thirty days of backing up only what changed",
  async measure(size): Promise<Figure[]> {
    const tables = size === "full" ? 200 : 20;
    const [full, saving] = [await live(tables, false), await live(tables, true)];
    const later = (days: Day[], part: keyof Day): number => sum(days.slice(1).map((day) => day[part]));
    assert.equal(later(full, "snapshots"), tables * (DAYS - 1));
    assert.equal(later(saving, "snapshots"), tables * CHANGING_SHARE * (DAYS - 1));

    const compare = (part: keyof Day, key: string, what: string, atLeast?: number): Figure[] => [
      { key: `month_first_${key}_full`, label: `${what}, day 1: full backups`, value: full[0]?.[part] ?? 0 },
      { key: `month_first_${key}`, label: "Only what changed", value: saving[0]?.[part] ?? 0 },
      { key: `month_later_${key}_full`, label: "Days 2-30: full backups", value: later(full, part) },
      { key: `month_later_${key}`, label: "Only what changed", value: later(saving, part) },
      ...(atLeast
        ? [
            {
              key: `month_${key}_saving`,
              label: "Times fewer",
              value: later(full, part) / later(saving, part),
              target: { atLeast },
            },
          ]
        : []),
    ];
    return [
      ...compare("snapshots", "jobs", `Jobs for ${count(tables)} unpartitioned tables`, 10),
      ...compare("exportedBytes", "bytes", `Bytes exported for a table of ${PARTITIONS} partitions`, 50),
      ...compare("partitionedJobs", "partitioned_jobs", "Jobs for that table"),
    ];
  },
};

/** Lives through the month, with the same changes whatever the policy. */
function live(tables: number, isSaving: boolean): Promise<Day[]> {
  const policy = { ...SNAPSHOT_POLICY, backup_only_if_changed: String(isSaving) };
  return Rig.use({ policy }, async (rig) => {
    const { bigquery, storage, clock } = rig.emulator;
    const tableAt = (index: number): string => `shop.sales.table_${index % tables}`;
    const rowIn = (partition: number, id: number): Record<string, string> => ({
      id: String(id),
      day: isoTime(Date.UTC(2023, 0, 1) + partition * DAY_MS).slice(0, 10),
    });
    for (let index = 0; index < tables; index++)
      bigquery.createTable(tableAt(index), { schema: { fields: FIELDS } }, [rowIn(0, 0)]);
    const rows = Array.from({ length: PARTITIONS * ROWS_PER_PARTITION }, (_, id) => rowIn(id % PARTITIONS, id));
    bigquery.createTable(EVENTS, { schema: { fields: FIELDS }, timePartitioning: { type: "DAY", field: "day" } }, rows);
    const events = { project: "shop", dataset: "sales", table: "events" };
    const { bucket, path } = rig.repository.policies.location(events);
    // JSON has no header in each file, which would outweigh partitions this small.
    const own = { ...EXPORT_POLICY, gcs_snapshot_format: "JSON", gcs_incremental: String(isSaving) };
    storage.writeObject(bucket, path, JSON.stringify(own));

    const totals = (): Day => {
      const jobs = bigquery.listJobs();
      const snapshots = jobs.filter(({ configuration }) => configuration.copy?.operationType === "SNAPSHOT").length;
      const files = storage.listObjects(EXPORT_BUCKET).filter(({ name }) => !name.endsWith("manifest.json"));
      return {
        snapshots,
        partitionedJobs: jobs.length - snapshots,
        exportedBytes: sum(files.map(({ data }) => data.length)),
      };
    };
    const days: Day[] = [];
    const changing = tables * CHANGING_SHARE;
    for (let day = 0; day < DAYS; day++) {
      for (let index = 0; index < changing; index++)
        bigquery.appendRows(tableAt(day * changing + index), [rowIn(0, day)]);
      bigquery.appendRows(EVENTS, [rowIn(day, day)]);
      clock.advance(DAY_MS);
      const before = totals();
      await rig.run();
      const { snapshots, partitionedJobs, exportedBytes } = totals();
      days.push({
        snapshots: snapshots - before.snapshots,
        partitionedJobs: partitionedJobs - before.partitionedJobs,
        exportedBytes: exportedBytes - before.exportedBytes,
      });
    }
    const points = await rig.repository.catalog.backupsOf(events);
    assert.deepEqual([points.length, points.at(-1)?.rows], [DAYS, String(rows.length + DAYS)], formatName(events));
    return days;
  });
}
