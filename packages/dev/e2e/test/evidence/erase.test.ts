import { DAY_MS, formatName, HOUR_MS, isoTime, parseScope, parseTable } from "@bqbm/core";
import { LockedObjects } from "@bqbm/gcp";
import { makeVault, planVault } from "@bqbm/operations/vault/init";
import {
  gatherEvidence,
  parsePrices,
  planErase,
  planImport,
  runDrill,
  runErase,
  runRestore,
  verifyBackups,
} from "@bqbm/recovery";
import { noteVaultUsed, Vault } from "@bqbm/repository";
import { expect, it } from "vitest";
import { BOTH_POLICY, EXPORT_BUCKET, EXPORT_POLICY, SNAPSHOT_POLICY, SNAPSHOTS } from "../../src/index.ts";
import { cli, contextOf, writeOriginalState } from "../audit/tools.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { runAfter, status } from "../losses/losing.ts";
import { plan, restore, scratchTables } from "../restore/restoring.ts";
import { deployWithVault, FROM_VAULT, LOCKED } from "../vault/estate.ts";

const erase = async (context, scope: string, before?: number) =>
  runErase(
    context,
    await planErase(context, { scope: parseScope(scope), reason: "Request 7", before }),
    "user:dpo@example.com",
  );
const files = ({ emulator }, table: string) =>
  emulator.storage.listObjects(EXPORT_BUCKET, `bq/shop/sales/${table}/`).map(({ name }) => name);
const snapshots = ({ emulator }, dataset = SNAPSHOTS) => JSON.stringify(emulator.bigquery.listTables(dataset));

/** The names and contents of a bucket's objects, noncurrent ones too. */
async function everythingIn({ cloud }, bucket: string): Promise<string> {
  let all = "";
  for await (const { name, generation, size } of new LockedObjects(cloud.storage).list({ bucket, path: "" }))
    all += name + (await cloud.versions.readRange({ bucket, path: name, generation }, 0, Number(size)));
  return all;
}

it("refuses under a hold, then erases one table's backups and no other's, and leaves all clean", async () => {
  const deployment = await deployWithOrders({ policy: BOTH_POLICY });
  deployment.emulator.bigquery.createTable(`${ORDERS}_2`, PLAIN, ROWS);
  await deployment.run();
  await deployment.nextDay();
  await restore(deployment, ORDERS, { mode: "overwrite" });
  expect(snapshots(deployment, "shop.sales")).toContain("bqbm_before_orders");
  await cli(deployment, "hold", ORDERS, "--reason", "Lawsuit");
  await expect(erase(deployment, ORDERS)).rejects.toMatchObject({ reason: "onHold" });
  await cli(deployment, "release", ORDERS, "--yes", "--reason", "Settled");
  deployment.emulator.bigquery.createTable("shop.sales.bqbm_scratch_left", PLAIN, ROWS);

  const { code, stdout } = await cli(deployment, "erase", ORDERS, "--reason", "Request 7", "--yes");
  expect([code, stdout]).toEqual([0, expect.stringMatching(/Deleted +2 snapshots, 2 exports, 1 safety snapshot/)]);
  expect(stdout.match(/What lingers/g)).toHaveLength(1);
  expect(stdout).toMatch(/gs:\/\/vault-exports stay in soft delete, until 2/);
  expect(stdout).toContain("may have the rows: shop.sales.bqbm_scratch_left.");
  expect([files(deployment, "orders"), await deployment.backups(ORDERS)]).toEqual([[], []]);
  expect(snapshots(deployment) + snapshots(deployment, "shop.sales")).not.toMatch(/orders_\d{13}|bqbm_before/);
  expect(await verifyBackups(contextOf(deployment), {})).toMatchObject({
    ok: true,
    counts: { whole: 4 },
    uncatalogued: [],
  });
  expect(await status(deployment)).toMatchObject({ ok: true, counts: { erased: 1, protected: 1 } });
  expect((await gatherEvidence(deployment, { since: 0 })).now).toMatchObject({ protected: 1, unprotected: 1 });
  expect((await deployment.repository.audit.list()).map(({ action, reason, by }) => [action, reason, by])).toEqual([
    ["hold", "Lawsuit", expect.stringContaining("@")],
    ["release", "Settled", expect.stringContaining("@")],
    ["erase", "Request 7", expect.stringContaining("@")],
  ]);

  deployment.emulator.clock.advance(DAY_MS / 4);
  expect(await status(deployment)).toMatchObject({ ok: false, counts: { overdue: 1 } });
  expect([await runAfter(deployment, 0), (await deployment.backups(ORDERS)).length]).toEqual([[], 2]);
});

