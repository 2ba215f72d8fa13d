import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DAY_MS, parseScope } from "@bqbm/core";
import { acceptLosses, gatherEvidence, parsePrices, planAccept, runDrill, runUpkeep } from "@bqbm/recovery";
import { expect, it } from "vitest";
import { BOTH_POLICY, EXPORT_BUCKET } from "../../src/index.ts";
import { cli, contextOf } from "../audit/tools.ts";
import { emptyFolder } from "../cli/processes.ts";
import { deployWithOrders, ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { rows } from "../losses/losing.ts";
import { restore } from "../restore/restoring.ts";

it("tells of a period, also once its journals and losses have been cleared", async () => {
  const policy = { ...BOTH_POLICY, retention_keep_last: "2" };
  const deployment = await deployWithOrders({ policy, variables: { retention_grace_days: 0 } });
  const { bigquery, clock, storage } = deployment.emulator;
  const since = Math.floor(clock.now());
  const job = deployment.as("upkeep");
  const upkeep = async () => expect((await runUpkeep(job, { force: true })).problems).toEqual([]);
  bigquery.createTable("shop.sales.old", PLAIN, ROWS);
  await deployment.run();
  await upkeep();
  clock.advance(2 * DAY_MS);
  await upkeep();
  bigquery.deleteTable("shop.sales.old");
  bigquery.deleteTable(ORDERS);
  await deployment.run();
  const reason = '<script>alert("x")</script>';
  await acceptLosses(
    deployment,
    await planAccept(deployment, parseScope("shop.sales.old")),
    "user:a@example.com",
    reason,
  );
  await restore(deployment, ORDERS, { reason: "Dropped by mistake" });
  deployment.reconfigure(policy, { loss_keep_days: 80 });
  for (const _ of [1, 2]) await deployment.nextDay();
  await upkeep();
  await runDrill(contextOf(deployment), [(await deployment.backups(ORDERS)).slice(-1)]);

  const evidence = await gatherEvidence(deployment, { since });
  expect(evidence.coverage.map((day) => [day.protected, day.unprotected])).toEqual([
    [2, 0],
    [0, 2],
    [1, 0],
    [1, 0],
  ]);
  expect(evidence.failures.find(({ name }) => name === ORDERS)).toMatchObject({
    status: "overdue",
    endedBy: evidence.coverage[2].at,
    endedAs: "protected",
  });
  const endings = ({ losses }) => losses.map(({ name, status }) => `${name} ${status}`).sort();
  expect(endings(evidence)).toEqual(["shop.sales.old accepted", `${ORDERS} recovered`]);
  expect(evidence.records.map(({ action }) => action)).toEqual(["accept", "restore", "prune", "settings"]);
  expect(evidence.drills).toMatchObject([{ ok: true, results: [{ restoreSeconds: expect.any(Number) }] }]);
  const stored = storage.listObjects(EXPORT_BUCKET).filter(({ name }) => /\/\d{12}$/.test(name));
  expect(evidence.cost.total.exportBytes).toBe(stored.reduce((sum, { data }) => sum + data.length, 0));

  const file = join(emptyFolder(), "q4.html");
  const { code, stdout } = await cli(deployment, "report", "--out", file, "--json", "--price", "standard=1");
  expect([code, JSON.parse(stdout).cost.prices.standard]).toEqual([0, 1]);
  const page = readFileSync(file, "utf8");
  expect(page).toContain("&#60;script&#62;");
  expect(page).not.toMatch(/<script|src=|href=|url\(/);

  clock.advance(100 * DAY_MS);
  await deployment.run();
  await upkeep();
  const later = await gatherEvidence(deployment, { since });
  expect(storage.listObjects(deployment.settings.buckets.catalog, "restores/")).toEqual([]);
  expect([later.records[1], endings(later)]).toMatchObject([
    { action: "restore", reason: "Dropped by mistake" },
    endings(evidence),
  ]);
  expect(await gatherEvidence(deployment, { since: since + 50 * DAY_MS })).toMatchObject({ drills: [], losses: [] });
});

it("prices snapshots as a range until the usage view has them", async () => {
  const deployment = await deployWithOrders();
  deployment.emulator.bigquery.createTable("shop.sales.large", PLAIN, rows(2000));
  await deployment.run();
  await deployment.nextDay();
  const costNow = async () => (await gatherEvidence(deployment, { since: 0, prices: parsePrices(["logical=2"]) })).cost;
  expect((await costNow()).dearestTables[0]).toMatchObject({
    name: "shop.sales.large",
    snapshotBytes: { low: 0, high: 32_000 },
    usdPerMonth: { low: 0, high: (2 * 32_000) / 2 ** 30 },
  });
  deployment.emulator.clock.advance(4 * DAY_MS);
  const { notes, dearestTables } = await costNow();
  const { low, high } = dearestTables[0].snapshotBytes;
  expect([notes, Math.round(low / 1000), high]).toEqual([[], 32, low]);
  for (const text of ["logical=0,02", "logical=-1", "logicl=1"]) expect(() => parsePrices([text])).toThrow(/price/);
});
