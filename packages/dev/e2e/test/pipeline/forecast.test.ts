import { Forecast } from "@bqbm/backup";
import { DAY_MS, isoTime } from "@bqbm/core";
import { expect, it, vi } from "vitest";
import { deploy, PLAIN, ROWS } from "../deploy.ts";

it("asks BigQuery once, and only in a large project, which tables have been written since their backups", async () => {
  const deployment = await deploy();
  const { bigquery, clock } = deployment.emulator;
  bigquery.createTables("shop.sales", ["written", "quiet"], PLAIN);
  clock.advance(DAY_MS);
  const backup = { fingerprint: "f", instant: isoTime(clock.now()) };
  clock.advance(DAY_MS / 2);
  bigquery.appendRows("shop.sales.written", ROWS);
  clock.advance(DAY_MS / 2);
  const forecast = new Forecast(deployment);
  const ref = (table) => ({ project: "shop", dataset: "sales", table });
  const expectsChange = (table, fields = { backup_only_if_changed: "true" }) =>
    forecast.expectsChange({
      table: ref(table),
      method: "snapshot",
      policy: { fields },
      state: { value: { snapshot: { backup } } },
    });

  for (let table = 0; table < 1000; table++) expect(expectsChange(`t${table}`)).toBe(true);
  expect(expectsChange("quiet")).toBe(true);
  await vi.waitFor(() => expect(expectsChange("quiet")).toBe(false), { timeout: 20_000 });
  expect([expectsChange("written"), expectsChange("quiet", {}), forecast.quietCount]).toEqual([true, true, 1]);
  forecast.onTableDone(ref("quiet"));
  expect([forecast.quietCount, bigquery.listJobs().length]).toEqual([0, 1]);
});
