import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { http, start, storageClient } from "./platform.ts";

const DAY_MS = 86_400_000;
const simple = { resumable: false };

async function setUp(options, settings) {
  const emulator = await start(options);
  const storage = storageClient(emulator);
  const [bucket] = await storage.createBucket("files", settings);
  return { emulator, storage, bucket };
}

test("buckets are created, patched, listed and deleted", async () => {
  const { storage, bucket } = await setUp({ pageSize: 2 }, { labels: { a: "1", b: "2" } });
  expect(bucket.metadata).toMatchObject({ location: "US", storageClass: "STANDARD" });
  await expect(storage.createBucket("files")).rejects.toMatchObject({ code: 409 });
  await expect(storage.createBucket("Bad Name")).rejects.toMatchObject({ code: 400 });
  expect((await bucket.setMetadata({ labels: { a: null, c: "3" } }))[0].labels).toEqual({ b: "2", c: "3" });

  const bindings = [{ role: "roles/storage.objectViewer", members: ["user:a@example.com"] }];
  await bucket.iam.setPolicy({ bindings });
  expect((await bucket.iam.getPolicy())[0].bindings).toEqual(bindings);

  expect((await storage.createBucket("aaa", { location: "europe-west3" }))[1].location).toBe("EUROPE-WEST3");
  await storage.createBucket("zzz");
  expect((await storage.getBuckets())[0].map(({ name }) => name)).toEqual(["aaa", "files", "zzz"]);

  await bucket.file("x").save("x", simple);
  await expect(bucket.delete()).rejects.toMatchObject({ code: 409 });
  await bucket.file("x").delete();
  await bucket.delete();
  expect(await bucket.exists()).toEqual([false]);
});

test.each([
  ["multipart", simple],
  ["resumable", {}],
  ["chunked", { chunkSize: 256 * 1024 }],
  ["gzipped", { gzip: true }],
])("a %s upload round-trips", async (_, options) => {
  const { bucket } = await setUp();
  const file = bucket.file("a/b c/100%+é?#.bin");
  for (const data of [randomBytes(600_000), Buffer.from("\r\n\r\nline\r\n"), Buffer.alloc(0)]) {
    await file.save(data, { ...options, metadata: { metadata: { key: "value" } } });
    expect((await file.download())[0].equals(data)).toBe(true);
    expect((await file.getMetadata())[0]).toMatchObject({ name: file.name, metadata: { key: "value" } });
  }
});

test("curl uploads and downloads, whole or by range", async () => {
  const { emulator } = await setUp();
  const form = { "content-type": "application/x-www-form-urlencoded" };
  const upload = await http(
    emulator,
    "POST",
    "/upload/storage/v1/b/files/o?uploadType=media&name=a/b",
    "123456789",
    form,
  );
  expect(upload.json).toMatchObject({ size: "9", crc32c: "4waSgw==" });

  const get = (headers) => http(emulator, "GET", "/storage/v1/b/files/o/a%2Fb?alt=media", undefined, headers);
  expect((await get()).headers.get("x-goog-generation")).toBe(upload.json.generation);
  expect(await get({ range: "bytes=2-4" })).toMatchObject({ status: 206, text: "345" });
  expect(await get({ range: "bytes=20-" })).toMatchObject({ status: 416 });
});

test("an upload with the wrong checksum stores nothing", async () => {
  const { emulator } = await setUp();
  const headers = { "x-goog-hash": "crc32c=4waSgw==" };
  expect((await http(emulator, "POST", "/upload/storage/v1/b/files/o?name=x", "other", headers)).status).toBe(400);
  expect(emulator.storage.listObjects("files")).toEqual([]);
});

