import { randomUUID } from "node:crypto";
import { type BackupRecord, DAY_MS, parseGcsUri, parseTable } from "@bqbm/core";
import { runJob, toTableReference } from "@bqbm/gcp";
import {
  applyImport,
  type ImportOptions,
  planImport,
  protectionStatus,
  restoreAs,
  runDrill,
  verifyBackups,
} from "@bqbm/recovery";
import { expect, test } from "vitest";
import { BOTH_POLICY, type Deployment, EXPORT_BUCKET, EXPORT_POLICY, SNAPSHOTS, VAULT } from "../../src/index.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN, ROWS } from "../deploy.ts";
import { cli, contextOf, emptyBucket, newestOf, writeOriginalState } from "./tools.ts";

async function importAll(deployment: Deployment, options?: ImportOptions) {
  const plan = await planImport(contextOf(deployment), options);
  expect([plan.failures, await applyImport(contextOf(deployment), plan)]).toEqual([[], []]);
  return plan;
}

const forget = (deployment: Deployment) => emptyBucket(deployment, deployment.config.buckets.catalog, "backups/");

function loseBuckets(deployment: Deployment) {
  for (const bucket of Object.values(deployment.config.buckets)) {
    emptyBucket(deployment, bucket);
    deployment.emulator.storage.deleteBucket(bucket);
  }
}

/** Backups of the orders as the original tool names and takes them. */
function original(deployment: Deployment) {
  const { clock, bigquery } = deployment.emulator;
  bigquery.settings.rowsPerFile = 1;
  clock.advance(1000);
  const instant = Math.floor(deployment.now());
  const runId = `${instant}-H`;
  const sourceTable = toTableReference(parseTable(ORDERS), `@${instant}`);
  const run = (configuration: object, project = VAULT) =>
    runJob(deployment.cloud.jobs, { project, location: "US", id: randomUUID() }, configuration).catch(() => {});
  return {
    snapshot() {
      const destinationTable = toTableReference(parseTable(`${SNAPSHOTS}.shop_sales_orders_${runId}_${instant}`));
      return run({
        copy: { operationType: "SNAPSHOT", sourceTable, destinationTable, writeDisposition: "WRITE_EMPTY" },
      });
    },
    async export(format = "AVRO", options: object = {}, project = VAULT) {
      const folder = `gs://${EXPORT_BUCKET}/bq/shop/sales/orders/${runId}-${randomUUID()}/${instant}/${format}/`;
      await run(
        { extract: { sourceTable, destinationUris: [`${folder}*`], destinationFormat: format, ...options } },
        project,
      );
      const { bucket, path } = parseGcsUri(folder);
      return { folder, file: (index: number) => [bucket, path + String(index).padStart(12, "0")] as const };
    },
  };
}

test("our own backups get back the records that they had, and a second import changes nothing", async () => {
  const deployment = await deployWithOrders({ policy: BOTH_POLICY });
  const { bigquery, calls } = deployment.emulator;
  const tables = [ORDERS, "shop.sales.no rows", `shop.sales.${"größe".repeat(70)}`];
  bigquery.createTable(tables[1] ?? "", PLAIN);
  bigquery.createTable(tables[2] ?? "", { ...PLAIN, clustering: { fields: ["id"] }, labels: { team: "a" } }, ROWS);
  await deployment.run();
  await verifyBackups(contextOf(deployment));
  const records = async () => {
    const summaries = (await Promise.all(tables.map((table) => deployment.backups(table)))).flat();
    const read = await Promise.all(summaries.map((summary) => deployment.repository.catalog.read(summary)));
    return read.map((each) => ({
      ...each?.value,
      imported: each?.value.imported?.unknown ?? [],
      job: 0,
      head: 0,
      fingerprint: 0,
      sourceLife: 0,
    }));
  };
  const before = await records();
  forget(deployment);
  for (const table of tables) bigquery.deleteTable(table);

  expect((await importAll(deployment)).records).toHaveLength(6);
  expect(await records()).toEqual(before);
  calls.reset();
  expect(await importAll(deployment)).toMatchObject({ records: [], alreadyCatalogued: 6 });
  expect(calls.count({ method: "storage.objects.insert" })).toBe(0);
});

