import { DAY_MS, formatName, parseGcsUri, parseTable } from "@bqbm/core";
import {
  holdBackup,
  planHold,
  planPrune,
  planRelease,
  protectionStatus,
  releaseBackup,
  runPrune,
  verifyBackups,
} from "@bqbm/recovery";
import { describe, expect, it } from "vitest";
import { BOTH_POLICY, EXPORT_BUCKET, EXPORT_POLICY, SNAPSHOT_POLICY, SNAPSHOTS } from "../../src/index.ts";
import { cli, contextOf } from "../audit/tools.ts";
import { deploy, ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { expiryOf, idsOf, prune, snapshotsOf, withHistory } from "./pruning.ts";

const LAST = (count) => ({ retention_keep_last: String(count) });
const TABLE = parseTable(ORDERS);
const denied = { fail: { status: 403, reason: "accessDenied" } };

describe("prune", () => {
  it("shows its plan, then deletes backups and their records, and nothing else", async () => {
    const deployment = await withHistory({ ...BOTH_POLICY, ...LAST(1) }, 2);
    const { storage, bigquery } = deployment.emulator;
    const old = (await deployment.backups(ORDERS)).find(({ place }) => place.method === "export");
    const strays = ["notes.txt", "000000000007"].map((name) => parseGcsUri(old.place.folder).path + name);
    for (const stray of strays) storage.writeObject(EXPORT_BUCKET, stray, "mine");
    bigquery.createTable(`${SNAPSHOTS}.stranger`, PLAIN);

    const unasked = await cli(deployment, "prune", ORDERS);
    expect(unasked.code).toBe(2);
    expect(unasked.stdout).toMatch(new RegExp(`DELETE +${old.id} +export .* no rule keeps it`));
    expect(await idsOf(deployment)).toHaveLength(4);

    const { code, stdout } = await cli(deployment, "prune", "--yes", "--json");
    expect([code, JSON.parse(stdout)]).toMatchObject([0, { ok: true, deleted: 2, counts: { keep: 2 } }]);
    expect(snapshotsOf(deployment)).toHaveLength(2);
    const left = storage.listObjects(EXPORT_BUCKET, parseGcsUri(old.place.folder.replace(/[^/]+\/$/, "")).path);
    expect(left.map(({ name }) => name).sort()).toEqual(strays.sort());
    expect(await verifyBackups(contextOf(deployment), { scope: TABLE })).toMatchObject({
      counts: { whole: 2, lost: 0 },
    });
    expect(await prune(deployment)).toMatchObject({ ok: true, deleted: 0 });
  });

  it("without a rule only clears the records of snapshots that are really gone", async () => {
    const deployment = await withHistory(BOTH_POLICY, 2, 7);
    const extended = (await deployment.backups(ORDERS)).find(({ place }) => place.method === "snapshot");
    await deployment.cloud.bigquery.request("extend", {
      method: "PATCH",
      project: "vault",
      path: `datasets/snapshots/tables/${extended.place.table.table}`,
      body: { expirationTime: String(deployment.now() + 90 * DAY_MS) },
    });
    deployment.emulator.clock.advance(20 * DAY_MS);
    expect(await prune(deployment)).toMatchObject({ ok: true, deleted: 0, forgotten: 1, lifted: 0 });
    const left = await deployment.backups(ORDERS);
    expect(left).toHaveLength(3);
    expect(Date.parse(left.find(({ id }) => id === extended.id).place.expiresAt)).toBeGreaterThan(deployment.now());
  });

  it("lets no snapshot under a rule expire, whenever it was taken and whatever its dataset's default", async () => {
    const deployment = await withHistory(SNAPSHOT_POLICY, 1, 7);
    deployment.uploadPolicy(ORDERS, { ...SNAPSHOT_POLICY, ...LAST(5) });
    expect(await prune(deployment)).toMatchObject({ lifted: 1 });
    expect((await deployment.state(ORDERS)).snapshot.backup.expiresAt).toBeUndefined();
    await deployment.nextDay();
    deployment.emulator.bigquery.createDataset("vault.brief", { defaultTableExpirationMs: String(DAY_MS) });
    deployment.uploadPolicy(ORDERS, { ...SNAPSHOT_POLICY, ...LAST(5), bq_snapshot_storage_dataset: "brief" });
    await deployment.nextDay();
    deployment.emulator.clock.advance(400 * DAY_MS);
    expect((await verifyBackups(contextOf(deployment))).counts).toMatchObject({ whole: 3 });
    expect(await prune(deployment)).toMatchObject({ lifted: 0, deleted: 0 });
  });

  it("makes every way of shortening a rule wait, and status shows it", async () => {
    const deployment = await deploy({ policy: { ...SNAPSHOT_POLICY, ...LAST(1) } });
    const { bigquery, storage, clock } = deployment.emulator;
    const long = { ...SNAPSHOT_POLICY, ...LAST(3) };
    const ways = {
      shortened: (table) => deployment.uploadPolicy(table, { ...long, ...LAST(1) }),
      system: (table) => deployment.uploadPolicy(table, { ...long, config_source: "SYSTEM" }),
      deleted: (table) =>
        storage.deleteObject(...Object.values(deployment.repository.policies.location(parseTable(table)))),
      broken: (table) => deployment.uploadPolicy(table, "{"),
    };
    const tables = Object.keys(ways).map((name) => `shop.sales.${name}`);
    for (const table of tables) {
      bigquery.createTable(table, PLAIN, ROWS);
      deployment.uploadPolicy(table, long);
    }
    for (let day = 0; day < 4; day++) await deployment.nextDay();
    const countsAfter = async (days) => {
      clock.advance(days * DAY_MS);
      await prune(deployment);
      return Promise.all(tables.map(async (table) => (await idsOf(deployment, table)).length));
    };
    expect(await countsAfter(30)).toEqual([4, 4, 4, 4]);
    expect(await countsAfter(7)).toEqual([3, 3, 3, 3]);

    for (const [name, shorten] of Object.entries(ways)) shorten(`shop.sales.${name}`);
    const notes = (await protectionStatus(deployment)).tables.flatMap((table) => table.notes);
    expect(notes.filter((note) => note.includes('shortened from "last 3" to "last 1"'))).toHaveLength(3);
    expect(await countsAfter(30)).toEqual([3, 3, 3, 3]);
    expect(await countsAfter(6)).toEqual([3, 3, 3, 3]);
    expect(await countsAfter(1)).toEqual([1, 1, 1, 3]);
    expect(await prune(deployment)).toMatchObject({ ok: false, problems: [{ table: "shop.sales.broken" }] });
  });

  it("keeps the last backup with rows of a table that was emptied", async () => {
    const deployment = await withHistory({ ...SNAPSHOT_POLICY, ...LAST(1) }, 2);
    deployment.emulator.bigquery.replaceRows(ORDERS, []);
    await deployment.nextDay();
    await deployment.nextDay();
    await prune(deployment, { scope: TABLE, acceptsShrinkage: true });
    expect(await deployment.backups(ORDERS)).toMatchObject([{ rows: "2" }, { rows: "0" }]);
  });

  it("deletes nothing for a newest backup that only the catalog has, and makes the table due", async () => {
    const deployment = await withHistory({ ...SNAPSHOT_POLICY, ...LAST(1) }, 2);
    deployment.emulator.bigquery.deleteTable(formatName((await deployment.backups(ORDERS))[1].place.table));
    expect(await prune(deployment)).toMatchObject({ ok: false, deleted: 0 });
    expect(await prune(deployment)).toMatchObject({ ok: true, deleted: 0 });
    await deployment.run();
    expect(await prune(deployment)).toMatchObject({ ok: true, deleted: 2 });
    expect(snapshotsOf(deployment)).toHaveLength(1);
  });

  it("spares what changed after the plan: a hold, a new backup, a longer rule, a table in a snapshot's place", async () => {
    const deployment = await withHistory({ ...SNAPSHOT_POLICY, ...LAST(1) }, 4);
    const { bigquery, faults } = deployment.emulator;
    const [held, replaced, third, fourth] = await deployment.backups(ORDERS);
    const plan = await planPrune(deployment);
    await deployment.nextDay();
    deployment.uploadPolicy(ORDERS, { ...SNAPSHOT_POLICY, ...LAST(3) });
    bigquery.deleteTable(formatName(replaced.place.table));
    bigquery.createTable(formatName(replaced.place.table), PLAIN, ROWS);
    // At the last moment: the table has been judged again already.
    const stop = faults.add(({ method }) => {
      if (method !== "bigquery.tables.get") return undefined;
      stop();
      return { before: async () => holdBackup(deployment, (await planHold(deployment, TABLE, [held.id]))[0]) };
    });
    expect(await runPrune(deployment, plan)).toMatchObject({ ok: true, deleted: 1 });
    expect(await idsOf(deployment)).toEqual([held.id, third.id, fourth.id, expect.any(String)]);
    expect(snapshotsOf(deployment)).toHaveLength(5);
  });

  it("leaves no record that claims a half-deleted backup, and finishes the next time", async () => {
    const deployment = await withHistory({ ...EXPORT_POLICY, ...LAST(1) }, 2);
    const [old] = await idsOf(deployment);
    const stop = deployment.emulator.faults.add(({ method, resource }) =>
      method === "storage.objects.delete" && resource.endsWith("000") ? denied : undefined,
    );
    expect(await prune(deployment)).toMatchObject({ ok: false, deleted: 0 });
    stop();
    expect((await verifyBackups(contextOf(deployment), { scope: TABLE })).counts).toMatchObject({ whole: 1, lost: 0 });
    await expect(holdBackup(deployment, (await planHold(deployment, TABLE, [old]))[0])).rejects.toThrow(/too late/);
    await Promise.all([prune(deployment), prune(deployment)]);
    expect(await idsOf(deployment)).toHaveLength(1);
    expect(deployment.emulator.storage.listObjects(EXPORT_BUCKET, "bq/shop/")).toHaveLength(2);
  });

  it("lets go of a deleted table only after it has been found missing for long enough", async () => {
    const deployment = await withHistory({ ...BOTH_POLICY, retention_deleted_source_days: "30" }, 1, 7);
    const { bigquery, faults, clock } = deployment.emulator;
    const after = (days) => {
      clock.advance(days * DAY_MS);
      return prune(deployment);
    };
    bigquery.deleteTable(ORDERS);
    expect(await after(0)).toMatchObject({ ok: true, lifted: 1 });
    bigquery.createTable(ORDERS, PLAIN, ROWS);
    await after(10);
    bigquery.deleteTable(ORDERS);
    expect([await after(10), await after(29)]).toMatchObject([{ deleted: 0 }, { deleted: 0 }]);
    const stop = faults.add(({ method }) => (method === "bigquery.tables.get" ? denied : undefined));
    expect(await after(2)).toMatchObject({ ok: false, deleted: 0 });
    stop();
    expect(await after(0)).toMatchObject({ ok: true, deleted: 2 });
    expect([snapshotsOf(deployment), deployment.emulator.storage.listObjects(EXPORT_BUCKET, "bq/shop/")]).toEqual([
      [],
      [],
    ]);
  });

  it("makes no call for a table that has nothing to delete", async () => {
    const policy = { ...SNAPSHOT_POLICY, ...LAST(1), retention_deleted_source_days: "30" };
    const deployment = await deploy({ policy, emulator: { pageSize: undefined } });
    const { bigquery, calls } = deployment.emulator;
    for (let index = 0; index < 20; index++) bigquery.createTable(`shop.sales.t${index}`, PLAIN);
    await deployment.run();
    await prune(deployment);
    calls.reset();
    expect((await planPrune(deployment)).counts).toMatchObject({ tables: 20, keep: 20 });
    expect(calls.count()).toBe(9);
  });
});

describe("hold and release", () => {
  it("leave alone a table that has taken a snapshot's name", async () => {
    const deployment = await withHistory(SNAPSHOT_POLICY, 1, 7);
    const { bigquery } = deployment.emulator;
    const [backup] = await deployment.backups(ORDERS);
    const [target] = await planHold(deployment, TABLE);
    await holdBackup(deployment, target);
    bigquery.deleteTable(formatName(backup.place.table));
    bigquery.createTable(formatName(backup.place.table), PLAIN, ROWS);
    await releaseBackup(deployment, (await planRelease(deployment, TABLE))[0]);
    expect(expiryOf(deployment, backup)).toBeUndefined();
    await expect(holdBackup(deployment, target)).rejects.toThrow(/cannot be held/);
  });

  it("lift a snapshot's expiry, and give it back with time to think again", async () => {
    const deployment = await withHistory({ ...SNAPSHOT_POLICY, backup_only_if_changed: "true" }, 1, 7);
    const [backup] = await deployment.backups(ORDERS);
    expect(await cli(deployment, "hold", ORDERS, "--reason", "Audit")).toMatchObject({ code: 0 });
    await deployment.nextDay();
    deployment.emulator.clock.advance(100 * DAY_MS);
    expect(expiryOf(deployment, backup)).toBeUndefined();
    expect((await cli(deployment, "backups", ORDERS)).stdout).toMatch(/unchanged until .*; on hold: Audit/);
    expect((await cli(deployment, "explain", ORDERS)).stdout).toContain("found unchanged");

    const { stdout } = await cli(deployment, "release", ORDERS, "--yes", "--json");
    const [{ expiresAt }] = JSON.parse(stdout).backups;
    expect((Date.parse(expiresAt) - deployment.now()) / DAY_MS).toBeCloseTo(7, 1);
    expect(expiryOf(deployment, backup)).toBe(String(Date.parse(expiresAt)));
    const [released] = await deployment.backups(ORDERS);
    expect([released.hold, released.place.expiresAt]).toEqual([undefined, expiresAt]);
    expect((await deployment.state(ORDERS)).snapshot.backup.expiresAt).toBe(expiresAt);
    await expect(planHold(deployment, TABLE, ["nope"])).rejects.toThrow(/has no backup nope/);
  });
});