it("looks at no snapshot of a table or a dataset whose name only starts with the scope's", async () => {
  const deployment = await deployWithOrders({ policy: SNAPSHOT_POLICY });
  const { bigquery, calls } = deployment.emulator;
  bigquery.createDataset("shop.sales2");
  for (const table of ["shop.sales2.orders", `${ORDERS}2`]) bigquery.createTable(table, PLAIN, ROWS);
  await deployment.run();
  calls.reset();
  const planned = async (scope: string) =>
    (await planErase(deployment, { scope: parseScope(scope), reason: "Request 7" })).tables.length;
  expect([await planned(ORDERS), await planned("shop.sales"), await planned("shop.sales*")]).toEqual([1, 2, 3]);
  expect(calls.count({ method: "bigquery.tables.get" })).toBe(0);
});

it("deletes the scratch tables that have a table's rows, wherever they are, and no other table's", async () => {
  const { deployment, emulator, admin, sync, bqbm } = await deployWithVault({ policy: SNAPSHOT_POLICY });
  const { bigquery, faults, clock } = emulator;
  bigquery.createTable(`${ORDERS}_2`, PLAIN, ROWS);
  bigquery.createDataset("shop.copies");
  bigquery.createTable("shop.copies.orders", PLAIN, ROWS);
  await deployment.run();
  clock.advance(HOUR_MS);
  const allow = faults.add(({ method }) =>
    method === "bigquery.tables.delete" ? { fail: { status: 403, reason: "accessDenied" } } : undefined,
  );
  await sync();
  await restore(deployment, `${ORDERS}_2`, { mode: "overwrite" });
  await bqbm("restore", ORDERS, "--to", "shop.copies.orders", "--overwrite", "--yes");
  clock.advance(HOUR_MS / 2);
  await bqbm("diff", ORDERS, "--from", "time-travel", "--as-of", isoTime(deployment.now() - 60_000), "--yes");
  allow();
  const syncs = (await admin.cloud.tables.listDatasets("vault")).items.find(({ ref }) => /scratch/.test(ref.dataset));
  const left = () =>
    ["shop.sales", "shop.copies", formatName(syncs.ref)].map((dataset) => scratchTables(deployment, dataset).length);
  expect(left()).toEqual([2, 1, 3]);

  expect(await erase(admin, ORDERS)).toMatchObject({
    deleted: [],
    problems: [{ reason: expect.stringContaining("is writing shop.copies.orders") }],
  });
  clock.advance(HOUR_MS);
  const { ok, lingering } = await erase(admin, ORDERS);
  expect([ok, left(), lingering.some(({ kind }) => kind === "scratchTables")]).toEqual([true, [1, 0, 2], false]);
  expect(bigquery.readRows("shop.copies.orders")).toEqual(ROWS);
});

it("deletes what a drill has left, an hour later", async () => {
  const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
  const { faults, clock } = deployment.emulator;
  await deployment.run();
  const allow = faults.add(({ method }) =>
    /^bigquery.\w+.delete$/.test(method) ? { fail: { status: 403, reason: "accessDenied" } } : undefined,
  );
  await Promise.allSettled([runDrill(contextOf(deployment), [await deployment.backups(ORDERS)])]);
  allow();
  clock.advance(2 * HOUR_MS);
  const { problems, deleted } = await erase(deployment, ORDERS);
  expect([problems, deleted.filter(({ kind }) => kind === "scratchTable").length]).toEqual([[], 2]);
});

