import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cliAt, emptyFolder } from "../cli/processes.ts";
import { deployWithOrders, ORDERS, PLAIN, ROWS } from "../deploy.ts";

const SPACED = "shop.sales.old orders";

test("lists backups, shows the plan, overwrites, and prints an undo that works", async () => {
  const deployment = await deployWithOrders();
  const { bigquery, address } = deployment.emulator;
  const bqbm = cliAt(address);
  await deployment.run();
  bigquery.replaceRows(ORDERS, []);

  const [listed, refused, unasked, ambiguous] = await Promise.all([
    bqbm("backups", ORDERS),
    bqbm("restore", ORDERS, "--yes"),
    bqbm("restore", ORDERS, "--overwrite", "--as-of", "0 minutes ago", "--from", "snapshot"),
    bqbm("restore", ORDERS, "--as-of", "01/02/2024"),
  ]);
  expect(listed.stdout).toMatch(
    /^ID +METHOD +INSTANT.*\n[0-9a-f]{16} +snapshot .* UTC +2 +\d+ B .* vault\.snapshots\./,
  );
  expect([refused.code, refused.stdout]).toEqual([1, expect.stringContaining("exists. Add --overwrite")]);
  expect([unasked.code, unasked.stdout]).toEqual([
    2,
    expect.stringMatching(/^Restoring as of .* UTC.*overwrite 0 rows/s),
  ]);
  expect([ambiguous.code, ambiguous.stderr]).toEqual([2, expect.stringContaining("ambiguous")]);
  expect(bigquery.readRows(ORDERS)).toEqual([]);

  const done = await bqbm("restore", ORDERS, "--overwrite", "--yes");
  expect([done.code, bigquery.readRows(ORDERS)]).toEqual([0, ROWS]);
  const undone = await bqbm(...(/To undo: bqbm (.*)/.exec(done.stdout)?.[1]?.split(" ") ?? []), "--yes");
  expect([undone.code, bigquery.readRows(ORDERS)]).toEqual([0, []]);
});

test("restores a list as Windows saves it, reports the failure, and resumes", async () => {
  const deployment = await deployWithOrders();
  const { bigquery, address } = deployment.emulator;
  const bqbm = cliAt(address);
  bigquery.createTable(SPACED, PLAIN, ROWS);
  await deployment.run();
  const list = join(emptyFolder(), "tables.txt");
  const id = (await deployment.backups(ORDERS))[0]?.id;
  writeFileSync(
    list,
    `\ufeff# tonight\r\n\r\n\`${SPACED}\` \r\n${ORDERS}@${id} -> shop.sales.again # this one\r\n`,
    "utf16le",
  );

  const stop = bigquery.jobRules.add(({ jobId }) =>
    jobId.includes("_1_0_") ? { fail: { reason: "quotaExceeded" } } : undefined,
  );
  const { code, value } = await bqbm.json("restore", "--list", list, "--to", "shop.copies", "--yes");
  expect([code, value]).toMatchObject([
    1,
    { state: "failed", restored: 1, plan: { tables: [{ from: "snapshot" }, { backup: id }] } },
  ]);
  stop();
  const status = await bqbm("restore", "status", value.id, "--failures");
  expect([status.code, status.stdout]).toEqual([
    1,
    expect.stringMatching(/^failed: shop.sales.again: .*quota.*\n.*Run by .*\n.*\n.*restore resume \S+ --project /),
  ]);
  expect((await bqbm("restore", "resume", value.id, "--yes")).code).toBe(0);
  expect([bigquery.readRows("shop.copies.old orders"), bigquery.readRows("shop.sales.again")]).toEqual([ROWS, ROWS]);
});

test("an undo says of what it drops that it is dropped", async () => {
  const deployment = await deployWithOrders();
  const bqbm = cliAt(deployment.emulator.address);
  deployment.emulator.bigquery.createTable("shop.sales.view", {
    view: { query: "SELECT 1 AS one", useLegacySql: false },
  });
  await deployment.run();
  const { value } = await bqbm.json("restore", "shop.sales", "--to", "shop.copy", "--yes");
  const { code, stdout } = await bqbm("restore", "undo", value.id, "--yes");
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/^dropped: shop.copy.orders.*^dropped: shop.copy.view.* undone, 0 failed/ms),
  ]);
  expect(stdout).not.toContain("restored");
  expect(await bqbm("restore", "stauts")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("`bqbm restore status`?"),
  });
});
