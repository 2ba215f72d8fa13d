import assert from "node:assert/strict";
import { type BackupRecord, backupIdOf, DAY_MS, isoTime, type Place, type TableRef } from "@bqbm/core";
import { backUpModel, SNAPSHOT_POLICY } from "@bqbm/e2e";
import { planPrune, runPrune } from "@bqbm/recovery";
import { asMetadata } from "@bqbm/repository";
import { createEstate } from "../estate.ts";
import { Rig } from "../rig.ts";
import { count, type Figure, type Scenario } from "../scenario.ts";

const TABLES = { quick: 2000, normal: 20_000, full: 100_000 };
const BACKUPS = 3;
const POLICY = { ...SNAPSHOT_POLICY, retention_keep_daily: "7", retention_deleted_source_days: "90" };

export const prune: Scenario = {
  title: "Pruning, with nothing to delete",
  measure: (size) =>
    Rig.use({ policy: POLICY }, async (rig): Promise<Figure[]> => {
      const { emulator, cloud, config, repository } = rig;
      const { tables } = createEstate(rig, "estate", { datasets: TABLES[size] / 1000, tables: 1000 });
      (await backUpModel(rig)).copyTo(tables);
      // The copied record would be a fourth backup, and its empty table a loss.
      const { bucket } = repository.catalog;
      for (const { name } of emulator.storage.listObjects(bucket, "backups/project=estate-"))
        emulator.storage.deleteObject(bucket, name);
      for (const table of tables) for (let age = 0; age < BACKUPS; age++) addRecord(rig, table, age);
      const context = { cloud, settings: config, repository, now: () => emulator.clock.now() };
      const figures: Figure[] = [];
      for (const [key, label] of [
        ["first", `The first prune of ${count(tables.length)} tables with ${BACKUPS} backups each`],
        ["later", "A later one"],
      ]) {
        emulator.calls.reset();
        const start = performance.now();
        const plan = await planPrune(context);
        assert(plan.counts.keep >= tables.length * BACKUPS && (await runPrune(context, plan)).ok);
        figures.push(
          { key: `prune_${key}_calls`, label: `${label}: API calls`, value: emulator.calls.count() },
          { key: `prune_${key}_s`, label: "Seconds", value: (performance.now() - start) / 1000 },
        );
        emulator.clock.advance(8 * DAY_MS);
      }
      return figures;
    }),
};

function addRecord({ emulator, repository }: Rig, source: TableRef, ageDays: number): void {
  const time = (Math.floor(emulator.clock.now() / DAY_MS) - ageDays) * DAY_MS;
  const place: Place = { method: "snapshot", table: { ...source, table: `${source.table}_${time}` } };
  const summary: Omit<BackupRecord, "definition"> = {
    formatVersion: 1,
    id: backupIdOf(place),
    source,
    location: "US",
    runId: `${time}-H`,
    instant: isoTime(time),
    place,
    rows: "1",
    exact: true,
  };
  const { bucket, path } = repository.catalog.location(summary);
  const json = JSON.stringify(summary);
  emulator.storage.writeObject(bucket, path, json, { metadata: asMetadata(json) });
}
