import { DAY_MS, STAGES } from "@bqbm/core";
import { describe, expect, it } from "vitest";
import { BOTH_POLICY, EXPORT_POLICY, HOST, SNAPSHOT_POLICY } from "../../src/index.ts";
import { deploy, deployWithOrders, ORDERS, PLAIN, ROWS, stagedNames, writeState } from "../deploy.ts";

const OTHER = "shop.sales.other";
const CSV = { ...EXPORT_POLICY, gcs_snapshot_format: "CSV", gcs_csv_delimiter: ",", gcs_csv_export_header: "true" };
const NESTED = { schema: { fields: [{ name: "items", type: "RECORD", fields: PLAIN.schema.fields }] } };
const DAILY = { ...PLAIN, timePartitioning: { type: "DAY" } };

describe("a table that cannot be backed up", () => {
  it.each([
    ["CSV of a nested table", CSV, NESTED, /column "items" is nested.*Use AVRO, PARQUET or JSON/],
    [
      "a missing dataset",
      { ...SNAPSHOT_POLICY, bq_snapshot_storage_dataset: "absent" },
      PLAIN,
      /vault.absent does not exist.*bq mk/,
    ],
    [
      "a missing bucket",
      { ...EXPORT_POLICY, gcs_snapshot_storage_location: "gs://absent" },
      PLAIN,
      /gs:\/\/absent does not exist.*buckets create/,
    ],
    [
      "a dataset in another location",
      { ...SNAPSHOT_POLICY, bq_snapshot_storage_dataset: "iowa" },
      PLAIN,
      /is in US, but.*us-central1/,
    ],
    [
      "a bucket in another location",
      { ...EXPORT_POLICY, gcs_snapshot_storage_location: "gs://in-europe" },
      PLAIN,
      /is in US, but.*EU/,
    ],
    [
      "a dataset that would expire its partitions",
      { ...SNAPSHOT_POLICY, bq_snapshot_storage_dataset: "brief" },
      DAILY,
      /default partition expiry.*bq update/,
    ],
  ])("fails alone, before any job, with the fix: %s", async (_name, policy, definition, message) => {
    const additional_backup_destinations = { shop: ["vault", "gs://vault-exports", "gs://absent", "gs://in-europe"] };
    const deployment = await deployWithOrders({ variables: { additional_backup_destinations } });
    const { bigquery, storage } = deployment.emulator;
    bigquery.createDataset("vault.iowa", { location: "us-central1" });
    bigquery.createDataset("vault.brief", { defaultPartitionExpirationMs: "86400000" });
    storage.createBucket("in-europe", { project: "vault", location: "EU" });
    bigquery.createTable(OTHER, definition);
    deployment.uploadPolicy(OTHER, policy);
    await deployment.run();

    expect(deployment.errors()).toEqual([expect.stringMatching(message)]);
    expect(deployment.errors()[0]).toContain(OTHER);
    expect(bigquery.listJobs()).toHaveLength(1);
    expect(await deployment.backups(ORDERS)).toHaveLength(1);
    expect(await deployment.backups(OTHER)).toEqual([]);
  });

  it.each(["bigquery.tables.get", "bigquery.jobs.insert"])(
    "fails alone when it is deleted just before %s",
    async (moment) => {
      const deployment = await deployWithOrders({ policy: BOTH_POLICY });
      const { bigquery, faults } = deployment.emulator;
      bigquery.createDataset("shop.brief");
      bigquery.createTable("shop.brief.t", PLAIN, ROWS);
      const before = () => bigquery.hasDataset("shop.brief") && bigquery.deleteDataset("shop.brief");
      faults.add(({ method }) => (method === moment ? { before } : undefined));
      await deployment.run();
      expect(deployment.errors()).toEqual(Array(2).fill(expect.stringMatching(/shop.brief.t: the table was deleted/)));
      expect(await deployment.backups(ORDERS)).toHaveLength(2);
      await deployment.run();
      expect(stagedNames(deployment)).toEqual([]);
    },
  );

  it("fails under row access policies that hide rows, with the grant that cures it", async () => {
    const deployment = await deployWithOrders({ policy: BOTH_POLICY });
    const { bigquery } = deployment.emulator;
    bigquery.addRowAccessPolicy(ORDERS, {
      policyId: "small",
      filterPredicate: "id < 5",
      grantees: ["allAuthenticatedUsers"],
    });
    await deployment.run();
    expect(await deployment.backups(ORDERS)).toEqual([]);
    const grantees = deployment
      .errors()
      .map((error) => /CREATE ROW ACCESS POLICY.*GRANT TO \("(.*)"\) FILTER USING \(TRUE\)/.exec(error)?.[1])
      .sort();
    expect(grantees).toEqual(
      ["bq", "gcs"].map((kind) => `serviceAccount:snapshoter-${kind}@${HOST}.iam.gserviceaccount.com`),
    );

    bigquery.addRowAccessPolicy(ORDERS, { policyId: "backups", filterPredicate: "TRUE", grantees });
    await deployment.run();
    expect(await deployment.backups(ORDERS)).toMatchObject([{ rows: "2" }, { rows: "2" }]);
  });

  it.each([0, 1])(
    "does not record an export that a new row access policy filtered, after %i failed",
    async (failed) => {
      const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
      const { bigquery, faults } = deployment.emulator;
      const small = { policyId: "small", filterPredicate: "id < 0", grantees: ["allAuthenticatedUsers"] };
      let jobs = 0;
      const before = () => jobs++ === failed && bigquery.addRowAccessPolicy(ORDERS, small);
      bigquery.jobRules.add(() => (jobs <= failed ? { fail: { reason: "internalError" } } : undefined));
      faults.add(({ method }) => (method === "bigquery.jobs.insert" ? { before } : undefined));
      await deployment.run();
      expect(await deployment.backups(ORDERS)).toEqual([]);
      expect(deployment.errors()).toContainEqual(expect.stringContaining("CREATE ROW ACCESS POLICY"));
    },
  );

  it("fails when an export might hold masked values", async () => {
    const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
    const policyTags = { names: ["projects/shop/locations/us/taxonomies/1/policyTags/2"] };
    deployment.emulator.bigquery.createTable(OTHER, {
      schema: { fields: [{ name: "card", type: "STRING", policyTags }] },
    });
    expect(deployment.errors(await deployment.run())).toEqual([expect.stringMatching(/"card".*FineGrainedReader/)]);
    deployment.allowGuardedTables("shop");
    await deployment.run();
    expect(await deployment.backups(OTHER)).toHaveLength(1);
  });

  it("costs one job a heartbeat while it fails, and no walk over the earlier ones", async () => {
    const deployment = await deployWithOrders();
    const { bigquery, calls } = deployment.emulator;
    const mend = bigquery.jobRules.add(() => ({ fail: { reason: "invalid" } }));
    for (let heartbeat = 0; heartbeat < 4; heartbeat++)
      expect(deployment.errors(await deployment.run())).toHaveLength(1);
    mend();
    await deployment.run();
    expect(calls.count({ method: "bigquery.jobs.insert" })).toBe(5);
    expect(await deployment.backups(ORDERS)).toHaveLength(1);
  });

  it("gives up for the run after three jobs that end in a server error", async () => {
    const deployment = await deployWithOrders();
    deployment.emulator.bigquery.jobRules.add(() => ({ fail: { reason: "internalError" } }));
    expect(deployment.errors(await deployment.run())).toHaveLength(1);
    expect(deployment.emulator.bigquery.listJobs()).toHaveLength(3);
  });

  it("is backed up in another operation project once the policy leaves one that refuses it", async () => {
    const deployment = await deployWithOrders();
    deployment.emulator.faults.add(({ method, resource }) =>
      method.startsWith("bigquery.jobs") && resource.startsWith("vault")
        ? { fail: { status: 403, reason: "accessDenied" } }
        : undefined,
    );
    expect(deployment.errors(await deployment.run())).toEqual([expect.stringContaining("bqbm doctor")]);
    deployment.reconfigure({ ...SNAPSHOT_POLICY, backup_operation_project: undefined });
    expect(deployment.errors(await deployment.run())).toEqual([]);
    expect(await deployment.backups(ORDERS)).toMatchObject([{ job: { project: "shop" } }]);
  });
});

