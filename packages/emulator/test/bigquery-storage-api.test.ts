import { BigQueryReadClient, BigQueryWriteClient } from "@google-cloud/bigquery-storage";
import { tableFromArrays, tableFromIPC, tableToIPC } from "apache-arrow";
import { expect, test } from "vitest";
import { HOUR, SALES, schema, warehouse } from "./bigquery.ts";
import { closing, grpcOptions, PROJECT } from "./platform.ts";

const TABLE = `${SALES}.t`;
const PATH = `projects/${PROJECT}/datasets/sales/tables/t`;

async function reader(definition, rows) {
  const rig = await warehouse();
  rig.bigquery.createTable(TABLE, { schema: schema("id:INTEGER d:DATE"), ...definition }, rows);
  const client = closing(new BigQueryReadClient(grpcOptions(rig.emulator)));
  const open = async (options = {}) => {
    const readSession = { table: PATH, dataFormat: "ARROW", ...options };
    return (await client.createReadSession({ parent: `projects/${PROJECT}`, readSession, maxStreamCount: 1 }))[0];
  };
  const ids = async ({ streams, arrowSchema }, offset = 0) => {
    const messages = [arrowSchema.serializedSchema];
    // By default the client waits six seconds before it believes an error.
    const once = { retryRequestOptions: { noResponseRetries: 0 } };
    for await (const reply of client.readRows({ readStream: streams[0].name, offset }, once)) {
      messages.push(reply.arrowRecordBatch.serializedRecordBatch);
    }
    return [...tableFromIPC(Buffer.concat(messages)).getChild("id")];
  };
  return { ...rig, open, ids };
}

test("a read session holds one instant, resumes at an offset and expires", async () => {
  const { bigquery, clock, open, ids } = await reader({}, [{ id: 1 }, { id: 2 }]);
  const session = await open();
  const snapshotTime = { seconds: Math.ceil(clock.now() / 1000) };
  clock.advance(2000);
  bigquery.replaceRows(TABLE, [{ id: 9 }]);
  expect([await ids(session), await ids(session, 1)]).toEqual([[1n, 2n], [2n]]);
  expect(await ids(await open({ tableModifiers: { snapshotTime } }))).toEqual([1n, 2n]);
  await expect(ids(session, 3)).rejects.toMatchObject({ code: 11 });
  clock.advance(6 * HOUR);
  await expect(ids(session)).rejects.toMatchObject({ code: 9 });
});

test("a read session needs a required partition filter, and hides rows under a policy without a word", async () => {
  const partitioned = { timePartitioning: { type: "DAY", field: "d" }, requirePartitionFilter: true };
  const { bigquery, open, ids } = await reader(partitioned, [{ id: 1 }]);
  const readOptions = { rowRestriction: "d IS NULL OR d IS NOT NULL" };
  await expect(open()).rejects.toMatchObject({ code: 3 });
  await expect(open({ readOptions: { rowRestriction: "id > 1" } })).rejects.toMatchObject({ code: 12 });
  expect(await ids(await open({ readOptions }))).toEqual([1n]);
  bigquery.addRowAccessPolicy(TABLE, { policyId: "others", filterPredicate: "TRUE" });
  expect((await open({ readOptions })).streams).toEqual([]);
});

test("a pending stream checks offsets and sizes, and commits once, after it is finalized", async () => {
  const { emulator, bigquery, rows } = await warehouse();
  bigquery.createTable(TABLE, { schema: schema("id:INTEGER") });
  const client = closing(new BigQueryWriteClient(grpcOptions(emulator)));
  const [{ name }] = await client.createWriteStream({ parent: PATH, writeStream: { type: "PENDING" } });
  const bytes = Buffer.from(tableToIPC(tableFromArrays({ id: BigInt64Array.of(7n, 8n) })));
  const split = 8 + bytes.readInt32LE(4);
  const connection = client.appendRows();
  const replies = connection[Symbol.asyncIterator]();
  const append = async (value, serializedRecordBatch = bytes.subarray(split, -8)) => {
    const arrowRows = { writerSchema: { serializedSchema: bytes.subarray(0, split) }, rows: { serializedRecordBatch } };
    connection.write({ writeStream: name, offset: { value }, arrowRows });
    return (await replies.next()).value.error?.code;
  };
  expect([await append(0), await append(0), await append(3)]).toEqual([undefined, 6, 11]);
  await expect(append(2, Buffer.alloc(20_000_000))).rejects.toMatchObject({ code: 3 });

  const commit = async () => (await client.batchCommitWriteStreams({ parent: PATH, writeStreams: [name] }))[0];
  expect(await commit()).toMatchObject({ commitTime: null, streamErrors: [{ code: "INVALID_STREAM_STATE" }] });
  expect((await client.finalizeWriteStream({ name }))[0].rowCount).toBe("2");
  expect(rows("t")).toEqual([]);
  expect(await commit()).toMatchObject({ commitTime: expect.anything(), streamErrors: [] });
  expect(await commit()).toMatchObject({ streamErrors: [{ code: "STREAM_ALREADY_COMMITTED" }] });
  expect(rows("t")).toEqual([{ id: "7" }, { id: "8" }]);
});
