import { DAY_MS, isoTime } from "@bqbm/core";
import { expect, it } from "vitest";
import { SNAPSHOT_POLICY, SNAPSHOTS } from "../../src/index.ts";
import { deploy, PLAIN } from "../deploy.ts";
import { openLosses, rows, runAfter } from "./losing.ts";

const EXPIRING = {
  schema: {
    fields: [
      { name: "id", type: "INTEGER" },
      { name: "day", type: "DATE" },
    ],
  },
  timePartitioning: { type: "DAY", field: "day", expirationMs: String(3 * DAY_MS) },
};

it("finds five real losses in a month of routine events, and after the first week nothing else", async () => {
  const deployment = await deploy({
    policy: { ...SNAPSHOT_POLICY, backup_only_if_changed: "true" },
    emulator: { pageSize: 1000 },
  });
  const { bigquery } = deployment.emulator;
  for (const dataset of ["ga4", "marts", "staging", "legacy"]) bigquery.createDataset(`shop.${dataset}`);
  const dateOf = (daysAgo = 0) => isoTime(deployment.now() - daysAgo * DAY_MS).slice(0, 10);
  const shard = (daysAgo: number) => dateOf(daysAgo).replaceAll("-", "");
  const drop = (table: string) => bigquery.findTable(table) && bigquery.deleteTable(table);
  const rebuild = (table: string, count: number, more = {}) => [
    drop(table),
    bigquery.createTable(table, { ...PLAIN, ...more }, rows(count)),
  ];
  for (const table of ["legacy.a", "legacy.b", "staging.inbox", "sales.prices"]) rebuild(`shop.${table}`, 20);
  for (const table of ["clicks", "views"]) bigquery.createTable(`shop.sales.${table}`, EXPIRING);

  const routine = (day: number) => {
    rebuild(`shop.ga4.events_intraday_${shard(0)}`, 3);
    drop(`shop.ga4.events_intraday_${shard(day % 5 === 0 ? 9 : 1)}`);
    drop(`shop.ga4.events_intraday_${shard(2)}`);
    rebuild(`shop.ga4.events_${shard(1)}`, 6, { expirationTime: String(deployment.now() + 10 * DAY_MS) });
    rebuild("shop.marts.orders", day >= 12 ? 15 : 30 + day);
    if (day % 3 === 0) rebuild("shop.marts.orders__dbt_tmp", 5);
    else drop("shop.marts.orders__dbt_tmp");
    rebuild(`shop.staging.load_${day}f${day}`, 2);
    drop(`shop.staging.load_${day - 1}f${day - 1}`);
    bigquery.replaceRows("shop.staging.inbox", rows(day % 2 ? 0 : 10 + ((day * 7) % 15)));
    // A weekly peak, whose expiry takes most of the table.
    for (const table of ["clicks", "views"]) {
      bigquery.appendRows(
        `shop.sales.${table}`,
        rows(day % 7 === 0 ? 100 : 5).map((row) => ({ ...row, day: dateOf() })),
      );
    }
  };
  let lostShard = "";
  const accidents = {
    9: () => {
      lostShard = `shop.ga4.events_${shard(2)}`;
      drop(lostShard);
    },
    15: () => bigquery.replaceRows("shop.sales.views", [{ id: "1", day: dateOf() }]),
    20: () => bigquery.deleteDataset("shop.legacy"),
    25: () => bigquery.listTables(SNAPSHOTS).map((name) => name.includes("prices") && drop(`${SNAPSHOTS}.${name}`)),
  };

  const told = {};
  for (let day = 0; day < 30; day++) {
    deployment.emulator.clock.advance(DAY_MS);
    routine(day);
    accidents[day]?.();
    const news = await runAfter(deployment, 0, true);
    if (day >= 7 && news.length > 0) told[day] = news;
  }
  expect(told).toEqual({
    9: [`dropped ${lostShard}`],
    12: ["halved shop.marts.orders"],
    15: ["halved shop.sales.views"],
    20: ["droppedDataset shop.legacy"],
    25: ["vanished shop.sales.prices"],
  });
  // The vanished backup has been taken anew, and the rows of the truncated table would have expired by now.
  expect(await openLosses(deployment)).toEqual([
    `dropped ${lostShard}`,
    "droppedDataset shop.legacy",
    "halved shop.marts.orders",
  ]);
});