describe("one backup per due time", () => {
  it.each([false, true])("holds when every message comes three times (forced: %s)", async (isForceRun) => {
    const deployment = await deployWithOrders({ policy: BOTH_POLICY });
    deployment.emulator.pubsub.deliveryFaults.add(({ subscription }) =>
      subscription.includes("dispatcher") ? undefined : { duplicates: 2 },
    );
    await deployment.run({ isForceRun });
    expect(deployment.errors()).toEqual([]);
    expect(deployment.emulator.bigquery.listJobs()).toHaveLength(2);
    expect(await deployment.backups(ORDERS)).toHaveLength(2);
  });

  it("holds for a late request when damaged state is rebuilt from a forced backup alone", async () => {
    const deployment = await deployWithOrders({ policy: EXPORT_POLICY });
    const { pubsub, bigquery } = deployment.emulator;
    const requests = [];
    pubsub.onPublish.add(
      (topic, { data }) => topic.endsWith("snapshoter_gcs_topic") && requests.push(JSON.parse(data)),
    );
    await deployment.run();
    await deployment.run({ isForceRun: true });
    await deployment.repository.catalog.remove((await deployment.backups(ORDERS))[0], () => true);
    writeState(deployment, "{");
    requests[0].policy.fields.backup_operation_project = "shop";
    pubsub.publish("snapshoter_gcs_topic", JSON.stringify(requests[0]));
    await deployment.settle();
    expect(bigquery.listJobs()).toHaveLength(2);
  });

  it("holds for a forced request that comes again after its backup was pruned", async () => {
    const deployment = await deployWithOrders();
    const { pubsub, bigquery, clock } = deployment.emulator;
    const requests = [];
    pubsub.onPublish.add((topic, { data }) => topic.endsWith("snapshoter_bq_topic") && requests.push(JSON.parse(data)));
    await deployment.run({ isForceRun: true });
    clock.advance(7 * DAY_MS);
    await deployment.nextDay();
    await deployment.repository.catalog.remove((await deployment.backups(ORDERS))[0], () => true);
    requests[0].policy.fields.backup_operation_project = "shop";
    pubsub.publish("snapshoter_bq_topic", JSON.stringify(requests[0]));
    await deployment.settle();
    expect(bigquery.listJobs()).toHaveLength(2);
  });

  it("brings no pruned record back when an old run's backup is announced again", async () => {
    const deployment = await deployWithOrders();
    const { pubsub, clock } = deployment.emulator;
    const messages = [];
    pubsub.onPublish.add((topic, { data }) => topic.endsWith("tagger_topic") && messages.push(data));
    await deployment.run();
    clock.advance(8 * DAY_MS);
    await deployment.repository.catalog.remove((await deployment.backups(ORDERS))[0], () => true);
    pubsub.publish("tagger_topic", messages[0]);
    await deployment.settle();
    expect(await deployment.backups(ORDERS)).toEqual([]);
  });

  it("holds when two schedulers overlap", async () => {
    const deployment = await deployWithOrders({ policy: BOTH_POLICY });
    deployment.trigger();
    await deployment.run();
    expect(deployment.errors()).toEqual([]);
    expect(deployment.emulator.bigquery.listJobs()).toHaveLength(2);
  });

  it.each(["bigquery.jobs.insert", "storage.objects.insert", "pubsub.topics.publish"])(
    "holds when every other reply to %s is lost",
    async (lossy) => {
      const deployment = await deployWithOrders({ policy: BOTH_POLICY });
      let count = 0;
      deployment.emulator.faults.add(({ method }) =>
        method === lossy && count++ % 2 === 0 ? { loseReply: true } : undefined,
      );
      await deployment.run();
      expect(deployment.errors()).toEqual([]);
      expect(deployment.emulator.bigquery.listJobs()).toHaveLength(2);
      expect(await deployment.backups(ORDERS)).toHaveLength(2);
    },
  );

  it("holds outside the US, where a job is not found without its location", async () => {
    const location = "australia-southeast1";
    const policy = {
      ...BOTH_POLICY,
      bq_snapshot_storage_dataset: "sydney",
      gcs_snapshot_storage_location: "gs://in-sydney",
    };
    const deployment = await deploy({ policy });
    const { bigquery, storage } = deployment.emulator;
    for (const dataset of ["vault.sydney", "shop.south"]) bigquery.createDataset(dataset, { location });
    storage.createBucket("in-sydney", { location, project: "vault" });
    bigquery.createTable("shop.south.t", PLAIN, ROWS);
    bigquery.jobRules.add(() => ({ durationMs: 100 }));
    await deployment.run();
    expect(await deployment.backups("shop.south.t")).toMatchObject([{ job: { location } }, { job: { location } }]);
  });
});

describe("every service", () => {
  it("logs and acknowledges a malformed message, and refuses an oversized request", async () => {
    const deployment = await deploy();
    const push = (data: string) =>
      JSON.stringify({ message: { data: btoa(data), messageId: "1", publishTime: "2024-05-01T06:00:03.512Z" } });
    const bodies = [
      "",
      "<html>",
      "{}",
      push(""),
      push("null"),
      push("[1]"),
      push('{"table": 7}'),
      push('{"protoPayload": {}}'),
    ];
    for (const stage of STAGES) {
      const post = async (body: string) => (await fetch(deployment.urlOf(stage), { method: "POST", body })).status;
      const before = deployment.errors().length;
      for (const body of bodies) expect(await post(body)).toBe(204);
      expect(deployment.errors().length - before).toBe(bodies.length);
    }
    await fetch(deployment.urlOf("tagger"), { method: "POST", body: "x".repeat(15 * 2 ** 20) }).catch(() => {});
    expect(deployment.errors().at(-1)).toMatch(/larger than the limit/);
  });
});
