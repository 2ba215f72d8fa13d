import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { tableFromIPC, tableToIPC } from "apache-arrow";
import { expect, test } from "vitest";
import {
  BROKEN,
  copying,
  DENIED,
  EVERY_ROW,
  EVERY_TYPE,
  NUMBERED,
  numbered,
  SOURCE,
  schema,
  TARGET,
} from "./copies.ts";

const OLD = [{ id: "-1", note: "old" }];

async function downloaded(rows, options, file = "t.arrow", definition = NUMBERED) {
  const rig = await copying(definition, rows, { pageSize: 10_000, ...options });
  await rig.download(file);
  return rig;
}

test.each([
  [2, "insert"],
  [3, "writeApi"],
])("%i rows go through %s", async (count, path) => {
  const rig = await downloaded(numbered(count));
  expect(await rig.upload("t.arrow")).toMatchObject({ path });
  rig.expectEqualTables();
});

test("chunks are bounded by rows", async () => {
  const rig = await downloaded(numbered(2500));
  await rig.upload("t.arrow");
  expect([rig.count("writestreams.append"), rig.count("writestreams.commit")]).toEqual([3, 1]);
});

test("chunks are bounded by bytes", async () => {
  const rig = await downloaded(numbered(1000, "€".repeat(7000)));
  expect(await rig.upload("t.arrow")).toMatchObject({ path: "writeApi" });
  expect(rig.count("writestreams.append")).toBeGreaterThanOrEqual(10);
  expect(rig.bigquery.findTable(TARGET).bytes).toBe(rig.bigquery.findTable(SOURCE).bytes);
});

test("a row too large for INSERT and the Write API goes through a load job, whose upload survives faults", async () => {
  const rig = await downloaded(numbered(1, "x".repeat(20_000_000)));
  rig.breaks("jobs.insert", { loseReply: true }, 3, 13);
  rig.breaks("jobs.insert", BROKEN, 5);
  expect(await rig.upload("t.arrow")).toMatchObject({ path: "loadJob" });
  expect(rig.bigquery.findTable(TARGET)).toMatchObject({ rows: 1, bytes: rig.bigquery.findTable(SOURCE).bytes });
});

test.each([
  ["append", { after: () => new Promise(() => {}) }, 3],
  ["append", { loseReply: true }, 3],
  ["append", { hang: true }, 1],
  ["commit", { loseReply: true }, 1],
])("each row arrives once when %s meets %o", async (method, fault, nth) => {
  const rig = await downloaded(numbered(40), { deadlineMs: 1000 });
  rig.breaks(`writestreams.${method}`, fault, nth);
  expect(await rig.upload("t.arrow", { chunkRows: 2 })).toMatchObject({ path: "writeApi" });
  rig.expectEqualTables();
});

test("committed rows that wait in the streaming buffer still arrive", async () => {
  const rig = await downloaded(numbered(5));
  rig.bigquery.settings.quirks.committedRowsWaitInBuffer = true;
  await rig.upload("t.arrow");
  rig.expectEqualTables();
});

test("a failed upload leaves the target as it was", async () => {
  const rig = await downloaded(numbered(40));
  rig.bigquery.createTable(TARGET, NUMBERED, OLD);
  const tables = () => rig.bigquery.listTables("shop.sales");
  const fails = async (message, watcher) => {
    await expect(rig.upload("t.arrow", { mode: "append", chunkRows: 2 }, watcher)).rejects.toThrow(message);
    expect([tables(), rig.bigquery.readRows(TARGET)]).toEqual([["source", "target"], OLD]);
    rig.faults.clear();
  };
  rig.breaks("writestreams.append", DENIED, 5);
  await fails("accessDenied");
  rig.breaks("writestreams.commit", { before: () => rig.bigquery.deleteTable(`shop.sales.${tables()[0]}`) });
  await fails("did not commit the rows (TABLE_NOT_FOUND");
  const stop = new AbortController();
  await fails(/abort/i, { signal: stop.signal, onProgress: () => stop.abort() });
  const changed = readFileSync(rig.path("t.arrow"), "latin1").replace("rowrow", "rowROW");
  rig.breaks("writestreams.create", { before: () => writeFileSync(rig.path("t.arrow"), changed, "latin1") });
  await fails("does not match its checksum");
});

test("an append whose job cannot be followed for a while is found out, and not repeated", async () => {
  const rig = await downloaded(numbered(5));
  rig.bigquery.createTable(TARGET, NUMBERED, OLD);
  let refused = 0;
  rig.faults.add(({ method }) => {
    const isPublishing = rig.bigquery.listJobs().at(-1)?.jobId.includes("publish");
    return method === "bigquery.jobs.get" && isPublishing && ++refused <= 4 ? BROKEN : undefined;
  });
  await rig.upload("t.arrow", { mode: "append" });
  expect(rig.bigquery.findTable(TARGET).rows).toBe(6);
});

