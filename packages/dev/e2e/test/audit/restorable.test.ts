import { DAY_MS, parseTable } from "@bqbm/core";
import { protectionStatus, restoreAs, runDrill, verifyBackups } from "@bqbm/recovery";
import { expect, it } from "vitest";
import { EXPORT_POLICY } from "../../src/index.ts";
import { deploy, deployWithOrders, ORDERS } from "../deploy.ts";
import { contextOf } from "./tools.ts";

const CSV = {
  ...EXPORT_POLICY,
  gcs_snapshot_format: "CSV",
  gcs_avro_use_logical_types: undefined,
  gcs_csv_delimiter: ",",
  gcs_csv_export_header: "true",
};
const NOTE = { name: "note", type: "STRING" };

it.each([
  ["NULL in its only column", [NOTE], [{ note: "a" }, { note: null }, { note: "b" }], "0"],
  ["NULL in its only column, as of yesterday", [NOTE], [{ note: "a" }, { note: null }, { note: null }], "1"],
  [
    "an empty string in a required column",
    [
      { ...NOTE, mode: "REQUIRED" },
      { name: "id", type: "INTEGER" },
    ],
    [{ note: "", id: "1" }],
    "0",
  ],
])("a CSV export with %s restores", async (_, fields, rows, backup_time_travel_offset_days) => {
  const deployment = await deploy({ policy: { ...CSV, backup_time_travel_offset_days } });
  const { bigquery, clock } = deployment.emulator;
  bigquery.createTable(ORDERS, { schema: { fields } }, rows);
  clock.advance(2 * DAY_MS);
  if (backup_time_travel_offset_days !== "0") bigquery.appendRows(ORDERS, rows);
  await deployment.run();
  const { value } = await deployment.repository.catalog.read((await deployment.backups(ORDERS))[0]);
  await restoreAs(contextOf(deployment), value, parseTable("shop.sales.back"), { id: "back" });
  const texts = (list) => list.map((row) => `${row.note ?? null} ${row.id}`).sort();
  expect(texts(bigquery.readRows("shop.sales.back"))).toEqual(texts(rows));
});

it("a backup that a drill cannot restore is called good no more, until a drill can", async () => {
  const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
  await deployment.run();
  const context = contextOf(deployment);
  const drillWith = async (reason?: string) => {
    const stop = deployment.emulator.bigquery.jobRules.add(({ kind }) =>
      reason && kind === "load" ? { fail: { reason } } : undefined,
    );
    const sample = [];
    await verifyBackups(context, { onWhole: (backups) => sample.push(backups) });
    await runDrill(context, sample);
    stop();
    return (await verifyBackups(context)).ok;
  };
  expect([await drillWith("accessDenied"), await drillWith("invalid")]).toEqual([true, false]);
  expect((await protectionStatus(context)).ok).toBe(false);
  expect(await drillWith()).toBe(true);
});