test("with the host project's buckets gone, the command asks for places, shows its plan and makes the backups restorable", async () => {
  const deployment = await deployWithOrders({ policy: BOTH_POLICY });
  await deployment.run();
  loseBuckets(deployment);
  deployment.emulator.bigquery.deleteTable(ORDERS);
  const command = ["catalog", "import", `gs://${EXPORT_BUCKET}`, VAULT];
  const [bare, unasked, dry, typo] = await Promise.all([
    cli(deployment, "catalog", "import"),
    cli(deployment, ...command),
    cli(deployment, ...command, "--dry-run"),
    cli(deployment, "catalog", "import", "gs://no-such-bucket", "--yes"),
  ]);
  expect([bare.code, unasked.code, dry.code, typo.code]).toEqual([2, 2, 0, 1]);
  expect(dry.stdout).toMatch(/shop.sales.orders +1 +1 .*\n.*1 new version.*\n.*will be made in US/);
  expect(deployment.emulator.storage.findBucket(deployment.config.buckets.catalog)).toBeUndefined();

  expect(JSON.parse((await cli(deployment, ...command, "--yes", "--json")).stdout)).toMatchObject({ imported: 2 });
  const [verified] = await Promise.all([
    cli(deployment, "verify", "--json"),
    cli(deployment, "restore", "shop", "--from", "export", "--yes"),
  ]);
  expect(JSON.parse(verified.stdout)).toMatchObject({ ok: true, counts: { whole: 2 } });
  await cli(deployment, "restore", ORDERS, "--from", "snapshot", "--to", `${ORDERS}_2`, "--yes");
  for (const table of [ORDERS, `${ORDERS}_2`]) expect(deployment.emulator.bigquery.readRows(table)).toEqual(ROWS);
});

test("no catalog is made beside a deployment of the original, which Terraform would then not take over", async () => {
  const deployment = await deploy();
  loseBuckets(deployment);
  deployment.emulator.storage.createBucket(deployment.config.buckets.policies);
  writeOriginalState(deployment, ORDERS, deployment.now());
  const context = { ...contextOf(deployment), settings: undefined };
  await expect(planImport(context, { places: [SNAPSHOTS] })).rejects.toThrow("Run terraform apply first");
});

test("a damaged record is replaced", async () => {
  const deployment = await deployWithOrders();
  await deployment.run();
  const { bucket } = deployment.repository.catalog;
  const { storage } = deployment.emulator;
  for (const { name } of storage.listObjects(bucket, "backups/")) storage.writeObject(bucket, name, "{");
  await importAll(deployment);
  expect(await deployment.backups(ORDERS)).toHaveLength(1);
});

test("of our exports, a damaged one, a failed job's files and one under way are left out", async () => {
  const deployment = await deployWithOrders({ policy: BOTH_POLICY });
  const { bigquery, storage, clock, pubsub } = deployment.emulator;
  await deployment.run();
  clock.advance(1000);
  storage.writeObject(...(await newestOf(deployment, ORDERS)).file(0), "nonsense");
  const remove = bigquery.jobRules.add(() => ({ fail: { reason: "invalid" } }));
  await deployment.nextDay();
  remove();
  pubsub.subscription(deployment.config.stages.tagger.subscription).pause();
  await deployment.nextDay();
  forget(deployment);

  const { records, leftOut } = await importAll(deployment);
  expect(records.map(({ place }) => place.method)).toEqual(["snapshot"]);
  const reasons = leftOut.map(({ reason }) => /another size|no manifest|under way/.exec(reason)?.[0]);
  expect(reasons.sort()).toEqual(["another size", "no manifest", "under way", "under way"]);
});

test.each([
  ["as whole, by its seal", (text) => text, []],
  ["with its doubt on record, if it has no seal", (text) => text.replace(/,"seal":"\w+"/, ""), ["completeness"]],
])("a copy of the bucket is imported where it lies, %s", async (_, editManifest, unknown) => {
  const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
  const { storage, clock } = deployment.emulator;
  await deployment.run();
  clock.advance(1000);
  storage.createBucket("vault-copy");
  for (const { name, data } of storage.listObjects(EXPORT_BUCKET, ""))
    storage.writeObject("vault-copy", `2027/${name}`, name.endsWith(".json") ? editManifest(String(data)) : data);
  emptyBucket(deployment, EXPORT_BUCKET);
  forget(deployment);
  expect((await importAll(deployment, { places: ["gs://vault-copy/*"] })).records).toMatchObject([
    {
      place: { folder: expect.stringMatching(/^gs:..vault-copy.2027.bq.shop/) },
      imported: { unknown },
    },
  ]);
  expect((await verifyBackups(contextOf(deployment))).counts.whole).toBe(1);
});