test("preconditions guard writes, patches and deletes", async () => {
  const { bucket } = await setUp();
  const file = bucket.file("state");
  const save = (text, ifGenerationMatch) => file.save(text, { ...simple, preconditionOpts: { ifGenerationMatch } });
  await expect(save("none yet", 5)).rejects.toMatchObject({ code: 412 });
  await save("one", 0);
  const first = file.metadata.generation;
  await expect(save("again", 0)).rejects.toMatchObject({ code: 412 });
  await save("two", first);
  await expect(save("stale", first)).rejects.toMatchObject({ code: 412 });
  await expect(file.delete({ ifGenerationMatch: first })).rejects.toMatchObject({ code: 412 });
  await expect(bucket.file("state", { generation: first }).download()).rejects.toMatchObject({ code: 404 });

  await file.setMetadata({ metadata: { a: "1", b: "2" } }, { ifMetagenerationMatch: 1 });
  await expect(file.setMetadata({}, { ifMetagenerationMatch: 1 })).rejects.toMatchObject({ code: 412 });
  expect((await file.setMetadata({ metadata: { a: null } }))[0].metadata).toEqual({ b: "2" });
  expect(String((await file.download())[0])).toBe("two");
});

test("a copy keeps the bytes and the metadata", async () => {
  const { bucket } = await setUp();
  await bucket.file("a/1").save("text", { ...simple, metadata: { metadata: { k: "v" } } });
  const [copy] = await bucket.file("a/1").copy("b/2");
  expect(String((await copy.download())[0])).toBe("text");
  expect((await copy.getMetadata())[0].metadata).toEqual({ k: "v" });
  const again = bucket.file("a/1").copy("b/2", { preconditionOpts: { ifGenerationMatch: 0 } });
  await expect(again).rejects.toMatchObject({ code: 412 });
});

test("listing goes in UTF-8 byte order, across pages", async () => {
  const { emulator, bucket } = await setUp({ pageSize: 2 });
  const names = ["a", "d/1", "d/2/x", "d/2/y", "d/3/\u{1f600}", "d/4", "d0", "\uff5e", "\u{1f600}"];
  for (const name of names.toReversed()) emulator.storage.writeObject("files", name, "", { metadata: { name } });
  const list = async (query) => (await bucket.getFiles(query))[0].map(({ name }) => name);

  expect(await list({})).toEqual(names);
  expect(await list({ startOffset: "d/2/y", endOffset: "d0" })).toEqual(names.slice(3, 6));
  expect(await list({ prefix: "d/", delimiter: "/" })).toEqual(["d/1", "d/4"]);

  const page = (query) => http(emulator, "GET", `/storage/v1/b/files/o?${query}`).then(({ json }) => json);
  const first = await page("prefix=d/&delimiter=/");
  const second = await page(`prefix=d/&delimiter=/&pageToken=${first.nextPageToken}`);
  expect([first.prefixes, second.prefixes, second.nextPageToken]).toEqual([["d/2/"], ["d/3/"], undefined]);
  expect(await page("maxResults=1&fields=items(name,metadata)")).toEqual({
    items: [{ name: "a", metadata: { name: "a" } }],
  });
  expect(await page("prefix=nothing")).toEqual({ kind: "storage#objects" });
  expect((await page("pageToken=junk")).error.code).toBe(400);
  expect((await page("matchGlob=*")).error.code).toBe(501);
});

test("names and metadata have limits", async () => {
  const { bucket } = await setUp();
  await bucket.file("é".repeat(512)).save("x", simple);
  expect(await bucket.file("é".repeat(512)).exists()).toEqual([true]);
  for (const name of [`${"é".repeat(512)}x`, "a\nb"]) {
    await expect(bucket.file(name).save("x", simple)).rejects.toMatchObject({ code: 400 });
  }
  const metadata = { metadata: { key: "x".repeat(8192) } };
  await expect(bucket.file("x").save("x", { ...simple, metadata })).rejects.toMatchObject({ code: 400 });
});