it("spares a table that is only named like a scratch table, and the rows of one that is half rebuilt", async () => {
  const deployment = await deploy({ policy: SNAPSHOT_POLICY });
  const { bigquery, faults, clock } = deployment.emulator;
  const table = "shop.brief.events";
  bigquery.createDataset("shop.brief", { defaultPartitionExpirationMs: String(900 * DAY_MS) });
  const schema = { fields: [{ name: "day", type: "DATE" }] };
  const rows = [{ day: isoTime(deployment.now()).slice(0, 10) }];
  bigquery.createTable(table, { schema, timePartitioning: { type: "DAY", field: "day" } }, rows);
  bigquery.createTable("shop.brief.bqbm_scratch_mine", PLAIN, ROWS);
  await deployment.run();
  bigquery.deleteTable(table);
  bigquery.createTable(table, { schema }, rows);
  const mend = faults.add(({ method }) =>
    method.startsWith("bigquery.jobs") && bigquery.findTable(table)?.labels?.bqbm_placeholder
      ? { fail: { status: 403, reason: "accessDenied" } }
      : undefined,
  );
  const { status } = await restore(deployment, table, { mode: "overwrite" });
  mend();
  clock.advance(2 * HOUR_MS);
  expect(bigquery.readRows(table)).toEqual([]);
  expect(await erase(deployment, "shop.brief")).toMatchObject({
    problems: [{ reason: expect.stringContaining(`is writing ${table}`) }],
  });

  await runRestore(deployment, status.id);
  expect((await erase(deployment, "shop.brief")).ok).toBe(true);
  expect([bigquery.readRows(table), scratchTables(deployment, "shop.brief")]).toEqual([rows, ["bqbm_scratch_mine"]]);
});

it("goes on after a failure, closes a dropped table's loss, and lets nothing back in by accident", async () => {
  const deployment = await deployWithOrders({ policy: BOTH_POLICY });
  const { bigquery, storage, faults } = deployment.emulator;
  await deployment.run();
  const saved = files(deployment, "orders").map((name) => [name, storage.getObject(EXPORT_BUCKET, name).data]);
  bigquery.deleteTable(ORDERS);
  expect(await runAfter(deployment, 1)).toEqual([`dropped ${ORDERS}`]);
  let isDown = true;
  faults.add(({ method }) =>
    isDown && method === "storage.objects.delete" ? { fail: { status: 403, reason: "forbidden" } } : undefined,
  );
  expect(await erase(deployment, ORDERS)).toMatchObject({ ok: false, problems: [{ table: ORDERS }] });
  isDown = false;
  expect((await erase(deployment, ORDERS)).problems).toEqual([]);
  expect([files(deployment, "orders"), await runAfter(deployment, 1), (await status(deployment)).ok]).toEqual([
    [],
    [],
    true,
  ]);

  const [refused] = (await plan(deployment, ORDERS)).tables;
  expect([refused.action, JSON.stringify(refused)]).toEqual(["refuse", expect.stringContaining("erased it")]);
  expect((await plan(deployment, ORDERS, { from: "time-travel" })).tables[0].action).toBe("create");
  for (const [name, data] of saved) storage.writeObject(EXPORT_BUCKET, name, data);
  expect((await planImport(contextOf(deployment))).records).toEqual([]);

  bigquery.createTable(ORDERS, PLAIN, ROWS);
  await deployment.nextDay();
  bigquery.deleteDataset("shop.sales");
  expect((await plan(deployment, "shop.sales")).definitions[0].action).toBe("undelete");
  await erase(deployment, ORDERS);
  expect((await plan(deployment, "shop.sales")).definitions[0]).toMatchObject({ action: "refuse", reason: "erased" });
});

