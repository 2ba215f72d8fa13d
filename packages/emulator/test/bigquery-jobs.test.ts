import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { DAY, HOUR, outcome, ref, schema, warehouse } from "./bigquery.ts";
import { PROJECT } from "./platform.ts";

const SNAPSHOT = { operationType: "SNAPSHOT" };
const DAILY = { schema: schema("id:INT64 day:DATE"), timePartitioning: { type: "DAY", field: "day" } };
const ROWS = [
  { id: "1", day: "2100-01-01" },
  { id: "2", day: "2100-01-02" },
];
const copyOf = (from, to) => ({ copy: { sourceTable: from, destinationTable: to } });
const EXTRACT = { extract: { sourceTable: ref("t"), destinationUris: ["gs://files/out/*"] } };

async function seeded(options) {
  const all = await warehouse(options);
  all.bigquery.createTable(ref("t"), DAILY, ROWS);
  return all;
}

describe("jobs", () => {
  test("ids, labels and dry runs are checked at insert", async () => {
    const { bigquery, client, api } = await seeded();
    const configuration = copyOf(ref("t"), ref("u"));
    await api("POST", "/jobs", { configuration: { ...configuration, dryRun: true } });
    expect(bigquery.listJobs()).toEqual([]);
    const [, inserted] = await client.createJob({ jobId: "one", configuration });
    expect(inserted).toMatchObject({ status: { state: "RUNNING" }, jobReference: { location: "EU" } });
    await expect(client.createJob({ jobId: "one", configuration })).rejects.toMatchObject({ code: 409 });
    await expect(client.createJob({ jobId: "a.b", configuration })).rejects.toMatchObject({ code: 400 });
    await expect(
      client.createJob({ configuration: { ...configuration, labels: { table: "A.b" } } }),
    ).rejects.toMatchObject({ code: 400 });
    await expect(client.createJob({ configuration, location: "US" })).rejects.toMatchObject({ code: 404 });
    await expect(client.query({ query: "SELECT 1", useLegacySql: true })).rejects.toMatchObject({ code: 501 });
    expect((await client.getJobs())[0].map(({ id }) => id)).toEqual(["one"]);
  });

  test("outside US and EU a job is found only with its location", async () => {
    const { bigquery, client, api } = await warehouse();
    bigquery.createDataset(`${PROJECT}.far`, { location: "australia-southeast1" });
    bigquery.createTable(ref("t", "far"), DAILY);
    await client.createJob({ jobId: "j", configuration: copyOf(ref("t", "far"), ref("u", "far")) });
    const statuses = ["", "?location=US", "?location=australia-southeast1"].map(
      async (query) => (await api("GET", `/jobs/j${query}`)).status,
    );
    expect(await Promise.all(statuses)).toEqual([404, 404, 200]);
  });

  test("rules set duration and failure; cancelling stops an extract but not a copy", async () => {
    const { emulator, bigquery, client, clock } = await seeded();
    bigquery.jobRules.add(({ jobId }) => ({
      durationMs: HOUR,
      fail: jobId === "bad" ? { reason: "backendError" } : undefined,
    }));
    await client.createJob({ jobId: "bad", configuration: EXTRACT });
    for (const configuration of [EXTRACT, copyOf(ref("t"), ref("u"))])
      await (await client.createJob({ configuration }))[0].cancel();
    expect(bigquery.listJobs().map(({ state }) => state)).toEqual(["RUNNING", "DONE", "RUNNING"]);
    expect(emulator.storage.listObjects("files")).toHaveLength(1);
    emulator.storage.deleteObject("files", emulator.storage.listObjects("files")[0].name);
    clock.advance(HOUR);
    expect(bigquery.listJobs().map(({ error }) => error?.reason)).toEqual(["backendError", "stopped", undefined]);
    expect(emulator.storage.listObjects("files")).toHaveLength(1);
  });

  test("tables, history and running jobs survive a restart", async () => {
    const dir = mkdtempSync(join(tmpdir(), "bqbm-bigquery-"));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    const first = await seeded({ dir });
    first.clock.advance(HOUR);
    first.bigquery.appendRows(ref("t"), [{ id: 3 }]);
    first.bigquery.jobRules.add(() => ({ durationMs: HOUR }));
    await first.client.createJob({ jobId: "j", configuration: copyOf(ref("t"), ref("u")) });
    await first.emulator.close();
    const { client, clock, rows } = await warehouse({ dir });
    clock.advance(HOUR);
    expect(outcome((await client.job("j").getMetadata())[0])).toBe("ok");
    expect([rows("u").length, rows("t@0").length]).toEqual([3, 2]);
  });
});

