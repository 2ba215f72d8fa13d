import assert from "node:assert/strict";
import {
  backupIdOf,
  DAY_MS,
  exportFileUri,
  exportFolder,
  isoTime,
  manifestUri,
  type Place,
  parseGcsUri,
  parseTable,
  type TableRef,
  withSeals,
} from "@bqbm/core";
import { Deployment, EXPORT_BUCKET, EXPORT_POLICY } from "@bqbm/e2e";
import { listExportFiles } from "@bqbm/gcp";
import { runUpkeep, verifyBackups } from "@bqbm/recovery";
import { asMetadata } from "@bqbm/repository";
import { timeCommand } from "../command.ts";
import { createEstate } from "../estate.ts";
import { Rig } from "../rig.ts";
import { count, type Figure, type Scenario } from "../scenario.ts";

const TABLES = { quick: 1000, normal: 10_000, full: 100_000 };
const DAYS = { quick: 10, normal: 100, full: 365 };

export const upkeep: Scenario = {
  title: "Verify and upkeep",
  measure: async (size) => [...(await manyTables(TABLES[size])), ...(await oneOldTable(DAYS[size]))],
};

function manyTables(total: number): Promise<Figure[]> {
  return Rig.use({ policy: EXPORT_POLICY, stages: [] }, async (rig) => {
    const { emulator, cloud, config, repository } = rig;
    await addExports(rig, createEstate(rig, "estate", { datasets: total / 100, tables: 100 }).tables);
    const seconds = await timeCommand(emulator, ["verify"]);
    const verifyCalls = emulator.calls.count();
    emulator.calls.reset();
    const report = await runUpkeep({ cloud, settings: config, repository, now: () => emulator.clock.now() });
    assert.deepEqual([report.problems, report.counts.verify?.whole], [[], total]);
    const target = { atMost: 0.1 };
    return [
      {
        key: "verify_calls",
        label: `verify of ${count(total)} tables with an export each: calls per export`,
        value: verifyCalls / total,
        target,
      },
      { key: "verify_s", label: "Seconds", value: seconds },
      { key: "upkeep_calls", label: "Their upkeep: calls per table", value: emulator.calls.count() / total, target },
    ];
  });
}

/** Writes each table's file, manifest and sealed record, as a run would have. */
export async function addExports({ emulator, cloud, repository }: Rig, tables: TableRef[]): Promise<void> {
  const instant = Math.floor(emulator.clock.now());
  const [runId, location] = [`${instant}-H`, `gs://${EXPORT_BUCKET}/bq/`];
  const places = tables.map((source) => {
    const folder = exportFolder({ location, source, runId, instant, format: "JSON", retry: 0 });
    for (const uri of [exportFileUri(folder, 0), manifestUri(folder)])
      emulator.storage.writeObject(EXPORT_BUCKET, parseGcsUri(uri).path, "{}");
    const files = { count: 1, finishedAt: isoTime(emulator.clock.now()) };
    return { source, place: { method: "export", folder, options: { format: "JSON" }, files } satisfies Place };
  });
  const stored = await listExportFiles(
    cloud.storage,
    places.map(({ place }) => place),
  );
  for (const { source, place } of places) {
    const facts = {
      id: backupIdOf(place),
      source,
      place,
      runId,
      location: "US",
      instant: isoTime(instant),
      exact: true,
    };
    const record = withSeals({ formatVersion: 1, ...facts, definition: { schema: { fields: [] } } }, stored);
    const { bucket, path } = repository.catalog.location(record);
    const json = JSON.stringify(record);
    emulator.storage.writeObject(bucket, path, json, { metadata: asMetadata(json) });
  }
}

/** A table that gains a partition a day. Only calls are counted, so the services run in this process. */
async function oneOldTable(days: number): Promise<Figure[]> {
  const policy = { ...EXPORT_POLICY, gcs_snapshot_format: "JSON", gcs_incremental: "true" };
  const deployment = await Deployment.start({ policy, emulator: { pageSize: undefined } });
  try {
    const { bigquery, calls } = deployment.emulator;
    const table = "shop.sales.events";
    const schema = { fields: [{ name: "day", type: "DATE" }] };
    bigquery.createTable(table, { schema, timePartitioning: { type: "DAY", field: "day" } });
    const perDay: number[] = [];
    for (let day = 0; day < days; day++) {
      bigquery.appendRows(table, [{ day: isoTime(day * DAY_MS).slice(0, 10) }]);
      calls.reset();
      await deployment.nextDay();
      // How often a job is polled depends on the machine.
      perDay.push(calls.count() - calls.count({ method: "bigquery.jobs.get" }));
    }
    const [early = 0, late = 0] = [perDay[2], perDay.at(-1)];
    calls.reset();
    const { counts } = await verifyBackups(
      { ...deployment, catalog: deployment.repository.catalog },
      { scope: parseTable(table) },
    );
    assert.equal(counts.whole, days);
    return [
      {
        key: "incremental_early_calls",
        label: "A run of one incremental export, on day 3: calls besides polls",
        value: early,
      },
      { key: "incremental_late_calls", label: `On day ${days}`, value: late, target: { atMost: early + 5 } },
      {
        key: "verify_incremental_calls",
        label: `verify of those ${days} exports: calls`,
        value: calls.count(),
        target: { atMost: days * 1.2 + 5 },
      },
    ];
  } finally {
    await deployment.close();
  }
}
