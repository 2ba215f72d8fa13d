import { exportFileUri, exportFolder, manifestUri, parseGcsUri } from "@bqbm/core";
import { Cloud } from "@bqbm/gcp";
import { findFiles } from "@bqbm/transfer";
import { expect, test } from "vitest";
import { HOST } from "../../src/estate.ts";
import { BUCKET, dropBucket, watchedBucket } from "./bucket.ts";

const csv = (id) => `id,note\n${id},x\n`;
const ids = (bucket, table = "Staging.t") =>
  bucket
    .rows(table)
    .map(({ id }) => id)
    .sort();
const TRUNCATE = { WRITE_DISPOSITION: "WRITE_TRUNCATE" };

test("a generation loads once, whether its events come at once or after it is archived", async () => {
  const bucket = await watchedBucket();
  const object = bucket.drop("t.csv", csv(1));
  for (let copy = 0; copy < 5; copy++) bucket.announce(object);
  await bucket.settle();
  bucket.announce(object);
  await bucket.settle();
  expect(ids(bucket)).toEqual(["1"]);
  expect(bucket.names().filter((name) => !name.includes("/tables/"))).toEqual(["archive/t.csv"]);
  bucket.drop("t.csv", csv(1));
  await bucket.settle();
  expect(ids(bucket)).toEqual(["1", "1"]);
  expect(bucket.entries.filter(({ severity }) => severity === "ERROR")).toEqual([]);
  expect(new Set(bucket.entries.map((entry) => entry.global_app))).toEqual(new Set(["bq_backup_manager/autoloader"]));
});

test.each([1, 2])("each file loads once although calls fail or lose their replies (seed %i)", async (seed) => {
  const bucket = await watchedBucket();
  let state = seed;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state % 100;
  };
  bucket.emulator.faults.add(
    () => [{ loseReply: true }, { fail: { status: 503, reason: "backendError" } }][Math.floor(random() / 15)],
  );
  const all = ["1", "2", "3", "4", "5", "6"];
  for (const id of all) bucket.announce(bucket.drop(`t_${id}.csv`, csv(id)));
  await bucket.settle();
  expect(ids(bucket)).toEqual(all);
  expect([bucket.names("archive/").length, bucket.names("t"), bucket.names("failed/")]).toEqual([6, [], []]);
});

test("a file overwritten just before its job starts loads as it was, and so does its successor", async () => {
  const bucket = await watchedBucket();
  const stop = bucket.emulator.faults.add(({ method }) => {
    if (method !== "bigquery.jobs.insert") return undefined;
    stop();
    return { before: async () => void bucket.drop("t.csv", csv(2)) };
  });
  bucket.drop("t.csv", csv(1));
  await bucket.settle();
  expect(ids(bucket)).toEqual(["1", "2"]);
  expect(bucket.emulator.storage.listObjects(BUCKET, "archive/").map(({ data }) => String(data))).toEqual([
    csv(1),
    csv(2),
  ]);
});

test("a generation overwritten before its event arrives is reported, and its successor loads once", async () => {
  const bucket = await dropBucket();
  bucket.drop("t.csv", csv(1));
  bucket.drop("t.csv", csv(2));
  await bucket.watch();
  await bucket.settle();
  expect(ids(bucket)).toEqual(["2"]);
  expect(bucket.entries.flatMap((entry) => entry.non_retryable_ex_msg ?? [])).toEqual([
    expect.stringContaining("was overwritten"),
  ]);
});

test("a job that outlasts its request is adopted, even once a mapping points elsewhere", async () => {
  const bucket = await dropBucket();
  bucket.emulator.bigquery.createDataset(`${HOST}.Elsewhere`, { location: "asia-east1" });
  bucket.emulator.bigquery.jobRules.add(() => ({ durationMs: 1_200_000 }));
  await bucket.watch({}, 400);
  bucket.drop("t.csv", csv(1));
  // On a busy machine, a request may run out of time before it starts the job.
  for (let tries = 0; tries < 20 && bucket.emulator.bigquery.listJobs().length === 0; tries++) {
    bucket.emulator.clock.advance(600_000);
    await bucket.emulator.pubsub.idle();
  }
  expect([bucket.names("t"), bucket.emulator.bigquery.listJobs().length]).toEqual([["t.csv"], 1]);
  bucket.drop("mappings/a.hbs", "configuration.load.destinationTable.datasetId: Elsewhere");
  bucket.emulator.clock.advance(1_200_000);
  await bucket.settle();
  expect([ids(bucket), bucket.names("archive/"), bucket.emulator.bigquery.listJobs().length]).toEqual([
    ["1"],
    ["archive/t.csv"],
    1,
  ]);
});

test("under WRITE_TRUNCATE the newest file wins, in whatever order the events come", async () => {
  const bucket = await dropBucket();
  const objects = [1, 2, 3, 4, 5].map((id) => bucket.drop(`t_${id}.csv`, csv(id)));
  bucket.subscription.take();
  await bucket.watch(TRUNCATE);
  for (const index of [2, 4, 1, 3]) bucket.announce(objects[index] as never);
  await bucket.settle();
  bucket.announce(objects[0] as never);
  await bucket.settle();
  expect([ids(bucket), bucket.names("t")]).toEqual([["5"], []]);
  expect(bucket.reasons()[0]).toBe(`The newer t_5.csv has replaced the rows of ${HOST}.Staging.t.`);
});