describe("copies", () => {
  test("a snapshot holds its instant, is read-only, restores and expires", async () => {
    const { bigquery, sales, clock, copy, rows } = await seeded();
    const expiry = clock.now() + DAY;
    const job = await copy("t", "snap", { ...SNAPSHOT, destinationExpirationTime: new Date(expiry).toISOString() });
    expect(job.statistics.copy.copiedRows).toBe("2");
    bigquery.replaceRows(ref("t"), [{ id: 9 }]);
    expect((await sales.table("snap").getMetadata())[0]).toMatchObject({
      type: "SNAPSHOT",
      expirationTime: String(expiry),
      snapshotDefinition: { baseTableReference: ref("t") },
    });
    expect(outcome(await copy("t", "snap", SNAPSHOT))).toMatch(/^duplicate/);
    expect(outcome(await copy("t", "snap", { writeDisposition: "WRITE_APPEND" }))).toMatch("currently a SNAPSHOT");
    expect(outcome(await copy("snap", "t", { operationType: "RESTORE" }))).toMatch(/^duplicate/);
    expect(outcome(await copy("snap", "t", { operationType: "RESTORE", writeDisposition: "WRITE_TRUNCATE" }))).toBe(
      "ok",
    );
    expect(rows("t")).toEqual(ROWS);
    clock.advance(DAY);
    expect(await sales.table("snap").exists()).toEqual([false]);
  });

  test("a snapshot takes the destination's partition expiry, and keeps clustering only by a quirk", async () => {
    const { bigquery, sales, copy } = await seeded();
    bigquery.patchTable(ref("t"), { timePartitioning: { expirationMs: DAY }, clustering: { fields: ["id"] } });
    await copy("t", "a", SNAPSHOT);
    expect(bigquery.findTable(ref("a")).timePartitioning).toEqual(DAILY.timePartitioning);
    expect(bigquery.findTable(ref("a")).clustering).toBeUndefined();
    await sales.setMetadata({ defaultPartitionExpirationMs: 5 });
    bigquery.settings.quirks.snapshotKeepsMetadata = true;
    await copy("t", "b", SNAPSHOT);
    expect(bigquery.findTable(ref("b"))).toMatchObject({
      timePartitioning: { expirationMs: "5" },
      clustering: { fields: ["id"] },
    });
  });

  test("refusals", async () => {
    const { bigquery, copy, run } = await seeded();
    bigquery.createTable(ref("view"), { view: { query: "SELECT 1" } });
    bigquery.createTable(ref("monthly"), { ...DAILY, timePartitioning: { type: "MONTH", field: "day" } });
    bigquery.createDataset(`${PROJECT}.us`);
    expect(outcome(await copy("view", "x", SNAPSHOT))).toMatch("currently a VIEW");
    expect(outcome(await copy("gone", "x"))).toMatch(/^notFound/);
    expect(outcome(await copy("t", "x", { createDisposition: "CREATE_NEVER" }))).toMatch(/^notFound/);
    expect(outcome(await copy("t", "monthly", { writeDisposition: "WRITE_TRUNCATE" }))).toMatch(
      "Incompatible table partitioning",
    );
    expect(outcome(await copy("t$21000101@0", "x"))).toMatch(/^invalid/);
    expect(outcome(await run(copyOf(ref("t"), ref("x", "us"))))).toMatch("was not found in location EU");
    await expect(
      copy("t", "monthly", { operationType: "CLONE", writeDisposition: "WRITE_TRUNCATE" }),
    ).rejects.toMatchObject({ code: 400 });
    bigquery.settings.quirks.refusesJobsAtInsert = true;
    await expect(copy("gone", "x")).rejects.toMatchObject({ code: 404 });
  });

  test("truncating replaces one partition only if the destination names it", async () => {
    const { bigquery, copy, rows } = await seeded();
    const truncate = { writeDisposition: "WRITE_TRUNCATE" };
    bigquery.createTable(ref("u"), DAILY, [
      { id: 8, day: "2100-01-01" },
      { id: 9, day: "2100-01-02" },
    ]);
    expect(outcome(await copy("t$21000101", "u$21000102", truncate))).toMatch("do not belong");
    await copy("t$21000101", "u$21000101", truncate);
    expect(
      rows("u")
        .map(({ id }) => id)
        .sort(),
    ).toEqual(["1", "9"]);
    await copy("t$21000101", "u", truncate);
    expect(rows("u")).toEqual([ROWS[0]]);
  });

  test("a table has at most 1,000 live snapshots and clones", async () => {
    const { bigquery, api, copy } = await seeded();
    const clone = (n) =>
      api("POST", "/jobs", {
        configuration: { copy: { ...copyOf(ref("t"), ref(`c${n}`)).copy, operationType: "CLONE" } },
      });
    for (let n = 0; n < 1000; n++) await clone(n);
    expect(outcome(await copy("t", "snap", SNAPSHOT))).toMatch(/^invalid: .*1000 snapshots/);
    bigquery.deleteTable(ref("c7"));
    expect(outcome(await copy("t", "snap", SNAPSHOT))).toBe("ok");
  });
});

