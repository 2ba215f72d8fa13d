import { HOUR_MS, isoTime, parseTable, runTimeOf } from "@bqbm/core";
import { describe, expect, it } from "vitest";
import { BOTH_POLICY, EXPORT_POLICY, SNAPSHOT_POLICY } from "../../src/index.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN, ROWS, storedJson, storedText, writeState } from "../deploy.ts";

const methodsOf = async (deployment, table = ORDERS) =>
  (await deployment.backups(table)).map(({ place }) => place.method);
const keptFor = (days: number) => ({ ...SNAPSHOT_POLICY, bq_snapshot_expiration_days: String(days) });

describe("the fallback policy", () => {
  async function layered(timing = {}) {
    const fallback_policy = {
      default_policy: keptFor(1),
      folder_overrides: { 1: keptFor(2), 2: keptFor(3) },
      project_overrides: { special: keptFor(4) },
      dataset_overrides: { "special.own": keptFor(5) },
      table_overrides: { "special.own.single": keptFor(6) },
    };
    const deployment = await deploy({ variables: { fallback_policy }, timing });
    const { resourceManager, bigquery } = deployment.emulator;
    resourceManager.createFolder({ id: 1 });
    resourceManager.createFolder({ id: 2, parent: "folders/1" });
    resourceManager.createFolder({ id: 3, parent: "folders/2" });
    for (const [project, folder] of Object.entries({ upper: 1, lower: 3, special: 3 }))
      resourceManager.placeProject(project, `folders/${folder}`);
    const tables = [
      "shop.sales.t",
      "upper.d.t",
      "lower.d.t",
      "special.d.t",
      "special.own.t",
      "special.own.single",
      "lower.d.u",
    ];
    for (const dataset of ["upper.d", "lower.d", "special.d", "special.own"]) bigquery.createDataset(dataset);
    for (const table of tables) bigquery.createTable(table, PLAIN);
    const run = () => deployment.run({ scope: { projectIncludeList: ["shop", "upper", "lower", "special"] } });
    const days = () =>
      Promise.all(
        tables.map(async (table) => Number((await deployment.state(table)).policy?.fields.bq_snapshot_expiration_days)),
      );
    return { deployment, run, days };
  }

  it("is the table's, dataset's, project's, nearest folder's or default one, with ancestry looked up once", async () => {
    const { deployment, run, days } = await layered();
    await run();
    expect(await days()).toEqual([1, 2, 3, 4, 5, 6, 3]);
    await run();
    // Once for the tables, and once for the definitions, of each of three projects.
    expect(deployment.emulator.calls.count({ method: "resourcemanager.projects.get" })).toBe(2 * 3);
  });

  it("is found while Firestore is down", async () => {
    const { deployment, run, days } = await layered({ deadlineMs: 1000 });
    deployment.emulator.faults.add(({ method }) =>
      method.startsWith("firestore") ? { fail: { status: 503, reason: "backendError" } } : undefined,
    );
    await run();
    expect(await days()).toEqual([1, 2, 3, 4, 5, 6, 3]);
  });

  it("counts from the next run once it is changed", async () => {
    const deployment = await deployWithOrders();
    await deployment.run();
    deployment.reconfigure({ ...BOTH_POLICY, backup_cron: "0 0 * * * *" });
    deployment.emulator.clock.advance(HOUR_MS);
    await deployment.run();
    expect((await methodsOf(deployment)).sort()).toEqual(["export", "snapshot", "snapshot"]);
    expect(storedJson(deployment, "policy")).toMatchObject({ config_source: "SYSTEM", backup_method: "Both" });
  });
});

