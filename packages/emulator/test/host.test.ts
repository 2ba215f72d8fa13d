import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { v1 } from "@google-cloud/pubsub";
import { expect, onTestFinished, test, vi } from "vitest";
import { closing, grpcOptions, http, PROJECT, start } from "./platform.ts";

const HOUR_MS = 3_600_000;

function tempDir() {
  const dir = mkdtempSync(join(tmpdir(), "emulator-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return dir;
}

async function withBucket(options) {
  const emulator = await start(options);
  emulator.storage.createBucket("files");
  const agent = { "user-agent": "bqbm/tagger#3 curl" };
  const upload = (name) => http(emulator, "POST", `/upload/storage/v1/b/files/o?name=${name}`, "x", agent);
  const names = () => emulator.storage.listObjects("files").map(({ name }) => name);
  return { emulator, upload, names };
}

test("calls are counted by caller and method; control routes are not", async () => {
  const { emulator, upload } = await withBucket();
  const seen = [];
  emulator.calls.observe((call) => seen.push(call));
  await upload("a");
  expect((await http(emulator, "GET", "/emulator/v1/info")).json).toEqual({ hostProject: PROJECT });
  expect(seen).toEqual([{ caller: "tagger#3", method: "storage.objects.insert", resource: "files/a" }]);
  expect([emulator.calls.count({ caller: "tagger" }), emulator.calls.count({ caller: "tag" })]).toEqual([1, 0]);
  expect((await http(emulator, "GET", "/emulator/v1/calls")).json).toEqual({
    "tagger#3": { "storage.objects.insert": 1 },
  });
  await http(emulator, "DELETE", "/emulator/v1/calls");
  expect(emulator.calls.count()).toBe(0);
});

test("faults refuse, hang, lose replies and run hooks around a REST call", async () => {
  const { emulator, upload, names } = await withBucket();
  const around = [];
  const look = async () => around.push(names().includes("hooked"));
  const faults = {
    "files/refused": { fail: { status: 403, reason: "rateLimitExceeded" } },
    "files/hung": { hang: true },
    "files/lost": { loseReply: true },
    "files/hooked": { delayMs: 5, before: look, after: look },
  };
  const remove = emulator.faults.add(({ resource }) => faults[resource]);
  const hung = upload("hung").catch(() => "cut off");
  expect((await upload("refused")).json.error).toMatchObject({ code: 403, errors: [{ reason: "rateLimitExceeded" }] });
  await expect(upload("lost")).rejects.toThrow();
  await upload("hooked");
  expect([names(), around]).toEqual([
    ["hooked", "lost"],
    [false, true],
  ]);

  remove();
  expect((await upload("refused")).status).toBe(200);
  await emulator.close();
  expect(await hung).toBe("cut off");
});

test("faults become gRPC codes", async () => {
  const emulator = await start();
  const client = closing(new v1.PublisherClient(grpcOptions(emulator)));
  const name = `projects/${PROJECT}/topics/made`;
  const codeOf = (fault) => {
    const remove = emulator.faults.add(() => fault);
    return client
      .createTopic({ name }, { retry: null })
      .catch(({ code }) => code)
      .finally(remove);
  };
  expect(await codeOf({ fail: { status: 403, reason: "rateLimitExceeded" } })).toBe(8);
  expect(await codeOf({ fail: { status: 403, reason: "accessDenied" } })).toBe(7);
  expect(emulator.pubsub.hasTopic(name)).toBe(false);
  expect(await codeOf({ loseReply: true })).toBe(14);
  expect(emulator.pubsub.hasTopic(name)).toBe(true);
});

test("timers fire in order, at their own time, as the clock runs or jumps", async () => {
  const emulator = await start();
  const { clock } = emulator;
  const zero = clock.now();
  const fired = [];
  const at = (hour) =>
    clock.schedule(zero + hour * HOUR_MS, () => fired.push(Math.floor((clock.now() - zero) / HOUR_MS)));
  for (const hour of [9, 3, 1]) at(hour);
  at(2)();
  await http(emulator, "POST", "/emulator/v1/clock/advance", { ms: 5 * HOUR_MS });
  expect(fired).toEqual([1, 3]);
  await new Promise((resolve) => clock.schedule(clock.now() + 5, resolve));
  expect((await http(emulator, "POST", "/emulator/v1/clock/advance", { ms: -1 })).status).toBe(400);
});

test("what is missing is 501, and what is malformed is 400", async () => {
  const emulator = await start();
  const create = async (body) => (await http(emulator, "POST", "/storage/v1/b?project=p", body)).status;
  expect((await http(emulator, "GET", "/compute/v1/projects")).status).toBe(501);
  expect(await create({ name: "files", autoclass: { enabled: true } })).toBe(501);
  for (const body of ["{", "null", { name: "files", labels: 3 }]) expect(await create(body)).toBe(400);
  expect((await http(emulator, "GET", "/storage/v1/b/%zz")).status).toBe(400);
});

test("a request for another host, or from another site, is refused", async () => {
  const emulator = await start();
  for (const headers of [{ host: "127.0.0.1.example.com" }, { origin: "http://example.com" }]) {
    const [response] = await once(get(`http://${emulator.address}/emulator/v1/info`, { headers }), "response");
    expect(response.resume().statusCode).toBe(403);
  }
  const client = closing(new v1.PublisherClient({ ...grpcOptions(emulator), "grpc.default_authority": "example.com" }));
  await expect(client.getTopic({ topic: "any" })).rejects.toMatchObject({ code: 7 });
});

test("a port in use is an error", async () => {
  await expect(start({ port: (await start()).port })).rejects.toMatchObject({ code: "EADDRINUSE" });
});

test("state is saved while running and on close", async () => {
  const dir = tempDir();
  const { emulator, upload } = await withBucket({ dir });
  const { generation } = (await upload("a")).json;
  emulator.clock.advance(HOUR_MS);
  emulator.resourceManager.placeProject("shop", emulator.resourceManager.createFolder({ id: 7 }).name);
  emulator.logging.ingestStdout({ project: PROJECT, service: "tagger" }, "hello");

  // A copy of the folder of a running emulator is what a kill would leave.
  await vi.waitFor(async () => {
    const copy = tempDir();
    cpSync(dir, copy, { recursive: true });
    const { storage, resourceManager, logging, clock } = await start({ dir: copy });
    expect(storage.getObject("files", "a")).toMatchObject({ data: Buffer.from("x"), generation: Number(generation) });
    expect(resourceManager.getProject("shop").parent).toBe("folders/7");
    expect(logging.entries()).toMatchObject([{ textPayload: "hello" }]);
    expect(clock.now() - Date.now()).toBeGreaterThan(HOUR_MS / 2);
  }, 10_000);

  await upload("b");
  await emulator.close();
  expect((await start({ dir })).storage.listObjects("files")).toHaveLength(2);
});

test("a damaged state file is reported, not overwritten", async () => {
  const dir = tempDir();
  writeFileSync(join(dir, "emulator.state"), "junk");
  await expect(start({ dir })).rejects.toThrow("Move it away");
});
