import { DAY_MS, HOUR_MS } from "@bqbm/core";
import { protectionStatus, verifyBackups } from "@bqbm/recovery";
import { expect, test } from "vitest";
import { BOTH_POLICY, type Deployment, EXPORT_BUCKET, SNAPSHOT_POLICY } from "../../src/index.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN } from "../deploy.ts";
import { accept } from "../losses/losing.ts";
import { cli, contextOf, emptyBucket, newestOf, writeOriginalState } from "./tools.ts";

const statusOf = (deployment: Deployment, scope?: string) => protectionStatus(contextOf(deployment), { scope });
const verdicts = async (deployment: Deployment, scope?: string) =>
  Object.fromEntries((await statusOf(deployment, scope)).tables.map(({ table, status }) => [table, status]));
const scheduler = (payload: object, cron = "0 * * * *", name = "heart_beat") => ({ name, cron, payload });

test("a table goes from never backed up to protected, overdue and expired", async () => {
  const deployment = await deployWithOrders();
  const { clock } = deployment.emulator;
  const both = async () => {
    const [listed, named] = await Promise.all([statusOf(deployment), statusOf(deployment, ORDERS)]);
    expect(named.tables).toEqual(listed.tables);
    return [listed.tables[0]?.status, listed.ok];
  };
  expect(await both()).toEqual(["neverBackedUp", false]);
  await deployment.run();
  expect(await both()).toEqual(["protected", true]);
  clock.advance(18.5 * HOUR_MS);
  expect(await both()).toEqual(["protected", true]);
  clock.advance(HOUR_MS);
  expect(await both()).toEqual(["overdue", false]);
  clock.advance(15 * DAY_MS);
  expect(await both()).toEqual(["expired", false]);
});

test("a backup is not late until the table's own scheduler has had its turn", async () => {
  const variables = { schedulers: [scheduler({ projects_include_list: ["shop"] }, "0 5 * * *")] };
  const deployment = await deployWithOrders({ variables });
  await deployment.run();
  deployment.emulator.clock.advance(23.5 * HOUR_MS);
  expect(await verdicts(deployment)).toEqual({ [ORDERS]: "protected" });
  deployment.emulator.clock.advance(HOUR_MS);
  expect(await verdicts(deployment)).toEqual({ [ORDERS]: "overdue" });
});

test("a good snapshot does not hide a failing export, and the older method gives the recovery point", async () => {
  const deployment = await deployWithOrders({ policy: BOTH_POLICY });
  await deployment.run();
  const [first] = await deployment.backups(ORDERS);
  deployment.emulator.bigquery.jobRules.add((job) =>
    job.kind === "extract" ? { fail: { reason: "accessDenied" } } : undefined,
  );
  await deployment.nextDay();
  const report = await statusOf(deployment);
  expect(report.tables[0]).toMatchObject({
    status: "failing",
    reason: expect.stringMatching(/^export: Run .* failed/),
    methods: [{ status: "protected" }, { status: "failing" }],
  });
  expect(report.oldestRecoveryPoint).toEqual({ table: ORDERS, method: "export", instant: first?.instant });
});

test("views and what is gone are counted, and are no reason for alarm once it is accepted", async () => {
  const deployment = await deployWithOrders();
  const { bigquery } = deployment.emulator;
  const long = `shop.sales.${"größe".repeat(70)}`;
  bigquery.createDataset("shop.old");
  for (const table of ["shop.old.events", "shop.sales.dropped", long]) bigquery.createTable(table, PLAIN);
  bigquery.createTable("shop.sales.recent", { view: { query: "SELECT 1 AS one", useLegacySql: false } });
  const externalDataConfiguration = { sourceFormat: "CSV", sourceUris: [`gs://${EXPORT_BUCKET}/x.csv`] };
  bigquery.createTable("shop.sales.sheet", { ...PLAIN, externalDataConfiguration });
  await deployment.run();
  bigquery.deleteTable("shop.sales.dropped");
  bigquery.deleteTable(long);
  await deployment.cloud.bigquery.request("drop", {
    method: "DELETE",
    project: "shop",
    path: "datasets/old",
    query: { deleteContents: true },
  });

  expect(await verdicts(deployment)).toEqual({
    [ORDERS]: "protected",
    [long]: "sourceDeleted",
    "shop.old.events": "sourceDeleted",
    "shop.sales.dropped": "sourceDeleted",
    "shop.sales.recent": "protected",
    "shop.sales.sheet": "protected",
  });
  expect(await verdicts(deployment, long)).toEqual({ [long]: "sourceDeleted" });
  expect(await statusOf(deployment, "vault")).toMatchObject({ snapshots: 4, tables: [] });
  await accept(deployment, "shop");
  const { code, stdout } = await cli(deployment, "status");
  expect([code, stdout]).toEqual([0, expect.stringMatching(/protected +1\nsource deleted +3\nviews: protected +2\n/)]);
});

