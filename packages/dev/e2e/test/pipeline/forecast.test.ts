import { Forecast } from "@bqbm/backup";
import { DAY_MS, isoTime } from "@bqbm/core";
import { expect, it, vi } from "vitest";
import { deploy, PLAIN, ROWS } from "../deploy.ts";

it("asks BigQuery once, and only when many tables wait, which of the last were written since their backups", async () => {
  const deployment = await deploy();
  const { bigquery, clock } = deployment.emulator;
  bigquery.createDataset("shop.far", { location: "EU" });
  for (const dataset of ["shop.sales", "shop.far"]) bigquery.createTables(dataset, ["written", "quiet"], PLAIN);
  clock.advance(DAY_MS);
  const backup = { fingerprint: "f", instant: isoTime(clock.now()) };
  clock.advance(DAY_MS);
  for (const dataset of ["shop.sales", "shop.far"]) bigquery.appendRows(`${dataset}.written`, ROWS);
  const forecast = new Forecast(deployment);
  const ref = (table, dataset = "sales") => ({ project: "shop", dataset, table });
  const expectsChange = (table, fields = { backup_only_if_changed: "true" }) =>
    forecast.expectsChange({
      table,
      method: "snapshot",
      policy: { fields },
      state: { value: { snapshot: { backup } } },
    });
  const many = (prefix) => Array.from({ length: 400 }, (_, index) => ref(prefix + index));
  const [written, quiet] = ["written", "quiet"].map((table) => [ref(table), ref(table, "far")]);

  forecast.onListed(new Set([...many("waiting"), ...written, ...quiet]));
  expect(many("begun").every((table) => expectsChange(table))).toBe(true);
  await vi.waitFor(() => expect(quiet.map((table) => expectsChange(table))).toEqual([false, false]), {
    timeout: 20_000,
  });
  expect([...written.map((table) => expectsChange(table)), expectsChange(quiet[0], {})]).toEqual([true, true, true]);
  forecast.onTableDone(quiet[0]);
  expect([forecast.quietCount, bigquery.listJobs().length]).toEqual([1, 2]);
});