test("an overwrite must be asked for, refuses a streaming buffer and keeps a way back", async () => {
  const rig = await downloaded(numbered(5));
  rig.bigquery.createTable(TARGET, NUMBERED, []);
  rig.bigquery.streamRows(TARGET, OLD);
  await expect(rig.upload("t.arrow")).rejects.toThrow("Add --overwrite or --append");
  await expect(rig.upload("t.arrow", { mode: "overwrite" })).rejects.toThrow("streaming buffer");
  rig.bigquery.flush(TARGET);
  const { undo } = await rig.upload("t.arrow", { mode: "overwrite" });
  rig.expectEqualTables();
  expect(rig.bigquery.readRows(/--backup (\S+)/.exec(undo)[1])).toEqual(OLD);
});

test("an overwrite that dies just after dropping its target is finished by a rerun, with the policies", async () => {
  const rig = await downloaded(numbered(5));
  const policy = { policyId: "all", filterPredicate: "TRUE", grantees: ["allAuthenticatedUsers"] };
  rig.bigquery.createTable(TARGET, { ...NUMBERED, clustering: { fields: ["id"] } }, OLD);
  rig.bigquery.addRowAccessPolicy(TARGET, policy);
  const revive = rig.faults.add(() => (rig.bigquery.findTable(TARGET) ? undefined : BROKEN));
  await expect(rig.upload("t.arrow", { mode: "overwrite" })).rejects.toThrow("Run the same command again");
  revive();
  const { undo } = await rig.upload("t.arrow", { mode: "overwrite" });
  rig.expectEqualTables();
  expect(rig.bigquery.findTable(TARGET).policies).toMatchObject([policy]);
  expect(rig.bigquery.readRows(/--backup (\S+)/.exec(undo)[1])).toEqual(OLD);
});

test("a table with other columns gets no rows", async () => {
  const rig = await downloaded(numbered(5));
  rig.bigquery.createTable(TARGET, { schema: schema("id:STRING") });
  await expect(rig.upload("t.arrow", { mode: "append" })).rejects.toThrow(/id/);
  expect(rig.bigquery.readRows(TARGET)).toEqual([]);
});

const lines = (change) => (bytes) => change(bytes.toString().split("\n").slice(0, -1)).join("\n");

test("a file that was saved anew with the same values is accepted", async () => {
  const rig = await downloaded(EVERY_ROW.slice(0, 3), {}, "t.ndjson", EVERY_TYPE);
  const original = readFileSync(rig.path("t.ndjson"));
  for (const save of [
    (bytes) => `\ufeff${bytes}\n\n`.replaceAll("\n", "\r\n"),
    (bytes) => Buffer.from(`\ufeff${bytes}`, "utf16le"),
    (bytes) => gzipSync(bytes),
    lines((all) => all.map((line) => JSON.stringify(JSON.parse(line), null, " ").replace(/\n */g, " "))),
  ]) {
    writeFileSync(rig.path("saved.txt"), save(original));
    await rig.upload("saved.txt");
    rig.expectEqualTables();
    rig.bigquery.deleteTable(TARGET);
  }
});

test.each([
  ["t.ndjson", "cut short", lines((all) => all.slice(0, -2))],
  ["t.ndjson", "has 4 rows, but was written with 5", lines((all) => all.toSpliced(2, 1))],
  ["t.ndjson", "does not match its checksum", (bytes) => String(bytes).replace('"row"', '"raw"')],
  ["t.ndjson", "does not match its checksum", (bytes) => String(bytes).replace('"STRING"', '"JSON"')],
  ["t.ndjson", 'line 2: there is no column "x"', (bytes) => String(bytes).replace('{"id"', '{"x":1,"id"')],
  ["t.ndjson", "goes on after its checksum", (bytes) => Buffer.concat([bytes, bytes])],
  ["t.ndjson", "does not start with a table definition", lines((all) => all.slice(1))],
  ["t.ndjson", "definition that was edited", (bytes) => String(bytes).replace('"STRING"', '"Text"')],
  ["t.ndjson", "Upgrade bqbm", (bytes) => String(bytes).replace('"formatVersion":1', '"formatVersion":2')],
  ["t.ndjson", "is empty", () => ""],
  ["t.ndjson.gz", "cut short", (bytes) => bytes.subarray(0, -9)],
  ["t.arrow", "cut short", (bytes) => bytes.subarray(0, -9)],
  ["t.arrow", "saved anew", (bytes) => tableToIPC(tableFromIPC(bytes).slice(0, 3), "file")],
])("%s is refused: %s", async (file, message, damage) => {
  const rig = await downloaded(numbered(5), {}, file);
  writeFileSync(rig.path(file), damage(readFileSync(rig.path(file))));
  await expect(rig.upload(file)).rejects.toMatchObject({
    name: "InputError",
    message: expect.stringContaining(message),
  });
  expect(rig.count("tables.insert")).toBe(0);
});

test("a damaged byte anywhere in an Arrow file is found", async () => {
  const rig = await downloaded(numbered(5));
  const original = readFileSync(rig.path("t.arrow"));
  for (let at = 0; at < original.length - 10; at += 13) {
    writeFileSync(rig.path("t.arrow"), original.with(at, original[at] ^ 0x41));
    await expect(rig.upload("t.arrow"), `byte ${at}`).rejects.toMatchObject({ name: "InputError" });
  }
});