test("the original's backups are adopted with what its jobs and the source table show", async () => {
  const deployment = await deployWithOrders();
  const run = original(deployment);
  await run.snapshot();
  await run.export("CSV", { fieldDelimiter: ";", printHeader: false });
  await importAll(deployment);
  const [csv, snapshot] = (await deployment.backups(ORDERS)).sort((a, b) =>
    a.place.method.localeCompare(b.place.method),
  );
  expect(snapshot).toMatchObject({ rows: "2", imported: { unknown: [] } });
  expect(csv).toMatchObject({
    rows: "2",
    imported: { unknown: [] },
    place: { options: { format: "CSV", csvDelimiter: ";", csvHeader: false }, files: { count: 2 } },
  });
  expect((await protectionStatus(contextOf(deployment))).unprotected).toBe(0);
  const { results } = await runDrill(contextOf(deployment), [await deployment.backups(ORDERS)]);
  expect(results.map(({ result }) => result)).toEqual(["match", "match"]);
});

test.each(["AVRO", "PARQUET", "CSV"])(
  "the original's %s export of a table that is gone can be restored",
  async (format) => {
    const deployment = await deployWithOrders();
    await original(deployment).export(format);
    deployment.emulator.bigquery.deleteTable(ORDERS);
    const { records } = await importAll(deployment);
    expect(records[0]?.imported?.unknown).toEqual(["schema", "options"]);
    await restoreAs(contextOf(deployment), records[0] as BackupRecord, parseTable(ORDERS), { id: "test" });
    expect(deployment.emulator.bigquery.readRows(ORDERS)).toEqual(ROWS);
  },
);

test("a partial export by the original is never taken for a whole one", async () => {
  const deployment = await deploy({ policy: EXPORT_POLICY });
  const { bigquery, storage, clock } = deployment.emulator;
  bigquery.createTable(ORDERS, PLAIN, [...ROWS, ...ROWS]);
  const run = original(deployment);
  const remove = bigquery.jobRules.add(() => ({ fail: { reason: "invalid" } }));
  const failed = await run.export();
  const failedUnseen = await run.export("AVRO", {}, "elsewhere");
  remove();
  const [short, gap, inState] = [
    await run.export(),
    await run.export("AVRO", {}, "elsewhere"),
    await run.export("AVRO", {}, "elsewhere"),
  ];
  storage.deleteObject(...short.file(3));
  storage.deleteObject(...gap.file(1));
  writeOriginalState(deployment, ORDERS, deployment.now(), `${inState.folder}*`);
  clock.advance(DAY_MS);
  bigquery.appendRows(ORDERS, ROWS);

  const verdicts = async (options?: ImportOptions) => {
    const { records, leftOut } = await planImport(contextOf(deployment), options);
    return Object.fromEntries([
      ...records.map(({ place, imported }) => [place.method === "export" && place.folder, imported?.unknown.join()]),
      ...leftOut.map(({ place, reason }) => [place, /job failed|files are gone|gap/.exec(reason)?.[0]]),
    ]);
  };
  expect(await verdicts()).toEqual({
    [failed.folder]: "job failed",
    [short.folder]: "files are gone",
    [gap.folder]: "gap",
    [inState.folder]: "schema,options,format",
    [failedUnseen.folder]: "schema,options,format,completeness",
  });
  expect(await verdicts({ jobProjects: ["elsewhere"] })).toMatchObject({
    [failedUnseen.folder]: "job failed",
    [inState.folder]: "schema,options",
  });
});

test("a job history that is forbidden leaves a warning and a doubt; one that is down leaves the export for later", async () => {
  const deployment = await deployWithOrders();
  await original(deployment).export();
  const planUnder = async (status: number) => {
    deployment.emulator.faults.clear();
    deployment.emulator.faults.add(({ method }) =>
      method === "bigquery.jobs.list" ? { fail: { status, reason: "nope" } } : undefined,
    );
    return planImport(contextOf(deployment));
  };
  expect(await planUnder(503)).toMatchObject({ records: [], failures: [{}] });
  const plan = await planUnder(403);
  expect(plan).toMatchObject({
    records: [{ imported: { unknown: ["format", "completeness"] } }],
    warnings: [expect.any(String), expect.any(String)],
  });
  await applyImport(contextOf(deployment), plan);
  expect((await protectionStatus(contextOf(deployment))).ok).toBe(false);
});
