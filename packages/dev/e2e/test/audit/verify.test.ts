import { execFile } from "node:child_process";
import { copyFileSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { type BackupKey, DAY_MS, parseTable } from "@bqbm/core";
import { applyImport, planImport, protectionStatus, type VerifyOptions, verifyBackups } from "@bqbm/recovery";
import { expect, onTestFinished, test } from "vitest";
import { BOTH_POLICY, type Deployment, EXPORT_BUCKET, EXPORT_POLICY, type Fields, HOST } from "../../src/index.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { plan } from "../restore/restoring.ts";
import { cli, contextOf, emptyBucket, newestOf } from "./tools.ts";

const verify = (deployment: Deployment, options?: VerifyOptions) => verifyBackups(contextOf(deployment), options);
const lostOf = async (deployment: Deployment, table = ORDERS) =>
  (await deployment.backups(table)).map(({ lost }) => lost !== undefined);

/** Each export has two files. */
async function backedUp(policy: Fields) {
  const deployment = await deployWithOrders({ policy });
  deployment.emulator.bigquery.settings.rowsPerFile = 1;
  await deployment.run();
  deployment.emulator.clock.advance(1000);
  return { deployment, storage: deployment.emulator.storage, ...(await newestOf(deployment, ORDERS)) };
}

test("a snapshot deleted by hand is marked lost, and the next run makes up for it", async () => {
  const { deployment, snapshot } = await backedUp(BOTH_POLICY);
  const before = await deployment.state(ORDERS);
  deployment.emulator.bigquery.deleteTable(snapshot);
  expect(await verify(deployment, { dryRun: true })).toMatchObject({ ok: false, counts: { lost: 1, whole: 1 } });
  expect([await lostOf(deployment), await deployment.state(ORDERS)]).toEqual([[false, false], before]);

  expect((await verify(deployment)).findings).toMatchObject([{ outcome: "lost", place: snapshot, isDueAgain: true }]);
  expect(await deployment.state(ORDERS)).toEqual({ ...before, snapshot: { head: before.snapshot?.head, attempt: 0 } });
  expect((await verify(deployment)).ok).toBe(false);

  await deployment.run();
  expect(await verify(deployment)).toMatchObject({
    ok: true,
    counts: { lost: 1, whole: 2 },
    findings: [{ isProblem: false }],
  });
  expect((await protectionStatus(contextOf(deployment))).ok).toBe(true);
});

test("losing an older backup is reported once, and makes nothing due", async () => {
  const { deployment, snapshot } = await backedUp(BOTH_POLICY);
  await deployment.nextDay();
  const before = await deployment.state(ORDERS);
  deployment.emulator.bigquery.deleteTable(snapshot);
  expect(await verify(deployment, { newest: true })).toMatchObject({ ok: true, counts: { whole: 2 } });
  expect([(await verify(deployment)).ok, (await verify(deployment)).ok]).toEqual([false, true]);
  expect(await deployment.state(ORDERS)).toEqual(before);
});

test("a verify that fails before it has made the table due is completed by the next", async () => {
  const { deployment, snapshot } = await backedUp(BOTH_POLICY);
  deployment.emulator.bigquery.deleteTable(snapshot);
  const remove = deployment.emulator.faults.add(({ method, resource }) =>
    method === "storage.objects.insert" && resource.includes("state/")
      ? { fail: { status: 503, reason: "backendError" } }
      : undefined,
  );
  expect((await verify(deployment)).findings).toMatchObject([{ outcome: "lost", isDueAgain: false }]);
  remove();
  expect((await verify(deployment)).findings).toMatchObject([{ outcome: "lost", isDueAgain: true }]);
});

test("an exported file that is overwritten or deleted is caught, sealed or not", async () => {
  const deployment = await deploy({ policy: EXPORT_POLICY });
  const { bigquery, storage, clock } = deployment.emulator;
  const tables = ["deleted", "deleted_sealed", "overwritten", "overwritten_sealed"].map((id) => `shop.sales.${id}`);
  bigquery.settings.rowsPerFile = 1;
  for (const table of tables) bigquery.createTable(table, PLAIN, ROWS);
  await deployment.run();
  clock.advance(1000);
  for (const table of tables) {
    if (table.endsWith("sealed")) expect((await verify(deployment, { scope: parseTable(table) })).ok).toBe(true);
    const file = (await newestOf(deployment, table)).file(1);
    const flipped = Buffer.from(storage.getObject(...file).data).map((byte, index) => (index === 40 ? byte ^ 1 : byte));
    if (table.includes("deleted")) storage.deleteObject(...file);
    else storage.writeObject(...file, Buffer.from(flipped));
  }

  const { code, stdout } = await cli(deployment, "verify", "shop.sales");
  expect(code).toBe(1);
  for (const table of tables) {
    expect(stdout).toMatch(new RegExp(`^lost: export of ${table} .*\\n.*due again`, "m"));
    expect(await lostOf(deployment, table)).toEqual([true]);
  }
});

test("files that come back intact are whole again, however new they are", async () => {
  const { deployment, storage, file } = await backedUp(EXPORT_POLICY);
  await verify(deployment);
  const copies = [0, 1].map((index) => storage.getObject(...file(index)).data);
  emptyBucket(deployment, EXPORT_BUCKET);
  storage.deleteBucket(EXPORT_BUCKET);
  expect((await verify(deployment)).counts.lost).toBe(1);
  storage.createBucket(EXPORT_BUCKET);
  for (const [index, data] of copies.entries()) storage.writeObject(...file(index), data);
  expect(await verify(deployment)).toMatchObject({ ok: true, findings: [{ outcome: "foundAgain" }] });
  expect(await lostOf(deployment)).toEqual([false]);
});

test("a file beyond the job's count is a problem, but does not cost the backup", async () => {
  const { deployment, storage, file } = await backedUp(EXPORT_POLICY);
  storage.writeObject(...file(2), storage.getObject(...file(1)).data);
  expect(await verify(deployment)).toMatchObject({ ok: false, findings: [{ outcome: "strayFiles" }] });
  expect(await lostOf(deployment)).toEqual([false]);
});

test("a call that is denied or fails marks nothing, and is no pass", async () => {
  const { deployment } = await backedUp(BOTH_POLICY);
  for (const status of [403, 503]) {
    const remove = deployment.emulator.faults.add(({ resource }) =>
      resource.startsWith("vault") ? { fail: { status, reason: "nope" } } : undefined,
    );
    expect(await verify(deployment)).toMatchObject({ ok: false, counts: { unchecked: 2, lost: 0 } });
    expect(await lostOf(deployment)).toEqual([false, false]);
    remove();
  }
});

test("an expired snapshot, or an export that its bucket was told to delete, is no loss", async () => {
  const { deployment, storage } = await backedUp(BOTH_POLICY);
  storage.patchBucket(EXPORT_BUCKET, { lifecycle: { rule: [{ action: { type: "Delete" }, condition: { age: 10 } }] } });
  deployment.emulator.clock.advance(16 * DAY_MS);
  expect(await verify(deployment, { dryRun: true })).toMatchObject({ ok: false, counts: { whole: 0, lost: 0 } });
  await deployment.nextDay();
  expect(await verify(deployment)).toMatchObject({ ok: true, counts: { expired: 1, agedOut: 1, whole: 2, lost: 0 } });
  storage.deleteObject(...(await newestOf(deployment, ORDERS)).file(0));
  expect(await verify(deployment)).toMatchObject({ ok: false, counts: { lost: 1 } });
});

test("it also finds backups that have outlived their records, and passes neither an empty scope nor a damaged record", async () => {
  const { deployment } = await backedUp(BOTH_POLICY);
  expect(await verify(deployment)).toMatchObject({ ok: true, uncatalogued: [] });
  expect((await verify(deployment, { scope: { project: "typo" } })).ok).toBe(false);
  const { bucket, path } = deployment.repository.catalog.location((await deployment.backups(ORDERS))[0] as BackupKey);
  deployment.emulator.storage.writeObject(bucket, path, "{");
  expect(await verify(deployment)).toMatchObject({ ok: false, damagedRecords: [`gs://${bucket}/${path}`] });
  expect((await plan(deployment, ORDERS)).warnings).toEqual([expect.stringContaining("is damaged")]);
  await applyImport(contextOf(deployment), await planImport(contextOf(deployment)));
  expect(await verify(deployment)).toMatchObject({ ok: true, counts: { whole: 2 } });
  emptyBucket(deployment, deployment.config.buckets.catalog, "backups/");
  expect((await verify(deployment)).uncatalogued.map(({ backups }) => backups)).toEqual([1, 1]);
});

test("a partition's files count for every point that shares them, also after an import", async () => {
  const deployment = await deploy({ policy: { ...EXPORT_POLICY, gcs_incremental: "true" } });
  const { bigquery, storage } = deployment.emulator;
  const definition = {
    schema: { fields: [{ name: "day", type: "DATE" }] },
    timePartitioning: { type: "DAY", field: "day" },
  };
  bigquery.createTable(ORDERS, definition, [{ day: "2024-01-01" }]);
  await deployment.run();
  bigquery.appendRows(ORDERS, [{ day: "2024-01-02" }]);
  await deployment.nextDay();
  expect(await verify(deployment)).toMatchObject({ ok: true, counts: { whole: 2 }, uncatalogued: [] });
  emptyBucket(deployment, deployment.config.buckets.catalog, "backups/");
  await applyImport(contextOf(deployment), await planImport(contextOf(deployment)));
  expect((await verify(deployment)).counts.whole).toBe(2);

  const [shared, ...others] = storage.listObjects(EXPORT_BUCKET, "").filter(({ name }) => name.includes("/20240101/"));
  expect(others).toEqual([]);
  storage.writeObject(EXPORT_BUCKET, shared?.name ?? "", "nonsense");
  await verify(deployment);
  expect(await lostOf(deployment)).toEqual([true, true]);
  await deployment.run();
  expect((await verify(deployment)).counts).toMatchObject({ lost: 2, whole: 1 });
});

test("the scheduled jobs' bundle verifies by itself, and holds no emulator", async () => {
  const { deployment } = await backedUp(BOTH_POLICY);
  const folder = mkdtempSync(join(tmpdir(), "bqbm-jobs-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "service.mjs");
  copyFileSync(new URL("../../../../../dist/services/jobs.mjs", import.meta.url), file);
  const env = { BQBM_EMULATOR: deployment.emulator.address };
  const { stdout } = await promisify(execFile)(process.execPath, [file, "verify", "--project", HOST], { env });
  expect(stdout).toMatch(/whole +2/);
  expect(readFileSync(file, "utf8").includes("The emulator does not implement")).toBe(false);
});