describe("time travel", () => {
  test("reads the rows and schema of the instant, within creation and the window", async () => {
    const { bigquery, sales, clock, copy, rows } = await seeded();
    const then = clock.now();
    clock.advance(HOUR);
    bigquery.patchTable(ref("t"), { schema: schema("id:INT64 day:DATE note:STRING") });
    bigquery.appendRows(ref("t"), [{ id: 3 }]);
    for (const [index, time] of [then, 0, -HOUR / 2].entries()) {
      await copy(`t@${time}`, `s${index}`, SNAPSHOT);
      expect(rows(`s${index}`)).toEqual(ROWS);
    }
    expect(bigquery.findTable(ref("s0")).timePartitioning).toBeUndefined();
    expect((await sales.table(`t@${then}`).getMetadata())[0].schema.fields).toHaveLength(2);
    expect(outcome(await copy(`t@${then - HOUR}`, "x"))).toMatch(/Invalid snapshot time .* Cannot read before \d+/);
    expect(outcome(await copy(`t@${then + DAY}`, "x"))).toMatch("allowed time travel interval");
    await sales.setMetadata({ maxTimeTravelHours: 48 });
    clock.advance(2 * DAY);
    expect(outcome(await copy(`t@${then}`, "x"))).toMatch(/Invalid time travel timestamp .* Cannot read before \d+/);
  });

  test("reaches a dropped table, and a replaced one", async () => {
    const { bigquery, clock, copy, rows } = await seeded();
    const past = `t@${clock.now()}`;
    clock.advance(HOUR);
    bigquery.deleteTable(ref("t"));
    await copy(past, "a");
    bigquery.createTable(ref("t"), DAILY);
    await copy(past, "b");
    expect([rows("a"), rows("b")]).toEqual([ROWS, ROWS]);
  });
});