test("it covers what the schedulers do, once, under the policies that the services apply", async () => {
  const yearly = { ...SNAPSHOT_POLICY, backup_cron: "0 0 0 29 2 *" };
  const deployment = await deployWithOrders({
    variables: {
      schedulers: [
        scheduler({ folders_include_list: [700], tables_exclude_list: ["regex:tmp"] }),
        scheduler({ tables_include_list: [ORDERS] }, "0 * * * *", "again"),
        scheduler({ projects_include_list: ["lab"], is_dry_run: true }, "0 * * * *", "rehearsal"),
      ],
      fallback_policy: { default_policy: SNAPSHOT_POLICY, folder_overrides: { "700": yearly } },
    },
  });
  const { bigquery, resourceManager, clock } = deployment.emulator;
  resourceManager.createFolder({ id: "700" });
  resourceManager.createFolder({ id: "701", parent: "folders/700" });
  resourceManager.placeProject("shop", "folders/701");
  bigquery.createDataset("lab.trials");
  for (const table of ["shop.sales.tmp", "shop.sales.owned", "shop.sales.broken", "lab.trials.a"])
    bigquery.createTable(table, PLAIN);
  deployment.uploadPolicy("shop.sales.owned", SNAPSHOT_POLICY);
  deployment.uploadPolicy("shop.sales.broken", "{ nonsense");
  await deployment.run({ scope: { folderIncludeList: [700], tableExcludeList: ["regex:tmp"] } });
  clock.advance(DAY_MS);

  expect((await statusOf(deployment)).tables).toMatchObject([
    { table: "shop.sales.owned", status: "overdue" },
    { table: "shop.sales.broken", status: "protected", notes: [expect.stringContaining("policy file is broken")] },
    { table: ORDERS, status: "protected" },
  ]);
  expect((await statusOf(deployment, "folders/700")).tables[0]).toMatchObject({
    table: "shop.sales.tmp",
    reason: expect.stringContaining("No scheduler covers"),
  });
});

test("a scope that cannot be listed is never fine", async () => {
  const deployment = await deployWithOrders();
  await deployment.run();
  const { faults, bigquery } = deployment.emulator;
  for (const denied of ["bigquery.datasets.list", "bigquery.tables.list", "storage.objects.list"]) {
    const remove = faults.add(({ method }) =>
      method === denied ? { fail: { status: 403, reason: "accessDenied" } } : undefined,
    );
    expect(await statusOf(deployment), denied).toMatchObject({
      ok: false,
      tables: [],
      unlisted: expect.arrayContaining([expect.objectContaining({ scope: expect.stringMatching(/^shop/) })]),
    });
    remove();
  }
  for (const scope of ["typo", "shop.typo", "shop.sales.typo", "folders/404"]) {
    expect(await statusOf(deployment, scope)).toMatchObject({ ok: false, unlisted: [{ scope }] });
  }
  bigquery.settings.unreachableLocations = ["US"];
  expect(await statusOf(deployment)).toMatchObject({ ok: false, counts: { sourceDeleted: 0 } });
  expect((await cli(deployment, "status", "shop.a.b.c")).code).toBe(2);
});

test("a backup by the original tool counts, until it must have expired", async () => {
  const deployment = await deployWithOrders();
  writeOriginalState(deployment, ORDERS, deployment.now() - HOUR_MS);
  expect((await statusOf(deployment)).tables).toMatchObject([
    { status: "protected", reason: expect.stringContaining("catalog import") },
  ]);
  writeOriginalState(deployment, ORDERS, deployment.now() - 16 * DAY_MS);
  expect(await verdicts(deployment)).toEqual({ [ORDERS]: "expired" });
});

test("the catalog answers where state is lost, and a lost catalog or backup is noticed", async () => {
  const deployment = await deployWithOrders();
  const { policies, catalog } = deployment.config.buckets;
  const others = ["a", "b", "c", "d", "e"];
  deployment.emulator.bigquery.createTables("shop.sales", others, PLAIN);
  for (let day = 0; day < 3; day++) await deployment.nextDay();
  for (const table of ["a", "d"]) emptyBucket(deployment, policies, `state/project=shop/dataset=sales/table=${table}/`);
  emptyBucket(deployment, catalog, "backups/project=shop/dataset=sales/table=e/");
  deployment.emulator.bigquery.deleteTable((await newestOf(deployment, ORDERS)).snapshot);
  await verifyBackups(contextOf(deployment));

  const report = await statusOf(deployment);
  expect(report.counts.protected).toBe(4);
  expect(report.tables.slice(0, 2)).toMatchObject([
    {
      table: ORDERS,
      status: "openLoss",
      reason: expect.stringContaining("was lost"),
      recoveryPoint: (await deployment.backups(ORDERS))[1]?.instant,
    },
    { table: "shop.sales.e", status: "failing", reason: expect.stringContaining("catalog import") },
  ]);
});

test("its calls grow only by the pages of its listings", async () => {
  const deployment = await deploy({ emulator: { pageSize: 8 } });
  const { bigquery, calls } = deployment.emulator;
  const callsOfStatus = async (tables: number) => {
    calls.reset();
    expect((await statusOf(deployment)).counts.protected).toBe(tables);
    return calls.count();
  };
  bigquery.createTable(ORDERS, PLAIN);
  await deployment.run();
  const few = await callsOfStatus(1);
  bigquery.createTables(
    "shop.sales",
    Array.from({ length: 5 }, (_, index) => `t${index}`),
    PLAIN,
  );
  await deployment.nextDay();
  await deployment.nextDay();
  // The newest of the 13 snapshots reach into a second page.
  expect(await callsOfStatus(6)).toBe(few + 1);
});

test("a table whose backups are skipped as unchanged stays protected past its first expiry", async () => {
  const deployment = await deployWithOrders({ policy: { ...SNAPSHOT_POLICY, backup_only_if_changed: "true" } });
  await deployment.run();
  deployment.emulator.clock.advance(10 * DAY_MS);
  await deployment.run();
  deployment.emulator.clock.advance(10 * DAY_MS);
  await deployment.run();
  const report = await statusOf(deployment);
  expect(report).toMatchObject({ ok: true, unchanged: 1, tables: [{ reason: expect.stringContaining("unchanged") }] });
  expect((await statusOf(deployment, ORDERS)).tables).toEqual(report.tables);
});