test("retention and holds postpone deletion, by hand or by lifecycle rule", async () => {
  const lifecycle = { rule: [{ action: { type: "Delete" }, condition: { age: 1, matchesPrefix: ["tmp/"] } }] };
  const { emulator, bucket } = await setUp({}, { lifecycle, retentionPolicy: { retentionPeriod: 3 * 86_400 } });
  for (const name of ["keep", "tmp/held", "tmp/old"]) await bucket.file(name).save("x", simple);
  await bucket.file("tmp/held").setMetadata({ temporaryHold: true });
  const refusal = { code: 403, errors: [{ reason: "retentionPolicyNotMet" }] };
  await expect(bucket.file("keep").delete()).rejects.toMatchObject(refusal);
  await expect(bucket.file("keep").save("y", simple)).rejects.toMatchObject(refusal);

  const names = () => emulator.storage.listObjects("files").map(({ name }) => name);
  emulator.clock.advance(2.5 * DAY_MS);
  expect(names()).toHaveLength(3);
  emulator.clock.advance(2 * DAY_MS);
  expect(names()).toEqual(["keep", "tmp/held"]);
  await bucket.file("keep").delete();
});

test("throttling refuses a second write within a second", async () => {
  const { emulator } = await setUp({ throttleObjectWrites: true });
  const write = () => emulator.storage.writeObject("files", "x", "x");
  write();
  expect(write).toThrow(expect.objectContaining({ status: 429 }));
  emulator.clock.advance(1000);
  expect(write).not.toThrow();
});

test("a bucket notifies its topic of new objects", async () => {
  const { emulator, bucket } = await setUp();
  const topic = emulator.pubsub.createTopic("uploads");
  const held = emulator.pubsub.createSubscription("held", { topic });
  emulator.storage.addNotification("files", topic, "in/");
  for (const name of ["in/a", "other", "in/a"]) await bucket.file(name).save("x", simple);

  const [first, second, ...others] = held.take();
  expect(first.attributes).toMatchObject({ eventType: "OBJECT_FINALIZE", bucketId: "files", objectId: "in/a" });
  expect(JSON.parse(first.data).size).toBe("1");
  expect(second.attributes.overwroteGeneration).toBe(first.attributes.objectGeneration);
  expect(others).toEqual([]);
});

test("a locked object can be extended and made noncurrent, but neither shortened nor destroyed", async () => {
  const { emulator, bucket } = await setUp({ pageSize: 2 }, { enableObjectRetention: true });
  const lock = (days) => ({ mode: "Locked", retainUntilTime: new Date(Date.now() + days * DAY_MS).toISOString() });
  const file = bucket.file("x");
  await file.save("first", { ...simple, metadata: { retention: lock(2) } });
  const first = bucket.file("x", { generation: file.metadata.generation });
  await expect(file.save("second", simple)).rejects.toMatchObject({ code: 403 });
  await expect(first.setMetadata({ retention: lock(1) })).rejects.toMatchObject({ code: 403 });
  await first.setMetadata({ retention: lock(3) });

  await bucket.setMetadata({ versioning: { enabled: true } });
  for (const text of ["second", "third"]) await bucket.file("x").save(text, simple);
  const [versions] = await bucket.getFiles({ versions: true });
  expect(versions.map(({ metadata }) => "timeDeleted" in metadata)).toEqual([true, true, false]);
  expect(String(await first.download())).toBe("first");
  emulator.clock.advance(2.5 * DAY_MS);
  await expect(first.delete()).rejects.toMatchObject({ code: 403 });
  emulator.clock.advance(DAY_MS);
  await first.delete();
});

test("a locked retention policy can only grow", async () => {
  const { bucket } = await setUp({}, { retentionPolicy: { retentionPeriod: 100 } });
  await bucket.lock(bucket.metadata.metageneration);
  await expect(bucket.setRetentionPeriod(99)).rejects.toMatchObject({ code: 403 });
  await expect(bucket.removeRetentionPeriod()).rejects.toMatchObject({ code: 403 });
  expect((await bucket.setRetentionPeriod(101))[0].retentionPolicy).toEqual({ retentionPeriod: "101", isLocked: true });
});