describe("extracts", () => {
  test("row access policies empty an export silently, and block a snapshot", async () => {
    const { emulator, bigquery, copy, extract } = await seeded();
    const files = async () => (await extract("t", "*")).statistics.extract.destinationUriFileCounts;
    bigquery.addRowAccessPolicy(ref("t"), {
      policyId: "others",
      filterPredicate: "TRUE",
      grantees: ["user:a@example.com"],
    });
    expect(await files()).toEqual(["0"]);
    expect(outcome(await copy("t", "snap", SNAPSHOT))).toMatch(/^accessDenied/);
    const grantees = [`serviceAccount:test@${PROJECT}.iam.gserviceaccount.com`];
    bigquery.addRowAccessPolicy(ref("t"), { policyId: "ours", filterPredicate: "true", grantees });
    expect(await files()).toEqual(["1"]);
    await copy("t", "snap", SNAPSHOT);
    expect(bigquery.findTable(ref("snap")).policies).toHaveLength(2);
    for (const id of ["others", "ours"]) bigquery.deleteRowAccessPolicy(ref("t"), id);
    emulator.iam.members.set("test", "user:ann@example.com");
    for (const role of ["bigquery.dataOwner", "bigquery.user", "storage.admin"])
      emulator.iam.grant("user:ann@example.com", `roles/${role}`, "organizations/1");
    expect(outcome(await extract("t@0", "*"))).toMatch("overrideTimeTravelRestrictions");
  });

  test("refusals", async () => {
    const { emulator, extract } = await seeded();
    emulator.storage.createBucket("american", { location: "US" });
    const to = async (uri, options) => outcome(await extract("t", "", { destinationUris: [uri], ...options }));
    expect(await to("gs://american/*")).toMatch("different locations: source: EU, destination: US");
    expect(await to("gs://missing/*")).toMatch(/^notFound/);
    expect(await to("gs://files/*/*")).toMatch(/^invalid/);
    expect(await to("gs://files/*", { compression: "SNAPPY" })).toMatch("not supported for CSV");
  });

  test("a required partition filter blocks an extract only by a quirk", async () => {
    const { bigquery, extract } = await seeded();
    bigquery.patchTable(ref("t"), { requirePartitionFilter: true });
    expect(outcome(await extract("t", "*"))).toBe("ok");
    bigquery.settings.quirks.partitionFilterBlocksExtract = true;
    expect(outcome(await extract("t", "*"))).toMatch("requires a partition filter");
    expect(outcome(await extract("t$21000101", "*"))).toBe("ok");
  });

  test("the end of a job is logged in both audit formats", async () => {
    const { emulator, run, extract } = await seeded();
    const entries = [];
    emulator.logging.createSink({
      project: PROJECT,
      name: "all",
      filter: "",
      destination: (entry) => entries.push(entry),
    });
    const { jobReference } = await run({ ...EXTRACT, labels: { app: "x" } });
    await extract("gone", "*");
    const [legacy, current, failedLegacy, failedCurrent] = entries.map(({ protoPayload }) => protoPayload);
    expect(entries.slice(0, 2).map(({ resource }) => resource.type)).toEqual(["bigquery_resource", "bigquery_project"]);
    expect(legacy.serviceData.jobCompletedEvent.job).toMatchObject({
      jobName: jobReference,
      jobConfiguration: { labels: { app: "x" } },
    });
    expect(legacy.serviceData.jobCompletedEvent.job.jobStatus).toEqual({ state: "DONE", error: {} });
    expect(current.metadata.jobChange.job).toMatchObject({
      jobName: `projects/${PROJECT}/jobs/${jobReference.jobId}`,
      jobConfig: { type: "EXPORT" },
    });
    expect(failedLegacy.serviceData.jobCompletedEvent.job.jobStatus.error.code).toBe(5);
    expect(failedCurrent.metadata.jobChange.job.jobStatus.errorResult.code).toBe(5);
  });
});