it("keeps the partition files that later exports share, and finds what only the original's state names", async () => {
  const deployment = await deploy({
    policy: { ...EXPORT_POLICY, gcs_snapshot_format: "JSON", gcs_incremental: "true" },
  });
  const { bigquery, storage, clock } = deployment.emulator;
  const schema = { fields: [{ name: "day", type: "DATE" }] };
  const table = "shop.sales.events";
  bigquery.createTable(table, { schema, timePartitioning: { type: "DAY", field: "day" } }, [
    { day: "2024-01-01" },
    { day: "2024-01-02" },
  ]);
  await deployment.nextDay();
  const first = files(deployment, "events");
  bigquery.appendRows(table, [{ day: "2024-01-02" }]);
  await deployment.nextDay();
  const time = Math.floor(clock.now()) - 9 * DAY_MS;
  const folder = `old/shop/sales/gone/${time}-H-${"0".repeat(36)}/${time}/CSV/`;
  storage.createBucket("withdrawn");
  storage.writeObject("withdrawn", `${folder}000000000000`, "1");
  // What a prune leaves in a bucket that keeps versions.
  storage.patchBucket(EXPORT_BUCKET, { versioning: { enabled: true } });
  const pruned = `${folder.replace("old/", "bq/").replace("gone", "pruned")}000000000000`;
  storage.writeObject(EXPORT_BUCKET, pruned, "1");
  storage.deleteObject(EXPORT_BUCKET, pruned);
  writeOriginalState(deployment, "shop.sales.gone", time, `gs://withdrawn/${folder}*`);

  const before = Math.floor(clock.now()) - DAY_MS / 2;
  const { deleted, lingering } = await erase(deployment, "shop.sales", before);
  expect(
    deleted
      .filter(({ kind }) => kind === "export")
      .map(({ of }) => of)
      .sort(),
  ).toEqual([table, "shop.sales.gone", "shop.sales.pruned"]);
  expect(lingering.map(({ kind }) => kind)).toContain("laterBackups");
  expect(first.filter((name) => files(deployment, "events").includes(name))).toEqual([
    expect.stringContaining("/20240101/"),
  ]);
  expect(storage.listObjects("withdrawn")).toEqual([]);
  expect((await deployment.backups(table)).map(({ instant }) => instant > isoTime(before))).toEqual([true]);
  expect([(await verifyBackups(contextOf(deployment), {})).ok, (await status(deployment)).ok]).toEqual([true, true]);

  await erase(deployment, "shop");
  expect(await everythingIn(deployment, EXPORT_BUCKET)).toBe("");
  expect(await deployment.repository.definitions.versionsOf(parseTable(table))).toEqual([]);
  expect([(await verifyBackups(contextOf(deployment), {})).ok, (await status(deployment)).ok]).toEqual([true, true]);
  expect([await runAfter(deployment, 0), (await status(deployment)).ok]).toEqual([[], true]);
});

it("takes a record of an erasure that cannot be read to cover its scope up to its date, and no more", async () => {
  const { deployment, emulator, admin, sync } = await deployWithVault({ policy: EXPORT_POLICY });
  const { storage, bigquery, clock, faults } = emulator;
  const OTHER = "shop.stock.other";
  bigquery.createDataset("shop.stock");
  bigquery.createTable(OTHER, PLAIN, ROWS);
  await deployment.run();
  const exported = files(deployment, "orders").map((name) => [name, storage.getObject(EXPORT_BUCKET, name).data]);
  clock.advance(HOUR_MS);
  for (const table of [ORDERS, OTHER]) bigquery.deleteTable(table);
  await erase(admin, ORDERS);
  const { catalog } = admin.settings.buckets;
  const records = storage.listObjects(catalog, "audit/erase/").map(({ name }) => name);
  storage.writeObject(catalog, "audit/erase/", "");
  storage.writeObject(catalog, records[0], "{");
  const planned = async (table: string) => (await plan(deployment, table)).tables[0];
  expect([(await verifyBackups(contextOf(deployment))).ok, (await planned(ORDERS)).action]).toEqual([true, "refuse"]);

  storage.writeObject(catalog, records[1], '{"formatVersion":99}');
  const told = records.map((name) => expect.stringContaining(`${name}, is damaged`));
  expect(await verifyBackups(contextOf(deployment))).toMatchObject({ ok: false, unreadableErasures: told });
  expect(await sync()).toMatchObject({ problems: told, copied: 1 });
  expect((await planErase(admin, { scope: parseScope(ORDERS), reason: "Again" })).warnings).toEqual(told);
  expect(await planned(ORDERS)).toMatchObject({ action: "refuse" });
  expect(JSON.stringify(await planned(ORDERS))).toContain("run that erase again and delete this record");
  expect((await planned(OTHER)).action).toBe("create");
  const allow = faults.add(({ method, resource }) =>
    method === "storage.objects.get" && resource.includes("audit/erase/")
      ? { fail: { status: 403, reason: "forbidden" } }
      : undefined,
  );
  expect((await planned(ORDERS)).action).toBe("refuse");
  allow();

  // As when someone undeletes the files.
  for (const [name, bytes] of exported) storage.writeObject(EXPORT_BUCKET, name, bytes);
  expect(await planImport(contextOf(deployment))).toMatchObject({ records: [], failures: [{ reason: told[0] }] });
  const undelete = async (dataset: string) => (await plan(deployment, dataset)).definitions[0].action;
  for (const dataset of ["shop.sales", "shop.stock"]) bigquery.deleteDataset(dataset);
  expect([await undelete("shop.sales"), await undelete("shop.stock")]).toEqual(["refuse", "undelete"]);
  storage.writeObject(catalog, "audit/erase/nameless.json", "{");
  expect(await undelete("shop.stock")).toBe("refuse");

  await erase(admin, ORDERS);
  for (const name of [...records, "audit/erase/nameless.json"]) storage.deleteObject(catalog, name);
  expect([await undelete("shop.sales"), await undelete("shop.stock")]).toEqual(["refuse", "undelete"]);
  expect((await verifyBackups(contextOf(deployment))).unreadableErasures).toEqual([]);
});

