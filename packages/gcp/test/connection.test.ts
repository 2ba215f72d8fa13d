import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { Cloud } from "../src/index.ts";

const TABLE = { project: "shop", dataset: "sales", table: "orders" };

async function cloudAt(answer: RequestListener, deadlineMs = 30_000) {
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const emulator = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return new Cloud({ project: "host", caller: "test", emulator, timing: { deadlineMs, retries: 0 } });
}

test.each([
  ["BigQuery", (cloud: Cloud) => cloud.tables.findTable(TABLE)],
  ["Cloud Storage", (cloud: Cloud) => cloud.storage.read({ bucket: "bucket", path: "object" })],
])("a call to %s that times out is hung up on", async (_, call) => {
  const seen = { opened: 0, closed: 0 };
  const cloud = await cloudAt(({ socket }) => {
    seen.opened++;
    socket.on("close", () => seen.closed++);
  }, 150);
  // The first call's time may be up before its client has loaded.
  for (let round = 0; round < 100 && seen.opened === 0; round++) {
    await expect(call(cloud)).rejects.toMatchObject({ kind: "transient" });
  }
  expect(seen.opened).toBeGreaterThan(0);
  await expect.poll(() => seen.opened - seen.closed, { timeout: 10_000 }).toBe(0);
});

test("a proxy's page is not taken for an empty listing", async () => {
  const cloud = await cloudAt((_, response) => response.setHeader("content-type", "text/html").end("<p>Sign in"));
  await expect(cloud.tables.listTables(TABLE)).rejects.toThrow("not JSON");
});

test("a body arrives as it was written", async () => {
  const cloud = await cloudAt(async (request, response) =>
    response.setHeader("content-type", "application/json").end(await text(request)),
  );
  const body = { description: "{{projectId}}" };
  expect(await cloud.bigquery.request("echo", { method: "POST", project: "shop", path: "datasets", body })).toEqual(
    body,
  );
});