test("a newer file that fails does not keep an older one out", async () => {
  const bucket = await dropBucket();
  bucket.createTable("Staging.t", { id: "INTEGER", note: "STRING" });
  const [older, newer] = [bucket.drop("t_1.csv", csv(1)), bucket.drop("t_2.csv", csv("two"))];
  bucket.subscription.take();
  await bucket.watch(TRUNCATE);
  for (const object of [newer, older]) {
    bucket.announce(object);
    await bucket.settle();
  }
  expect(ids(bucket)).toEqual(["1"]);
  expect(bucket.names("failed/")).toEqual(["failed/t_2.csv", "failed/t_2.csv.reason.json"]);
  expect(bucket.reasons()[0]).toMatch(/two.*gs:\/\/drop\/t_2\.csv/);
});

test("a file waits in place while the quota is spent", async () => {
  const bucket = await watchedBucket();
  const refill = bucket.emulator.bigquery.jobRules.add(() => ({ fail: { reason: "quotaExceeded" } }));
  bucket.drop("t.csv", csv(1));
  await bucket.emulator.pubsub.idle();
  expect([bucket.names("t"), bucket.names("failed/")]).toEqual([["t.csv"], []]);
  refill();
  await bucket.settle();
  expect(ids(bucket)).toEqual(["1"]);
});

test("whoever drops a file can load only that file, and only into allowed datasets", async () => {
  const bucket = await watchedBucket();
  bucket.emulator.storage.createBucket("other");
  bucket.announce(bucket.emulator.storage.writeObject("other", "t.csv", csv(7)), "other");
  bucket.drop("archive/t.csv", csv(8));
  bucket.drop("mappings/t.csv", csv(9));
  bucket.drop("folder/", "");
  bucket.drop("*t.csv", csv(1));
  bucket.drop("a.csv", csv(2), { "bigquery.configuration.load.destinationTable.datasetId": "secret" });
  bucket.drop("b.csv", csv(3), { "bigquery.configuration.load.destinationTable.projectId": "shop" });
  bucket.drop("c.csv", csv(4), { "bigquery.configuration.load.sourceUris": "gs://other/t.csv" });
  bucket.drop("secret/t/d.csv", csv(5));
  await bucket.settle();
  expect([ids(bucket), bucket.emulator.bigquery.listJobs().length]).toEqual([["1"], 1]);
  expect(bucket.reasons().map((reason) => /not allowed|not an option/.exec(reason)?.[0])).toEqual([
    "not allowed",
    "not allowed",
    "not an option",
    "not allowed",
  ]);
});

test("replacing rows never removes a row access policy or a policy tag", async () => {
  const bucket = await watchedBucket(TRUNCATE);
  const { bigquery } = bucket.emulator;
  bucket.createTable("Staging.a", { id: "INTEGER", note: "STRING" });
  bigquery.addRowAccessPolicy(`${HOST}.Staging.a`, {
    policyId: "own",
    filterPredicate: "id = 1",
    grantees: ["user:a@example.com"],
  });
  const policyTags = { names: ["projects/p/locations/us/taxonomies/1/policyTags/2"] };
  bigquery.createTable(`${HOST}.Staging.b`, { schema: { fields: [{ name: "id", type: "INTEGER", policyTags }] } });
  // Its role may list the policies, but not their grantees.
  const denied = { fail: { status: 403, reason: "accessDenied" } };
  bucket.emulator.faults.add(({ method }) => (method.endsWith("Policies.getIamPolicy") ? denied : undefined));
  bucket.drop("a.csv", csv(1));
  bucket.drop("b.csv", "id\n1\n", {
    "bigquery.configuration.load.schema.fields": '[{"name": "id", "type": "STRING"}]',
  });
  await bucket.settle();
  expect(bucket.reasons()).toEqual([expect.stringContaining("row access"), expect.stringContaining("policy tag")]);
  expect(bigquery.listJobs()).toEqual([]);
});

test("DRY_RUN changes nothing, and a mapping sees only the documented variables", async () => {
  const bucket = await watchedBucket({ DRY_RUN: "true", TOKEN: "hidden" });
  bucket.drop("mappings/a.hbs", "configuration.load.destinationTable.tableId: t{{env.TOKEN}}_{{env.DRY_RUN}}");
  bucket.drop("t.csv", csv(1));
  bucket.drop("bad.txt", "x");
  await bucket.settle();
  expect(bucket.names()).toEqual(["bad.txt", "mappings/a.hbs", "t.csv"]);
  expect(JSON.stringify(bucket.entries)).toContain("Staging.t_True");
});

test("the files of a backup are never loaded, since that would move them", async () => {
  const bucket = await watchedBucket();
  const source = { project: "shop", dataset: "sales", table: "orders" };
  const address = { location: `gs://${BUCKET}/`, source, runId: "1700000000000-H", instant: 1700000000000, retry: 0 };
  const folder = exportFolder({ ...address, format: "CSV" });
  const uris = [manifestUri(folder), exportFileUri(folder, 0), exportFileUri(`${folder}20240131/`, 0)];
  const names = uris.map((uri) => parseGcsUri(uri).path);
  for (const name of names) bucket.drop(name, '{"id": 1}\n');
  await bucket.settle();
  expect(bucket.names().sort()).toEqual(names.toSorted());
  const cloud = new Cloud({ project: HOST, caller: "test", emulator: bucket.emulator.address });
  for (const uri of [...uris, folder, address.location]) {
    await expect(findFiles(cloud, parseGcsUri(uri))).rejects.toThrow(/part of a backup.*bqbm restore/);
  }
});