it("bars from the vault what an unreadable record or mark may cover, and lets no unmarked copy lapse", async () => {
  const { deployment, emulator, admin, sync, bqbm } = await deployWithVault({ policy: EXPORT_POLICY });
  const { storage, bigquery, clock } = emulator;
  await deployment.run();
  await sync();
  bigquery.createTable("shop.sales.other", PLAIN, ROWS);
  await deployment.run();
  clock.advance(HOUR_MS);
  const record = [admin.settings.buckets.catalog, "audit/erase/project=shop/damaged.json"] as const;
  storage.writeObject(...record, "{");
  clock.advance(9 * DAY_MS);
  const doubting = await sync();
  expect(doubting).toMatchObject({ ok: false, tables: 1, copied: 0, copiedDefinitions: 0 });
  expect(doubting.extended).toBeGreaterThan(0);
  storage.deleteObject(...record);
  expect(await sync()).toMatchObject({ ok: true, copied: 1 });

  const earlier = ["--as-of", isoTime(deployment.now())];
  clock.advance(HOUR_MS);
  storage.writeObject(LOCKED, "erasures/junk.json", "{");
  storage.writeObject(LOCKED, "erasures/project=shop/dataset=sales/table=orders/later.json", '{"formatVersion":99}');
  const restoring = ["restore", "shop.sales", ...FROM_VAULT, "--to", "shop.copy", "--create-dataset", "--yes"];
  const { code, stdout } = await bqbm(...restoring);
  expect([code, bigquery.findTable("shop.copy.orders"), bigquery.readRows("shop.copy.other")]).toEqual([
    1,
    undefined,
    ROWS,
  ]);
  expect(stdout).toMatch(/later\.json, which is junk.*--ignore-later-erasures.*erasures\/junk\.json is left out/s);
  await bqbm(...restoring, ...earlier, "--ignore-later-erasures");
  expect(bigquery.readRows("shop.copy.orders")).toEqual(ROWS);
});

it("leaves an erased table out of the vault's verify, and of a project's restore from there", async () => {
  const { deployment, emulator, admin, sync, bqbm } = await deployWithVault({ policy: EXPORT_POLICY });
  emulator.bigquery.createTable("shop.sales.other", PLAIN, ROWS);
  await deployment.run();
  await sync();
  const earlier = ["--as-of", isoTime(deployment.now())];
  emulator.clock.advance(HOUR_MS);
  emulator.bigquery.deleteTable(ORDERS);
  await erase(admin, ORDERS);
  expect(await bqbm("verify", ...FROM_VAULT)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Checked 1 backup of 1 table:.*copies of 1 table are marked as erased/s),
  });
  expect(await bqbm.json("verify", ORDERS, ...FROM_VAULT)).toMatchObject({
    code: 0,
    value: { tables: 0, isErased: true },
  });
  const restoreAll = (...more) => bqbm.json("restore", "shop", ...FROM_VAULT, "--to", "new-shop", ...more);
  // A mark from after that time may be a thief's.
  expect((await restoreAll(...earlier, "--dry-run")).code).toBe(1);
  expect(await restoreAll("--yes")).toMatchObject({
    code: 0,
    value: {
      restored: 1,
      skipped: [{ source: { table: "orders" }, message: expect.stringContaining("Request 7") }, { kind: "access" }],
    },
  });
});

