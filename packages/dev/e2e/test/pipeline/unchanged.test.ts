import { backupContext } from "@bqbm/backup";
import { DAY_MS, formatName, isoTime, parseGcsUri, parseTable, runTimeOf } from "@bqbm/core";
import { describe, expect, it } from "vitest";
import { BOTH_POLICY, EXPORT_BUCKET, EXPORT_POLICY, HOST, SNAPSHOT_POLICY } from "../../src/index.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN, ROWS, storedJson, writeState } from "../deploy.ts";
import { restore } from "../restore/restoring.ts";

const ONLY_CHANGED = { backup_only_if_changed: "true" };
const STAFF = { policyId: "staff", filterPredicate: "TRUE", grantees: ["allAuthenticatedUsers"] };
async function deployWithSilentPolicies() {
  const deployment = await deployWithOrders({ policy: { ...BOTH_POLICY, ...ONLY_CHANGED } });
  deployment.emulator.bigquery.settings.quirks = { policyKeepsModifiedTime: true };
  return deployment;
}
const jobCount = (deployment) => deployment.emulator.bigquery.listJobs().length;
const expiryOf = (deployment, { place }) =>
  Number(deployment.emulator.bigquery.findTable(formatName(place.table))?.expirationTime);

describe("backup_only_if_changed", () => {
  it("skips the backup, and keeps the last one for as long as the skipped ones would have lasted", async () => {
    const deployment = await deployWithOrders({ policy: { ...BOTH_POLICY, ...ONLY_CHANGED } });
    const first = await deployment.run();
    await deployment.nextDay();
    const runId = await deployment.nextDay();
    await deployment.run();

    const expiresAt = runTimeOf(first) + (30 + 15) * DAY_MS;
    const backups = await deployment.backups(ORDERS);
    const snapshot = backups.find(({ place }) => place.method === "snapshot");
    expect(jobCount(deployment)).toBe(2);
    expect(backups.map(({ unchangedUntil }) => unchangedUntil?.runId)).toEqual([runId, runId]);
    expect([snapshot.place.expiresAt, expiryOf(deployment, snapshot)]).toEqual([isoTime(expiresAt), expiresAt]);
    expect(await deployment.state(ORDERS)).toMatchObject({
      snapshot: {
        isUnchanged: true,
        lastBackupAt: isoTime(runTimeOf(runId)),
        backup: { expiresAt: isoTime(expiresAt) },
      },
      export: { isUnchanged: true },
    });

    await deployment.run({ isForceRun: true });
    expect(jobCount(deployment)).toBe(4);
    const usedUntil = runTimeOf(runId) + 15 * DAY_MS;
    expect(expiryOf(deployment, snapshot)).toBe(usedUntil);
    for (const { place, ...backup } of backups) {
      expect((await deployment.repository.catalog.read(backup)).value).toMatchObject({
        unchangedUntil: { runId },
        place: place.method === "snapshot" ? { expiresAt: isoTime(usedUntil) } : {},
      });
    }
  });

  it("costs one look at each table, and no write of its own", async () => {
    const deployment = await deploy({ policy: { ...SNAPSHOT_POLICY, ...ONLY_CHANGED }, emulator: { pageSize: 1000 } });
    const { bigquery, calls } = deployment.emulator;
    bigquery.createTables(
      "shop.sales",
      Array.from({ length: 28 }, (_, index) => `t${index}`),
      PLAIN,
    );
    await deployment.run();
    await deployment.nextDay();
    const touched = new Set();
    calls.observe(({ method, resource }) => /t\d+/.test(resource) && touched.add(method));
    calls.reset();
    await deployment.nextDay();
    await deployment.run();
    expect([...touched].sort()).toEqual(["bigquery.tables.get", "bigquery.tables.getIamPolicy"]);
    expect(calls.count({ method: "bigquery.tables.get" })).toBe(28);
    // A seventh of them have their grants read, rounded up.
    expect(calls.count({ method: "bigquery.tables.getIamPolicy" })).toBeLessThanOrEqual(5);
  });

  it("backs a table up anew by each method when it gets a row access policy", async () => {
    const deployment = await deployWithSilentPolicies();
    await deployment.run();
    deployment.allowGuardedTables("shop");
    deployment.emulator.bigquery.addRowAccessPolicy(ORDERS, STAFF);
    await deployment.nextDay();
    await deployment.nextDay();
    const backups = await deployment.backups(ORDERS);
    const newest = (method) => backups.findLast(({ place }) => place.method === method);
    expect(backups).toHaveLength(4);
    expect(await deployment.cloud.tables.rowPolicies(newest("snapshot").place.table)).toMatchObject([{ id: "staff" }]);
    const { value } = await deployment.repository.catalog.read(newest("export"));
    expect(value.rowPolicies).toMatchObject([{ id: "staff" }]);
  });

  it("restores a backup under the policies that its table got later, though they fail every run", async () => {
    const deployment = await deployWithSilentPolicies();
    const { bigquery } = deployment.emulator;
    await deployment.run();
    bigquery.addRowAccessPolicy(ORDERS, { ...STAFF, filterPredicate: "id < 2" });
    const policiesAfter = async (request) => {
      const to = request.to ?? ORDERS;
      expect((await restore(deployment, ORDERS, request)).outcome).toMatchObject({ state: "restored" });
      return (await deployment.cloud.tables.rowPolicies(parseTable(to))).map(({ filter }) => filter);
    };
    expect(await policiesAfter({ to: "shop.sales.copy" })).toEqual(["id < 2"]);
    bigquery.deleteTable("shop.sales.copy");
    await deployment.nextDay();
    expect(deployment.errors()).toHaveLength(2);
    bigquery.deleteTable(ORDERS);
    expect(await policiesAfter({ to: "shop.sales.exported", from: "export" })).toEqual(["id < 2"]);
    expect(await policiesAfter({})).toEqual(["id < 2"]);
  });

  it("clears many tables of row access policies in one call, and finds the one that has any", async () => {
    const deployment = await deploy();
    const { bigquery, calls } = deployment.emulator;
    const filtered = { ...PLAIN, timePartitioning: { type: "DAY" }, requirePartitionFilter: true };
    const names = Array.from({ length: 20 }, (_, index) => `t${index}`);
    bigquery.createTables("shop.sales", names, filtered);
    const { findRowPolicies } = backupContext(deployment);
    const ask = async () => {
      calls.reset();
      const one = (table) =>
        findRowPolicies(
          { project: HOST, location: "US" },
          { table: { project: "shop", dataset: "sales", table }, definition: filtered },
        );
      const found = await Promise.all([...names, "t7"].map(one));
      return [found.flatMap((policies, at) => (policies.length > 0 ? at : [])), calls.count()];
    };
    expect(await ask()).toEqual([[], 1]);
    bigquery.addRowAccessPolicy("shop.sales.t7", STAFF);
    // All twenty, each half, the ten of one half, and the policy's grantees.
    expect(await ask()).toEqual([[7, 20], 1 + 2 + 10 + 1]);
  });

  it("takes a backup when the operator sets last_backup_at back", async () => {
    const deployment = await deployWithOrders({ policy: { ...SNAPSHOT_POLICY, ...ONLY_CHANGED } });
    await deployment.run();
    await deployment.nextDay();
    await deployment.nextDay();
    writeState(deployment, JSON.stringify({ ...storedJson(deployment, "state"), last_backup_at: isoTime(0) }));
    await deployment.run();
    expect(jobCount(deployment)).toBe(2);
  });

  it("backs up after any kind of change, and only then", async () => {
    const deployment = await deploy({ policy: { ...SNAPSHOT_POLICY, ...ONLY_CHANGED } });
    const { bigquery, storage } = deployment.emulator;
    bigquery.createDataset("vault.other");
    const last = async (table) => (await deployment.backups(table))[0].place;
    const exported = { ...EXPORT_POLICY, ...ONLY_CHANGED };
    const changes = {
      none: () => {},
      export_none: () => {},
      rewritten: (table) => bigquery.replaceRows(table, ROWS),
      described: (table) => bigquery.patchTable(table, { description: "New" }),
      streaming: (table) => bigquery.streamRows(table, ROWS),
      streamed: (table) => [bigquery.streamRows(table, ROWS), bigquery.flush(table)],
      recreated: (table) => [bigquery.deleteTable(table), bigquery.createTable(table, PLAIN, ROWS)],
      moved: (table) =>
        deployment.uploadPolicy(table, { ...SNAPSHOT_POLICY, ...ONLY_CHANGED, bq_snapshot_storage_dataset: "other" }),
      snapshot_deleted: async (table) => bigquery.deleteTable(formatName((await last(table)).table)),
      export_format: (table) => deployment.uploadPolicy(table, { ...exported, gcs_snapshot_format: "JSON" }),
      export_file_deleted: async (table) =>
        storage.deleteObject(EXPORT_BUCKET, `${parseGcsUri((await last(table)).folder).path}000000000000`),
    };
    for (const name of Object.keys(changes)) {
      bigquery.createTable(`shop.sales.${name}`, PLAIN, ROWS);
      if (name.startsWith("export")) deployment.uploadPolicy(`shop.sales.${name}`, exported);
    }
    await deployment.run();
    deployment.emulator.clock.advance(DAY_MS);
    for (const [name, change] of Object.entries(changes)) await change(`shop.sales.${name}`);
    await deployment.run();

    expect(deployment.errors()).toEqual([]);
    for (const name of Object.keys(changes)) {
      expect(await deployment.backups(`shop.sales.${name}`), name).toHaveLength(name.endsWith("none") ? 1 : 2);
    }
  });

  it("counts a change after the last backup's instant, though it came before that run", async () => {
    const deployment = await deployWithOrders({
      policy: { ...SNAPSHOT_POLICY, ...ONLY_CHANGED, backup_time_travel_offset_days: "1" },
    });
    deployment.emulator.clock.advance(2 * DAY_MS);
    deployment.emulator.bigquery.appendRows(ORDERS, ROWS);
    await deployment.run();
    await deployment.nextDay();
    await deployment.nextDay();
    expect((await deployment.backups(ORDERS)).map(({ rows }) => rows)).toEqual(["2", "4"]);
  });

  it("backs up anyway once the last backup has reached the maximum age", async () => {
    const deployment = await deployWithOrders({
      policy: { ...SNAPSHOT_POLICY, ...ONLY_CHANGED, backup_unchanged_max_age_days: "1.5" },
    });
    const runs = [await deployment.run(), await deployment.nextDay(), await deployment.nextDay()];
    expect((await deployment.backups(ORDERS)).map(({ runId }) => runId)).toEqual([runs[0], runs[2]]);
  });
});

describe("the last good snapshot", () => {
  const brief = { ...SNAPSHOT_POLICY, bq_snapshot_expiration_days: "2.5" };

  it.each([
    ["snapshots", brief],
    ["exports, which it has moved to,", EXPORT_POLICY],
  ])("does not expire while the table's %s fail", async (_what, policy) => {
    const deployment = await deployWithOrders({ policy: brief });
    await deployment.run();
    deployment.reconfigure(policy);
    deployment.emulator.bigquery.jobRules.add(() => ({ fail: { reason: "quotaExceeded" } }));
    for (let day = 0; day < 6; day++) await deployment.nextDay();
    const [snapshot] = await deployment.backups(ORDERS);
    expect(expiryOf(deployment, snapshot)).toBeGreaterThan(deployment.now());
    expect(snapshot.place.expiresAt).toBe(isoTime(expiryOf(deployment, snapshot)));
  });
});