describe("an owner's policy", () => {
  it("is used as the manual types it, and never rewritten", async () => {
    const deployment = await deployWithOrders();
    const typed = `${JSON.stringify({ config_source: "MANUAL", ...EXPORT_POLICY }, null, 1).replaceAll('"', "'")}\n`;
    deployment.uploadPolicy(ORDERS, typed);
    await deployment.run();
    await deployment.nextDay();
    expect(await methodsOf(deployment)).toEqual(["export", "export"]);
    expect(storedText(deployment, "policy")).toBe(typed);
  });

  it.each(["none", "a SYSTEM policy"])("survives when it is uploaded in mid-run over %s", async (before) => {
    const deployment = await deployWithOrders();
    if (before !== "none") deployment.uploadPolicy(ORDERS, { config_source: "SYSTEM", ...keptFor(2) });
    const remove = deployment.emulator.faults.add(({ method }) =>
      method === "bigquery.jobs.insert" ? { after: () => deployment.uploadPolicy(ORDERS, EXPORT_POLICY) } : undefined,
    );
    await deployment.run();
    remove();
    expect(storedJson(deployment, "policy")).toEqual(EXPORT_POLICY);
    await deployment.run();
    expect(await methodsOf(deployment)).toEqual(["snapshot", "export"]);
  });

  it.each([
    ["does not parse", "{ not json", /not.*JSON/i],
    ["is huge", " ".repeat(2_000_000), /larger than the limit/],
    [
      "names a bucket of the owner's",
      { ...EXPORT_POLICY, gcs_snapshot_storage_location: "gs://vault-exports-mine/" },
      /not an allowed destination/,
    ],
    [
      "names an unknown operation project",
      { ...EXPORT_POLICY, backup_operation_project: "mine" },
      /jobs may not run in mine/,
    ],
  ])("leaves the table under its last good policy when it %s, and every run says so", async (_how, broken, cause) => {
    const deployment = await deployWithOrders();
    deployment.emulator.bigquery.createTable("shop.sales.fresh", PLAIN, ROWS);
    deployment.uploadPolicy(ORDERS, EXPORT_POLICY);
    deployment.uploadPolicy("shop.sales.fresh", broken);
    await deployment.run();
    deployment.uploadPolicy(ORDERS, broken);
    for (const runId of [await deployment.nextDay(), await deployment.run()]) {
      expect(deployment.errors(runId)).toEqual([expect.stringMatching(cause), expect.stringMatching(cause)]);
    }
    expect(await methodsOf(deployment)).toEqual(["export", "export"]);
    expect(await methodsOf(deployment, "shop.sales.fresh")).toEqual(["snapshot", "snapshot"]);
  });

  it("follows its fallback when it inherits, within the allow-list, and outlives a broken file", async () => {
    const deployment = await deployWithOrders();
    const applied = async () => {
      const errors = deployment.errors(await deployment.nextDay());
      const { fields } = (await deployment.state(ORDERS)).policy;
      return [fields.backup_method, fields.bq_snapshot_expiration_days, ...errors];
    };
    deployment.uploadPolicy(ORDERS, { inherit: true, bq_snapshot_expiration_days: 40 });
    expect(await applied()).toEqual(["BigQuery Snapshot", "40"]);
    deployment.reconfigure(BOTH_POLICY);
    expect(await applied()).toEqual(["Both", "40"]);
    deployment.uploadPolicy(ORDERS, { inherit: true, gcs_snapshot_storage_location: "gs://mine/" });
    expect(await applied()).toEqual(["Both", "40", expect.stringContaining("not an allowed destination")]);
    deployment.uploadPolicy(ORDERS, { inherit: true, gcs_snapshot_format: "CSV" });
    expect(await applied()).toEqual(["Both", "40", expect.stringContaining("gcs_csv_delimiter: is missing")]);
  });
});

describe("a table's state", () => {
  const originalState = (time: number) =>
    JSON.stringify({
      last_backup_at: isoTime(time).replace("Z", "000000Z"),
      last_bq_snapshot_storage_uri: "https://x",
      last_gcs_snapshot_storage_uri: null,
    });

  it("is honoured as the original left it, for both methods", async () => {
    const deployment = await deployWithOrders({ policy: BOTH_POLICY });
    writeState(deployment, originalState(deployment.now() - HOUR_MS));
    await deployment.run();
    expect(await methodsOf(deployment)).toEqual([]);
    await deployment.nextDay();
    expect(await methodsOf(deployment)).toHaveLength(2);
  });

  it.each([
    ["damaged", () => '{"last_backup_at": "yesterd'],
    ["dated in the future", (now) => originalState(now + 9000 * HOUR_MS)],
  ])("is rebuilt from the catalog when it is %s", async (_how, content) => {
    const deployment = await deployWithOrders();
    await deployment.run();
    writeState(deployment, content(deployment.now()));
    await deployment.run();
    expect(await methodsOf(deployment)).toHaveLength(1);
    const runId = await deployment.nextDay();
    expect(await methodsOf(deployment)).toHaveLength(2);
    expect(Date.parse(storedJson(deployment, "state").last_backup_at)).toBe(runTimeOf(runId));
  });

  it.each([SNAPSHOT_POLICY, EXPORT_POLICY])(
    "can be deleted without an old job passing for today's backup",
    async (policy) => {
      const deployment = await deployWithOrders({ policy });
      await deployment.run();
      await deployment.nextDay();
      const { bucket, path } = deployment.repository.states.location(parseTable(ORDERS));
      deployment.emulator.storage.deleteObject(bucket, path);
      const runId = await deployment.nextDay();
      expect((await deployment.backups(ORDERS)).map((backup) => backup.runId).slice(2)).toEqual([runId]);
    },
  );

  it("makes the table due when an operator sets its time back", async () => {
    const deployment = await deployWithOrders();
    await deployment.run();
    writeState(
      deployment,
      JSON.stringify({ ...storedJson(deployment, "state"), last_backup_at: "2020-01-01T00:00:00Z" }),
    );
    await deployment.run();
    expect(await methodsOf(deployment)).toHaveLength(2);
  });
});