it("names and bars the copies in a vault that has been replaced, and passes over one that is gone", async () => {
  const { deployment, emulator, admin, sync, bqbm } = await deployWithVault({ policy: EXPORT_POLICY });
  await deployment.run();
  await sync();
  await noteVaultUsed(admin, new Vault(admin.cloud, "long-gone"));
  await makeVault(admin, await planVault(admin, "newer", { lockDays: 10, vaultProject: "security" }));
  const { ok, lingering } = await erase(
    { ...admin, settings: { ...admin.settings, vault: { bucket: "newer" } } },
    ORDERS,
  );
  expect([ok, lingering.filter(({ kind }) => kind === "lockedCopies")]).toMatchObject([
    true,
    [{ what: `The former vault gs://${LOCKED} has 1 copy under lock`, isBarred: true, copies: [{ of: ORDERS }] }],
  ]);
  expect((await bqbm("restore", ORDERS, ...FROM_VAULT, "--to", "shop.sales.back", "--yes")).code).toBe(1);
  expect(emulator.bigquery.findTable("shop.sales.back")).toBeUndefined();
});

it("names the vault's copies of a table and a view, which then neither come back nor are locked again", async () => {
  const { deployment, emulator, admin, sync, names, bqbm } = await deployWithVault({ policy: EXPORT_POLICY });
  const { bigquery, faults } = emulator;
  const view = (query: string) => ({ view: { query, useLegacySql: false } });
  bigquery.createTable(`${ORDERS}_of_ann`, view("SELECT 'ann@example.org' AS customer"));
  bigquery.createTable("shop.sales.other", view("SELECT 1 AS one"));
  await deployment.run();
  await sync();
  bigquery.appendRows(ORDERS, ROWS);
  await deployment.nextDay();

  // Without its mark, neither the receipt nor the record may call the copies barred.
  const allowMarks = faults.add(({ method, resource }) =>
    method === "storage.objects.insert" && resource.startsWith(`${LOCKED}/erasures/`)
      ? { fail: { status: 403, reason: "forbidden" } }
      : undefined,
  );
  const unmarked = await erase(admin, `${ORDERS}_of_ann`);
  allowMarks();
  expect(unmarked.deleted).toMatchObject([{ kind: "definition" }]);
  expect(unmarked.lingering[0]).toMatchObject({ kind: "lockedCopies", isBarred: false });
  const [{ outcome }] = await admin.repository.audit.list("erase");
  expect([outcome.includes("can still be restored"), outcome.includes("barred")]).toEqual([true, false]);

  // This erase gets no further than its mark, so the catalog still has a backup that the vault has not.
  let isDown = true;
  faults.add(({ method, resource }) =>
    isDown && method === "storage.objects.insert" && resource.includes("backups/")
      ? { fail: { status: 403, reason: "forbidden" } }
      : undefined,
  );
  expect((await erase(admin, ORDERS)).ok).toBe(false);
  isDown = false;
  expect(await sync()).toMatchObject({ copied: 0, problems: [expect.stringContaining("Run that erase again")] });

  for (const name of [ORDERS, `${ORDERS}_of_ann`]) bigquery.deleteTable(name);
  const { code, stdout } = await bqbm("erase", `${ORDERS}*`, "--reason", "Request 7", "--yes");
  expect([code, stdout]).toEqual([0, expect.stringMatching(/Deleted +2 exports/)]);
  expect(stdout).toMatch(/has 2 copies.*\n +shop.sales.orders +as of .* locked until .*\n +definitions of shop.sales /);
  for (const bucket of [EXPORT_BUCKET, admin.settings.buckets.catalog])
    expect(await everythingIn(admin, bucket)).not.toContain("ann@example.org");
  expect([await runAfter(deployment, 0), (await status(deployment)).ok]).toEqual([[], true]);
  expect((await verifyBackups(contextOf(deployment), {})).ok).toBe(true);

  await bqbm("restore", "shop.sales", ...FROM_VAULT, "--to", "shop.copy", "--include-dropped", "--yes");
  expect(bigquery.listTables("shop.copy")).toEqual(["other"]);

  for (const _ of [1, 2]) {
    emulator.clock.advance(6 * DAY_MS);
    expect((await sync()).problems).toEqual([]);
  }
  expect([names("copies/"), names("files/"), names("definitions/").length]).toEqual([[], [], 1]);
  expect(await everythingIn(admin, LOCKED)).not.toContain("ann@example.org");

  const { vault } = await gatherEvidence(admin, { since: 0, prices: parsePrices(["standard=2"]) });
  expect(vault).toMatchObject({ isOverdue: false, usdPerMonth: (2 * vault.lastSync.bytes) / 2 ** 30 });
  expect(vault.lastSync.bytes).toBeGreaterThan(0);
});
