import { DAY_MS, formatName, MINUTE_MS } from "@bqbm/core";
import { expect, test } from "vitest";
import { BOTH_POLICY } from "../../src/estate.ts";
import { deploy, ORDERS } from "../deploy.ts";
import { bisect, columns, planRows } from "./rows.ts";

const fields = columns({ id: "INTEGER", day: "DATE", total: "INTEGER" });
const orders = (total: number) => [1, 2].map((id) => ({ id, day: `2024-01-0${id}`, total: id === 1 ? total : 10 }));

test("bisect takes the export of an instant whose snapshot is gone, and a scratch table has the table's new tags", async () => {
  const deployment = await deploy({ policy: BOTH_POLICY, emulator: { pageSize: undefined } });
  const { bigquery, clock } = deployment.emulator;
  bigquery.createTable(ORDERS, { schema: { fields }, timePartitioning: { type: "DAY", field: "day" } }, orders(10));
  clock.advance(1000);
  await deployment.run();
  clock.advance(1000);
  bigquery.replaceRows(`${ORDERS}$20240101`, orders(0).slice(0, 1));
  await deployment.nextDay();
  clock.advance(1000);
  const all = await deployment.backups(ORDERS);
  const by = (method: string) => all.filter(({ place }) => place.method === method);
  const [snapshots, exports] = [by("snapshot"), by("export")];
  bigquery.deleteTable(formatName(snapshots[0].place.table));
  clock.advance(8 * DAY_MS);
  expect(await bisect(deployment, "COUNTIF(total = 0) = 0")).toMatchObject({ lastGood: { id: exports[0].id } });

  const policyTags = { names: ["projects/rules/locations/us/taxonomies/1/policyTags/2"] };
  bigquery.patchTable(ORDERS, { schema: { fields: fields.with(2, { ...fields[2], policyTags }) } });
  const tags = [];
  bigquery.jobRules.add(({ jobId }) => {
    for (const name of jobId.includes("_read_") ? bigquery.listTables("shop.sales") : [])
      tags.push(bigquery.findTable(`shop.sales.${name}`).schema.fields[2].policyTags);
    return undefined;
  });
  await planRows(deployment, "TRUE", { backup: exports[0].id, to: "shop.elsewhere" });
  expect(tags).toEqual([policyTags, policyTags]);
});

test("bisect names the minutes in which the expression fails", async () => {
  const deployment = await deploy({ emulator: { pageSize: undefined } });
  const { bigquery, clock } = deployment.emulator;
  bigquery.createTable(ORDERS, { schema: { fields } }, orders(10));
  await deployment.run();
  for (const rows of [[], orders(0)]) {
    clock.advance(1000);
    bigquery.replaceRows(ORDERS, rows);
    clock.advance(2 * MINUTE_MS);
  }
  expect(await bisect(deployment, "COUNTIF(total = 0) / COUNT(*) < 0.1")).toMatchObject({
    verdict: "found",
    warnings: [expect.stringMatching(/^Time travel up to .* was left out.*division by zero/)],
  });
});
